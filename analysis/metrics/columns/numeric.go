package columns

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/metrics/internal/hypothesis"
)

// tolerance decides which numbers are equal, so that a conversion to float32 or an error in the
// last bit is not a difference.
type tolerance struct{ minimum, maximum float64 }

// newTolerance takes the range of the real values. The tolerance is a small part of that range,
// unless the values are constant.
func newTolerance(r Range) tolerance {
	const maxShareOfRange, roundingError = 1e-4, 1e-12
	if r.Max-r.Min <= roundingError*math.Abs(r.Max) {
		return tolerance{minimum: roundingError, maximum: math.Inf(1)}
	}
	return tolerance{maximum: maxShareOfRange * (r.Max - r.Min)}
}

// at returns the largest difference from value that is not significant.
func (t tolerance) at(value float64) float64 {
	const float32Epsilon = 0x1p-23
	return max(t.minimum, min(float32Epsilon*math.Abs(value), t.maximum))
}

// cumulativeCounts has, for each distinct value of the two sets in ascending order, the number
// of observations of each set that are at most that value.
type cumulativeCounts struct {
	// values has the smallest of each run of numbers that are equal within tolerance.
	values    []float64
	tolerance tolerance
	counts    [2][]int32
}

func mergeSorted(a, b []float64, t tolerance) cumulativeCounts {
	maxCount := len(a) + len(b)
	merged := cumulativeCounts{tolerance: t, values: make([]float64, 0, maxCount), counts: [2][]int32{make([]int32, 0, maxCount), make([]int32, 0, maxCount)}}
	for i, j := 0, 0; i < len(a) || j < len(b); {
		var value float64
		if j == len(b) || i < len(a) && a[i] < b[j] {
			value = a[i]
		} else {
			value = b[j]
		}
		upper := value + t.at(value)
		for i < len(a) && a[i] <= upper {
			i++
		}
		for j < len(b) && b[j] <= upper {
			j++
		}
		merged.values = append(merged.values, value)
		merged.counts[realSide] = append(merged.counts[realSide], int32(i))
		merged.counts[syntheticSide] = append(merged.counts[syntheticSide], int32(j))
	}
	return merged
}

// upperBound returns the largest number that counts as values[i].
func (m *cumulativeCounts) upperBound(i int) float64 {
	return m.values[i] + m.tolerance.at(m.values[i])
}

// countBetween returns the frequency in one set of the distinct values from first to last.
func (m *cumulativeCounts) countBetween(side, first, last int) hypothesis.Proportion {
	counts := m.counts[side]
	proportion := hypothesis.NewProportion(int(counts[last]), int(counts[len(counts)-1]))
	if first > 0 {
		proportion.Count -= float64(counts[first-1])
	}
	return proportion
}

func (c *comparison) compareNumbers() {
	realValues, syntheticValues := c.columns[realSide].sorted, c.columns[syntheticSide].sorted
	c.result.RealRange = Range{realValues[0], realValues[len(realValues)-1]}
	c.result.Range = Range{syntheticValues[0], syntheticValues[len(syntheticValues)-1]}
	t := newTolerance(c.result.RealRange)
	merged := mergeSorted(realValues, syntheticValues, t)
	realCount, syntheticCount := int64(len(realValues)), int64(len(syntheticValues))
	var largestDifference int64
	for i := range merged.values {
		difference := int64(merged.counts[realSide][i])*syntheticCount - int64(merged.counts[syntheticSide][i])*realCount
		largestDifference = max(largestDifference, difference, -difference)
	}
	c.result.Distance = float64(largestDifference) / float64(realCount*syntheticCount)
	c.result.Histogram = newNumericHistogram(c.result.Kind, realValues, syntheticValues, len(merged.values) == 1)

	c.minDesignEffect = estimateNumericDesignEffect(c.tables[realSide], c.columns[realSide])
	c.testRange(t)
	c.testNumericShape(&merged)
}

// estimateNumericDesignEffect returns the larger design effect of the location and of the spread
// of column, which is in table and has values.
func estimateNumericDesignEffect(table *Table, column *Column) float64 {
	if column.designEffect == 0 {
		lowerHalf := Range{math.Inf(-1), quantile(column.sorted, 0.5)}
		center := Range{quantile(column.sorted, 0.2), quantile(column.sorted, 0.8)}
		for _, interval := range []Range{lowerHalf, center} {
			column.designEffect = max(column.designEffect, table.EstimateDesignEffect(newIntervalIndicator(interval)(column)).Ratio)
		}
	}
	return column.designEffect
}

func quantile(sorted []float64, probability float64) float64 {
	return sorted[int(probability*float64(len(sorted)-1)+0.5)]
}

func newIntervalIndicator(interval Range) func(*Column) dependence.ScoreFunc {
	return func(column *Column) dependence.ScoreFunc {
		return func(scores []float64, first int) {
			for i, value := range column.Numbers[first:][:len(scores)] {
				scores[i] = toIndicator(value >= interval.Min) * toIndicator(value <= interval.Max)
				if math.IsNaN(value) {
					scores[i] = value
				}
			}
		}
	}
}

// countInside returns the frequency of the values of sorted that are in interval.
func countInside(sorted []float64, interval Range) hypothesis.Proportion {
	first, _ := slices.BinarySearch(sorted, interval.Min)
	end := sort.Search(len(sorted), func(i int) bool { return sorted[i] > interval.Max })
	return hypothesis.NewProportion(end-first, len(sorted))
}

func (c *comparison) newIntervalEvent(interval Range, description string) event {
	return event{
		real:        countInside(c.columns[realSide].sorted, interval),
		synthetic:   countInside(c.columns[syntheticSide].sorted, interval),
		indicate:    newIntervalIndicator(interval),
		description: description,
	}
}

// testRange tests the synthetic values on the side of the real range that has more of them.
// Values within a small margin of the range are reported, but are not a problem.
func (c *comparison) testRange(t tolerance) {
	const marginShare = 0.02
	realValues, bounds := c.columns[realSide].sorted, c.result.RealRange
	accepted := Range{bounds.Min - t.at(bounds.Min), bounds.Max + t.at(bounds.Max)}
	inside := countInside(c.columns[syntheticSide].sorted, accepted)
	c.result.OutOfRangeShare = (inside.Total - inside.Count) / inside.Total

	margin := marginShare * (quantile(realValues, 0.9) - quantile(realValues, 0.1))
	belowInterval := Range{math.Inf(-1), math.Nextafter(accepted.Min-margin, math.Inf(-1))}
	aboveInterval := Range{math.Nextafter(accepted.Max+margin, math.Inf(1)), math.Inf(1)}
	e := c.newIntervalEvent(belowInterval, "below "+FormatValue(c.result.Kind, bounds.Min))
	if above := c.newIntervalEvent(aboveInterval, "above "+FormatValue(c.result.Kind, bounds.Max)); above.synthetic.Count > e.synthetic.Count {
		e = above
	}
	result := c.testEvent(OutOfRange, e, 2, minInvalidShare)
	if bounds.Min >= 0 {
		// Few distributions have only their last percent or so below 0, so this test rarely applies
		// to a fair column, and needs no correction for the number of columns.
		const signSignificanceLevel = 5e-3
		negative := c.testEvent(OutOfRange, c.newIntervalEvent(Range{math.Inf(-1), min(-margin, belowInterval.Max)}, "negative"), 1, minInvalidShare)
		if negative.isLarge && negative.logP < math.Log(signSignificanceLevel) {
			result.isLarge, result.isConclusive = true, true
		}
	}
	c.tests = append(c.tests, result)
}

// testNumericShape tests the share of values up to each of a few pooled quantiles, which is more
// sensitive in the tails than the KS statistic, and the share of each frequent value.
func (c *comparison) testNumericShape(merged *cumulativeCounts) {
	const minTiedCount = 10
	lastIndex := len(merged.values) - 1
	pooledCount := func(i int) float64 { return float64(merged.counts[realSide][i] + merged.counts[syntheticSide][i]) }
	var intervals [][2]int // inclusive ranges of distinct values
	for _, probability := range []float64{0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.975, 0.99} {
		last := sort.Search(lastIndex, func(i int) bool { return pooledCount(i) >= probability*pooledCount(lastIndex) })
		if last < lastIndex && !slices.Contains(intervals, [2]int{0, last}) {
			intervals = append(intervals, [2]int{0, last})
		}
	}
	minPooledCount := max(minTiedCount, minShareDifference*float64(min(c.columns[realSide].Len(), c.columns[syntheticSide].Len())))
	previousCount := 0.0
	for i := range merged.values {
		if pooledCount(i)-previousCount >= minPooledCount {
			intervals = append(intervals, [2]int{i, i})
		}
		previousCount = pooledCount(i)
	}
	var worst event
	var worstInterval [2]int
	for _, interval := range intervals {
		e := event{
			real:      merged.countBetween(realSide, interval[0], interval[1]),
			synthetic: merged.countBetween(syntheticSide, interval[0], interval[1]),
		}
		if e.squaredZ() > worst.squaredZ() || e.squaredZ() == worst.squaredZ() && interval[0] == interval[1] {
			worst, worstInterval = e, interval
		}
	}
	first, last := worstInterval[0], worstInterval[1]
	worst.indicate = newIntervalIndicator(Range{merged.values[first], merged.upperBound(last)})
	worst.description = "at most " + FormatValue(c.result.Kind, merged.values[last])
	minDifference := minShareDifference
	if first == last {
		worst.description = "equal to " + FormatValue(c.result.Kind, merged.values[last])
		if worst.synthetic.Share() == 1 {
			minDifference = 0 // the synthetic column is constant
		}
	}
	c.tests = append(c.tests, c.testEvent(Shape, worst, 2*len(intervals), minDifference))
}

// FormatValue formats a value of a column of the given kind as a date, or as a number with four
// significant digits and all of its integer digits.
func FormatValue(kind Kind, value float64) string {
	const significantDigits, minWithoutFraction, maxWithoutExponent = 4, 1e3, 1e15
	magnitude := math.Abs(value)
	switch {
	case kind == Datetime:
		return dataset.FormatDatetime(value)
	case magnitude >= minWithoutFraction && magnitude < maxWithoutExponent:
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value+0, 'g', significantDigits, 64)
}

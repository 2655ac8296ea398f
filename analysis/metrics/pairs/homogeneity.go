package pairs

import (
	"math"

	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/internal/hypothesis"
)

// levelTable is a contingencyTable whose bins are merged into levels that are frequent enough
// for a chi-squared test.
type levelTable struct {
	source *contingencyTable
	// levelByBin maps the bins of each axis to levels below levelCounts.
	levelByBin  [2][maxSize]int
	levelCounts [2]int
	counts      [2]cells
}

func (t *contingencyTable) mergeBins() *levelTable {
	const observationsPerCell, maxOrderedLevels = 30, 8
	_, realCount := t.counts[realSide].sumMargins()
	_, syntheticCount := t.counts[syntheticSide].sumMargins()
	orderedLevels := min(max(int(math.Sqrt(min(realCount, syntheticCount)/observationsPerCell)), 3), maxOrderedLevels)
	margins, _ := addCells(&t.counts).sumMargins()
	levels := &levelTable{source: t}
	for i, axis := range t.axes {
		maxLevels := orderedLevels
		if !axis.IsOrdered {
			maxLevels *= 2
		}
		levelCount := 0
		for bin, level := range columns.PartitionCounts(margins[i][:axis.MissingBin()], maxLevels) {
			levels.levelByBin[i][bin] = level
			levelCount = level + 1
		}
		levels.levelByBin[i][axis.MissingBin()] = levelCount
		levels.levelCounts[i] = levelCount + 1
	}
	for side := range t.counts {
		for a := range maxSize {
			for b, count := range &t.counts[side][a] {
				levels.counts[side][levels.levelByBin[0][a]][levels.levelByBin[1][b]] += count
			}
		}
	}
	return levels
}

// computeCramersV returns Bergsma's bias-corrected Cramér's V of one set.
func (t *levelTable) computeCramersV(side int) float64 {
	margins, total := t.counts[side].sumMargins()
	rowCount, columnCount := countPositive(&margins[0]), countPositive(&margins[1])
	squaredPhi := -1.0
	for a := range t.levelCounts[0] {
		for b, count := range t.counts[side][a][:t.levelCounts[1]] {
			if count > 0 {
				squaredPhi += count * count / (margins[0][a] * margins[1][b])
			}
		}
	}
	correctDimension := func(count float64) float64 { return count - 1 - (count-1)*(count-1)/(total-1) }
	dimension := min(correctDimension(rowCount), correctDimension(columnCount))
	if total < 2 || dimension <= 0 {
		return 0
	}
	return min(1, math.Sqrt(max(0, squaredPhi-(rowCount-1)*(columnCount-1)/(total-1))/dimension))
}

func countPositive(values *binScores) (count float64) {
	for _, value := range values {
		if value > 0 {
			count++
		}
	}
	return count
}

// cell is one nonempty pair of levels, with its observed and fitted counts in each set.
type cell struct {
	levels           [2]int
	observed, fitted [2]float64
}

// listSharedCells returns the nonempty cells whose two levels occur in both sets. The other
// cells carry no information about the odds ratios.
func (t *levelTable) listSharedCells() (shared []cell) {
	realMargins, _ := t.counts[realSide].sumMargins()
	syntheticMargins, _ := t.counts[syntheticSide].sumMargins()
	for a := range t.levelCounts[0] {
		for b := range t.levelCounts[1] {
			observed := [2]float64{t.counts[realSide][a][b], t.counts[syntheticSide][a][b]}
			smallestMargin := min(realMargins[0][a], realMargins[1][b], syntheticMargins[0][a], syntheticMargins[1][b])
			if smallestMargin > 0 && observed[realSide]+observed[syntheticSide] > 0 {
				shared = append(shared, cell{levels: [2]int{a, b}, observed: observed, fitted: [2]float64{1, 1}})
			}
		}
	}
	return shared
}

// fitCommonOddsRatios fits the log-linear model without a three-way interaction, by iterative
// proportional fitting. The model gives each set its own margins and both the same odds ratios.
func fitCommonOddsRatios(shared []cell) {
	const maxIterations, tolerance = 200, 3e-3
	for range maxIterations {
		largestError := 0.0
		for axis := range 2 {
			var observed, fitted [maxSize][2]float64
			for i := range shared {
				for side, c := 0, &shared[i]; side < 2; side++ {
					observed[c.levels[axis]][side] += c.observed[side]
					fitted[c.levels[axis]][side] += c.fitted[side]
				}
			}
			for i := range shared {
				c := &shared[i]
				for side, margin := range fitted[c.levels[axis]] {
					if margin > 0 {
						ratio := observed[c.levels[axis]][side] / margin
						c.fitted[side] *= ratio
						largestError = max(largestError, math.Abs(ratio-1))
					}
				}
				scale := (c.observed[0] + c.observed[1]) / (c.fitted[0] + c.fitted[1])
				c.fitted = [2]float64{scale * c.fitted[0], scale * c.fitted[1]}
			}
		}
		if largestError < tolerance {
			return
		}
	}
}

// testHomogeneity is the likelihood-ratio test that both sets have the same odds ratios. It
// detects any change in dependence, and ignores changes in the margins.
func (t *levelTable) testHomogeneity() outcome {
	shared := t.listSharedCells()
	var margins [2]binScores
	for _, c := range shared {
		margins[0][c.levels[0]]++
		margins[1][c.levels[1]]++
	}
	degreesOfFreedom := float64(len(shared)) - countPositive(&margins[0]) - countPositive(&margins[1]) + 1
	if len(shared) == 0 || degreesOfFreedom < 1 {
		return outcome{}
	}
	fitCommonOddsRatios(shared)
	statistic := 0.0
	var residuals cells
	for _, c := range shared {
		for side, observed := range c.observed {
			if observed > 0 {
				statistic += 2 * observed * math.Log(observed/c.fitted[side])
			}
		}
		residuals[c.levels[0]][c.levels[1]] = (c.observed[realSide] - c.fitted[realSide]) * (1/(c.fitted[0]+1) + 1/(c.fitted[1]+1))
	}
	// The design effect in the direction of the residuals is a Rao-Scott correction.
	scores := new(cells)
	for a := range scores {
		for b := range scores[a] {
			scores[a][b] = residuals[t.levelByBin[0][a]][t.levelByBin[1][b]]
		}
	}
	correction := t.source.estimateCorrection([2]*cells{scores, scores})

	// A sparse cell adds up to maxInflation more than 1 to the mean of the statistic.
	const maxInflation = 0.4
	inflation := 1.0
	for _, c := range shared {
		inflation += maxInflation * min(1, correction.Pooled/min(c.fitted[0], c.fitted[1])) / float64(len(shared))
	}
	scale := correction.Pooled * inflation
	_, realCount := t.counts[realSide].sumMargins()
	_, syntheticCount := t.counts[syntheticSide].sumMargins()
	return outcome{
		logP:       correction.AdjustLogP(hypothesis.LogChiSquaredTail(statistic/scale, degreesOfFreedom)),
		effectSize: math.Sqrt(max(0, statistic-scale*degreesOfFreedom) * (1/realCount + 1/syntheticCount)),
	}
}

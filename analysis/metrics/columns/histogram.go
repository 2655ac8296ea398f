package columns

import (
	"fmt"
	"math"
)

const maxHistogramBins = 32

// newNumericHistogram bins two sorted samples. The bins cover the central 99% of both, so that
// an outlier neither flattens the plot nor appears in it.
func newNumericHistogram(kind Kind, realValues, syntheticValues []float64, isConstant bool) Histogram {
	const tailShare, minBins, secondsPerDay = 0.005, 8, 24 * 60 * 60
	low := min(quantile(realValues, tailShare), quantile(syntheticValues, tailShare))
	high := max(quantile(realValues, 1-tailShare), quantile(syntheticValues, 1-tailShare))
	if low == high {
		low = min(realValues[0], syntheticValues[0])
		high = max(realValues[len(realValues)-1], syntheticValues[len(syntheticValues)-1])
	}
	binCount := min(max(int(math.Sqrt(float64(len(realValues)))), minBins), maxHistogramBins)
	width := (high - low) / float64(binCount-1)
	switch {
	case isConstant:
		binCount, width = 1, 1
	case areIntegers(realValues):
		// A fractional width would put more integers in some bins than in others.
		unit := 1.0
		if kind == Datetime && width > secondsPerDay {
			unit = secondsPerDay
		}
		width = unit * math.Ceil(width/unit)
		low = unit * math.Floor(low/unit)
		binCount = min(int((high-low)/width+0.5)+1, maxHistogramBins)
	}
	var h Histogram
	for bin := range binCount {
		center := low + float64(bin)*width
		h.Centers = append(h.Centers, center)
		h.Labels = append(h.Labels, FormatValue(kind, center))
	}
	computeShares := func(sorted []float64) []float64 {
		shares := make([]float64, binCount)
		previous := 0.0
		for bin, center := range h.Centers {
			upper := center + width/2
			if bin == binCount-1 {
				upper = math.Inf(1)
			}
			cumulative := countInside(sorted, Range{math.Inf(-1), upper}).Share()
			shares[bin] = cumulative - previous
			previous = cumulative
		}
		return shares
	}
	h.Real, h.Synthetic = computeShares(realValues), computeShares(syntheticValues)
	return h
}

func areIntegers(values []float64) bool {
	for _, value := range values {
		if value != math.Trunc(value) {
			return false
		}
	}
	return true
}

// newCategoryHistogram has a bin for each of the most frequent categories, and one for the rest.
func newCategoryHistogram(counts *categoryCounts) Histogram {
	binCount := min(len(counts.order), maxHistogramBins)
	h := Histogram{Labels: counts.listBinLabels(binCount), Real: make([]float64, binCount), Synthetic: make([]float64, binCount)}
	for rank, code := range counts.order {
		bin := min(rank, binCount-1)
		h.Real[bin] += counts.share(realSide, code)
		h.Synthetic[bin] += counts.share(syntheticSide, code)
	}
	return h
}

// listBinLabels names binCount bins of categories in order of frequency. The last bin holds all
// remaining categories.
func (c *categoryCounts) listBinLabels(binCount int) []string {
	labels := make([]string, binCount)
	for bin := range labels {
		labels[bin] = c.names[c.order[bin]]
	}
	if binCount < len(c.order) {
		labels[binCount-1] = fmt.Sprintf("%d others", len(c.order)-binCount+1)
	}
	return labels
}

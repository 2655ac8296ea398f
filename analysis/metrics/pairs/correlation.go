package pairs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/metrics/internal/hypothesis"
)

// binScores has a number for each bin of one column.
type binScores = [maxSize]float64

// computeMidranks returns the mean rank of the observations in each bin, given their counts.
func computeMidranks(counts *binScores) (ranks binScores) {
	below := 0.0
	for bin, count := range counts {
		ranks[bin] = below + count/2
		below += count
	}
	return ranks
}

// standardize returns scores with mean 0 and variance 1 under counts, or zeros if they are
// constant.
func standardize(scores, counts *binScores) (standardized binScores) {
	var total, mean, variance float64
	occupiedBins := 0
	for bin, count := range counts {
		total += count
		mean += count * scores[bin]
		if count > 0 {
			occupiedBins++
		}
	}
	if occupiedBins < 2 {
		return standardized
	}
	mean /= total
	for bin, count := range counts {
		variance += count * (scores[bin] - mean) * (scores[bin] - mean) / total
	}
	for bin, score := range scores {
		standardized[bin] = (score - mean) / math.Sqrt(variance)
	}
	return standardized
}

// correlation is Pearson's correlation of the bin scores of one table.
type correlation struct {
	value, count float64
	// influence is the influence function of value, and variance its mean square. The variance
	// of value is variance/count, whatever the distribution.
	influence cells
	variance  float64
}

func computeCorrelation(counts *cells, ranks *[2]binScores) *correlation {
	margins, total := counts.sumMargins()
	r := &correlation{count: total}
	if total == 0 {
		return r
	}
	x, y := standardize(&ranks[0], &margins[0]), standardize(&ranks[1], &margins[1])
	for a := range counts {
		r.value += x[a] * floats.Dot(counts[a][:], y[:])
	}
	r.value = min(max(r.value/total, -1), 1)
	for a := range counts {
		sumOfSquares := 0.0
		for b, count := range &counts[a] {
			influence := x[a]*y[b] - r.value*(x[a]*x[a]+y[b]*y[b])/2
			r.influence[a][b] = influence
			sumOfSquares += count * influence * influence
		}
		r.variance += sumOfSquares / total
	}
	return r
}

// hasNearlyConstantColumn reports whether either column has too few observations outside its most
// frequent bin for a z-test. In sparse data, one chance co-occurrence gives a correlation of 1.
func hasNearlyConstantColumn(counts *cells) bool {
	const minVaryingCount = 5
	margins, total := counts.sumMargins()
	return total-max(slices.Max(margins[0][:]), slices.Max(margins[1][:])) < minVaryingCount
}

// testCorrelation returns the rank correlation of each set over the observations without a
// missing cell, and the z-test of their difference.
func (t *contingencyTable) testCorrelation() (realValue, syntheticValue float64, result outcome) {
	counts := t.counts
	fillMissing := func(c *cells, value float64) {
		for bin := range maxSize {
			c[t.axes[0].MissingBin()][bin] = value
			c[bin][t.axes[1].MissingBin()] = value
		}
	}
	fillMissing(&counts[realSide], 0)
	fillMissing(&counts[syntheticSide], 0)
	pooled := addCells(&counts)
	margins, _ := pooled.sumMargins()
	ranks := &[2]binScores{computeMidranks(&margins[0]), computeMidranks(&margins[1])}
	a, b := computeCorrelation(&counts[realSide], ranks), computeCorrelation(&counts[syntheticSide], ranks)

	// One sample underestimates the variance if the cells that dominate it are rare.
	variance := max(a.variance, b.variance, computeCorrelation(pooled, ranks).variance)
	const minCount = 10
	if variance == 0 || min(a.count, b.count) < minCount || hasNearlyConstantColumn(&counts[realSide]) || hasNearlyConstantColumn(&counts[syntheticSide]) {
		return a.value, b.value, outcome{}
	}
	fillMissing(&a.influence, math.NaN())
	fillMissing(&b.influence, math.NaN())
	correction := t.estimateCorrection([2]*cells{&a.influence, &b.influence})
	difference := a.value - b.value
	squaredZ := difference * difference / (variance * (correction.Real/a.count + correction.Synthetic/b.count))
	return a.value, b.value, outcome{correction.AdjustLogP(hypothesis.LogChiSquaredTail(squaredZ, 1)), math.Abs(difference)}
}

package spectrum

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// computeNoiseLevel returns the optimal hard threshold of Gavish and Donoho (2014): the singular
// value up to which curve is indistinguishable from white noise in a rows × cols matrix.
func computeNoiseLevel(curve Curve, rows, cols int) float64 {
	minSize, maxSize := min(rows, cols, curve.TotalCount), max(rows, cols)
	if minSize <= 0 || len(curve.Values) == 0 {
		return 0
	}
	beta := float64(minSize) / float64(maxSize)
	minLevel := matrixTolerance * curve.Values[0]
	if minSize <= len(curve.Values) {
		// The noise variance is unknown. omega is the authors' cubic approximation of ω(β).
		omega := ((0.56*beta-0.95)*beta+1.82)*beta + 1.43
		return max(omega*computeSortedMedian(curve.Values[:minSize]), minLevel)
	}
	// A partial spectrum has no median, so the variance of a cell is estimated from the residual.
	rank := len(curve.Values)
	explainedRatio := floats.Norm(curve.Values, 2) / curve.Norm
	if !(explainedRatio < 1) {
		return minLevel
	}
	cellDeviation := curve.Norm * math.Sqrt((1-explainedRatio*explainedRatio)/(float64(minSize-rank)*float64(maxSize-rank)))
	lambda := math.Sqrt(2*(beta+1) + 8*beta/(beta+1+math.Sqrt(beta*beta+14*beta+1)))
	return max(lambda*math.Sqrt(float64(maxSize))*cellDeviation, minLevel)
}

// computeUnequalNoiseEdge returns the largest singular value of rowCount rows of independent columns
// with the given standard deviations: the upper edge of their Marchenko-Pastur distribution. The
// noise of a gene grows with its expression, so this can be far above the threshold for white noise.
func computeUnequalNoiseEdge(deviations []float64, rowCount int) float64 {
	const iterationCount = 60
	maxDeviation := floats.Norm(deviations, math.Inf(1))
	if !(maxDeviation > 0) {
		return 0
	}
	// In units of the largest variance, the squared edge is the minimum of this convex function on (0, 1).
	evaluate := func(m float64) float64 {
		sum := float64(rowCount) / m
		for _, deviation := range deviations {
			variance := deviation / maxDeviation * (deviation / maxDeviation)
			sum += variance / (1 - variance*m)
		}
		return sum
	}
	low, high := 0.0, 1.0
	for range iterationCount {
		third := (high - low) / 3
		if evaluate(low+third) < evaluate(high-third) {
			high -= third
		} else {
			low += third
		}
	}
	return maxDeviation * math.Sqrt(evaluate((low+high)/2))
}

// SignalCount returns the number of Values above the noise level. It equals
// Estimates.GavishDonoho, unless the spectrum is partial or of single-cell data.
func (r *Result) SignalCount() int { return countAbove(r.Values, r.Estimates.NoiseLevel) }

// SuggestedDims returns the first elbow, limited to SignalCount. 0 means that the data has no
// clear low-rank structure.
func (r *Result) SuggestedDims() int {
	if len(r.Elbows) == 0 {
		return 0
	}
	return min(r.Elbows[0], r.SignalCount())
}

// Rank returns the number of Values that are nonzero within the accuracy of the decomposition.
func (c Curve) Rank() int {
	if len(c.Values) == 0 {
		return 0
	}
	return countAbove(c.Values, matrixTolerance*c.Values[0])
}

// RecoverNoiseLevel returns the noise level of a table's result that was saved without it. The
// number of constant columns is not saved either, so each singular value of 0 counts as one. If
// that contradicts Estimates.GavishDonoho, the level is the largest value that it excludes.
func (r *Result) RecoverNoiseLevel() float64 {
	rows := r.Rows
	if !r.Options.NoCenter {
		rows--
	}
	zeroCount := max(0, min(rows, len(r.Values))-r.Rank())
	level := computeNoiseLevel(r.Curve, rows, r.Features-zeroCount)
	savedCount := r.Estimates.GavishDonoho
	switch {
	case !(savedCount >= 0) || float64(countAbove(r.Values, level)) == savedCount:
		return level
	case savedCount < float64(len(r.Values)):
		return r.Values[int(savedCount)]
	}
	return 0
}

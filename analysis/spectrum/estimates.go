package spectrum

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
)

// Estimates holds the dimension estimates other than elbows. Each is NaN where it is undefined.
// GavishDonoho, ParticipationRatio and EffectiveRank are undefined for a partial spectrum.
type Estimates struct {
	// GavishDonoho is the number of singular values above the threshold for white noise. 0 means
	// that the matrix has no clear low-rank structure, regardless of the elbows.
	GavishDonoho float64
	// NoiseLevel is that threshold. It is also defined for a partial spectrum, and can be higher
	// for single-cell data.
	NoiseLevel float64
	// ParticipationRatio is (Σσ²)² / Σσ⁴.
	ParticipationRatio float64
	// EffectiveRank is the exponential of the entropy of σ / Σσ.
	EffectiveRank float64
	// IntrinsicDims is NaN until Result.WithIntrinsic sets it.
	IntrinsicDims
}

// computeEstimates returns the estimates that depend only on the singular values. rows × cols is
// the shape of the matrix without the rows and columns that cannot vary.
func computeEstimates(curve Curve, rows, cols int) Estimates {
	estimates := Estimates{
		GavishDonoho: math.NaN(), ParticipationRatio: math.NaN(), EffectiveRank: math.NaN(),
		NoiseLevel: computeNoiseLevel(curve, rows, cols), IntrinsicDims: newUndefinedDims(),
	}
	if curve.IsPartial() {
		return estimates
	}
	estimates.GavishDonoho = float64(countAbove(curve.Values, estimates.NoiseLevel))
	if curve.Norm > 0 {
		fractions := curve.AxisValues(AxisValue)
		divideInPlace(fractions, fractions[0]) // prevents overflow in the sum
		divideInPlace(fractions, dataset.Sum(fractions))
		estimates.EffectiveRank = math.Exp(stat.Entropy(fractions))

		floats.Mul(fractions, fractions)
		divideInPlace(fractions, dataset.Sum(fractions))
		estimates.ParticipationRatio = 1 / floats.Dot(fractions, fractions)
	}
	return estimates
}

// countAbove returns the number of values greater than threshold.
func countAbove(values []float64, threshold float64) int {
	return floats.Count(func(value float64) bool { return value > threshold }, values)
}

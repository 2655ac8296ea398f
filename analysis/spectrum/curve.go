package spectrum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
)

// Axis is the quantity on the y axis of a scree plot.
type Axis string

// The axes. The zero value means AxisValue.
const (
	AxisValue              Axis = "value"
	AxisVariance           Axis = "variance"
	AxisCumulativeVariance Axis = "cumulative"
	// AxisCumulativeValue is the cumulative fraction of Σσ, not of Σσ².
	AxisCumulativeValue Axis = "cumulative-sigma"
)

func (a Axis) isCumulative() bool { return a == AxisCumulativeVariance || a == AxisCumulativeValue }

// roundingTolerance is the resolution of a decomposition, relative to the largest singular value.
const roundingTolerance = 1e-13

// Curve is one spectrum with its elbows.
type Curve struct {
	// Values holds the computed singular values in descending order.
	Values []float64
	// TotalCount is the number of singular values of the matrix, computed or not.
	TotalCount int
	// Norm is the Frobenius norm of the matrix. Its square, the total variance, could overflow.
	Norm float64
	// Elbows holds 1-based indices into Values.
	Elbows []int
}

// newCurve sorts values in place and makes those equal that differ from each other, or from 0,
// by less than roundingTolerance. Otherwise rounding errors, which differ between CPUs, would
// determine the elbows of a run of equal values. norm is used only if len(values) < totalCount.
func newCurve(values []float64, totalCount int, norm float64) (Curve, error) {
	sortDescending(values)
	for i, value := range values {
		tolerance := roundingTolerance * values[0]
		if value < tolerance {
			values[i] = 0
		} else if i > 0 && values[i-1]-value < tolerance {
			values[i] = values[i-1]
		}
	}
	if len(values) == totalCount {
		norm = floats.Norm(values, 2)
	}
	if isNonFinite(norm) {
		return Curve{}, errOverflow
	}
	return Curve{Values: values, TotalCount: totalCount, Norm: norm}, nil
}

// IsPartial reports whether Values holds only the leading singular values.
func (c Curve) IsPartial() bool { return len(c.Values) < c.TotalCount }

// ValuesAtElbows returns the singular value at each elbow.
func (c Curve) ValuesAtElbows() []float64 {
	values := make([]float64, len(c.Elbows))
	for i, elbow := range c.Elbows {
		values[i] = c.Values[elbow-1]
	}
	return values
}

// AxisValues returns the coordinate on axis of each element of Values. Fractions are in [0, 1],
// or NaN if Norm is 0. AxisCumulativeValue is also NaN for a partial spectrum, where Σσ is unknown.
func (c Curve) AxisValues(axis Axis) []float64 {
	coordinates := slices.Clone(c.Values)
	switch axis {
	case AxisVariance, AxisCumulativeVariance:
		for i, value := range coordinates {
			coordinates[i] = (value / c.Norm) * (value / c.Norm)
		}
	case AxisCumulativeValue:
		total := math.NaN()
		if !c.IsPartial() {
			divideInPlace(coordinates, c.Norm)
			total = dataset.Sum(coordinates)
		}
		divideInPlace(coordinates, total)
	}
	if axis.isCumulative() {
		for i, sum := range floats.CumSum(coordinates, coordinates) {
			coordinates[i] = min(sum, 1)
		}
	}
	return coordinates
}

func divideInPlace(values []float64, divisor float64) {
	for i := range values {
		values[i] /= divisor
	}
}

func sortDescending(values []float64) {
	slices.Sort(values)
	slices.Reverse(values)
}

func isNonFinite(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }

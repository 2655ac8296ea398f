package spectrum

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// tieTolerance is the relative difference below which two sums of squares are equal, so that
// rounding errors do not break a tie that exists in exact arithmetic.
const tieTolerance = 1e-12

// FindElbows returns up to maxCount elbows of values by the profile likelihood of Zhu and Ghodsi
// (2006). values may be in any order; the elbows are 1-based indices into the descending order.
// Each search starts after the previous elbow and requires at least 2 remaining values.
func FindElbows(values []float64, maxCount int) ([]int, error) {
	if len(values) == 0 {
		return nil, errors.New("cannot find an elbow in 0 values")
	}
	if i := slices.IndexFunc(values, isNonFinite); i >= 0 {
		return nil, fmt.Errorf("cannot find an elbow: the value at index %d is %v", i, values[i])
	}
	sorted := slices.Clone(values)
	sortDescending(sorted)
	return findElbowsInSorted(sorted, maxCount), nil
}

// findElbowsInSorted is FindElbows for finite values in descending order.
func findElbowsInSorted(values []float64, maxCount int) []int {
	if len(values) == 1 && maxCount > 0 {
		return []int{1}
	}
	var elbows []int
	elbow := 0
	for len(elbows) < maxCount && len(values)-elbow >= 2 {
		elbow += findFirstElbow(values[elbow:])
		elbows = append(elbows, elbow)
	}
	return elbows
}

// findFirstElbow returns the maximum-likelihood size of the leading group of values. The best
// partition into two groups minimizes the within-group sum of squares. Its likelihood is then
// compared with that of a single group.
func findFirstElbow(values []float64) int {
	count := len(values)
	if count == 2 {
		return 2 // two groups of one value have 0 degrees of freedom
	}
	_, exponent := math.Frexp(max(math.Abs(values[0]), math.Abs(values[count-1])))
	prefixSquares := computePrefixSumSquares(values, exponent)
	ascending := slices.Clone(values)
	slices.Reverse(ascending)
	suffixSquares := computePrefixSumSquares(ascending, exponent)

	bestSize := 1
	minSquares := prefixSquares[1] + suffixSquares[count-1]
	for size := 2; size < count; size++ {
		squares := prefixSquares[size] + suffixSquares[count-size]
		if squares < minSquares*(1-tieTolerance) {
			bestSize, minSquares = size, squares
		}
	}
	if computeLogLikelihood(count, count-1, prefixSquares[count]) > computeLogLikelihood(count, count-2, minSquares) {
		return count
	}
	return bestSize
}

// computePrefixSumSquares returns, at index q, the sum of squared deviations of values[:q] from
// their mean, with values in units of 2^exponent. Welford's update on offsets from values[0]
// gives exactly 0 for a run of equal values.
func computePrefixSumSquares(values []float64, exponent int) []float64 {
	sumSquares := make([]float64, len(values)+1)
	origin := math.Ldexp(values[0], -exponent)
	var stats runningStats
	for i, value := range values {
		stats.add(math.Ldexp(value, -exponent)-origin, 1)
		sumSquares[i+1] = stats.sumSquares
	}
	return sumSquares
}

func computeLogLikelihood(count, degreesOfFreedom int, sumSquares float64) float64 {
	return -float64(count)/2*math.Log(2*math.Pi*sumSquares/float64(degreesOfFreedom)) - float64(degreesOfFreedom)/2
}

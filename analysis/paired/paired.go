// Package paired tests whether two models differ on the same rows.
//
// The test is the sign-flip test: if the models are interchangeable, the summed difference of each
// independent unit (a row, or a group of rows) is as likely to be positive as negative. For
// differences of -1, 0 and 1 on independent rows, that is McNemar's exact test.
package paired

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// SignificanceLevel is the p-value below which a difference is reported as real.
const SignificanceLevel = 0.05

const (
	// maxEnumeratedUnits is the largest unit count for which every sign pattern is enumerated.
	maxEnumeratedUnits = 16
	// maxConvolutionSteps bounds the cost of the exact distribution of integer sums.
	maxConvolutionSteps = 20_000_000
	// tieTolerance is the relative rounding error within which two sums are equal.
	tieTolerance = 1e-12
)

// ComputePValue returns the two-sided p-value of the hypothesis that differences are symmetric
// about 0. differences must be finite. groupIDs is nil, or has the non-negative group of each
// difference; the differences of a group change sign together.
//
// The p-value is exact for sums of equal magnitude, for at most 16 non-zero sums, and for integer
// sums of moderate size. Otherwise it is the normal approximation.
func ComputePValue(differences []float64, groupIDs []int32) float64 {
	var magnitudes []float64
	var total, totalMagnitude float64
	positiveCount := 0
	for _, sum := range sumByGroup(differences, groupIDs) {
		if sum == 0 {
			continue
		}
		if sum > 0 {
			positiveCount++
		}
		magnitudes = append(magnitudes, math.Abs(sum))
		total += sum
		totalMagnitude += math.Abs(sum)
	}
	observed := math.Abs(total)
	isFractional := func(value float64) bool { return value != math.Trunc(value) }
	switch {
	case observed == 0:
		return 1
	case slices.Min(magnitudes) == slices.Max(magnitudes):
		return computeMcNemar(positiveCount, len(magnitudes)-positiveCount)
	case len(magnitudes) <= maxEnumeratedUnits:
		return enumerateSigns(magnitudes, observed-tieTolerance*totalMagnitude)
	case slices.ContainsFunc(magnitudes, isFractional):
		return approximateTail(magnitudes, observed)
	case totalMagnitude*float64(len(magnitudes)) <= maxConvolutionSteps:
		return convolveSigns(magnitudes, int(totalMagnitude-observed)/2)
	default:
		const continuityCorrection = 1
		return approximateTail(magnitudes, observed-continuityCorrection)
	}
}

func sumByGroup(differences []float64, groupIDs []int32) []float64 {
	if len(groupIDs) == 0 {
		return differences
	}
	sums := make([]float64, slices.Max(groupIDs)+1)
	for i, difference := range differences {
		sums[groupIDs[i]] += difference
	}
	return sums
}

// computeMcNemar returns twice the tail of Binomial(fixCount + breakCount, 1/2).
func computeMcNemar(fixCount, breakCount int) float64 {
	smaller, larger := float64(min(fixCount, breakCount)), float64(max(fixCount, breakCount))
	return min(1, 2*mathext.RegIncBeta(larger, smaller+1, 0.5))
}

// enumerateSigns returns the share of sign patterns whose sum has a magnitude of at least threshold.
func enumerateSigns(magnitudes []float64, threshold float64) float64 {
	var computeTail func(index int, sum float64) float64
	computeTail = func(index int, sum float64) float64 {
		switch {
		case index < len(magnitudes):
			return (computeTail(index+1, sum+magnitudes[index]) + computeTail(index+1, sum-magnitudes[index])) / 2
		case math.Abs(sum) >= threshold:
			return 1
		default:
			return 0
		}
	}
	return computeTail(0, 0)
}

// convolveSigns returns twice the probability that a random subset of the integer magnitudes sums
// to at most maxSum.
func convolveSigns(magnitudes []float64, maxSum int) float64 {
	probabilities := make([]float64, maxSum+1)
	probabilities[0] = 1
	for _, magnitude := range magnitudes {
		for sum := maxSum; sum >= 0; sum-- {
			if previous := sum - int(magnitude); previous >= 0 {
				probabilities[sum] += probabilities[previous]
			}
			probabilities[sum] /= 2
		}
	}
	tail := 0.0
	for _, probability := range probabilities {
		tail += probability
	}
	return min(1, 2*tail)
}

// approximateTail returns the two-sided normal tail of observed, with the variance of a sum of
// magnitudes under random signs.
func approximateTail(magnitudes []float64, observed float64) float64 {
	deviation := 0.0
	for _, magnitude := range magnitudes {
		deviation = math.Hypot(deviation, magnitude)
	}
	return math.Erfc(observed / deviation / math.Sqrt2)
}

// CorrectHolm returns pValues adjusted for their number by Holm's step-down method, in the same order.
func CorrectHolm(pValues []float64) []float64 {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(pValues[a], pValues[b]) })
	adjusted := make([]float64, len(pValues))
	runningMax := 0.0
	for rank, index := range order {
		runningMax = max(runningMax, min(1, float64(len(pValues)-rank)*pValues[index]))
		adjusted[index] = runningMax
	}
	return adjusted
}

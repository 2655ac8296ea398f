// Package hypothesis has the null distributions of the two-sample tests. Probabilities are
// natural logarithms, because large samples underflow a float64.
package hypothesis

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/combin"
)

// Proportion is a number of events in a number of trials.
type Proportion struct{ Count, Total float64 }

// NewProportion returns count events in total trials.
func NewProportion(count, total int) Proportion { return Proportion{float64(count), float64(total)} }

// Share returns Count / Total, or 0 if there are no trials.
func (p Proportion) Share() float64 {
	if p.Total == 0 {
		return 0
	}
	return p.Count / p.Total
}

// Scale returns p with both numbers multiplied by factor.
func (p Proportion) Scale(factor float64) Proportion {
	return Proportion{factor * p.Count, factor * p.Total}
}

// ComputeSquaredZ returns the squared two-proportion z-score of a and b.
func ComputeSquaredZ(a, b Proportion) float64 {
	pooled := Proportion{a.Count + b.Count, a.Total + b.Total}.Share()
	difference := a.Share() - b.Share()
	if difference == 0 || a.Total == 0 || b.Total == 0 {
		return 0
	}
	return difference * difference / (pooled * (1 - pooled) * (1/a.Total + 1/b.Total))
}

// ComputeCohenH returns Cohen's effect size h for the shares of a and b, without its sign.
func ComputeCohenH(a, b Proportion) float64 {
	return 2 * math.Abs(math.Asin(math.Sqrt(a.Share()))-math.Asin(math.Sqrt(b.Share())))
}

// LogFisherTail returns the log p-value of Fisher's exact test, one-sided in the direction of
// the observed difference between a and b. Fractional counts are rounded.
func LogFisherTail(a, b Proportion) float64 {
	if a.Share() < b.Share() {
		a, b = b, a
	}
	successesA, failuresA := math.Round(a.Count), math.Round(a.Total-a.Count)
	successesB, failuresB := math.Round(b.Count), math.Round(b.Total-b.Count)
	if successesA*failuresB <= successesB*failuresA {
		return 0
	}
	logFirstTerm := combin.LogGeneralizedBinomial(successesA+failuresA, successesA) +
		combin.LogGeneralizedBinomial(successesB+failuresB, successesB) -
		combin.LogGeneralizedBinomial(successesA+failuresA+successesB+failuresB, successesA+successesB)
	// The terms are relative to the first, and decrease.
	const negligible = 1e-12
	sum := 0.0
	for term, i := 1.0, 0.0; term > negligible; i++ {
		sum += term
		term *= (failuresA - i) * (successesB - i) / ((successesA + i + 1) * (failuresB + i + 1))
	}
	return min(0, logFirstTerm+math.Log(sum))
}

// LogChiSquaredTail returns the log probability that a chi-squared variable with
// degreesOfFreedom exceeds statistic.
func LogChiSquaredTail(statistic, degreesOfFreedom float64) float64 {
	if statistic <= 0 || degreesOfFreedom < 1 {
		return 0
	}
	shape, x := degreesOfFreedom/2, statistic/2
	const smallestAccurate = 1e-280
	if tail := mathext.GammaIncRegComp(shape, x); tail > smallestAccurate {
		return math.Log(tail)
	}
	logGamma, _ := math.Lgamma(shape)
	return (shape-1)*math.Log(x) - x - logGamma
}

// ComputeBetaBinomialTail returns the probability of at least k successes in n trials whose
// rate is distributed as Beta(a, b).
func ComputeBetaBinomialTail(k, n int, a, b float64) (tail float64) {
	logNormalizer := mathext.Lbeta(a, b)
	for ; k <= n; k++ {
		successes, failures := float64(k), float64(n-k)
		tail += math.Exp(combin.LogGeneralizedBinomial(float64(n), successes) + mathext.Lbeta(a+successes, b+failures) - logNormalizer)
	}
	return tail
}

// CorrectBonferroni returns the log p-value of the best of testCount tests, given its own logP.
func CorrectBonferroni(logP float64, testCount int) float64 {
	return min(0, logP+math.Log(float64(max(1, testCount))))
}

// ComputeAUC returns the probability that a value of lower is less than a value of higher. A
// tie counts as 0.5.
func ComputeAUC(lower, higher []float64) float64 {
	sorted := slices.Sorted(slices.Values(lower))
	doubledWins := 0
	for _, value := range higher {
		lowerBound, _ := slices.BinarySearch(sorted, value)
		upperBound, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
		doubledWins += lowerBound + upperBound
	}
	return float64(doubledWins) / 2 / float64(len(lower)) / float64(len(higher))
}

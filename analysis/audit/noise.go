package audit

import (
	"cmp"
	"math"
	"slices"
)

// Neighbors contradict a label for two reasons: the label is wrong, or the classes overlap there.
// Overlap fades as the vote becomes unanimous, but wrong labels are as frequent there as anywhere.
// So the rate of contradictions at the largest margins estimates the rate of wrong labels, and a
// contradicted label is probably wrong wherever the rate is at most twice that.
const (
	// minThresholdRate lets a few isolated errors count where the estimated rate is 0.
	minThresholdRate = 0.02
	// toleratedErrorCount, divided by the row count, allows for the estimate's error in a small data set.
	toleratedErrorCount = 4
	// maxThresholdExcess bounds the difference between the threshold and a high estimated rate.
	maxThresholdExcess = 0.25
	// minMargin is the lead of a class that has twice the votes of the only other.
	minMargin = 1.0 / 3
	// maxChanceShare is the fraction of the contradiction rate of random labels above which the
	// neighbors do not predict the labels.
	maxChanceShare = 0.5
	// maxClassExcess bounds the share of probably wrong labels in one class, as a multiple of their
	// share of all rows. The hard cases of a rare class are thus not all reported.
	maxClassExcess = 10
)

// voteOutcome is the outcome of the vote on one row.
type voteOutcome struct {
	issue  *LabelIssue
	class  int32
	margin float64
}

func (v voteOutcome) isContradicted() bool { return v.issue.SuggestedClass != v.class }

// markProbablyWrong estimates the number of wrong labels from the margins, and sets IsProbablyWrong
// in that many issues of the highest scores. It overwrites outcomes.
func markProbablyWrong(outcomes []voteOutcome, classCount int) {
	if len(outcomes) < minRowCount {
		return
	}
	slices.SortStableFunc(outcomes, func(a, b voteOutcome) int { return cmp.Compare(b.margin, a.margin) })
	rowCount := float64(len(outcomes))
	classSizes := make([]float64, classCount)
	for _, v := range outcomes {
		classSizes[v.class]++
	}
	noiseRate := estimateNoiseRate(outcomes, classSizes)
	threshold := max(minThresholdRate, noiseRate+min(noiseRate+toleratedErrorCount/rowCount, maxThresholdExcess))
	isRecognized := findRecognizedClasses(outcomes, classCount)
	isCandidate := func(v voteOutcome) bool { return v.isContradicted() && v.margin >= minMargin && isRecognized[v.class] }
	wrongCount := 0
	for _, v := range selectPrefix(outcomes, threshold) {
		if isCandidate(v) {
			wrongCount++
		}
	}
	candidates := slices.DeleteFunc(outcomes, func(v voteOutcome) bool { return !isCandidate(v) })
	slices.SortStableFunc(candidates, func(a, b voteOutcome) int { return cmp.Compare(b.issue.Score, a.issue.Score) })
	markedCounts := make([]float64, classCount)
	for _, v := range candidates[:wrongCount] {
		if markedCounts[v.class] < maxClassExcess*classSizes[v.class]*float64(wrongCount)/rowCount {
			markedCounts[v.class]++
			v.issue.IsProbablyWrong = true
		}
	}
}

// estimateNoiseRate returns the contradiction rate in the first two thirds of outcomes. If that is
// higher in the second third by more than a standard error, it extrapolates to the largest margin.
func estimateNoiseRate(outcomes []voteOutcome, classSizes []float64) float64 {
	// extrapolation is the distance, in thirds, from the middle of the two thirds to half a third before them.
	const extrapolation = 1.5
	third := len(outcomes) / 3
	firstRate, secondRate := computeContradictionRate(outcomes[:third]), computeContradictionRate(outcomes[third:2*third])
	rate := (firstRate + secondRate) / 2
	chanceRate := 1.0
	for _, size := range classSizes {
		share := size / float64(len(outcomes))
		chanceRate -= share * share
	}
	if rate > maxChanceShare*chanceRate {
		return 0
	}
	standardError := math.Sqrt(2 * rate * (1 - rate) / float64(third))
	return max(0, rate-extrapolation*max(0, secondRate-firstRate-standardError))
}

func computeContradictionRate(outcomes []voteOutcome) float64 {
	count := 0
	for _, v := range outcomes {
		if v.isContradicted() {
			count++
		}
	}
	return float64(count) / float64(len(outcomes))
}

// selectPrefix returns the prefix of outcomes in which the isotonic regression of the contradiction
// rate is below threshold. That is the prefix with the largest sum of threshold - contradiction.
func selectPrefix(outcomes []voteOutcome, threshold float64) []voteOutcome {
	sum, maxSum, length := 0.0, 0.0, 0
	for i, v := range outcomes {
		sum += threshold
		if v.isContradicted() {
			sum--
		}
		if sum > maxSum {
			maxSum, length = sum, i+1
		}
	}
	return outcomes[:length]
}

// findRecognizedClasses reports for each class whether it has a region of its own: whether most of
// the rows that it wins by the largest margins have its label.
func findRecognizedClasses(outcomes []voteOutcome, classCount int) []bool {
	outcomesByWinner := make([][]voteOutcome, classCount)
	for _, v := range outcomes {
		outcomesByWinner[v.issue.SuggestedClass] = append(outcomesByWinner[v.issue.SuggestedClass], v)
	}
	isRecognized := make([]bool, classCount)
	for class, won := range outcomesByWinner {
		isRecognized[class] = len(won) > 0 && computeContradictionRate(won[:(len(won)+1)/2]) < 0.5
	}
	return isRecognized
}

package rank

import (
	"elbow/analysis/knn"
)

// decomposeDifference returns one term for each prediction. Their sum is the score of candidate minus
// that of baseline, and swapping the two predictions of a row negates its term. The outcomes must
// have the same rows, and their scoring must be knn.ScoreBalanced or knn.ScoreF1.
func decomposeDifference(baseline, candidate *knn.Outcome) []float64 {
	classes := summarizeClasses(baseline, candidate)
	scoredClassCount := 0
	for _, class := range classes {
		if class.support > 0 {
			scoredClassCount++
		}
	}
	computeContribution := func(prediction *knn.Prediction) float64 {
		if prediction.Predicted < 0 || classes[prediction.Predicted].support == 0 {
			return 0
		}
		class, hitCount := classes[prediction.Predicted], 0.0
		if prediction.Predicted == prediction.Truth {
			hitCount = 1
		}
		if baseline.Scoring == knn.ScoreBalanced {
			return hitCount / class.support
		}
		// F1 is 2 hits / (support + predictions). With means over both outcomes, this is its exact difference.
		return (2*hitCount - class.meanF1) / (class.support + class.meanPredictionCount)
	}
	terms := make([]float64, len(baseline.Predictions))
	for i := range terms {
		terms[i] = (computeContribution(&candidate.Predictions[i]) - computeContribution(&baseline.Predictions[i])) / float64(scoredClassCount)
	}
	return terms
}

// classSummary describes one class in two outcomes of the same rows.
type classSummary struct{ support, meanPredictionCount, meanF1 float64 }

func summarizeClasses(baseline, candidate *knn.Outcome) []classSummary {
	classes := make([]classSummary, len(baseline.Classes))
	for _, outcome := range []*knn.Outcome{baseline, candidate} {
		for class, score := range outcome.Classes {
			if score.Support > 0 {
				classes[class].support = float64(score.Support)
				classes[class].meanF1 += score.F1 / 2
			}
		}
		for i := range outcome.Predictions {
			if class := outcome.Predictions[i].Predicted; class >= 0 {
				classes[class].meanPredictionCount += 0.5
			}
		}
	}
	return classes
}

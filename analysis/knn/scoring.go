package knn

import "math"

// Scoring selects the score of a classification, which the curve shows and every selection maximizes.
type Scoring string

// The scorings. The zero value means ScoreAccuracy, and R² for regression.
const (
	ScoreAccuracy Scoring = "accuracy"
	// ScoreBalanced is the mean recall of the classes that have scored rows.
	ScoreBalanced Scoring = "balanced"
	// ScoreF1 is the mean F1 score of the classes that have scored rows or predictions.
	ScoreF1 Scoring = "f1"
	// ScoreAUC is the mean area under the ROC curve of each class against the rest, from vote shares.
	ScoreAUC Scoring = "auc"
)

// IsClassAverage reports whether the score is a mean over classes instead of over rows.
func (s Scoring) IsClassAverage() bool { return s != "" && s != ScoreAccuracy }

// scoreEstimate is a score with its sampling variance, if the rows are independent.
type scoreEstimate struct {
	value, variance float64
	// trialCount is the size of a binomial sample with that variance. It is set for a class average.
	trialCount float64
}

// classEstimate is the score of one class, whose variance is that of a proportion in trialCount trials.
type classEstimate struct {
	value, trialCount float64
}

// averageClasses returns the mean score of classes, or NaN if there are none.
func averageClasses(classes []classEstimate) scoreEstimate {
	// The pseudocounts keep the variance of a score of 0 or 1 positive.
	const pseudocount = 2
	classCount := float64(len(classes))
	var sum, inverseTrials float64
	for _, class := range classes {
		sum += class.value
		inverseTrials += 1 / class.trialCount
	}
	mean := sum / classCount
	pooledTrials := classCount * classCount / inverseTrials
	smoothedMean := (mean*pooledTrials + pseudocount) / (pooledTrials + 2*pseudocount)
	var variance float64
	for _, class := range classes {
		smoothed := (class.value*class.trialCount + smoothedMean) / (class.trialCount + 1)
		variance += smoothed * (1 - smoothed) / class.trialCount
	}
	variance /= classCount * classCount
	return scoreEstimate{value: mean, variance: variance, trialCount: smoothedMean * (1 - smoothedMean) / variance}
}

// classCounter counts the predictions of several models (usually one per k) by class.
type classCounter struct {
	modelCount int
	rowCounts  []int
	// correctCounts and predictedCounts are indexed by [class, model].
	correctCounts, predictedCounts []int32
}

func newClassCounter(classCount, modelCount int) *classCounter {
	return &classCounter{
		modelCount: modelCount, rowCounts: make([]int, classCount),
		correctCounts: make([]int32, classCount*modelCount), predictedCounts: make([]int32, classCount*modelCount),
	}
}

// addRow records the prediction of each model for a row of the class truth.
func (t *classCounter) addRow(truth int32, predictions []float64) {
	t.rowCounts[truth]++
	correctCounts := t.correctCounts[int(truth)*t.modelCount:][:len(predictions)]
	for model, prediction := range predictions {
		predicted := int32(prediction)
		t.predictedCounts[int(predicted)*t.modelCount+model]++
		correctCounts[model] += countIf(predicted == truth)
	}
}

func (t *classCounter) countCorrect(model int) int {
	count := 0
	for class := range t.rowCounts {
		count += int(t.correctCounts[class*t.modelCount+model])
	}
	return count
}

// estimateScore returns the ScoreBalanced or the ScoreF1 of model.
func (t *classCounter) estimateScore(scoring Scoring, model int) scoreEstimate {
	classes := make([]classEstimate, 0, len(t.rowCounts))
	for class, rowCount := range t.rowCounts {
		trialCount := float64(rowCount)
		if scoring == ScoreF1 {
			trialCount = (trialCount + float64(t.predictedCounts[class*t.modelCount+model])) / 2
		}
		if trialCount > 0 {
			classes = append(classes, classEstimate{value: float64(t.correctCounts[class*t.modelCount+model]) / trialCount, trialCount: trialCount})
		}
	}
	return averageClasses(classes)
}

// estimateEachModel returns estimateScore of every model.
func (t *classCounter) estimateEachModel(scoring Scoring) tableScores {
	scores := tableScores{estimates: make([]scoreEstimate, t.modelCount)}
	for _, rowCount := range t.rowCounts {
		scores.queryCount += rowCount
	}
	for model := range scores.estimates {
		scores.estimates[model] = t.estimateScore(scoring, model)
	}
	return scores
}

// findMissedClass returns the class whose recall has the lowest upper confidence limit, so that a
// class of one or two rows does not displace a larger one.
func (t *classCounter) findMissedClass(model int, names []string) MissedClass {
	var missed MissedClass
	lowestLimit := 1.0
	for class, rowCount := range t.rowCounts {
		correctCount := int(t.correctCounts[class*t.modelCount+model])
		if correctCount == rowCount {
			continue
		}
		if limit := computeWilsonInterval(float64(correctCount)/float64(rowCount), float64(rowCount))[1]; limit < lowestLimit {
			lowestLimit, missed = limit, MissedClass{Name: names[class], RowCount: rowCount, MissCount: rowCount - correctCount}
		}
	}
	return missed
}

// computeChance returns the best expected score of predictions that ignore the features.
func (t *classCounter) computeChance(scoring Scoring) float64 {
	const chanceAUC = 0.5
	var rowCount, largestCount, classCount float64
	for _, count := range t.rowCounts {
		rowCount += float64(count)
		largestCount = math.Max(largestCount, float64(count))
		classCount += float64(min(count, 1))
	}
	switch scoring {
	case ScoreAUC:
		return chanceAUC
	case ScoreBalanced, ScoreF1:
		return 1 / classCount
	default:
		return largestCount / rowCount
	}
}

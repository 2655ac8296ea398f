package knn

import (
	"math"
)

// minHiddenErrorRate is the excess of accuracy over balanced accuracy from which a class is reported as missed.
const minHiddenErrorRate = 0.05

// MissedClass is a class of RowCount scored rows, of which MissCount are predicted incorrectly.
type MissedClass struct {
	Name                string
	RowCount, MissCount int
}

// Score measures predictions on the scored rows. The fields of the other task are NaN, or 0 for Correct.
type Score struct {
	Rows, Correct int
	Accuracy      float64
	// Interval is the 95% confidence interval of Accuracy. It allows for groups and for cross-validation.
	Interval [2]float64
	// BalancedAccuracy, MacroF1 and AUC are ScoreBalanced, ScoreF1 and ScoreAUC. AUC is NaN unless
	// it is the Scoring.
	BalancedAccuracy, MacroF1, AUC float64
	// R2 is NaN when the scored values are all equal.
	R2, MAE float64

	// Scoring selects Value. It is empty for regression.
	Scoring Scoring
	// ValueInterval is the 95% confidence interval of Value.
	ValueInterval [2]float64
	// Chance is the best expected Value of predictions that ignore the features: the share of the
	// largest class for accuracy, one over the class count for a class average, 0.5 for AUC and 0 for R².
	Chance float64
	// MissedClass is set where unequal classes let Accuracy hide the errors of a small one.
	MissedClass MissedClass
}

// Value returns the tuning objective: the score that Scoring selects, or R2 for regression.
func (s Score) Value() float64 {
	switch s.Scoring {
	case ScoreAccuracy:
		return s.Accuracy
	case ScoreBalanced:
		return s.BalancedAccuracy
	case ScoreF1:
		return s.MacroF1
	case ScoreAUC:
		return s.AUC
	default:
		return s.R2
	}
}

// IsAboveChance reports whether the whole ValueInterval is above Chance.
func (s Score) IsAboveChance() bool { return s.ValueInterval[0] > s.Chance }

// scoreAccumulator scores several predictions of each scored row, one per model (usually per k).
type scoreAccumulator struct {
	target
	scoring    Scoring
	classNames []string
	rowCount   int
	intervals  *intervalEstimator

	// These are set for classification. The caller sets aucs, by model, for ScoreAUC.
	counter *classCounter
	aucs    []scoreEstimate

	// These are set for regression.
	totalSquares                  float64
	squaredErrors, absoluteErrors []float64
}

func newScoreAccumulator(plan *evaluationPlan, scoring Scoring, scoredRows []int32, modelCount int, isNested bool) *scoreAccumulator {
	a := &scoreAccumulator{
		target: plan.testTarget, scoring: scoring, classNames: plan.set.Labels.Classes, rowCount: len(scoredRows),
		intervals: newIntervalEstimator(plan, scoredRows, modelCount, isNested),
	}
	if a.isRegression() {
		_, a.totalSquares = a.computeMoments(scoredRows)
		a.squaredErrors = make([]float64, modelCount)
		a.absoluteErrors = make([]float64, modelCount)
	} else {
		a.counter = newClassCounter(a.classCount, modelCount)
	}
	return a
}

// addRow records the prediction of each model for row.
func (a *scoreAccumulator) addRow(row int32, predictions []float64) {
	truth := a.getTruth(row)
	a.intervals.addRow(row, predictions, truth)
	if !a.isRegression() {
		a.counter.addRow(a.classIndices[row], predictions)
		return
	}
	for model, predicted := range predictions {
		a.squaredErrors[model] += (predicted - truth) * (predicted - truth)
		a.absoluteErrors[model] += math.Abs(predicted - truth)
	}
}

func (a *scoreAccumulator) computeScore(model int) Score {
	nan := math.NaN()
	score := Score{Rows: a.rowCount, Accuracy: nan, Interval: [2]float64{nan, nan}, BalancedAccuracy: nan, MacroF1: nan, AUC: nan, R2: nan, MAE: nan}
	if a.isRegression() {
		score.R2 = computeR2(a.squaredErrors[model], a.totalSquares)
		score.MAE = a.absoluteErrors[model] / float64(a.rowCount) * a.scale
		score.ValueInterval = a.intervals.computeR2Interval(model, score.R2, a.totalSquares)
		return score
	}
	score.Correct = a.counter.countCorrect(model)
	score.Accuracy = float64(score.Correct) / float64(a.rowCount)
	effectiveSize := a.intervals.computeEffectiveSize(model, score.Accuracy) / a.intervals.designEffect
	score.Interval = computeWilsonInterval(score.Accuracy, effectiveSize)
	balanced, f1 := a.counter.estimateScore(ScoreBalanced, model), a.counter.estimateScore(ScoreF1, model)
	score.BalancedAccuracy, score.MacroF1 = balanced.value, f1.value
	score.Scoring, score.Chance = a.scoring, a.counter.computeChance(a.scoring)
	if score.Accuracy-score.BalancedAccuracy >= minHiddenErrorRate {
		score.MissedClass = a.counter.findMissedClass(model, a.classNames)
	}

	var selected scoreEstimate
	switch a.scoring {
	case ScoreBalanced:
		selected = balanced
	case ScoreF1:
		selected = f1
	case ScoreAUC:
		selected = a.aucs[model]
		score.AUC = selected.value
	default:
		score.Scoring, score.ValueInterval = ScoreAccuracy, score.Interval
		return score
	}
	// Groups and cross-validation shrink the sample of a class average as they do that of accuracy.
	score.ValueInterval = computeWilsonInterval(selected.value, selected.trialCount*effectiveSize/float64(a.rowCount))
	return score
}

// computeR2 returns R² from the residual and total sums of squares, or NaN if totalSquares is 0.
func computeR2(residualSquares, totalSquares float64) float64 {
	if totalSquares == 0 {
		return math.NaN()
	}
	return 1 - residualSquares/totalSquares
}

package knn

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// target holds the class or the value to predict for each row of a data set.
type target struct {
	classIndices []int32
	classCount   int
	// values is set for regression. It has each class's value divided by scale, a power of two
	// near the largest magnitude, so that squared errors neither overflow nor underflow.
	values []float64
	scale  float64
}

func newTarget(labels *dataset.Labels, task Task) target {
	t := target{classIndices: labels.ClassIndices, classCount: len(labels.Classes), scale: 1}
	if task != Regress {
		return t
	}
	_, exponent := math.Frexp(max(-slices.Min(labels.Values), slices.Max(labels.Values)))
	t.scale = math.Ldexp(1, exponent-1)
	t.values = make([]float64, t.classCount)
	for class, value := range labels.Values {
		t.values[class] = value / t.scale
	}
	return t
}

func (t target) isRegression() bool { return t.values != nil }

// getTruth returns the label of row as a voter predicts it: a class index or a scaled value.
func (t target) getTruth(row int32) float64 {
	if t.isRegression() {
		return t.values[t.classIndices[row]]
	}
	return float64(t.classIndices[row])
}

// scorePredictions replaces each of the predictions for row with its score: 1 for the correct class
// and 0 for another, or the negated squared error.
func (t target) scorePredictions(predictions []float64, row int32) {
	if t.isRegression() {
		truth := t.getTruth(row)
		for i, predicted := range predictions {
			predictions[i] = -(predicted - truth) * (predicted - truth)
		}
		return
	}
	class := t.classIndices[row]
	for i, predicted := range predictions {
		predictions[i] = float64(countIf(int32(predicted) == class))
	}
}

// countIf returns 1 if condition holds, and otherwise 0. It compiles without a branch.
func countIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// computeMoments returns the mean of the values of rows, and their sum of squared deviations.
func (t target) computeMoments(rows []int32) (mean, totalSquares float64) {
	for i, row := range rows {
		delta := t.getTruth(row) - mean
		mean += delta / float64(i+1)
		totalSquares += delta * (t.getTruth(row) - mean)
	}
	return mean, totalSquares
}

// countClasses returns the number of rows in each class.
func (t target) countClasses(rows []int32) []int {
	counts := make([]int, t.classCount)
	for _, row := range rows {
		counts[t.classIndices[row]]++
	}
	return counts
}

// SelectTask returns the requested task, or if that is empty the one that suits labels.
func SelectTask(labels *dataset.Labels, requested Task) (Task, error) {
	switch {
	case requested == Regress && len(labels.Values) == 0:
		return "", diagnostic.ForOption(diagnostic.Task, "regress needs a numeric label, and %q is not numeric", labels.Name).
			WithFix(diagnostic.Label, "", "selects another column")
	case requested != "":
		return requested, nil
	case labels.IsContinuous():
		return Regress, nil
	default:
		return Classify, nil
	}
}

package knn

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

// drawPipeline draws a small problem. Distance ties and duplicates occur only where nothing is
// fitted, because rounding would otherwise decide them.
func drawPipeline(t *rapid.T) naivePipeline {
	random := newRandom(rapid.Uint64().Draw(t, "data"))
	rowCount := rapid.IntRange(24, 36).Draw(t, "rows")
	columnCount := rapid.SampledFrom([]int{3, 6, 90}).Draw(t, "columns")
	naive := naivePipeline{
		options: Options{
			Seed: random.Uint64(), MaxK: 6, Scale: preprocess.ScaleNone,
			Task:   rapid.SampledFrom([]Task{Classify, Classify, Regress}).Draw(t, "task"),
			Metric: rapid.SampledFrom([]neighbors.Metric{neighbors.Euclidean, neighbors.Manhattan, neighbors.Cosine}).Draw(t, "metric"),
			CV:     rapid.SampledFrom([]int{0, LeaveOneOut, 2, 5}).Draw(t, "cv"),
		},
		vote: Vote{
			Weights: rapid.SampledFrom([]Weights{Uniform, Distance}).Draw(t, "weights"),
			Ties:    rapid.SampledFrom([]Ties{Nearest, Lowest}).Draw(t, "ties"),
		},
	}
	if naive.options.CV == 0 {
		naive.options.TestSize = 0.3
	}
	getValue := func(_, column int) float64 { return random.NormFloat64() * float64(1+column%3) }
	switch rapid.SampledFrom([]string{"ties", "ties", "missing", "standard", "pca", "both"}).Draw(t, "fit") {
	case "ties":
		if naive.options.Task == Classify {
			getValue = func(_, _ int) float64 { return float64(random.IntN(3)) }
		}
	case "missing":
		getValue = func(row, column int) float64 {
			if column == 0 && row%5 == 0 {
				return math.NaN()
			}
			return random.NormFloat64()
		}
	case "standard":
		naive.options.Scale = preprocess.ScaleStandard
	case "pca":
		naive.options.Dims = 2
	case "both":
		naive.options.Dims = 2
		naive.options.Scale = preprocess.ScaleStandard
	}
	classCount := map[Task]int{Classify: 3, Regress: 100_000}[naive.options.Task]
	naive.set = newTable(rowCount, columnCount, getValue, func(int) int { return random.IntN(classCount) })
	if rapid.Bool().Draw(t, "grouped") {
		naive.set.Groups = newLabels("subject", rowCount, func(row int) int { return row % 11 })
	}
	return naive
}

// getPredictedValue returns the class index, or for regression the estimate.
func getPredictedValue(prediction Prediction) float64 {
	if prediction.Predicted == noClass {
		return prediction.Estimate
	}
	return float64(prediction.Predicted)
}

func TestEqualsNaivePipeline(t *testing.T) {
	const checkedRowCount = 8
	reference.CheckProperty(t, func(t *rapid.T) {
		naive := drawPipeline(t)
		result, err := Search(work.WithThreads(t.Context(), rapid.IntRange(1, 4).Draw(t, "threads")), naive.set, naive.options, nil)
		if err != nil {
			t.Fatal(err)
		}
		naive.split = result.plan.split
		trainSet := naive.set.Select(naive.split.Train)
		order, err := ComputeTieOrder(t.Context(), trainSet.X, trainSet.Labels.ClassIndices, naive.options.Seed)
		if err != nil {
			t.Fatal(err)
		}
		naive.tieOrder = dataset.Gather(naive.split.Train, order)
		curve := result.Score(naive.vote)
		if expected := naive.selectK(naive.tieOrder, result.MaxK); curve.SuggestedK != expected {
			t.Errorf("SuggestedK = %d, expected %d", curve.SuggestedK, expected)
		}
		k := rapid.IntRange(1, result.MaxK).Draw(t, "k")
		fixed, tuned := curve.OutcomeAt(k), curve.TunedOutcome()
		if len(tuned.Predictions) != result.TestRows || tuned.Nested != (naive.options.CV != 0) {
			t.Fatalf("%d tuned predictions for %d rows, with Nested = %v", len(tuned.Predictions), result.TestRows, tuned.Nested)
		}
		if point := curve.Points[k-1]; point.Correct != fixed.Correct || point.Value() != fixed.Value() {
			t.Errorf("at k = %d the curve has %+v, and the outcome %+v", k, point.Score, fixed.Score)
		}
		for i, prediction := range fixed.Predictions[:min(checkedRowCount, len(fixed.Predictions))] {
			trainRows := naive.listTrainRows(prediction.Row)
			expected := naive.predictEachK(naive.transformRows(trainRows), trainRows, prediction.Row, result.MaxK)
			if actual := getPredictedValue(prediction); !isClose(actual, expected[k-1]) {
				t.Errorf("row %d at k = %d: prediction = %v, expected %v", prediction.Row, k, actual, expected[k-1])
			}
			actualK, expectedK := len(tuned.Predictions[i].Neighbors), naive.selectK(trainRows, result.MaxK)
			if actual := getPredictedValue(tuned.Predictions[i]); actualK != expectedK || !isClose(actual, expected[expectedK-1]) {
				t.Errorf("row %d: tuned prediction = %v at k = %d, expected %v at k = %d", prediction.Row, actual, actualK, expected[expectedK-1], expectedK)
			}
		}
	})
}

// A scored row's label must affect neither its prediction nor the k that is selected for it.
func TestPredictionIsIndependentOfOwnLabel(t *testing.T) {
	for name, options := range map[string]Options{
		"holdout":         {TestSize: 0.25},
		"shared folds":    {CV: 5},
		"shared loo":      {CV: LeaveOneOut},
		"shared blocks":   {CV: LeaveOneOut, MaxK: 330},
		"refitted folds":  {CV: 5, Dims: 2},
		"refitted blocks": {CV: LeaveOneOut, Scale: preprocess.ScaleStandard},
	} {
		t.Run(name, func(t *testing.T) {
			set := newGaussianMixture(340, 3)
			result := mustSearch(t, set, options)
			for i, expected := range result.Score(Vote{}).TunedOutcome().Predictions[:5] {
				set.Labels.ClassIndices[expected.Row] = (expected.Truth + 1) % 3
				actual := result.Score(Vote{}).TunedOutcome().Predictions[i]
				set.Labels.ClassIndices[expected.Row] = expected.Truth
				assertEqual(t, "Predicted", actual.Predicted, expected.Predicted)
				assertEqual(t, "Neighbors", actual.Neighbors, expected.Neighbors)
			}
		})
	}
}

// Each subject's rows are near duplicates with one arbitrary label, in a file sorted by label.
// The label is predictable only from other rows of the same subject.
func TestGroupedNoiseScoresAtChance(t *testing.T) {
	const subjectCount, rowsPerSubject, columnCount, trialCount = 150, 2, 4, 6
	const rowCount = subjectCount * rowsPerSubject
	for name, options := range map[string]Options{
		"default":      {},
		"folds":        {CV: 4},
		"loo":          {CV: LeaveOneOut},
		"fitted":       {CV: 4, Dims: 3, Scale: preprocess.ScaleStandard},
		"limited rows": {TestSize: 0.5, TrainRows: 100, TestRows: 120},
	} {
		t.Run(name, func(t *testing.T) {
			var groupedAccuracy, trainingAccuracy, ungroupedAccuracy float64
			for seed := range uint64(trialCount) {
				getValue := func(row, column int) float64 {
					subjectValue := newRandom(seed<<32 + uint64(row/rowsPerSubject*columnCount+column)).NormFloat64()
					return subjectValue + float64(row%rowsPerSubject)*1e-3
				}
				set := newTable(rowCount, columnCount, getValue, func(row int) int { return 2 * row / rowCount })
				ungroupedAccuracy += mustSearch(t, set, options).Score(Vote{}).Points[0].Accuracy / trialCount
				set.Groups = newLabels("subject", rowCount, func(row int) int { return row / rowsPerSubject })
				curve := mustSearch(t, set, options).Score(Vote{})
				groupedAccuracy += curve.TunedOutcome().Accuracy / trialCount
				trainingAccuracy += curve.Points[0].TrainingScore / trialCount
			}
			if math.Abs(groupedAccuracy-0.5) > 0.08 || math.Abs(trainingAccuracy-0.5) > 0.08 || ungroupedAccuracy < 0.6 {
				t.Errorf("accuracy is %.2f with groups (%.2f on training rows) and %.2f without", groupedAccuracy, trainingAccuracy, ungroupedAccuracy)
			}
		})
	}
}

package knn

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
)

func TestPredict(t *testing.T) {
	newColumn := func(values ...float64) neighbors.Points {
		return neighbors.Points{X: dataset.NewMatrix(len(values), 1, values)}
	}
	index, err := neighbors.NewIndex(t.Context(), newColumn(0, 3, 4), neighbors.Options{})
	if err != nil {
		t.Fatal(err)
	}
	lists, err := index.Search(t.Context(), newColumn(0, 1, 2), 3)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		k        int
		vote     Vote
		expected []int32
	}{
		"tie to the nearest":  {2, Vote{}, []int32{1, 1, 0}},
		"tie to the lowest":   {2, Vote{Ties: Lowest}, []int32{0, 0, 0}},
		"k above list length": {9, Vote{}, []int32{0, 0, 0}},
		"distance weights":    {3, Vote{Weights: Distance}, []int32{1, 1, 0}},
	} {
		assertEqual(t, name, Predict(lists, []int32{1, 0, 0}, test.k, test.vote), test.expected)
	}
}

func TestOutcome(t *testing.T) {
	train := newColumnTable([]float64{0, 10, 11, 20}, []int{0, 1, 1, 2})
	test := newColumnTable([]float64{0, 1, 9, 12, 2, 4}, []int{0, 0, 0, 1, 3, -1})
	result := mustSearch(t, withTestPart(train, test), Options{})
	assertEqual(t, "DuplicateCount", result.DuplicateCount, 1)
	assertEqual(t, "MaxK", result.MaxK, 4)
	assertDiagnostic(t, result.Setup, "rows without a label are excluded: 1")
	assertDiagnostic(t, result.Setup, "1 of the scored rows cannot be correct")

	curve := result.Score(Vote{})
	assertEqual(t, "Baseline.Correct", curve.Baseline.Correct, 1)
	prediction := curve.OutcomeAt(2).Predictions[2]
	assertEqual(t, "Neighbors", prediction.Neighbors, []int32{1, 2})
	assertEqual(t, "Distances", prediction.Distances, []float64{1, 2})

	outcome := curve.OutcomeAt(1)
	if outcome.Rows != 5 || outcome.Correct != 3 || !isClose(outcome.BalancedAccuracy, (2.0/3+1+0)/3) {
		t.Errorf("Score = %+v, expected 3 of 5 correct and a balanced accuracy of 5/9", outcome.Score)
	}
	confusion := [][]int{outcome.Confusion.Row(0), outcome.Confusion.Row(1), outcome.Confusion.Row(2), outcome.Confusion.Row(3)}
	assertEqual(t, "Confusion", confusion, [][]int{{2, 1, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 0}, {1, 0, 0, 0}})
	assertEqual(t, "ErrorIndices", outcome.ErrorIndices, []int{2, 4})
	nan := math.NaN()
	assertEqual(t, "Classes", outcome.Classes[1:], []ClassScore{
		{Name: "1", Support: 1, Precision: 0.5, Recall: 1, F1: 2.0 / 3},
		{Name: "2", Support: 0, Precision: nan, Recall: nan, F1: nan},
		{Name: "3", Support: 1, Precision: nan, Recall: 0, F1: 0},
	})
}

func TestRegressionAtAnyMagnitude(t *testing.T) {
	for _, scale := range []float64{1, 1e300, 1e-300} {
		set := withTestPart(newColumnTable([]float64{0, 1, 5}, []int{1, 3, 8}), newColumnTable([]float64{0.25, 4}, []int{2, 6}))
		for class := range set.Labels.Values {
			set.Labels.Values[class] *= scale
		}
		curve := mustSearch(t, set, Options{Task: Regress}).Score(Vote{})
		// The predictions are 1 and 8 at k = 1, 2 and 5.5 at k = 2, and 4 for the baseline.
		actual := []float64{curve.Points[0].R2, curve.Points[0].MAE / scale, curve.Points[1].R2, curve.Baseline.MAE / scale}
		expected := []float64{1 - 5.0/8, 1.5, 1 - 0.25/8, 2}
		if !slices.EqualFunc(actual, expected, isClose) {
			t.Errorf("scale %g: scores = %v, expected %v", scale, actual, expected)
		}
		outcome := curve.OutcomeAt(1)
		assertEqual(t, "ErrorIndices", outcome.ErrorIndices, []int{1, 0})
		assertEqual(t, "Accuracy", outcome.Accuracy, math.NaN())
		if estimate := outcome.Predictions[1].Estimate; !isClose(estimate/scale, 8) {
			t.Errorf("scale %g: Estimate = %v, expected 8 × scale", scale, estimate)
		}
	}
}

func TestKAboveMaxK(t *testing.T) {
	set := newGaussianMixture(90, 2)
	curve := mustSearch(t, set, Options{MaxK: 5, K: 40}).Score(Vote{})
	longCurve := mustSearch(t, set, Options{MaxK: 40}).Score(Vote{})
	outcome := curve.OutcomeAt(40)
	assertEqual(t, "point count", len(curve.Points), 5)
	assertEqual(t, "K", outcome.K, 40)
	assertEqual(t, "Correct", outcome.Correct, longCurve.Points[39].Correct)
}

func BenchmarkScore(b *testing.B) {
	result := mustSearch(b, newGaussianMixture(40_000, 2), Options{})
	for b.Loop() {
		result.Score(Vote{})
	}
}

package knn

import (
	"math"
	"testing"

	"elbow/analysis/split"
)

func TestCompareOutcomes(t *testing.T) {
	const rowCount = 8
	// The baseline is incorrect on rows 0 to 5 and the candidate on row 6. Only the candidate scores row 7.
	var baseline, candidate Outcome
	for row := range int32(rowCount) {
		correct, incorrect := Prediction{Row: row}, Prediction{Row: row, Predicted: 1, Estimate: 2}
		switch {
		case row < 6:
			baseline.Predictions = append(baseline.Predictions, incorrect)
			candidate.Predictions = append(candidate.Predictions, correct)
		case row == 6:
			baseline.Predictions = append(baseline.Predictions, correct)
			fallthrough
		default:
			candidate.Predictions = append(candidate.Predictions, incorrect)
		}
	}
	independentRows := []int32{0, 1, 2, 3, 4, 5, 6, 7}
	cases := []struct {
		name           string
		task           Task
		groupIDs       []int32
		expectedPValue float64
	}{
		{"independent rows", Classify, independentRows, 16.0 / 128},
		{"groups", Classify, []int32{0, 0, 0, 1, 1, 1, 2, 2}, 4.0 / 8},
		{"regression", Regress, independentRows, 16.0 / 128},
	}
	for _, testCase := range cases {
		result := &SearchResult{
			Task: testCase.task,
			plan: &evaluationPlan{split: &split.Split{TestGroupIDs: testCase.groupIDs}, testTarget: target{scale: 1}},
		}
		actual := result.CompareOutcomes(&baseline, &candidate)
		if actual.RowCount != 7 || actual.FixCount != 6 || actual.BreakCount != 1 || math.Abs(actual.PValue-testCase.expectedPValue) > 1e-12 {
			t.Errorf("%s: %+v, expected 6 fixes and 1 break in 7 rows, with p = %v", testCase.name, actual, testCase.expectedPValue)
		}
	}
}

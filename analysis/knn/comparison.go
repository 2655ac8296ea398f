package knn

import (
	"cmp"
	"slices"

	"elbow/analysis/paired"
)

// Comparison is the paired test of two outcomes on the rows that both have scored.
type Comparison struct {
	RowCount int
	// FixCount is the number of rows that only the candidate predicts correctly, and BreakCount
	// the number that only the baseline does. For regression they count the rows whose error is
	// smaller and larger in the candidate.
	FixCount, BreakCount int
	// PValue is two-sided: McNemar's exact test, by group if the split has groups. For regression
	// it is the sign-flip test of the squared errors.
	PValue float64
}

// CompareOutcomes compares candidate with baseline. Both must predict the same labels on the split of r.
func (r *SearchResult) CompareOutcomes(baseline, candidate *Outcome) Comparison {
	var comparison Comparison
	var differences []float64
	var groupIDs []int32
	for i := range candidate.Predictions {
		prediction := &candidate.Predictions[i]
		index, isShared := slices.BinarySearchFunc(baseline.Predictions, prediction.Row,
			func(other Prediction, row int32) int { return cmp.Compare(other.Row, row) })
		if !isShared {
			continue
		}
		difference := r.computeLoss(&baseline.Predictions[index]) - r.computeLoss(prediction)
		if difference > 0 {
			comparison.FixCount++
		} else if difference < 0 {
			comparison.BreakCount++
		}
		differences = append(differences, difference)
		groupIDs = append(groupIDs, r.plan.split.TestGroupIDs[prediction.Row])
	}
	comparison.RowCount = len(differences)
	comparison.PValue = paired.ComputePValue(differences, groupIDs)
	return comparison
}

// ListGroupIDs returns the group that the split of r gives the row of each prediction of outcome.
func (r *SearchResult) ListGroupIDs(outcome *Outcome) []int32 {
	groupIDs := make([]int32, len(outcome.Predictions))
	for i := range groupIDs {
		groupIDs[i] = r.plan.split.TestGroupIDs[outcome.Predictions[i].Row]
	}
	return groupIDs
}

// computeLoss returns the 0-1 loss of prediction, or for regression its squared error in units of
// the target's scale, which cannot overflow.
func (r *SearchResult) computeLoss(prediction *Prediction) float64 {
	switch {
	case r.Task == Regress:
		scale := r.plan.testTarget.scale
		residual := prediction.Estimate/scale - prediction.Value/scale
		return residual * residual
	case prediction.Predicted != prediction.Truth:
		return 1
	default:
		return 0
	}
}

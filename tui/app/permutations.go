package app

import (
	"cmp"
	"context"

	"elbow/analysis/knn"
	"elbow/tui/job"
)

const permutationStage = "permuting labels"

// PermuteCurve returns curve with the test of count permutations at requestedK, or at the selected
// k if requestedK is 0. The test is nil if count is 0, and until it is complete.
func PermuteCurve(e *Executor, curve *Curve, requestedK, count int) *Curve {
	if curve == nil {
		return nil
	}
	tested := *curve
	tested.PermutationTest = nil
	options := knn.PermutationOptions{Count: count, K: min(requestedK, curve.Result.NeighborCount())}
	if count == 0 || !curve.isComplete || options.K == 0 && curve.Tuned == nil {
		return &tested
	}
	tested.PermutationTest = e.Run(job.Spec[*knn.PermutationTest]{
		Key: job.NewKey(curve.key, options), Stage: permutationStage,
		Run: func(ctx context.Context, _ func(*knn.PermutationTest)) (*knn.PermutationTest, error) {
			return knn.RunPermutationTest(ctx, []*knn.Curve{curve.Curve}, options)
		},
	}).Value
	return &tested
}

// PermuteSweep returns result with the test of its suggestion. It returns result itself if count
// is 0, and until the test is complete.
func PermuteSweep(e *Executor, result *Sweep, count int) *Sweep {
	if result == nil || count == 0 || result.key == "" {
		return result
	}
	return cmp.Or(e.Run(job.Spec[*Sweep]{
		Key: job.NewKey(result.key, permutationStage, count), Stage: permutationStage,
		SizeBytes: func(tested *Sweep) int { return tested.SizeBytes() },
		Run: func(ctx context.Context, _ func(*Sweep)) (tested *Sweep, err error) {
			tested = new(*result)
			tested.Result, err = result.WithPermutationTest(ctx, count)
			return tested, err
		},
	}).Value, result)
}

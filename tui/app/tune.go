package app

import (
	"context"

	"elbow/analysis/knn"
	"elbow/analysis/tune"
	"elbow/tui/job"
)

// Tuning is the score of every setting. It is partial while the searches run.
type Tuning struct {
	*tune.Result
	Input *Input
	// PermutationTest is nil unless it was requested and is complete.
	PermutationTest *knn.PermutationTest
	key             job.Key
}

// Tune scores the grid of settings on input, and tests the selection against permutationCount
// permutations of the labels unless that is 0.
func Tune(e *Executor, input *Input, options tune.Options, permutationCount int) *Tuning {
	if input == nil {
		return nil
	}
	key := job.NewKey(input.Key, "tune", options)
	grid := e.Run(job.Spec[*tune.Result]{
		Key: key, Stage: "tuning", SizeBytes: (*tune.Result).SizeBytes,
		Run: func(ctx context.Context, publish func(*tune.Result)) (*tune.Result, error) {
			result, err := tune.Run(ctx, input.Dataset, options, publish)
			return result, input.wrapError(err)
		},
	})
	if grid.Value == nil {
		return nil
	}
	tuning := &Tuning{Result: grid.Value, Input: input, key: key}
	if grid.Done && permutationCount > 0 {
		tuning.PermutationTest = e.Run(job.Spec[*knn.PermutationTest]{
			Key: job.NewKey(key, permutationStage, permutationCount), Stage: permutationStage,
			Run: func(ctx context.Context, _ func(*knn.PermutationTest)) (*knn.PermutationTest, error) {
				return grid.Value.RunPermutationTest(ctx, permutationCount)
			},
		}).Value
	}
	return tuning
}

// GetSetup returns the resolved settings of the best search, with the diagnostics of the whole grid.
func (t *Tuning) GetSetup() knn.Setup {
	setup := t.Best.Curve.Result.Setup
	setup.Diagnostics = t.Diagnostics
	return setup
}

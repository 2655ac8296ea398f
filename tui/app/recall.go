package app

import (
	"cmp"
	"context"

	"elbow/analysis/recall"
	"elbow/tui/job"
)

// Recall is the recall of each way to store the rows of a data set.
type Recall struct {
	*recall.Result
	Input *Input
	// Target is the recall that the suggested cell must reach.
	Target float64
}

// MeasureRecall computes the recall table of input. The result is partial while it runs. A target
// of 0 is the default, and a new target repeats no search.
func MeasureRecall(e *Executor, input *Input, options recall.Options, target float64) *Recall {
	if input == nil {
		return nil
	}
	result := e.Run(job.Spec[*recall.Result]{
		Key: job.NewKey(input.Key, "recall", options), Stage: "measuring recall", SizeBytes: (*recall.Result).SizeBytes,
		Run: func(ctx context.Context, publish func(*recall.Result)) (*recall.Result, error) {
			result, err := recall.Run(ctx, input.Dataset, options, publish)
			return result, input.wrapError(err)
		},
	}).Value
	if result == nil {
		return nil
	}
	return &Recall{Result: result, Input: input, Target: cmp.Or(target, recall.DefaultTarget)}
}

// SuggestCell is recall.SelectSmallest for the cells and the target of r, which must be complete.
func (r *Recall) SuggestCell(isReranked bool) (cell recall.Cell, isReached bool) {
	return recall.SelectSmallest(r.Cells, r.Target, isReranked)
}

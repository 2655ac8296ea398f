package app

import (
	"context"

	"elbow/analysis/audit"
	"elbow/analysis/knn"
	"elbow/tui/job"
)

// Audit holds the suspect labels, the duplicates and the outliers of an input.
type Audit struct {
	*audit.Result
	Input *Input
}

// RunAudit audits input in the space that search describes. It drops the options that do not
// apply to an audit, so changing one of those starts no job.
func RunAudit(e *Executor, input *Input, search knn.Options) *Audit {
	if input == nil {
		return nil
	}
	options := knn.Options{
		Metric: search.Metric, Window: search.Window, Config: search.Config, Task: search.Task,
		Dims: search.Dims, ShouldClampDims: search.ShouldClampDims, Features: search.Features, Adjacency: search.Adjacency,
		Seed: search.Seed, TestSize: search.TestSize, AllowCopies: search.AllowCopies,
	}
	return e.Run(job.Spec[*Audit]{
		Key: job.NewKey(input.Key, "audit", options), Stage: "auditing",
		SizeBytes: func(result *Audit) int { return result.SizeBytes() },
		Run: func(ctx context.Context, _ func(*Audit)) (*Audit, error) {
			result, err := audit.Run(ctx, input.Dataset, options)
			if err != nil {
				return nil, input.wrapError(err)
			}
			return &Audit{Result: result, Input: input}, nil
		},
	}).Value
}

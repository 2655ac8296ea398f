package app

import (
	"context"

	"elbow/analysis/health"
	"elbow/tui/job"
)

// MeasureHealth returns the health of input. It is nil for graphs.
func MeasureHealth(e *Executor, input *Input) *health.Report {
	if input == nil {
		return nil
	}
	return e.Run(job.Spec[*health.Report]{
		Key: job.NewKey(input.Key, "health"), Stage: "checking health",
		Run: func(ctx context.Context, _ func(*health.Report)) (*health.Report, error) {
			return health.Measure(ctx, input.Dataset)
		},
	}).Value
}

// Package app defines the load and analysis steps. The panes and the commands call the same
// functions, and the Executor that they pass decides whether a step blocks or runs as a job.
//
// A step returns nil while its result is not available, and a step whose input is nil returns
// nil. A sequence of steps therefore needs one check at its end: Executor.Err in a command,
// and Executor.IsComplete in a pane.
package app

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/tui/job"
)

// Executor runs steps and accumulates their status.
type Executor struct {
	// runner is nil for a blocking Executor, which uses ctx.
	runner *job.Runner
	ctx    context.Context

	isIncomplete bool
	err          error
	datasets     []*dataset.Dataset
	// mappedInputs is shared with detached executors.
	mappedInputs *mappedInputs
}

// NewBlockingExecutor returns an Executor that runs each step to its end under ctx, and skips
// all steps after the first error.
func NewBlockingExecutor(ctx context.Context) *Executor {
	return &Executor{ctx: ctx, mappedInputs: new(mappedInputs)}
}

// NewJobExecutor returns an Executor that requests each step from runner and never blocks.
// It is valid for one Reconcile pass.
func NewJobExecutor(runner *job.Runner) *Executor {
	return &Executor{runner: runner, mappedInputs: new(mappedInputs)}
}

// Detach returns an Executor of the same kind whose steps do not affect the status of e.
func (e *Executor) Detach() *Executor {
	return &Executor{runner: e.runner, ctx: e.ctx, mappedInputs: e.mappedInputs}
}

// Run returns the current state of the step that spec describes. A blocking Executor passes
// a nil publish function to spec.Run.
func (e *Executor) Run[T any](spec job.Spec[T]) job.Result[T] {
	var result job.Result[T]
	spec.Run = e.mappedInputs.guardRun(spec)
	switch {
	case e.runner != nil:
		result = e.runner.Request(spec)
	case e.err == nil:
		value, err := spec.Run(work.WithProgressRange(e.ctx, spec.Stage, 0, 1), nil)
		result = job.Result[T]{Err: err}
		if err == nil {
			result = job.Result[T]{Value: value, Done: true}
		}
	}
	if !result.Done {
		e.markIncomplete(result.Err)
	}
	return result
}

// markIncomplete records a step without a final result. err is nil if the step is running.
func (e *Executor) markIncomplete(err error) {
	e.isIncomplete = true
	e.err = cmp.Or(e.err, err)
}

// IsComplete reports whether every step so far has its final result.
func (e *Executor) IsComplete() bool { return !e.isIncomplete }

// Err returns the error of the first step that failed or was canceled.
func (e *Executor) Err() error { return e.err }

// Datasets returns the data sets that the steps have loaded, in request order.
func (e *Executor) Datasets() []*dataset.Dataset { return e.datasets }

func (e *Executor) recordDataset(loaded *dataset.Dataset) {
	if loaded != nil && !slices.Contains(e.datasets, loaded) {
		e.datasets = append(e.datasets, loaded)
	}
}

// mapPublisher returns a function that publishes convert(value), or nil if publish is nil.
func mapPublisher[From, To any](publish func(To), convert func(From) To) func(From) {
	if publish == nil {
		return nil
	}
	return func(value From) { publish(convert(value)) }
}

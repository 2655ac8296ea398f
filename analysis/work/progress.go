package work

import "context"

// Progress is the current stage of an analysis and the completed fraction of all of its work.
type Progress struct {
	Stage    string
	Fraction float64
}

type progressKey struct{}

// progressRange maps a step's local progress in [0, 1] to [start, start+width].
type progressRange struct {
	report       func(Progress)
	stage        string
	start, width float64
}

// WithProgress returns a context that sends progress to report, which must not block and must be
// safe for concurrent use.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, progressRange{report: report, width: 1})
}

// WithoutProgress returns a context that discards progress.
func WithoutProgress(ctx context.Context) context.Context {
	return WithProgress(ctx, nil)
}

// WithProgressRange returns a context for the step that spans the fractions [from, to] of the work
// of ctx, and reports its start. An empty stage inherits the stage of ctx.
func WithProgressRange(ctx context.Context, stage string, from, to float64) context.Context {
	current, _ := ctx.Value(progressKey{}).(progressRange)
	if current.report == nil {
		return ctx
	}
	if stage != "" {
		current.stage = stage
	}
	current.start += from * current.width
	current.width *= to - from
	current.report(Progress{current.stage, current.start})
	return context.WithValue(ctx, progressKey{}, current)
}

// ReportProgress reports that fraction of the step of ctx is complete.
func ReportProgress(ctx context.Context, fraction float64) {
	if current, _ := ctx.Value(progressKey{}).(progressRange); current.report != nil {
		current.report(Progress{current.stage, current.start + min(fraction, 1)*current.width})
	}
}

// WithItemRange is WithProgressRange for the items [from, to) of total items.
func WithItemRange(ctx context.Context, stage string, from, to, total int) context.Context {
	return WithProgressRange(ctx, stage, float64(from)/float64(total), float64(to)/float64(total))
}

// WithSubtask is WithProgressRange for subtask index of count equal subtasks. It inherits the stage.
func WithSubtask(ctx context.Context, index, count int) context.Context {
	return WithItemRange(ctx, "", index, index+1, count)
}

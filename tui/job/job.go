// Package job runs the explorer's background computations and caches their results.
//
// Panes do not start and stop jobs. After every message they call Request for each result that
// they need, under a Key derived from its inputs. A new key starts a job, a known key returns its
// result, and a running job that was not requested is canceled. A result is therefore never
// displayed for other inputs, and returning to earlier inputs is a cache hit.
package job

import (
	"context"
	"fmt"
	"sync"
	"time"

	"elbow/analysis/work"
)

// Key identifies a result by all of its inputs.
type Key string

// NewKey builds a Key from inputs, which must be strings, numbers, or structs and slices of them.
func NewKey(inputs ...any) Key { return Key(fmt.Sprintf("%#v", inputs)) }

// Spec describes a job.
type Spec[T any] struct {
	Key Key
	// Stage is displayed until Run reports a stage.
	Stage string
	// Run computes the result. It may publish partial results, and must not modify them afterwards.
	Run func(ctx context.Context, publish func(T)) (T, error)
	// SizeBytes estimates the memory of the result. If it is nil, the result counts as minResultBytes.
	SizeBytes func(T) int
}

// Result is the current state of a job.
type Result[T any] struct {
	// Value is the zero value until the job publishes or returns a result.
	Value T
	Done  bool
	// Err is context.Canceled after the user has canceled the job.
	Err error
}

// Request returns the current state of the job with spec.Key. It starts the job if the key is new
// and the caller is the requestVisible callback of Reconcile.
func (r *Runner) Request[T any](spec Spec[T]) Result[T] {
	t := r.tasks[spec.Key]
	if t == nil {
		if !r.isVisiblePhase {
			return Result[T]{}
		}
		t = r.startTask(spec.Key, spec.Stage, func(ctx context.Context, t *task) (any, int, error) {
			value, err := spec.Run(ctx, func(partial T) {
				t.publish(partial)
				r.notifyUpdate()
			})
			if err != nil || spec.SizeBytes == nil {
				return value, 0, err
			}
			return value, spec.SizeBytes(value), nil
		})
	}
	t.lastRequestedPass = r.pass
	if r.isVisiblePhase {
		t.lastVisiblePass = r.pass
	}
	value, _ := t.snapshot.value.(T)
	return Result[T]{Value: value, Done: t.snapshot.hasSucceeded(), Err: t.snapshot.err}
}

type task struct {
	cancel    context.CancelFunc
	startTime time.Time
	// lastRequestedPass and lastVisiblePass are the last passes in which any pane, and the visible
	// pane, requested the task.
	lastRequestedPass, lastVisiblePass int
	// snapshot is a copy of state from the start of the pass, so that a frame is consistent.
	snapshot state

	mutex sync.Mutex
	state state
}

type state struct {
	progress   work.Progress
	value      any
	sizeBytes  int
	isFinished bool
	err        error
}

func (s state) hasSucceeded() bool { return s.isFinished && s.err == nil }

// updateState calls update under the mutex, unless the task has finished.
func (t *task) updateState(update func(*state)) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !t.state.isFinished {
		update(&t.state)
	}
}

func (t *task) publish(value any) { t.updateState(func(s *state) { s.value = value }) }

// finish records the outcome. If err is not nil, the last published value is kept.
func (t *task) finish(value any, sizeBytes int, err error) {
	t.updateState(func(s *state) {
		if err == nil {
			s.value = value
		}
		s.sizeBytes = sizeBytes
		s.isFinished = true
		s.err = err
	})
	t.cancel()
}

func (t *task) takeSnapshot() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.snapshot = t.state
}

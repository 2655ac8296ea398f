package job

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"elbow/analysis/work"
)

const (
	// redrawInterval is the refresh period of the progress bar while a job runs.
	redrawInterval = 100 * time.Millisecond
	// minUpdateInterval limits the rate of redraws that partial results cause.
	minUpdateInterval = 20 * time.Millisecond
	// minResultBytes is the minimum size charged to a cached result, which bounds the entry count.
	minResultBytes = 1 << 20
)

// UpdateMsg signals that the state of a job may have changed.
type UpdateMsg struct{ isFromWatcher bool }

// Runner owns the jobs and the cache. Only the program's Update goroutine may use it.
type Runner struct {
	ctx         context.Context
	budgetBytes int
	tasks       map[Key]*task

	pass           int
	isVisiblePhase bool
	commands       []tea.Cmd
	isWatching     bool
	updates        chan struct{}
}

// NewRunner returns a Runner that caches up to budgetBytes of unrequested results. Canceling ctx
// cancels its jobs.
func NewRunner(ctx context.Context, budgetBytes int) *Runner {
	return &Runner{ctx: ctx, budgetBytes: budgetBytes, tasks: map[Key]*task{}, updates: make(chan struct{}, 1)}
}

// Reconcile runs one pass after msg was handled, and returns the commands to run. Jobs requested in
// requestVisible are started. Jobs requested in requestHidden are retained, but not started.
func (r *Runner) Reconcile(msg tea.Msg, requestVisible, requestHidden func()) tea.Cmd {
	if update, ok := msg.(UpdateMsg); ok && update.isFromWatcher {
		r.isWatching = false
	}
	r.pass++
	for _, t := range r.tasks {
		t.takeSnapshot()
	}
	r.isVisiblePhase = true
	requestVisible()
	r.isVisiblePhase = false
	requestHidden()
	r.evictUnrequested()

	if _, isBusy := r.Status(); isBusy && !r.isWatching {
		r.isWatching = true
		r.commands = append(r.commands, r.waitForUpdate)
	}
	commands := r.commands
	r.commands = nil
	return tea.Batch(commands...)
}

// Status is the progress of the oldest job that the visible pane waits for.
type Status struct {
	work.Progress
	Elapsed time.Duration
}

// Status returns the status of the oldest running job of the visible pane. isBusy is false if there is none.
func (r *Runner) Status() (status Status, isBusy bool) {
	for _, t := range r.tasks {
		elapsed := time.Since(t.startTime)
		if t.lastVisiblePass == r.pass && !t.snapshot.isFinished && elapsed >= status.Elapsed {
			status, isBusy = Status{t.snapshot.progress, elapsed}, true
		}
	}
	return status, isBusy
}

// Cancel cancels the running jobs of the visible pane. They do not restart until Retry.
func (r *Runner) Cancel() {
	for _, t := range r.tasks {
		if t.lastVisiblePass == r.pass {
			t.finish(nil, 0, context.Canceled)
		}
	}
}

// HasStoppedJob reports whether a job of the visible pane failed or was canceled.
func (r *Runner) HasStoppedJob() bool {
	for _, t := range r.tasks {
		if t.lastVisiblePass == r.pass && t.snapshot.err != nil {
			return true
		}
	}
	return false
}

// Retry removes the failed and canceled jobs, so that the next pass restarts them.
func (r *Runner) Retry() {
	maps.DeleteFunc(r.tasks, func(_ Key, t *task) bool { return t.snapshot.err != nil })
}

// Reset cancels every job and clears the cache. Call it when the input files may have changed.
func (r *Runner) Reset() {
	for _, t := range r.tasks {
		t.cancel()
	}
	clear(r.tasks)
}

func (r *Runner) startTask(key Key, stage string, run func(context.Context, *task) (any, int, error)) *task {
	ctx, cancel := context.WithCancel(r.ctx)
	t := &task{cancel: cancel, startTime: time.Now(), state: state{progress: work.Progress{Stage: stage}}}
	t.snapshot = t.state
	r.tasks[key] = t
	ctx = work.WithProgress(ctx, func(p work.Progress) {
		t.updateState(func(s *state) { s.progress = work.Progress{Stage: cmp.Or(p.Stage, stage), Fraction: p.Fraction} })
	})
	r.commands = append(r.commands, func() tea.Msg {
		var value any
		var sizeBytes int
		err := work.RecoverPanic(func() (err error) {
			value, sizeBytes, err = run(ctx, t)
			return err
		})
		t.finish(value, sizeBytes, err)
		return UpdateMsg{}
	})
	return t
}

func (r *Runner) notifyUpdate() {
	select {
	case r.updates <- struct{}{}:
	default:
	}
}

// waitForUpdate blocks until a partial result is published or redrawInterval elapses. It is
// scheduled only while a job runs, so an idle explorer has no timer.
func (r *Runner) waitForUpdate() tea.Msg {
	time.Sleep(minUpdateInterval)
	select {
	case <-r.updates:
	case <-time.After(redrawInterval - minUpdateInterval):
	case <-r.ctx.Done():
		return nil
	}
	return UpdateMsg{isFromWatcher: true}
}

// evictUnrequested cancels the jobs that this pass did not request, and evicts the least recently
// requested results that exceed budgetBytes.
func (r *Runner) evictUnrequested() {
	var evictable []Key
	for key, t := range r.tasks {
		switch {
		case t.lastRequestedPass == r.pass:
		case t.snapshot.hasSucceeded():
			evictable = append(evictable, key)
		default:
			t.cancel()
			delete(r.tasks, key)
		}
	}
	// Ties are ordered by descending size: a result references its data set, so it must be evicted first.
	slices.SortFunc(evictable, func(a, b Key) int {
		first, second := r.tasks[a], r.tasks[b]
		return cmp.Or(cmp.Compare(second.lastRequestedPass, first.lastRequestedPass), cmp.Compare(second.snapshot.sizeBytes, first.snapshot.sizeBytes))
	})
	remainingBytes := r.budgetBytes
	for _, key := range evictable {
		remainingBytes -= max(r.tasks[key].snapshot.sizeBytes, minResultBytes)
		if remainingBytes < 0 {
			delete(r.tasks, key)
		}
	}
}

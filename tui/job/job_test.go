package job

import (
	"context"
	"errors"
	"testing"

	tea "charm.land/bubbletea/v2"

	"elbow/analysis/work"
)

// harness runs the commands of a Runner synchronously, and counts the runs of each key.
type harness struct {
	*Runner
	runCounts map[string]int
	pending   tea.Cmd
}

func newHarness(t *testing.T, budgetBytes int) *harness {
	return &harness{Runner: NewRunner(t.Context(), budgetBytes), runCounts: map[string]int{}}
}

func (h *harness) newSpec(name string) Spec[string] {
	return Spec[string]{Key: NewKey(name), Run: func(ctx context.Context, _ func(string)) (string, error) {
		h.runCounts[name]++
		if name == "panic" {
			panic(name)
		}
		return name, ctx.Err()
	}}
}

// requestVisible runs a pass in which the visible pane requests name.
func (h *harness) requestVisible(name string) (result Result[string]) {
	h.pending = h.Reconcile(nil, func() { result = h.Request(h.newSpec(name)) }, func() {})
	return result
}

func runCommand(command tea.Cmd) {
	if command != nil {
		batch, _ := command().(tea.BatchMsg)
		for _, subcommand := range batch {
			runCommand(subcommand)
		}
	}
}

func (h *harness) runToCompletion(name string) Result[string] {
	h.requestVisible(name)
	runCommand(h.pending)
	return h.requestVisible(name)
}

func TestNewRequestCancelsPreviousJob(t *testing.T) {
	h := newHarness(t, 1<<30)
	h.requestVisible("old")
	staleCommand := h.pending
	h.requestVisible("new")
	runCommand(h.pending)
	runCommand(staleCommand)
	if actual := h.requestVisible("new"); actual != (Result[string]{Value: "new", Done: true}) {
		t.Errorf("actual %+v, expected the completed result of the new request", actual)
	}
	if actual := h.requestVisible("old"); actual.Done || actual.Err != nil {
		t.Errorf("the canceled job was retained: %+v", actual)
	}
}

func TestCacheEvictsLeastRecentlyRequested(t *testing.T) {
	h := newHarness(t, minResultBytes)
	for _, name := range []string{"a", "b", "a", "c", "a", "b"} {
		h.runToCompletion(name)
	}
	if h.runCounts["a"] != 1 || h.runCounts["b"] != 2 {
		t.Errorf("run counts %v, expected 1 for a (cached) and 2 for b (evicted)", h.runCounts)
	}
}

func TestHiddenPaneStartsNoJob(t *testing.T) {
	h := newHarness(t, 0)
	if command := h.Reconcile(nil, func() {}, func() { h.Request(h.newSpec("a")) }); command != nil {
		t.Error("a job was started")
	}
}

func TestCanceledJobRestartsOnlyAfterRetry(t *testing.T) {
	h := newHarness(t, 0)
	h.requestVisible("a")
	h.Cancel()
	runCommand(h.pending)
	if actual := h.requestVisible("a"); !errors.Is(actual.Err, context.Canceled) || !h.HasStoppedJob() {
		t.Errorf("after Cancel: actual %+v, expected context.Canceled", actual)
	}
	h.Retry()
	if !h.runToCompletion("a").Done {
		t.Error("Done is false after Retry")
	}
}

func TestPanicIsReturnedAsError(t *testing.T) {
	if _, ok := errors.AsType[*work.PanicError](newHarness(t, 0).runToCompletion("panic").Err); !ok {
		t.Error("expected a PanicError")
	}
}

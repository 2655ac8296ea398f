package work

import (
	"context"
	"runtime"
)

type interactiveHintKey struct{}

// WithInteractiveHint returns a context in which Yield calls isUserActive to detect recent user input.
func WithInteractiveHint(ctx context.Context, isUserActive func() bool) context.Context {
	return context.WithValue(ctx, interactiveHintKey{}, isUserActive)
}

// Yield bounds input latency. A long loop should call it about once per millisecond.
//
// When all cores are busy, the OS runs a woken thread only at the next scheduler tick, and one key
// press wakes several threads in sequence. Yield therefore also yields the OS thread, but only while
// the user is active, because under contention that gives CPU time to other processes.
func Yield(ctx context.Context) {
	runtime.Gosched()
	if isUserActive, ok := ctx.Value(interactiveHintKey{}).(func() bool); ok && isUserActive() {
		yieldThread()
	}
}

// Package work provides parallel loops, progress reporting and seeded random generators.
// The thread budget and the progress callback are context values, so one analysis can run
// inside another without oversubscribing the CPU.
package work

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

type threadCountKey struct{}

// WithThreads returns a context with a budget of threadCount threads, or ctx if threadCount <= 0.
func WithThreads(ctx context.Context, threadCount int) context.Context {
	if threadCount <= 0 {
		return ctx
	}
	return context.WithValue(ctx, threadCountKey{}, threadCount)
}

// ThreadCount returns the thread budget of ctx. The default is GOMAXPROCS, which respects a
// container's CPU limit.
func ThreadCount(ctx context.Context) int {
	if n, ok := ctx.Value(threadCountKey{}).(int); ok {
		return n
	}
	return runtime.GOMAXPROCS(0)
}

// ParallelFor calls task for each i in [0, n). Workers claim indices in order and check for
// cancellation between them, so a task should take at most a few milliseconds or check its own
// context. worker is in [0, ThreadCount(ctx)) and can index scratch memory.
//
// The context passed to task holds the worker's part of the thread budget and discards
// progress. The first error or panic stops the loop and is returned.
func ParallelFor(ctx context.Context, n int, task func(ctx context.Context, worker, i int) error) error {
	if n <= 0 {
		return ctx.Err()
	}
	threadCount := ThreadCount(ctx)
	workerCount := min(threadCount, n)
	workerCtx, cancel := context.WithCancelCause(WithThreads(WithoutProgress(ctx), threadCount/workerCount))
	defer cancel(nil)

	var nextIndex atomic.Int64
	runWorker := func(worker int) {
		err := RecoverPanic(func() error {
			for workerCtx.Err() == nil {
				i := int(nextIndex.Add(1)) - 1
				if i >= n {
					break
				}
				if err := task(workerCtx, worker, i); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			cancel(err)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workerCount; worker++ {
		group.Go(func() { runWorker(worker) })
	}
	runWorker(0)
	group.Wait()
	return context.Cause(workerCtx)
}

// ParallelForWithProgress is ParallelFor that also reports the fraction of completed tasks.
func ParallelForWithProgress(ctx context.Context, n int, task func(ctx context.Context, worker, i int) error) error {
	var completed atomic.Int64
	return ParallelFor(ctx, n, func(workerCtx context.Context, worker, i int) error {
		err := task(workerCtx, worker, i)
		ReportProgress(ctx, float64(completed.Add(1))/float64(n))
		return err
	})
}

// ParallelForChunks is ParallelFor over the consecutive ranges [start, end) that cover [0, n). Each
// but the last has chunkSize indices.
func ParallelForChunks(ctx context.Context, n, chunkSize int, task func(ctx context.Context, worker, start, end int) error) error {
	return ParallelFor(ctx, (n+chunkSize-1)/chunkSize, func(ctx context.Context, worker, chunk int) error {
		return task(ctx, worker, chunk*chunkSize, min((chunk+1)*chunkSize, n))
	})
}

// SerialFor calls step for each i in [0, n), in order, and checks ctx every stepsPerCheck steps.
// It is intended for sequentially dependent steps of well under a microsecond.
func SerialFor(ctx context.Context, n int, step func(i int)) error {
	const stepsPerCheck = 1 << 14
	for from := 0; from < n && ctx.Err() == nil; from += stepsPerCheck {
		for i := from; i < min(from+stepsPerCheck, n); i++ {
			step(i)
		}
	}
	return ctx.Err()
}

// PanicError is a panic that RecoverPanic recovered.
type PanicError struct {
	Value any
	Stack []byte
}

func (e *PanicError) Error() string { return fmt.Sprintf("internal error: %v", e.Value) }

// RecoverPanic is RecoverFault that converts any other panic to a *PanicError. Every goroutine must use
// it, because an unrecovered panic terminates the process with the terminal in raw mode.
func RecoverPanic(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return RecoverFault(f)
}

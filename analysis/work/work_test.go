package work

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestParallelForVisitsEachIndexOnceAndDividesThreadBudget(t *testing.T) {
	for _, test := range []struct {
		name                                      string
		threadCount, taskCount, expectedPerWorker int
	}{
		{"one thread", 1, 9, 1},
		{"more tasks than threads", 4, 100, 1},
		{"more threads than tasks", 8, 2, 4},
	} {
		t.Run(test.name, func(t *testing.T) {
			actual := make([]int, test.taskCount)
			err := ParallelFor(WithThreads(t.Context(), test.threadCount), test.taskCount, func(ctx context.Context, _, i int) error {
				actual[i] += ThreadCount(ctx)
				return nil
			})
			expected := slices.Repeat([]int{test.expectedPerWorker}, test.taskCount)
			if err != nil || !slices.Equal(actual, expected) {
				t.Errorf("thread budgets %v with error %v, expected %v", actual, err, expected)
			}
		})
	}
}

func TestParallelForReturnsErrorPanicAndCancellation(t *testing.T) {
	ctx := WithThreads(t.Context(), 3)
	taskError := errors.New("failure")
	if err := ParallelFor(ctx, 50, func(context.Context, int, int) error { return taskError }); !errors.Is(err, taskError) {
		t.Errorf("actual %v, expected the task's error", err)
	}
	var panicError *PanicError
	if err := ParallelFor(ctx, 50, func(context.Context, int, int) error { panic("task panic") }); !errors.As(err, &panicError) {
		t.Errorf("actual %v, expected a PanicError", err)
	}
	ctx, cancel := context.WithCancel(ctx)
	if err := ParallelFor(ctx, 50, func(context.Context, int, int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("actual %v, expected context.Canceled", err)
	}
}

func TestProgressRangesNest(t *testing.T) {
	var actual Progress
	ctx := WithProgress(t.Context(), func(p Progress) { actual = p })
	ReportProgress(WithProgressRange(WithProgressRange(ctx, "outer", 0.5, 1), "", 0, 0.5), 0.5)
	if expected := (Progress{"outer", 0.625}); actual != expected {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func TestParallelForChunksCoversTheRange(t *testing.T) {
	const chunkSize = 4
	for name, test := range map[string]struct {
		count    int
		expected [][2]int
	}{
		"empty":            {0, nil},
		"whole chunks":     {8, [][2]int{{0, 4}, {4, 8}}},
		"short last chunk": {9, [][2]int{{0, 4}, {4, 8}, {8, 9}}},
	} {
		t.Run(name, func(t *testing.T) {
			var actual [][2]int
			err := ParallelForChunks(WithThreads(t.Context(), 1), test.count, chunkSize, func(_ context.Context, _, start, end int) error {
				actual = append(actual, [2]int{start, end})
				return nil
			})
			if err != nil || !slices.Equal(actual, test.expected) {
				t.Errorf("actual %v and error %v, expected %v", actual, err, test.expected)
			}
		})
	}
}

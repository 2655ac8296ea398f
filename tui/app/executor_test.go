package app

import (
	"context"
	"errors"
	"testing"

	"elbow/tui/job"
)

func TestBlockingExecutorSkipsStepsAfterAnError(t *testing.T) {
	expectedErr := errors.New("step failed")
	runCount := 0
	newStep := func(err error) job.Spec[int] {
		return job.Spec[int]{Run: func(context.Context, func(int)) (int, error) {
			runCount++
			return runCount, err
		}}
	}
	executor := NewBlockingExecutor(t.Context())
	executor.Detach().Run(newStep(expectedErr))
	if actual := executor.Run(newStep(nil)); actual != (job.Result[int]{Value: 2, Done: true}) || !executor.IsComplete() {
		t.Fatalf("step after a detached error = %+v, expected the final value 2", actual)
	}
	failed := executor.Run(newStep(expectedErr))
	skipped := executor.Run(newStep(nil))
	if failed.Value != 0 || skipped.Done || runCount != 3 {
		t.Errorf("failed = %+v, skipped = %+v, runCount = %d; expected no values and 3 runs", failed, skipped, runCount)
	}
	if !errors.Is(executor.Err(), expectedErr) || executor.IsComplete() {
		t.Errorf("Err() = %v, expected %v", executor.Err(), expectedErr)
	}
}

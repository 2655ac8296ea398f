package tui

import (
	"context"
	"errors"
	"runtime"
	"time"

	tea "charm.land/bubbletea/v2"

	"elbow/analysis/work"
	"elbow/tui/option"
	"elbow/tui/theme"
)

// ErrInterrupted is returned by Run if the user pressed ctrl-c.
var ErrInterrupted = tea.ErrInterrupted

// Run shows the explorer until the user quits or ctx is canceled, and then restores the terminal.
func Run(ctx context.Context, paths []string, settings option.Settings, terminal theme.Terminal) error {
	const interfaceThreadCount, framesPerSecond = 2, 120
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	input, err := openTerminalInput(cancel)
	if err != nil {
		return err
	}

	// The interface gets threads in addition to those of the workers, so that a key press does
	// not wait for the scheduler to preempt a worker.
	workerCount := work.ThreadCount(ctx)
	runtime.GOMAXPROCS(workerCount + interfaceThreadCount)
	jobCtx, cancelJobs := context.WithCancel(work.WithThreads(ctx, workerCount))
	model := New(jobCtx, paths, settings, terminal)
	defer model.pendingSaves.Wait()
	defer cancelJobs()

	startTime := time.Now()
	_, err = tea.NewProgram(model, tea.WithInput(input),
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithColorProfile(terminal.Profile), tea.WithFPS(framesPerSecond),
	).Run()
	cancelJobs()
	if time.Since(startTime) < maxRoundTrip && ctx.Err() == nil {
		input.discardLateReplies()
	}
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

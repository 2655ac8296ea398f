package cli

import (
	"elbow/tui/app"
	"elbow/tui/option"
	"elbow/tui/report"
)

func runTune(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	tuning, err := tuneInput(executor, app.LoadWithTest(executor, paths[0], settings), settings)
	if err != nil {
		return report.Report{}, err
	}
	return report.NewTune(tuning), nil
}

// tuneInput runs the grid to its end. input is nil if executor has failed.
func tuneInput(executor *app.Executor, input *app.Input, settings *option.Settings) (*app.Tuning, error) {
	tuning := app.Tune(executor, input, settings.TuneOptions(), settings.Permutations)
	if err := executor.Err(); err != nil {
		return nil, err
	}
	return tuning, settings.Vote.Validate(tuning.GetSetup().Task)
}

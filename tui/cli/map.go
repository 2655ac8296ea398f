package cli

import (
	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/option"
	"elbow/tui/report"
)

func runMap(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	if err := settings.Map.Validate(); err != nil {
		return report.Report{}, usageError{err}
	}
	input := app.Load(executor, paths[0], settings)
	if input != nil {
		if problems := app.FindInapplicableKindFlags(settings, input.Kind == dataset.Graphs, input.Kind != dataset.Graphs); len(problems) > 0 {
			return report.Report{}, usageError{problems[0]}
		}
	}
	space := app.PrepareMap(executor, input, settings)
	colors := app.ColorMap(executor, space, settings.Color)
	result := app.ComputeLayout(executor, space, settings.Map)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	return report.NewMap(result, colors, settings), nil
}

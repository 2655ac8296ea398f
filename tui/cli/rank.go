package cli

import (
	"elbow/analysis/diagnostic"
	"elbow/tui/app"
	"elbow/tui/option"
	"elbow/tui/report"
)

func runRank(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	ranking := app.Rank(executor, paths, settings)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	if names := settings.ListLabelOptions(); ranking.Labels == nil && len(names) > 0 {
		return report.Report{}, usageError{diagnostic.ForOption(names[0], "needs labels, and no candidate has any").WithFix(diagnostic.LabelsFile, "", "supplies them")}
	}
	return report.NewRank(ranking), nil
}

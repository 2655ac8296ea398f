package cli

import (
	"elbow/tui/app"
	"elbow/tui/option"
	"elbow/tui/report"
)

func runAudit(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	result := app.RunAudit(executor, app.LoadWithTest(executor, paths[0], settings), settings.KNNOptions())
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	return report.NewAudit(result, settings.AuditTop), nil
}

package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"elbow/analysis/diagnostic"
	"elbow/tui/app"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/report"
)

func runRecall(executor *app.Executor, paths []string, settings *option.Settings) (report.Report, error) {
	result := app.MeasureRecall(executor, app.LoadWithTest(executor, paths[0], settings), settings.RecallOptions(), settings.TargetRecall)
	if err := executor.Err(); err != nil {
		return report.Report{}, err
	}
	output := report.NewRecall(result)
	savesProjection := settings.Projection != "" || strings.EqualFold(filepath.Ext(settings.Out), "."+string(export.NPZ))
	if savesProjection && output.Attachment == nil {
		return output, usageError{diagnostic.ForOption(diagnostic.Dims, "has no count that PCA reaches, so there is no projection to save in %s", cmp.Or(settings.Projection, settings.Out))}
	}
	return output, nil
}

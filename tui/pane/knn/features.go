package knn

import (
	"cmp"

	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// featuresView compares the feature sets of graphs.
type featuresView struct {
	*state
	selectedRow int
}

func (*featuresView) Name() string { return "features" }

func (*featuresView) Description() string {
	return "Every way to describe a graph, from one number to the whole adjacency matrix, each at the size and k chosen on training rows."
}

func (v *featuresView) Sync(executor *app.Executor) {
	v.syncSweep(executor)
	if result := v.sweep.Value; result != nil {
		v.selectedRow = pane.ClampIndex(v.selectedRow, len(report.ListFeatureSetRows(result.Result)))
	}
}

func (v *featuresView) Page() pane.Page { return v.buildSweepPage(v.buildPage) }

func (v *featuresView) buildPage(result *app.Sweep) pane.Page {
	rows := report.ListFeatureSetRows(result.Result)
	if len(rows) == 0 {
		return pane.NewPendingPage("Sweeping", nil)
	}
	table := report.FeatureSetTable(rows)
	table.Cursor = &v.selectedRow
	selected := rows[v.selectedRow]
	caption := report.KNNSettingsLine(selected.Setup, result.Vote)
	if selected.DimCounts == nil {
		caption = chart.Text{chart.Warn(cmp.Or(report.FormatSkipError(selected.Grid), " "))}
	}
	plot := plotFeatureSets(rows, report.ScoreAxis(result.Task, result.Scoring))
	page := pane.Page{
		Main:     chart.VStack{report.FeatureSetHeadline(result.Result), table, caption, chart.Optional{Widget: plot}},
		Bindings: []pane.Binding{pane.BindVertical("features", pane.CursorMover(&v.selectedRow, len(rows)))},
		Content:  report.SweepContent(result, plot),
	}
	if selected.Suggested != nil {
		dimCount, _, _ := selected.GetSelection()
		page.Bindings = append(page.Bindings, v.bindOpenCurve(selected.Features, dimCount, 0))
	}
	return page
}

// plotFeatureSets has a curve for each of rows that was scored in several numbers of dimensions.
func plotFeatureSets(rows []report.FeatureSetRow, scoreAxis chart.Axis) chart.Plot {
	const height = 9
	plot := chart.Plot{X: chart.Axis{Name: "dimensions", Log: true, IntegerTicks: true}, Y: scoreAxis, PreferredHeight: height}
	for _, row := range rows {
		if len(row.DimCounts) > 1 && !row.UsesAllDims {
			curve := report.TunedScoreCurve(row.Grid, len(plot.Curves))
			curve.Name = string(row.Features)
			plot.Curves = append(plot.Curves, curve)
		}
	}
	return plot
}

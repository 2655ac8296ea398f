package knn

import (
	"strconv"

	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// gridView is the heat map of the sweep.
type gridView struct{ *state }

func (*gridView) Name() string { return "every k" }

func (*gridView) Description() string {
	return "The score for each k in each number of dimensions, with PCA fitted on training rows. " +
		"Enough (★) is the fewest dimensions within one standard error of the best, judged on training rows. ◆ marks an elbow of the training rows."
}

func (v *gridView) Sync(executor *app.Executor) { v.syncSweep(executor) }

func (v *gridView) Page() pane.Page { return v.buildSweepPage(v.buildPage) }

func (v *gridView) buildPage(result *app.Sweep) pane.Page {
	grid, k := result.Grid, v.sweepCell.X+1
	curve := grid.Curves[v.sweepCell.Y]
	isKnown := curve != nil && k <= len(curve.Points)
	var score knn.Score
	if isKnown {
		score = curve.Points[k-1].Score
	}
	readout, plot := v.buildSweepCursor(grid, "k = "+strconv.Itoa(k), score, isKnown)
	heatMap := report.SweepHeatMap(grid)
	heatMap.Cursor = &v.sweepCell
	return pane.Page{
		Main: chart.VStack{
			report.SweepHeadline(grid), readout, heatMap, chart.Optional{Widget: report.DiagnosticList(grid.Diagnostics)},
			chart.Optional{Widget: report.KNNSettingsLine(grid.Setup, result.Vote)}, chart.Filler(plot),
		},
		Bindings: []pane.Binding{
			pane.BindHorizontal("k", v.newSweepCellMover(&v.sweepCell.X, grid.MaxK)),
			pane.BindVertical("dimensions", v.newSweepCellMover(&v.sweepCell.Y, len(grid.DimCounts))),
			v.bindOpenCurve(v.session.Settings().Search.Features, grid.DimCounts[v.sweepCell.Y], k),
		},
		Content: report.SweepContent(result, heatMap),
	}
}

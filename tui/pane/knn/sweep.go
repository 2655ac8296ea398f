package knn

import (
	"image"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/sweep"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// newDimensionsGroup returns the tab of the sweep. s.input must be loaded.
func newDimensionsGroup(s *state) pane.View {
	views := []pane.View{&dimsView{state: s}, &gridView{s}}
	if s.input.Kind == dataset.Graphs {
		views = slices.Insert(views, 0, pane.View(&featuresView{state: s}))
	}
	return pane.NewViewGroup("dimensions", views...)
}

// syncSweep requests the sweep and moves sweepCell to its first suggestion.
func (s *state) syncSweep(executor *app.Executor) {
	options := s.getApplicableSettings().SweepOptions()
	options.KNN.K = 0
	result := app.PermuteSweep(executor, app.RunSweep(executor, s.input, options), s.session.Settings().Permutations)
	result = s.sweep.Update(job.NewKey(s.input.Key, options), result)
	if result == nil {
		return
	}
	if result.Suggested != nil && !s.isSweepCellSet {
		s.sweepCell = image.Pt(result.Suggested.K-1, slices.Index(result.DimCounts, result.Suggested.Dims))
		s.isSweepCellSet = true
	}
	s.sweepCell = image.Pt(pane.ClampIndex(s.sweepCell.X, result.MaxK), pane.ClampIndex(s.sweepCell.Y, len(result.DimCounts)))
}

// buildSweepPage calls build if the sweep is available.
func (s *state) buildSweepPage(build func(*app.Sweep) pane.Page) pane.Page {
	page := s.buildPendingPage()
	if s.input != nil && s.sweep.Value != nil {
		page = build(s.sweep.Value).WithStatus(s.executor)
		page.Bindings = append(page.Bindings, s.bindScoring()...)
	}
	page.Command = s.newInvocation(option.Sweep)
	page.Command.Settings.Search.K = 0
	return page
}

// newSweepCellMover is pane.CursorMover for a coordinate of sweepCell.
func (s *state) newSweepCellMover(coordinate *int, count int) func(delta int) {
	return func(delta int) {
		*coordinate = pane.ClampIndex(*coordinate+delta, count)
		s.isSweepCellSet = true
	}
}

// buildSweepCursor returns the readout of the selected number of dimensions and
// report.DimensionPlot. Both show score if isKnown.
func (s *state) buildSweepCursor(grid sweep.Grid, kDescription string, score knn.Score, isKnown bool) (chart.Flow, chart.Plot) {
	dimCount := grid.DimCounts[s.sweepCell.Y]
	readout := chart.Flow{{chart.Strong("● " + format.CountWithNoun(dimCount, "dimension") + ", " + kDescription)}}
	plot := report.DimensionPlot(grid, s.sweepCell.Y)
	if isKnown {
		readout = append(readout, report.ScoreLine(score, grid.Task)...)
		plot.Cursor = &chart.Marker{X: float64(dimCount), Y: score.Value()}
	}
	return readout, plot
}

// bindOpenCurve binds enter to show the curve view with these options. k is 0 for the suggested k.
func (s *state) bindOpenCurve(features knn.Features, dimCount, k int) pane.Binding {
	return pane.BindKey("enter", "open in the curve view", func() {
		search := &s.session.Settings().Search
		search.Features, search.Dims, search.K = features, dimCount, k
		s.views.Select(curveViewName)
	})
}

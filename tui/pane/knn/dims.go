package knn

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/spectrum"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// dimsView draws the score against the number of dimensions, below the scree plot.
type dimsView struct {
	*state
	spectra []*app.Spectrum
}

func (*dimsView) Name() string { return "plot" }

func (*dimsView) Description() string {
	return "The score that each number of dimensions gives, at the k that training rows suggest there. " +
		"It opens on the sizes near the best; ← goes on to the others. A tall screen has the scree curve above it."
}

func (v *dimsView) Sync(executor *app.Executor) {
	v.syncSweep(executor)
	v.spectra = nil
	settings := *v.session.Settings()
	settings.Elbows = 0 // shares the job of the Scree pane
	// The scree plot of graphs shows each graph's singular values, which only these features use.
	features := settings.Search.Features
	if v.input.Kind != dataset.Graphs || features == knn.Spectrum || features == knn.LowRank {
		v.spectra = app.ComputeSpectra(executor.Detach(), []string{v.session.Path()}, &settings)
	}
}

func (v *dimsView) Page() pane.Page { return v.buildSweepPage(v.buildPage) }

func (v *dimsView) buildPage(result *app.Sweep) pane.Page {
	// sharedMargin fits the y labels of both plots, so that their x axes align.
	const sharedMargin = 8
	grid := result.Grid
	score, isKnown := report.GetTunedScore(grid, v.sweepCell.Y)
	readout, plot := v.buildSweepCursor(grid, "tuned k", score, isKnown)
	var body chart.Widget = plot
	if len(v.spectra) == 1 {
		screePlot := report.ScreePlotter{Axis: spectrum.AxisValue}.Plot(v.spectra)
		screePlot.X = plot.X
		screePlot.Margin, plot.Margin = sharedMargin, sharedMargin
		body = chart.VStack{stackedPlots{screePlot, plot}, describeElbows(grid.Elbows, v.spectra[0].Elbows)}
	}
	return pane.Page{
		Main: chart.VStack{report.SweepHeadline(grid), body, readout, chart.Optional{Widget: report.DiagnosticList(grid.Diagnostics)}},
		Bindings: []pane.Binding{
			pane.BindHorizontal("dimensions", v.newSweepCellMover(&v.sweepCell.Y, len(grid.DimCounts))),
			v.bindOpenCurve(v.session.Settings().Search.Features, grid.DimCounts[v.sweepCell.Y], 0),
		},
		Content: report.SweepContent(result, plot),
	}
}

// describeElbows explains why the elbows of the sweep differ from those of the Scree pane, if they do.
func describeElbows(training, all []int) chart.Widget {
	if slices.Equal(training, all) {
		return chart.VStack{}
	}
	return chart.TruncatedText{chart.Muted("◆ elbows " + format.List(training) + " are of the training rows; all rows give " + format.List(all))}
}

// stackedPlots draws score, below scree if there are enough rows for both.
type stackedPlots struct{ scree, score chart.Plot }

// Extent implements chart.Widget.
func (p stackedPlots) Extent(width int) chart.Extent { return p.score.Extent(width) }

// Draw implements chart.Widget.
func (p stackedPlots) Draw(c chart.Canvas) {
	const minHeight = 24
	screeHeight := 0
	if c.Height() >= minHeight {
		screeHeight = c.Height() * 2 / 5
		p.scree.Draw(c.Sub(0, 0, c.Width(), screeHeight))
	}
	p.score.Draw(c.Sub(0, screeHeight, c.Width(), c.Height()))
}

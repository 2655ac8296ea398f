package scree

import (
	"cmp"

	"elbow/analysis/knn"
	"elbow/analysis/spectrum"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

const (
	spectrumViewName = "spectrum"
	plotViewName     = "plot"
	// minZoomedDims is the minimum number of dimensions in a zoomed plot.
	minZoomedDims = 8
)

// spectrumView is the scree plot.
type spectrumView struct {
	*state
	// zoomLevel is the number of times that the x range is halved.
	zoomLevel int
}

// newSpectrumGroup returns the tab of the scree plot and the estimates.
func newSpectrumGroup(s *state) pane.View {
	estimates := &estimatesView{state: s}
	estimates.group = pane.NewViewGroup(spectrumViewName, &spectrumView{state: s}, estimates)
	return estimates.group
}

func (*spectrumView) Name() string { return plotViewName }

func (*spectrumView) Description() string {
	return "The singular values from largest to smallest. An elbow (◆) is where they split best into a large and a small group, " +
		"by Zhu and Ghodsi's profile likelihood; each later elbow splits what is left. " +
		"An elbow below the dotted noise level (◇) means nothing, so the suggestion is the first elbow or the last value above that level. " +
		"To learn whether that many dimensions are enough, put the cursor there and press enter."
}

func (*spectrumView) Sync(*app.Executor) {}

func (v *spectrumView) Page() pane.Page {
	focused, dimension := v.getFocused(), v.getCursorDimension()
	plot := v.buildPlot(focused, dimension)
	main := chart.VStack{report.ScreeHeadline(v.spectra), plot, buildReadout(focused, dimension)}
	minMainWidth := 0
	if len(v.spectra) > 1 {
		main = append(main, report.ScreeSettingsLine(focused, "of "+focused.Name))
		minMainWidth = report.ScreeHeadlineTable(v.spectra).Width()
	}
	return pane.Page{
		Main: main, MinMainWidth: minMainWidth,
		Side: chart.VStack{
			chart.Heading("Elbows"), report.ElbowTable(focused), chart.Text{},
			chart.Heading("Estimates"), report.EstimateTable([]*app.Spectrum{focused}, false), chart.Text{},
			report.DiagnosticList(focused.Diagnostics),
		},
		Bindings: v.buildBindings(focused, dimension),
		Content:  report.ScreeContent(v.spectra, plot),
	}
}

func (v *spectrumView) buildPlot(focused *app.Spectrum, dimension int) chart.Plot {
	plotter := v.newPlotter()
	plot := plotter.Plot(v.spectra)
	plot.Cursor = &chart.Marker{X: plotter.ComputeX(focused, dimension), Y: plot.Curves[v.focusIndex].Y[dimension-1]}
	visibleCount := focused.DisplayedCount() >> v.zoomLevel
	if v.zoomLevel > 0 && visibleCount >= minZoomedDims {
		// The range moves by half of its length, which keeps the cursor in its middle half.
		step := visibleCount / 2
		start := max(0, min((dimension-1-visibleCount/4)/step*step, focused.DisplayedCount()-visibleCount))
		plot.X.From, plot.X.To = plotter.ComputeX(focused, start+1), plotter.ComputeX(focused, start+visibleCount)
	}
	return plot
}

// buildReadout shows the values of s at dimension.
func buildReadout(s *app.Spectrum, dimension int) chart.Flow {
	index := dimension - 1
	value := chart.Text{chart.Muted("σ "), chart.Plain(format.Number(s.Values[index], 5))}
	if s.HasMultipleGraphs() {
		value = append(value, chart.Muted(" ± "+format.Number(s.Population.Band(spectrum.AxisValue).Deviation[index], 3)))
	}
	return chart.Flow{
		{chart.Strong("● dimension " + format.Count(dimension))}, value,
		{chart.Muted("variance "), chart.Plain(format.Percent(s.AxisValues(spectrum.AxisVariance)[index], 2))},
		{chart.Muted("cumulative "), chart.Plain(format.Percent(s.AxisValues(spectrum.AxisCumulativeVariance)[index], 2))},
	}
}

func (v *spectrumView) buildBindings(focused *app.Spectrum, dimension int) []pane.Binding {
	dimCount := focused.DisplayedCount()
	bindings := []pane.Binding{pane.BindHorizontal("dimension", func(delta int) { v.cursor = max(1, min(dimension+delta, dimCount)) })}
	if focused.Dataset != nil {
		bindings = append(bindings, v.bindEnter(focused, dimension))
	}
	bindings = append(bindings,
		pane.BindKey("n", "next elbow", func() { v.cursor = findNextElbow(focused, dimension) }),
		v.session.BindOptionCycle("a", "axis", option.Scree, "axis"),
		v.session.BindOptionCycle("g", "log axes", option.Scree, "log"),
		pane.BindKeys("z Z", "zoom", map[string]func(){
			"z": func() {
				if dimCount>>(v.zoomLevel+1) >= minZoomedDims {
					v.zoomLevel++
				}
			},
			"Z": func() { v.zoomLevel = max(0, v.zoomLevel-1) },
		}),
		pane.BindPlusMinus("elbows", func(delta int) {
			settings := v.session.Settings()
			settings.Elbows = cmp.Or(settings.Elbows, focused.Options.Elbows)
			option.Lookup(option.Scree, "elbows").Step(settings, nil, delta)
		}),
		v.session.BindOptionCycle("%", "relative axes", option.Scree, "relative"),
	)
	if len(v.spectra) == 1 && focused.HasMultipleGraphs() {
		bindings = append(bindings, pane.BindKey("c", "every graph's curve", func() { v.showsEachGraph = !v.showsEachGraph }))
	}
	return bindings
}

// findNextElbow returns the first displayed elbow after dimension, or the suggested dimension
// after the last one.
func findNextElbow(s *app.Spectrum, dimension int) int {
	for _, elbow := range append([]int{s.SuggestedDims()}, s.Elbows...) {
		if elbow > dimension && elbow <= s.DisplayedCount() {
			return elbow
		}
	}
	return s.SuggestedDims()
}

// openInKNN shows the accuracy in dimCount dimensions. For graphs, the dimensions of this plot
// are each graph's singular values, not the principal components of the population.
func (v *spectrumView) openInKNN(focused *app.Spectrum, dimCount int) {
	search := &v.session.Settings().Search
	search.Dims = dimCount
	if focused.Population != nil && search.Features != knn.LowRank {
		search.Features = knn.Spectrum
	}
	v.session.Tab = pane.KNN
}

package knn

import (
	"slices"

	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/tune"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// settingsView lists every combination of metric, scaling, weights and k.
type settingsView struct {
	*state
	// tuning is nil until the first search is complete.
	tuning *app.Tuning
	order  report.TrialOrder
	// trials is the rows of the table.
	trials []tune.Trial
	// selected is the setting under the cursor. The zero value keeps the cursor on the first row.
	selected tune.Setting
}

func (*settingsView) Name() string { return "settings" }

func (*settingsView) Description() string {
	return "Every combination of metric, scaling, vote weights and k. Leave-one-out on the training rows chooses the best, marked ◆. " +
		"The headline scores that choice on rows that took no part in it. The plot shows every k of the selected row and of the best. " +
		"Applying a row sets it for the other views and for predictions."
}

// tuneSettings requests the grid in which each axis that settings has is fixed.
func (s *state) tuneSettings(executor *app.Executor, settings *option.Settings) *app.Tuning {
	options := settings.TuneOptions()
	options.KNN.ShouldClampDims = true // the cursor of the Scree pane can exceed the rank of a fold
	return app.Tune(executor, s.input, options, settings.Permutations)
}

// newTuneInvocation frees the four axes, so that applying a row does not remove the others.
// The Hamming metric stays, because the columns are encoded for it.
func (v *settingsView) newTuneInvocation() option.Invocation {
	invocation := v.newInvocation(option.Tune)
	settings := &invocation.Settings
	settings.Search.K, settings.Scale, settings.Vote.Weights = 0, "", ""
	if settings.Search.Metric != neighbors.Hamming {
		settings.Search.Metric = ""
	}
	return invocation
}

func (v *settingsView) Sync(executor *app.Executor) {
	invocation := v.newTuneInvocation()
	if v.tuning = v.tuneSettings(executor, &invocation.Settings); v.tuning != nil {
		v.trials = report.SortTrials(v.tuning, v.order)
	}
}

func (v *settingsView) Page() pane.Page {
	page, invocation := v.buildPendingPage(), v.newTuneInvocation()
	if v.input != nil && v.tuning != nil {
		page = v.buildPage().WithStatus(v.executor)
		clampDims(&invocation, v.tuning.GetSetup())
	}
	page.Command = invocation
	return page
}

// clampDims lowers the dimension count of invocation to the one in use, which a command requires.
func clampDims(invocation *option.Invocation, setup knn.Setup) {
	invocation.Settings.Search.Dims = min(invocation.Settings.Search.Dims, setup.Dims)
}

func (v *settingsView) buildPage() pane.Page {
	const tableWidth, minSideBySideWidth = 60, 110
	cursor := max(0, slices.IndexFunc(v.trials, func(trial tune.Trial) bool { return trial.Setting == v.selected }))
	selectRow := func(row int) { v.selected = v.trials[pane.ClampIndex(row, len(v.trials))].Setting }
	setOrder := func(order report.TrialOrder) { v.order, v.selected = order, tune.Setting{} }

	table := report.SortedTrialTable(v.tuning, v.trials, v.order)
	table.Cursor, table.OnSelect = &cursor, selectRow
	plot, legend := report.TrialPlot(v.tuning, v.trials[cursor]), report.TuneLegend(v.tuning)
	body := chart.Adaptive(func(width int) chart.Widget {
		if width < minSideBySideWidth {
			return chart.VStack{table, chart.Optional{Widget: legend}}
		}
		return chart.HSplit{Left: table, Right: chart.VStack{chart.Filler(plot), chart.Text{}, legend}, LeftWidth: tableWidth}
	})
	reversed := v.order
	reversed.IsReversed = !reversed.IsReversed
	return pane.Page{
		Main:    chart.VStack{report.TuneHeadline(v.tuning), chart.Text{}, body},
		Content: report.TuneContent(v.tuning, v.trials, plot),
		Bindings: append([]pane.Binding{
			pane.BindKey("enter", "apply", func() { v.applySetting(v.trials[cursor].Setting) }),
			pane.BindVertical("row", func(delta int) { selectRow(cursor + delta) }),
			pane.BindHorizontal("sort by", func(delta int) { setOrder(v.order.MoveColumn(delta)) }),
			pane.BindKey("s", "reverse", func() { setOrder(reversed) }),
		}, v.bindScoring()...),
	}
}

// applySetting makes setting that of the other views, and shows its curve.
func (v *settingsView) applySetting(setting tune.Setting) {
	settings := v.session.Settings()
	settings.Search.Metric, settings.Scale, settings.Vote.Weights, settings.Search.K = setting.Metric, setting.Scale, setting.Weights, setting.K
	v.views.Select(curveViewName)
}

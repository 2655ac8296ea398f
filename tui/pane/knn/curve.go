package knn

import (
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

const curveViewName = "curve"

// curveView draws the score against k.
type curveView struct {
	*state
	pins *pinList
	// currentOutcome is that of the displayed curve and k, and nil while that is computed.
	currentOutcome *knn.Outcome
}

func (*curveView) Name() string { return curveViewName }

func (*curveView) Description() string {
	return "The score on held-out rows for every k, from one search. The suggested k (◆) is the best by leave-one-out on training rows, " +
		"so the test rows have no say in it. Picking the top of the test curve instead would flatter the result. " +
		"The brackets and the dotted band are a 95% interval that allows for groups and cross-validation. " +
		"Every k on the doubled part of the axis scores within the interval of the best, so a peak among them may be noise. " +
		"Chance is the best score without the features. A pinned curve stays, and each new result is tested against it row by row."
}

func (v *curveView) Sync(executor *app.Executor) {
	v.syncSearch(executor)
	v.currentOutcome = app.ComputeOutcome(executor, v.curve.Value, v.session.Settings().Search.K)
	for i, pinned := range *v.pins {
		(*v.pins)[i].comparison = app.ComparePin(executor, pinned.Pin, v.curve.Value, v.currentOutcome)
	}
}

func (v *curveView) Page() pane.Page { return v.buildCurvePage(v.buildPage) }

func (v *curveView) buildPage(curve *app.Curve) pane.Page {
	search := &v.session.Settings().Search
	k := curve.ResolveK(search.K)
	score, isNested := curve.Points[k-1].Score, false
	if search.K == 0 && curve.Tuned != nil {
		score, isNested = curve.Tuned.Score, curve.Tuned.Nested
	}
	headline := report.KNNHeadline(curve.Curve, k, score, isNested, curve.PermutationTest)
	if search.K > k && k < curve.Result.LargestK {
		headline = append(headline, chart.Text{chart.Warn("extending the search to k = " + strconv.Itoa(search.K) + "…")})
	}
	plot := report.CurvePlot(curve, k, v.pins.listCurves(curve))
	table := report.CurveTable(curve.Curve)
	table.Cursor = new(k - 1)
	table.OnSelect = func(row int) { search.K = row + 1 }
	return pane.Page{
		Main: chart.VStack{
			headline, report.PermutationLine(curve.PermutationTest), report.KNNSettingsLine(curve.Result.Setup, curve.Vote), report.BaselineLine(curve.Curve, score),
			report.FitCurvePlot(plot, curve), v.pins.buildLegend(curve), chart.Optional{Widget: report.DiagnosticList(curve.Result.Diagnostics)},
		},
		Side:     chart.VStack{chart.Heading("Every k"), table, v.buildClassScores()},
		Bindings: v.buildBindings(curve),
		Content:  report.CurveContent(curve.Curve, plot),
	}
}

// buildClassScores shows the score of each class, if the side panel has room for all of them.
func (v *curveView) buildClassScores() chart.Widget {
	outcome := v.outcome.Value
	if outcome == nil || len(outcome.Classes) == 0 {
		return chart.VStack{}
	}
	return chart.Filler(untruncated{chart.VStack{chart.Text{}, chart.Heading("Each class"), report.ClassScoreTable(outcome)}})
}

// untruncated is a widget whose minimum height is its preferred one.
type untruncated struct{ chart.Widget }

func (u untruncated) Extent(width int) chart.Extent {
	extent := u.Widget.Extent(width)
	extent.MinHeight = extent.PreferredHeight
	return extent
}

func (v *curveView) buildBindings(curve *app.Curve) []pane.Binding {
	bindings := []pane.Binding{v.bindK()}
	if curve.Result.ScoredRowCount() == curve.Result.TestRows {
		bindings = append(bindings, v.bindPin(curve))
	}
	if len(*v.pins) > 0 {
		bindings = append(bindings, pane.BindKey("u", "unpin all", func() { *v.pins = nil }))
	}
	bindings = append(bindings, pane.BindKey("m", "metric", v.cycleMetric))
	bindings = append(bindings, v.bindScoring()...)
	bindings = append(bindings, v.session.BindOptionCycle("w", "weights", option.KNN, "weights"))
	if search := &v.session.Settings().Search; search.Dims > 0 {
		bindings = append(bindings, pane.BindKey("a", "all dimensions", func() { search.Dims = 0 }))
	}
	return bindings
}

// bindPin binds the key that pins curve, or unpins the curve that has the current settings.
func (v *curveView) bindPin(curve *app.Curve) pane.Binding {
	invocation := v.newInvocation(option.KNN)
	invocation.Settings.Search.K, invocation.Settings.Search.MaxK, invocation.Settings.Permutations = 0, 0, 0
	command := invocation.String()
	if index := v.pins.findPin(command); index >= 0 {
		return pane.BindKey("space", "unpin", func() { *v.pins = slices.Delete(*v.pins, index, index+1) })
	}
	return pane.BindKey("space", "pin", func() {
		if v.currentOutcome != nil {
			v.pins.addPin(app.NewPin(curve, v.currentOutcome), command)
		}
	})
}

// cycleMetric selects the next metric. It skips the one that auto selects for this data, and
// DTW unless the samples are series.
func (v *curveView) cycleMetric() {
	metric := option.Lookup(option.KNN, "metric")
	isRagged := v.input.Ragged != nil
	choices := slices.DeleteFunc(slices.Clone(metric.Choices), func(choice string) bool {
		return choice == "euclidean" && !isRagged || choice == "dtw" && (v.input.Kind != dataset.Series || isRagged)
	})
	metric.Step(v.session.Settings(), choices, 1)
	v.session.Settings().Search.Window = 0 // it is an error under any metric but DTW
}

package knn

import (
	"strconv"

	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// fitView draws the predicted against the true values of a regression.
type fitView struct{ *state }

func (*fitView) Name() string { return "fit" }

func (*fitView) Description() string {
	return "Each scored row's prediction against its true value. A perfect model puts every point on the line."
}

func (v *fitView) Sync(executor *app.Executor) { v.syncSearch(executor) }

func (v *fitView) Page() pane.Page { return v.buildOutcomePage(v.buildPage) }

func (v *fitView) buildPage(curve *knn.Curve, outcome *knn.Outcome) pane.Page {
	plot := report.FitPlot(curve.Result, outcome)
	return pane.Page{
		Main:     chart.VStack{report.OutcomeHeadline(curve, outcome, v.curve.Value.PermutationTest), report.BaselineLine(curve, outcome.Score), plot},
		Bindings: []pane.Binding{v.bindK()},
		Content: &export.Content{
			Title: "Predicted against true at k = " + strconv.Itoa(outcome.K), Figure: plot,
			Table: func() export.Table { return report.ExportPredictions(curve.Result, outcome) },
		},
	}
}

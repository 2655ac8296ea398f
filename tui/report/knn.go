package report

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/sample"
)

// NewKNN returns the output of elbow knn.
func NewKNN(curve *app.Curve, outcome *knn.Outcome) Report {
	const curveTableWidth, minSideBySideWidth = 33, 76
	plot := CurvePlot(curve, outcome.K, nil)
	detail := outcomeDetail(curve.Curve, outcome)
	tables := chart.Adaptive(func(width int) chart.Widget {
		if width < minSideBySideWidth {
			return chart.VStack{CurveTable(curve.Curve), chart.Text{}, detail}
		}
		return chart.HSplit{Left: CurveTable(curve.Curve), Right: detail, LeftWidth: curveTableWidth}
	})
	content := CurveContent(curve.Curve, plot)
	content.Document = KNNDocument(curve, outcome)
	return Report{
		Text: chart.VStack{
			KNNHeadline(curve.Curve, outcome.K, outcome.Score, outcome.Nested, curve.PermutationTest), PermutationLine(curve.PermutationTest),
			KNNSettingsLine(curve.Result.Setup, curve.Vote), BaselineLine(curve.Curve, outcome.Score),
			DiagnosticList(curve.Result.Diagnostics), chart.Text{}, plot, chart.Text{}, tables,
		},
		Content:    content,
		Attachment: PredictionsAttachment(curve.Result, outcome),
	}
}

// outcomeDetail is the fit plot of a regression, or as many classes as fit beside CurveTable.
func outcomeDetail(curve *knn.Curve, outcome *knn.Outcome) chart.Widget {
	if curve.Result.Task == knn.Regress {
		return FitPlot(curve.Result, outcome)
	}
	table := ClassScoreTable(outcome)
	table.RowCount = min(table.RowCount, max(len(curve.Points), knn.DefaultMaxK))
	if omittedCount := len(outcome.Classes) - table.RowCount; omittedCount > 0 {
		return chart.VStack{table, omittedCountLine(omittedCount)}
	}
	return table
}

// ClassScoreTable has the precision, recall and F1 score of each class.
func ClassScoreTable(outcome *knn.Outcome) chart.Table {
	return chart.Table{
		Columns:  []chart.Column{{Title: "class", AlignLeft: true, Shrinkable: true}, {Title: "rows"}, {Title: "precision"}, {Title: "recall"}, {Title: "F1"}},
		RowCount: len(outcome.Classes),
		Row: func(i int) []chart.Span {
			class := outcome.Classes[i]
			return []chart.Span{
				chart.Plain(class.Name), chart.Plain(format.Count(class.Support)),
				chart.Plain(format.Percent(class.Precision, 1)), chart.Plain(format.Percent(class.Recall, 1)), chart.Plain(format.Fixed(class.F1, 3)),
			}
		},
	}
}

// ListClassNames returns the name of each class of outcome.
func ListClassNames(outcome *knn.Outcome) []string {
	names := make([]string, len(outcome.Classes))
	for i, class := range outcome.Classes {
		names[i] = class.Name
	}
	return names
}

// FitPlot draws the predicted against the true values of a regression.
func FitPlot(search *knn.SearchResult, outcome *knn.Outcome) chart.Plot {
	const maxPoints = 4000
	points := &chart.Scatter{}
	stride := 1 + len(outcome.Predictions)/maxPoints
	for i := 0; i < len(outcome.Predictions); i += stride {
		points.X = append(points.X, outcome.Predictions[i].Value)
		points.Y = append(points.Y, outcome.Predictions[i].Estimate)
	}
	diagonal := []float64{slices.Min(points.X), slices.Max(points.X)}
	return chart.Plot{
		X: chart.Axis{Name: "true " + search.Label}, Y: chart.Axis{Name: "predicted"}, Scatter: points,
		Curves: []chart.Curve{{Name: "perfect", X: diagonal, Y: diagonal, IsMuted: true}},
	}
}

// FormatPrediction returns the true and the predicted label of prediction as text.
func FormatPrediction(search *knn.SearchResult, prediction knn.Prediction) (truth, predicted string) {
	if search.Task == knn.Regress {
		return format.Number(prediction.Value, 4), format.Number(prediction.Estimate, 4)
	}
	_, test := search.Datasets()
	return test.Labels.Classes[prediction.Truth], test.Labels.Classes[prediction.Predicted]
}

// ExportPredictions has a row for each prediction of outcome.
func ExportPredictions(search *knn.SearchResult, outcome *knn.Outcome) export.Table {
	_, test := search.Datasets()
	return export.Table{Columns: []string{"row", "name", "true", "predicted"}, RowCount: len(outcome.Predictions), Row: func(i int) []any {
		prediction := outcome.Predictions[i]
		row := int(prediction.Row)
		var truth, predicted any = prediction.Value, prediction.Estimate
		if search.Task != knn.Regress {
			truth, predicted = FormatPrediction(search, prediction)
		}
		return []any{test.SourceRow(row), cmp.Or(sample.GetName(test, row), "#"+strconv.Itoa(test.SourceRow(row))), truth, predicted}
	}}
}

// PredictionsAttachment saves ExportPredictions as CSV.
func PredictionsAttachment(search *knn.SearchResult, outcome *knn.Outcome) *Attachment {
	content := export.Content{Table: func() export.Table { return ExportPredictions(search, outcome) }}
	return &Attachment{
		Name: "predictions", Description: "the prediction for each scored row", Format: export.CSV,
		Write: func(_ context.Context, w io.Writer) error { return content.Write(w, export.CSV) },
	}
}

package knn

import (
	"context"
	"io"
	"strings"

	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// predictionsView previews the labels of a new file, or of the unlabeled rows of the open data set.
type predictionsView struct {
	*state
	// newPath is the file to label, or "" for the unlabeled rows.
	newPath string
	// predictions has a nil Source if there is nothing to label.
	predictions report.Predictions
	// summary is nil until every row is predicted.
	summary     *app.PredictionSummary
	selectedRow int
}

func (*predictionsView) Name() string { return "predictions" }

func (*predictionsView) Description() string {
	return "The predicted label of each row of a new file, of an unlabelled test part, or of the rows with a blank label. " +
		"The settings that you have applied or changed are kept, and the others are tuned. Vote share is the part of the vote that the prediction has. " +
		"A large nearest distance marks a row that is unlike every training row. The export has all rows."
}

func (v *predictionsView) Sync(executor *app.Executor) {
	settings := v.getApplicableSettings()
	v.predictions, v.summary = report.Predictions{}, nil
	if v.newPath != "" {
		v.predictions.Source = app.NewFileSource(v.input, v.newPath, settings.LoadOptions())
	} else if v.predictions.Source = app.FindUnlabeledRows(v.input); v.predictions.Source == nil {
		return
	}
	v.predictions.Model = app.FitModel(executor, v.tuneSettings(executor, settings))
	if v.summary = app.Predict(executor, v.predictions.Model, v.predictions.Source); v.summary != nil {
		v.selectedRow = pane.ClampIndex(v.selectedRow, len(v.summary.FirstBatch.Estimates))
	}
}

func (v *predictionsView) Page() pane.Page {
	invocation := v.newInvocation(option.Predict)
	if v.newPath != "" {
		invocation.Paths = append(invocation.Paths, v.newPath)
	}
	var page pane.Page
	switch {
	case v.input == nil || v.input.Labels == nil:
		page = v.buildPendingPage()
	case v.predictions.Source == nil:
		page.Main = chart.VStack{
			chart.Text{chart.Strong("Every row of " + v.input.Name + " has a label.")},
			chart.Text{chart.Plain("Press n to name a file with the same columns, and its rows get a prediction.")},
		}
	case v.summary == nil:
		page = pane.NewPendingPage(format.SelectText(v.predictions.Model == nil, "Tuning", "Predicting"), v.executor.Err())
	default:
		page = v.buildPage().WithStatus(v.executor)
		clampDims(&invocation, v.predictions.Model.Tuning.GetSetup())
	}
	page.Command = invocation
	page.Bindings = append([]pane.Binding{pane.BindKey("n", "new file", v.promptForPath)}, page.Bindings...)
	return page
}

func (v *predictionsView) promptForPath() {
	v.session.Prompt = &pane.Prompt{Label: "file to predict", InitialText: v.newPath, OnSubmit: func(text string) error {
		v.newPath, v.selectedRow = pane.ExpandHome(strings.TrimSpace(text)), 0
		return nil
	}}
}

func (v *predictionsView) buildPage() pane.Page {
	const minDistributionWidth, minSideBySideWidth = 44, 100
	predictions, summary := v.predictions, v.summary
	table, distribution := predictions.PreviewTable(summary), predictions.DistributionTable(summary)
	table.Cursor = &v.selectedRow
	preview := chart.VStack{table}
	if table.RowCount < summary.RowCount {
		preview = append(preview, chart.Text{chart.Muted("These are the first " + format.Count(table.RowCount) + " rows. Press e to save all.")})
	}
	body := chart.Adaptive(func(width int) chart.Widget {
		if width < minSideBySideWidth {
			return preview
		}
		return chart.HSplit{Left: distribution, Right: preview, LeftWidth: max(minDistributionWidth, width/3)}
	})
	content := predictions.DistributionContent(summary)
	content.Document = func(w io.Writer) error {
		_, err := predictions.Write(context.Background(), report.PredictionSinks{JSON: []io.Writer{w}})
		return err
	}
	return pane.Page{
		Main: chart.VStack{predictions.Headline(summary), chart.Text{}, body}, Content: content, Attachment: predictions.Attachment(),
		Bindings: []pane.Binding{pane.BindVertical("row", pane.CursorMover(&v.selectedRow, table.RowCount))},
	}
}

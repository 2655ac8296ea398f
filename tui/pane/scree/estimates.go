package scree

import (
	"math"

	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// estimatesView is the table of dimension estimates.
type estimatesView struct {
	*state
	group          *pane.ViewGroup
	estimatorIndex int
}

func (*estimatesView) Name() string { return "estimates" }

func (*estimatesView) Description() string {
	return "Other estimates of the number of dimensions. All but the last two count straight directions. " +
		"TwoNN and Levina-Bickel follow curved surfaces, so they are often far smaller."
}

func (*estimatesView) Sync(*app.Executor) {}

func (v *estimatesView) Page() pane.Page {
	const namesAndDescriptionsWidth, widthPerSpectrum = 64, 14
	spectra, estimators := v.spectra, report.ListEstimators()
	selected := estimators[v.estimatorIndex]
	body := chart.Adaptive(func(width int) chart.Widget {
		fitsDescriptions := width >= namesAndDescriptionsWidth+widthPerSpectrum*len(spectra)
		table := report.EstimateTable(spectra, fitsDescriptions)
		table.Cursor = &v.estimatorIndex
		if fitsDescriptions {
			return table
		}
		return chart.VStack{table, chart.Text{}, chart.Text{chart.Strong(selected.Name + ": "), chart.Plain(selected.Description + ".")}}
	})
	page := pane.Page{
		Main:     chart.VStack{report.ScreeHeadline(spectra), chart.Text{}, body},
		Bindings: []pane.Binding{pane.BindVertical("estimate", pane.CursorMover(&v.estimatorIndex, len(estimators)))},
		Content: &export.Content{
			Title: "Estimates of the dimension", Document: report.ScreeDocument(spectra),
			Table: func() export.Table { return exportEstimates(spectra) },
		},
	}
	if estimate := selected.GetValue(v.getFocused()); estimate >= 1 {
		page.Bindings = append(page.Bindings, pane.BindKey("enter", "show on the plot", func() {
			v.cursor = int(math.Round(estimate))
			v.group.Select(plotViewName)
		}))
	}
	return page
}

func exportEstimates(spectra []*app.Spectrum) export.Table {
	var rows [][]any
	for _, s := range spectra {
		for _, estimator := range report.ListEstimators() {
			rows = append(rows, []any{s.Name, estimator.Name, estimator.GetValue(s)})
		}
	}
	return export.NewTable([]string{"dataset", "estimate", "dimensions"}, rows)
}

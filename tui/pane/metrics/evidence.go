package metrics

import (
	"slices"

	"elbow/analysis/metrics"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

const evidenceViewName = "evidence"

// topic is a page of the evidence view.
type topic struct {
	// key is a metric, overlayKey or detectorKey. Any other value selects the first topic.
	key metrics.Key
	// plotIndex selects a plot of a metric, modulo their count.
	plotIndex int
}

// The topics that are not metrics.
const (
	overlayKey  metrics.Key = "overlay"
	detectorKey metrics.Key = "detector"
)

// evidenceView shows the overlay, the detector or the plots of a metric, for one candidate.
type evidenceView struct{ *state }

func (*evidenceView) Name() string { return evidenceViewName }

func (*evidenceView) Description() string {
	return "The real and the synthetic rows on the real principal components, the columns that a learned detector uses, " +
		"and what each metric measures, with the plots behind its value."
}

func (*evidenceView) Sync(*app.Executor) {}

func (v *evidenceView) listTopicKeys() (keys []metrics.Key) {
	if v.getCandidate().Overlay != nil {
		keys = append(keys, overlayKey)
	}
	if v.getCandidate().Detector != nil {
		keys = append(keys, detectorKey)
	}
	for _, row := range report.ListShownRows(v.table) {
		keys = append(keys, row.Key)
	}
	return keys
}

func (v *evidenceView) Page() pane.Page {
	keys := v.listTopicKeys()
	index := max(0, slices.Index(keys, v.topic.key))
	var page pane.Page
	switch keys[index] {
	case overlayKey:
		page = v.buildOverlayPage()
	case detectorKey:
		page = v.buildDetectorPage()
	default:
		page = v.buildMetricPage(v.table.Row(keys[index]))
	}
	moveCursor := pane.BindVertical("topic "+format.Count(index+1)+" of "+format.Count(len(keys)), func(delta int) {
		v.topic = topic{key: keys[pane.ClampIndex(index+delta, len(keys))]}
	})
	page.Bindings = slices.Concat([]pane.Binding{moveCursor}, v.bindCandidateCursor(), page.Bindings)
	return page
}

func (v *evidenceView) buildOverlayPage() pane.Page {
	const title = "Rows on the real principal components"
	plot := report.OverlayPlot(v.getCandidate().Overlay)
	points := plot.Scatter
	page := pane.Page{
		Main: chart.VStack{v.buildHeadline(chart.Text{chart.Accent(title)}), plot},
		Content: &export.Content{Title: title, Figure: plot, Table: func() export.Table {
			return export.Table{Columns: []string{"set", "pc1", "pc2"}, RowCount: len(points.X), Row: func(i int) []any {
				return []any{points.Names[points.Class[i]], points.X[i], points.Y[i]}
			}}
		}},
	}
	if v.getCandidate().Detector != nil {
		page.Side = append(chart.VStack{chart.Heading(v.formatDetectorTitle())}, v.buildDetectorPage().Main[1:]...)
	}
	return page
}

func (v *evidenceView) formatDetectorTitle() string {
	return "Learned detector: AUC " + report.FormatMetric(v.getCandidate().Detector.AUC)
}

func (v *evidenceView) buildDetectorPage() pane.Page {
	result := v.getCandidate().Detector
	page := pane.Page{Main: chart.VStack{
		v.buildHeadline(chart.Text{chart.Accent(v.formatDetectorTitle())}),
		chart.Text{chart.Plain("Boosted trees learn to tell synthetic rows from real ones, and are scored on rows that they did not see. 0.5 is chance and 1 is certainty. Copies of real rows push it below 0.5.")},
		chart.Text{},
	}}
	if !result.IsProblem {
		page.Main = append(page.Main, chart.Text{chart.Muted("They find no difference that matters, so they single out no column.")})
		return page
	}
	plot := metrics.Plot{Title: "The columns that the trees use", XName: "column", YName: "share of gain", Ticks: []string{}, Lines: []metrics.Line{{}}}
	for i, column := range result.Columns {
		plot.X = append(plot.X, float64(i+1))
		plot.Ticks = append(plot.Ticks, column.Name)
		plot.Lines[0].Y = append(plot.Lines[0].Y, column.Share)
	}
	page.Main, page.Content = append(page.Main, buildTitledPlot(plot)), newPlotContent(plot)
	return page
}

func (v *evidenceView) buildMetricPage(row *metrics.Row) pane.Page {
	const mainWidth = 90
	cell := row.Cells[v.getCandidateIndex()]
	headline := v.buildHeadline(
		chart.Text{chart.Accent(row.Title + " " + report.FormatExactCell(cell))},
		chart.Text{chart.Muted("baseline " + report.FormatExactCell(row.Baseline))},
		chart.Text{chart.Muted("better: " + string(row.Better))},
	)
	page := pane.Page{Main: chart.VStack{headline, chart.Text{chart.Plain(row.Explanation)}}}
	if cell.State == metrics.Skipped {
		page.Main = append(page.Main, chart.Text{}, describeSkip(cell))
	}
	count := countEvidence(cell)
	if count == 0 {
		return page
	}
	index := v.topic.plotIndex % count
	page.Main = append(page.Main, buildEvidence(cell, index))
	if count > 1 {
		page.Side = buildEvidence(cell, (index+1)%count)
		page.MainWidth = mainWidth
		page.Bindings = append(page.Bindings, pane.BindKey("n", "next of "+format.CountWithNoun(count, "plot"), func() { v.topic.plotIndex = index + 1 }))
	}
	if index < len(cell.Evidence.Plots) {
		page.Content = newPlotContent(cell.Evidence.Plots[index])
	}
	return page
}

// countEvidence counts the plots of cell and its closest pair.
func countEvidence(cell metrics.Cell) int {
	if cell.Evidence.Pair != nil {
		return len(cell.Evidence.Plots) + 1
	}
	return len(cell.Evidence.Plots)
}

// buildEvidence draws the plot of cell at index, or the closest pair if index is past the plots.
func buildEvidence(cell metrics.Cell, index int) chart.Widget {
	if index < len(cell.Evidence.Plots) {
		return buildTitledPlot(cell.Evidence.Plots[index])
	}
	pair := cell.Evidence.Pair
	samples := []sample.Sample{
		{Dataset: pair.Real, Row: pair.RealRow, Caption: chart.Plain("real " + sample.RowName(pair.Real, pair.RealRow))},
		{Dataset: pair.Synthetic, Row: pair.SyntheticRow, Caption: chart.Plain("synthetic " + sample.RowName(pair.Synthetic, pair.SyntheticRow))},
	}
	return chart.VStack{chart.Heading("The closest pair, " + format.Number(pair.Distance, 3) + " apart"), buildRowComparison(samples, 0)}
}

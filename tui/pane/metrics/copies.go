package metrics

import (
	"fmt"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
	"elbow/tui/theme"
)

// copiesView shows each suspect row of one candidate beside the real row that it resembles.
type copiesView struct {
	*state
	cursor int
	// offset is the first column of a table, or the channel of a series.
	offset int
}

func (*copiesView) Name() string { return "copies" }

func (*copiesView) Description() string {
	return "Each synthetic row that resembles a real one, beside that row. Rows count from 0 in their files, and = marks the cells that agree. " +
		"A leak is a match that chance does not explain. Other matches are common when columns are few or discrete."
}

func (v *copiesView) Sync(*app.Executor) {
	v.cursor = pane.ClampIndex(v.cursor, len(v.getCandidate().Copies))
	v.offset %= max(1, sample.ScrollWidth(v.table.RealDataset))
}

func (v *copiesView) Page() pane.Page {
	const listMargin, columnsPerPage = 1, 10
	candidate := v.getCandidate()
	if len(candidate.Copies) == 0 {
		return v.buildAbsentPage("No row resembles a real row closely enough to be listed.")
	}
	entry := candidate.Copies[v.cursor]
	samples := []sample.Sample{
		report.RealSeries:      {Dataset: v.table.RealDataset, Row: entry.RealIndex, Caption: chart.Plain("real " + sample.FormatRow(entry.RealRow))},
		report.SyntheticSeries: {Dataset: candidate.Dataset, Row: entry.Index, Caption: chart.Plain("synthetic " + sample.FormatRow(entry.Row))},
	}
	rows := buildRowComparison(samples, v.offset)
	if plot, isPlot := rows.(chart.Plot); isPlot {
		shiftCurve(&plot.Curves[report.SyntheticSeries], entry.Shift)
	}
	details := chart.VStack{chart.Heading(describeCopy(entry)), rows}
	page := pane.Page{
		Main: chart.VStack{
			v.buildHeadline(formatCopyCounts(candidate)), chart.Text{},
			chart.Adaptive(func(width int) chart.Widget {
				list := v.buildList(candidate.Copies, width)
				return chart.HSplit{Left: list, Right: details, LeftWidth: measureNearCursor(list) + listMargin}
			}),
		},
		Content: &export.Content{
			Title: "Suspect rows of " + candidate.Name,
			Table: func() export.Table { return report.ExportCopies(v.table, candidate, candidate.Copies) },
		},
		Bindings: append([]pane.Binding{pane.BindVertical("row", pane.CursorMover(&v.cursor, len(candidate.Copies)))}, v.bindCandidateCursor()...),
	}
	step, description := columnsPerPage, "more columns"
	if v.table.RealDataset.Kind == dataset.Series {
		step, description = 1, "next channel"
	}
	if width := sample.ScrollWidth(v.table.RealDataset); width > step {
		page.Bindings = append(page.Bindings, pane.BindKey("f", description, func() {
			v.offset += step
			if v.offset >= width {
				v.offset = 0
			}
		}))
	}
	return page
}

// shiftCurve moves curve to the right by stepCount.
func shiftCurve(curve *chart.Curve, stepCount int) {
	shifted := make([]float64, len(curve.Y))
	for i := range shifted {
		shifted[i] = curve.XAt(i) + float64(stepCount)
	}
	curve.X = shifted
}

func formatCopyCounts(candidate *metrics.Candidate) chart.Text {
	leakCount := report.CountLeaks(candidate.Copies)
	text := chart.Text{chart.Accent(format.Count(leakCount) + " of " + format.CountWithNoun(candidate.Rows, "row") + " leaked")}
	if otherCount := len(candidate.Copies) - leakCount; otherCount > 0 {
		text = append(text, chart.Muted(", "+format.Count(otherCount)+" may match by chance"))
	}
	return text
}

// buildList has as many columns as leave room for the two rows on a page of pageWidth.
func (v *copiesView) buildList(copies []metrics.Copy, pageWidth int) chart.Table {
	columns := []chart.Column{{Title: "row"}, {AlignLeft: true}, {Title: "match", AlignLeft: true}, {Title: "real row"}, {Title: "distance"}}
	const minWidthForMatch, minWidthForAll = 76, 110
	switch {
	case pageWidth < minWidthForMatch:
		columns = columns[:2]
	case pageWidth < minWidthForAll:
		columns = columns[:3]
	}
	return chart.Table{
		Columns: columns, RowCount: len(copies), Cursor: &v.cursor,
		Row: func(i int) []chart.Span {
			entry := copies[i]
			return []chart.Span{
				chart.Plain(strconv.Itoa(entry.Row)), chart.Warn(format.SelectText(entry.IsLeak, "leak", "")), chart.Plain(string(entry.Kind)),
				chart.Plain(strconv.Itoa(entry.RealRow)), chart.Plain(report.FormatMetric(entry.Distance)),
			}[:len(columns)]
		},
	}
}

func describeCopy(entry metrics.Copy) string {
	switch entry.Kind {
	case metrics.ExactCopy:
		return "The same features"
	case metrics.VerbatimValue:
		return "The same " + entry.Column
	case metrics.ShiftedCopy:
		return fmt.Sprintf("%s apart, drawn with its shift of %d", format.Number(entry.Distance, 3), entry.Shift)
	default:
		return format.Number(entry.Distance, 3) + " apart"
	}
}

// buildRowComparison draws a real and a synthetic sample. A table gets a line for each source
// column from offset.
func buildRowComparison(samples []sample.Sample, offset int) chart.Widget {
	if samples[0].Dataset.Kind != dataset.Table {
		return sample.NewWidget(samples, offset)
	}
	wide := sample.NewTable(len(samples), func(i int) sample.Sample { return samples[i] }, offset)
	realCells, syntheticCells := wide.Row(report.RealSeries), wide.Row(report.SyntheticSeries)
	return chart.Table{
		Columns: []chart.Column{
			{AlignLeft: true, Shrinkable: true}, {Title: realCells[0].Text, AlignLeft: true, Shrinkable: true},
			{}, {Title: syntheticCells[0].Text, AlignLeft: true, Shrinkable: true},
		},
		RowCount: len(wide.Columns) - 1,
		Row: func(i int) []chart.Span {
			realText, syntheticText := realCells[i+1].Text, syntheticCells[i+1].Text
			return []chart.Span{
				chart.Muted(wide.Columns[i+1].Title), {Text: realText, Style: theme.Series(report.RealSeries)},
				chart.Strong(format.SelectText(realText == syntheticText, "=", "")), {Text: syntheticText, Style: theme.Series(report.SyntheticSeries)},
			}
		},
	}
}

package metrics

import (
	"math"
	"slices"
	"strconv"

	"elbow/analysis/metrics"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// tableView shows the verdicts, and every metric of every candidate.
type tableView struct {
	*state
	// selectedKey is the metric under the cursor. If the table lacks it, the cursor is on the first.
	selectedKey metrics.Key
	// isDetailsOpen replaces the table with all verdicts and the notes.
	isDetailsOpen bool
	scrollOffset  int
}

func (*tableView) Name() string { return "table" }

func (*tableView) Description() string {
	return "The candidates from best (#1) to worst, with their verdicts. Each metric stands beside its baseline, which is what real data scores. " +
		"↑ means that higher is better, ↓ lower, and ≈ nearest the baseline."
}

func (*tableView) Sync(*app.Executor) {}

func (v *tableView) Page() pane.Page {
	const minMainWidth, tableMargin = 96, 8
	if v.isDetailsOpen {
		return v.buildDetailsPage()
	}
	rows := report.ListShownRows(v.table)
	rowIndex := max(0, slices.IndexFunc(rows, func(row metrics.Row) bool { return row.Key == v.selectedKey }))
	row := rows[rowIndex]
	cell := row.Cells[v.getCandidateIndex()]
	table := chart.Adaptive(func(width int) chart.Widget { return v.buildTable(row.Key, width) })
	main := chart.VStack{verdictPanel{report.VerdictList(v.table, v.order), v.position}, report.ComparisonWarnings(v.table)}
	if v.table.Training != nil {
		main = append(main, chart.VSplit{Top: table, Bottom: buildTitledPlot(*v.table.Training)})
	} else {
		main = append(main, chart.Text{}, table)
	}
	caption := chart.Text{chart.Muted(row.Explanation)}
	side := chart.VStack{chart.Heading(row.Title), chart.Text{chart.Plain(row.Explanation)}, chart.Text{}}
	if cell.State == metrics.Skipped {
		caption = describeSkip(cell)
		side = append(side, caption)
	} else if countEvidence(cell) > 0 {
		side = append(side, buildEvidence(cell, 0))
	}
	moveCursor := pane.BindVertical("metric", func(delta int) { v.selectedKey = rows[pane.ClampIndex(rowIndex+delta, len(rows))].Key })
	return pane.Page{
		Main:       append(slices.Clip(main), chart.Filler(chart.VStack{chart.Text{}, report.ComparisonNotes(v.table), v.buildWorstColumns()})),
		NarrowMain: append(slices.Clip(main), buildCaption(caption), chart.Filler(v.buildWorstColumns())),
		Side:       side, MainWidth: max(minMainWidth, v.buildTable(row.Key, math.MaxInt).Width()+tableMargin),
		MinMainWidth: v.buildTable(row.Key, 0).Width(),
		Bindings: slices.Concat([]pane.Binding{moveCursor}, v.bindCandidateCursor(), []pane.Binding{
			pane.BindKey("enter", "evidence", func() {
				v.topic = topic{key: row.Key}
				v.views.Select(evidenceViewName)
			}),
			bindDetails("d", "details", &v.isDetailsOpen),
			pane.BindKey("s", "sort", func() { v.toggleSort(row.Key) }),
		}),
	}
}

func (v *tableView) buildDetailsPage() pane.Page {
	content := chart.VStack{
		report.VerdictList(v.table, v.order), report.ComparisonWarnings(v.table), chart.Text{},
		chart.Heading("Method"), report.ComparisonNotes(v.table),
	}
	return pane.Page{
		Main: chart.VStack{chart.Viewport{Widget: content, Offset: v.scrollOffset}}, ScrollOffset: &v.scrollOffset,
		Bindings: []pane.Binding{bindDetails("d", "", &v.isDetailsOpen)},
	}
}

// buildCaption truncates text on a screen too small to spare it a second line.
func buildCaption(text chart.Text) chart.Adaptive {
	const minWrappedWidth = 100
	return func(width int) chart.Widget {
		if width < minWrappedWidth {
			return chart.TruncatedText(text)
		}
		return text
	}
}

func describeSkip(cell metrics.Cell) chart.Text {
	return chart.Text{chart.Warn("skipped: " + option.FormatDiagnostic(cell.Reason))}
}

// buildWorstColumns lists the columns of the selected candidate, if there are rows to spare.
func (v *tableView) buildWorstColumns() chart.Widget {
	candidate := v.getCandidate()
	if len(candidate.Columns) == 0 {
		return chart.VStack{}
	}
	return chart.Optional{Widget: chart.VStack{chart.Text{}, chart.Heading("The columns of " + candidate.Name + ", worst first"), buildColumnTable(candidate.Columns)}}
}

// buildTable titles the candidates by their ranks alone if their names do not fit in maxWidth.
func (v *tableView) buildTable(selectedKey metrics.Key, maxWidth int) chart.Table {
	const cursorWidth = 3 // the indent of the rows, and the marker before the selected title
	table, keys := report.MetricTable(v.table, v.order)
	if table.Width()+cursorWidth > maxWidth {
		for position, index := range v.order {
			if rank := v.table.Candidates[index].Rank; rank > 0 {
				table.Columns[table.FrozenColumns+position].Title = "#" + strconv.Itoa(rank)
			}
		}
	}
	table.Cursor = new(slices.Index(keys, selectedKey))
	table.OnSelect = func(line int) { v.selectedKey = keys[line] }
	selected := &table.Columns[table.FrozenColumns+v.position]
	selected.Selected = true
	selected.Title = "▸" + selected.Title
	return table
}

// toggleSort sorts the candidates by key, or by rank if they are sorted by key.
func (v *tableView) toggleSort(key metrics.Key) {
	if v.sortKey == key {
		key = ""
	}
	v.sortKey = key
	v.position = 0
}

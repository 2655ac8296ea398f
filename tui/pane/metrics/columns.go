package metrics

import (
	"strings"

	"elbow/analysis/metrics/columns"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// columnsView ranks the source columns of one candidate.
type columnsView struct {
	*state
	cursor int
	// isPlotOpen replaces the list with the distributions of the selected column.
	isPlotOpen bool
}

func (*columnsView) Name() string { return "columns" }

func (*columnsView) Description() string {
	return "Every column or channel, worst first. The distance is Kolmogorov-Smirnov (KS) for numbers and dates, total variation for categories, " +
		"and the share copied verbatim for text. The baseline is the distance between two real samples. Outside is the share beyond the real range."
}

func (v *columnsView) Sync(*app.Executor) {
	v.cursor = pane.ClampIndex(v.cursor, len(v.getCandidate().Columns))
}

func (v *columnsView) Page() pane.Page {
	const mainWidth = 100
	results := v.getCandidate().Columns
	if len(results) == 0 {
		return v.buildAbsentPage("There are too few rows to compare the columns.")
	}
	column := &results[v.cursor]
	details := chart.VStack{chart.Heading(column.Name), describeColumn(column), chart.Text{}, buildDistribution(column)}
	page := pane.Page{
		Content:  &export.Content{Title: "Columns of " + v.getCandidate().Name, Table: func() export.Table { return exportColumns(results) }},
		Bindings: append([]pane.Binding{pane.BindVertical("column", pane.CursorMover(&v.cursor, len(results)))}, v.bindCandidateCursor()...),
	}
	page.Bindings = append(page.Bindings, bindDetails("enter", "draw", &v.isPlotOpen))
	problemCount := 0
	for problemCount < len(results) && len(results[problemCount].Problems) > 0 {
		problemCount++
	}
	headline := v.buildHeadline(formatProblemCount(problemCount, len(results), "column"))
	if v.isPlotOpen {
		page.Main = chart.VStack{headline, details}
		page.Content = &export.Content{Title: column.Name, Table: func() export.Table { return exportHistogram(column.Histogram) }}
		if plot, ok := report.HistogramPlot(column); ok {
			page.Content.Figure = plot
		}
		return page
	}
	list := buildColumnTable(results)
	list.Cursor = &v.cursor
	page.Main, page.Side, page.MainWidth = chart.VStack{headline, chart.Text{}, list}, details, mainWidth
	page.NarrowMain = chart.VStack{headline, chart.Text{}, list, chart.Text{}, chart.Heading(column.Name), describeColumn(column), chart.Filler(buildDistribution(column))}
	return page
}

func buildColumnTable(results []columns.Result) chart.Table {
	return chart.Table{
		Columns: []chart.Column{
			{Title: "column", AlignLeft: true, Shrinkable: true}, {Title: "distance"}, {Title: "baseline"},
			{Title: "missing"}, {Title: "outside"}, {Title: "problem", IsProse: true, Shrinkable: true},
		},
		RowCount: len(results),
		Row: func(i int) []chart.Span {
			column := &results[i]
			return []chart.Span{
				chart.Plain(column.Name), chart.Plain(report.FormatMetric(column.Distance)), chart.Muted(report.FormatMetric(column.Baseline)),
				formatShare(column.MissingRate), formatShare(column.OutOfRangeShare), chart.Warn(report.FormatProblems(column)),
			}
		},
	}
}

// formatShare mutes a share of 0.
func formatShare(share float64) chart.Span {
	if share == 0 {
		return chart.Muted(format.Percent(0, 1))
	}
	return chart.Plain(format.Percent(share, 1))
}

// describeColumn lists the problems of column and its differences from the real column.
func describeColumn(column *columns.Result) chart.KeyValueList {
	const maxCategories = 6
	var facts chart.KeyValueList
	for _, problem := range column.Problems {
		facts = append(facts, chart.KeyValue{Name: "problem", Value: chart.Text{chart.Warn(problem.Message)}})
	}
	facts.Add(column.Kind.Statistic(), report.FormatMetric(column.Distance)+" (baseline: "+report.FormatMetric(column.Baseline)+")")
	if len(column.Histogram.Centers) > 0 {
		formatRange := func(r columns.Range) string {
			return columns.FormatValue(column.Kind, r.Min) + " to " + columns.FormatValue(column.Kind, r.Max)
		}
		facts.Add("range", formatRange(column.Range)+" (real data: "+formatRange(column.RealRange)+")")
	}
	if column.MissingRate > 0 || column.RealMissingRate > 0 {
		facts.Add("missing", format.Percent(column.MissingRate, 1)+" (real data: "+format.Percent(column.RealMissingRate, 1)+")")
	}
	facts.Add("lost", report.JoinFirst(column.LostCategories, maxCategories))
	facts.Add("invented", report.JoinFirst(column.InventedCategories, maxCategories))
	return facts
}

// buildDistribution draws the real and the synthetic values of column, as curves or as bars.
func buildDistribution(column *columns.Result) chart.Widget {
	const maxLabelWidth, maxBarWidth = 18, 30
	// reservedWidth is that of the two columns of shares, and of the gaps between all columns.
	const reservedWidth = len("100.0%") + len("synthetic") + 4*2
	if plot, ok := report.HistogramPlot(column); ok {
		return plot
	}
	bars := report.ListHistogramBars(column)
	if len(bars) == 0 {
		return chart.VStack{}
	}
	maxShare := report.FindMaxShare(bars)
	labelWidth := 0
	for _, bar := range bars {
		labelWidth = max(labelWidth, min(chart.TextWidth(bar.Label), maxLabelWidth))
	}
	return chart.Adaptive(func(width int) chart.Widget {
		barWidth := max(1, min((width-labelWidth-reservedWidth)/2, maxBarWidth))
		return chart.Table{
			Columns:  []chart.Column{{AlignLeft: true}, {Title: "real"}, {AlignLeft: true}, {Title: "synthetic"}, {AlignLeft: true}},
			RowCount: len(bars),
			Row: func(i int) []chart.Span {
				bar := bars[i]
				return []chart.Span{
					chart.Plain(chart.TruncateMiddle(bar.Label, maxLabelWidth)),
					formatShare(bar.Real), {Text: chart.FormatBar(bar.Real/maxShare, barWidth), Style: theme.Series(report.RealSeries)},
					formatShare(bar.Synthetic), {Text: chart.FormatBar(bar.Synthetic/maxShare, barWidth), Style: theme.Series(report.SyntheticSeries)},
				}
			},
		}
	})
}

func exportColumns(results []columns.Result) export.Table {
	return export.Table{
		Columns: []string{
			"name", "statistic", "distance", "baseline", "p_value", "missing_rate", "real_missing_rate", "out_of_range",
			"lost_categories", "invented_categories", "problems",
		},
		RowCount: len(results),
		Row: func(i int) []any {
			column := &results[i]
			return []any{
				column.Name, column.Kind.Statistic(), column.Distance, column.Baseline, column.PValue,
				column.MissingRate, column.RealMissingRate, column.OutOfRangeShare,
				strings.Join(column.LostCategories, "; "), strings.Join(column.InventedCategories, "; "), report.FormatProblems(column),
			}
		},
	}
}

func exportHistogram(histogram columns.Histogram) export.Table {
	return export.Table{Columns: []string{"value", "real", "synthetic"}, RowCount: len(histogram.Labels), Row: func(i int) []any {
		return []any{histogram.Labels[i], histogram.Real[i], histogram.Synthetic[i]}
	}}
}

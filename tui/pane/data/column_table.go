package data

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/report"
	"elbow/tui/sample"
	"elbow/tui/theme"
)

// histogramWidth is the maximum number of bins.
const histogramWidth = 10

// columnTable formats the source columns of a data set.
type columnTable struct {
	data     *dataset.Dataset
	columns  []dataset.Column
	evidence map[string]string
	// summaries and histograms are nil while they are computed.
	summaries  []dataset.ColumnSummary
	histograms []dataset.Histogram
}

func newColumnTable(data *dataset.Dataset) *columnTable {
	table := &columnTable{data: data, evidence: report.IndexEvidence(&data.LoadInfo)}
	if data.Schema != nil {
		table.columns = data.Schema.Columns
	}
	return table
}

// buildWidget omits the reasons on a narrow screen. buildColumnLine has the selected one.
func (t *columnTable) buildWidget(cursor *int) chart.Widget {
	const minWidthWithReasons, maxNameWidth = 76, 32
	columns := []chart.Column{
		{Title: "column", AlignLeft: true, Shrinkable: true}, {Title: "type", AlignLeft: true}, {Title: "role   ", AlignLeft: true},
		{Title: "missing"}, {Title: "histogram ", AlignLeft: true}, {Title: "reason", IsProse: true, Shrinkable: true},
	}
	return chart.Adaptive(func(width int) chart.Widget {
		count := len(columns)
		if width < minWidthWithReasons {
			count--
		}
		return chart.Table{Columns: columns[:count], RowCount: len(t.columns), Cursor: cursor, Row: func(i int) []chart.Span {
			column := &t.columns[i]
			return []chart.Span{
				chart.Plain(chart.TruncateMiddle(column.Name, maxNameWidth)), chart.Muted(string(column.Type)), formatRole(column.Role),
				t.formatMissingCount(i), t.formatHistogram(i), chart.Muted(t.describeReason(i)),
			}[:count]
		}}
	})
}

func formatRole(role dataset.Role) chart.Span {
	styles := map[dataset.Role]theme.Style{dataset.RoleFeature: theme.Plain, dataset.RoleLabel: theme.Accent, dataset.RoleGroup: theme.Warn}
	if style, isUsed := styles[role]; isUsed {
		return chart.Span{Text: string(role), Style: style}
	}
	return chart.Muted(string(role))
}

func (t *columnTable) formatMissingCount(index int) chart.Span {
	switch {
	case t.summaries == nil:
		return chart.Muted("…")
	case t.summaries[index].MissingCount == 0:
		return chart.Muted("0")
	}
	return chart.Warn(format.Count(t.summaries[index].MissingCount))
}

func (t *columnTable) formatHistogram(index int) chart.Span {
	if t.histograms == nil {
		return chart.Muted("…")
	}
	return chart.Span{Text: chart.Sparkline(t.histograms[index].Counts), Style: theme.Series(0)}
}

// describeReason returns the evidence for the role of a column, or "" if no rule applied to it.
func (t *columnTable) describeReason(index int) string {
	column := &t.columns[index]
	evidence := t.evidence[column.Name]
	if evidence != "" && column.Role != dataset.RoleLabel && slices.Contains(t.data.LoadInfo.LabelChoices, column.Name) {
		return "possible label: " + evidence
	}
	return evidence
}

// describeValues returns the number of distinct values of a column, and their range or the most frequent ones.
func (t *columnTable) describeValues(index int) string {
	const maxCategories, maxCategoryWidth = 4, 20
	column := &t.columns[index]
	if column.Type == dataset.TypeVector {
		return format.CountWithNoun(column.FeatureCount, "number") + " in each row"
	}
	if t.summaries == nil || t.histograms == nil {
		return ""
	}
	text := format.CountWithNoun(t.summaries[index].DistinctCount, "value")
	histogram := t.histograms[index]
	if histogram.Categories == nil && histogram.Counts != nil {
		if histogram.Min == histogram.Max {
			return text + ": " + formatBound(histogram.Min, column.Type)
		}
		return text + " from " + formatBound(histogram.Min, column.Type) + " to " + formatBound(histogram.Max, column.Type)
	}
	for i, category := range histogram.Categories[:min(len(histogram.Categories), maxCategories)] {
		text += format.SelectText(i == 0, ": ", ", ") + chart.TruncateMiddle(category, maxCategoryWidth)
	}
	return text + format.SelectText(len(histogram.Categories) > maxCategories, ", …", "")
}

func formatBound(value float64, columnType dataset.ColumnType) string {
	if columnType == dataset.TypeDatetime {
		return dataset.FormatDatetime(value)
	}
	return sample.FormatNumber(value)
}

// buildColumnLine describes the column at index in two lines.
func (t *columnTable) buildColumnLine(index int) chart.Widget {
	const height = 2
	text := chart.Text{chart.Strong(t.columns[index].Name + "  "), chart.Plain(format.Join(t.describeValues(index), t.describeReason(index)))}
	return chart.FixedHeight{Widget: text, Height: height}
}

// buildColumnPanel describes the column at index, with a bar for each bin of its histogram. Its
// height does not depend on the column.
func (t *columnTable) buildColumnPanel(index int) chart.VStack {
	const descriptionHeight = 3
	column := &t.columns[index]
	description := chart.VStack{
		chart.TruncatedText{chart.Plain(t.describeValues(index))},
		chart.Text{formatRole(column.Role), chart.Muted(": " + cmp.Or(t.describeReason(index), "the default"))},
	}
	var bins chart.Widget = chart.VStack{}
	if t.histograms != nil && t.histograms[index].Counts != nil {
		bins = buildBinTable(t.histograms[index], column.Type)
	}
	return chart.VStack{
		chart.Heading(column.Name), chart.FixedHeight{Widget: description, Height: descriptionHeight},
		chart.FixedHeight{Widget: bins, Height: histogramWidth + 1},
	}
}

func buildBinTable(histogram dataset.Histogram, columnType dataset.ColumnType) chart.Table {
	const barWidth, maxLabelWidth = 16, 19
	maxCount := slices.Max(histogram.Counts)
	return chart.Table{
		Columns:  []chart.Column{{Title: format.SelectText(histogram.Categories != nil, "value", "from"), AlignLeft: histogram.Categories != nil}, {Title: "rows"}, {AlignLeft: true}},
		RowCount: len(histogram.Counts),
		Row: func(i int) []chart.Span {
			label := formatBound(histogram.GetLowerBound(i), columnType)
			if histogram.Categories != nil {
				label = chart.TruncateMiddle(histogram.Categories[i], maxLabelWidth)
			}
			count := histogram.Counts[i]
			return []chart.Span{chart.Plain(label), chart.Plain(format.Count(count)), {Text: chart.FormatBar(float64(count)/float64(maxCount), barWidth), Style: theme.Series(0)}}
		},
	}
}

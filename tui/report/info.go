package report

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/sample"
	"elbow/tui/theme"
)

// NewInfo returns the output of elbow info. Only its JSON document uses columns. healthReport may be nil.
func NewInfo(data *dataset.Dataset, columns []dataset.ColumnSummary, healthReport *health.Report) Report {
	return Report{
		Text:    slices.Concat(chart.VStack{DatasetHeadline(data), append(DatasetProperties(data), HealthProperty(data, healthReport)...)}, DatasetDetails(data)),
		Content: InfoContent(data, columns, healthReport),
	}
}

// InfoContent exports the properties of data as a table, and the JSON document of elbow info.
func InfoContent(data *dataset.Dataset, columns []dataset.ColumnSummary, healthReport *health.Report) *export.Content {
	return &export.Content{
		Title:    data.Name,
		Document: func(w io.Writer) error { return export.WriteJSON(w, newInfoJSON(data, columns, healthReport)) },
		Table: func() export.Table {
			rows := [][]any{{"kind", string(data.Kind)}, {"shape", sample.FormatShape(data)}}
			for _, property := range append(DatasetProperties(data), HealthProperty(data, healthReport)...) {
				rows = append(rows, []any{property.Name, property.Value[0].Text})
			}
			return export.NewTable([]string{"property", "value"}, rows)
		},
	}
}

// DatasetHeadline shows the name, the shape and the kind of data.
func DatasetHeadline(data *dataset.Dataset) chart.Flow {
	return chart.Flow{{chart.Accent(data.Name)}, {chart.Strong(sample.FormatShape(data))}, {chart.Plain(string(data.Kind))}}
}

// DatasetProperties shows the format, the label, the group and the other load results of data.
func DatasetProperties(data *dataset.Dataset) chart.KeyValueList {
	const maxIgnoredNames = 12
	info := &data.LoadInfo
	var properties chart.KeyValueList
	properties.Add("format", info.Format)
	properties.Add("label", DescribeLabel(data))
	if data.Groups != nil {
		properties.Add("group", data.Groups.Name+", "+format.CountWithNoun(len(data.Groups.Classes), "group"))
	}
	properties.Add("ignored", joinNames(info.Ignored, maxIgnoredNames))
	if info.MissingCells > 0 {
		properties.Add("missing", format.CountWithNoun(info.MissingCells, "cell")+format.SelectText(data.X.HasMissing(), " filled with the column mean", ""))
	}
	if data.Test != nil {
		properties.Add("test part", format.CountWithNoun(data.Test.Len(), "row"))
	}
	if info.Report != nil {
		properties.Add("graphs", formatLoadReport(info.Report))
	}
	properties.Add("credit", info.Credit)
	return properties
}

// joinNames lists the first maxCount names and counts the others.
func joinNames(names []string, maxCount int) string {
	if len(names) <= maxCount {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:maxCount], ", ") + ", and " + format.Count(len(names)-maxCount) + " more"
}

// DatasetDetails shows the notes, the classes and the rejected files of data, each under a heading.
func DatasetDetails(data *dataset.Dataset) chart.VStack {
	var sections chart.VStack
	if notes := FormatLoadNotes(&data.LoadInfo); len(notes) > 0 {
		sections = append(sections, chart.Text{}, chart.Heading("Notes"), chart.MutedParagraphs(notes))
	}
	if data.Labels != nil && !data.Labels.IsContinuous() {
		sections = append(sections, chart.Text{}, chart.Heading("Classes"), classSizeTable(data.Labels))
	}
	if report := data.LoadInfo.Report; report != nil && len(report.Rejected) > 0 {
		sections = append(sections, chart.Text{}, chart.Heading("Left out"), RejectionList(report))
	}
	return sections
}

// DescribeLabel names the label of data with its class count or its range.
func DescribeLabel(data *dataset.Dataset) string {
	const maxLabelChoices = 4
	labels := data.Labels
	switch {
	case labels == nil && len(data.LoadInfo.LabelChoices) > 0:
		return "not chosen; --label picks one, such as " + JoinFirst(data.LoadInfo.LabelChoices, maxLabelChoices)
	case labels == nil:
		return "none"
	case labels.IsContinuous():
		return labels.Name + ", a quantity from " + format.Number(labels.Values[0], 4) + " to " + format.Number(labels.Values[len(labels.Values)-1], 4)
	}
	return labels.Name + ", " + format.CountWithNoun(len(labels.Classes), "class")
}

// classSizeTable lists the classes with their row counts, or only the largest if there are many.
func classSizeTable(labels *dataset.Labels) chart.VStack {
	const maxListed, barWidth = 20, 24
	counts := labels.CountClasses()
	classes := dataset.IndexRange(0, len(counts))
	var footer chart.VStack
	if len(classes) > maxListed {
		slices.SortStableFunc(classes, func(a, b int32) int { return cmp.Compare(counts[b], counts[a]) })
		footer = chart.MutedParagraphs([]string{"and " + format.Count(len(classes)-maxListed) + " more, none larger"})
		classes = classes[:maxListed]
	}
	maxCount := slices.Max(append(counts, 1))
	table := chart.Table{
		Columns:  []chart.Column{{Title: labels.Name, AlignLeft: true, Shrinkable: true}, {Title: "rows"}, {Title: "share"}, {AlignLeft: true}},
		RowCount: len(classes),
		Row: func(i int) []chart.Span {
			count := counts[classes[i]]
			return []chart.Span{
				chart.Plain(labels.Classes[classes[i]]),
				chart.Plain(format.Count(count)),
				chart.Muted(format.Percent(float64(count)/float64(len(labels.ClassIndices)), 1)),
				{Text: chart.FormatBar(float64(count)/float64(maxCount), barWidth), Style: theme.Series(0)},
			}
		},
	}
	return chart.VStack{table, footer}
}

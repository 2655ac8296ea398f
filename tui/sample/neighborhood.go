package sample

import (
	"cmp"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// Neighborhood is a widget that shows a row beside its neighbors: their row numbers, names, labels
// and distances, and their text, source columns, images, curves or adjacency matrices.
type Neighborhood struct {
	Subject Member
	// Neighbors are in ascending order of distance. Those that do not fit are omitted.
	Neighbors []Member
	// HighlightsOtherLabels draws the labels that differ from that of Subject as warnings.
	HighlightsOtherLabels bool
	// Offset is the first source column of a table, or the channel of a series. See AdvanceOffset.
	Offset int

	// labelWidth replaces maxLabelWidth if it is positive.
	labelWidth int
}

const (
	// maxMembers is the number of rows that a Neighborhood shows on a large screen.
	maxMembers = 12
	// columnsPerStep is the step of AdvanceOffset in a table.
	columnsPerStep = 3
	// distanceDigits is the number of significant digits of a distance.
	distanceDigits = 3
	// maxLabelWidth is the width at which a label is truncated.
	maxLabelWidth = 30
)

// Extent implements chart.Widget.
func (n Neighborhood) Extent(width int) chart.Extent {
	const minHeight = 4
	extent := n.buildWidget(width, math.MaxInt).Extent(width)
	extent.MinHeight = min(extent.MinHeight, minHeight)
	return extent
}

// Draw implements chart.Widget.
func (n Neighborhood) Draw(c chart.Canvas) { n.buildWidget(c.Width(), c.Height()).Draw(c) }

// AdvanceOffset returns the Neighborhood.Offset of the next columns or channel of data, or 0 after the last.
func AdvanceOffset(data *dataset.Dataset, offset int) int {
	offset++
	if data.Kind == dataset.Table {
		offset += columnsPerStep - 1
	}
	if offset >= ScrollWidth(data) {
		return 0
	}
	return offset
}

// Abridge returns n as a command prints it: a table has only the source columns that fit on a line.
func (n Neighborhood) Abridge() chart.Widget {
	const maxHeight = 12
	return chart.Adaptive(func(width int) chart.Widget {
		if n.Subject.Dataset.Kind != dataset.Table {
			return chart.FixedHeight{Widget: n, Height: min(n.Extent(width).PreferredHeight, maxHeight)}
		}
		return n.buildCompactTable(n.listMembers(maxHeight))
	})
}

func (n Neighborhood) buildWidget(width, height int) chart.Widget {
	// reservedWidth is for the row number and the distance, which precede the label.
	const minLabelWidth, reservedWidth = 12, len("row 100000  this row  <>")
	n.labelWidth = max(minLabelWidth, min(maxLabelWidth, width-reservedWidth))
	switch n.Subject.Dataset.Kind {
	case dataset.Images:
		return n.buildTiles(renderImage)
	case dataset.Graphs:
		return n.buildTiles(renderAdjacency)
	case dataset.Series:
		return n.buildCurves()
	default:
		return n.buildTables(width, height)
	}
}

// listMembers returns the subject, then its nearest neighbors, up to maxCount members.
func (n Neighborhood) listMembers(maxCount int) []Member {
	return append([]Member{n.Subject}, n.Neighbors[:max(0, min(len(n.Neighbors), maxMembers-1, maxCount-1))]...)
}

// listSamples returns members with their row numbers as captions. The first is the subject.
func listSamples(members []Member) []Sample {
	samples := make([]Sample, len(members))
	for i, member := range members {
		samples[i] = Sample{Dataset: member.Dataset, Row: member.Row, Caption: chart.Plain(member.FormatRow())}
	}
	samples[0].Caption.Style = theme.Accent
	return samples
}

// formatLabel returns the label of the member at index, or a placeholder if it has none.
func (n Neighborhood) formatLabel(index int, member Member) chart.Span {
	switch label := chart.TruncateMiddle(member.GetLabel(), cmp.Or(n.labelWidth, maxLabelWidth)); {
	case label == "":
		return chart.Muted(format.Undefined)
	case index == 0:
		return chart.Strong(label)
	case n.HighlightsOtherLabels && member.GetLabel() != n.Subject.GetLabel():
		return chart.Warn(label)
	default:
		return chart.Plain(label)
	}
}

// FormatDistance formats the distance between two rows.
func FormatDistance(distance float64) string { return format.Number(distance, distanceDigits) }

// formatDistance gives the distances of all neighbors the same number of decimals, unless they differ
// by orders of magnitude.
func (n Neighborhood) formatDistance(distance float64) string {
	const maxDecimals = 4
	largest := n.Neighbors[min(len(n.Neighbors), maxMembers-1)-1].Distance
	decimals := distanceDigits - 1 - math.Floor(math.Log10(largest))
	if !(decimals > 0 && decimals <= maxDecimals) || distance < largest/10 {
		return FormatDistance(distance)
	}
	return format.Fixed(distance, int(decimals))
}

// buildTiles draws an image for each member, under its row number, name, label and distance.
func (n Neighborhood) buildTiles(render func(Sample) chart.Image) chart.Gallery {
	members := n.listMembers(maxMembers)
	data := n.Subject.Dataset
	formatName := newNameFormatter(data)
	gallery := buildGallery(listSamples(members), render)
	for i, member := range members {
		var lines []chart.Text
		if getDisplayedName(data, n.Subject.Row) != "" {
			lines = append(lines, chart.Text{chart.Plain(chart.TruncateMiddle(formatName(member), maxCaptionWidth))})
		}
		if data.Labels != nil {
			lines = append(lines, chart.Text{chart.Muted("label "), n.formatLabel(i, member)})
		}
		distance := chart.Text{chart.Accent("this row")}
		if i > 0 {
			distance = chart.Text{chart.Muted("distance " + n.formatDistance(member.Distance))}
		}
		gallery[i].Subtitles = slices.Concat(lines, []chart.Text{distance})
	}
	return gallery
}

// buildCurves draws the series of the nearest members, under a table that is their legend.
func (n Neighborhood) buildCurves() chart.VStack {
	const maxCurveCount = 4
	members := n.listMembers(maxCurveCount)
	plot := buildSeriesPlot(listSamples(members), n.Offset)
	plot.HasExternalLegend = true
	keys := memberColumn{formatCell: func(i int) chart.Span { return plot.Curves[i].LegendKey() }}
	legend := buildMemberTable(len(members), append([]memberColumn{keys}, n.listIdentityColumns(members)...))
	return chart.VStack{chart.FixedHeight{Widget: legend, Height: len(members) + 1}, plot}
}

// memberColumn is a column of a table that has a row for each member.
type memberColumn struct {
	chart.Column
	formatCell func(index int) chart.Span
}

func buildMemberTable(memberCount int, columns []memberColumn) chart.Table {
	table := chart.Table{RowCount: memberCount, FrozenColumns: 1}
	rows := make([][]chart.Span, memberCount)
	for _, column := range columns {
		table.Columns = append(table.Columns, column.Column)
		for i := range rows {
			rows[i] = append(rows[i], column.formatCell(i))
		}
	}
	table.Row = func(i int) []chart.Span { return slices.Clone(rows[i]) }
	return table
}

// listIdentityColumns returns the row number, the distance, and the label and the name if there are any.
func (n Neighborhood) listIdentityColumns(members []Member) []memberColumn {
	samples := listSamples(members)
	columns := []memberColumn{
		{chart.Column{AlignLeft: true}, func(i int) chart.Span { return samples[i].Caption }},
		{chart.Column{Title: "distance"}, func(i int) chart.Span {
			if i == 0 {
				return chart.Accent("this row")
			}
			return chart.Muted(n.formatDistance(members[i].Distance))
		}},
	}
	if n.Subject.Dataset.Labels != nil {
		columns = append(columns, memberColumn{
			chart.Column{Title: "label", AlignLeft: true},
			func(i int) chart.Span { return n.formatLabel(i, members[i]) },
		})
	}
	if slices.ContainsFunc(members, func(member Member) bool { return getDisplayedName(member.Dataset, member.Row) != "" }) {
		columns = append(columns, memberColumn{
			chart.Column{Title: "name", AlignLeft: true, Shrinkable: true},
			func(i int) chart.Span { return chart.Plain(getDisplayedName(members[i].Dataset, members[i].Row)) },
		})
	}
	return columns
}

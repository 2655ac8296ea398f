package sample

import (
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// The values of Member.Part.
const (
	TrainingPart = "training"
	TestPart     = "test"
)

// Member is one row of a Neighborhood or of a list.
type Member struct {
	// Dataset is as it was loaded, so that the row is shown in its source units.
	Dataset *dataset.Dataset
	// Row indexes Dataset.
	Row int
	// Part is set only if the members are from two parts, which number their rows separately.
	Part string
	// Distance is to the subject of the Neighborhood.
	Distance float64
}

// GetLabel returns the label of m, or "" if it has none.
func (m Member) GetLabel() string { return m.Dataset.Labels.Text(m.Row) }

// FormatRow returns the part and the labeled source row of m.
func (m Member) FormatRow() string {
	return strings.TrimSpace(m.Part + " " + FormatRow(m.Dataset.SourceRow(m.Row)))
}

// Describe is DescribeRow with the part of m.
func (m Member) Describe() string {
	return strings.TrimSpace(m.Part + " " + DescribeRow(m.Dataset, m.Row))
}

// Summarize returns the text of a table row, or else its leading source columns, on one line. It
// returns "" for a row that is only a vector, an image, a series or a graph.
func (m Member) Summarize() string {
	const maxSummarizedColumns = 12
	if m.Dataset.Kind != dataset.Table {
		return ""
	}
	samples := listSamples([]Member{m})
	if columns := listTextColumns(samples); len(columns) > 0 {
		return columns[0].formatCell(0).Text
	}
	if len(m.Dataset.FeatureNames) == 0 {
		return ""
	}
	columns := listValueColumns(samples, 0)
	cells := make([]string, min(len(columns), maxSummarizedColumns))
	for j := range cells {
		cells[j] = columns[j].Title + " " + columns[j].formatCell(0).Text
	}
	return strings.Join(cells, ", ")
}

// newNameFormatter returns a function that gives the name of a member. The graphs of data lose the
// prefix and the suffix that their file names share.
func newNameFormatter(data *dataset.Dataset) func(Member) string {
	trimAffixes := format.NewAffixTrimmer(len(data.Graphs), func(row int) string { return data.Graphs[row].Name })
	return func(member Member) string { return trimAffixes(getDisplayedName(member.Dataset, member.Row)) }
}

// NewMemberTable lists count members by source row, and by part and name if they have those.
// getCells returns the cells of the further columns.
func NewMemberTable(count int, getMember func(i int) Member, columns []chart.Column, getCells func(i int) []chart.Span) chart.Table {
	if count == 0 {
		return chart.Table{}
	}
	first := getMember(0)
	formatName := newNameFormatter(first.Dataset)
	var identityColumns []memberColumn
	if first.Part != "" {
		identityColumns = append(identityColumns, memberColumn{chart.Column{Title: "part", AlignLeft: true}, func(i int) chart.Span { return chart.Muted(getMember(i).Part) }})
	}
	identityColumns = append(identityColumns, memberColumn{chart.Column{Title: "row"}, func(i int) chart.Span {
		member := getMember(i)
		return chart.Plain(strconv.Itoa(member.Dataset.SourceRow(member.Row)))
	}})
	if formatName(first) != "" {
		identityColumns = append(identityColumns, memberColumn{
			chart.Column{Title: "name", AlignLeft: true, Shrinkable: true}, func(i int) chart.Span { return chart.Plain(formatName(getMember(i))) },
		})
	}
	table := chart.Table{RowCount: count, FrozenColumns: 1, Row: func(i int) []chart.Span {
		cells := make([]chart.Span, len(identityColumns))
		for j, column := range identityColumns {
			cells[j] = column.formatCell(i)
		}
		return slices.Concat(cells, getCells(i))
	}}
	for _, column := range identityColumns {
		table.Columns = append(table.Columns, column.Column)
	}
	table.Columns = append(table.Columns, columns...)
	return table
}

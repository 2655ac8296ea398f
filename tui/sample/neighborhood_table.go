package sample

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
)

const (
	// maxTextRunes is the length at which the text of a row is truncated.
	maxTextRunes = 400
	// minTextWidth is the width that the text of a row needs beside its other columns.
	minTextWidth = 26
	// minStackedHeight is the height from which there is room for two tables.
	minStackedHeight = 13
)

// buildTables shows table rows on one line each if they fit in width, or if height is small.
// Otherwise it lists the members, and under them has their text or a line for each source column.
func (n Neighborhood) buildTables(width, height int) chart.Widget {
	members := n.listMembers(height - 1)
	samples := listSamples(members)
	offset := n.Offset
	if len(listTextColumns(samples)) > 0 && buildMemberTable(len(members), n.listIdentityColumns(members)).Width()+minTextWidth > width {
		// The text takes the first step of Offset.
		if offset -= columnsPerStep; offset < 0 {
			return n.buildTextTables(height)
		}
	}
	valueColumns := listValueColumns(samples, offset)
	combined := buildMemberTable(len(members), slices.Concat(n.listIdentityColumns(members), listTextColumns(samples), valueColumns))
	switch {
	case len(valueColumns) == 0 || combined.Width() <= width:
		return combined
	case height < minStackedHeight:
		return n.buildCompactTable(members)
	}
	members = n.listMembers(height/2 - 2)
	samples = samples[:len(members)]
	identities := buildMemberTable(len(members), slices.Concat(n.listIdentityColumns(members), listTextColumns(samples)))
	return chart.VStack{chart.FixedHeight{Widget: identities, Height: len(members) + 2}, buildTransposedTable(samples, valueColumns)}
}

// buildTextTables shows the text of each member beside only its row number, and above that the
// other columns if height allows.
func (n Neighborhood) buildTextTables(height int) chart.Widget {
	isStacked := height >= minStackedHeight
	members := n.listMembers(height - 1)
	if isStacked {
		members = n.listMembers(height/2 - 2)
	}
	identityColumns := n.listIdentityColumns(members)
	texts := buildMemberTable(len(members), slices.Concat(identityColumns[:1], listTextColumns(listSamples(members))))
	if !isStacked {
		return texts
	}
	return chart.VStack{chart.FixedHeight{Widget: buildMemberTable(len(members), identityColumns), Height: len(members) + 2}, texts}
}

// buildCompactTable has a line for each member, with its text if it has any and with source columns
// otherwise. The text takes the first step of Offset.
func (n Neighborhood) buildCompactTable(members []Member) chart.Table {
	samples := listSamples(members)
	columns := listTextColumns(samples)
	if offset := n.Offset - min(len(columns), 1)*columnsPerStep; offset >= 0 {
		columns = listValueColumns(samples, offset)
	}
	return buildMemberTable(len(members), slices.Concat(n.listIdentityColumns(members), columns))
}

// isFreeText reports whether column holds text that describes a row and is not one of its features.
func isFreeText(column *dataset.Column) bool {
	return column != nil && column.Type == dataset.TypeText && column.Role == dataset.RoleIgnored
}

// listTextColumns returns the free text of samples, and the largest entries of sparse rows.
func listTextColumns(samples []Sample) []memberColumn {
	const maxTextColumns = 2
	var columns []memberColumn
	appendColumn := func(title string, formatText func(Sample) string) {
		columns = append(columns, memberColumn{
			chart.Column{Title: title, IsProse: true, Shrinkable: true},
			func(i int) chart.Span { return chart.Plain(formatText(samples[i])) },
		})
	}
	data := samples[0].Dataset
	for i := 0; data.Schema != nil && i < len(data.Schema.Columns) && len(columns) < maxTextColumns; i++ {
		if source := &data.Schema.Columns[i]; isFreeText(source) {
			appendColumn(source.Name, func(s Sample) string {
				return formatSourceCell(s.selectRow(), tableColumn{source: source, index: i}, maxTextRunes).Text
			})
		}
	}
	if hasSparseVectors(data) {
		appendColumn("largest entries", formatLargestEntries)
	}
	return columns
}

// hasSparseVectors reports whether most cells of a row of data are 0, and no source column explains that.
func hasSparseVectors(data *dataset.Dataset) bool {
	return data.X.IsSparse() && countTableColumns(data) > maxColumns
}

// formatLargestEntries lists the entries of the sparse row of s in descending order of magnitude.
func formatLargestEntries(s Sample) string {
	const maxEntries = 16
	var buffer []float64
	indices, values := s.Dataset.X.Scaled(nil).SparseRow(s.Row, &buffer)
	order := dataset.IndexRange(0, len(indices))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(math.Abs(values[b]), math.Abs(values[a])) })
	var entries []string
	for _, entry := range order[:min(len(order), maxEntries)] {
		entries = append(entries, s.Dataset.FeatureName(int(indices[entry]))+": "+FormatNumber(values[entry]))
	}
	return strings.Join(entries, ", ")
}

// listValueColumns returns the source columns from offset that no other column of the table shows.
func listValueColumns(samples []Sample, offset int) []memberColumn {
	data := samples[0].Dataset
	sources := slices.DeleteFunc(listTableColumns(data, offset), func(column tableColumn) bool {
		if column.source == nil || column.source.Role == dataset.RoleFeature {
			return hasSparseVectors(data)
		}
		isName := column.source.Role == dataset.RoleID && column.source.Name == data.Schema.Names(dataset.RoleID)[0]
		return isName || column.source.Role == dataset.RoleLabel || isFreeText(column.source)
	})
	rows := make([][]chart.Span, len(samples))
	for i, s := range samples {
		rows[i] = formatRow(s, sources)[1:]
	}
	columns := make([]memberColumn, len(sources))
	for j, source := range sources {
		columns[j] = memberColumn{source.describe(), func(i int) chart.Span { return rows[i][j] }}
		if source.source == nil {
			columns[j].Title = data.FeatureName(source.index)
		}
	}
	return columns
}

// buildTransposedTable has a column for each of samples and a row for each of columns.
func buildTransposedTable(samples []Sample, columns []memberColumn) chart.Table {
	table := chart.Table{Columns: []chart.Column{{AlignLeft: true}}, RowCount: len(columns), FrozenColumns: 1}
	for i, s := range samples {
		table.Columns = append(table.Columns, chart.Column{Title: s.Caption.Text, Shrinkable: true, Selected: i == 0})
	}
	table.Row = func(j int) []chart.Span {
		cells := []chart.Span{chart.Muted(columns[j].Title)}
		for i := range samples {
			cells = append(cells, columns[j].formatCell(i))
		}
		return cells
	}
	return table
}

package sample

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// maxColumns exceeds the number of table columns that fit in any terminal.
const maxColumns = 64

// tableColumn is a source column, or one column of X: an element of a vector, or a feature of a
// data set without a schema.
type tableColumn struct {
	title string
	// source is nil for a column of X.
	source *dataset.Column
	// index is that of source in the schema, or that of the column in X.
	index int
}

func (c tableColumn) describe() chart.Column {
	isText := c.source != nil && (c.source.Type == dataset.TypeText || c.source.Type == dataset.TypeCategorical)
	return chart.Column{Title: chart.TruncateMiddle(c.title, maxTitleWidth), IsProse: isText, Shrinkable: isText}
}

// getWidth returns the number of table columns of a source column.
func getWidth(column *dataset.Column) int {
	if column.Type == dataset.TypeVector {
		return column.FeatureCount
	}
	return 1
}

func countTableColumns(data *dataset.Dataset) int {
	if data.Schema == nil {
		return data.X.Cols()
	}
	count := 0
	for i := range data.Schema.Columns {
		count += getWidth(&data.Schema.Columns[i])
	}
	return count
}

// listTableColumns returns at most maxColumns table columns of data, from offset.
func listTableColumns(data *dataset.Dataset, offset int) []tableColumn {
	sources := []dataset.Column{{Type: dataset.TypeVector, FeatureCount: data.X.Cols()}}
	if data.Schema != nil {
		sources = data.Schema.Columns
	}
	var columns []tableColumn
	for i := range sources {
		source := &sources[i]
		for element := offset; element < getWidth(source) && len(columns) < maxColumns; element++ {
			column := tableColumn{title: source.Name, source: source, index: i}
			if source.Type == dataset.TypeVector {
				column = tableColumn{title: strconv.Itoa(element), index: source.FirstFeature + element}
				if data.FeatureNames != nil {
					column.title = data.FeatureName(column.index)
				}
			}
			columns = append(columns, column)
		}
		offset = max(0, offset-getWidth(source))
	}
	return columns
}

// NewTable shows count samples with their captions and their source columns from offset. The
// columns are those of the first sample, and count must be positive. getSample is called only
// for the rows near the cursor.
func NewTable(count int, getSample func(i int) Sample, offset int) chart.Table {
	columns := listTableColumns(getSample(0).Dataset, offset)
	table := chart.Table{Columns: []chart.Column{{AlignLeft: true}}, RowCount: count, FrozenColumns: 1}
	for _, column := range columns {
		table.Columns = append(table.Columns, column.describe())
	}
	// The table requests each row several times to measure it.
	formattedRows := map[int][]chart.Span{}
	table.Row = func(i int) []chart.Span {
		if formattedRows[i] == nil {
			formattedRows[i] = formatRow(getSample(i), columns)
		}
		return slices.Clone(formattedRows[i])
	}
	return table
}

func formatRow(s Sample, columns []tableColumn) []chart.Span {
	const maxCellRunes = 60
	row := s.selectRow()
	x := row.X.Scaled(nil)
	number := make([]float64, 1)
	cells := []chart.Span{{Text: chart.TruncateMiddle(s.Caption.Text, maxCaptionWidth), Style: s.Caption.Style}}
	for _, column := range columns {
		if column.source == nil {
			cells = append(cells, chart.Plain(FormatNumber(x.RowSegment(0, column.index, number)[0])))
		} else {
			cells = append(cells, formatSourceCell(row, column, maxCellRunes))
		}
	}
	return cells
}

// formatSourceCell formats column of the single sample in row, whose schema may differ from the
// one that column belongs to. The cells of a column that no analysis uses are muted.
func formatSourceCell(row *dataset.Dataset, column tableColumn, maxRunes int) chart.Span {
	index := column.index
	if row.Schema == nil || index >= len(row.Schema.Columns) || row.Schema.Columns[index].Name != column.source.Name {
		index = row.Schema.Find(column.source.Name)
	}
	var values dataset.Values
	if index >= 0 {
		values = row.ColumnValues(index)
	}
	if values.IsMissing(0) {
		return chart.Muted(format.Undefined)
	}
	source := &row.Schema.Columns[index]
	text := values.Format(0, source.Type)
	if source.Type == dataset.TypeNumeric && values.Codes == nil {
		text = FormatNumber(values.Numbers[0])
	}
	if prefix := fmt.Sprintf("%.*s", maxRunes, text); prefix != text {
		text = prefix + "…"
	}
	if source.Role == dataset.RoleID || source.Role == dataset.RoleIgnored {
		return chart.Muted(text)
	}
	return chart.Plain(text)
}

// FormatNumber formats a cell. It keeps every digit of an integer, which may be an id or a year.
func FormatNumber(number float64) string {
	const significantDigits, maxExactInteger = 5, 1 << 53
	if number == math.Trunc(number) && math.Abs(number) < maxExactInteger {
		return strconv.FormatInt(int64(number), 10)
	}
	return format.Number(number, significantDigits)
}

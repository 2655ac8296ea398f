package columnar

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
)

// Metadata returns the value under a key of the file's metadata.
type Metadata func(key string) (value string, found bool)

// NewTable returns the table to whose columns the caller appends the selected rows through leaves.
func NewTable(leaves []*Leaf, selection frame.Selection) (*frame.Table, error) {
	columns := make([]*frame.Column, len(leaves))
	for j, leaf := range leaves {
		columns[j] = leaf.Column
	}
	markNestedLeaves(leaves)
	return frame.NewTable(columns, selection)
}

// FinishTable combines the filled leaves of table into columns, and applies metadata to them.
func FinishTable(table *frame.Table, leaves []*Leaf, metadata Metadata) (content *format.Content, err error) {
	if table.Columns, err = combineLeaves(leaves); err != nil {
		return nil, err
	}
	columnByName := make(map[string]*frame.Column, len(table.Columns))
	for _, column := range table.Columns {
		columnByName[column.Name] = column
	}
	applyPandasMetadata(metadata, columnByName)
	applyHuggingFaceMetadata(metadata, columnByName)
	content = &format.Content{Table: table}
	for _, column := range table.Columns {
		parseStringifiedNumbers(column)
		if column.Declared.Role == dataset.RoleIgnored {
			content.Warnf("%s is ignored: its type, such as a nested map or an irregular period, is not supported", column.Name)
		}
	}
	return content, nil
}

// parseStringifiedNumbers makes column untyped if all its strings are numbers or lists of numbers,
// as in a CSV file that was converted without a schema.
func parseStringifiedNumbers(column *frame.Column) {
	if column.Declared.Type != dataset.TypeText {
		return
	}
	hasNumber := false
	for _, text := range column.Dictionary {
		if notation.IsMissingNumber(text) || text == "[]" {
			continue
		}
		if _, ok := notation.ParseFormattedNumber(text, '.'); !ok && notation.ParseList([]byte(text)) == nil {
			return
		}
		hasNumber = true
	}
	if !hasNumber {
		return
	}
	parsed := frame.NewUntypedColumn(column.Name, column.Dictionary)
	// A few strings of which two are one number, such as "1.1" and "1.10", are codes.
	if len(parsed.Cells) <= dataset.MaxClassCodes && len(slices.Compact(slices.Sorted(slices.Values(parsed.Cells)))) < len(parsed.Cells) {
		column.Declared.Type = dataset.TypeCategorical
		return
	}
	for row, cell := range column.Cells {
		if cell.IsText() {
			column.Cells[row] = parsed.Cells[cell.Index()]
		}
	}
	parsed.Cells, parsed.Declared.Role = column.Cells, column.Declared.Role
	*column = *parsed
}

package json

import (
	"errors"
	"slices"

	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

var errNoTable = errors.New("the JSON holds no table: expected a list of objects or of lists, an object on each line, or an object of columns")

// rowSchema is the form that the first rows set for all rows.
type rowSchema struct {
	// names is nil if the rows are objects. For lists it has a name or "" for each item.
	names     []string
	hasHeader bool
}

// newRowSchema examines the first two rows. A first list is a header if only it is all text.
func newRowSchema(rows []value) (rowSchema, error) {
	if len(rows) == 0 || !rows[0].isList() {
		return rowSchema{}, nil
	}
	var records [2]frame.Record
	for i, row := range rows[:min(len(rows), len(records))] {
		itemCount := 0
		row.visitChildren(func(string, value) { itemCount++ })
		if err := source.CheckColumnCount(itemCount); err != nil {
			return rowSchema{}, err
		}
		row.visitChildren(func(_ string, item value) { addCell(&records[i], item) })
	}
	width := len(records[0].Cells)
	schema := rowSchema{names: make([]string, width), hasHeader: len(rows) > 1 && records[0].TextCount() == width && records[1].TextCount() < width}
	for j := 0; j < width && schema.hasHeader; j++ {
		schema.names[j] = records[0].Format(j)
	}
	return schema, nil
}

// parseRow appends the fields of an object, or the items of a list, to record.
func (s rowSchema) parseRow(row value, record *frame.Record) error {
	switch {
	case row.isObject() && s.names == nil:
		row.visitChildren(func(key string, child value) { addField(record, key, child) })
		return nil
	case row.isList() && s.names == nil:
		return errors.New("it is a list where the others are objects")
	case row.isObject():
		return errors.New("it is an object where the others are lists")
	case !row.isList() || len(s.names) == 0:
		return errNoTable
	}
	row.visitChildren(func(_ string, item value) { addCell(record, item) })
	if len(record.Cells) != len(s.names) {
		return message.FieldCountError(len(record.Cells), len(s.names))
	}
	return nil
}

// addField appends a keyed cell to record. It flattens an object into the keys "outer.inner".
func addField(record *frame.Record, key string, v value) {
	if v.isObject() {
		v.visitChildren(func(innerKey string, child value) { addField(record, key+"."+innerKey, child) })
		return
	}
	record.Keys = append(record.Keys, key)
	addCell(record, v)
}

func addCell(record *frame.Record, v value) {
	if numbers := v.parseVector(); numbers != nil {
		record.AddVector(frame.Vector{Float64: numbers})
	} else if v == "null" {
		record.AddText(nil)
	} else {
		record.AddUntyped(asBytes(v.unquote()), '.')
	}
}

// hasMixedTypes reports whether cells hold both strings and other values, as a row may and a
// column does not.
func hasMixedTypes(cells []value) bool {
	return slices.ContainsFunc(cells, value.isString) && slices.ContainsFunc(cells, func(cell value) bool { return !cell.isString() && cell != "null" })
}

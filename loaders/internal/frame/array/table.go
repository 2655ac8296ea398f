package array

import (
	"cmp"
	"context"
	"fmt"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
)

// ReadTable reads each field of a record array, or each column of any other array, as a typed
// column. It applies opt.MaxRows.
func (a *Array) ReadTable(ctx context.Context, opt config.Options) (*frame.Table, error) {
	return a.readTableRows(ctx, frame.SampleRows(0, a.RowCount(), opt))
}

// readTableRows is ReadTable for the rows in selection.
func (a *Array) readTableRows(ctx context.Context, selection frame.Selection) (*frame.Table, error) {
	const bytesPerColumn = 256
	if err := a.checkReadable(ctx, a.RowWidth(), bytesPerColumn); err != nil {
		return nil, err
	}
	first := &a.segments[0]
	if err := a.checkReadable(ctx, selection.RowCount(), 8*a.RowWidth()+2*first.rowBytes()); err != nil {
		return nil, err
	}
	columns := make([]*frame.Column, max(len(first.Fields), a.RowWidth()))
	for j := range columns {
		field := first.getField(j)
		columns[j] = &frame.Column{Name: field.Name, Declared: frame.Declaration{Type: field.columnType()}}
	}
	table, err := frame.NewTable(columns, selection)
	if err != nil {
		return nil, err
	}
	var decodeErr error
	err = a.visitRows(ctx, selection.SourceRows, func(storage *Storage, raw []byte) {
		for j, column := range columns {
			field := storage.getField(j)
			cell, err := field.decodeCell(raw[field.Offset:], column)
			decodeErr = cmp.Or(decodeErr, err)
			column.Cells = append(column.Cells, cell)
		}
	})
	return table, cmp.Or(err, decodeErr)
}

// getField returns field j of a record, or else element j of a row as a field.
func (s *Storage) getField(j int) Field {
	if s.Fields != nil {
		return s.Fields[j]
	}
	return Field{DType: s.DType, Offset: j * s.DType.Size, Count: 1}
}

func (f *Field) columnType() dataset.ColumnType {
	switch {
	case f.DType.Class == Datetime:
		return dataset.TypeDatetime
	case !f.DType.isNumeric():
		return dataset.TypeText
	case f.Count > 1:
		return dataset.TypeVector
	}
	return dataset.TypeNumeric
}

// decodeCell returns the field at the start of raw as a cell of column.
func (f *Field) decodeCell(raw []byte, column *frame.Column) (frame.Cell, error) {
	switch {
	case f.DType.Class == Datetime:
		return frame.NumberCell(f.DType.decodeNumber(raw) * f.DType.UnitSeconds), nil
	case !f.DType.isNumeric():
		text, err := f.DType.DecodeText(raw)
		return column.InternText([]byte(text)), err
	case f.Count == 1:
		return frame.NumberCell(f.DType.decodeNumber(raw)), nil
	}
	values := make([]float64, f.Count)
	f.DType.decodeNumbers(raw, values)
	return column.InternVector(frame.Vector{Float64: values}), nil
}

// ReadColumn reads the rows in selection of an array that has one element for each row of a table.
func (a *Array) ReadColumn(ctx context.Context, name string, selection frame.Selection) (*frame.Column, error) {
	if a.readError == nil && (a.RowCount() != selection.TotalCount || a.RowWidth() != 1 || a.IsRecord()) {
		return nil, fmt.Errorf("found the shape %s where %d values are expected", a.FormatShape(), selection.TotalCount)
	}
	table, err := a.readTableRows(ctx, selection)
	if err != nil {
		return nil, err
	}
	column := table.Columns[0]
	column.Name = name
	if a.segments[0].DType.Class == Bool {
		column.Declared.Type = dataset.TypeBoolean
	}
	return column, nil
}

package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// columnReader decodes the pages of one leaf into a column.
type columnReader struct {
	leaf
	*columnar.Leaf
	// row is the number of the next row. sampledRows has the remaining rows to keep, or is nil for all.
	row         int
	sampledRows []int32

	dictionary      parquet.Dictionary
	dictionaryCells []frame.Cell

	// isListOpen says that the current row is kept. Its list may continue on the next page.
	isListOpen bool
}

// readColumn reads leaf j of each row group.
func (r *columnReader) readColumn(ctx context.Context, groups []parquet.RowGroup, j int) error {
	firstRow := r.row
	for _, group := range groups {
		endRow := r.row + int(group.NumRows())
		err := r.readChunk(ctx, group.ColumnChunks()[j], endRow)
		if err == nil && r.row != endRow {
			err = fmt.Errorf("its row group declares %d rows", group.NumRows())
		}
		if ctx.Err() != nil || errors.Is(err, source.ErrOutOfMemory) {
			return err
		} else if err != nil {
			return fmt.Errorf("column %s, from row %d: %w", message.Quote(r.Column.Name), r.row-firstRow, format.NewDamageError(formatName, "%w", err))
		}
	}
	return nil
}

func (r *columnReader) readChunk(ctx context.Context, chunk parquet.ColumnChunk, endRow int) error {
	pages := chunk.Pages()
	defer source.Close(pages)
	defer r.closeList()
	for ctx.Err() == nil && r.row <= endRow {
		page, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if r.IsList() {
			r.appendLists(page)
		} else {
			r.appendScalars(page)
		}
		parquet.Release(page)
		if err := r.TrackMemory(); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// advanceRow moves to the next row and reports whether it is kept.
func (r *columnReader) advanceRow() bool {
	r.row++
	if len(r.sampledRows) > 0 && int(r.sampledRows[0]) == r.row-1 {
		r.sampledRows = r.sampledRows[1:]
		return true
	}
	return r.sampledRows == nil
}

func (r *columnReader) appendScalars(page parquet.Page) {
	count, hasNulls := int(page.NumValues()), page.NumNulls() > 0
	if data := page.Data(); !hasNulls && r.sampledRows == nil && page.Dictionary() == nil && (r.kind == parquet.Float || r.kind == parquet.Double) {
		if r.kind == parquet.Float {
			r.Column.Cells = appendNumbers(r.Column.Cells, data.Float())
		} else {
			r.Column.Cells = appendNumbers(r.Column.Cells, data.Double())
		}
		r.row += count
		return
	}
	decode, levels, cells := r.newPageDecoder(page), page.DefinitionLevels(), r.Column.Cells
	if !hasNulls && r.sampledRows == nil {
		for i := range count {
			cells = append(cells, decode(i))
		}
		r.row, r.Column.Cells = r.row+count, cells
		return
	}
	valueIndex := 0
	for i := range count {
		isKept := r.advanceRow()
		if hasNulls && levels[i] < r.definitionLevel {
			if isKept {
				cells = append(cells, frame.MissingCell)
			}
			continue
		}
		if isKept {
			cells = append(cells, decode(valueIndex))
		}
		valueIndex++
	}
	r.Column.Cells = cells
}

func appendNumbers[T float32 | float64](cells []frame.Cell, values []T) []frame.Cell {
	cells = slices.Grow(cells, len(values))
	added := cells[len(cells):][:len(values)]
	for i, value := range values {
		added[i] = frame.NumberCell(float64(value))
	}
	return cells[:len(cells)+len(values)]
}

// appendLists splits page into lists at each repetition level of 0.
func (r *columnReader) appendLists(page parquet.Page) {
	decode, data := r.newPageDecoder(page), page.Data()
	isPlainFloat32 := r.IsFloat32 && r.kind == parquet.Float && page.Dictionary() == nil && page.NumNulls() == 0
	repetitions, definitions := page.RepetitionLevels(), page.DefinitionLevels()
	for start, valueIndex := 0, 0; start < len(repetitions); {
		if repetitions[start] == 0 {
			r.closeList()
			r.isListOpen = r.advanceRow()
		}
		end := len(repetitions)
		if length := bytes.IndexByte(repetitions[start+1:], 0); length >= 0 {
			end = start + 1 + length
		}
		if r.isListOpen && isPlainFloat32 {
			r.ListFloats = append(r.ListFloats, data.Float()[start:end]...)
		} else if r.isListOpen {
			r.appendItems(definitions[start:end], decode, valueIndex)
		}
		valueIndex += bytes.Count(definitions[start:end], []byte{r.definitionLevel})
		start = end
	}
}

// appendItems extends the open list by the items that the definition levels denote.
func (r *columnReader) appendItems(levels []byte, decode decodeFunc, valueIndex int) {
	for _, level := range levels {
		if level < r.itemLevel {
			continue
		}
		cell := frame.MissingCell
		if level == r.definitionLevel {
			cell = decode(valueIndex)
			valueIndex++
		}
		r.AppendItem(cell)
	}
}

// closeList appends the open list, if any, to the column.
func (r *columnReader) closeList() {
	if r.isListOpen {
		r.isListOpen = false
		r.CloseList()
	}
}

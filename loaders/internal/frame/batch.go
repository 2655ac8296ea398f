package frame

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"elbow/analysis/work"
)

const (
	// cellsPerTask is the approximate number of cells that one task parses and stores.
	cellsPerTask = 16 << 10
	// A tile of records stays in the cache while each column is written sequentially.
	minTileRows, maxTileRows = 16, 64
	// pendingTag marks a cell whose payload indexes the pendingCells of its task.
	pendingTag Cell = 0x7FFE << 48
)

// errUnknownKey stops a batch at a record that needs a new column.
var errUnknownKey = errors.New("a key has no column")

// batch is the last rows of a Builder, which are parsed together.
type batch struct {
	// items has the argument of parse for each row, from firstRow.
	items    []int
	firstRow int
	parse    ParseFunc
}

// pendingCell is a new text or a vector. It is added to its column after the parallel parse, in
// row order, so that a dictionary does not depend on the thread count.
type pendingCell struct {
	column, row int
	text        []byte
	// vector indexes the vectors of the task, if text is nil.
	vector int
}

// batchTask is the outcome of parsing consecutive rows of a batch.
type batchTask struct {
	pendingCells []pendingCell
	vectors      []Vector
	err          error
}

// batchWorker is the scratch memory of one worker.
type batchWorker struct {
	tile [maxTileRows]Record
	keys keyCache
}

// addBatch parses and stores rows whose positions have been recorded. It reports the error of the earliest one.
func (b *Builder) addBatch(ctx context.Context, items []int, parse ParseFunc) error {
	rows := batch{items: items, firstRow: len(b.positions) - len(items), parse: parse}
	err := b.storeBatch(ctx, rows)
	if errors.Is(err, errUnknownKey) {
		if err = b.addKeyColumns(rows); err == nil {
			err = b.storeBatch(ctx, rows)
		}
	}
	if err != nil {
		return err
	}
	if b.SourceRows != nil && len(b.SourceRows)/2 >= b.sampler.size {
		b.applySample(b.sampler)
	}
	return b.trackMemory()
}

// parseRecord parses row i of rows into record.
func (b *Builder) parseRecord(rows batch, worker, i int, record *Record) error {
	record.Position = int(b.positions[rows.firstRow+i])
	record.Clear()
	if err := rows.parse(worker, rows.items[i], record); err != nil {
		return fmt.Errorf("%s %d: %w", b.PositionUnit, record.Position, err)
	}
	return nil
}

func (b *Builder) storeBatch(ctx context.Context, rows batch) error {
	for _, column := range b.Columns {
		column.extend(rows.firstRow, len(b.positions))
	}
	for len(b.workers) < work.ThreadCount(ctx) {
		b.workers = append(b.workers, &batchWorker{})
	}
	// A row with vectors has few cells and takes long, so every batch has several tasks.
	const minTaskCount = 16
	rowCount := len(rows.items)
	taskRows := max(minTileRows, min(cellsPerTask/max(1, len(b.Columns)), rowCount/minTaskCount))
	taskCount := (rowCount + taskRows - 1) / taskRows
	b.tasks = slices.Grow(b.tasks[:0], taskCount)[:taskCount]
	err := work.ParallelFor(ctx, taskCount, func(_ context.Context, worker, i int) error {
		task := batchTask{pendingCells: b.tasks[i].pendingCells[:0], vectors: b.tasks[i].vectors[:0]}
		task.err = b.storeRows(rows, worker, i*taskRows, min(rowCount, (i+1)*taskRows), &task)
		b.tasks[i] = task
		return nil
	})
	hasPendingCells := false
	for _, task := range b.tasks {
		err, hasPendingCells = cmp.Or(err, task.err), hasPendingCells || len(task.pendingCells) > 0
	}
	if err != nil || !hasPendingCells {
		return err
	}
	rangeCount := min(len(b.Columns), work.ThreadCount(ctx))
	return work.ParallelFor(ctx, rangeCount, func(_ context.Context, _, i int) error {
		b.storePendingCells(i*len(b.Columns)/rangeCount, (i+1)*len(b.Columns)/rangeCount)
		return nil
	})
}

// storeRows parses the rows in [from, to) of a batch, and writes their cells to the columns.
func (b *Builder) storeRows(rows batch, worker, from, to int, task *batchTask) error {
	scratch := b.workers[worker]
	for start := from; start < to; start += maxTileRows {
		tile := scratch.tile[:min(maxTileRows, to-start)]
		for i := range tile {
			if err := b.parseRecord(rows, worker, start+i, &tile[i]); err != nil {
				return err
			}
			if err := b.resolveKeys(&scratch.keys, &tile[i]); err != nil {
				return err
			}
		}
		for j, column := range b.Columns {
			task.storePositional(column, j, tile, rows.firstRow+start)
		}
		for i := range tile {
			row := rows.firstRow + start + i
			for k, j := range tile[i].columnIndices {
				b.Columns[j].Cells[row] = task.convertCell(b.Columns[j], j, row, &tile[i], tile[i].Cells[k])
			}
		}
	}
	return nil
}

// storePositional writes cell j of each record to c, which is column j, from firstRow. A record
// with columnIndices, or with too few cells, gives a missing cell.
func (t *batchTask) storePositional(c *Column, j int, records []Record, firstRow int) {
	cells := c.Cells[firstRow:][:len(records)]
	for i := range records {
		record, cell := &records[i], MissingCell
		if record.columnIndices == nil && j < len(record.Cells) {
			if cell = record.Cells[j]; !cell.IsNumber() {
				cell = t.convertCell(c, j, firstRow+i, record, cell)
			}
		}
		cells[i] = cell
	}
}

// convertCell converts a cell of record to a cell of c, which is column j, or to a pending cell.
// It does not modify c.
func (t *batchTask) convertCell(c *Column, j, row int, record *Record, cell Cell) Cell {
	pending := pendingCell{column: j, row: row, vector: len(t.vectors)}
	switch {
	case cell.IsText():
		pending.text = record.texts[cell.Index()]
		if isMostlyDistinct := 2*len(c.Dictionary) > row; isMostlyDistinct {
			break // a lookup would probably fail
		}
		if known, isKnown := c.cellByText[string(pending.text)]; isKnown {
			return known
		}
	case cell.IsVector():
		t.vectors = append(t.vectors, record.vectors[cell.Index()])
	default:
		return cell
	}
	t.pendingCells = append(t.pendingCells, pending)
	return pendingTag | Cell(len(t.pendingCells)-1)
}

// storePendingCells resolves the pending cells of the columns with indices in [from, to).
func (b *Builder) storePendingCells(from, to int) {
	for _, task := range b.tasks {
		for index, pending := range task.pendingCells {
			if pending.column < from || pending.column >= to {
				continue
			}
			column := b.Columns[pending.column]
			cell := column.InternText(pending.text)
			if pending.text == nil {
				cell = column.InternVector(task.vectors[pending.vector])
			}
			// A repeated key may have replaced the cell.
			if column.Cells[pending.row] == pendingTag|Cell(index) {
				column.Cells[pending.row] = cell
			}
		}
	}
}

// extend resizes c to rowCount cells. The new cells before firstRow are missing, and the caller
// overwrites the others.
func (c *Column) extend(firstRow, rowCount int) {
	filledCount := len(c.Cells)
	if rowCount > cap(c.Cells) {
		c.Cells = slices.Grow(c.Cells, rowCount+rowCount/2-filledCount)
	}
	c.Cells = c.Cells[:rowCount]
	for row := filledCount; row < firstRow; row++ {
		c.Cells[row] = MissingCell
	}
}

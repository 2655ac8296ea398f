package frame

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/source"
)

// ErrNoRows reports a table that has columns and no rows.
var ErrNoRows = errors.New("no data rows after the header")

// A batch is the records that are parsed together. It has about batchCells cells within these limits.
const minBatchRows, maxBatchRows, batchCells = 4 << 10, 64 << 10, 1 << 20

// Builder fills a Table from records. It applies Options.MaxRows and checks the memory limit.
type Builder struct {
	*Table
	// OnBatch, unless it is nil, takes the stored rows whenever AddLines has more.
	OnBatch func(*Table) error

	firstRow     int
	sampler      *Sampler
	memory       source.MemoryTracker
	trackedBytes int
	// expectedRowCount is the argument of a Preallocate that came before the columns.
	expectedRowCount int
	// keys has the key of each column, if the records have keys. indexByKey is its inverse.
	keys       []string
	indexByKey map[string]int
	// These are reused by each batch.
	items   []int
	workers []*batchWorker
	tasks   []batchTask
}

// NewBuilder starts a table with the given column names. firstRow counts the rows of earlier
// shards, so that all shards are sampled as one file.
func NewBuilder(names []string, opt config.Options, firstRow int) *Builder {
	b := &Builder{Table: &Table{PositionUnit: "row", DecimalSeparator: '.'}, firstRow: firstRow, sampler: NewSampler(opt), indexByKey: map[string]int{}}
	if opt.MaxRows > 0 {
		b.SourceRows = []int32{}
	}
	for _, name := range names {
		b.Columns = append(b.Columns, &Column{Name: name})
	}
	return b
}

// Preallocate reserves about rowCount rows, which avoids regrowing the columns. If there are none
// yet, it applies to those of the first record with keys.
func (b *Builder) Preallocate(rowCount int) {
	if len(b.Columns) == 0 {
		b.expectedRowCount = rowCount
		return
	}
	b.expectedRowCount = 0
	capacity := rowCount + rowCount/16
	if b.SourceRows == nil && b.OnBatch == nil && rowCount > 0 && source.CheckMemory(2*8*float64(capacity)*float64(len(b.Columns))) == nil {
		b.allocateCells(capacity)
		b.positions = slices.Grow(b.positions, capacity)
	}
}

// ParseFunc fills record from item i. worker is below work.ThreadCount and indexes scratch memory.
// If it sets Record.Keys, it may be called again for the same item.
type ParseFunc func(worker, i int, record *Record) error

// AddRecords parses the next count rows in parallel, skipping those that sampling excludes.
// position returns the line or row of item i. If it is nil, rows are counted from 0.
func (b *Builder) AddRecords(ctx context.Context, count int, position func(i int) int, parse ParseFunc) error {
	items, batchRows := b.items[:0], b.selectBatchRows()
	for i := range count {
		row := b.firstRow + b.TotalCount
		if row >= source.MaxRows {
			return fmt.Errorf("the table has more rows than the limit of %d", source.MaxRows)
		}
		b.TotalCount++
		if b.sampler.accepts(row) {
			rowPosition := b.TotalCount - 1
			if position != nil {
				rowPosition = position(i)
			}
			b.positions = append(b.positions, int32(rowPosition))
			items = append(items, i)
			if b.SourceRows != nil {
				b.SourceRows = append(b.SourceRows, int32(row))
			}
		}
		if len(items) == batchRows || i == count-1 {
			if err := b.addBatch(ctx, items, parse); err != nil {
				return err
			}
			items, batchRows = items[:0], b.selectBatchRows()
		}
	}
	b.items = items
	return nil
}

// selectBatchRows returns the size of the next batch. A batch with new keys is also parsed
// serially, so it is small. So is one that a sample or the memory limit must check soon.
func (b *Builder) selectBatchRows() int {
	switch {
	case len(b.Columns) == 0:
		return 1
	case b.keys != nil || b.SourceRows != nil:
		return minBatchRows
	}
	return max(minBatchRows, min(maxBatchRows, batchCells/len(b.Columns)))
}

// AddParsed stores records that are already parsed.
func (b *Builder) AddParsed(ctx context.Context, records []Record) error {
	return b.AddRecords(ctx, len(records), func(i int) int { return records[i].Position }, func(_, i int, record *Record) error {
		*record = records[i]
		return nil
	})
}

// LineParseFunc fills record from the text of one line.
type LineParseFunc func(worker int, text []byte, record *Record) error

// AddLines parses a batch of lines.
func (b *Builder) AddLines(ctx context.Context, lines []source.Line, parse LineParseFunc) error {
	b.PositionUnit = "line"
	if len(lines) > 0 {
		if err := b.flushBatch(); err != nil {
			return err
		}
	}
	return b.AddRecords(ctx, len(lines), func(i int) int { return lines[i].Number }, func(worker, i int, record *Record) error {
		return parse(worker, lines[i].Text, record)
	})
}

// AddAllLines parses the remaining lines, except those that skip accepts. skip may be nil.
func (b *Builder) AddAllLines(ctx context.Context, lines *source.Lines, skip func(source.Line) bool, parse LineParseFunc) error {
	return lines.VisitBatches(ctx, skip, func(batch []source.Line) error { return b.AddLines(ctx, batch, parse) })
}

// intern converts a cell of record to a cell of c.
func (c *Column) intern(record *Record, cell Cell) Cell {
	switch {
	case cell.IsText():
		return c.InternText(record.texts[cell.Index()])
	case cell.IsVector():
		return c.InternVector(record.vectors[cell.Index()])
	}
	return cell
}

func (b *Builder) trackMemory() error {
	total := 0
	for _, column := range b.Columns {
		total += 8*len(column.Cells) + column.heapBytes
	}
	added := max(0, total-b.trackedBytes)
	b.trackedBytes += added
	return b.memory.Add(added)
}

// Finish returns the table, with a suffix on each repeated column name as pandas adds it.
func (b *Builder) Finish() (*Table, error) {
	if b.TotalCount == 0 {
		return nil, ErrNoRows
	}
	b.applySample(b.sampler)
	b.DeduplicateNames()
	return b.Table, nil
}

// DeduplicateNames renames the second column called x to x.1, the third to x.2, and so on.
func (t *Table) DeduplicateNames() {
	counts := make(map[string]int, len(t.Columns))
	for _, column := range t.Columns {
		counts[column.Name]++
		if count := counts[column.Name]; column.Name != "" && count > 1 {
			column.Name += "." + strconv.Itoa(count-1)
		}
	}
}

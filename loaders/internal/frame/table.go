// Package frame holds the tables that formats produce: typed columns with what the file
// declares about them. Its subpackages hold n-dimensional arrays and graphs.
package frame

import (
	"fmt"
	"slices"
	"strconv"
	"unsafe"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Table is columns of equal length.
type Table struct {
	Columns []*Column
	// Selection says which data rows of the file the table holds.
	Selection
	// DecimalSeparator is the file's separator, or 0 if the file does not determine it.
	DecimalSeparator byte
	// PositionUnit is what Record.Position counts: "line" or "row".
	PositionUnit string

	// positions has each row's Record.Position. Nil means the data row, from 0.
	positions []int32
	// shards lists the files after the first.
	shards []shardStart
}

type shardStart struct {
	name     string
	firstRow int
}

// NewTable returns a table of typed columns, to which the caller appends the selected rows.
func NewTable(columns []*Column, selection Selection) (*Table, error) {
	if err := source.CheckMemory(8 * float64(selection.RowCount()) * float64(len(columns))); err != nil {
		return nil, err
	}
	t := &Table{Columns: columns, Selection: selection, PositionUnit: "row", DecimalSeparator: '.'}
	t.allocateCells(selection.RowCount())
	t.DeduplicateNames()
	return t, nil
}

// allocateCells gives each column no cells and the given capacity, in one block.
func (t *Table) allocateCells(capacity int) {
	capacity |= 1 // an odd stride spreads the columns over the cache sets
	block := source.Allocate[float64](capacity * len(t.Columns))
	cells := unsafe.Slice((*Cell)(unsafe.Pointer(unsafe.SliceData(block))), len(block))
	for j, column := range t.Columns {
		column.Cells = cells[j*capacity:][:0:capacity]
	}
}

// Names returns the name of each column, which may be "".
func (t *Table) Names() []string {
	names := make([]string, len(t.Columns))
	for j, column := range t.Columns {
		names[j] = column.Name
	}
	return names
}

// HasNames reports whether any column has a name.
func (t *Table) HasNames() bool {
	return slices.ContainsFunc(t.Columns, func(column *Column) bool { return column.Name != "" })
}

// Key returns the name of column j, or its position from 0 if it has no name.
func (t *Table) Key(j int) string {
	if t.Columns[j].Name == "" {
		return strconv.Itoa(j)
	}
	return t.Columns[j].Name
}

// Keys returns the Key of each column.
func (t *Table) Keys() []string {
	keys := make([]string, len(t.Columns))
	for j := range keys {
		keys[j] = t.Key(j)
	}
	return keys
}

// Locate describes the position of a row in its file, such as "line 7 of part-2.csv".
func (t *Table) Locate(row int) string {
	position, firstRow, suffix := t.SourceRow(row), 0, ""
	if t.shards != nil {
		suffix = " of the first file"
	}
	for _, shard := range t.shards {
		if t.SourceRow(row) >= shard.firstRow {
			firstRow, suffix = shard.firstRow, " of "+shard.name
		}
	}
	position -= firstRow
	if t.positions != nil {
		position = int(t.positions[row])
	}
	return fmt.Sprintf("%s %d%s", t.PositionUnit, position, suffix)
}

// Append adds the rows of the next shard, whose columns may be in another order.
func (t *Table) Append(name string, shard *Table, opt config.Options) error {
	keys, shardKeys := t.Keys(), shard.Keys()
	shardColumns := make(map[string]*Column, len(keys))
	for j, key := range shardKeys {
		shardColumns[key] = shard.Columns[j]
	}
	for j, column := range t.Columns {
		other := shardColumns[keys[j]]
		if other == nil || len(keys) != len(shardKeys) || other.Declared.ChannelCount != column.Declared.ChannelCount ||
			!slices.Equal(other.Declared.ElementNames, column.Declared.ElementNames) {
			return fmt.Errorf("its columns are %s, but the other shards have %s", message.List(shardKeys), message.List(keys))
		}
		if other.Declared.Type != column.Declared.Type {
			column.Declared.Type = ""
		}
		column.Declared.HasImages = column.Declared.HasImages || other.Declared.HasImages
		for _, cell := range other.Cells {
			column.appendFrom(other, cell)
		}
	}
	t.shards = append(t.shards, shardStart{name, t.TotalCount})
	t.positions = append(t.positions, shard.positions...)
	t.SourceRows = append(t.SourceRows, shard.SourceRows...)
	t.TotalCount += shard.TotalCount
	if len(t.positions) != t.RowCount() {
		t.positions = nil
	}
	if opt.MaxRows > 0 {
		t.applySample(NewSampler(opt))
	}
	return nil
}

// Transpose returns the table with a row for each of columns, which belong to t, and a column for
// each row of t. names has the name of each new column. The old names, if any, become the row names.
func (t *Table) Transpose(columns []*Column, names []string) *Table {
	transposed := &Table{TotalCount: len(columns), DecimalSeparator: t.DecimalSeparator, PositionUnit: "sample"}
	rowNames := &Column{Declared: Declaration{Type: dataset.TypeText, Role: dataset.RoleID}}
	for _, column := range columns {
		rowNames.Cells = append(rowNames.Cells, rowNames.InternText([]byte(column.Name)))
	}
	if t.HasNames() {
		transposed.Columns = append(transposed.Columns, rowNames)
	}
	for row, name := range names {
		column := &Column{Name: name, Cells: make([]Cell, 0, len(columns))}
		for _, original := range columns {
			column.appendFrom(original, original.Cells[row])
		}
		transposed.Columns = append(transposed.Columns, column)
	}
	transposed.DeduplicateNames()
	return transposed
}

// applySample keeps the rows that sampler selects.
func (t *Table) applySample(sampler *Sampler) {
	if kept := sampler.trim(t.SourceRows); kept != nil {
		t.KeepRows(kept)
	}
}

// KeepRows removes every row but the given ones.
func (t *Table) KeepRows(rows []int32) {
	for j, column := range t.Columns {
		t.Columns[j] = column.Gather(rows)
	}
	t.positions = dataset.Gather(t.positions, rows)
	t.Selection = t.Select(rows)
}

// AddPartition appends a column with value in every row, unless a column has that name.
func (t *Table) AddPartition(name, value string) {
	if slices.Contains(t.Names(), name) {
		return
	}
	if !t.HasNames() {
		name = "" // one name would turn the other columns into unnamed columns of a header
	}
	column := NewUntypedColumn(name, []string{value}).Gather(make([]int32, t.RowCount()))
	column.Declared.IsPartition = true
	t.Columns = append(t.Columns, column)
}

// NewUntypedColumn parses each text as Record.AddUntyped does.
func NewUntypedColumn(name string, texts []string) *Column {
	column := &Column{Name: name, Cells: make([]Cell, len(texts))}
	var record Record
	for row, text := range texts {
		record.Clear()
		record.AddUntyped([]byte(text), '.')
		column.Cells[row] = column.intern(&record, record.Cells[0])
	}
	return column
}

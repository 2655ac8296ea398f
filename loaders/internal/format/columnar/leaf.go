// Package columnar turns the leaves of a nested schema into the columns of a table. Parquet and
// Arrow share it, so that one table gives the same result in both.
package columnar

import (
	"bytes"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/images"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Leaf collects the values of one scalar field of a schema, which may be inside lists.
type Leaf struct {
	Column *frame.Column
	// ItemType is the type of one value, which may be an item of a list.
	ItemType dataset.ColumnType
	// IsFloat32 says that float32 holds every value exactly.
	IsFloat32 bool
	// ListFloats has the items of the current row if IsFloat32 is set, and else listCells has them.
	ListFloats []float32
	listCells  []frame.Cell
	// listDepth counts the lists around the values.
	listDepth int
	// items has the list of each row if keepsItems is set, and the column then has no cells.
	keepsItems bool
	items      [][]frame.Cell

	memory       source.MemoryTracker
	trackedBytes int
}

// NewLeaf returns the leaf at path, in which a list is spelled "list", "element" as in Parquet.
func NewLeaf(path []string, listDepth int, itemType dataset.ColumnType, isFloat32 bool) *Leaf {
	l := &Leaf{ItemType: itemType, IsFloat32: isFloat32, listDepth: listDepth}
	if l.IsList() && len(path) > 2 && path[len(path)-2] == "list" {
		path = path[:len(path)-2]
	}
	l.Column = &frame.Column{Name: notation.Sanitize([]byte(strings.Join(path, "."))), Declared: frame.Declaration{Type: itemType}}
	if l.IsList() && !l.IsText() {
		l.Column.Declared.Type = dataset.TypeVector
	}
	return l
}

// IsList reports whether a row has a list of values.
func (l *Leaf) IsList() bool { return l.listDepth > 0 }

// IsText reports whether the values are texts or byte strings.
func (l *Leaf) IsText() bool { return l.ItemType == dataset.TypeText }

// ReserveFloats makes the next count items of the lists share one block, if they are float32
// values. If all lists have one length, that block is the matrix and needs no copy.
func (l *Leaf) ReserveFloats(count int) {
	if l.IsList() && l.IsFloat32 {
		l.Column.Float32Block = source.Allocate[float32](count)
		l.ListFloats = l.Column.Float32Block[:0]
	}
}

// AppendItem extends the list of the current row.
func (l *Leaf) AppendItem(cell frame.Cell) {
	if l.IsFloat32 {
		l.ListFloats = append(l.ListFloats, float32(cell.Number()))
	} else {
		l.listCells = append(l.listCells, cell)
	}
}

// CloseList appends the list of the current row to the column. An empty list is a missing cell.
func (l *Leaf) CloseList() {
	floats, cells := l.ListFloats, l.listCells
	l.ListFloats, l.listCells = floats[:0], cells[:0]
	if l.keepsItems {
		l.items = append(l.items, slices.Clone(cells))
		return
	}
	cell := frame.MissingCell
	switch {
	case len(floats)+len(cells) == 0:
	case l.Column.Float32Block != nil:
		cell, l.ListFloats = l.Column.InternVector(frame.Vector{Float32: slices.Clip(floats)}), floats[len(floats):]
	case l.IsFloat32:
		cell = l.Column.InternVector(frame.Vector{Float32: slices.Clone(floats)})
	case l.IsText():
		texts := make([]string, len(cells))
		for k, item := range cells {
			texts[k] = l.Column.Format(item)
		}
		cell = l.Column.InternText(fmt.Append(nil, texts))
	default:
		values := make([]float64, len(cells))
		for k, item := range cells {
			values[k] = item.Number()
		}
		cell = l.Column.InternVector(frame.Vector{Float64: values})
	}
	l.Column.Cells = append(l.Column.Cells, cell)
}

// InternBytes returns the cell of a text or of an encoded image. It does not retain raw.
func (l *Leaf) InternBytes(raw []byte) frame.Cell {
	const maxTextBytes = 4 << 10 // a longer value is a document, unless it is a list
	switch {
	case !l.IsList() && images.HasSignature(raw):
		l.Column.Declared.HasImages = true
		return l.Column.InternVector(frame.Vector{Image: bytes.Clone(raw)})
	case len(raw) > maxTextBytes && raw[0] != '[':
		return l.Column.InternText(raw[:maxTextBytes])
	}
	return l.Column.InternText(raw)
}

// Integer is a stored integer.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// ConvertInteger returns an integer that a float64 would round as text, since it may be an id.
func (l *Leaf) ConvertInteger[T Integer](value T) frame.Cell {
	const maxExactInteger = 1 << 53
	if float64(value) < maxExactInteger || l.IsList() {
		return frame.NumberCell(float64(value))
	}
	l.Column.Declared.Type = ""
	return l.Column.InternText(strconv.AppendUint(nil, uint64(value), 10))
}

// TrackMemory fails once the texts and vectors of the column no longer fit in memory.
func (l *Leaf) TrackMemory() error {
	addedBytes := l.Column.HeapBytes() - l.trackedBytes
	l.trackedBytes += addedBytes
	return l.memory.Add(addedBytes)
}

// DecodeDecimal returns the big-endian two's complement integer in raw, divided by divisor.
func DecodeDecimal(raw []byte, divisor float64) frame.Cell {
	integer := new(big.Int).SetBytes(raw)
	if len(raw) > 0 && raw[0] >= 0x80 {
		integer.Sub(integer, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
	}
	value, _ := integer.Float64()
	return frame.NumberCell(value / divisor)
}

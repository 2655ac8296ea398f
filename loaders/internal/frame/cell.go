package frame

import "math"

// Cell is one value of a table in 8 bytes, so that a numeric table needs no strings. It is a
// number, MissingCell, or a NaN whose payload indexes a list of texts or of vectors.
type Cell uint64

// MissingCell is the empty cell.
const MissingCell Cell = 0x7FF8<<48 | 1

const (
	tagMask   Cell = 0xFFFF << 48
	textTag   Cell = 0x7FFC << 48
	vectorTag Cell = 0x7FFD << 48
)

// NumberCell returns the cell of value, or MissingCell if value is NaN.
func NumberCell(value float64) Cell {
	if math.IsNaN(value) {
		return MissingCell
	}
	return Cell(math.Float64bits(value))
}

// TextCell returns the cell that refers to the text with the given index.
func TextCell(index int) Cell { return textTag | Cell(index) }

// Number returns the value of a number cell, and NaN for any other cell.
func (c Cell) Number() float64 { return math.Float64frombits(uint64(c)) }

// IsNumber reports whether c holds a number.
func (c Cell) IsNumber() bool { return !math.IsNaN(c.Number()) }

// IsText reports whether c refers to a text.
func (c Cell) IsText() bool { return c&tagMask == textTag }

// IsVector reports whether c refers to a vector.
func (c Cell) IsVector() bool { return c&tagMask == vectorTag }

// Index returns the index of the text or vector that c refers to.
func (c Cell) Index() int { return int(c &^ tagMask) }

// Vector is a list of numbers in one cell. One of Float32 and Float64 is set.
type Vector struct {
	Float32 []float32
	Float64 []float64
	// Indices has the position of each value of a sparse vector.
	Indices []int32
	// ChannelCount is positive for a series, which is laid out as [step, channel].
	ChannelCount int
	// Image replaces the numbers in a column with Declaration.HasImages: an encoded image, or its path.
	Image []byte
}

// Len returns the number of stored values.
func (v Vector) Len() int { return len(v.Float32) + len(v.Float64) }

func (v Vector) sizeBytes() int {
	const headerBytes = 104
	return headerBytes + 4*len(v.Float32) + 8*len(v.Float64) + 4*len(v.Indices) + len(v.Image)
}

// Package array holds the n-dimensional arrays that formats produce. A format parses a header
// into an Array, whose elements are read on demand.
package array

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"elbow/loaders/internal/source"
)

// Array is an n-dimensional array in one or more files.
type Array struct {
	// Name is "" for the only array of a file.
	Name  string
	Shape []int
	// IsReversed marks a result of ReverseAxes.
	IsReversed bool
	Declared   Declaration

	segments []segment
	// readMatrix replaces the reads of segments, unless it is nil.
	readMatrix MatrixReader
	// readError is returned by every read. It does not affect the other arrays of the file.
	readError error
}

// Storage is the byte layout of an array.
type Storage struct {
	DType DType
	// Fields is set if the elements are records.
	Fields []Field
	// IsFortran says that the first index varies fastest.
	IsFortran bool
	// HasLengthPrefix says that each row starts with its length as an int32.
	HasLengthPrefix bool
}

// Field is Count elements of a record, at a byte offset.
type Field struct {
	Name          string
	DType         DType
	Offset, Count int
}

// New returns the array that starts at offset in file. It checks shape against the limits and
// the file size.
func New(file *source.File, offset int64, shape []int, storage Storage) (*Array, error) {
	a := &Array{Shape: shape}
	if err := a.checkRowWidth(); err != nil {
		return nil, err
	}
	a.segments = []segment{{Storage: storage, file: file, offset: offset, rowCount: a.RowCount(), width: a.RowWidth()}}
	return a, a.segments[0].checkSize()
}

func (a *Array) checkRowWidth() error {
	width := 1.0
	for _, size := range a.rowShape() {
		width *= float64(max(size, 1))
	}
	if width > source.MaxColumns {
		return fmt.Errorf("the header declares the shape %s, over the limit of %d values in a row", a.FormatShape(), source.MaxColumns)
	}
	return nil
}

// NewUnsupported returns an array whose reads fail with err.
func NewUnsupported(shape []int, storage Storage, err error) *Array {
	return &Array{Shape: shape, segments: []segment{{Storage: storage}}, readError: err}
}

func (a *Array) rowShape() []int { return a.Shape[min(1, len(a.Shape)):] }

// RowCount returns the length of the first axis.
func (a *Array) RowCount() int {
	if len(a.Shape) == 0 {
		return 1
	}
	return a.Shape[0]
}

// RowWidth returns the number of elements in a row.
func (a *Array) RowWidth() int {
	width := 1
	for _, size := range a.rowShape() {
		width *= size
	}
	return width
}

// IsNumeric reports whether the elements are numbers.
func (a *Array) IsNumeric() bool { return a.segments[0].DType.isNumeric() }

// IsUint8 reports whether the elements are unsigned bytes.
func (a *Array) IsUint8() bool {
	return a.allSegments(func(s segment) bool { return s.DType.Class == Uint && s.DType.Size == 1 })
}

// fitsUint8 reports whether a uint8 holds every numeric element exactly.
func (a *Array) fitsUint8() bool {
	return a.allSegments(func(s segment) bool { return s.DType.Size == 1 && s.DType.Class != Int })
}

// FitsFloat32 reports whether a float32 holds every numeric element exactly.
func (a *Array) FitsFloat32() bool {
	return a.allSegments(func(s segment) bool { return s.DType.fitsFloat32() })
}

// IsRecord reports whether the elements have named fields.
func (a *Array) IsRecord() bool { return a.segments[0].Fields != nil }

func (a *Array) isLazy() bool { return a.segments[0].file == nil }

func (a *Array) allSegments(predicate func(segment) bool) bool {
	return !slices.ContainsFunc(a.segments, func(s segment) bool { return !predicate(s) })
}

// FormatShape returns the shape as in "60000 × 28 × 28".
func (a *Array) FormatShape() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(a.Shape), "[]"), " ", " × ")
}

// ReverseAxes returns a view of a with its axes in reverse order. It returns nil for an array
// that has several shards or length prefixes or cannot be read, and for a lazy one without
// WithReversedReader.
func (a *Array) ReverseAxes() *Array {
	if len(a.segments) > 1 || a.readError != nil || a.segments[0].HasLengthPrefix || a.isLazy() && a.segments[0].readReversed == nil {
		return nil
	}
	reversed := &Array{Name: a.Name, Shape: slices.Clone(a.Shape), IsReversed: true, segments: slices.Clone(a.segments)}
	slices.Reverse(reversed.Shape)
	s := &reversed.segments[0]
	s.IsFortran = !s.IsFortran
	s.read, s.readReversed = s.readReversed, s.read
	s.rowCount, s.width = reversed.RowCount(), reversed.RowWidth()
	return reversed
}

// Append adds the rows of the same array in another shard.
func (a *Array) Append(shard *Array) error {
	if len(a.Shape) == 0 || len(shard.Shape) == 0 {
		return nil
	}
	if !a.IsShardable() || !shard.IsShardable() || a.isLazy() != shard.isLazy() {
		return errors.New("its arrays cannot be joined with those of the other files; open one file")
	}
	if !slices.Equal(a.rowShape(), shard.rowShape()) {
		return fmt.Errorf("its shape is %s where the other shards have %s", shard.FormatShape(), a.FormatShape())
	}
	a.readError = cmp.Or(a.readError, shard.readError)
	hasSameFields := slices.EqualFunc(a.segments[0].Fields, shard.segments[0].Fields, func(f, g Field) bool { return f.Name == g.Name })
	if a.IsNumeric() != shard.IsNumeric() || !hasSameFields {
		a.readError = cmp.Or(a.readError, errors.New("the shards do not all hold numbers, or records of the same fields"))
	}
	a.Shape[0] += shard.Shape[0]
	a.segments = append(a.segments, shard.segments...)
	return nil
}

// checkReadable fails if the array is unsupported or empty, or if keptCount rows of bytesPerRow
// do not fit in memory.
func (a *Array) checkReadable(ctx context.Context, keptCount, bytesPerRow int) error {
	switch {
	case a.readError != nil:
		return a.readError
	case a.RowCount() == 0 || a.RowWidth() == 0:
		return fmt.Errorf("the array is empty: its shape is %s", a.FormatShape())
	}
	err := source.CheckMemory(float64(keptCount) * float64(bytesPerRow))
	if a.RowCount() > source.MaxRows {
		err = fmt.Errorf("the header declares %d rows, over the limit of %d", a.RowCount(), source.MaxRows)
	}
	first := a.segments[0]
	if err == nil || a.isLazy() || first.file.Size >= 0 {
		return err
	}
	// The size of a compressed file is unknown. A bounded read tells a wrong header from large data.
	const probeBytes = 64 << 20
	reader, openErr := first.file.ReaderFrom(ctx, first.offset)
	if openErr != nil {
		return err
	}
	defer source.Close(reader)
	byteCount, _ := io.CopyN(io.Discard, reader, probeBytes)
	if byteCount < probeBytes {
		return cmp.Or(first.checkByteCount(byteCount), err)
	}
	return err
}

// ErrTruncatedHeader reports a file that ends inside its header.
var ErrTruncatedHeader = errors.New("the file is truncated inside its header")

// ReadHeader returns length bytes of file from offset on, within source.MaxLineBytes.
func ReadHeader(ctx context.Context, file *source.File, offset, length int64) ([]byte, error) {
	if length < 0 || length > source.MaxLineBytes {
		return nil, fmt.Errorf("the header declares %d bytes, over the limit of %d MiB", uint64(length), source.MaxLineBytes>>20)
	}
	if offset+length <= int64(len(file.Head)) {
		return file.Head[offset : offset+length], nil
	}
	reader, err := file.ReaderFrom(ctx, offset)
	if err != nil {
		return nil, err
	}
	defer source.Close(reader)
	header, err := source.ReadAll(io.LimitReader(reader, length), 0)
	if err == nil && int64(len(header)) < length {
		err = ErrTruncatedHeader
	}
	return header, err
}

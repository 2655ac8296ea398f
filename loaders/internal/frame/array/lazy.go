package array

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/source"
)

// RowRange is the rows from Start up to, but not including, End.
type RowRange struct{ Start, End int }

// CountRows returns the total length of ranges.
func CountRows(ranges []RowRange) (rowCount int) {
	for _, r := range ranges {
		rowCount += r.End - r.Start
	}
	return rowCount
}

// appendRange appends r to ranges, or extends the last range if r continues it. It omits an empty r.
func appendRange(ranges []RowRange, r RowRange) []RowRange {
	switch last := len(ranges) - 1; {
	case r.Start == r.End:
	case last >= 0 && ranges[last].End == r.Start:
		ranges[last].End = r.End
	default:
		ranges = append(ranges, r)
	}
	return ranges
}

// selectRanges returns the ascending rows in [firstRow, firstRow+rowCount) as ranges that count
// from firstRow. Nil rows means all rows.
func selectRanges(rows []int32, firstRow, rowCount int) (ranges []RowRange) {
	if rows == nil {
		return appendRange(nil, RowRange{0, rowCount})
	}
	for _, row := range rows {
		if start := int(row) - firstRow; start >= 0 && start < rowCount {
			ranges = appendRange(ranges, RowRange{start, start + 1})
		}
	}
	return ranges
}

// RowReader writes the elements of the rows in ranges to destination, in C order. The ranges are
// ascending, disjoint and not empty. destination is zeroed and has their exact size.
type RowReader func(ctx context.Context, ranges []RowRange, destination []byte) error

// NewLazy returns an array whose rows read supplies on demand, such as one that is stored in
// compressed chunks. A shape over the limits makes its reads fail.
func NewLazy(shape []int, storage Storage, read RowReader) *Array {
	a := &Array{Shape: shape}
	a.readError = a.checkRowWidth()
	a.segments = []segment{{Storage: storage, read: read, rowCount: a.RowCount(), width: a.RowWidth()}}
	return a
}

// WithReversedReader returns a, whose ReverseAxes then gets its rows from read.
func (a *Array) WithReversedReader(read RowReader) *Array {
	a.segments[0].readReversed = read
	return a
}

// MatrixReader returns the given ascending rows, or all rows if rows is nil.
type MatrixReader func(ctx context.Context, rows []int32) (dataset.Matrix, error)

// NewLazyMatrix returns a numeric array that supports only ReadMatrix, which calls read.
func NewLazyMatrix(rowCount, columnCount int, read MatrixReader) *Array {
	a := NewLazy([]int{rowCount, columnCount}, Storage{DType: DType{Class: Float, Size: 8}}, func(context.Context, []RowRange, []byte) error {
		return fmt.Errorf("a sparse matrix of %d × %d can only hold the samples", rowCount, columnCount)
	})
	a.readMatrix = read
	return a
}

// IsLazyMatrix reports whether a comes from NewLazyMatrix or NewSparse.
func (a *Array) IsLazyMatrix() bool { return a.readMatrix != nil }

// textList decodes an element as a 32-bit index into itself.
type textList []string

func (l *textList) DecodeText(raw []byte) (string, error) {
	return (*l)[binary.LittleEndian.Uint32(raw)], nil
}

// NewTexts returns a one-dimensional array of count sanitized texts, which load supplies on demand.
func NewTexts(count int, load func(ctx context.Context) ([]string, error)) *Array {
	const indexBytes = 4
	var texts textList
	storage := Storage{DType: DType{Class: Coded, Size: indexBytes, Decoder: &texts}}
	return NewLazy([]int{count}, storage, func(ctx context.Context, ranges []RowRange, destination []byte) (err error) {
		if texts, err = load(ctx); err != nil {
			return err
		} else if len(texts) != count {
			return fmt.Errorf("found %d texts where %d are expected", len(texts), count)
		}
		destination = destination[:0]
		for _, r := range ranges {
			for row := r.Start; row < r.End; row++ {
				destination = binary.LittleEndian.AppendUint32(destination, uint32(row))
			}
		}
		return nil
	})
}

// readRanges is a RowReader for any segment.
func (s *segment) readRanges(ctx context.Context, rowShape []int, ranges []RowRange, destination []byte) error {
	if len(destination) == 0 {
		return nil
	} else if s.read != nil {
		return s.read(ctx, ranges, destination)
	}
	blockStart, rowBytes := 0, s.rowBytes()
	return s.visitBlocks(ctx, rowShape, func(block []byte) error {
		blockEnd := blockStart + len(block)/rowBytes
		for ; len(ranges) > 0 && ranges[0].Start < blockEnd; ranges = ranges[1:] {
			start, end := max(ranges[0].Start, blockStart), min(ranges[0].End, blockEnd)
			destination = destination[copy(destination, block[(start-blockStart)*rowBytes:(end-blockStart)*rowBytes]):]
			if ranges[0].End > blockEnd {
				break
			}
		}
		blockStart = blockEnd
		return nil
	})
}

// readBytes returns the stored bytes of the rows in ranges.
func (s *segment) readBytes(ctx context.Context, rowShape []int, ranges []RowRange) ([]byte, error) {
	if err := source.CheckMemory(float64(CountRows(ranges)) * float64(s.rowBytes())); err != nil {
		return nil, err
	}
	raw := source.Allocate[uint8](CountRows(ranges) * s.rowBytes())
	return raw, s.readRanges(ctx, rowShape, ranges, raw)
}

// readNumbers fills values, which must be zeroed, with the elements of the rows in ranges.
func (s *segment) readNumbers[T dataset.Element](ctx context.Context, rowShape []int, ranges []RowRange, values []T) error {
	if s.DType.isNative[T]() {
		return s.readRanges(ctx, rowShape, ranges, source.AsBytes(values))
	}
	raw, err := s.readBytes(ctx, rowShape, ranges)
	if err != nil {
		return err
	}
	return forEachBlock(ctx, len(values), func(start, end int) { s.DType.decodeNumbers(raw[start*s.DType.Size:], values[start:end]) })
}

// forEachBlock calls process in parallel for consecutive blocks that cover [0, count).
func forEachBlock(ctx context.Context, count int, process func(start, end int)) error {
	const blockLength = 64 << 10
	return work.ParallelFor(ctx, (count+blockLength-1)/blockLength, func(_ context.Context, _, block int) error {
		process(block*blockLength, min(count, (block+1)*blockLength))
		return nil
	})
}

// readLazyRows fills values with the given rows of an array whose segments have a RowReader.
func (a *Array) readLazyRows[T dataset.Element](ctx context.Context, rows []int32, values []T) error {
	firstRow := 0
	for _, s := range a.segments {
		ranges := selectRanges(rows, firstRow, s.rowCount)
		valueCount := CountRows(ranges) * s.width
		if err := s.readNumbers(ctx, a.rowShape(), ranges, values[:valueCount]); err != nil {
			return err
		}
		values = values[valueCount:]
		firstRow += s.rowCount
	}
	return nil
}

// visitLazyRows is visitRows for an array whose segments have a RowReader.
func (a *Array) visitLazyRows(ctx context.Context, rows []int32, visit func(storage *Storage, raw []byte)) error {
	firstRow := 0
	for _, s := range a.segments {
		block, err := s.readBytes(ctx, a.rowShape(), selectRanges(rows, firstRow, s.rowCount))
		if err != nil {
			return err
		}
		for raw := range slices.Chunk(block, s.rowBytes()) {
			visit(&s.Storage, raw)
		}
		firstRow += s.rowCount
	}
	return nil
}

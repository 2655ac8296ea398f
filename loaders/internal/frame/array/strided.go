package array

import (
	"context"
	"errors"
	"io"
	"slices"

	"elbow/analysis/work"
	"elbow/loaders/internal/source"
)

// Strided is a view of a block of bytes, in which each axis has its own stride.
type Strided struct {
	DType DType
	// Strides are in elements. Neither they nor the sizes in Shape are negative.
	Shape, Strides []int
	// Open returns a reader that starts at the first element.
	Open func(ctx context.Context) (io.ReadCloser, error)
}

// ComputeFortranStrides returns the strides of a contiguous array whose first index varies fastest.
func ComputeFortranStrides(shape []int) []int {
	strides, stride := make([]int, len(shape)), 1
	for axis, size := range shape {
		strides[axis] = stride
		stride *= size
	}
	return strides
}

// CountSpan returns the number of stored elements from the first to the last one of v. It is a
// float64 so that a declared shape cannot overflow it.
func (v Strided) CountSpan() float64 {
	span := 1.0
	for axis, size := range v.Shape {
		if size == 0 {
			return 0
		}
		span += float64(size-1) * float64(v.Strides[axis])
	}
	return span
}

// Transpose returns the view with the given axes of v. An axis of length 1 may be omitted.
func (v Strided) Transpose(axes []int32) Strided {
	transposed := Strided{DType: v.DType, Open: v.Open}
	for _, axis := range axes {
		transposed.Shape = append(transposed.Shape, v.Shape[axis])
		transposed.Strides = append(transposed.Strides, v.Strides[axis])
	}
	return transposed
}

// ToArray returns the lazy array of v.
func (v Strided) ToArray() *Array {
	reversed := Strided{DType: v.DType, Shape: slices.Clone(v.Shape), Strides: slices.Clone(v.Strides), Open: v.Open}
	slices.Reverse(reversed.Shape)
	slices.Reverse(reversed.Strides)
	return NewLazy(slices.Clone(v.Shape), Storage{DType: v.DType}, v.ReadRows).WithReversedReader(reversed.ReadRows)
}

// ReadRows is the RowReader of v, which must have at least one axis.
func (v Strided) ReadRows(ctx context.Context, ranges []RowRange, destination []byte) error {
	const tileRows = 64
	stored, err := v.readSpan(ctx)
	if err != nil {
		return err
	}
	size, columnOffsets := v.DType.Size, v.listColumnOffsets()
	rowOffsets := make([]int, 0, CountRows(ranges))
	for _, r := range ranges {
		for row := r.Start; row < r.End; row++ {
			rowOffsets = append(rowOffsets, row*v.Strides[0])
		}
	}
	// A tile of rows stays in the cache whichever axis is contiguous.
	return work.ParallelFor(ctx, (len(rowOffsets)+tileRows-1)/tileRows, func(_ context.Context, _, tile int) error {
		firstRow := tile * tileRows
		for j, columnOffset := range columnOffsets {
			for i := firstRow; i < min(firstRow+tileRows, len(rowOffsets)); i++ {
				CopyElement(destination[(i*len(columnOffsets)+j)*size:], stored[(rowOffsets[i]+columnOffset)*size:], size)
			}
		}
		return nil
	})
}

func (v Strided) readSpan(ctx context.Context) ([]byte, error) {
	byteCount := v.CountSpan() * float64(v.DType.Size)
	if err := source.CheckMemory(byteCount); err != nil {
		return nil, err
	}
	reader, err := v.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close(reader)
	stored := source.Allocate[uint8](int(byteCount))
	if _, err = io.ReadFull(reader, stored); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the file is truncated inside an array")
	} else if err != nil {
		return nil, err
	}
	// A decompressor verifies its checksum only at the end of the stream, which may follow padding.
	const maxPaddingBytes = 8
	if _, err := io.CopyN(io.Discard, reader, maxPaddingBytes); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return stored, nil
}

// listColumnOffsets returns the offset of each element of a row from the first one, in C order.
func (v Strided) listColumnOffsets() []int {
	offsets := []int{0}
	for axis := 1; axis < len(v.Shape); axis++ {
		expanded := make([]int, 0, len(offsets)*v.Shape[axis])
		for _, offset := range offsets {
			for i := range v.Shape[axis] {
				expanded = append(expanded, offset+i*v.Strides[axis])
			}
		}
		offsets = expanded
	}
	return offsets
}

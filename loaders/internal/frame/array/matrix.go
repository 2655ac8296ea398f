package array

import (
	"context"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/source"
)

// ReadMatrix reads the given ascending rows, or all rows if rows is nil, into the narrowest type
// that holds the elements exactly. It does not check for NaN or infinity.
func (a *Array) ReadMatrix(ctx context.Context, rows []int32) (dataset.Matrix, error) {
	switch {
	case a.readError == nil && !a.IsNumeric():
		return dataset.Matrix{}, fmt.Errorf("the array of shape %s does not hold numbers", a.FormatShape())
	case a.IsLazyMatrix():
		if err := a.checkReadable(ctx, 0, 0); err != nil {
			return dataset.Matrix{}, err
		}
		return a.readMatrix(ctx, rows)
	case a.fitsUint8():
		return a.readMatrixOf[uint8](ctx, rows)
	case a.FitsFloat32():
		return a.readMatrixOf[float32](ctx, rows)
	}
	return a.readMatrixOf[float64](ctx, rows)
}

func (a *Array) readMatrixOf[T dataset.Element](ctx context.Context, rows []int32) (dataset.Matrix, error) {
	rowCount, width := len(rows), a.RowWidth()
	if rows == nil {
		rowCount = a.RowCount()
	}
	if err := a.checkReadable(ctx, rowCount, width*int(unsafe.Sizeof(T(0)))); err != nil {
		return dataset.Matrix{}, err
	}
	if a.isLazy() {
		values := source.Allocate[T](rowCount * width)
		return dataset.NewMatrix(rowCount, width, values), a.readLazyRows(ctx, rows, values)
	}
	isDirect := func(s segment) bool {
		return s.DType.isNative[T]() && s.file.Size >= 0 && !s.IsFortran && !s.HasLengthPrefix
	}
	if a.allSegments(isDirect) {
		values := source.Allocate[T](rowCount * width)
		return dataset.NewMatrix(rowCount, width, values), a.readDirect(ctx, rows, source.AsBytes(values))
	}
	// The capacity starts at what the stored bytes typically expand to, whatever the header declares.
	const typicalCompressionRatio = 16
	capacity := 0
	for _, s := range a.segments {
		capacity += typicalCompressionRatio * int(s.file.StoredSize) / s.DType.Size
	}
	values := source.Allocate[T](min(rowCount*width, capacity))[:0]
	err := a.visitRows(ctx, rows, func(storage *Storage, raw []byte) {
		if len(values)+width > cap(values) {
			values = append(source.Allocate[T](min(rowCount*width, 4*cap(values)+width))[:0], values...)
		}
		values = values[:len(values)+width]
		storage.DType.decodeNumbers(raw, values[len(values)-width:])
	})
	if err != nil {
		return dataset.Matrix{}, err
	}
	return dataset.NewMatrix(rowCount, width, values), nil
}

// readDirect reads the stored bytes of rows into destination, in parallel and without decoding.
func (a *Array) readDirect(ctx context.Context, rows []int32, destination []byte) error {
	type transfer struct {
		reader io.ReaderAt
		offset int64
		buffer []byte
	}
	const transferBytes = 4 << 20
	var transfers []transfer
	firstRow, rowBytes := 0, a.segments[0].rowBytes()
	for _, s := range a.segments {
		reader, err := s.file.RandomAccess(ctx)
		if err != nil {
			return err
		}
		addRows := func(row, count int) {
			offset := s.offset + int64(row)*int64(rowBytes)
			for buffer := range slices.Chunk(destination[:count*rowBytes], transferBytes) {
				transfers = append(transfers, transfer{reader, offset, buffer})
				offset += transferBytes
			}
			destination = destination[count*rowBytes:]
		}
		if rows == nil {
			addRows(0, s.rowCount)
		}
		for ; len(rows) > 0 && int(rows[0]) < firstRow+s.rowCount; rows = rows[1:] {
			addRows(int(rows[0])-firstRow, 1)
		}
		firstRow += s.rowCount
	}
	return work.ParallelForWithProgress(ctx, len(transfers), func(_ context.Context, _, i int) error {
		_, err := transfers[i].reader.ReadAt(transfers[i].buffer, transfers[i].offset)
		return source.TrimPathError(err)
	})
}

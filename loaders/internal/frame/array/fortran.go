package array

import (
	"cmp"
	"context"
	"io"
	"slices"

	"elbow/analysis/work"
	"elbow/loaders/internal/source"
)

// pageBytes is the distance between the data of two columns below which one read of both is faster.
const pageBytes = 4 << 10

// visitFortranBlocks is visitBlocks for column-major storage, which a pandas frame produces.
func (s *segment) visitFortranBlocks(ctx context.Context, rowShape []int, visit func(block []byte) error) error {
	reader, err := s.file.RandomAccess(ctx)
	if err := cmp.Or(err, s.checkSize()); err != nil {
		return err
	}
	// Each block takes one read per group of columns, so a wide array gets few, large blocks.
	const blockBytes, maxWideBlocks = 8 << 20, 8
	blockRows := min(s.rowCount, max(1, blockBytes/s.rowBytes(), min(s.rowCount/maxWideBlocks, pageBytes/s.DType.Size)))
	if err := source.CheckMemory(float64(blockRows * s.rowBytes())); err != nil {
		return err
	}
	buffer := make([]byte, blockRows*s.rowBytes())
	indices := mapFortranToC(rowShape)
	for firstRow := 0; firstRow < s.rowCount; firstRow += blockRows {
		block := buffer[:min(blockRows, s.rowCount-firstRow)*s.rowBytes()]
		if err := s.readTransposed(ctx, reader, firstRow, indices, block); err != nil {
			return err
		}
		work.ReportProgress(ctx, float64(firstRow)/float64(s.rowCount))
		if err := visit(block); err != nil {
			return err
		}
	}
	return nil
}

// readTransposed fills block with the rows from firstRow on, one tile of columns per task.
func (s *segment) readTransposed(ctx context.Context, reader io.ReaderAt, firstRow int, indices []int, block []byte) error {
	const cacheLineBytes = 64
	size, rowBytes := s.DType.Size, s.rowBytes()
	rowCount := len(block) / rowBytes
	stride, columnsPerRead := rowCount, 1
	if (s.rowCount-rowCount)*size < pageBytes {
		stride, columnsPerRead = s.rowCount, max(1, cacheBytes/(s.rowCount*size))
	}
	tileWidth := columnsPerRead * max(1, cacheLineBytes/size/columnsPerRead)
	tiles := make([][]byte, work.ThreadCount(ctx))
	return work.ParallelFor(ctx, (len(indices)+tileWidth-1)/tileWidth, func(_ context.Context, worker, task int) error {
		if tiles[worker] == nil {
			tiles[worker] = make([]byte, min(tileWidth, len(indices))*stride*size)
		}
		tile, firstColumn := tiles[worker], task*tileWidth
		columns := indices[firstColumn:min(firstColumn+tileWidth, len(indices))]
		for j := 0; j < len(columns); j += columnsPerRead {
			elementCount := (min(columnsPerRead, len(columns)-j)-1)*stride + rowCount
			offset := s.offset + int64((firstColumn+j)*s.rowCount+firstRow)*int64(size)
			if _, err := reader.ReadAt(tile[j*stride*size:][:elementCount*size], offset); err != nil {
				return source.TrimPathError(err)
			}
		}
		for i := range rowCount {
			row := block[i*rowBytes:]
			for j, index := range columns {
				CopyElement(row[index*size:], tile[(j*stride+i)*size:], size)
			}
		}
		return nil
	})
}

// CopyElement copies size bytes, without a call for the common sizes.
func CopyElement(dst, src []byte, size int) {
	switch size {
	case 4:
		*(*[4]byte)(dst) = [4]byte(src)
	case 8:
		*(*[8]byte)(dst) = [8]byte(src)
	default:
		copy(dst[:size], src)
	}
}

// mapFortranToC returns the C-order index of each Fortran-order index of an array of that shape.
func mapFortranToC(shape []int) []int {
	indices, stride := []int{0}, 1
	for _, size := range slices.Backward(shape) {
		expanded := make([]int, 0, len(indices)*size)
		for _, index := range indices {
			for i := range size {
				expanded = append(expanded, index+i*stride)
			}
		}
		indices, stride = expanded, stride*size
	}
	return indices
}

package dataset

import (
	"context"
	"math"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Centering maps a value v of column j to (v - Origin[j] - Shift[j]) × Scale. The mean is split into
// Origin and Shift because one float64 has too little precision for a column with a large offset.
type Centering struct {
	Origin, Shift []float64
	Scale         float64
}

// NewRowReader returns a function like x.RowSegment that also applies c, using the kernels of ctx.
func (c Centering) NewRowReader(ctx context.Context, x Matrix) func(i, from int, dst []float64) {
	vectors := kernel.VectorsOf(ctx)
	if row, ok := x.StoredRows[uint8](); ok {
		return c.newStoredRowReader(vectors, row)
	}
	if row, ok := x.StoredRows[float32](); ok {
		return c.newStoredRowReader(vectors, row)
	}
	if row, ok := x.StoredRows[float64](); ok {
		return c.newStoredRowReader(vectors, row)
	}
	return func(i, from int, dst []float64) {
		vectors.Center(dst, x.RowSegment(i, from, dst), c.Origin[from:], c.Shift[from:], c.Scale)
	}
}

func (c Centering) newStoredRowReader[T Element](vectors kernel.Vectors, row func(int) []T) func(i, from int, dst []float64) {
	return func(i, from int, dst []float64) {
		vectors.Center(dst, row(i)[from:], c.Origin[from:], c.Shift[from:], c.Scale)
	}
}

// ColumnStats holds per-column statistics of value - origin. Missing cells count only in MissingCount.
type ColumnStats struct {
	Sum, SumSquares []float64
	MaxAbs          []float64
	MissingCount    []int
}

func newColumnStats(cols int) ColumnStats {
	return ColumnStats{make([]float64, cols), make([]float64, cols), make([]float64, cols), make([]int, cols)}
}

// ComputeColumnStats computes the statistics of x relative to origin in one pass. The partition
// into tasks depends only on the shape of x, so the result is independent of the thread count.
func ComputeColumnStats(ctx context.Context, x Matrix, origin []float64) (ColumnStats, error) {
	const rowsPerBlock, maxRowBlocks, colsPerBlock = 4096, 32, 2048
	if x.IsSparse() {
		return computeSparseColumnStats(ctx, x, origin)
	}
	rows, cols := x.Rows(), x.Cols()
	rowBlockCount := min(maxRowBlocks, rows/rowsPerBlock+1)
	colBlockCount := (cols + colsPerBlock - 1) / colsPerBlock
	partials := make([]ColumnStats, rowBlockCount)
	for rowBlock := range partials {
		partials[rowBlock] = newColumnStats(cols)
	}
	readRow := Centering{Origin: origin, Shift: make([]float64, cols), Scale: 1}.NewRowReader(ctx, x)
	vectors := kernel.VectorsOf(ctx)
	bytes, hasByteRows := newByteColumns(x, origin)
	err := work.ParallelForWithProgress(ctx, rowBlockCount*colBlockCount, func(ctx context.Context, _, task int) error {
		rowBlock := task / colBlockCount
		from := task % colBlockCount * colsPerBlock
		partial := partials[rowBlock]
		segment := make([]float64, min(colsPerBlock, cols-from))
		firstRow, endRow := rowBlock*rows/rowBlockCount, (rowBlock+1)*rows/rowBlockCount
		if hasByteRows {
			bytes.accumulate(ctx, partial, firstRow, endRow, from, from+len(segment))
			return nil
		}
		for i := firstRow; i < endRow && ctx.Err() == nil; i++ {
			readRow(i, from, segment)
			if x.HasMissing() {
				countAndZeroMissing(partial.MissingCount[from:], segment)
			}
			vectors.AccumulateStats(segment, partial.Sum[from:], partial.SumSquares[from:], partial.MaxAbs[from:])
		}
		return nil
	})
	total := partials[0]
	for _, partial := range partials[1:] {
		for j := range cols {
			total.Sum[j] += partial.Sum[j]
			total.SumSquares[j] += partial.SumSquares[j]
			total.MissingCount[j] += partial.MissingCount[j]
			total.MaxAbs[j] = max(total.MaxAbs[j], partial.MaxAbs[j])
		}
	}
	return total, err
}

// countAndZeroMissing increments missingCounts[j] and sets row[j] to 0 wherever row[j] is NaN.
func countAndZeroMissing(missingCounts []int, row []float64) {
	for j, value := range row {
		if math.IsNaN(value) {
			row[j] = 0
			missingCounts[j]++
		}
	}
}

package dataset

import (
	"context"
	"math"

	"elbow/analysis/internal/kernel"
)

// byteColumns computes the ColumnStats of bytes in integers. They equal the float64 sums, which are
// exact too.
type byteColumns struct {
	getRow func(i int) []uint8
	origin []int32
}

// newByteColumns reports false unless x stores bytes and origin holds byte values.
func newByteColumns(x Matrix, origin []float64) (columns byteColumns, ok bool) {
	if columns.getRow, ok = x.StoredRows[uint8](); !ok {
		return byteColumns{}, false
	}
	for _, value := range origin {
		if value < 0 || value > math.MaxUint8 || value != math.Trunc(value) {
			return byteColumns{}, false
		}
		columns.origin = append(columns.origin, int32(value))
	}
	return columns, true
}

// accumulate adds rows [firstRow, endRow) to stats in columns [from, to).
func (c byteColumns) accumulate(ctx context.Context, stats ColumnStats, firstRow, endRow, from, to int) {
	vectors := kernel.VectorsOf(ctx)
	for start := firstRow; start < endRow && ctx.Err() == nil; start += kernel.MaxByteStatsRows {
		sum, sumOfSquares, maxAbs := make([]int32, to-from), make([]int32, to-from), make([]int32, to-from)
		for i := start; i < min(start+kernel.MaxByteStatsRows, endRow); i++ {
			vectors.AccumulateByteStats(c.getRow(i)[from:to], c.origin[from:], sum, sumOfSquares, maxAbs)
		}
		for j := range sum {
			stats.Sum[from+j] += float64(sum[j])
			stats.SumSquares[from+j] += float64(sumOfSquares[j])
			stats.MaxAbs[from+j] = max(stats.MaxAbs[from+j], float64(maxAbs[j]))
		}
	}
}

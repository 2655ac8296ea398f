package dataset

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/zeebo/xxh3"

	"elbow/analysis/work"
)

// ComputeDigest returns a 128-bit hash of the rows of x. It is the same in every run, and does not
// depend on the order of the rows or on the type in which they are stored.
func ComputeDigest(ctx context.Context, x Matrix) (string, error) {
	const cellsPerTask, bytesPerValue = 1 << 18, 8
	rowsPerTask := cellsPerTask/x.Cols() + 1
	sums := make([]xxh3.Uint128, x.Rows()/rowsPerTask+1)
	buffers := make([][]float64, work.ThreadCount(ctx))
	err := work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(_ context.Context, worker, start, end int) error {
		if buffers[worker] == nil {
			buffers[worker] = make([]float64, x.Cols())
		}
		var sum xxh3.Uint128
		for i := start; i < end; i++ {
			row := x.Row(i, buffers[worker])
			hash := xxh3.Hash128(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(row))), bytesPerValue*len(row)))
			sum.Hi, sum.Lo = sum.Hi+hash.Hi, sum.Lo+hash.Lo
		}
		sums[start/rowsPerTask] = sum
		return nil
	})
	var total xxh3.Uint128
	for _, sum := range sums {
		total.Hi, total.Lo = total.Hi+sum.Hi, total.Lo+sum.Lo
	}
	return fmt.Sprintf("%016x%016x", total.Hi, total.Lo), err
}

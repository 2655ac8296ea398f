package dataset

import (
	"context"
	"slices"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// ConvertToSparse returns a sparse copy of a dense x, whose rows have the same values. Its entries
// are the cells whose stored value is not 0, so a standardized one-hot table becomes sparse too.
func ConvertToSparse(ctx context.Context, x Matrix) (Matrix, error) {
	stored := x.Scaled(nil)
	var sparse Matrix
	var err error
	if getBytes, isBytes := stored.StoredRows[uint8](); isBytes {
		sparse, err = collectEntries[float32](ctx, x, func(i int, _ []uint8) []uint8 { return getBytes(i) })
	} else if getFloats, isFloat32 := stored.StoredRows[float32](); isFloat32 {
		sparse, err = collectEntries[float32](ctx, x, func(i int, _ []float32) []float32 { return getFloats(i) })
	} else {
		sparse, err = collectEntries[float64](ctx, x, stored.Row)
	}
	if err != nil {
		return Matrix{}, err
	}
	view := x.cloneView()
	sparse.view.scaling, sparse.view.hasMissing = view.scaling, view.hasMissing
	return sparse, nil
}

// collectEntries returns the nonzero values of a matrix of the shape of x. readRow returns row i,
// and may use buffer for it.
func collectEntries[Entry Float, Cell Element](ctx context.Context, x Matrix, readRow func(i int, buffer []Cell) []Cell) (Matrix, error) {
	const cellsPerTask = 1 << 19
	rowsPerTask := cellsPerTask/max(x.Cols(), 1) + 1
	taskCount := kernel.CeilDiv(x.Rows(), rowsPerTask)
	taskIndices, taskValues := make([][]int32, taskCount), make([][]Entry, taskCount)
	offsets := make([]int, x.Rows()+1)
	err := work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(_ context.Context, _, start, end int) error {
		buffer := make([]Cell, x.Cols())
		var indices []int32
		var values []Entry
		for i := start; i < end; i++ {
			previousCount := len(indices)
			indices, values = appendNonzeros(indices, values, readRow(i, buffer))
			offsets[i+1] = len(indices) - previousCount
		}
		taskIndices[start/rowsPerTask], taskValues[start/rowsPerTask] = indices, values
		return nil
	})
	for i := range x.Rows() {
		offsets[i+1] += offsets[i]
	}
	return wrapCSR(kernel.CSR[Entry]{
		Cols: x.Cols(), Offsets: offsets, Indices: slices.Concat(taskIndices...), Values: slices.Concat(taskValues...),
	}), err
}

// appendNonzeros appends the column and the value of each nonzero cell of row.
func appendNonzeros[Entry Float, Cell Element](indices []int32, values []Entry, row []Cell) ([]int32, []Entry) {
	for j, cell := range row {
		if cell != 0 {
			indices, values = append(indices, int32(j)), append(values, Entry(cell))
		}
	}
	return indices, values
}

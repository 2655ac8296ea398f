package health

import (
	"context"
	"hash/maphash"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// countConstantColumns stops reading as soon as every column has varied.
func countConstantColumns(ctx context.Context, x dataset.Matrix) (int, error) {
	if x.IsSparse() {
		return countConstantSparseColumns(ctx, x)
	}
	if getRow, ok := x.StoredRows[uint8](); ok {
		return countConstantDenseColumns(ctx, x.Rows(), getRow)
	}
	if getRow, ok := x.StoredRows[float32](); ok {
		return countConstantDenseColumns(ctx, x.Rows(), getRow)
	}
	buffer := make([]float64, x.Cols())
	return countConstantDenseColumns(ctx, x.Rows(), func(i int) []float64 { return x.Row(i, buffer) })
}

func countConstantDenseColumns[T dataset.Element](ctx context.Context, rowCount int, getRow func(i int) []T) (int, error) {
	firstValues := slices.Clone(getRow(0))
	constantColumns := dataset.IndexRange(0, len(firstValues))
	for i := 1; i < rowCount && len(constantColumns) > 0 && ctx.Err() == nil; i++ {
		row := getRow(i)
		remaining := constantColumns[:0]
		for _, column := range constantColumns {
			value := row[column]
			if value != firstValues[column] && math.IsNaN(float64(firstValues[column])) {
				firstValues[column] = value
			}
			if value == firstValues[column] || math.IsNaN(float64(value)) {
				remaining = append(remaining, column)
			}
		}
		constantColumns = remaining
	}
	return len(constantColumns), ctx.Err()
}

func countConstantSparseColumns(ctx context.Context, x dataset.Matrix) (int, error) {
	_, deviations, err := dataset.ComputeMoments(ctx, x)
	return len(deviations) - len(slices.DeleteFunc(deviations, func(deviation float64) bool { return deviation == 0 })), err
}

// countDuplicateRows compares whole rows only where a short segment of them is equal.
func countDuplicateRows(ctx context.Context, x dataset.Matrix) (int, error) {
	const segmentLength = 16
	if !x.IsSparse() && x.Cols() > 2*segmentLength {
		suspects, err := findRowsWithEqualSegment(ctx, x, x.Cols()/2, segmentLength)
		if len(suspects) == 0 {
			return 0, err
		}
		x = x.Select(suspects)
	}
	distinctCount, err := dataset.CountDistinctRows(ctx, x)
	return x.Rows() - distinctCount, err
}

// findRowsWithEqualSegment returns the rows that may equal another row in the length columns from firstColumn.
func findRowsWithEqualSegment(ctx context.Context, x dataset.Matrix, firstColumn, length int) ([]int32, error) {
	const rowsPerTask = 4096
	seed := maphash.MakeSeed()
	hashes := make([]float64, x.Rows())
	err := work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(_ context.Context, _, start, end int) error {
		segment := make([]float64, length)
		for i := start; i < end; i++ {
			hashes[i] = float64(dataset.HashValues(seed, x.RowSegment(i, firstColumn, segment)))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	firstRows, hashIDs, err := dataset.FindDistinctRows(ctx, dataset.NewMatrix(len(hashes), 1, hashes))
	if err != nil {
		return nil, err
	}
	rowCounts := make([]int32, len(firstRows))
	for _, id := range hashIDs {
		rowCounts[id]++
	}
	return slices.DeleteFunc(dataset.IndexRange(0, x.Rows()), func(row int32) bool { return rowCounts[hashIDs[row]] == 1 }), nil
}

// hasOnlyCounts reports whether the values in a sample of the rows of x are non-negative integers.
func hasOnlyCounts(x dataset.Matrix) bool {
	const maxRows = 64
	sample := sampleRows(x, maxRows)
	var buffer []float64
	for i := range sample.Rows() {
		if slices.ContainsFunc(sample.ReadStoredValues(i, &buffer), func(value float64) bool { return value < 0 || value > math.Floor(value) }) {
			return false
		}
	}
	return true
}

package neighbors

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
)

// noDuplicate terminates a chain of duplicate rows.
const noDuplicate = -1

// A lower bound cannot prune a row that ties with the k-th neighbor, so duplicate rows share one
// distance computation. Deduplication costs a pass over the data, so it runs only if a sample of
// duplicateSampleSize rows contains at least minSampleDuplicates duplicates.
const (
	duplicateSampleSize = 512
	minSampleDuplicates = 8
)

// deduplicateRows links equal rows in index.nextDuplicate and removes all but the first row of each
// chain from rowIndices. It returns rowIndices unchanged if duplicates are rare.
func (index *Index) deduplicateRows(ctx context.Context, rowIndices []int32) ([]int32, error) {
	if len(rowIndices) < 4*duplicateSampleSize || index.options.BruteForce {
		return rowIndices, nil
	}
	distinct, _, err := dataset.FindDistinctRows(ctx, index.rows.matrix.Select(rowIndices[:duplicateSampleSize]))
	if err != nil || duplicateSampleSize-len(distinct) < minSampleDuplicates {
		return rowIndices, err
	}
	chainTails, inverseIndices, err := dataset.FindDistinctRows(ctx, index.rows.matrix)
	if err != nil {
		return nil, err
	}
	index.nextDuplicate = slices.Repeat([]int32{noDuplicate}, len(rowIndices))
	isDuplicate := make([]bool, len(rowIndices))
	var tailBuffer, rowBuffer []float64
	for row := int32(0); int(row) < len(rowIndices) && ctx.Err() == nil; row++ {
		// FindDistinctRows compares hashes, so the values are compared to exclude a collision.
		tail := &chainTails[inverseIndices[row]]
		if *tail != row && slices.Equal(index.rows.row(*tail, &tailBuffer), index.rows.row(row, &rowBuffer)) {
			index.nextDuplicate[*tail] = row
			isDuplicate[row] = true
		}
		*tail = row
	}
	return slices.DeleteFunc(rowIndices, func(row int32) bool { return isDuplicate[row] }), ctx.Err()
}

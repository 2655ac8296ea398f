package dataset

import (
	"context"
	"math"

	"elbow/analysis/work"
)

// computeSparseColumnStats is ComputeColumnStats for a sparse x. The unstored cells of a column
// are equal, so they contribute one term.
func computeSparseColumnStats(ctx context.Context, x Matrix, origin []float64) (ColumnStats, error) {
	stats := newColumnStats(x.Cols())
	entryCounts, err := CountColumnEntries(ctx, x)
	if err != nil {
		return stats, err
	}
	for j, fill := range x.FillValues() {
		if count := x.Rows() - entryCounts[j]; count > 0 {
			stats.addCells(j, fill-origin[j], float64(count))
		}
	}
	var buffer []float64
	return stats, work.SerialFor(ctx, x.Rows(), func(i int) {
		indices, values := x.SparseRow(i, &buffer)
		for e, j := range indices {
			if math.IsNaN(values[e]) {
				stats.MissingCount[j]++
			} else {
				stats.addCells(int(j), values[e]-origin[j], 1)
			}
		}
	})
}

// addCells adds count cells of the given value to the statistics of column. The conversions
// prevent fused multiply-add, so that all architectures round alike.
func (s *ColumnStats) addCells(column int, value, count float64) {
	sum := float64(value * count)
	s.Sum[column] += sum
	s.SumSquares[column] += float64(sum * value)
	if magnitude := math.Abs(value); magnitude > s.MaxAbs[column] {
		s.MaxAbs[column] = magnitude
	}
}

// ComputeSparseRanges returns the minimum and the maximum of each column of a sparse x, which must
// have rows and no missing cells.
func ComputeSparseRanges(ctx context.Context, x Matrix) (minimum, maximum []float64, err error) {
	entryCounts, err := CountColumnEntries(ctx, x)
	if err != nil {
		return nil, nil, err
	}
	minimum, maximum = x.FillValues(), x.FillValues()
	for j, count := range entryCounts {
		if count == x.Rows() {
			minimum[j], maximum[j] = math.Inf(1), math.Inf(-1)
		}
	}
	var buffer []float64
	return minimum, maximum, work.SerialFor(ctx, x.Rows(), func(i int) {
		indices, values := x.SparseRow(i, &buffer)
		for e, j := range indices {
			minimum[j], maximum[j] = min(minimum[j], values[e]), max(maximum[j], values[e])
		}
	})
}

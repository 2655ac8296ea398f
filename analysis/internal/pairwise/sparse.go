package pairwise

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// areSparse reports whether a and b have the same fill values, and so few entries that an inverted
// index is faster than the dense kernels.
func areSparse(a, b dataset.Matrix) bool {
	const minCellsPerEntry = 8
	return a.IsSparse() && b.IsSparse() && minCellsPerEntry*b.EntryCount() <= b.Rows()*b.Cols() && slices.Equal(a.FillValues(), b.FillValues())
}

// streamSparseDistances is streamDistances for matrices that satisfy areSparse. It subtracts the
// fill values from the rows instead of the means.
func streamSparseDistances(ctx context.Context, a, b dataset.Matrix, upperOnly bool, visit Visit) error {
	const rowsPerTask = 64
	postings, err := dataset.BuildPostings(ctx, b)
	if err != nil {
		return err
	}
	squaredNorms := make([]float64, b.Rows())
	for p, row := range postings.Indices {
		squaredNorms[row] += postings.Values[p] * postings.Values[p]
	}
	fill := a.FillValues()
	return work.ParallelForWithProgress(ctx, kernel.CeilDiv(a.Rows(), rowsPerTask), func(ctx context.Context, _, task int) error {
		squaredDistances := make([]float64, b.Rows())
		computeDistance := neighbors.NewSparseEuclideanFunc(a, b, fill)
		var buffer []float64
		for i := task * rowsPerTask; i < min((task+1)*rowsPerTask, a.Rows()) && ctx.Err() == nil; i++ {
			columns, values := a.SparseRow(i, &buffer)
			squaredNorm := computeSparseCrossTerms(squaredDistances, columns, values, fill, postings)
			first := 0
			if upperOnly {
				first = i + 1
			}
			for j := first; j < len(squaredDistances); j++ {
				squaredNormSum := squaredNorm + squaredNorms[j]
				squaredDistances[j] += squaredNormSum
				if !(squaredDistances[j] > cancellationThreshold*squaredNormSum) {
					distance := computeDistance(i, j)
					squaredDistances[j] = distance * distance
				}
			}
			visit(i, first, squaredDistances[first:])
		}
		return ctx.Err()
	})
}

// computeSparseCrossTerms sets dst to -2 times the dot product of a row with each row of postings,
// and returns the squared norm of the row. Both are relative to fill.
func computeSparseCrossTerms(dst []float64, columns []int32, values, fill []float64, postings kernel.CSR[float64]) (squaredNorm float64) {
	clear(dst)
	for e, column := range columns {
		delta := values[e] - fill[column]
		squaredNorm += delta * delta
		rows, deltas := postings.Row(int(column))
		for p, row := range rows {
			dst[row] -= 2 * delta * deltas[p]
		}
	}
	return squaredNorm
}

// Package pairwise streams the squared Euclidean distances of all pairs of rows, one tile at a
// time, for the methods that need more than the nearest neighbors.
//
// A squared distance is computed as |a|² + |b|² - 2 a·b on centered rows, and recomputed by direct
// summation if that suffers catastrophic cancellation. The relative error is therefore at most
// Tolerance, and equal rows give exactly 0.
package pairwise

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// Tolerance is the relative difference below which two squared distances count as equal.
const Tolerance = 1e-9

const (
	tileRows, tileCols = 480, 256
	// cancellationThreshold is the fraction of |a|² + |b|² below which a squared distance has too
	// few significant digits.
	cancellationThreshold = 1e-5
)

// Visit receives the squared distances from row i to rows j, j+1, and so on. It may overwrite
// squaredDistances. Calls for different i may be concurrent; calls for the same i are in increasing
// order of j.
type Visit func(i, j int, squaredDistances []float64)

// CrossDistances calls visit for every pair of a row of a and a row of b.
func CrossDistances(ctx context.Context, a, b dataset.Matrix, visit Visit) error {
	return streamDistances(ctx, a, b, false, visit)
}

// SelfDistances calls visit for every pair of rows of matrix with i < j.
func SelfDistances(ctx context.Context, matrix dataset.Matrix, visit Visit) error {
	return streamDistances(ctx, matrix, matrix, true, visit)
}

func streamDistances(ctx context.Context, a, b dataset.Matrix, upperOnly bool, visit Visit) error {
	if areSparse(a, b) {
		return streamSparseDistances(ctx, a, b, upperOnly, visit)
	}
	mean, _, err := dataset.ComputeMoments(ctx, b)
	if err != nil {
		return err
	}
	workers := make([]*tileWorker, work.ThreadCount(ctx))
	return work.ParallelForWithProgress(ctx, kernel.CeilDiv(a.Rows(), tileRows), func(ctx context.Context, worker, strip int) error {
		if workers[worker] == nil {
			workers[worker] = &tileWorker{a: newRowBlock(a, mean), b: newRowBlock(b, mean), upperOnly: upperOnly}
		}
		return workers[worker].visitStrip(ctx, strip*tileRows, visit)
	})
}

// rowBlock is a range of at most tileRows rows of matrix, with buffers for their centered values.
type rowBlock struct {
	matrix               dataset.Matrix
	firstRow, rows       int
	mean                 []float64
	values, squaredNorms []float64
	rowBuffer            []float64
}

func newRowBlock(matrix dataset.Matrix, mean []float64) *rowBlock {
	rows := min(matrix.Rows(), tileRows)
	return &rowBlock{
		matrix:       matrix,
		mean:         mean,
		values:       make([]float64, rows*min(matrix.Cols(), tileCols)),
		squaredNorms: make([]float64, rows),
		rowBuffer:    make([]float64, matrix.Cols()),
	}
}

func (b *rowBlock) selectRows(firstRow int) {
	b.firstRow = firstRow
	b.rows = min(tileRows, b.matrix.Rows()-firstRow)
	clear(b.squaredNorms)
}

// loadCenteredColumns returns up to tileCols centered columns from firstCol on, and adds their
// squares to b.squaredNorms.
func (b *rowBlock) loadCenteredColumns(vectors kernel.Vectors, firstCol int) kernel.Dense[float64] {
	cols := min(tileCols, b.matrix.Cols()-firstCol)
	for i := range b.rows {
		row := b.matrix.RowSegment(b.firstRow+i, firstCol, b.values[i*cols:][:cols])
		vectors.Axpy(row, -1, b.mean[firstCol:])
		b.squaredNorms[i] += vectors.Dot(row, row)
	}
	return kernel.NewDense(b.rows, cols, b.values)
}

// tileWorker holds the buffers of one worker.
type tileWorker struct {
	a, b      *rowBlock
	upperOnly bool
	tile      []float64
}

// visitStrip calls visit for each tile of the rows of a that start at firstRow.
func (w *tileWorker) visitStrip(ctx context.Context, firstRow int, visit Visit) error {
	if w.tile == nil {
		w.tile = make([]float64, len(w.a.squaredNorms)*len(w.b.squaredNorms))
	}
	start := 0
	if w.upperOnly {
		start = firstRow
	}
	for ; start < w.b.matrix.Rows(); start += tileRows {
		w.a.selectRows(firstRow)
		w.b.selectRows(start)
		isDiagonal := w.upperOnly && start == firstRow
		if err := w.computeCrossTerms(ctx, isDiagonal); err != nil {
			return err
		}
		for i := 0; i < w.a.rows && ctx.Err() == nil; i++ {
			firstCol := 0
			if isDiagonal {
				firstCol = i + 1
			}
			visit(firstRow+i, start+firstCol, w.computeRowDistances(ctx, i, firstCol))
		}
	}
	return ctx.Err()
}

// computeCrossTerms sets w.tile to -2 a bᵀ. If isDiagonal is true, it sets only the upper triangle.
func (w *tileWorker) computeCrossTerms(ctx context.Context, isDiagonal bool) (err error) {
	tile := kernel.NewDense(w.a.rows, w.b.rows, w.tile)
	vectors := kernel.VectorsOf(ctx)
	beta := 0.0
	for firstCol := 0; firstCol < w.a.matrix.Cols() && err == nil; firstCol += tileCols {
		a, b := w.a.loadCenteredColumns(vectors, firstCol), w.b.loadCenteredColumns(vectors, firstCol)
		if isDiagonal {
			err = kernel.Syrk(ctx, -2, a, beta, tile)
		} else {
			err = kernel.Gemm(ctx, -2, a, b.T(), beta, tile)
		}
		beta = 1
	}
	return err
}

// computeRowDistances converts row i of w.tile, from firstCol on, to squared distances and returns
// them.
func (w *tileWorker) computeRowDistances(ctx context.Context, i, firstCol int) []float64 {
	squaredDistances := w.tile[i*w.b.rows:][firstCol:w.b.rows]
	var row []float64
	for j, squaredNorm := range w.b.squaredNorms[firstCol:w.b.rows] {
		squaredNormSum := w.a.squaredNorms[i] + squaredNorm
		squaredDistances[j] += squaredNormSum
		if squaredDistances[j] > cancellationThreshold*squaredNormSum || ctx.Err() != nil {
			continue
		}
		if row == nil {
			row = w.a.matrix.Row(w.a.firstRow+i, w.a.rowBuffer)
		}
		distance := neighbors.Distance(row, w.b.matrix.Row(w.b.firstRow+firstCol+j, w.b.rowBuffer), 0, neighbors.Options{})
		squaredDistances[j] = distance * distance
	}
	return squaredDistances
}

package linalg

import (
	"context"

	lapack "gonum.org/v1/gonum/lapack/gonum"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// General is a dense matrix with Rows <= Cols, padded for the vector kernels.
type General struct{ kernel.Dense[float64] }

// NewGeneral returns a rows × cols zero matrix.
func NewGeneral(rows, cols int) General { return General{newPaddedMatrix(rows, cols)} }

// SingularValues returns the singular values of a in descending order. Their absolute error is on
// the order of the machine epsilon times the largest. It overwrites a.
func SingularValues(ctx context.Context, a General) ([]float64, error) {
	b := bidiagonalizer{
		a:       a.Dense,
		vectors: kernel.VectorsOf(ctx),
		sums:    kernel.NewDense[float64](bandCount, a.Stride, nil),
		u:       make([]float64, roundUpToBlock(a.Rows)),
		y:       make([]float64, a.Stride),
		v:       make([]float64, a.Stride),
	}
	diagonal, offDiagonal := make([]float64, a.Rows), make([]float64, a.Rows)
	for k := range a.Rows {
		diagonal[k] = b.reflectRow(k)
		if k == a.Rows-1 {
			break
		}
		if err := b.updateTrailingRows(ctx, k); err != nil {
			return nil, err
		}
		offDiagonal[k] = b.reflectColumn(k)
		reportCubicProgress(ctx, a.Rows-k, a.Rows)
	}
	err := runSolver(ctx, a.Rows, func() bool {
		return lapack.Implementation{}.Dlasq1(a.Rows, diagonal, offDiagonal, make([]float64, 4*a.Rows)) == 0
	})
	if err != nil {
		return nil, err
	}
	return diagonal, nil
}

// bidiagonalizer performs Golub-Kahan bidiagonalization with one pass over the rows per step. While
// a row is in cache, the pass applies the previous left reflector and the current right reflector
// to it, and adds it to the sum that defines the next left update. Completed rows are zero, as are
// y and v in completed columns, so a pass may start at any multiple of kernel.UpdateBlockRows.
type bidiagonalizer struct {
	a       dense
	vectors kernel.Vectors
	// The deferred left reflection is the update a -= u yᵀ.
	u, y []float64
	// The right reflector is I - tau v vᵀ.
	v   []float64
	tau float64
	// After step k, row 0 of sums is the sum of the rows below k+1, each weighted by its element in
	// column k. The other rows hold the partial sums of the parallel bands.
	sums dense
}

// reflectRow computes the right reflector that zeroes row k beyond the diagonal, and returns the
// diagonal element.
func (b *bidiagonalizer) reflectRow(k int) (element float64) {
	row := b.a.Row(k)
	clear(b.v[:k])
	copy(b.v[k:], row[k:])
	b.vectors.Axpy(b.v[k:], -b.u[k], b.y[k:])
	element, b.tau = makeHouseholderReflector(b.vectors, b.v[k:], 0)
	clear(row)
	b.u[k] = 0
	return element
}

// updateTrailingRows updates the rows below k, and stores their elements in column k in u.
func (b *bidiagonalizer) updateTrailingRows(ctx context.Context, k int) error {
	const blockRows = kernel.UpdateBlockRows
	const minParallelElements = minParallelRows * minParallelRows / 2
	firstRow := (k + 1) / blockRows * blockRows
	trailingRows := b.a.Rows - k - 1
	if trailingRows*(b.a.Cols-k) < minParallelElements {
		b.updateRowRange(k, firstRow, roundUpToBlock(b.a.Rows), b.sums.Row(0))
		return ctx.Err()
	}
	bandStart := func(band int) int { return firstRow + roundUpToBlock(band*(b.a.Rows-firstRow)/bandCount) }
	err := work.ParallelFor(ctx, bandCount, func(_ context.Context, _, band int) error {
		band = alternateBandOrder(band, k)
		b.updateRowRange(k, bandStart(band), bandStart(band+1), b.sums.Row(band))
		return nil
	})
	for band := 1; band < bandCount; band++ {
		b.vectors.Axpy(b.sums.Row(0)[k:], 1, b.sums.Row(band)[k:])
	}
	return err
}

// updateRowRange is updateTrailingRows for rows [start, end). It writes their weighted sum to sum.
func (b *bidiagonalizer) updateRowRange(k, start, end int, sum []float64) {
	const blockRows = kernel.UpdateBlockRows
	firstCol := k / blockRows * blockRows
	stride := b.a.Stride
	y, v, sum := b.y[firstCol:], b.v[firstCol:], sum[firstCol:]
	clear(sum)
	for i := start; i < end; i += blockRows {
		var coefficients, weights [blockRows]float64
		rows, u := b.a.Data[i*stride+firstCol:], b.u[i:i+blockRows]
		b.vectors.UpdateDots(rows, stride, u, y, v, coefficients[:])
		for j := range blockRows {
			coefficients[j] *= b.tau
			u[j] = rows[j*stride+k-firstCol] - coefficients[j]*b.v[k]
			if i+j > k+1 {
				weights[j] = u[j]
			}
		}
		b.vectors.UpdateSum(rows, stride, coefficients[:], v, weights[:], sum)
	}
}

// reflectColumn computes the left reflector that zeroes column k below the subdiagonal, and returns
// the subdiagonal element.
func (b *bidiagonalizer) reflectColumn(k int) float64 {
	alpha := b.u[k+1]
	element, tau := makeHouseholderReflector(b.vectors, b.u[k+1:], 0)
	clear(b.y)
	if y := b.y[k+1 : b.a.Cols]; tau != 0 {
		// Except for its leading 1, the reflector is the column divided by alpha - element.
		b.vectors.Axpy(y, tau, b.a.Row(k + 1)[k+1:])
		b.vectors.Axpy(y, tau/(alpha-element), b.sums.Row(0)[k+1:])
	}
	return element
}

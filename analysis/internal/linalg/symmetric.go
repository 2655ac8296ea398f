package linalg

import (
	"context"
	"math"
	"slices"

	lapack "gonum.org/v1/gonum/lapack/gonum"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Symmetric is a symmetric matrix, padded for the vector kernels. The caller fills only its upper
// triangle.
type Symmetric struct{ kernel.Dense[float64] }

// NewSymmetric returns an n × n zero matrix.
func NewSymmetric(n int) Symmetric { return Symmetric{newPaddedMatrix(n, n)} }

// Eigensystem holds the eigenvalues of a symmetric matrix, and the tridiagonal factorization from
// which Vectors computes eigenvectors.
type Eigensystem struct {
	// Values holds the eigenvalues in descending order.
	Values []float64

	tridiagonal tridiagonal
	// reflectors.Row(i)[:i] is the Householder vector whose scalar factor is tau[i].
	reflectors dense
	tau        []float64
}

// Decompose computes the eigenvalues of a. It overwrites a, and the result retains its storage.
func Decompose(ctx context.Context, a Symmetric) (*Eigensystem, error) {
	n := a.Rows
	s := &Eigensystem{
		tridiagonal: tridiagonal{make([]float64, n), make([]float64, n)},
		reflectors:  a.Dense,
		tau:         make([]float64, n),
	}
	if err := a.fillLowerTriangle(ctx); err != nil {
		return nil, err
	}
	if err := s.tridiagonalize(ctx); err != nil {
		return nil, err
	}
	s.Values = slices.Clone(s.tridiagonal.diagonal)
	err := runSolver(ctx, n, func() bool {
		return lapack.Implementation{}.Dsterf(n, s.Values, slices.Clone(s.tridiagonal.offDiagonal))
	})
	if err != nil {
		return nil, err
	}
	slices.Reverse(s.Values)
	return s, nil
}

// fillLowerTriangle copies the upper triangle of a to the lower triangle.
func (a Symmetric) fillLowerTriangle(ctx context.Context) error {
	const blockRows = 32
	for start := 0; start < a.Rows && ctx.Err() == nil; start += blockRows {
		end := min(start+blockRows, a.Rows)
		for i := range end {
			for j := max(start, i+1); j < end; j++ {
				a.Data[j*a.Stride+i] = a.Data[i*a.Stride+j]
			}
		}
	}
	return ctx.Err()
}

// tridiagonalize performs Householder tridiagonalization, from the last row to the first. Each step
// defers the rank-2 update A -= v wᵀ + w vᵀ of the preceding rows, and the next step needs the
// product of those rows with its own reflector x. The two operations are fused, so that the matrix
// is read once per step.
func (s *Eigensystem) tridiagonalize(ctx context.Context) error {
	a := s.reflectors
	vectors := kernel.VectorsOf(ctx)
	scratch := kernel.NewDense[float64](4, a.Stride, nil)
	v, w, x, y := scratch.Row(0), scratch.Row(1), scratch.Row(2), scratch.Row(3)
	updater := symmetricUpdater{a: a, vectors: vectors}
	for i := a.Rows - 1; i >= 0; i-- {
		row := a.Row(i)[:i+1]
		vectors.Axpy(row, -v[i], w)
		vectors.Axpy(row, -w[i], v)
		s.tridiagonal.diagonal[i] = row[i]
		if i == 0 {
			break
		}
		s.tridiagonal.offDiagonal[i-1], s.tau[i] = makeHouseholderReflector(vectors, row[:i], i-1)

		end := roundUpToBlock(i + 1)
		copy(x, row[:i])
		clear(x[i:end])
		clear(y[:end])
		v[i], w[i] = 0, 0
		if err := updater.updateAndMultiply(ctx, i, v, w, x, y); err != nil {
			return err
		}
		clear(y[i:end])

		tau := s.tau[i]
		clear(w[:end])
		vectors.Axpy(w[:i], tau, y)
		vectors.Axpy(w[:i], -tau*tau/2*vectors.Dot(x[:i], y), x)
		v, x = x, v
		reportCubicProgress(ctx, i, a.Rows)
	}
	return nil
}

// reportCubicProgress reports the progress of an O(n³) reduction with remainingSteps of its n steps
// remaining. It reports once per reportInterval steps.
func reportCubicProgress(ctx context.Context, remainingSteps, n int) {
	const reportInterval = 64
	if remainingSteps%reportInterval == 0 {
		work.ReportProgress(ctx, 1-math.Pow(float64(remainingSteps)/float64(n), 3))
	}
}

// symmetricUpdater splits a large update into bandCount row bands of equal area, each with its own
// partial product, so that the summation order does not depend on the thread count.
type symmetricUpdater struct {
	a               dense
	vectors         kernel.Vectors
	partialProducts dense
}

const (
	bandCount = 8
	// minParallelRows is the row count from which a step takes longer than starting a goroutine.
	minParallelRows = 1024
)

func (u *symmetricUpdater) updateAndMultiply(ctx context.Context, rows int, v, w, x, y []float64) error {
	paddedRows := roundUpToBlock(rows)
	if rows < minParallelRows {
		u.vectors.UpdateSymmetricRows(u.a, 0, paddedRows, v, w, x, y)
		return ctx.Err()
	}
	if u.partialProducts.Data == nil {
		u.partialProducts = kernel.NewDense[float64](bandCount, paddedRows, nil)
	}
	bandStart := func(band int) int { return roundUpToBlock(int(float64(rows) * math.Sqrt(float64(band)/bandCount))) }
	err := work.ParallelFor(ctx, bandCount, func(_ context.Context, _, band int) error {
		band = alternateBandOrder(band, rows)
		clear(u.partialProducts.Row(band)[:bandStart(band+1)])
		u.vectors.UpdateSymmetricRows(u.a, bandStart(band), bandStart(band+1), v, w, x, u.partialProducts.Row(band))
		return nil
	})
	for band := range bandCount {
		u.vectors.Axpy(y[:bandStart(band+1)], 1, u.partialProducts.Row(band))
	}
	return err
}

// alternateBandOrder reverses the band order on odd steps, so that each step starts with the rows
// that are still in cache.
func alternateBandOrder(band, step int) int {
	if step%2 == 1 {
		return bandCount - 1 - band
	}
	return band
}

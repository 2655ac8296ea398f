// Package linalg computes eigenvalue and singular value decompositions of real matrices: full
// decompositions of dense matrices, and the leading eigenpairs of large operators.
//
// The O(n³) reductions to tridiagonal and bidiagonal form are implemented here on the vector
// kernels, so that they read the matrix once per step, run in parallel and can be canceled. gonum's
// LAPACK solves the reduced problems. A set of vectors is stored as the rows of a matrix. Callers
// must scale a matrix to a norm between about 1e-30 and 1e30, so that squares neither overflow nor
// underflow.
package linalg

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

type dense = kernel.Dense[float64]

const epsilon = 0x1p-52

var errNoConvergence = errors.New("the decomposition did not converge")

func roundUpToBlock(n int) int { return kernel.RoundUp(n, kernel.UpdateBlockRows) }

func newPaddedMatrix(rows, cols int) dense {
	return dense{Rows: rows, Cols: cols, Stride: roundUpToBlock(cols), Data: make([]float64, roundUpToBlock(rows)*roundUpToBlock(cols))}
}

// Multiply returns the product a b in a new matrix.
func Multiply(ctx context.Context, a, b dense) (kernel.Dense[float64], error) {
	rows, _ := a.Dims()
	_, cols := b.Dims()
	c := kernel.NewDense[float64](rows, cols, nil)
	return c, kernel.Gemm(ctx, 1, a, b, 0, c)
}

// runSolver runs solver, a LAPACK routine on a problem of size n, and returns errNoConvergence if
// it fails. LAPACK routines cannot be canceled, so a large problem runs in a goroutine that
// continues after ctx is canceled. solver must therefore write only to slices that the caller
// discards on error.
func runSolver(ctx context.Context, n int, solver func() (ok bool)) error {
	const maxSynchronousSize = 1200
	solve := func() error {
		if !solver() {
			return errNoConvergence
		}
		return ctx.Err()
	}
	if n <= maxSynchronousSize {
		return solve()
	}
	done := make(chan error, 1)
	go func() { done <- work.RecoverPanic(solve) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// makeHouseholderReflector overwrites x with the vector v for which I - tau v vᵀ maps x to beta
// times the unit vector at index pivot. If the sum of squares of the other elements is below
// zeroThreshold, they are treated as zero, which avoids slow subnormal arithmetic.
func makeHouseholderReflector(vectors kernel.Vectors, x []float64, pivot int) (beta, tau float64) {
	const zeroThreshold = 1e-120
	alpha := x[pivot]
	x[pivot] = 0
	sumOfSquares := vectors.Dot(x, x)
	if sumOfSquares < zeroThreshold {
		clear(x)
		return alpha, 0
	}
	beta = -math.Copysign(math.Sqrt(alpha*alpha+sumOfSquares), alpha)
	floats.Scale(1/(alpha-beta), x)
	x[pivot] = 1
	return beta, (beta - alpha) / beta
}

// normalize scales x to unit norm, unless it is zero, and returns its original norm.
func normalize(vectors kernel.Vectors, x []float64) float64 {
	norm := math.Sqrt(vectors.Dot(x, x))
	if norm > 0 {
		floats.Scale(1/norm, x)
	}
	return norm
}

// orthogonalize subtracts from x its projection onto each row of basis (modified Gram-Schmidt).
func orthogonalize(vectors kernel.Vectors, x []float64, basis dense) {
	for i := range basis.Rows {
		vectors.Axpy(x, -vectors.Dot(x, basis.Row(i)), basis.Row(i))
	}
}

func fillRandom(random *rand.Rand, x []float64) {
	for i := range x {
		x[i] = 2*random.Float64() - 1
	}
}

// transpose copies the transpose of src to the top-left block of dst.
func transpose(dst, src dense) {
	const blockCols = 64
	for start := 0; start < src.Cols; start += blockCols {
		for i := range src.Rows {
			for j, v := range src.Row(i)[start:min(start+blockCols, src.Cols)] {
				dst.Data[(start+j)*dst.Stride+i] = v
			}
		}
	}
}

package linalg

import (
	"context"
	"math/rand/v2"

	"elbow/analysis/internal/kernel"
)

// orthonormalize applies block Gram-Schmidt to the rows of m from firstRow on. It reorthogonalizes
// a block until every row retains a norm of at least minRetainedNorm, which limits the cancellation
// error. A linearly dependent row is replaced by a random vector.
func orthonormalize(ctx context.Context, m dense, firstRow int, random *rand.Rand) error {
	const blockRows, minRetainedNorm = 12, 0.5
	vectors := kernel.VectorsOf(ctx)
	for start := firstRow; start < m.Rows; start += blockRows {
		previousRows := m.SliceRows(0, start)
		rows := m.SliceRows(start, min(start+blockRows, m.Rows))
		for i := range rows.Rows {
			normalize(vectors, rows.Row(i))
		}
		for minNorm := 0.0; minNorm < minRetainedNorm; {
			if err := deflateRows(ctx, rows, previousRows); err != nil {
				return err
			}
			minNorm = 1
			for i := range rows.Rows {
				orthogonalize(vectors, rows.Row(i), rows.SliceRows(0, i))
				norm := normalize(vectors, rows.Row(i))
				minNorm = min(minNorm, norm)
				if norm < 16*epsilon {
					fillRandom(random, rows.Row(i))
					normalize(vectors, rows.Row(i))
				}
			}
		}
	}
	return nil
}

// deflateRows subtracts from each row of m its projection onto the orthonormal rows of basis.
func deflateRows(ctx context.Context, m, basis dense) error {
	if basis.Rows == 0 {
		return ctx.Err()
	}
	coefficients, err := Multiply(ctx, basis, m.T()) // with this operand order, basis is read without packing
	if err != nil {
		return err
	}
	return kernel.Gemm(ctx, -1, coefficients.T(), basis, 1, m)
}

// deflateColumns is deflateRows for the columns of m.
func deflateColumns(ctx context.Context, m, basis dense) error {
	if basis.Rows == 0 {
		return nil
	}
	coefficients, err := Multiply(ctx, basis, m)
	if err != nil {
		return err
	}
	return kernel.Gemm(ctx, -1, basis.T(), coefficients, 1, m)
}

package linalg

import (
	"context"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// randomAccessCost is the cost of a multiply-add with a random memory access, relative to a dense one.
const randomAccessCost = 3.5

// Sparse is a matrix in CSR format.
type Sparse struct{ kernel.CSR[float64] }

// Gram returns the operator AᵀA of a square matrix. If symmetric is true, a is used as its own
// transpose, which avoids a copy.
func (a Sparse) Gram(symmetric bool) Operator {
	transposed := a
	if !symmetric {
		transposed = Sparse{a.Transpose()}
	}
	return a.newGramOperator(func(ctx context.Context, dst, src, scratch dense) error {
		if err := a.multiply(ctx, scratch, src); err != nil {
			return err
		}
		return transposed.multiply(ctx, dst, scratch)
	})
}

// newGramOperator returns the Operator of apply, which multiplies once by a and once by its transpose.
func (a Sparse) newGramOperator(apply func(ctx context.Context, dst, src, scratch dense) error) Operator {
	cost := 2 * randomAccessCost * float64(len(a.Indices)) / float64(a.Cols)
	return Operator{Size: a.Cols, Width: kernel.SparseProductWidth, Cost: cost, Apply: apply}
}

// multiply sets dst = a src, where src has kernel.SparseProductWidth columns.
func (a Sparse) multiply(ctx context.Context, dst, src dense) error {
	const rowsPerTask = 1024
	vectors := kernel.VectorsOf(ctx)
	return work.ParallelForChunks(ctx, a.Rows(), rowsPerTask, func(_ context.Context, _, start, end int) error {
		vectors.MultiplySparseRows(dst.SliceRows(start, end).Data, src.Data, a.Offsets[start:end+1], a.Indices, a.Values)
		return nil
	})
}

// ApplyToRows returns a matrix whose row i is a times row i of vectors. a must be square.
func (a Sparse) ApplyToRows(ctx context.Context, vectors dense) (General, error) {
	products := NewGeneral(vectors.Rows, a.Rows())
	pool := newVectorBlockPool(ctx, a.Rows(), kernel.SparseProductWidth)
	return products, pool.transformRows(ctx, products.Dense, vectors, func(ctx context.Context, block *vectorBlock) error {
		block.previous, block.current = block.current, block.previous
		return a.multiply(ctx, block.current, block.previous)
	})
}

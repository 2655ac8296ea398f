package linalg

import (
	"context"
	"math"
	"sync"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

const blockWidth = kernel.SparseProductWidth

// ShiftedSparse is the matrix A - Left Rightᵀ, which it never forms. A sparse matrix with centered
// columns is one: Left is all ones, and Right holds the column means.
type ShiftedSparse struct {
	A           Sparse
	Left, Right []float64
}

// Transpose returns a copy of the transpose of b.
func (b ShiftedSparse) Transpose() ShiftedSparse {
	return ShiftedSparse{A: Sparse{b.A.Transpose()}, Left: b.Right, Right: b.Left}
}

// multiply sets dst = b src, where src has blockWidth columns.
func (b ShiftedSparse) multiply(ctx context.Context, dst, src dense) error {
	if err := b.A.multiply(ctx, dst, src); err != nil {
		return err
	}
	var shift [blockWidth]float64
	for i, weight := range b.Right {
		for j, value := range (*[blockWidth]float64)(src.Data[i*blockWidth:]) {
			shift[j] += weight * value
		}
	}
	for i, weight := range b.Left {
		row := (*[blockWidth]float64)(dst.Data[i*blockWidth:])
		for j := range row {
			row[j] -= weight * shift[j]
		}
	}
	return nil
}

// MultiplyRows sets dst, which may be a transposed view, to b vectorsᵀ.
func (b ShiftedSparse) MultiplyRows(ctx context.Context, dst, vectors dense) error {
	src := kernel.NewDense[float64](b.A.Cols, blockWidth, nil)
	product := kernel.NewDense[float64](b.A.Rows(), blockWidth, nil)
	for start := 0; start < vectors.Rows; start += blockWidth {
		end := min(start+blockWidth, vectors.Rows)
		transpose(src, vectors.SliceRows(start, end))
		if err := b.multiply(ctx, product, src); err != nil {
			return err
		}
		usedColumns := product.SliceCols(0, end-start)
		if dst.Transposed {
			transpose(dst.SliceRows(start, end), usedColumns)
			continue
		}
		for i := range product.Rows {
			copy(dst.Row(i)[start:], usedColumns.Row(i))
		}
	}
	return nil
}

// ComputeNorm returns the Frobenius norm of b.
func (b ShiftedSparse) ComputeNorm(ctx context.Context) (float64, error) {
	vectors := kernel.VectorsOf(ctx)
	sum := vectors.Dot(b.Left, b.Left) * vectors.Dot(b.Right, b.Right)
	err := work.SerialFor(ctx, b.A.Rows(), func(i int) {
		indices, values := b.A.Row(i)
		rowSum := 0.0
		for e, j := range indices {
			rowSum += values[e] * (values[e] - 2*b.Left[i]*b.Right[j])
		}
		sum += rowSum
	})
	return math.Sqrt(max(sum, 0)), err
}

// Gram returns the operator bᵀb, given the transpose of b.
func (b ShiftedSparse) Gram(transposed ShiftedSparse) Operator {
	products := sync.Pool{New: func() any { return new(kernel.NewDense[float64](b.A.Rows(), blockWidth, nil)) }}
	return b.A.newGramOperator(func(ctx context.Context, dst, src, _ dense) error {
		product := products.Get().(*dense)
		defer products.Put(product)
		if err := b.multiply(ctx, *product, src); err != nil {
			return err
		}
		return transposed.multiply(ctx, dst, *product)
	})
}

// ComputeGram returns bᵀb, given the transpose of b. It costs a multiply-add for each pair of
// entries in a row of A.
func (b ShiftedSparse) ComputeGram(ctx context.Context, transposed ShiftedSparse) (Symmetric, error) {
	// bᵀb = AᵀA - w Rightᵀ - Right wᵀ, where w = Aᵀ Left - (Left · Left) Right / 2.
	vectors := kernel.VectorsOf(ctx)
	w := make([]float64, b.A.Cols)
	err := work.SerialFor(ctx, len(w), func(i int) {
		rows, values := transposed.A.Row(i)
		for e, row := range rows {
			w[i] += values[e] * b.Left[row]
		}
	})
	if err != nil {
		return Symmetric{}, err
	}
	vectors.Axpy(w, -vectors.Dot(b.Left, b.Left)/2, b.Right)
	gram := NewSymmetric(b.A.Cols)
	return gram, work.ParallelForWithProgress(ctx, gram.Rows, func(_ context.Context, _, i int) error {
		sums := gram.Row(i)
		rows, weights := transposed.A.Row(i)
		for k, row := range rows {
			indices, values := b.A.Row(int(row))
			for e := len(indices) - 1; e >= 0 && int(indices[e]) >= i; e-- {
				sums[indices[e]] += weights[k] * values[e]
			}
		}
		vectors.Axpy(sums[i:], -w[i], b.Right[i:])
		vectors.Axpy(sums[i:], -b.Right[i], w[i:])
		return nil
	})
}

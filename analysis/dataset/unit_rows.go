package dataset

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// NormalizeRows returns x with each nonzero row scaled to a Euclidean norm of 1. The result is a
// view, or a sparse copy if x is sparse and not standardized.
func NormalizeRows(ctx context.Context, x Matrix) (Matrix, error) {
	vectors := kernel.VectorsOf(ctx)
	if x.IsSparse() && floats.Norm(x.FillValues(), 1) == 0 {
		return MapRows(ctx, x, func(_ []int32, values []float64) error {
			floats.Scale(ComputeInverseNorm(vectors, values), values)
			return nil
		}, nil)
	}
	const rowsPerTask = 256
	factors := make([]float64, x.Rows())
	err := work.ParallelForChunks(ctx, x.Rows(), rowsPerTask, func(_ context.Context, _, start, end int) error {
		buffer := make([]float64, x.Cols())
		for i := start; i < end; i++ {
			factors[i] = ComputeInverseNorm(vectors, x.Row(i, buffer))
		}
		return nil
	})
	return Matrix{rows: x.rows, cols: x.cols, view: &storageView{storage: &rowScaledStorage{x, factors}}}, err
}

// ComputeInverseNorm returns the reciprocal of the Euclidean norm of values, or 0 if that is 0 or subnormal.
func ComputeInverseNorm(vectors kernel.Vectors, values []float64) float64 {
	const minSafeSum, maxSafeSum, minNormalNumber = 0x1p-900, 0x1p900, 0x1p-1022
	if sumSquares := vectors.Dot(values, values); sumSquares > minSafeSum && sumSquares < maxSafeSum {
		return 1 / math.Sqrt(sumSquares)
	}
	if norm := floats.Norm(values, 2); norm >= minNormalNumber {
		return 1 / norm
	}
	return 0
}

// rowScaledStorage multiplies each row of a Matrix by its own factor.
type rowScaledStorage struct {
	source  Matrix
	factors []float64
}

func (s *rowScaledStorage) readSegment(dst []float64, row, from int, scaling *Scaling) {
	floats.Scale(s.factors[row], s.source.RowSegment(row, from, dst))
	scaling.scaleSegment(dst, from)
}

func (s *rowScaledStorage) sizeBytes() int { return s.source.SizeBytes() }

// scaleSegment applies s, which may be nil, in place to the values of the columns that start at from.
func (s *Scaling) scaleSegment(values []float64, from int) {
	if s != nil {
		for j, value := range values {
			values[j] = s.scaleCell(value, int32(from+j))
		}
	}
}

package linalg

import (
	"context"

	"elbow/analysis/internal/kernel"
)

// Vectors returns a matrix whose row i is the unit eigenvector for s.Values[indices[i]].
func (s *Eigensystem) Vectors(ctx context.Context, indices []int32) (kernel.Dense[float64], error) {
	const reflectorsPerBlock = 48
	n := len(s.Values)
	result := kernel.NewDense[float64](len(indices), n, nil)
	err := s.tridiagonal.computeEigenvectors(ctx, s.Values, indices, result)
	for start := 1; start < n && result.Rows > 0 && err == nil; start += reflectorsPerBlock {
		err = s.applyReflectors(ctx, result, start, min(start+reflectorsPerBlock, n))
	}
	return result, err
}

// applyReflectors applies reflectors [start, end) in order to the rows of z. It derives the
// coefficient of each reflector from dot products alone, so that all operations on full-length
// vectors are matrix products.
func (s *Eigensystem) applyReflectors(ctx context.Context, z dense, start, end int) error {
	v := kernel.NewDense[float64](end-start, end-1, nil)
	z = z.SliceCols(0, end-1)
	for j := range v.Rows {
		copy(v.Row(j), s.reflectors.Row(start + j)[:start+j])
	}
	gram, err := Multiply(ctx, v, v.T())
	if err != nil {
		return err
	}
	coefficients, err := Multiply(ctx, z, v.T())
	if err != nil {
		return err
	}
	vectors := kernel.VectorsOf(ctx)
	for i := range coefficients.Rows {
		row := coefficients.Row(i)
		for j := range row {
			row[j] = s.tau[start+j] * (row[j] - vectors.Dot(row[:j], gram.Row(j)))
		}
	}
	return kernel.Gemm(ctx, -1, coefficients, v, 1, z)
}

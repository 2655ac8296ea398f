package neighbors

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	lapack "gonum.org/v1/gonum/lapack/gonum"

	"elbow/analysis/internal/kernel"
)

type matrix32 = kernel.Dense[float32]

// sketcher maps rows to the vectors that are quantized. Without a projection, a sketch is the
// normalized row. With one, it is the row's coordinates along the principal directions followed by
// the norm of the residual. In both cases the dot product of two sketches is at least that of the
// normalized rows, so distances derived from sketches are lower bounds.
type sketcher struct {
	normalizer
	// projection has one column per principal direction and a final zero column, or is empty. Its
	// spectral norm must be at most 1; exact orthonormality is not required.
	projection matrix32
}

// sketchBatch holds the sketches of a chunk of rows and the squared norms of the normalized rows.
type sketchBatch struct {
	vectors               matrix32
	squaredNorms          []float64
	normalized, projected []float32
}

func (s *sketchBatch) vector(i int) []float32 { return s.vectors.Row(i) }

// width returns the length of a sketch.
func (sk *sketcher) width() int {
	if sk.projection.Cols > 0 {
		return sk.projection.Cols
	}
	return len(sk.origin)
}

// relativeErrorBound returns the maximum rounding error of the projection, as a fraction of a row's
// squared norm.
func (sk *sketcher) relativeErrorBound() float64 {
	return 3 * math.Sqrt(float64(sk.projection.Cols)) * float64(len(sk.origin)+4) * 0x1p-24
}

// normalizeRows writes the normalized rows to s.sketchBatch and returns it.
func (n *normalizer) normalizeRows(s *scratch, source *rowSource, rows []int32) *sketchBatch {
	result := &s.sketchBatch
	result.normalized = kernel.Resize(result.normalized, len(rows)*source.cols)
	result.squaredNorms = kernel.Resize(result.squaredNorms, len(rows))
	result.vectors = kernel.NewDense(len(rows), source.cols, result.normalized)
	for i, row := range rows {
		source.prefetch(s.routines, rows[min(i+2, len(rows)-1)])
		result.squaredNorms[i] = n.normalizeRow(s, result.vector(i), source, row)
	}
	return result
}

// project multiplies s.vectors by projection.
func (s *sketchBatch) project(ctx context.Context, projection matrix32) error {
	_, width := projection.Dims()
	normalized := s.vectors
	s.projected = kernel.Resize(s.projected, normalized.Rows*width)
	s.vectors = kernel.NewDense(normalized.Rows, width, s.projected)
	return kernel.Gemm(ctx, 1, normalized, projection, 0, s.vectors)
}

func (sk *sketcher) computeSketches(ctx context.Context, s *scratch, source *rowSource, rows []int32) (*sketchBatch, error) {
	result := sk.normalizeRows(s, source, rows)
	if sk.projection.Cols == 0 {
		return result, nil
	}
	if err := result.project(ctx, sk.projection); err != nil {
		return nil, err
	}
	errorBound := sk.relativeErrorBound()
	for i, squaredNorm := range result.squaredNorms {
		if vector := result.vector(i); !math.IsInf(squaredNorm, 1) {
			squaredResidual := squaredNorm * (1 + errorBound)
			for _, v := range vector {
				squaredResidual -= float64(v) * float64(v)
			}
			vector[len(vector)-1] = float32(math.Sqrt(max(squaredResidual, 0)))
		}
	}
	return result, nil
}

// findPrincipalDirections approximates the count directions of largest variance in sample and
// returns them as rows. Two subspace iterations suffice, because their accuracy affects only the
// running time.
func findPrincipalDirections(ctx context.Context, sample matrix32, count int) (matrix32, error) {
	directions := kernel.NewDense[float32](count, sample.Cols, nil)
	copy(directions.Data, sample.Data)
	weights := kernel.NewDense[float32](sample.Rows, count, nil)
	for range 2 {
		err := errors.Join(
			kernel.Gemm(ctx, 1, sample, directions.T(), 0, weights),
			kernel.Gemm(ctx, 1, weights.T(), sample, 0, directions),
			orthonormalize(ctx, directions),
		)
		if err != nil {
			return matrix32{}, err
		}
	}
	return directions, nil
}

// orthonormalize replaces the matrix V in rows by U⁻ᵀV, where UᵀU = VVᵀ + εI (regularized Cholesky
// QR). ε attenuates linearly dependent rows and keeps the spectral norm below 1 despite rounding.
func orthonormalize(ctx context.Context, rows matrix32) error {
	const epsilon = 1e-8
	n := rows.Rows
	v := kernel.NewDense[float64](n, rows.Cols, nil)
	u := kernel.NewDense[float64](n, n, nil)
	for offset, value := range rows.Data {
		v.Data[offset] = float64(value)
	}
	for i := range n {
		row := v.Row(i)
		if squaredNorm := floats.Dot(row, row); isWellScaled(squaredNorm) {
			floats.Scale(1/math.Sqrt(squaredNorm), row)
		} else {
			clear(row)
		}
		u.Data[i*n+i] = epsilon
	}
	if err := kernel.Syrk(ctx, 1, v, 1, u); err != nil {
		return err
	}
	if !(lapack.Implementation{}).Dpotf2(blas.Upper, n, u.Data, n) {
		clear(rows.Data)
		return nil
	}
	lapack.Implementation{}.Dtrti2(blas.Upper, blas.NonUnit, n, u.Data, n)
	result := kernel.NewDense[float64](n, rows.Cols, nil)
	err := kernel.Gemm(ctx, 1, u.T(), v, 0, result)
	for offset, value := range result.Data {
		rows.Data[offset] = float32(value)
	}
	return err
}

// newProjectionMatrix returns the first width − 1 rows of directions as columns, followed by a zero
// column.
func newProjectionMatrix(directions matrix32, width int) matrix32 {
	columns := kernel.NewDense[float32](directions.Cols, width, nil)
	for i := range width - 1 {
		for j, v := range directions.Row(i) {
			columns.Data[j*width+i] = v
		}
	}
	return columns
}

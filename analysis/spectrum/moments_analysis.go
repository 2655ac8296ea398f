package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"elbow/analysis/dataset"
)

// Analyze returns the result that the function Analyze gives for the rows of m. options.Transform
// must be that of ComputeMoments.
func (m *Moments) Analyze(ctx context.Context, name string, options Options) (*Result, error) {
	options = options.withDefaults()
	size, deviations := len(m.Mean), m.computeDeviations()
	summary, factors := m.Profile.FitScale(options.Scale, m.RowCount, m.Mean, deviations, m.ObservedCounts != nil)
	floats.Mul(deviations, factors)

	// The rows of root have the same Gram matrix as the data, and so the same singular values.
	// Decomposing them keeps the small values accurate beside a large column or mean.
	root := append(m.factorCorrelations(), make([]float64, size)...)
	for i := range size {
		floats.Mul(root[i*size:(i+1)*size], deviations)
	}
	effectiveRows := m.RowCount - 1
	if options.NoCenter {
		floats.MulTo(root[size*size:], m.Mean, factors)
		effectiveRows++
	}
	floats.Scale(math.Sqrt(float64(m.RowCount)), root)
	matrix, err := newCenteredMatrix(ctx, dataset.NewMatrix(size+1, size, root), make([]float64, size))
	if err != nil {
		return nil, err
	}
	matrix.effectiveRows = effectiveRows
	curve, _, err := matrix.decompose(ctx, 0, 0)
	if err != nil {
		return nil, err
	}
	curve.TotalCount = min(m.RowCount, size)
	curve.Values = curve.Values[:curve.TotalCount]
	result := &Result{
		Name: name, Kind: m.Profile.Kind, Rows: m.RowCount, Features: size, Options: options,
		Curve: curve, Estimates: computeEstimates(curve, effectiveRows, matrix.effectiveCols), Preprocessing: summary,
	}
	if m.IsSingleCell && !options.NoCenter {
		result.Estimates.NoiseLevel = max(result.Estimates.NoiseLevel, computeUnequalNoiseEdge(deviations, m.RowCount))
	}
	return result.WithElbows(options.Elbows), nil
}

// factorCorrelations returns a square matrix R such that RᵀR is the correlation matrix of the
// columns, by a pivoted Cholesky factorization. A constant column is 0.
func (m *Moments) factorCorrelations() []float64 {
	// minPivot is the share of a column's variance below which its residual is a rounding error.
	const minPivot = 2 * matrixTolerance * matrixTolerance
	size := len(m.Mean)
	inverseNorms := make([]float64, size)
	for j := range size {
		if sumSquares := m.Gram[j*size+j]; sumSquares > 0 {
			inverseNorms[j] = 1 / math.Sqrt(sumSquares)
		}
	}
	correlations := make([]float64, size*size)
	for index, product := range m.Gram {
		correlations[index] = product * inverseNorms[index/size] * inverseNorms[index%size]
	}
	pivots := make([]int, size)
	symmetric := blas64.Symmetric{Uplo: blas.Upper, N: size, Stride: size, Data: correlations}
	_, rank, _ := lapack64.Pstrf(symmetric, pivots, minPivot, make([]float64, 2*size)) // a rank below size is no failure
	root := make([]float64, size*size)
	for i := range rank {
		for j := i; j < size; j++ {
			root[i*size+pivots[j]] = correlations[i*size+j]
		}
	}
	return root
}

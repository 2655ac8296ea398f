package spectrum

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/internal/linalg"
	"elbow/analysis/work"
)

// matrixTolerance bounds the error of a centeredMatrix's singular values, relative to the largest.
const matrixTolerance = 1e-7

// decompose returns the singular values of m, and as rows the first vectorCount singular vectors
// of length minSize. If minSize exceeds maxDenseSize, it returns max(leadingCount, vectorCount) of each.
func (m *centeredMatrix) decompose(ctx context.Context, leadingCount, vectorCount int) (Curve, denseMatrix, error) {
	if m.minSize() > maxDenseSize {
		return m.decomposeLeading(ctx, max(leadingCount, vectorCount))
	}
	if m.eigensystem == nil {
		if err := m.decomposeGram(ctx); err != nil {
			return Curve{}, denseMatrix{}, err
		}
	}
	vectors, err := m.eigensystem.Vectors(ctx, dataset.IndexRange(0, vectorCount))
	return m.curve, vectors, err
}

// decomposeGram sets m.eigensystem and m.curve.
func (m *centeredMatrix) decomposeGram(ctx context.Context) error {
	gram, err := m.computeGram(work.WithProgressRange(ctx, "", 0, 0.8))
	if err != nil {
		return err
	}
	eigensystem, err := linalg.Decompose(work.WithProgressRange(ctx, "", 0.8, 0.95), gram)
	if err != nil {
		return err
	}
	eigenvalues, err := m.refineSmallEigenvalues(work.WithProgressRange(ctx, "", 0.95, 1), eigensystem)
	if err != nil {
		return err
	}
	curve, err := newCurve(m.toSingularValues(eigenvalues), m.minSize(), 0)
	if err != nil {
		return err
	}
	m.eigensystem, m.curve = eigensystem, curve
	return nil
}

// toSingularValues converts eigenvalues of the scaled Gram matrix to singular values, in place.
func (m *centeredMatrix) toSingularValues(eigenvalues []float64) []float64 {
	for i, eigenvalue := range eigenvalues {
		eigenvalues[i] = math.Sqrt(max(eigenvalue, 0)) / m.Scale
	}
	return eigenvalues
}

// computeGram returns the upper triangle of the minSize × minSize Gram matrix.
func (m *centeredMatrix) computeGram(ctx context.Context) (linalg.Symmetric, error) {
	if m.sparse != nil {
		return m.sparse.matrix.ComputeGram(ctx, m.sparse.transposed)
	}
	gram := linalg.NewSymmetric(m.minSize())
	byteRow, isBytes := m.x.StoredRows[uint8]()
	if isBytes && !m.isWide() {
		return gram, m.computeByteGram(ctx, byteRow, gram.Dense)
	}
	return gram, m.sumOverPanels(ctx, gram.Dense, accumulateGram)
}

// accumulateGram adds panelᵀ panel to the upper triangle of sum.
func accumulateGram(ctx context.Context, panel, sum denseMatrix) error {
	return kernel.Syrk(ctx, 1, panel.T(), 1, sum)
}

// computeByteGram fills gram from exact integer products. Subtracting the rounded mean of each
// column is exact too, and the remaining correction is too small to cause cancellation.
func (m *centeredMatrix) computeByteGram(ctx context.Context, byteRow func(int) []uint8, gram denseMatrix) error {
	rows, cols := m.x.Rows(), m.x.Cols()
	products, err := kernel.GramBytes(ctx, rows, cols, byteRow)
	if err != nil {
		return err
	}
	n := int64(rows)
	roundedMeans := make([]int64, cols)
	residualSums := make([]int64, cols) // the sum of each column after subtracting its rounded mean
	for j := range cols {
		roundedMeans[j] = int64(m.Origin[j] + math.Round(m.Shift[j]))
		residualSums[j] = int64(math.Round(m.Shift[j]*float64(n))) - n*int64(math.Round(m.Shift[j]))
	}
	for i := range cols {
		gramRow := gram.Row(i)
		for j := i; j < cols; j++ {
			shiftedProduct := products[i*cols+j] - roundedMeans[i]*(n*roundedMeans[j]+residualSums[j]) - roundedMeans[j]*residualSums[i]
			correction := float64(residualSums[i]) * float64(residualSums[j]) / float64(n)
			gramRow[j] = (float64(shiftedProduct) - correction) * m.Scale * m.Scale
		}
	}
	return nil
}

// refineSmallEigenvalues returns the eigenvalues of the Gram matrix with the smallest ones
// recomputed. Their rounding error, about 1e-15 of the largest, would exceed matrixTolerance after
// the square root. The projection of the data on their eigenvectors has no large component, so its
// Gram matrix gives them accurately.
func (m *centeredMatrix) refineSmallEigenvalues(ctx context.Context, eigensystem *linalg.Eigensystem) ([]float64, error) {
	const (
		// minAccurateRatio and maxNegligibleRatio are relative to the largest eigenvalue.
		minAccurateRatio   = 1e-12
		maxNegligibleRatio = matrixTolerance * matrixTolerance / 16
		// maxMultiplyAdds is the cost above which negligible eigenvalues are set to 0 instead.
		maxMultiplyAdds = 1 << 28
	)
	eigenvalues := slices.Clone(eigensystem.Values)
	maxRank := min(m.effectiveRows, m.effectiveCols)
	accurateCount := countAbove(eigenvalues[:maxRank], minAccurateRatio*eigenvalues[0])
	isExpensive := m.x.Rows()*m.x.Cols()*m.minSize() > maxMultiplyAdds
	if accurateCount == maxRank || isExpensive && eigenvalues[accurateCount] < maxNegligibleRatio*eigenvalues[0] {
		clear(eigenvalues[accurateCount:])
		return eigenvalues, nil
	}
	basis, err := eigensystem.Vectors(ctx, dataset.IndexRange(accurateCount, len(eigenvalues)))
	if err != nil {
		return nil, err
	}
	projectedGram := linalg.NewSymmetric(basis.Rows)
	err = m.sumOverPanels(ctx, projectedGram.Dense, func(ctx context.Context, panel, sum denseMatrix) error {
		projected, err := linalg.Multiply(ctx, panel, basis.T())
		if err != nil {
			return err
		}
		return accumulateGram(ctx, projected, sum)
	})
	if err != nil {
		return nil, err
	}
	refined, err := linalg.Decompose(work.WithoutProgress(ctx), projectedGram)
	if err != nil {
		return nil, err
	}
	copy(eigenvalues[accurateCount:], refined.Values)
	clear(eigenvalues[maxRank:])
	return eigenvalues, nil
}

// decomposeLeading returns the first count singular values and vectors by an iterative method
// that does not form the Gram matrix.
func (m *centeredMatrix) decomposeLeading(ctx context.Context, count int) (Curve, denseMatrix, error) {
	operator, scaledNorm, err := m.newGramOperator(work.WithoutProgress(ctx))
	if err != nil {
		return Curve{}, denseMatrix{}, err
	}
	eigenvalues, vectors, err := linalg.FindLeadingEigenpairs(ctx, operator, count, matrixTolerance/4)
	if err != nil {
		return Curve{}, denseMatrix{}, err
	}
	curve, err := newCurve(m.toSingularValues(eigenvalues), m.minSize(), scaledNorm/m.Scale)
	return curve, vectors, err
}

// newGramOperator returns the Gram matrix as an operator, and the square root of its trace.
func (m *centeredMatrix) newGramOperator(ctx context.Context) (operator linalg.Operator, scaledNorm float64, err error) {
	if m.sparse != nil {
		scaledNorm, err = m.sparse.matrix.ComputeNorm(ctx)
		return m.sparse.matrix.Gram(m.sparse.transposed), scaledNorm, err
	}
	trace := kernel.NewDense[float64](1, 1, nil)
	err = m.sumOverPanels(ctx, trace, func(ctx context.Context, panel, sum denseMatrix) error {
		sum.Data[0] += kernel.VectorsOf(ctx).Dot(panel.Data, panel.Data)
		return nil
	})
	return linalg.Operator{Size: m.minSize(), Cost: float64(2 * m.maxSize()), Apply: m.applyGram}, math.Sqrt(trace.Data[0]), err
}

// applyGram sets dst to the product of the Gram matrix and src.
func (m *centeredMatrix) applyGram(ctx context.Context, dst, src, _ denseMatrix) error {
	clear(dst.Data)
	return m.sumOverPanels(ctx, dst, func(ctx context.Context, panel, sum denseMatrix) error {
		projected, err := linalg.Multiply(ctx, panel, src)
		if err != nil {
			return err
		}
		return kernel.Gemm(ctx, 1, panel.T(), projected, 1, sum)
	})
}

package spectrum

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// PCA holds the leading principal components of the training rows.
type PCA struct {
	// Curve holds the singular values of the centered training rows. Its Elbows is nil.
	Curve
	matrix *centeredMatrix
	// components has one component in each row.
	components denseMatrix
}

// FitPCA computes the first min(dims, rows, columns) principal components of x, which must have
// no missing values. The loading of largest magnitude in each component is positive.
func FitPCA(ctx context.Context, x dataset.Matrix, dims int) (*PCA, error) {
	matrix, err := newCenteredMatrix(work.WithProgressRange(ctx, "", 0, 0.1), x, nil)
	if err != nil {
		return nil, err
	}
	return matrix.fitPCA(work.WithProgressRange(ctx, "", 0.1, 1), dims)
}

// WithDims is FitPCA on the training rows of p, and reuses their cached decomposition. It is not
// safe for concurrent use.
func (p *PCA) WithDims(ctx context.Context, dims int) (*PCA, error) {
	return p.matrix.fitPCA(ctx, dims)
}

func (m *centeredMatrix) fitPCA(ctx context.Context, dims int) (*PCA, error) {
	dims = max(0, min(dims, m.minSize()))
	curve, vectors, err := m.decompose(ctx, defaultLeadingCount, dims)
	if err != nil {
		return nil, err
	}
	vectors.Rows = dims
	if m.isWide() {
		vectors, err = m.toRightVectors(ctx, vectors, curve.Values)
		if err != nil {
			return nil, err
		}
	}
	normalizeRowSigns(vectors)
	return &PCA{Curve: curve, matrix: m, components: vectors}, nil
}

// toRightVectors converts left singular vectors of a wide matrix to right ones, and overwrites
// left. A vector whose singular value is 0 within matrixTolerance is undetermined, and is set to 0.
func (m *centeredMatrix) toRightVectors(ctx context.Context, left denseMatrix, singularValues []float64) (denseMatrix, error) {
	for i := range left.Rows {
		factor := 0.0
		if singularValues[i] > matrixTolerance*singularValues[0] {
			factor = 1 / (singularValues[i] * m.Scale)
		}
		floats.Scale(factor, left.Row(i))
	}
	right := kernel.NewDense[float64](left.Rows, m.x.Cols(), nil)
	if left.Rows == 0 {
		return right, nil
	}
	if m.sparse != nil {
		return right, m.sparse.matrix.MultiplyRows(ctx, right.T(), left)
	}
	panels := m.splitPanels()
	return right, work.ParallelFor(ctx, len(panels), func(ctx context.Context, worker, i int) error {
		panel := m.readPanel(ctx, panels[i], worker)
		return kernel.Gemm(ctx, 1, left, panel.T(), 0, right.SliceCols(panels[i].start, panels[i].end))
	})
}

// normalizeRowSigns negates each row of vectors whose element of largest magnitude is negative.
// Among magnitudes within signTolerance of each other, the first determines the sign.
func normalizeRowSigns(vectors denseMatrix) {
	const signTolerance = 1e-6
	for i := range vectors.Rows {
		largest := 0.0
		for _, element := range vectors.Row(i) {
			if math.Abs(element) > math.Abs(largest)*(1+signTolerance) {
				largest = element
			}
		}
		if largest < 0 {
			floats.Scale(-1, vectors.Row(i))
		}
	}
}

// Dims returns the number of components.
func (p *PCA) Dims() int { return p.components.Rows }

// Project returns the coordinates of the rows of x on the first min(dims, p.Dims()) components.
// The rows are centered with the training means, and the coordinates are not whitened.
func (p *PCA) Project(ctx context.Context, x dataset.Matrix, dims int) (dataset.Matrix, error) {
	const tileRows, tileCols = 192, 1024
	if x.Cols() != p.components.Cols {
		return dataset.Matrix{}, fmt.Errorf("cannot project rows of %d columns on components of %d columns", x.Cols(), p.components.Cols)
	}
	dims = min(dims, p.Dims())
	if dims <= 0 {
		return dataset.NewMatrix(x.Rows(), 0, []float64{}), nil
	}
	if err := work.CheckMemory(ctx, x.Rows()*dims*8); err != nil {
		return dataset.Matrix{}, err
	}
	scores := kernel.NewDense[float64](x.Rows(), dims, nil)
	components := p.components.SliceRows(0, dims)
	if sparse := p.matrix.sparse; sparse != nil && x.IsSparse() {
		return dataset.NewMatrix(scores.Rows, dims, scores.Data), sparse.centering.project(ctx, scores, x, components)
	}
	rowRanges, colRanges := splitRange(x.Rows(), tileRows), splitRange(x.Cols(), tileCols)
	buffers := make([][]float64, work.ThreadCount(ctx))
	err := work.ParallelForWithProgress(ctx, len(rowRanges), func(ctx context.Context, worker, i int) error {
		rows := rowRanges[i]
		beta := 0.0 // the first product overwrites the scores, and the others accumulate
		for _, cols := range colRanges {
			tile := readCenteredTile(ctx, x, p.matrix.Centering, rows, cols, &buffers[worker])
			loadings := components.SliceCols(cols.start, cols.end).T()
			if err := kernel.Gemm(ctx, 1/p.matrix.Scale, tile, loadings, beta, scores.SliceRows(rows.start, rows.end)); err != nil {
				return err
			}
			beta = 1
		}
		return nil
	})
	return dataset.NewMatrix(scores.Rows, dims, scores.Data), err
}

// Embed returns the coordinates of each sample of data on at most dims principal components. A
// graph's features are its adjacency matrix; select Population.SampleIndices to embed one atlas.
func Embed(ctx context.Context, data *dataset.Dataset, options Options, dims int) (dataset.Matrix, error) {
	pca, samples, err := fitSamplePCA(work.WithProgressRange(ctx, "", 0, 0.8), data, options, dims)
	if err != nil {
		return dataset.Matrix{}, err
	}
	return pca.Project(work.WithProgressRange(ctx, "projecting", 0.8, 1), samples.x, dims)
}

// fitSamplePCA returns at most dims principal components of the sample matrix of data, and that matrix.
func fitSamplePCA(ctx context.Context, data *dataset.Dataset, options Options, dims int) (*PCA, sampleMatrix, error) {
	matrix, samples, err := centerSamples(work.WithProgressRange(ctx, "centring", 0, 0.1), data, options)
	if err != nil {
		return nil, samples, err
	}
	pca, err := matrix.fitPCA(work.WithProgressRange(ctx, "decomposing", 0.1, 1), dims)
	return pca, samples, err
}

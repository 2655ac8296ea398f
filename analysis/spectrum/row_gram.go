package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/internal/linalg"
)

// RowGram holds the inner products between the rows of a wide matrix. The principal component
// scores of any subset of the rows follow from it, at a cost that is independent of the column count.
type RowGram struct {
	// products has the upper triangle. The rows are relative to row 0, and multiplied by scale.
	products denseMatrix
	scale    float64
}

// ComputeRowGram returns the RowGram of x, which must have more columns than rows and no missing values.
func ComputeRowGram(ctx context.Context, x dataset.Matrix) (*RowGram, error) {
	matrix, err := newCenteredMatrix(ctx, x, x.Row(0, make([]float64, x.Cols())))
	if err != nil {
		return nil, err
	}
	gram, err := matrix.computeGram(ctx)
	return &RowGram{products: gram.Dense, scale: matrix.Scale}, err
}

// Project fits a PCA on the first trainCount of rows, and returns the coordinates of all rows on
// its first min(dims, trainCount) components. They equal those of FitPCA, apart from their signs.
func (g *RowGram) Project(ctx context.Context, rows []int32, trainCount, dims int) (dataset.Matrix, error) {
	centered := g.centerProducts(rows, trainCount)
	trainGram := linalg.NewSymmetric(trainCount)
	for i := range trainCount {
		copy(trainGram.Row(i), centered.Row(i))
	}
	eigensystem, err := linalg.Decompose(ctx, trainGram)
	if err != nil {
		return dataset.Matrix{}, err
	}
	dims = min(dims, trainCount)
	vectors, err := eigensystem.Vectors(ctx, dataset.IndexRange(0, dims))
	if err != nil {
		return dataset.Matrix{}, err
	}
	for i, eigenvalue := range eigensystem.Values[:dims] {
		factor := 0.0 // an undetermined component, as in toRightVectors
		if eigenvalue > matrixTolerance*matrixTolerance*eigensystem.Values[0] {
			factor = 1 / (math.Sqrt(eigenvalue) * g.scale)
		}
		floats.Scale(factor, vectors.Row(i))
	}
	scores := kernel.NewDense[float64](len(rows), dims, nil)
	err = kernel.Gemm(ctx, 1, centered, vectors.T(), 0, scores)
	return dataset.NewMatrix(len(rows), dims, scores.Data), err
}

// centerProducts returns the products of rows with the first trainCount of them, after the mean of
// those is subtracted from both.
func (g *RowGram) centerProducts(rows []int32, trainCount int) denseMatrix {
	centered := kernel.NewDense[float64](len(rows), trainCount, nil)
	columnMeans := make([]float64, trainCount)
	for i, row := range rows {
		products := centered.Row(i)
		for j, trainRow := range rows[:trainCount] {
			products[j] = g.products.Row(int(min(row, trainRow)))[max(row, trainRow)]
		}
		floats.AddConst(-floats.Sum(products)/float64(trainCount), products)
		if i < trainCount {
			floats.AddScaled(columnMeans, 1/float64(trainCount), products)
		}
	}
	for i := range rows {
		floats.Sub(centered.Row(i), columnMeans)
	}
	return centered
}

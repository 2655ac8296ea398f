// Package svm implements the one-class support vector machine of Schölkopf et al., with
// scikit-learn's defaults: a Gaussian kernel with gamma = 1/(columns × variance), and nu = 0.5.
package svm

import (
	"context"
	"fmt"
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/internal/pairwise"
	"elbow/analysis/work"
)

// Nu is the fraction of training rows that a model classifies as outliers, up to the rows on its boundary.
const Nu = 0.5

// Model is a fitted one-class SVM.
type Model struct {
	gamma, rho     float64
	supportVectors dataset.Matrix
	alpha          []float64
}

// Fit estimates the support of the distribution of the rows of x. The Model retains a view of x.
// Fit temporarily allocates the Gram matrix, which takes 4 × x.Rows()² bytes.
func Fit(ctx context.Context, x dataset.Matrix) (*Model, error) {
	if x.Rows() == 0 || x.Cols() == 0 {
		return nil, fmt.Errorf("a one-class SVM requires at least 1 row and 1 column, not %d × %d", x.Rows(), x.Cols())
	}
	_, variance, err := dataset.ComputePooledMoments(ctx, x)
	if err != nil {
		return nil, err
	}
	model := &Model{gamma: 1}
	if gamma := 1 / (float64(x.Cols()) * variance); !math.IsInf(gamma, 0) {
		model.gamma = gamma
	}
	gram, err := model.computeGram(work.WithProgressRange(ctx, "", 0, 0.9), x)
	if err != nil {
		return nil, err
	}
	solver := newDualSolver(x.Rows(), gram)
	if err := solver.solve(ctx); err != nil {
		return nil, err
	}
	var supportRows []int32
	for i, alpha := range solver.alpha {
		if alpha > 0 {
			supportRows = append(supportRows, int32(i))
			model.alpha = append(model.alpha, alpha)
		}
	}
	model.supportVectors = x.Select(supportRows)
	model.rho = solver.computeRho()
	return model, nil
}

// computeGram returns the kernel matrix of x in row-major order. It uses float32, as LIBSVM does.
func (m *Model) computeGram(ctx context.Context, x dataset.Matrix) ([]float32, error) {
	rowCount := x.Rows()
	vectors := kernel.VectorsOf(ctx)
	gram := make([]float32, rowCount*rowCount)
	err := pairwise.SelfDistances(ctx, x, func(i, from int, distances []float64) {
		vectors.ScaledExp(distances, -m.gamma)
		for j, kernelValue := range distances {
			gram[i*rowCount+from+j], gram[(from+j)*rowCount+i] = float32(kernelValue), float32(kernelValue)
		}
	})
	for i := range rowCount {
		gram[i*rowCount+i] = 1
	}
	return gram, err
}

// DecisionFunction returns the decision value of each row of x, which is positive for an inlier.
func (m *Model) DecisionFunction(ctx context.Context, x dataset.Matrix) ([]float64, error) {
	values := make([]float64, x.Rows())
	vectors := kernel.VectorsOf(ctx)
	err := pairwise.CrossDistances(ctx, x, m.supportVectors, func(i, from int, distances []float64) {
		vectors.ScaledExp(distances, -m.gamma)
		values[i] += vectors.Dot(distances, m.alpha[from:])
	})
	for i := range values {
		values[i] -= m.rho
	}
	return values, err
}

package linalg

import (
	"context"

	"math"

	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Operator is a Gram matrix AᵀA of dimension Size, accessed only through matrix products.
type Operator struct {
	Size int
	// Width is the number of columns that Apply requires. Zero means any number.
	Width int
	// Cost is the approximate number of multiply-adds per element of a product.
	Cost float64
	// Apply sets dst to the operator times src. scratch is a buffer with the same dimensions.
	Apply func(ctx context.Context, dst, src, scratch dense) error
}

// FindLeadingEigenpairs returns the count largest eigenvalues of operator in descending order, and
// their eigenvectors as rows. The error in the square root of each eigenvalue is at most tolerance
// times the square root of the largest.
//
// Two methods refine the same block of vectors, under the same convergence test. Block Lanczos
// needs far fewer products, but finds a repeated eigenvalue only up to its block size.
// Chebyshev-filtered subspace iteration finds any multiplicity, and completes the vectors that
// Lanczos leaves unconverged.
func FindLeadingEigenpairs(ctx context.Context, operator Operator, count int, tolerance float64) ([]float64, kernel.Dense[float64], error) {
	s := newSubspace(ctx, operator, min(count, operator.Size), tolerance)
	var err error
	if s.shouldUseLanczos() {
		err = s.runLanczos(ctx)
	} else {
		err = s.reinitializeRows(ctx, 0)
	}
	if err == nil {
		err = s.runSubspaceIteration(ctx)
	}
	if err == nil && s.shouldUseLanczos() {
		if start := s.findMultiplicityBoundary(); start < s.requestedCount {
			err = s.reinitializeRows(ctx, start)
			if err == nil {
				err = s.runSubspaceIteration(ctx)
			}
		}
	}
	if err != nil {
		return nil, dense{}, err
	}
	return s.values[:s.requestedCount], s.block.SliceRows(0, s.requestedCount), nil
}

// runSubspaceIteration iterates until the requested eigenpairs converge. Each iteration applies a
// Chebyshev filter that damps the rest of the spectrum, followed by a Rayleigh-Ritz projection.
func (s *subspace) runSubspaceIteration(ctx context.Context) error {
	const maxIterations, maxTotalDegree = 200, 1 << 19
	degree, totalDegree := 1, 0
	previousResidual := math.Inf(1)
	for iteration := 0; !s.hasConverged(); iteration++ {
		maxErrorIndex := s.findMaxErrorIndex()
		work.ReportProgress(ctx, max(0, math.Log(s.estimateError(maxErrorIndex))/math.Log(s.tolerance)))
		if s.residuals[maxErrorIndex] > previousResidual/(minGrowth/2) || degree < 4 {
			degree *= 2
		}
		previousResidual = s.residuals[maxErrorIndex]
		s.lockDominantRows()
		f := s.designFilter(degree)
		if f.degree < degree {
			degree = f.degree
		} else {
			f = s.minimizeFilter(f)
		}
		totalDegree += f.degree
		if totalDegree > maxTotalDegree || iteration == maxIterations {
			return diagnostic.New("%v: too many eigenvalues are nearly equal", errNoConvergence).
				WithFix(diagnostic.Top, "", "").WithCause(errNoConvergence)
		}
		activeRows := s.block.SliceRows(f.convergedCount, s.block.Rows)
		if err := s.applyFilter(work.WithoutProgress(ctx), f, s.blockPool, activeRows, activeRows); err != nil {
			return err
		}
		if err := s.applyRayleighRitz(work.WithoutProgress(ctx)); err != nil {
			return err
		}
	}
	return nil
}

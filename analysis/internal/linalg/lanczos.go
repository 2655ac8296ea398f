package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// lanczosBlockSize returns the number of basis vectors that one Lanczos step adds.
func (s *subspace) lanczosBlockSize() int {
	return cmp.Or(s.operator.Width, 2*kernel.SparseProductWidth)
}

// shouldUseLanczos reports whether the block holds at least one Lanczos block, the operator's
// dimension is at least twice the basis size, and the products that Lanczos saves cost more than
// reorthogonalization.
func (s *subspace) shouldUseLanczos() bool {
	return s.block.Rows >= s.lanczosBlockSize() &&
		s.operator.Size >= 2*s.workspace.Rows &&
		s.operator.Cost >= float64(s.workspace.Rows)/2
}

// runLanczos runs block Lanczos on the operator. If reorthogonalization dominates the cost and
// convergence is slow, it restarts on a Chebyshev filter of the operator, which performs several
// products per step.
func (s *subspace) runLanczos(ctx context.Context) error {
	degree := int(4 * float64(s.workspace.Rows) / s.operator.Cost)
	startBlock := s.workspace.SliceRows(0, s.lanczosBlockSize())
	fillRandom(s.random, startBlock.Data)
	stopOnStagnation := degree > 1
	if err := s.newLanczos(ctx, chebyshevFilter{}).run(ctx, stopOnStagnation); err != nil || s.hasConverged() {
		return err
	}
	s.lockDominantRows()
	f := s.designFilter(max(degree, 1))
	// The new starting block is a random linear combination of the unconverged rows.
	activeRows := s.block.SliceRows(f.convergedCount, s.block.Rows)
	startBlock = s.scratchBlock.SliceRows(0, startBlock.Rows)
	weights := kernel.NewDense[float64](startBlock.Rows, activeRows.Rows, nil)
	fillRandom(s.random, weights.Data)
	if err := kernel.Gemm(ctx, 1, weights, activeRows, 0, startBlock); err != nil {
		return err
	}
	copy(s.workspace.SliceRows(f.convergedCount, s.workspace.Rows).Data, startBlock.Data)
	return s.newLanczos(ctx, f).run(ctx, false)
}

// findMultiplicityBoundary returns the index after the first eigenvalue whose multiplicity exceeds
// half of the Lanczos block size. Lanczos finds at most a block of equal eigenvalues, so it may
// have missed some from that index on. If there is no such eigenvalue, it returns s.requestedCount.
func (s *subspace) findMultiplicityBoundary() int {
	minMultiplicity := s.lanczosBlockSize()/2 + 1
	areEqual := func(i, j int) bool {
		return math.Sqrt(s.values[i])-math.Sqrt(s.values[j]) <= s.tolerance*math.Sqrt(s.values[0])
	}
	// A higher multiplicity of the last requested eigenvalue does not change the result.
	for i := 0; i+minMultiplicity < s.requestedCount && !areEqual(i, s.requestedCount-1); i++ {
		j := i + minMultiplicity - 1
		if areEqual(i, j) || s.values[i]-s.values[j] <= 10*slices.Max(s.residuals[i:j+1]) {
			return j + 1
		}
	}
	return s.requestedCount
}

// lanczos is thick-restart block Lanczos on a filter of the operator. It does not modify the
// converged rows. The basis follows them in workspace, and its last block is the next to be
// multiplied.
type lanczos struct {
	*subspace
	filter    chebyshevFilter
	blockPool *vectorBlockPool
	basis     dense
	// The first processedRows rows of basis have been multiplied. Only the rows from
	// firstCoupledRow on have nonzero coefficients in the next product.
	processedRows, firstCoupledRow int
	// projected is the upper triangle of the filter's projection onto basis.
	projected dense
	// residualGram is the Gram matrix of the last product's component orthogonal to basis.
	residualGram dense
}

func (s *subspace) newLanczos(ctx context.Context, f chebyshevFilter) *lanczos {
	basis := s.workspace.SliceRows(f.convergedCount, s.workspace.Rows)
	return &lanczos{
		subspace:  s,
		filter:    f,
		blockPool: newVectorBlockPool(ctx, s.operator.Size, s.lanczosBlockSize()),
		basis:     basis,
		projected: kernel.NewDense[float64](basis.Rows, basis.Rows, nil),
	}
}

// run iterates from the first block of basis and stores the Ritz vectors in l.block. If
// stopOnStagnation is true, it returns after a restart cycle in which few vectors converge.
func (l *lanczos) run(ctx context.Context, stopOnStagnation bool) error {
	const maxCycles, checksPerCycle = 40, 6
	blockSize := l.lanczosBlockSize()
	retainedCount := l.block.Rows - l.filter.convergedCount
	remainingCount := l.requestedCount - l.filter.convergedCount
	if err := l.orthonormalizeNextBlock(ctx); err != nil {
		return err
	}
	var cycle, previousConverged int
	nextCheck := retainedCount
	for {
		if err := l.extendBasis(work.WithoutProgress(ctx)); err != nil {
			return err
		}
		isBasisFull := l.processedRows+2*blockSize > l.basis.Rows
		if !isBasisFull && l.processedRows < nextCheck {
			continue
		}
		values, rotation, err := l.computeRitzPairs(work.WithoutProgress(ctx), retainedCount)
		if err != nil {
			return err
		}
		numConverged := l.countConvergedPairs(values, rotation.SliceRows(0, remainingCount))
		work.ReportProgress(ctx, float64(l.filter.convergedCount+numConverged)/float64(l.requestedCount+1))
		isStagnating := 4*(numConverged-previousConverged) < remainingCount-numConverged
		isFinished := numConverged == remainingCount || isBasisFull && (cycle == maxCycles || stopOnStagnation && isStagnating)
		if isBasisFull || isFinished {
			if err := l.restart(ctx, values, rotation); err != nil {
				return err
			}
			cycle++
			previousConverged = numConverged
		}
		if isFinished {
			return l.applyRayleighRitz(work.WithoutProgress(ctx))
		}
		nextCheck = l.processedRows + (l.basis.Rows-retainedCount)/checksPerCycle
	}
}

// orthonormalizeNextBlock orthonormalizes the next block to be multiplied against all preceding
// rows.
func (l *lanczos) orthonormalizeNextBlock(ctx context.Context) error {
	firstRow := l.filter.convergedCount + l.processedRows
	return orthonormalize(ctx, l.workspace.SliceRows(0, firstRow+l.lanczosBlockSize()), firstRow, l.random)
}

// extendBasis multiplies the next block by the filter, and appends the orthonormalized product to
// the basis.
func (l *lanczos) extendBasis(ctx context.Context) error {
	start, end := l.processedRows, l.processedRows+l.lanczosBlockSize()
	product := l.basis.SliceRows(end, 2*end-start)
	coupledRows := l.basis.SliceRows(l.firstCoupledRow, end)
	if err := l.applyFilter(ctx, l.filter, l.blockPool, product, l.basis.SliceRows(start, end)); err != nil {
		return err
	}
	coefficients := l.projected.SliceRows(l.firstCoupledRow, end).SliceCols(start, end)
	err := cmp.Or(
		kernel.Gemm(ctx, 1, coupledRows, product.T(), 0, coefficients),
		kernel.Gemm(ctx, -1, coefficients.T(), coupledRows, 1, product),
	)
	if err == nil {
		l.residualGram, err = Multiply(ctx, product, product.T())
	}
	l.processedRows, l.firstCoupledRow = end, start
	return cmp.Or(err, l.orthonormalizeNextBlock(ctx))
}

// computeRitzPairs returns the count largest Ritz values. The rows of rotation are the coordinates
// of their vectors in l.basis.
func (l *lanczos) computeRitzPairs(ctx context.Context, count int) (values []float64, rotation dense, err error) {
	projected := NewSymmetric(l.processedRows)
	for i := range l.processedRows {
		copy(projected.Row(i), l.projected.Row(i))
	}
	system, err := Decompose(ctx, projected)
	if err != nil {
		return nil, dense{}, err
	}
	if rotation, err = system.Vectors(ctx, dataset.IndexRange(0, count)); err != nil {
		return nil, dense{}, err
	}
	return system.Values[:count], rotation, orthonormalize(ctx, rotation, 0, l.random)
}

// countConvergedPairs returns the number of Ritz pairs whose residual estimate is small enough that
// estimateError is likely to be within the tolerance.
func (l *lanczos) countConvergedPairs(values []float64, rotation dense) (converged int) {
	for i := range rotation.Rows {
		lastCoordinates := rotation.Row(i)[l.processedRows-l.residualGram.Rows:]
		squaredResidual := 0.0
		for j, weight := range lastCoordinates {
			squaredResidual += weight * l.vectors.Dot(lastCoordinates, l.residualGram.Row(j))
		}
		maxResidual := math.Sqrt(l.tolerance)/16*values[i] + relativeNoiseFloor*values[0]
		if math.Sqrt(max(squaredResidual, 0)) <= maxResidual {
			converged++
		}
	}
	return converged
}

// restart replaces the basis by the Ritz vectors that rotation defines, followed by the next block
// to be multiplied.
func (l *lanczos) restart(ctx context.Context, values []float64, rotation dense) error {
	const stripCols = 512
	nextBlock := l.basis.SliceRows(l.processedRows, l.processedRows+l.lanczosBlockSize())
	err := work.ParallelFor(ctx, kernel.CeilDiv(l.basis.Cols, stripCols), func(ctx context.Context, _, i int) error {
		columns := l.basis.SliceRows(0, l.processedRows).SliceCols(i*stripCols, min((i+1)*stripCols, l.basis.Cols))
		rotated, err := Multiply(ctx, rotation, columns)
		for r := range rotated.Rows {
			copy(columns.Row(r), rotated.Row(r))
		}
		return err
	})
	l.processedRows, l.firstCoupledRow = len(values), 0
	copy(l.basis.SliceRows(l.processedRows, l.basis.Rows).Data, nextBlock.Data)
	clear(l.projected.Data)
	for i, value := range values {
		l.projected.Row(i)[i] = value
	}
	return err
}

package linalg

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// relativeNoiseFloor is the residual norm, relative to the operator's norm, that is attributed to
// rounding error.
const relativeNoiseFloor = 256 * epsilon

// subspace is a block of approximate eigenvectors, of which the first requestedCount are the
// result.
type subspace struct {
	operator       Operator
	requestedCount int
	tolerance      float64
	vectors        kernel.Vectors
	random         *rand.Rand
	blockPool      *vectorBlockPool

	// After applyRayleighRitz, the rows of block are the Ritz vectors for values, and residuals
	// holds their residual norms.
	block, products, scratchBlock dense
	// workspace is the contiguous storage of block, products and scratchBlock. Lanczos stores its
	// basis in it.
	workspace         dense
	values, residuals []float64
	// The first lockedCount rows are final. They are deflated from the remaining problem, so that
	// the rounding error of their large eigenvalues does not affect the smaller ones.
	lockedCount int
}

func newSubspace(ctx context.Context, operator Operator, count int, tolerance float64) *subspace {
	const minOversampling = 10
	rows := min(kernel.RoundUp(count+max(minOversampling, count/2), kernel.SparseProductWidth), operator.Size)
	workspace := kernel.NewDense[float64](3*rows, operator.Size, nil)
	return &subspace{
		operator:       operator,
		requestedCount: count,
		tolerance:      tolerance,
		vectors:        kernel.VectorsOf(ctx),
		random:         work.NewRandom(0, "leading vectors"),
		blockPool:      newVectorBlockPool(ctx, operator.Size, cmp.Or(operator.Width, rows)),
		workspace:      workspace,
		block:          workspace.SliceRows(0, rows),
		products:       workspace.SliceRows(rows, 2*rows),
		scratchBlock:   workspace.SliceRows(2*rows, 3*rows),
		values:         make([]float64, rows),
		residuals:      make([]float64, rows),
	}
}

// reinitializeRows replaces the rows of the block from firstRow on with random vectors.
func (s *subspace) reinitializeRows(ctx context.Context, firstRow int) error {
	for i := firstRow; i < s.block.Rows && ctx.Err() == nil; i++ {
		fillRandom(s.random, s.block.Row(i))
	}
	s.lockedCount = min(s.lockedCount, firstRow)
	return s.applyRayleighRitz(work.WithoutProgress(ctx))
}

func (s *subspace) hasConverged() bool { return s.estimateError(s.findMaxErrorIndex()) <= s.tolerance }

func (s *subspace) unlockedRows(m dense) dense { return m.SliceRows(s.lockedCount, m.Rows) }

// applyRayleighRitz replaces the unlocked rows with the Ritz vectors of their span.
func (s *subspace) applyRayleighRitz(ctx context.Context) error {
	if err := orthonormalize(ctx, s.block, s.lockedCount, s.random); err != nil {
		return err
	}
	block, products, scratchBlock := s.unlockedRows(s.block), s.unlockedRows(s.products), s.unlockedRows(s.scratchBlock)
	if err := s.applyFilter(ctx, chebyshevFilter{dominantCount: s.lockedCount}, s.blockPool, products, block); err != nil {
		return err
	}
	rotation, err := s.solveProjected(ctx, block, products)
	if err != nil {
		return err
	}
	if err := kernel.Gemm(ctx, 1, rotation, products, 0, scratchBlock); err != nil {
		return err
	}
	if err := kernel.Gemm(ctx, 1, rotation, block, 0, products); err != nil {
		return err
	}
	return work.ParallelFor(ctx, block.Rows, func(_ context.Context, _, i int) error {
		vector, residual := block.Row(i), scratchBlock.Row(i)
		copy(vector, products.Row(i))
		s.vectors.Axpy(residual, -s.values[s.lockedCount+i], vector)
		s.residuals[s.lockedCount+i] = math.Sqrt(s.vectors.Dot(residual, residual))
		return nil
	})
}

// solveProjected solves the eigenproblem of the operator projected onto block. It stores the
// eigenvalues in s.values and returns the eigenvectors.
func (s *subspace) solveProjected(ctx context.Context, block, products dense) (dense, error) {
	projected := NewSymmetric(block.Rows)
	if err := kernel.Gemm(ctx, 1, block, products.T(), 0, projected.Dense); err != nil {
		return dense{}, err
	}
	system, err := Decompose(ctx, projected)
	if err != nil {
		return dense{}, err
	}
	for i, value := range system.Values {
		s.values[s.lockedCount+i] = max(value, 0)
	}
	rotation, err := system.Vectors(ctx, dataset.IndexRange(0, block.Rows))
	if err != nil {
		return dense{}, err
	}
	return rotation, orthonormalize(ctx, rotation, 0, s.random)
}

// countConvergedRows returns the number of leading rows whose residuals filtering cannot reduce
// further. The result is less than requestedCount.
func (s *subspace) countConvergedRows() int {
	const relativeTolerance = 1e-11
	roundingError := relativeNoiseFloor * math.Sqrt(s.values[0]) * math.Sqrt(s.values[s.lockedCount])
	i := s.lockedCount
	for i < s.requestedCount-1 && s.residuals[i] <= max(roundingError, relativeTolerance*s.values[i]) {
		i++
	}
	return i
}

// lockDominantRows locks the converged rows whose eigenvalue exceeds both dominanceRatio times the
// last requested eigenvalue and minRelativeValue times the largest unlocked one.
func (s *subspace) lockDominantRows() {
	const dominanceRatio, minRelativeValue = 1e3, 1e-4
	minLockedValue := max(dominanceRatio*s.values[s.requestedCount-1], minRelativeValue*s.values[s.lockedCount])
	for convergedCount := s.countConvergedRows(); s.lockedCount < convergedCount && s.values[s.lockedCount] > minLockedValue; {
		s.lockedCount++
	}
}

// estimateError bounds the error in the square root of eigenvalue i, relative to the largest square
// root. The error of a Ritz value is at most its residual norm, and at most the squared residual
// norm divided by the spectral gap to the eigenvalues outside the block. Each row beyond
// requestedCount gives an estimate of the largest of those.
func (s *subspace) estimateError(i int) float64 {
	value, errorBound := s.values[i], s.residuals[i]
	if errorBound == 0 {
		return 0
	}
	maxExcludedValue := math.Inf(1)
	for j := min(s.requestedCount, len(s.values)-1); j < len(s.values); j++ {
		maxExcludedValue = min(maxExcludedValue, s.values[j]+s.residuals[j])
	}
	if spectralGap := value - maxExcludedValue; spectralGap > errorBound {
		errorBound *= errorBound / spectralGap
	}
	return errorBound / (math.Sqrt(value+errorBound) + math.Sqrt(value)) / math.Sqrt(s.values[0])
}

// findMaxErrorIndex returns the index of the unlocked requested row with the largest estimateError.
func (s *subspace) findMaxErrorIndex() int {
	return int(slices.MaxFunc(dataset.IndexRange(s.lockedCount, s.requestedCount), func(a, b int32) int {
		return cmp.Compare(s.estimateError(int(a)), s.estimateError(int(b)))
	}))
}

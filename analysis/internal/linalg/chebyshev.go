package linalg

import (
	"context"
	"math"
)

const (
	// maxGrowth is the maximum ratio between the amplifications of two requested eigenvectors.
	// Above it, the less amplified one is lost to rounding error.
	maxGrowth = 1e7
	// minGrowth is the minimum amplification of a requested eigenvector relative to the damped
	// interval.
	minGrowth = 50
)

// chebyshevFilter is the Chebyshev polynomial of the given degree, scaled to be within ±1 on [0,
// cutoff].
type chebyshevFilter struct {
	degree int
	cutoff float64
	// The first convergedCount rows of the block are not filtered. The first dominantCount of those
	// would be amplified by more than maxGrowth, and are deflated at every step.
	convergedCount, dominantCount int
}

// logGrowthRate returns the logarithm of the amplification of the eigenvalue value per polynomial
// degree.
func (f chebyshevFilter) logGrowthRate(value float64) float64 {
	return math.Acosh(max(1, 2*value/f.cutoff-1))
}

// designFilter returns the next filter, whose degree is at most maxDegree.
func (s *subspace) designFilter(maxDegree int) chebyshevFilter {
	f := chebyshevFilter{convergedCount: s.countConvergedRows(), dominantCount: s.lockedCount}
	// The cutoff is the smallest Ritz value of the block. If that is too close to the smallest
	// requested value, it is lowered to the largest cutoff that maxDegree can resolve.
	maxActiveValue := s.values[f.convergedCount] + s.residuals[f.convergedCount]
	minRequestedValue := s.values[s.requestedCount-1]
	resolvableCutoff := 2 * minRequestedValue / (1 + math.Cosh(math.Acosh(minGrowth)/float64(maxDegree)))
	f.cutoff = max(min(s.values[len(s.values)-1], resolvableCutoff), maxActiveValue/maxGrowth, epsilon*epsilon*s.values[0])

	maxLogGrowth := math.Log(maxGrowth)
	f.degree = max(1, int(min(float64(maxDegree), maxLogGrowth/f.logGrowthRate(maxActiveValue))))
	for f.dominantCount < f.convergedCount && float64(f.degree)*f.logGrowthRate(s.values[f.dominantCount]) > maxLogGrowth {
		f.dominantCount++
	}
	return f
}

// minimizeFilter excludes from f the rows that already meet the tolerance, and reduces its degree
// to what the other rows require.
func (s *subspace) minimizeFilter(f chebyshevFilter) chebyshevFilter {
	const margin = 4
	for f.convergedCount < s.requestedCount-1 && s.estimateError(f.convergedCount) <= s.tolerance/margin {
		f.convergedCount++
	}
	growth := margin * math.Sqrt(max(1, s.estimateError(s.findMaxErrorIndex())/s.tolerance))
	f.degree = int(min(float64(f.degree), 1+math.Acosh(growth)/f.logGrowthRate(s.values[s.requestedCount-1])))
	return f
}

// applyFilter sets the rows of dst to f applied to the rows of src. A filter of degree 0 applies
// the operator itself.
func (s *subspace) applyFilter(ctx context.Context, f chebyshevFilter, pool *vectorBlockPool, dst, src dense) error {
	dominantRows := s.block.SliceRows(0, f.dominantCount)
	return pool.transformRows(ctx, dst, src, func(ctx context.Context, block *vectorBlock) error {
		if f.degree == 0 {
			block.product, block.current = block.current, block.product
			return s.applyDeflatedOperator(ctx, block.current, block.product, block.scratch, dominantRows)
		}
		clear(block.previous.Data)
		for step := range f.degree {
			if err := s.applyDeflatedOperator(ctx, block.product, block.current, block.scratch, dominantRows); err != nil {
				return err
			}
			// With z = 2 operator / cutoff - 1, T₁ = z and Tₖ₊₁ = 2 z Tₖ - Tₖ₋₁.
			factor := float64(min(step+1, 2))
			productWeight := 2 * factor / f.cutoff
			product, current := block.product.Data, block.current.Data
			for i, previous := range block.previous.Data {
				block.previous.Data[i] = productWeight*product[i] - factor*current[i] - previous
			}
			block.previous, block.current = block.current, block.previous
		}
		return nil
	})
}

// applyDeflatedOperator sets the columns of dst to the operator times those of src, deflated by the
// rows of deflationBasis.
func (s *subspace) applyDeflatedOperator(ctx context.Context, dst, src, scratch, deflationBasis dense) error {
	if err := s.operator.Apply(ctx, dst, src, scratch); err != nil {
		return err
	}
	return deflateColumns(ctx, dst, deflationBasis)
}

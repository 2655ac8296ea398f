package neighbors

import (
	"context"
	"errors"
	"math"
	"slices"
)

// Up to maxExactSquare, squaring a distance and rounding recovers the integer squared distance.
const maxExactSquare = 1 << 40

// tiePruner prunes rows that can at best tie with a query's k-th neighbor and would lose the
// tie-break by row index. Squared distances between integer vectors are integers, so a strictly
// nearer row is nearer by at least 1, which a lower bound can disprove.
type tiePruner struct {
	active          bool
	nearerThreshold float32 // pruning threshold of the next smaller possible distance
	kthRow          int32   // row index of the k-th neighbor
}

// excludes reports whether row, whose lower bound is bound, and its duplicates can be pruned.
func (p tiePruner) excludes(bound float32, row int32) bool {
	return p.active && bound > p.nearerThreshold && row > p.kthRow
}

// newTiePruner returns the pruner for the current state of the query's heap. It remains valid after
// further insertions. It is inactive under Cosine and for non-integer data.
func (f *quantizedFilter) newTiePruner(ctx context.Context, b *queryBatch, queryIndex int) tiePruner {
	maxDistance := b.heaps[queryIndex].maxDistance()
	if b.options.Metric == Cosine || maxDistance*maxDistance > maxExactSquare {
		return tiePruner{}
	}
	if !areAllIntegers(b.loadQuery(queryIndex)) || !b.hasIntegerRows(ctx) {
		return tiePruner{}
	}
	nextSmallerDistance := math.Sqrt(max(math.Round(maxDistance*maxDistance)-1, 0))
	return tiePruner{active: true, nearerThreshold: f.pruneThreshold(nextSmallerDistance), kthRow: b.heaps[queryIndex].rows[0]}
}

var errNonInteger = errors.New("a value is not an integer")

// hasIntegerRows reports whether every indexed value is an integer. The first call scans the data
// and caches the result.
func (index *Index) hasIntegerRows(ctx context.Context) bool {
	if index.rows.byteRow != nil {
		return true
	}
	if cached := index.integerRows.Load(); cached != nil {
		return *cached
	}
	err := forEachChunk(ctx, index.rows.rowCount, computeChunkRows(index.rows.cols), func(_ context.Context, s *scratch, start, end int) error {
		for row := start; row < end; row++ {
			if !areAllIntegers(index.rows.row(int32(row), &s.queryBuffer)) {
				return errNonInteger
			}
		}
		return nil
	})
	isInteger := err == nil
	if ctx.Err() == nil {
		index.integerRows.Store(&isInteger)
	}
	return isInteger
}

func areAllIntegers(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v != float64(int64(v)) })
}

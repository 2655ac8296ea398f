package neighbors

import (
	"context"
	"slices"
)

// hintedSearch initializes each heap with k placeholder entries at the k-th smallest distance among
// the query's hints, then runs clusteredFilter.
type hintedSearch struct {
	clusteredFilter
	hints [][]int32
}

func (h hintedSearch) search(ctx context.Context, b *queryBatch) error {
	// Duplicates of a hint may also be hints, and must not be inserted twice.
	withoutDuplicates := *b
	withoutDuplicates.duplicateChains = nil
	for queryIndex, rows := range h.hints[b.firstQuery:][:len(b.heaps)] {
		if !b.yielder.advance(ctx, len(rows)*b.rows.cols) {
			return ctx.Err()
		}
		b.keys = b.keys[:0]
		for _, row := range rows {
			if row >= 0 && int(row) < b.rows.rowCount {
				b.keys = append(b.keys, newSortKey(0, row))
			}
		}
		slices.Sort(b.keys)
		withoutDuplicates.computeExactDistances(queryIndex, slices.Compact(b.keys))
		b.heaps[queryIndex].resetToPlaceholders()
	}
	return h.clusteredFilter.search(ctx, b)
}

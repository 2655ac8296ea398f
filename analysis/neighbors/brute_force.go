package neighbors

import (
	"context"

	"elbow/analysis/internal/kernel"
)

// bruteForceSearch computes the Euclidean or cosine distance of every pair, without an index. It
// iterates over blocks of rows that stay in cache across all queries of a batch.
type bruteForceSearch struct {
	rowIndices []int32
}

func (bruteForceSearch) batchSize() int { return defaultBatchSize }

func (s bruteForceSearch) search(ctx context.Context, b *queryBatch) error {
	const blockValueCount = 1 << 14
	blockRows := kernel.CeilDiv(blockValueCount, b.rows.cols*distanceBatchSize) * distanceBatchSize
	for start := 0; start < len(s.rowIndices); start += blockRows {
		b.keys = b.keys[:0]
		for _, row := range s.rowIndices[start:min(start+blockRows, len(s.rowIndices))] {
			b.keys = append(b.keys, newSortKey(0, row))
		}
		for queryIndex := range b.heaps {
			if !b.yielder.advance(ctx, blockRows*b.rows.cols) {
				return ctx.Err()
			}
			b.computeExactDistances(queryIndex, b.keys)
		}
	}
	return nil
}

package neighbors

import "context"

// RerankCandidates returns the k nearest rows of each query among its candidates, by the distance of
// options. candidates has a list of distinct indices of rows for each query. The metric must not be DTW.
func RerankCandidates(ctx context.Context, rows, queries Points, candidates [][]int32, k int, options Options) (*Lists, error) {
	rowSource, err := newRowSource(rows, options.Metric)
	if err != nil {
		return nil, err
	}
	querySource, err := newRowSource(queries, options.Metric)
	if err != nil {
		return nil, err
	}
	index := &Index{rows: rowSource, options: options}
	return index.searchInBatches(ctx, candidateSearch{candidates}, &querySource, nil, k)
}

// candidateSearch computes the distance from each query to its candidates only.
type candidateSearch struct{ candidates [][]int32 }

func (candidateSearch) batchSize() int { return defaultBatchSize }

func (s candidateSearch) search(ctx context.Context, b *queryBatch) error {
	for queryIndex := range b.heaps {
		rows := s.candidates[int(b.firstQuery)+queryIndex]
		if !b.yielder.advance(ctx, len(rows)*b.rows.cols) {
			return ctx.Err()
		}
		b.keys = b.keys[:0]
		for _, row := range rows {
			b.keys = append(b.keys, newSortKey(0, row))
		}
		b.computeExactDistances(queryIndex, b.keys)
	}
	return nil
}

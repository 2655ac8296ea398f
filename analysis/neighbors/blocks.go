package neighbors

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// BlockIndex gives the results of an Index while it holds the codes of only one block of rows. Each
// search indexes the blocks again, so it suits a few searches of a matrix that exceeds the memory.
type BlockIndex struct {
	// Rows must not be Ragged.
	Rows          Points
	Options       Options
	BlockRowCount int
}

// Searcher is an Index or a BlockIndex.
type Searcher interface {
	Search(ctx context.Context, queries Points, k int) (*Lists, error)
}

// NewSearcher indexes rows for a few searches. It indexes a large mapped matrix in blocks, since
// even its codes may not fit in memory.
func NewSearcher(ctx context.Context, rows Points, options Options) (Searcher, error) {
	const maxBlockCells = 32 << 20
	blockRowCount := max(1, maxBlockCells/max(1, rows.X.Cols()))
	if rows.X.IsMapped() && rows.X.Rows() > 2*blockRowCount {
		return BlockIndex{Rows: rows, Options: options, BlockRowCount: blockRowCount}, nil
	}
	return NewIndex(ctx, rows, options)
}

// Search is Index.Search.
func (b BlockIndex) Search(ctx context.Context, queries Points, k int) (*Lists, error) {
	rowCount := b.Rows.X.Rows()
	merged := newLists(queries.X.Rows(), min(k, rowCount))
	heaps := make([]neighborHeap, merged.Len())
	for query := range heaps {
		heaps[query] = merged.newHeap(query)
	}
	for first := 0; first < rowCount; first += b.BlockRowCount {
		end := min(rowCount, first+b.BlockRowCount)
		lists, err := b.searchBlock(work.WithItemRange(ctx, "", first, end, rowCount), dataset.IndexRange(first, end), queries, k)
		if err != nil {
			return nil, err
		}
		for query := range heaps {
			rows, distances := lists.Neighbors(query)
			for i, row := range rows {
				heaps[query].insert(int32(first)+row, distances[i])
			}
		}
	}
	for query := range heaps {
		merged.finalizeHeap(query, &heaps[query])
	}
	return merged, nil
}

func (b BlockIndex) searchBlock(ctx context.Context, rows []int32, queries Points, k int) (*Lists, error) {
	index, err := NewIndex(work.WithoutProgress(ctx), b.Rows.Select(rows), b.Options)
	if err != nil {
		return nil, err
	}
	return index.Search(ctx, queries, k)
}

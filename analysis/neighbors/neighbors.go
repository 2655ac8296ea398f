// Package neighbors finds the exact k nearest rows of each query.
//
// Distance defines the result. A search method only prunes rows, using a lower bound that accounts
// for its own rounding error, and ranks the remaining rows by Distance. The result is therefore
// identical on every CPU, kernel level and thread count.
package neighbors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Metric identifies a distance function.
type Metric string

// The supported metrics. The zero value is equivalent to Euclidean.
const (
	Euclidean Metric = "euclidean"
	Cosine    Metric = "cosine"
	Manhattan Metric = "manhattan"
	Hamming   Metric = "hamming"
	DTW       Metric = "dtw"
)

// Options configures the distance function and the index.
type Options struct {
	Metric Metric
	// Window is the Sakoe-Chiba band radius of DTW, in time steps, added to the difference between
	// the series lengths. Zero means unconstrained.
	Window int
	// BruteForce skips index construction, which is faster for a small query count. It does not
	// change the result.
	BruteForce bool
}

// Index is a search structure over a set of rows. It is safe for concurrent searches.
type Index struct {
	rows    rowSource
	groups  []int32
	options Options
	// nextDuplicate maps each row index to the next row with equal values, or is nil. The search
	// method indexes only the first row of each chain.
	nextDuplicate  []int32
	method         searchMethod
	fallbackFilter atomic.Pointer[quantizedFilter]
	integerRows    atomic.Pointer[bool] // caches hasIntegerRows; nil until computed
}

// searchMethod is an algorithm that fills the neighbor heaps of a queryBatch.
type searchMethod interface {
	// batchSize returns the maximum number of queries per batch.
	batchSize() int
	search(ctx context.Context, b *queryBatch) error
}

// NewIndex builds an index over rows. It retains the data of rows without copying it.
func NewIndex(ctx context.Context, rows Points, options Options) (*Index, error) {
	if !slices.Contains([]Metric{"", Euclidean, Cosine, Manhattan, Hamming, DTW}, options.Metric) {
		return nil, diagnostic.ForOption(diagnostic.Metric, "must be euclidean, cosine, manhattan, hamming or dtw, not %q", options.Metric)
	}
	if options.Window < 0 {
		return nil, diagnostic.ForOption(diagnostic.Window, "must be at least 0, not %d", options.Window)
	}
	index := &Index{groups: rows.Groups, options: options}
	var err error
	if index.rows, err = newRowSource(rows, options.Metric); err != nil {
		return nil, err
	}
	if index.method, err = index.chooseMethod(ctx); err != nil {
		return nil, err
	}
	return index, ctx.Err()
}

func (index *Index) chooseMethod(ctx context.Context) (searchMethod, error) {
	if index.options.Metric == DTW {
		return dtwSearch{dtwParams{index.rows.channels, index.options.Window}}, nil
	}
	rowIndices, err := shuffleRowIndices(ctx, index.rows.rowCount)
	if err != nil {
		return nil, err
	}
	rowIndices, err = index.deduplicateRows(ctx, rowIndices)
	if err != nil {
		return nil, err
	}
	if index.options.Metric == Hamming {
		return index.newHammingSearch(ctx, rowIndices)
	}
	matrix, err := index.compactRows(ctx, rowIndices)
	if err != nil {
		return nil, err
	}
	useInvertedIndex, err := shouldUseInvertedIndex(ctx, matrix, index.options)
	switch {
	case err != nil:
		return nil, err
	case useInvertedIndex:
		return newSparseSearch(ctx, matrix, rowIndices, index.options.Metric)
	case !index.options.BruteForce && index.options.Metric != Cosine && ShouldUseTree(len(rowIndices), index.rows.cols):
		return newKDTree(ctx, index, rowIndices)
	case index.options.Metric == Manhattan:
		return manhattanSearch{rowIndices, index.rows.cols}, nil
	case index.options.BruteForce:
		return bruteForceSearch{rowIndices}, nil
	default:
		return index.buildFilter(ctx, rowIndices)
	}
}

// shuffleRowIndices returns the scan order, a fixed permutation of [0, rowCount). Any contiguous
// range of it is a uniform sample, so input sorted by class or value is not slower.
func shuffleRowIndices(ctx context.Context, rowCount int) ([]int32, error) {
	rowIndices := make([]int32, rowCount)
	random := work.NewRandom(0, "scan order")
	return rowIndices, work.SerialFor(ctx, rowCount, func(i int) {
		j := random.IntN(i + 1)
		rowIndices[i], rowIndices[j] = rowIndices[j], int32(i)
	})
}

// Search finds the k nearest rows of each query. A few hundred queries per call reach the maximum
// throughput.
func (index *Index) Search(ctx context.Context, queries Points, k int) (*Lists, error) {
	querySource, err := newRowSource(queries, index.options.Metric)
	switch {
	case err != nil:
		return nil, err
	case k < 1:
		return nil, diagnostic.New("k must be at least 1, not %d", k).WithFix(diagnostic.K, "", "").WithFix(diagnostic.MaxK, "", "")
	case querySource.rowCount == 0 || index.rows.rowCount == 0:
		return newLists(querySource.rowCount, 0), ctx.Err()
	case index.options.Metric == DTW && querySource.channels != index.rows.channels:
		return nil, fmt.Errorf("channel count mismatch: the queries have %d channels, the indexed rows have %d",
			querySource.channels, index.rows.channels)
	case index.options.Metric != DTW && querySource.cols != index.rows.cols:
		return nil, fmt.Errorf("column count mismatch: the queries have %d columns, the indexed rows have %d",
			querySource.cols, index.rows.cols)
	}
	if manhattan := index.findManhattanIndex(ctx, queries.X); manhattan != nil {
		return manhattan.Search(ctx, queries, k)
	}
	if index.groups == nil {
		queries.Groups = nil
	}
	filter, isFilter := index.method.(clusteredFilter)
	if !isFilter || filter.filters[0].boxes == nil || querySource.rowCount <= kernel.TileRows {
		return index.searchInOrder(ctx, queries, k)
	}
	sorted, positions, err := filter.filters[0].sortQueries(ctx, queries, &querySource)
	if err != nil {
		return nil, err
	}
	lists, err := index.searchInOrder(ctx, sorted, k)
	if err == nil {
		lists.positions = positions
	}
	return lists, err
}

// searchInOrder is Search for validated queries, which it does not reorder.
func (index *Index) searchInOrder(ctx context.Context, queries Points, k int) (*Lists, error) {
	querySource, err := newRowSource(queries, index.options.Metric)
	if err != nil {
		return nil, err
	}
	searchWith := func(method searchMethod) (*Lists, error) {
		if filter, ok := method.(clusteredFilter); ok && queries.Hints != nil {
			method = hintedSearch{filter, queries.Hints}
		}
		if sparse, ok := method.(*sparseSearch); ok {
			method = sparse.withQueries(queries.X)
		}
		return index.searchInBatches(ctx, method, &querySource, queries.Groups, min(k, index.rows.rowCount))
	}
	if lists, err := searchWith(index.method); !errors.Is(err, errRerankBudgetExceeded) {
		return lists, err
	}
	fallback, err := index.loadFallbackFilter(ctx, index.method.(clusteredFilter).filters[0])
	if err != nil {
		return nil, err
	}
	return searchWith(fallback)
}

// searchInBatches splits queries into batches of equal size and runs method on them in parallel.
func (index *Index) searchInBatches(ctx context.Context, method searchMethod, queries *rowSource, groups []int32, k int) (*Lists, error) {
	// Below this number of value comparisons, threading overhead exceeds the gain.
	const minParallelComparisons = 1 << 18
	threadCount := work.ThreadCount(ctx)
	if index.options.Metric != DTW && queries.rowCount*index.rows.rowCount < minParallelComparisons/(index.rows.cols+16) {
		threadCount = 1
	}
	batchSize := kernel.CeilDiv(queries.rowCount, threadCount*kernel.CeilDiv(queries.rowCount, threadCount*method.batchSize()))
	batchSize = min(kernel.RoundUp(batchSize, kernel.TileRows), method.batchSize())
	lists := newLists(queries.rowCount, k)
	batchCount := kernel.CeilDiv(queries.rowCount, batchSize)
	var rerankExcess atomic.Int64
	err := work.ParallelForWithProgress(ctx, batchCount, func(ctx context.Context, _, batchIndex int) error {
		b := index.newBatch(ctx, queries, groups, lists, batchIndex*batchSize, min((batchIndex+1)*batchSize, queries.rowCount))
		defer b.release()
		b.rerankExcess = &rerankExcess
		err := method.search(ctx, b)
		for queryIndex := 0; queryIndex < len(b.heaps) && err == nil; queryIndex++ {
			lists.finalizeHeap(batchIndex*batchSize+queryIndex, &b.heaps[queryIndex])
			err = ctx.Err()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return lists, nil
}

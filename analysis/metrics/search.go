package metrics

import (
	"context"

	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// computeQueryLimit returns the number of queries for which a search of a rows × cols matrix takes
// about one second.
func computeQueryLimit(rows, cols int) int {
	const maxMultiplyAdds, minCols, minQueries = 1e11, 16, 2000
	return max(minQueries, int(maxMultiplyAdds/float64(rows*max(cols, minCols))))
}

// searchCache memoizes nearest-neighbor searches across metrics. It keeps one index at a time,
// because an index can be as large as its data set.
type searchCache struct {
	// maxQueries is the sample size of sampleQueries.
	maxQueries int
	results    map[searchKey]searchResult
	indexed    *alignedDataset
	index      *neighbors.Index
}

type searchKey struct{ queries, indexed *alignedDataset }

type searchResult struct {
	lists *neighbors.Lists
	k     int
}

func (c *comparison) sampleQueries(s *alignedDataset) *alignedDataset {
	c.reportSampling("rows searched for, among all the rows of another set", c.searches.maxQueries)
	return s.sample(c.searches.maxQueries)
}

// searchNeighbors returns at least the k nearest rows of to for each row of from, or all rows of
// to if it has fewer.
func (c *comparison) searchNeighbors(ctx context.Context, from, to *alignedDataset, k int) (*neighbors.Lists, error) {
	cache := &c.searches
	if cached := cache.results[searchKey{from, to}]; cached.k >= k {
		return cached.lists, nil
	}
	if c.holdout != nil && from.source == c.holdout.source && c.opt.Models == KNN && c.opt.includes(Consistency) {
		k = max(k, maxK+1) // the KNN models reuse this search
	}
	if cache.indexed != to {
		cache.indexed, cache.index = nil, nil
		index, err := neighbors.NewIndex(work.WithSubtask(ctx, 0, 10), neighbors.Points{X: to.x}, neighbors.Options{})
		if err != nil {
			return nil, err
		}
		cache.indexed, cache.index = to, index
	}
	lists, err := cache.index.Search(ctx, neighbors.Points{X: from.x}, k)
	if err != nil {
		return nil, err
	}
	if cache.results == nil {
		cache.results = map[searchKey]searchResult{}
	}
	cache.results[searchKey{from, to}] = searchResult{lists, k}
	return lists, nil
}

// findNearestDistances returns the distance from each row of from to its nearest row of to.
func (c *comparison) findNearestDistances(ctx context.Context, from, to *alignedDataset) ([]float64, error) {
	lists, err := c.searchNeighbors(ctx, from, to, 1)
	if err != nil {
		return nil, err
	}
	nearest := make([]float64, from.rowCount())
	for i := range nearest {
		_, distances := lists.Neighbors(i)
		nearest[i] = distances[0]
	}
	return nearest, nil
}

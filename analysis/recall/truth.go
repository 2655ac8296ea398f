package recall

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// tieDepthFactor × K neighbors are searched, so that most lists include every tie with the k-th.
const tieDepthFactor = 2

// groundTruth holds the nearest rows of each query by the full vectors. A row is relevant to a
// query if it is no farther than the k-th nearest.
type groundTruth struct {
	*searchProblem
	lists *neighbors.Lists
}

func findGroundTruth(ctx context.Context, p *searchProblem) (groundTruth, error) {
	index, err := neighbors.NewSearcher(work.WithoutProgress(ctx), p.rows, neighbors.Options{Metric: p.Metric})
	if err != nil {
		return groundTruth{}, err
	}
	lists, err := index.Search(ctx, p.queries, tieDepthFactor*p.K)
	return groundTruth{p, lists}, err
}

// listRelevantRows returns, in ascending order, rows that are relevant to query. They include every
// relevant row among the candidates of searches.
func (t groundTruth) listRelevantRows(ctx context.Context, query int, searches []*reducedSearch) ([]int32, error) {
	rows, distances := t.lists.Neighbors(query)
	maxDistance := distances[t.K-1]
	if distances[len(distances)-1] == maxDistance { // more ties may follow the list
		var candidates []int32
		for _, search := range searches {
			candidates = search.appendCandidates(candidates, query)
		}
		slices.Sort(candidates)
		var err error
		if rows, distances, err = t.sortByTrueDistance(ctx, query, slices.Compact(candidates)); err != nil {
			return nil, err
		}
	}
	count := 0
	for count < len(rows) && distances[count] <= maxDistance {
		count++
	}
	return slices.Sorted(slices.Values(rows[:count])), nil
}

func (t groundTruth) sortByTrueDistance(ctx context.Context, query int, candidates []int32) (rows []int32, distances []float64, err error) {
	if len(candidates) == 0 {
		return nil, nil, nil
	}
	index, err := neighbors.NewIndex(ctx, neighbors.Points{X: t.rows.X.Select(candidates)}, neighbors.Options{Metric: t.Metric, BruteForce: true})
	if err != nil {
		return nil, nil, err
	}
	lists, err := index.Search(ctx, neighbors.Points{X: t.queries.X.Select([]int32{int32(query)})}, len(candidates))
	if err != nil {
		return nil, nil, err
	}
	indices, distances := lists.Neighbors(0)
	return dataset.Gather(candidates, indices), distances, nil
}

// hitCounts has the number of relevant rows that the searches of one cell return.
type hitCounts struct{ direct, reranked int }

// measureCells returns a cell, without its Method, for each dimension count of each of searches.
func (t groundTruth) measureCells(ctx context.Context, searches []*reducedSearch) ([]Cell, error) {
	var cells []Cell
	for _, search := range searches {
		for _, dimCount := range search.dimCounts {
			cells = append(cells, Cell{Dims: dimCount, Precision: search.precision, Bytes: search.precision.CountBytes(dimCount)})
		}
	}
	countsByWorker := make([]hitCounts, work.ThreadCount(ctx)*len(cells))
	err := work.ParallelFor(ctx, t.QueryCount, func(ctx context.Context, worker, query int) error {
		relevant, err := t.listRelevantRows(ctx, query, searches)
		counts := countsByWorker[worker*len(cells):]
		for _, search := range searches {
			for prefix := range search.dimCounts {
				counts[prefix].add(search.getHeap(query, prefix), relevant, t.K)
			}
			counts = counts[len(search.dimCounts):]
		}
		return err
	})
	for i := range cells {
		var total hitCounts
		for j := i; j < len(countsByWorker); j += len(cells) {
			total.direct += countsByWorker[j].direct
			total.reranked += countsByWorker[j].reranked
		}
		expectedCount := float64(t.QueryCount * t.K)
		cells[i].Recall, cells[i].RerankedRecall = float64(total.direct)/expectedCount, float64(total.reranked)/expectedCount
	}
	return cells, err
}

// add counts the relevant rows among the first k of candidates, which it sorts, and among the k that
// reranking keeps. Reranking puts every relevant row before the others, so it needs no distances.
func (c *hitCounts) add(candidates candidateHeap, relevant []int32, k int) {
	slices.Sort(candidates)
	count := 0
	for rank, candidate := range candidates {
		if _, isRelevant := slices.BinarySearch(relevant, candidate.getRow()); isRelevant {
			count++
			if rank < k {
				c.direct++
			}
		}
	}
	c.reranked += min(count, k)
}

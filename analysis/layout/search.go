package layout

import (
	"context"

	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// maxExactRows is the row count up to which the neighbor graph is always exact.
const maxExactRows = 20_000

// neighborGraph lists the k nearest other rows of each query, by ascending distance.
type neighborGraph struct {
	k         int
	rows      []int32
	distances []float64
	// isApproximate reports that some of the nearest rows may be missing.
	isApproximate bool
}

func (g *neighborGraph) countQueries() int { return len(g.rows) / g.k }

func (g *neighborGraph) getNeighbors(query int) (rows []int32, distances []float64) {
	return g.rows[query*g.k:][:g.k], g.distances[query*g.k:][:g.k]
}

// newNeighborGraph keeps the first k entries of each list, other than queryRows[query].
func newNeighborGraph(lists *neighbors.Lists, queryRows []int32, k int) *neighborGraph {
	graph := &neighborGraph{k: k, rows: make([]int32, 0, lists.Len()*k), distances: make([]float64, 0, lists.Len()*k)}
	for query, queryRow := range queryRows {
		rows, distances := lists.Neighbors(query)
		for i, row := range rows {
			if row != queryRow && len(graph.rows) < (query+1)*k {
				graph.rows, graph.distances = append(graph.rows, row), append(graph.distances, distances[i])
			}
		}
	}
	return graph
}

// searchOtherRows returns the k nearest other rows of each of queryRows. index must be on points.
func searchOtherRows(ctx context.Context, index *neighbors.Index, points neighbors.Points, queryRows []int32, k int) (*neighborGraph, error) {
	lists, err := index.Search(ctx, points.Select(queryRows), k+1)
	if err != nil {
		return nil, err
	}
	return newNeighborGraph(lists, queryRows, k), nil
}

// loadIndex returns the exact index on the rows of s, which the first successful call builds.
func (s *Space) loadIndex(ctx context.Context) (*neighbors.Index, error) {
	s.indexMutex.Lock()
	defer s.indexMutex.Unlock()
	if s.index == nil {
		index, err := neighbors.NewIndex(work.WithoutProgress(ctx), s.points, neighbors.Options{Metric: s.Metric})
		if err != nil {
			return nil, err
		}
		s.index = index
	}
	return s.index, nil
}

func (s *Space) searchExactly(ctx context.Context, queryRows []int32, k int) (*neighborGraph, error) {
	index, err := s.loadIndex(ctx)
	if err != nil {
		return nil, err
	}
	return searchOtherRows(ctx, index, s.points, queryRows, k)
}

// FindNeighbors returns the exact nearest other rows of the row at index, by the full features,
// and their distances. There are as many as Recall counts. All indices are into s.Rows.
func (s *Space) FindNeighbors(ctx context.Context, index int) (indices []int32, distances []float64, err error) {
	graph, err := s.searchExactly(ctx, []int32{int32(index)}, s.countRecallNeighbors())
	if err != nil {
		return nil, nil, err
	}
	return graph.rows, graph.distances, nil
}

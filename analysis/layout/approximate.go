package layout

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const (
	// candidatesPerNeighbor is the number of candidates that are reranked for each neighbor.
	candidatesPerNeighbor = 2
	// minGraphRecall is the share of the true neighbors of validationRowCount rows that an
	// approximate search must find.
	minGraphRecall     = 0.9
	validationRowCount = 240
)

// searchEffort configures an approximate search.
type searchEffort struct {
	// dims is the number of principal components, and probeCount the number of partitions that a query scans.
	dims, probeCount int
}

// listSearchEfforts returns the approximate searches that are faster than the exact one, fastest first.
func (s *Space) listSearchEfforts() []searchEffort {
	const maxTreeDims = 6 // up to here the exact search is a fast k-d tree
	x := s.points.X
	canRerank := s.Metric == neighbors.Euclidean || s.Metric == neighbors.Cosine // neighbors.RerankCandidates computes no other distance
	if s.HasNodeRows || s.Len() <= maxExactRows || x.Cols() <= maxTreeDims || x.IsSparse() || !canRerank {
		return nil
	}
	return []searchEffort{{dims: 64, probeCount: 12}, {dims: 128, probeCount: 32}}
}

// buildNeighborGraph finds k neighbors of every row, with the fastest search that reaches minGraphRecall.
func (s *Space) buildNeighborGraph(ctx context.Context, k int) (*neighborGraph, error) {
	allRows := dataset.IndexRange(0, s.Len())
	efforts := s.listSearchEfforts()
	if len(efforts) == 0 || candidatesPerNeighbor*k > partitionSize {
		return s.searchExactly(ctx, allRows, k)
	}
	validationCtx := work.WithoutProgress(ctx)
	validationRows := s.sampleRows(s.Len(), validationRowCount, "map search validation")
	expected, err := s.searchExactly(validationCtx, validationRows, k)
	if err != nil {
		return nil, err
	}
	for _, effort := range efforts {
		search, err := s.newApproximateSearch(validationCtx, effort)
		if err != nil {
			return nil, err
		}
		actual, err := search.findNeighbors(validationCtx, validationRows, k)
		if err != nil {
			return nil, err
		}
		if computeGraphRecall(expected, actual) >= minGraphRecall {
			return search.findNeighbors(ctx, allRows, k)
		}
	}
	return s.searchExactly(ctx, allRows, k)
}

// computeGraphRecall returns the share of the neighbors in actual that are no farther than the last one in expected.
func computeGraphRecall(expected, actual *neighborGraph) float64 {
	matchCount := 0
	for i, distance := range actual.distances {
		if _, distances := expected.getNeighbors(i / actual.k); distance <= distances[expected.k-1] {
			matchCount++
		}
	}
	return float64(matchCount) / float64(len(actual.distances))
}

// approximateSearch finds candidates on principal components, and reranks them by the full features.
type approximateSearch struct {
	space      *Space
	index      *partitionIndex
	probeCount int
}

func (s *Space) newApproximateSearch(ctx context.Context, effort searchEffort) (*approximateSearch, error) {
	reduced, err := s.reduceRows(ctx, effort.dims)
	if err != nil {
		return nil, err
	}
	index, err := newPartitionIndex(ctx, reduced, work.NewRandom(s.Seed, "map partitions"))
	return &approximateSearch{space: s, index: index, probeCount: effort.probeCount}, err
}

// reduceRows projects the rows of s on at most dims principal components, at a scale that float32
// can square. Under the cosine distance it projects the rows at unit length. The result has a spare last column.
func (s *Space) reduceRows(ctx context.Context, dims int) (kernel.Dense[float32], error) {
	x := s.points.X
	projectedOrigin, err := s.pca.Project(ctx, dataset.NewMatrix(1, x.Cols(), make([]float64, x.Cols())), dims)
	if err != nil {
		return kernel.Dense[float32]{}, err
	}
	dims = projectedOrigin.Cols()
	origin := projectedOrigin.Row(0, make([]float64, dims))
	reduced := kernel.NewDense[float32](x.Rows(), dims+1, nil)
	return reduced, forEachChunk(ctx, x.Rows(), func(ctx context.Context, start, end int) error {
		projected, err := s.pca.Project(ctx, x.Select(dataset.IndexRange(start, end)), dims)
		if err != nil {
			return err
		}
		features, coordinates := make([]float64, x.Cols()), make([]float64, dims)
		for i := start; i < end; i++ {
			projected.Row(i-start, coordinates)
			divisor := s.pca.Values[0]
			if s.Metric == neighbors.Cosine {
				floats.Sub(coordinates, origin)
				divisor = floats.Norm(x.Row(i, features), 2)
			}
			for j := 0; j < dims && divisor > 0; j++ {
				reduced.Row(i)[j] = float32(coordinates[j] / divisor)
			}
		}
		return nil
	})
}

func (a *approximateSearch) findNeighbors(ctx context.Context, queryRows []int32, k int) (*neighborGraph, error) {
	candidates, err := a.index.search(work.WithProgressRange(ctx, "", 0, 0.7), queryRows, candidatesPerNeighbor*k+1, a.probeCount)
	if err != nil {
		return nil, err
	}
	points := a.space.points
	lists, err := neighbors.RerankCandidates(work.WithProgressRange(ctx, "", 0.7, 1),
		points, points.Select(queryRows), candidates, k+1, neighbors.Options{Metric: a.space.Metric})
	if err != nil {
		return nil, err
	}
	graph := newNeighborGraph(lists, queryRows, k)
	graph.isApproximate = true
	return graph, nil
}

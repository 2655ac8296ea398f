package knn

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// A sweep searches its larger dimension counts in one scan of a neighbors.NestedIndex.
const (
	// Below minNestedDims, a separate index skips most rows.
	minNestedDims = 16
	// minNestedRows and minQueriesPerFeature amortize the rotation of all rows.
	minNestedRows        = 10_000
	minQueriesPerFeature = 16
	maxNestedFeatures    = 2048
)

// nestedFold is a fold at each of the dimension counts of builders, with their common index.
type nestedFold struct {
	builders []*resultBuilder
	folds    []foldData
	index    *neighbors.NestedIndex
}

// newNestedFold returns the fold for a suffix of s.builders. It has no builders if separate searches are faster.
func (s *searcher) newNestedFold(ctx context.Context, preprocessed *preprocessedFold) (nestedFold, error) {
	x := preprocessed.unreduced.train.X
	first := slices.IndexFunc(s.builders, func(builder *resultBuilder) bool { return builder.Dims >= minNestedDims })
	isSweep := s.shouldScore && s.shouldTune && first >= 0 && first < len(s.builders)-1 && s.builders[len(s.builders)-1].componentCount == 0
	isLarge := x.Rows() >= minNestedRows && x.Cols() <= maxNestedFeatures && len(s.split.Test)+len(s.tuningRows) >= minQueriesPerFeature*x.Cols()
	if !isSweep || !isLarge || x.IsSparse() || s.setup.Metric != neighbors.Euclidean || s.isCrossValidated() {
		return nestedFold{}, nil
	}
	pca, err := preprocessed.pca.WithDims(ctx, x.Cols())
	if err != nil {
		return nestedFold{}, err
	}
	nested := nestedFold{builders: s.builders[first:]}
	var layers []neighbors.Points
	for _, builder := range nested.builders {
		fold := preprocessed.selectComponents(builder.componentCount)
		fold.train.Groups = dataset.Gather(s.split.GroupIDs, fold.trainRows)
		nested.folds, layers = append(nested.folds, fold), append(layers, fold.train)
	}
	nested.index, err = neighbors.NewNestedIndex(ctx, layers, func(ctx context.Context, x dataset.Matrix) (dataset.Matrix, error) {
		return pca.Project(work.WithoutProgress(ctx), x, x.Cols())
	})
	if nested.index == nil {
		return nestedFold{}, err
	}
	return nested, err
}

// search returns the lists of the queries that getQueries selects from each fold.
func (n nestedFold) search(ctx context.Context, neighborCount int, getQueries func(foldData) neighbors.Points) ([]*neighbors.Lists, error) {
	queries := make([]neighbors.Points, len(n.folds))
	for i, fold := range n.folds {
		queries[i] = getQueries(fold)
	}
	return n.index.Search(ctx, queries, neighborCount)
}

// buildNestedResults is buildResult for all builders of nested.
func (s *searcher) buildNestedResults(ctx context.Context, nested nestedFold) error {
	scoredCount, trainRows := len(s.split.Test), nested.folds[0].trainRows
	queryCount := scoredCount + len(s.tuningRows)
	for _, builder := range nested.builders {
		builder.scored = newNeighborTable(s.split.Test, s.neighborCount)
	}
	for start, end := range s.splitIntoBatches(0) {
		lists, err := nested.search(work.WithItemRange(ctx, "searching", start, end, queryCount), s.neighborCount, func(fold foldData) neighbors.Points {
			return fold.test.Select(dataset.IndexRange(start, end))
		})
		if err != nil {
			return err
		}
		for i, builder := range nested.builders {
			builder.scored.storeLists(start, lists[i], trainRows)
			s.markCompleted(builder, end)
		}
	}
	points := dataset.Gather(nested.folds[0].mapRowsToPoints(s.set.Len()), s.tuningRows)
	lists, err := nested.search(work.WithItemRange(ctx, "suggesting k", scoredCount, queryCount, queryCount), s.setup.MaxK, func(fold foldData) neighbors.Points {
		return fold.train.Select(points)
	})
	if err != nil {
		return err
	}
	for i, builder := range nested.builders {
		table := newNeighborTable(s.tuningRows, s.setup.MaxK)
		table.storeLists(0, lists[i], trainRows)
		builder.tuning = &tuningLists{allRows: table, fixedK: s.fixedK}
		s.publishSnapshot(builder)
	}
	return nil
}

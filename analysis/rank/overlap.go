package rank

import (
	"context"
	"errors"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const (
	// OverlapNeighborCount is the number of neighbors that Candidate.NeighborOverlap compares.
	OverlapNeighborCount = 10
	maxOverlapQueries    = 2000
)

func (r *ranker) measureOverlap(ctx context.Context, index int) error {
	if index > 0 && r.firstNeighbors == nil {
		return nil
	}
	lists, err := findNeighbors(ctx, r.inputs[index].Data, r.options.KNN)
	if errors.Is(err, dataset.ErrAdjacencyTooLarge) {
		r.Diagnostics.Addf("%s has no neighbour overlap: %v", r.inputs[index].Name, err)
		return nil
	} else if err != nil {
		return err
	}
	if index == 0 {
		r.firstNeighbors = lists
	}
	var sharedCount, totalCount float64
	for query, rows := range lists {
		totalCount += float64(len(rows))
		for _, row := range rows {
			if slices.Contains(r.firstNeighbors[query], row) {
				sharedCount++
			}
		}
	}
	r.Candidates[index].NeighborOverlap = sharedCount / totalCount
	return nil
}

// findNeighbors returns the nearest other rows of each query. The queries and the order that
// breaks ties depend only on the row count and the seed.
func findNeighbors(ctx context.Context, data *dataset.Dataset, options knn.Options) ([][]int32, error) {
	trainingPart := *data
	trainingPart.Test = nil
	parts, setup, err := knn.ComputePoints(work.WithoutProgress(ctx), &trainingPart, options)
	if err != nil {
		return nil, err
	}
	points := parts[0]
	points.Groups = dataset.IndexRange(0, data.Len()) // excludes each query from its own neighbors
	// Ties are broken by index. In file order, the same few rows would be the neighbors in all tied candidates.
	indexedRows := dataset.IndexRange(0, data.Len())
	if err := work.Shuffle(ctx, work.NewRandom(options.Seed, "overlap order"), indexedRows); err != nil {
		return nil, err
	}
	index, err := neighbors.NewIndex(work.WithoutProgress(ctx), points.Select(indexedRows), neighbors.Options{Metric: setup.Metric, Window: setup.Window})
	if err != nil {
		return nil, err
	}
	queries := indexedRows[:min(maxOverlapQueries, len(indexedRows))]
	found, err := index.Search(ctx, points.Select(queries), min(OverlapNeighborCount, data.Len()-1))
	if err != nil {
		return nil, err
	}
	lists := make([][]int32, len(queries))
	for query := range lists {
		lists[query], _ = found.Neighbors(query)
	}
	return lists, nil
}

package tune

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
)

// A metric that was not requested is tried only up to this number of operations for one search.
// Each limit is several seconds of CPU time.
const (
	maxManhattanCost = 5e10
	maxDTWCost       = 2e10
)

// omitSlowSearches removes the searches whose metric is too slow at the size that setup records,
// and returns a diagnostic for each such metric. The metric of the first search is always kept.
func omitSlowSearches(searches []knn.Options, data *dataset.Dataset, setup knn.Setup) (kept []knn.Options, diagnostics diagnostic.List) {
	var omitted []neighbors.Metric
	for _, search := range searches {
		metric := search.Metric
		switch {
		case metric == searches[0].Metric || !isTooSlow(metric, data, setup):
			kept = append(kept, search)
		case !slices.Contains(omitted, metric):
			omitted = append(omitted, metric)
			diagnostics.Add(diagnostic.New("%s is not tried, because it is slow on this much data", metric).
				WithFix(diagnostic.Metric, string(metric), "tries it"))
		}
	}
	return kept, diagnostics
}

// isTooSlow is false for Euclidean and cosine, whose searches prune most pairs.
func isTooSlow(metric neighbors.Metric, data *dataset.Dataset, setup knn.Setup) bool {
	pairCount := setup.CountSearchedPairs()
	switch metric {
	case neighbors.DTW:
		return pairCount*float64(data.Shape.Steps)*float64(data.X.Cols()) > maxDTWCost
	case neighbors.Manhattan:
		valuesPerRow := float64(setup.Dims)
		if data.X.IsSparse() && setup.Dims == setup.FeatureCount {
			valuesPerRow = min(valuesPerRow, float64(data.X.EntryCount())/float64(data.X.Rows()))
		}
		return !neighbors.ShouldUseTree(setup.TrainRows, setup.Dims) && pairCount*valuesPerRow > maxManhattanCost
	default:
		return false
	}
}

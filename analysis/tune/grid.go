package tune

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
)

// listSearches returns the options of one search for each metric and scaling, with the default
// or requested metric first.
func listSearches(data *dataset.Dataset, base knn.Options) (searches []knn.Options) {
	base.NoSuggest = false
	base.MaxK = max(cmp.Or(base.MaxK, knn.DefaultMaxK), base.K)
	for _, metric := range listMetrics(data, base) {
		for _, scale := range listScales(data, metric, base.Scale) {
			search := base
			search.Metric, search.Scale = metric, scale
			searches = append(searches, search)
		}
	}
	return searches
}

func listMetrics(data *dataset.Dataset, options knn.Options) []neighbors.Metric {
	defaultMetric := knn.SelectDefaultMetric(data)
	switch {
	case options.Metric != "":
		return []neighbors.Metric{options.Metric}
	case options.Window > 0 && data.Kind == dataset.Series:
		return []neighbors.Metric{neighbors.DTW}
	case defaultMetric == neighbors.Hamming:
		return []neighbors.Metric{defaultMetric} // the columns are encoded for it
	}
	metrics := []neighbors.Metric{defaultMetric}
	for _, metric := range []neighbors.Metric{neighbors.Euclidean, neighbors.Manhattan, neighbors.Cosine} {
		if metric != defaultMetric {
			metrics = append(metrics, metric)
		}
	}
	switch {
	case !supportsDTW(data, options):
	case isRagged(data):
		metrics = slices.Insert(metrics, 0, neighbors.DTW)
	default:
		metrics = append(metrics, neighbors.DTW)
	}
	return metrics
}

func isRagged(data *dataset.Dataset) bool {
	return data.Ragged != nil || data.Test != nil && data.Test.Ragged != nil
}

func supportsDTW(data *dataset.Dataset, options knn.Options) bool {
	needsColumns := options.Transform.IsExplicit() || options.Scale == preprocess.ScaleStandard
	return data.Kind == dataset.Series && options.Dims == 0 && options.TopFeatures == 0 && (!isRagged(data) || !needsColumns)
}

func listScales(data *dataset.Dataset, metric neighbors.Metric, requested preprocess.ScaleMode) []preprocess.ScaleMode {
	switch {
	case requested != "":
		return []preprocess.ScaleMode{requested}
	case metric == neighbors.Hamming || metric == neighbors.DTW && isRagged(data):
		return []preprocess.ScaleMode{preprocess.ScaleNone}
	}
	return []preprocess.ScaleMode{preprocess.ScaleNone, preprocess.ScaleStandard}
}

func listWeights(requested knn.Weights) []knn.Weights {
	if requested != "" {
		return []knn.Weights{requested}
	}
	return []knn.Weights{knn.Uniform, knn.Distance}
}

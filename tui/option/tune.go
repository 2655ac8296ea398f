package option

import (
	"slices"

	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/tune"
)

// listTuneOptions returns the options of elbow tune and elbow predict: the four axes of the grid,
// whose default is every value, and then the other options of elbow knn.
func listTuneOptions() []Option {
	const tuned = "tuned"
	options := []Option{
		{"k", "how many neighbours vote", tuneCommands, Analysis, countAccessor(tuned, func(s *Settings) *int { return &s.Search.K })},
		{"metric", "the distance", tuneCommands, Analysis, enumAccessor(tuned, func(s *Settings) *neighbors.Metric { return &s.Search.Metric },
			neighbors.Euclidean, neighbors.Cosine, neighbors.Manhattan, neighbors.DTW, neighbors.Hamming)},
		{"scale", "whether each column is standardised", tuneCommands, Analysis, enumAccessor(tuned, func(s *Settings) *preprocess.ScaleMode { return &s.Scale },
			preprocess.ScaleNone, preprocess.ScaleStandard, preprocess.ScaleAuto)},
		{"weights", "what each neighbour's vote counts", tuneCommands, Analysis, enumAccessor(tuned, func(s *Settings) *knn.Weights { return &s.Vote.Weights }, knn.Uniform, knn.Distance)},
	}
	return append(options, shareKNNOptions(tuneCommands, func(name string) bool {
		return !slices.ContainsFunc(options, func(axis Option) bool { return axis.Name == name })
	})...)
}

// TuneOptions returns the options of tune.Run.
func (s *Settings) TuneOptions() tune.Options {
	return tune.Options{KNN: s.KNNOptions(), Vote: s.Vote}
}

package option

import (
	"slices"

	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/rank"
)

// labelOptionNames are the options of elbow rank that apply only if the candidates have labels.
var labelOptionNames = []string{"k", "weights", "ties", "scoring", "max-k", "task", "cv", "test", "test-size", "train-rows", "test-rows", "no-shuffle"}

// listRankOptions returns the options of elbow knn that elbow rank shares.
func listRankOptions() []Option {
	names := append([]string{"metric", "packed", "window", "features"}, labelOptionNames...)
	options := shareKNNOptions(Rank, func(name string) bool { return slices.Contains(names, name) })
	for i, o := range options {
		if o.Name == "scoring" { // auc has no paired test
			options[i].Accessor = enumAccessor(knn.ScoreAccuracy, func(s *Settings) *knn.Scoring { return &s.Vote.Scoring }, knn.ScoreBalanced, knn.ScoreF1)
		}
	}
	return options
}

// RankOptions returns the options of rank.Run.
func (s *Settings) RankOptions() rank.Options {
	search := s.KNNOptions()
	search.Dims = 0
	return rank.Options{KNN: search, Vote: s.Vote}
}

// ListLabelOptions returns the options of elbow rank that are set in s and need labels.
func (s *Settings) ListLabelOptions() []diagnostic.Option {
	var names []diagnostic.Option
	for _, o := range listRankOptions() {
		if slices.Contains(labelOptionNames, o.Name) && o.Get(s) != "" {
			names = append(names, diagnostic.Option(o.Name))
		}
	}
	return names
}

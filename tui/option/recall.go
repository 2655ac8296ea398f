package option

import (
	"strconv"

	"elbow/analysis/recall"
)

func listRecallOptions() []Option {
	target := floatAccessor("F", formatFloat(recall.DefaultTarget), func(s *Settings) *float64 { return &s.TargetRecall },
		func(v float64) bool { return v > 0 && v <= 1 }, "a share above 0 and at most 1, such as 0.95")
	target.Choices = []string{"0.5", "0.7", "0.8", "0.9", "0.95", "0.99"}
	return []Option{
		{"k", "how many nearest neighbours to keep", Recall, Analysis, countAccessor(strconv.Itoa(recall.DefaultK), func(s *Settings) *int { return &s.Recall.K })},
		{"dims", "the numbers of dimensions to try", Recall, Analysis, newAccessor("N,N", auto, func(s *Settings) *[]int { return &s.Recall.Dims }, parseDims, joinWithCommas)},
		{"target", "the recall that the suggestion must reach", Recall, Analysis, target},
		{"rerank", "rerank N × k candidates by the full vectors", Recall, Analysis, countAccessor(strconv.Itoa(recall.DefaultRerank), func(s *Settings) *int { return &s.Recall.Rerank })},
		{"test", "take the queries from this data set", Recall, Analysis, stringAccessor("PATH", auto, func(s *Settings) *string { return &s.Test })},
		{"test-rows", "query with a seeded sample of N rows", Recall, Analysis, countAccessor(strconv.Itoa(recall.DefaultQueryCount), func(s *Settings) *int { return &s.Search.TestRows })},
		{"out", "also save the result as .csv, .json, .md or .svg, or the projection as .npz", Recall, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Out })},
		{"projection", "save the mean and the components of the smallest PCA that reaches --target as .npz", Recall, Output, stringAccessor("FILE", "", func(s *Settings) *string { return &s.Projection })},
	}
}

// RecallOptions returns the options of recall.Run.
func (s *Settings) RecallOptions() recall.Options {
	options := s.Recall
	options.Config, options.Adjacency, options.Seed = s.Config, s.Adjacency, s.Seed
	options.Metric, options.QueryCount, options.NoShuffle = s.Search.Metric, s.Search.TestRows, s.Search.NoShuffle
	return options
}

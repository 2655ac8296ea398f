package recall

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
)

// The defaults that the zero Options selects.
const (
	DefaultK          = 10
	DefaultTarget     = 0.9
	DefaultRerank     = 4
	DefaultQueryCount = 2000
)

// Options configures Run. The zero value selects the defaults.
type Options struct {
	K int
	// Dims lists the dimension counts. Empty selects a range that includes the elbows.
	Dims []int
	// ExtraDims, unless it is 0, is one more dimension count. It is clamped to the data.
	ExtraDims int
	// Rerank × K candidates are reranked by the full vectors.
	Rerank int
	// Metric defines the true neighbors. It defaults to knn.SelectDefaultMetric.
	Metric neighbors.Metric
	preprocess.Config
	Adjacency dataset.AdjacencyOptions
	// QueryCount is the size of the sample of queries, or with NoShuffle the number of first rows.
	QueryCount int
	NoShuffle  bool
	Seed       uint64
}

func (o Options) withDefaults() Options {
	o.K, o.Rerank, o.QueryCount = cmp.Or(o.K, DefaultK), cmp.Or(o.Rerank, DefaultRerank), cmp.Or(o.QueryCount, DefaultQueryCount)
	return o
}

func (o Options) validate(kind dataset.Kind) error {
	for _, count := range []struct {
		option diagnostic.Option
		value  int
	}{{diagnostic.K, o.K}, {diagnostic.Rerank, o.Rerank}, {diagnostic.TestRows, o.QueryCount}, {diagnostic.Dims, slices.Min(append([]int{1}, o.Dims...))}} {
		if count.value < 1 {
			return diagnostic.ForOption(count.option, "must be at least 1, not %d", count.value)
		}
	}
	if o.Metric == neighbors.DTW {
		return diagnostic.ForOption(diagnostic.Metric, "dtw compares whole series, so it has no dimensions to reduce: choose another metric")
	}
	return knn.Options{Config: o.Config, Adjacency: o.Adjacency}.ValidateForKind(kind)
}

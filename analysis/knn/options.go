// Package knn scores a k-nearest-neighbor model for every k from one search.
//
// Search finds the neighbors of the scored rows, and those of a sample of training rows among
// the other training rows. SearchResult.Score turns these lists into a Curve under any voting
// rule, and the Curve gives the Outcome of one k. Only the training-side lists select k.
package knn

import (
	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/split"
)

// Task is classification or regression.
type Task string

// The tasks. The zero value selects Regress for a continuous label, and otherwise Classify.
const (
	Classify Task = "classify"
	Regress  Task = "regress"
)

// Features selects the feature vector of a graph.
type Features string

// The graph feature sets. The zero value means Adjacency.
const (
	// Adjacency is the vectorized adjacency matrix. Dims counts its principal components.
	Adjacency Features = "adjacency"
	// Spectrum is the Dims largest singular values, padded with zeros for a small graph.
	Spectrum Features = "spectrum"
	// LowRank is the vectorized approximation of rank Dims.
	LowRank   Features = "lowrank"
	Edges     Features = "edges"
	MaxDegree Features = "max-degree"
	Density   Features = "density"
)

// LeaveOneOut is the Options.CV that holds out each row, or each group, in turn.
const LeaveOneOut = split.CVLeaveOneOut

// DefaultMaxK is the largest k of the curve when Options.MaxK is 0.
const DefaultMaxK = 25

// Options configures a search. The zero value selects the defaults.
type Options struct {
	// Metric defaults to SelectDefaultMetric, but to DTW for unreduced series of unequal length.
	Metric neighbors.Metric
	Window int
	// MaxK is the largest k of the curve.
	MaxK int
	// K retains enough neighbors for Curve.OutcomeAt(K), which matters when it exceeds MaxK.
	K int
	preprocess.Config
	Task Task
	// Dims is the number of principal components; for graphs see Features. Zero means no reduction.
	Dims int
	// ShouldClampDims lowers a dimension count that exceeds the data, which is otherwise an error.
	ShouldClampDims bool
	Features        Features
	Adjacency       dataset.AdjacencyOptions

	// These select the split, as in split.Options.
	Seed                uint64
	TestSize            float64
	CV                  int
	TrainRows, TestRows int
	NoShuffle           bool
	AllowCopies         bool
	IsTestRequired      bool
	// SplitSource, if set, is split in place of the data set, so that several representations of
	// the same rows get one split. It must have the same rows and labels, in the test part too.
	SplitSource *dataset.Dataset

	// NoSuggest skips the training-side search that suggests k. SearchResult.SuggestK adds it later.
	NoSuggest bool
}

// ValidateForKind returns an error if o has a setting that is invalid, or that does not apply to samples of that kind.
func (o Options) ValidateForKind(kind dataset.Kind) error {
	for _, count := range []struct {
		option diagnostic.Option
		value  int
	}{{diagnostic.K, o.K}, {diagnostic.MaxK, o.MaxK}, {diagnostic.Dims, o.Dims}, {diagnostic.Window, o.Window}} {
		if count.value < 0 {
			return diagnostic.ForOption(count.option, "must not be negative, but is %d", count.value)
		}
	}
	for _, graphOption := range []struct {
		option diagnostic.Option
		isSet  bool
	}{{diagnostic.Features, o.Features != ""}, {diagnostic.Edges, o.Adjacency.Edges != ""}, {diagnostic.Triangle, o.Adjacency.Triangle != ""}} {
		if graphOption.isSet && kind != dataset.Graphs {
			return diagnostic.ForOption(graphOption.option, "applies only to graphs, but the kind of the data is %s", kind)
		}
	}
	return o.Validate(kind)
}

// Weights selects the weight of each neighbor's vote.
type Weights string

// The weightings. The zero value means Uniform.
const (
	Uniform Weights = "uniform"
	// Distance is 1/distance. If any neighbors are at distance 0, only they vote.
	Distance Weights = "distance"
)

// Ties selects the class that wins a tied vote.
type Ties string

// The tie rules. The zero value means Nearest.
const (
	// Nearest selects the tied class that has the nearest neighbor.
	Nearest Ties = "nearest"
	// Lowest selects the tied class that sorts first, as scikit-learn does.
	Lowest Ties = "lowest"
)

// Vote is the rule that turns neighbors into predictions, and predictions into a score. Changing
// it needs no new search.
type Vote struct {
	Weights Weights
	Ties    Ties
	Scoring Scoring
}

// Validate returns an error if v has a setting that does not apply to task.
func (v Vote) Validate(task Task) error {
	if v.Ties != "" && task == Regress {
		return diagnostic.ForOption(diagnostic.Ties, "applies only to classification, but the task is %s", task)
	}
	if v.Scoring != "" && task == Regress {
		return diagnostic.ForOption(diagnostic.Scoring, "applies only to classification, but the task is %s", task)
	}
	return nil
}

// Setup records the resolved settings of a result.
type Setup struct {
	Task   Task
	Label  string
	Metric neighbors.Metric
	Window int
	// Features is empty except for graphs.
	Features Features
	// Dims is the number of dimensions used, out of the FeatureCount that preprocessing keeps.
	Dims, FeatureCount int

	Split split.Kind
	// FoldCount is 0 without cross-validation.
	FoldCount int
	// Under cross-validation TrainRows counts the rows of all folds, and TestRows the scored ones.
	TrainRows, TestRows int
	// Group is the name of the group column, or is empty.
	Group string

	preprocess.FeatureSteps
	Standardized bool
	// ScaleReason is preprocess.ScaleChoice.Reason.
	ScaleReason string
	// Imputed reports that missing cells were replaced by the mean of the training rows.
	Imputed bool

	// MaxK is the largest k of the curve, and LargestK the largest that the training rows allow.
	MaxK, LargestK int
	Diagnostics    diagnostic.List
}

// CountSearchedPairs estimates the pairs of a query and a training row in a search that suggests k.
func (s Setup) CountSearchedPairs() float64 {
	return float64(s.TestRows+min(s.TrainRows, maxTuningQueries)) * float64(s.TrainRows)
}

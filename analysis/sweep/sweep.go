// Package sweep scores a k-nearest-neighbor model for every k at each of several dimension
// counts, and suggests the smallest sufficient dimension count.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

// Options configures a sweep. The zero value selects the defaults.
type Options struct {
	// KNN configures each search. Its Dims and NoSuggest are ignored, and its K, if set,
	// replaces the suggested k.
	KNN  knn.Options
	Vote knn.Vote
	// Dims lists the dimension counts. Empty selects a range from 1 to the feature count that
	// includes the elbows.
	Dims []int
}

// Result is a complete sweep or a snapshot of a running one. It is immutable.
type Result struct {
	// Grid is for the data set's features, or for graphs the feature set that the options name.
	Grid
	// FeatureSetResults has, for graphs, a grid for each feature set from the smallest to the
	// largest. Grid is one of them.
	FeatureSetResults []Grid
}

// Run sweeps set. onSnapshot, which may be nil, is called whenever a curve is updated.
func Run(ctx context.Context, set *dataset.Dataset, options Options, onSnapshot func(*Result)) (*Result, error) {
	if options.KNN.Metric == neighbors.DTW {
		return nil, diagnostic.ForOption(diagnostic.Metric, "dtw compares whole series, so it has no dimensions to sweep: choose another metric")
	}
	if len(options.Dims) > 0 && slices.Min(options.Dims) < 1 {
		return nil, diagnostic.ForOption(diagnostic.Dims, "must be at least 1, not %d", slices.Min(options.Dims))
	}
	options.KNN.Metric = cmp.Or(options.KNN.Metric, knn.SelectDefaultMetric(set))
	options.KNN.MaxK = max(cmp.Or(options.KNN.MaxK, knn.DefaultMaxK), options.KNN.K)
	options.KNN.Dims = 0
	if set.Kind == dataset.Graphs {
		return sweepFeatureSets(ctx, set, options, onSnapshot)
	}
	var onGridSnapshot func(Grid)
	if onSnapshot != nil {
		onGridSnapshot = func(grid Grid) { onSnapshot(&Result{Grid: grid}) }
	}
	grid, err := computeGrid(ctx, set, options, onGridSnapshot)
	if err != nil {
		return nil, err
	}
	return &Result{Grid: grid}, nil
}

// sweepFeatureSets computes a grid for each graph feature set, starting with the requested one.
func sweepFeatureSets(ctx context.Context, set *dataset.Dataset, options Options, onSnapshot func(*Result)) (*Result, error) {
	featureSets := []knn.Features{knn.Edges, knn.MaxDegree, knn.Density, knn.Spectrum, knn.LowRank, knn.Adjacency}
	requested := slices.Index(featureSets, options.KNN.Features)
	if requested < 0 {
		requested = slices.Index(featureSets, knn.Adjacency)
	}
	grids := make([]Grid, len(featureSets))
	order := []int{requested}
	for i, features := range featureSets {
		grids[i].Features, grids[i].Scoring = features, options.Vote.Scoring
		if i != requested {
			order = append(order, i)
		}
	}
	takeSnapshot := func() *Result { return &Result{Grid: grids[requested], FeatureSetResults: slices.Clone(grids)} }
	for step, i := range order {
		var onGridSnapshot func(Grid)
		if onSnapshot != nil {
			onGridSnapshot = func(grid Grid) {
				grids[i] = grid
				onSnapshot(takeSnapshot())
			}
		}
		options.KNN.Features = featureSets[i]
		// The requested feature set is first. The others use as many dimensions as they have.
		options.KNN.ShouldClampDims = options.KNN.ShouldClampDims || step > 0
		stepCtx := work.WithItemRange(ctx, string(featureSets[i]), step, step+1, len(order))
		grid, err := computeGrid(stepCtx, set, options, onGridSnapshot)
		_, isInapplicable := errors.AsType[*knn.FeatureError](err)
		switch {
		case isInapplicable && i != requested:
			grids[i] = Grid{Features: featureSets[i], SkipError: err}
		case err != nil:
			return nil, err
		default:
			grids[i] = grid
		}
	}
	return takeSnapshot(), nil
}

// Score returns the sweep rescored under vote, without a new search.
func (r *Result) Score(vote knn.Vote) *Result {
	rescored := &Result{Grid: r.withVote(vote)}
	for _, grid := range r.FeatureSetResults {
		rescored.FeatureSetResults = append(rescored.FeatureSetResults, grid.withVote(vote))
	}
	return rescored
}

// SizeBytes estimates the memory of the result, excluding its data set.
func (r *Result) SizeBytes() int {
	grids := r.FeatureSetResults
	if grids == nil {
		grids = []Grid{r.Grid}
	}
	size := 0
	for _, grid := range grids {
		for _, curve := range grid.allCurves {
			if curve != nil {
				size += curve.Result.SizeBytes()
			}
		}
	}
	return size
}

// Package tune selects the metric, the scaling, the vote weights and k together. One search for
// each metric and scaling scores every weighting and every k. Only training rows select.
package tune

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// Options configures Run. KNN.Metric, KNN.Scale, KNN.K and Vote.Weights each fix their axis of
// the grid, unless they have the zero value.
type Options struct {
	KNN  knn.Options
	Vote knn.Vote
}

// Setting is one point of the grid.
type Setting struct {
	Metric  neighbors.Metric
	Scale   preprocess.ScaleMode
	Weights knn.Weights
	K       int
}

// Trial is a Setting with its scores.
type Trial struct {
	Setting
	// TrainingScore, by leave-one-out on the training rows, selects the best Trial.
	TrainingScore float64
	// HeldOut is the score on the scored rows. It selects nothing.
	HeldOut knn.Score
	// Curve has every k of the same metric, scaling and weights.
	Curve *knn.Curve
}

// Result is a complete grid, or a snapshot of a running one. It is immutable.
type Result struct {
	// Trials are ordered by metric, scaling, weights and then k.
	Trials []Trial
	// Best is the first of Trials with the highest TrainingScore.
	Best Trial
	// Outcome scores the selection on rows that took no part in it: Best on a held-out part, and
	// under cross-validation the setting that each fold selects.
	Outcome *knn.Outcome
	// CompletedCount of SearchCount searches are in the result.
	CompletedCount, SearchCount int
	// Diagnostics has those of the grid and of the search of Best.
	Diagnostics diagnostic.List

	curves []*knn.Curve
}

// Run scores the grid. onSnapshot, which may be nil, is called after each search but the last.
func Run(ctx context.Context, data *dataset.Dataset, options Options, onSnapshot func(*Result)) (*Result, error) {
	searches := listSearches(data, options.KNN)
	var grid Result
	for i := 0; i < len(searches); i++ {
		searchOptions := searches[i]
		if i > 0 && onSnapshot != nil {
			onSnapshot(grid.withSelection())
		}
		searchCtx := work.WithSubtask(ctx, i, len(searches))
		search, err := knn.Search(searchCtx, data, searchOptions, nil)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			// The first search resolves the row and dimension counts, which determine the cost.
			searches, grid.Diagnostics = omitSlowSearches(searches, data, search.Setup)
			grid.SearchCount = len(searches)
		}
		if err := grid.addSearch(ctx, search.WithFixedK(options.KNN.K), searchOptions.Scale, options); err != nil {
			return nil, err
		}
	}
	return grid.withSelection(), nil
}

// addSearch scores search under each weighting, and appends the curves and the trials.
func (r *Result) addSearch(ctx context.Context, search *knn.SearchResult, scale preprocess.ScaleMode, options Options) error {
	weightings := listWeights(options.Vote.Weights)
	curves := make([]*knn.Curve, len(weightings))
	err := work.ParallelFor(ctx, len(curves), func(_ context.Context, _, i int) error {
		vote := options.Vote
		vote.Weights = weightings[i]
		curves[i] = search.Score(vote)
		return nil
	})
	if err != nil {
		return err
	}
	for _, curve := range curves {
		for _, point := range curve.Points {
			if options.KNN.K == 0 || point.K == options.KNN.K {
				setting := Setting{Metric: search.Metric, Scale: scale, Weights: curve.Vote.Weights, K: point.K}
				r.Trials = append(r.Trials, Trial{Setting: setting, TrainingScore: point.TrainingScore, HeldOut: point.Score, Curve: curve})
			}
		}
	}
	r.curves = append(r.curves, curves...)
	r.CompletedCount++
	return nil
}

// withSelection returns a copy of r with Best and Outcome set.
func (r *Result) withSelection() *Result {
	result := *r
	var selectedIndex int
	selectedIndex, result.Outcome = knn.SelectBestCurve(r.curves)
	selected := r.curves[selectedIndex]
	result.Best = r.Trials[slices.IndexFunc(r.Trials, func(trial Trial) bool { return trial.Curve == selected && trial.K == selected.SuggestedK })]
	result.Diagnostics.Add(selected.Result.Diagnostics...)
	return &result
}

// IsComplete reports whether every search is in r.
func (r *Result) IsComplete() bool { return r.CompletedCount == r.SearchCount }

// RunPermutationTest repeats the whole selection on count permutations of the labels.
func (r *Result) RunPermutationTest(ctx context.Context, count int) (*knn.PermutationTest, error) {
	return knn.RunPermutationTest(ctx, r.curves, knn.PermutationOptions{Count: count, Rule: knn.SelectBest})
}

// SizeBytes estimates the memory of r, excluding its data set.
func (r *Result) SizeBytes() int { return r.CompletedCount * r.Best.Curve.Result.SizeBytes() }

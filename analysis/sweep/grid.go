package sweep

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/work"
)

// Grid holds the score of every k at every dimension count, for one feature set.
type Grid struct {
	// Setup describes the search without dimension reduction.
	knn.Setup
	// DimCounts lists the dimension counts, ascending. FeatureCount among them means no reduction.
	DimCounts []int
	// Curves has an entry for each of DimCounts, which is nil until its first rows are scored.
	Curves []*knn.Curve
	Elbows []int
	// Suggested is nil until the grid is complete.
	Suggested *Suggestion
	// TunedScores has, for each of DimCounts, the score when k is selected without the scored
	// rows. It is set together with Suggested.
	TunedScores []knn.Score
	// Scoring is that of every curve, and PermutationTest is set by Result.WithPermutationTest.
	Scoring         knn.Scoring
	PermutationTest *knn.PermutationTest
	// SkipError is set in Result.FeatureSetResults if the feature set does not apply to the
	// graphs. The grid is then empty.
	SkipError error

	// allCurves is Curves, followed by the curve at FeatureCount if DimCounts lacks it.
	allCurves []*knn.Curve
}

// Suggestion is the smallest dimension count whose best k is, on the training rows, within one
// standard error of the best cell.
type Suggestion struct {
	Dims, K int
	// Score is the score of the suggested cell, and Full that of the best k, FullK, without
	// reduction. Under cross-validation both are Nested: each fold selects without its own rows.
	Score, Full knn.Score
	FullK       int
	Nested      bool
	// Recall compares the neighbors at Dims with those without reduction.
	Recall knn.NeighborRecall
}

// The fractions of a grid's progress at which its first two stages end.
const (
	evaluatorProgress = 0.05
	elbowProgress     = 0.1
)

// computeGrid sweeps one feature set. onSnapshot may be nil.
func computeGrid(ctx context.Context, set *dataset.Dataset, options Options, onSnapshot func(Grid)) (Grid, error) {
	evaluator, err := knn.NewEvaluator(work.WithProgressRange(ctx, "", 0, evaluatorProgress), set, options.KNN)
	if err != nil {
		return Grid{}, err
	}
	for _, dims := range options.Dims {
		if err := evaluator.ValidateDims(dims); err != nil {
			return Grid{}, err
		}
	}
	grid := Grid{Setup: evaluator.Setup(), Scoring: options.Vote.Scoring}
	grid.Dims = grid.FeatureCount
	grid.Elbows, err = evaluator.Elbows(work.WithProgressRange(ctx, "finding the elbows", evaluatorProgress, elbowProgress))
	if err != nil {
		return Grid{}, err
	}
	grid.DimCounts = selectDimCounts(options.Dims, grid.Elbows, evaluator.ClampDims)
	searchedDims := slices.Compact(append(slices.Clone(grid.DimCounts), grid.FeatureCount))
	grid = grid.withCurves(make([]*knn.Curve, len(searchedDims)))

	var onSearchSnapshot func(int, *knn.SearchResult)
	if onSnapshot != nil {
		onSnapshot(grid)
		onSearchSnapshot = func(i int, result *knn.SearchResult) {
			curves := slices.Clone(grid.allCurves)
			curves[i] = result.Score(options.Vote)
			grid = grid.withCurves(curves)
			onSnapshot(grid)
		}
	}
	results, err := evaluator.Search(work.WithProgressRange(ctx, "", elbowProgress, 1), searchedDims, onSearchSnapshot)
	if err != nil {
		return Grid{}, err
	}
	curves := make([]*knn.Curve, len(results))
	err = work.ParallelFor(ctx, len(results), func(_ context.Context, _, i int) error {
		curves[i] = results[i].Score(options.Vote)
		return nil
	})
	return grid.withCurves(curves), err
}

// withCurves returns g with curves as allCurves, and with the suggestion if they are complete.
func (g Grid) withCurves(curves []*knn.Curve) Grid {
	g.allCurves = curves
	g.Curves = curves[:len(g.DimCounts)]
	if first := curves[0]; first != nil {
		g.FeatureSteps = first.Result.FeatureSteps
		g.Standardized = first.Result.Standardized
		g.ScaleReason = first.Result.ScaleReason
		g.Imputed = first.Result.Imputed
	}
	if slices.ContainsFunc(curves, func(curve *knn.Curve) bool { return curve == nil || curve.SuggestedK == 0 }) {
		return g
	}
	scores := make([]knn.Score, len(curves))
	var unreduced *knn.Outcome // that of the last curve
	for i, curve := range curves {
		unreduced = curve.TunedOutcome()
		scores[i] = unreduced.Score
	}
	g.TunedScores = scores[:len(g.DimCounts)]
	selected, outcome := knn.SelectCurve(g.Curves)
	g.Suggested = &Suggestion{
		Dims: g.DimCounts[selected], K: outcome.K, Score: outcome.Score,
		Full: unreduced.Score, FullK: unreduced.K, Nested: outcome.Nested,
		Recall: g.Curves[selected].Result.MeasureRecall(curves[len(curves)-1].Result),
	}
	return g
}

// withVote returns g rescored under vote.
func (g Grid) withVote(vote knn.Vote) Grid {
	g.Scoring = vote.Scoring
	if g.allCurves == nil {
		return g
	}
	curves := slices.Clone(g.allCurves)
	for i, curve := range curves {
		if curve != nil {
			curves[i] = curve.Result.Score(vote)
		}
	}
	return g.withCurves(curves)
}

// selectDimCounts returns the distinct, ascending values of clampDims for the requested dimension
// counts, or for the default ones if requested is empty. clampDims(0) is the feature count.
func selectDimCounts(requested, elbows []int, clampDims func(dims int) int) []int {
	var dimCounts []int
	insert := func(values ...int) {
		for _, dims := range values {
			dims = clampDims(dims)
			if index, found := slices.BinarySearch(dimCounts, dims); !found {
				dimCounts = slices.Insert(dimCounts, index, dims)
			}
		}
	}
	if len(requested) > 0 {
		insert(requested...)
		return dimCounts
	}
	insert(0, 1, 2, 3, 5, 10, 20, 30, 50)
	insert(elbows...)
	// Large dimension counts cost the most, and one close to an elbow adds no information.
	const minElbowRatio = 1.5
	for _, dims := range []int{100, 200} {
		isClose := func(elbow int) bool { return float64(max(elbow, dims)) < minElbowRatio*float64(min(elbow, dims)) }
		if !slices.ContainsFunc(elbows, isClose) {
			insert(dims)
		}
	}
	const minGridSize = 10
	for _, dims := range []int{15, 7, 4, 8, 6, 9} {
		if len(dimCounts) < minGridSize {
			insert(dims)
		}
	}
	return dimCounts
}

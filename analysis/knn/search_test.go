package knn

import (
	"context"
	"errors"
	"math"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

func TestDegenerateData(t *testing.T) {
	getProduct := func(row, column int) float64 { return float64(row * column) }
	newScaled := func(scale float64) *dataset.Dataset {
		return newTable(9, 3, func(row, column int) float64 { return scale * float64(row-column) }, func(row int) int { return row / 5 })
	}
	for name, set := range map[string]*dataset.Dataset{
		"two rows":          newGaussianMixture(2, 3),
		"one class":         newTable(9, 3, getProduct, func(int) int { return 4 }),
		"one row per class": newTable(9, 3, getProduct, func(row int) int { return row }),
		"zero vectors":      newScaled(0),
		"huge values":       newScaled(1e300),
		"subnormal values":  newScaled(1e-310),
		"one test row":      withTestPart(newGaussianMixture(1, 3), newGaussianMixture(1, 3)),
	} {
		for _, options := range []Options{{}, {Metric: neighbors.Cosine, MaxK: 99}, {Dims: 1}, {Scale: preprocess.ScaleStandard, CV: 2}, {Task: Regress}} {
			if set.Len() == 1 && options.CV != 0 {
				continue
			}
			result, err := Search(t.Context(), set, options, nil)
			if err != nil {
				t.Errorf("%s, %+v: %v", name, options, err)
				continue
			}
			curve := result.Score(Vote{Weights: Distance})
			for _, outcome := range []*Outcome{curve.TunedOutcome(), curve.OutcomeAt(99)} {
				hasOneTask := math.IsNaN(outcome.Accuracy) != math.IsNaN(outcome.MAE)
				if outcome.K < 1 || outcome.K > result.LargestK || outcome.Rows != result.TestRows || !hasOneTask {
					t.Errorf("%s, %+v: k = %d has the score %+v", name, options, outcome.K, outcome.Score)
				}
			}
		}
	}
}

func TestAutomaticScaling(t *testing.T) {
	random := newRandom(2)
	deviations := []float64{0.1, 0.1, 1000}
	getValue := func(row, column int) float64 { return random.NormFloat64()*deviations[column] + float64(row%2) }
	set := newTable(60, 3, getValue, func(row int) int { return row % 2 })
	set.FeatureNames = []string{"a", "b", "proline"}
	result := mustSearch(t, set, Options{})
	assertEqual(t, "Standardized", result.Standardized, true)
	assertEqual(t, "ScaleReason", result.ScaleReason, "proline would dominate")
	assertEqual(t, "Correct", result.Score(Vote{}).Points[0].Correct, 60)
}

func TestIncrementalSearchEqualsSingleSearch(t *testing.T) {
	for name, options := range map[string]Options{
		"holdout with PCA":      {TestSize: 0.5, Dims: 3},
		"folds":                 {CV: 3},
		"leave-one-out":         {CV: LeaveOneOut},
		"folds with PCA":        {CV: 3, Dims: 2},
		"limited leave-one-out": {CV: LeaveOneOut, TestRows: 150},
	} {
		t.Run(name, func(t *testing.T) {
			set := newGaussianMixture(500, 5)
			expected := mustSearch(t, set, options)

			var snapshots []*SearchResult
			var snapshotPoints [][]CurvePoint
			options.NoSuggest = true
			untuned, err := Search(work.WithThreads(t.Context(), 1), set, options, func(snapshot *SearchResult) {
				snapshots = append(snapshots, snapshot)
				snapshotPoints = append(snapshotPoints, snapshot.Score(Vote{}).Points)
			})
			if err != nil {
				t.Fatal(err)
			}
			if len(snapshots) < 2 || snapshots[0].ScoredRowCount() >= untuned.TestRows {
				t.Errorf("%d snapshots, expected a partial one and a complete one", len(snapshots))
			}
			assertEqual(t, "TunedOutcome with NoSuggest", untuned.Score(Vote{}).TunedOutcome(), nil)
			for i, snapshot := range snapshots {
				assertEqual(t, "snapshot after the search", snapshot.Score(Vote{}).Points, snapshotPoints[i])
			}

			actual, err := untuned.SuggestK(work.WithThreads(t.Context(), 3))
			if err != nil {
				t.Fatal(err)
			}
			vote := Vote{Weights: Distance}
			assertEqual(t, "Setup", actual.Setup, expected.Setup)
			assertEqual(t, "DuplicateCount", actual.DuplicateCount, expected.DuplicateCount)
			assertEqual(t, "Points", actual.Score(vote).Points, expected.Score(vote).Points)
			assertEqual(t, "TunedOutcome", actual.Score(vote).TunedOutcome(), expected.Score(vote).TunedOutcome())
		})
	}
}

func TestFirstBatchIsUnindexedOnLargeByteData(t *testing.T) {
	if testing.Short() {
		t.Skip("needs 18 MB of data")
	}
	const rowCount, columnCount = 4400, 4096
	random := newRandom(5)
	values := make([]uint8, rowCount*columnCount)
	for i := range values {
		values[i] = uint8(random.Uint32())
	}
	set := &dataset.Dataset{
		Kind:   dataset.Images,
		X:      dataset.NewMatrix(rowCount, columnCount, values),
		Labels: newLabels("y", rowCount, func(row int) int { return row % 2 }),
	}
	options := Options{CV: 5, TestRows: 60, MaxK: 3, NoSuggest: true}
	var snapshotSizes []int
	result, err := Search(t.Context(), set, options, func(snapshot *SearchResult) {
		snapshotSizes = append(snapshotSizes, snapshot.ScoredRowCount())
	})
	if err != nil {
		t.Fatal(err)
	}
	assertEqual(t, "snapshot sizes", snapshotSizes, []int{unindexedBatchSize, 60})
	assertEqual(t, "neighbors", result.scored.rows, mustSearch(t, set, options).scored.rows)
}

func TestCancellation(t *testing.T) {
	for _, options := range []Options{{}, {CV: 10, Dims: 2}} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Search(ctx, newGaussianMixture(1000, 4), options, func(*SearchResult) { cancel() })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%+v: error = %v, expected context.Canceled", options, err)
		}
		cancel()
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, benchmark := range []struct {
		name                  string
		rowCount, columnCount int
		options               Options
	}{
		{"scaled loo", 199, 13, Options{Scale: preprocess.ScaleStandard}},
		{"wide scaled loo", 100, 20_000, Options{Scale: preprocess.ScaleStandard}},
		{"wide pca loo", 100, 20_000, Options{Dims: 10}},
		{"long scaled loo", 3000, 13, Options{Scale: preprocess.ScaleStandard, CV: LeaveOneOut}},
		{"shared loo", 60_000, 4, Options{CV: LeaveOneOut}},
		{"holdout", 200_000, 8, Options{}},
	} {
		b.Run(benchmark.name, func(b *testing.B) {
			set := newGaussianMixture(benchmark.rowCount, benchmark.columnCount)
			for b.Loop() {
				mustSearch(b, set, benchmark.options).Score(Vote{}).TunedOutcome()
			}
		})
	}
}

package neighbors

import (
	"math"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/reference"
	"elbow/loaders"
)

func openDataset(tb testing.TB, name string) *dataset.Dataset {
	tb.Helper()
	data, err := loaders.Open(tb.Context(), reference.DataPath(tb, name), loaders.Options{})
	requireNoError(tb, err)
	return data
}

// countCorrectPredictions returns the number of test rows that 1-NN classifies correctly.
func countCorrectPredictions(t *testing.T, data *dataset.Dataset, metric Metric) (correct int) {
	t.Helper()
	toPoints := func(s *dataset.Dataset) Points { return Points{X: s.X, Channels: s.Shape.Channels} }
	lists := buildAndSearch(t.Context(), t, toPoints(data), toPoints(data.Test), 1, Options{Metric: metric})
	for queryIndex, label := range data.Test.Labels.ClassIndices {
		if rows, _ := lists.Neighbors(queryIndex); data.Labels.ClassIndices[rows[0]] == label {
			correct++
		}
	}
	return correct
}

func TestMNISTMatchesReference(t *testing.T) {
	data := openDataset(t, "mnist")
	expected := reference.LoadExpected[struct {
		Cosine    struct{ Correct struct{ Nearest []int } }
		Neighbors []struct {
			Query            int32     `json:"test_index"`
			Rows             []int32   `json:"train_indices"`
			SquaredDistances []float64 `json:"squared_distances"`
		} `json:"neighbours"`
	}](t, "knn-mnist.json")
	var queries []int32
	var lists [][]neighbor
	for _, entry := range expected.Neighbors {
		var list []neighbor
		for i, row := range entry.Rows {
			list = append(list, neighbor{row, math.Sqrt(entry.SquaredDistances[i])})
		}
		queries = append(queries, entry.Query)
		lists = append(lists, list)
	}
	for _, level := range kernel.Levels() {
		ctx := kernel.WithLevel(t.Context(), level)
		actual := buildAndSearch(ctx, t, Points{X: data.X}, Points{X: data.Test.X.Select(queries)}, len(lists[0]), Options{})
		requireEqualLists(t, string(level), actual, lists)
	}
	if actual := countCorrectPredictions(t, data, Cosine); actual != expected.Cosine.Correct.Nearest[0] {
		t.Errorf("cosine: %d correct, expected %d", actual, expected.Cosine.Correct.Nearest[0])
	}
}

package neighbors

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

func TestHammingDistance(t *testing.T) {
	if actual := Distance([]float64{1, 0, 7, 0.5, 3}, []float64{1, 1, 2, 0, 3}, 0, Options{Metric: Hamming}); actual != 2.5 {
		t.Errorf("got %g, expected 2.5", actual)
	}
}

func TestHammingSearchMatchesSorting(t *testing.T) {
	valueSets := [][]float64{{0, 1}, {0, 0.5, 1}, {0, 1, 2, 5}}
	reference.CheckProperty(t, func(t *rapid.T) {
		random := work.NewRandom(rapid.Uint64().Draw(t, "seed"), "hamming")
		cols, k := rapid.IntRange(1, 150).Draw(t, "cols"), rapid.IntRange(1, 8).Draw(t, "k")
		generate := func(rows int) Points {
			choices, values := rapid.SampledFrom(valueSets).Draw(t, "values"), make([]float64, rows*cols)
			for i := range values {
				values[i] = choices[random.IntN(len(choices))]
			}
			return Points{X: dataset.NewMatrix(rows, cols, values), Groups: dataset.IndexRange(0, rows)}
		}
		rows, queries, options := generate(60), generate(7), Options{Metric: Hamming}
		index, err := NewIndex(t.Context(), rows, options)
		if err != nil {
			t.Fatal(err)
		}
		lists, err := index.Search(t.Context(), queries, k)
		if err != nil {
			t.Fatal(err)
		}
		for query := range lists.Len() {
			distances := make([]float64, rows.X.Rows())
			for row := range distances {
				distances[row] = Distance(queries.X.Row(query, make([]float64, cols)), rows.X.Row(row, make([]float64, cols)), 0, options)
			}
			expected := slices.Delete(dataset.IndexRange(0, len(distances)), query, query+1)
			slices.SortStableFunc(expected, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
			if actual, actualDistances := lists.Neighbors(query); !slices.Equal(actual, expected[:k]) || !slices.Equal(actualDistances, dataset.Gather(distances, actual)) {
				t.Fatalf("query %d: got %v at %v, expected %v", query, actual, actualDistances, expected[:k])
			}
		}
	})
}

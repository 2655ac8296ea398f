package spectrum

import (
	"math"
	"testing"

	"elbow/analysis/dataset"
)

func TestMedianSimilarityAlignsNodesByID(t *testing.T) {
	for _, isDirected := range []bool{false, true} {
		// The edges ab, ac and bc have the medians 2, 0 and 1.
		graphs := []*dataset.Graph{
			dataset.NewGraphFromDense([]string{"a", "b", "c"}, isDirected, []float64{0, 2, 0, 0, 0, 1, 0, 0, 0}),
			dataset.NewGraphFromDense([]string{"a", "b", "c"}, isDirected, []float64{0, 3, 4, 0, 0, 0, 0, 0, 0}),
			dataset.NewGraphFromDense([]string{"b", "c"}, isDirected, []float64{0, 5, 0, 0}),
		}
		results := make([]Graph, len(graphs))
		if err := setMedianSimilarities(t.Context(), results, graphs, dataset.AdjacencyOptions{}); err != nil {
			t.Fatal(err)
		}
		for i, expected := range []float64{1, 6 / (5 * math.Sqrt(5)), 1 / math.Sqrt(5)} {
			if actual := *results[i].MedianSimilarity; math.Abs(actual-expected) > 1e-12 {
				t.Errorf("directed %t, graph %d: similarity = %g, expected %g", isDirected, i, actual, expected)
			}
		}
	}
}

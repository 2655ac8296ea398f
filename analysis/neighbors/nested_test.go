package neighbors

import (
	"context"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

func TestNestedIndexEqualsBruteForce(t *testing.T) {
	const rowCount, cols, queryCount, k = minAutotuneRows + 200, 40, 100, 7
	random := work.NewRandom(1, "nested")
	values := make([]float64, rowCount*cols)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	copy(values[cols:2*cols], values) // a duplicate
	values[2*cols+30] = 1e30          // too large to quantize, but only in the last layer
	x := dataset.NewMatrix(rowCount, cols, values)
	groups := make([]int32, rowCount)
	for row := range groups {
		groups[row] = int32(row % 1000)
	}
	var layers, queries []Points
	for _, width := range []int{9, 18, cols} {
		layer := Points{X: x.TruncateColumns(width), Groups: groups}
		layers = append(layers, layer)
		queries = append(queries, Points{X: layer.X.Select(dataset.IndexRange(0, queryCount)), Groups: groups[:queryCount]})
	}
	identity := func(_ context.Context, x dataset.Matrix) (dataset.Matrix, error) { return x, nil }
	index, err := NewNestedIndex(t.Context(), layers, identity)
	if err != nil || index == nil {
		t.Fatalf("index %v, error %v", index, err)
	}
	actual, err := index.Search(t.Context(), queries, k)
	if err != nil {
		t.Fatal(err)
	}
	for i, layer := range layers {
		bruteForce, err := NewIndex(t.Context(), layer, Options{BruteForce: true})
		if err != nil {
			t.Fatal(err)
		}
		expected, err := bruteForce.Search(t.Context(), queries[i], k)
		if err != nil {
			t.Fatal(err)
		}
		for query := range queryCount {
			actualRows, actualDistances := actual[i].Neighbors(query)
			expectedRows, expectedDistances := expected.Neighbors(query)
			if !slices.Equal(actualRows, expectedRows) || !slices.Equal(actualDistances, expectedDistances) {
				t.Fatalf("layer %d, query %d: rows %v at %v, expected %v at %v", i, query, actualRows, actualDistances, expectedRows, expectedDistances)
			}
		}
	}
}

package knn

import (
	"slices"
	"testing"
)

func TestNestedSearchEqualsSeparateSearches(t *testing.T) {
	if testing.Short() {
		t.Skip("the rows are too many for the race detector")
	}
	const featureCount = 48
	set := newGaussianMixture(minNestedRows*3/2, featureCount)
	evaluator, err := NewEvaluator(t.Context(), set, Options{TestRows: 500})
	if err != nil {
		t.Fatal(err)
	}
	dimCounts := []int{2, minNestedDims, 30, featureCount}
	var snapshotOrder []int
	results, err := evaluator.Search(t.Context(), dimCounts, func(i int, _ *SearchResult) { snapshotOrder = append(snapshotOrder, i) })
	if err != nil {
		t.Fatal(err)
	}
	if slices.IsSorted(snapshotOrder) {
		t.Fatalf("the snapshots are in the order %v, so the searches were separate", snapshotOrder)
	}
	for i, dims := range dimCounts {
		expected, err := evaluator.Search(t.Context(), []int{dims}, nil)
		if err != nil {
			t.Fatal(err)
		}
		assertEqual(t, "neighbors of scored rows", results[i].scored.rows, expected[0].scored.rows)
		assertEqual(t, "neighbors of training rows", results[i].tuning.allRows.rows, expected[0].tuning.allRows.rows)
	}
}

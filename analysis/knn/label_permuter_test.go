package knn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"elbow/analysis/dataset"
)

func TestShuffleIntoIsUniform(t *testing.T) {
	const orderCount, expectedCount, tolerance = 24, 1000, 130
	random := rand.NewPCG(1, 2)
	indices := dataset.IndexRange(0, 4)
	counts := map[[4]int32]int{}
	for range orderCount * expectedCount {
		var order [4]int32
		shuffleInto(random, order[:], indices, indices)
		counts[order]++
	}
	assertEqual(t, "order count", len(counts), orderCount)
	for order, count := range counts {
		if count < expectedCount-tolerance || count > expectedCount+tolerance {
			t.Errorf("%v occurs %d times, expected about %d", order, count, expectedCount)
		}
	}
}

func TestLabelsMoveByGroupWithinFolds(t *testing.T) {
	groupIDs := []int32{0, 1, 0, 1, 1, 2, 3, 3, 4}
	foldIndices := []int32{0, 0, 0, 0, 0, 1, 1, 1, 0}
	classes := []int32{0, 1, 0, 1, 1, 2, 3, 3, 4}
	// The last row is in no fold.
	permuter := newLabelPermuter(classes, dataset.IndexRange(0, 8), groupIDs, foldIndices, 2)
	random := rand.NewPCG(1, 2)
	var actual [][]int32
	for range 50 {
		permuted := slices.Clone(classes)
		permuter.permuteLabels(random, permuted)
		actual = append(actual, permuted)
	}
	slices.SortFunc(actual, slices.Compare)
	assertEqual(t, "distinct permutations", slices.CompactFunc(actual, slices.Equal), [][]int32{
		{0, 1, 0, 1, 1, 2, 3, 3, 4}, {0, 1, 0, 1, 1, 3, 2, 2, 4}, {1, 0, 1, 0, 0, 2, 3, 3, 4}, {1, 0, 1, 0, 0, 3, 2, 2, 4},
	})
}

package neighbors

import (
	"testing"
)

// With few columns, the leading coordinates suffice to sort the rows of most distributions.
func TestSortedRowsMatchNaiveSearch(t *testing.T) {
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		const rowCount, queryCount, k = minSortedRows + 70, 15, 5
		cols := []int{9, 33}[len(dist.name)%2]
		rows := Points{X: generate(dist, 1, rowCount, cols), Groups: makeIndexRange(rowCount)}
		queries := Points{X: rows.X.Select(makeIndexRange(queryCount)), Groups: makeIndexRange(queryCount)}
		for i := range queryCount {
			queries.Hints = append(queries.Hints, makeIndexRange(i))
		}
		for _, options := range []Options{{Metric: Euclidean}, {Metric: Cosine}} {
			requireEqualLists(t, string(options.Metric), buildAndSearch(t.Context(), t, rows, queries, k, options), searchNaively(rows, queries, k, options))
		}
	})
}

func TestLowRankRowsAreSortedIntoBlocks(t *testing.T) {
	rows := Points{X: generateMatrix[float32](findDistribution("rank-2"), 1, minSortedRows, 40)}
	queries := Points{X: generateMatrix[float32](findDistribution("rank-2"), 2, 20, 40)}
	requireExactSearch(t, rows, queries, 3, Options{})

	index, err := NewIndex(t.Context(), rows, Options{})
	requireNoError(t, err)
	boxes := index.method.(clusteredFilter).filters[0].boxes
	if len(boxes) == 0 {
		t.Fatal("the rows are not sorted")
	}
	var origin leadingPoint
	skippedCount := 0
	for i := range boxes {
		if boxes[i].isBeyond(&origin, 0) {
			skippedCount++
		}
	}
	if skippedCount < len(boxes)/3 {
		t.Errorf("a query at the origin skips %d of %d blocks, expected at least a third", skippedCount, len(boxes))
	}
}

package knn

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// Up to these sizes, sorting the rows costs little beside a search.
const (
	maxSortedRows   = maxTuningQueries
	maxSortedValues = 1 << 21
)

// ComputeTieOrder returns a seeded random permutation of the rows of x, whose classes are labels.
// A neighbors.Index ranks equidistant rows by index, so indexing x.Select(order) breaks distance
// ties independently of the file order and of the label.
//
// The rows of a small matrix are sorted by content before the shuffle, so x.Select(order) is
// then identical for every permutation of the rows, and not only identically distributed.
func ComputeTieOrder(ctx context.Context, x dataset.Matrix, labels []int32, seed uint64) ([]int32, error) {
	order := dataset.IndexRange(0, x.Rows())
	if x.Rows() <= maxSortedRows && x.Rows()*x.Cols() <= maxSortedValues {
		comparator := new(rowComparator)
		slices.SortFunc(order, func(a, b int32) int {
			return cmp.Or(comparator.compareRows(x, int(a), x, int(b)), cmp.Compare(labels[a], labels[b]))
		})
	}
	return order, work.Shuffle(ctx, work.NewRandom(seed, "tie order"), order)
}

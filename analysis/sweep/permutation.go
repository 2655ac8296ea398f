package sweep

import (
	"context"

	"elbow/analysis/knn"
)

// WithPermutationTest returns r with the PermutationTest of its suggestion, in which each of count
// permutations repeats the selection of the dimension count and of k. r must be complete.
func (r *Result) WithPermutationTest(ctx context.Context, count int) (tested *Result, err error) {
	tested = new(*r)
	tested.PermutationTest, err = knn.RunPermutationTest(ctx, r.Curves, knn.PermutationOptions{Count: count, Rule: knn.SelectSimplest})
	return tested, err
}

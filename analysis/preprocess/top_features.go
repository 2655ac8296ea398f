package preprocess

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
)

// selectTopFeatures returns the count columns of x with the largest variance, in ascending order.
// Among equal variances, earlier columns are selected.
func selectTopFeatures(ctx context.Context, x dataset.Matrix, count int) ([]int32, error) {
	moments, err := computeColumnMoments(ctx, x)
	if err != nil {
		return nil, err
	}
	// Rounding to 30 bits makes equal variances tie, although the order of summation, and so the
	// rounding error, differs between columns and between sparse and dense storage.
	const significantBits = 30
	deviations := moments.deviations
	for column, deviation := range deviations {
		fraction, exponent := math.Frexp(deviation)
		deviations[column] = math.Ldexp(math.Round(fraction*(1<<significantBits)), exponent-significantBits)
	}
	columns := dataset.IndexRange(0, x.Cols())
	slices.SortFunc(columns, func(a, b int32) int { return cmp.Or(cmp.Compare(deviations[b], deviations[a]), cmp.Compare(a, b)) })
	columns = slices.Clone(columns[:count])
	slices.Sort(columns)
	return columns, nil
}

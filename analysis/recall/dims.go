package recall

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// The limits of the default dimension counts. Up to maxEmbeddingCols columns, they end at the column count.
const (
	maxEmbeddingCols = 4096
	maxWideDims      = 1024
	// Above maxDenseSize rows and columns, the components come from an iteration whose cost grows
	// with the square of their count.
	maxDenseSize, maxIteratedDims = 5000, 256
	// The components may have maxDefaultLoadings elements by default, and maxLoadings on request.
	maxDefaultLoadings, maxLoadings = 1 << 25, 1 << 28
)

// countComponents returns the number of principal components along which the rows of x can vary.
func countComponents(x dataset.Matrix) int { return min(x.Rows()-1, x.Cols()) }

// chooseMaxDims returns the largest dimension count of the table, before Options.ExtraDims.
func chooseMaxDims(x dataset.Matrix, requested []int) (int, error) {
	if len(requested) == 0 {
		return chooseDefaultMaxDims(x), nil
	}
	maxDims := slices.Max(requested)
	switch {
	case maxDims > x.Cols():
		return 0, diagnostic.ForOption(diagnostic.Dims, "must be at most %d, the number of features, not %d", x.Cols(), maxDims)
	case min(maxDims, countComponents(x))*x.Cols() > maxLoadings:
		return 0, diagnostic.ForOption(diagnostic.Dims, "is too large: %d components of %d features need too much memory", maxDims, x.Cols())
	}
	return maxDims, nil
}

func chooseDefaultMaxDims(x dataset.Matrix) int {
	if x.Cols() <= maxEmbeddingCols {
		return x.Cols()
	}
	maxDims := maxWideDims
	if min(x.Rows(), x.Cols()) > maxDenseSize {
		maxDims = maxIteratedDims
	}
	for maxDims > 1 && min(maxDims, countComponents(x))*x.Cols() > maxDefaultLoadings {
		maxDims /= 2
	}
	return maxDims
}

// listDefaultDims returns maxDims, the powers of two below it, their midpoints in the upper part of
// the range, and those of extraCounts that do not exceed it. The order is unspecified.
func listDefaultDims(maxDims int, extraCounts []int) []int {
	const (
		// The list starts at maxDims/firstRatio, but at maxFirstDims or earlier.
		firstRatio, maxFirstDims = 64, 8
		// Midpoints start at maxDims/midpointRatio.
		midpointRatio = 8
		// A count above maxFraction of maxDims saves too little to be of interest.
		maxFraction = 0.9
	)
	dimCounts := slices.DeleteFunc(append([]int{maxDims}, extraCounts...), func(dims int) bool { return dims > maxDims })
	isUseful := func(dims int) bool { return float64(dims) <= maxFraction*float64(maxDims) }
	for power := 1; isUseful(power); power *= 2 {
		if power >= min(maxDims/firstRatio, maxFirstDims) {
			dimCounts = append(dimCounts, power)
		}
		if midpoint := power + power/2; midpoint*midpointRatio >= maxDims && isUseful(midpoint) {
			dimCounts = append(dimCounts, midpoint)
		}
	}
	return dimCounts
}

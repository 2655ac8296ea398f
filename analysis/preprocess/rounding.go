package preprocess

import (
	"context"
	"math"
	"math/bits"
	"strconv"

	"elbow/analysis/dataset"
)

const (
	// maxFloat64Noise and maxFloat32Noise are the largest standard deviations, relative to the
	// mean, that are attributed to rounding. The first covers text with 15 significant digits.
	maxFloat64Noise = 1e-13
	maxFloat32Noise = 2 * 0x1p-23
	// The residue of a subtraction whose exact result is 0 has a magnitude below maxResidue and at
	// most maxResidueBits significant bits.
	maxResidue     = 1e-9
	maxResidueBits = 12
)

// variesOnlyByRounding reports whether a column of x with the given moments has a nonzero
// deviation that rounding errors explain. It depends on the values, not on their storage type.
func variesOnlyByRounding(ctx context.Context, x dataset.Matrix, column int, mean, deviation float64) bool {
	magnitude := math.Abs(mean)
	switch {
	case deviation == 0:
		return false
	case deviation <= maxFloat64Noise*magnitude:
		return true
	case deviation <= maxFloat32Noise*magnitude:
		return allCellsSatisfy(ctx, x, column, hasFloat32Precision)
	}
	return max(magnitude, deviation) < maxResidue && allCellsSatisfy(ctx, x, column, hasResidueMantissa)
}

// allCellsSatisfy reports whether predicate holds for each non-missing cell in a column of x. It
// returns false if ctx is canceled.
func allCellsSatisfy(ctx context.Context, x dataset.Matrix, column int, predicate func(value float64) bool) bool {
	cell := make([]float64, 1)
	for row := range x.Rows() {
		value := x.RowSegment(row, column, cell)[0]
		if ctx.Err() != nil || !math.IsNaN(value) && !predicate(value) {
			return false
		}
	}
	return true
}

// hasFloat32Precision reports whether value is a float32, or the shortest decimal form of one.
func hasFloat32Precision(value float64) bool {
	rounded := float64(float32(value))
	if rounded == value {
		return true
	}
	parsed, err := strconv.ParseFloat(strconv.FormatFloat(rounded, 'g', -1, 32), 64)
	return err == nil && parsed == value
}

func hasResidueMantissa(value float64) bool {
	const mantissaBits = 53
	return bits.TrailingZeros64(math.Float64bits(value)) >= mantissaBits-maxResidueBits
}

package neighbors

import (
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
)

// The explicit float64(x*y) conversions in this package prevent fused multiply-add, which the
// compiler emits on arm64 but not on amd64.

// Distance returns the distance between a and b. Every search method reproduces it bit for bit:
// sums are accumulated in float64 in column order. channels applies only to DTW, whose series have
// layout [step, channel] and may differ in length.
//
// The cosine distance is 1 if a or b is the zero vector.
func Distance(a, b []float64, channels int, options Options) float64 {
	switch options.Metric {
	case Cosine:
		return cosineDistance(a, b)
	case Manhattan:
		return manhattanDistance(a, b)
	case Hamming:
		return hammingDistance(a, b)
	case DTW:
		return dtwParams{max(channels, 1), options.Window}.distance(a, b)
	default:
		return euclideanDistance(a, b)
	}
}

// A sum of squares in this range, and the product of two such sums, is unaffected by overflow and
// underflow. A sum outside the range is recomputed on rescaled values.
const minSumOfSquares, maxSumOfSquares = 0x1p-400, 0x1p400

func isWellScaled(sumOfSquares float64) bool {
	return sumOfSquares >= minSumOfSquares && sumOfSquares <= maxSumOfSquares
}

// rescaleFactor returns the power of two to multiply the values by when sumOfSquares fails
// isWellScaled.
func selectRescaleFactor(sumOfSquares float64) float64 {
	if sumOfSquares < minSumOfSquares {
		return 0x1p600
	}
	return 0x1p-600
}

// squaredDistanceCutoff returns a sum of squares above which the distance is guaranteed to exceed
// maxDistance.
func computeSquaredCutoff(maxDistance float64) float64 {
	if sumOfSquares := maxDistance * maxDistance * (1 + 0x1p-30); sumOfSquares <= maxSumOfSquares {
		return max(sumOfSquares, minSumOfSquares)
	}
	return math.Inf(1)
}

func euclideanDistance[T kernel.Float](a []float64, b []T) float64 {
	sum := squaredDistance(a, b, 1)
	if isWellScaled(sum) {
		return math.Sqrt(sum)
	}
	scale := selectRescaleFactor(sum)
	return math.Sqrt(squaredDistance(a, b, scale)) / scale
}

func squaredDistance[T kernel.Float](a []float64, b []T, scale float64) (sum float64) {
	b = b[:len(a)]
	for j, v := range a {
		difference := (v - float64(b[j])) * scale
		sum += float64(difference * difference)
	}
	return sum
}

func manhattanDistance[T kernel.Float](a []float64, b []T) (sum float64) {
	b = b[:len(a)]
	for j, v := range a {
		sum += math.Abs(v - float64(b[j]))
	}
	return sum
}

func cosineDistance(a, b []float64) float64 {
	ab, aa, bb := computeDotProducts(a, b, 1, 1)
	if !isWellScaled(aa) || !isWellScaled(bb) {
		ab, aa, bb = computeDotProducts(a, b, kernel.UnitScale(maxAbs(a)), kernel.UnitScale(maxAbs(b)))
	}
	return cosineFromDotProducts(ab, aa, bb)
}

func maxAbs(values []float64) (magnitude float64) {
	for _, v := range values {
		if v = math.Abs(v); v > magnitude {
			magnitude = v
		}
	}
	return magnitude
}

func computeDotProducts(a, b []float64, scaleA, scaleB float64) (ab, aa, bb float64) {
	b = b[:len(a)]
	for j := range a {
		index, y := a[j]*scaleA, b[j]*scaleB
		ab, aa, bb = ab+float64(index*y), aa+float64(index*index), bb+float64(y*y)
	}
	return ab, aa, bb
}

// cosineFromDotProducts returns the cosine distance given a·b, a·a and b·b. It divides before
// taking the square root: for integer vectors the quotient is then the first rounded value, so
// equal angles tie exactly and unequal angles are never reordered.
func cosineFromDotProducts(ab, aa, bb float64) float64 {
	if aa == 0 || bb == 0 {
		return 1
	}
	return 1 - math.Copysign(math.Sqrt(min(ab*ab/(aa*bb), 1)), ab)
}

// dtwParams holds the channel count and the band radius of dynamic time warping.
type dtwParams struct{ channels, window int }

// distance returns the square root of the minimum sum of squared differences over all warping paths
// between a and b.
func (params dtwParams) distance(a, b []float64) float64 {
	sum := params.computeMinPathCost(a, b, 1)
	if isWellScaled(sum) {
		return math.Sqrt(sum)
	}
	scale := selectRescaleFactor(sum)
	return math.Sqrt(params.computeMinPathCost(a, b, scale)) / scale
}

func (params dtwParams) computeMinPathCost(a, b []float64, scale float64) float64 {
	n, m := len(a)/params.channels, len(b)/params.channels
	// Index 0 of each cost matrix row is the boundary cell, so step j of b is at index j+1.
	previousRow := slices.Repeat([]float64{math.Inf(1)}, m+1)
	currentRow := slices.Repeat([]float64{math.Inf(1)}, m+1)
	previousRow[0] = 0
	for i := range n {
		start, end := params.bandRange(i, n, m)
		currentRow[start] = math.Inf(1)
		for j := start; j < end; j++ {
			cost := squaredDistance(params.timeStep(a, i), params.timeStep(b, j), scale)
			currentRow[j+1] = cost + min(previousRow[j], previousRow[j+1], currentRow[j])
		}
		previousRow, currentRow = currentRow, previousRow
	}
	return previousRow[m]
}

func (params dtwParams) timeStep(series []float64, i int) []float64 {
	return series[i*params.channels:][:params.channels]
}

// bandRange returns the steps [start, end) of a series of length m that step i of a series of
// length n may be aligned with.
func (params dtwParams) bandRange(i, n, m int) (start, end int) {
	if params.window == 0 || params.window >= max(n, m) {
		return 0, m
	}
	return max(i-params.window-max(n-m, 0), 0), min(i+params.window+max(m-n, 0)+1, m)
}

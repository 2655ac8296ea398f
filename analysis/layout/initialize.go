package layout

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"elbow/analysis/internal/kernel"
)

// initializePositions derives the initial positions of UMAP from the first two principal components.
//
// Clusters overlap on two components, and gradient descent cannot move one through another, so it
// would leave some split. Diffusion along the edges first contracts each cluster.
func initializePositions(ctx context.Context, weights kernel.CSR[float32], components []Point, random *rand.Rand) ([]position, error) {
	const stepCount = 25
	positions := standardizePoints(components, random)
	previous := slices.Clone(positions)
	for range stepCount {
		err := forEachChunk(ctx, len(positions), func(_ context.Context, start, end int) error {
			diffusePositions(weights, positions, previous, start, end)
			return nil
		})
		if err != nil {
			return nil, err
		}
		positions, previous = previous, positions
	}
	return standardizePoints(toPoints(positions), random), nil
}

// diffusePositions performs one step of the heavy ball method on the points [start, end), toward the
// weighted mean of their neighbors. It overwrites their previous positions with the next ones.
func diffusePositions(weights kernel.CSR[float32], current, previous []position, start, end int) {
	const momentum = 0.8
	for i := start; i < end; i++ {
		targets, values := weights.Row(i)
		var sum position
		var totalWeight float32
		for j, target := range targets {
			sum.x += float32(values[j] * current[target].x)
			sum.y += float32(values[j] * current[target].y)
			totalWeight += values[j]
		}
		previous[i] = position{
			x: sum.x/totalWeight + float32(momentum*(current[i].x-previous[i].x)),
			y: sum.y/totalWeight + float32(momentum*(current[i].y-previous[i].y)),
		}
	}
}

// standardizePoints centers points, scales each axis to a fixed mean magnitude, clamps outliers, and
// adds noise that separates equal points. It rounds first, so that rounding errors in points have no effect.
func standardizePoints(points []Point, random *rand.Rand) []position {
	const meanMagnitude, maxMagnitude, resolution = 3, 12, 16
	positions := make([]position, len(points))
	pointCount := float64(len(points))
	standardizeAxis := func(axis int, store func(i int, coordinate float32)) {
		var mean, magnitude float64
		for _, point := range points {
			mean += point[axis] / pointCount
		}
		for _, point := range points {
			magnitude += math.Abs(point[axis]-mean) / pointCount
		}
		for i, point := range points {
			coordinate := (point[axis] - mean) / max(magnitude, math.SmallestNonzeroFloat64) * meanMagnitude
			gridIndex := math.Round(max(-maxMagnitude, min(coordinate, maxMagnitude)) * resolution)
			store(i, float32((gridIndex+random.Float64())/resolution))
		}
	}
	standardizeAxis(0, func(i int, x float32) { positions[i].x = x })
	standardizeAxis(1, func(i int, y float32) { positions[i].y = y })
	return positions
}

func toPoints(positions []position) []Point {
	points := make([]Point, len(positions))
	for i, current := range positions {
		points[i] = Point{float64(current.x), float64(current.y)}
	}
	return points
}

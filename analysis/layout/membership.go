package layout

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// chunkSize is the number of rows in one task of a parallel loop.
const chunkSize = 512

// forEachChunk calls task in parallel on consecutive ranges [start, end) that cover [0, count).
func forEachChunk(ctx context.Context, count int, task func(ctx context.Context, start, end int) error) error {
	return work.ParallelForChunks(ctx, count, chunkSize, func(ctx context.Context, _, start, end int) error {
		defer work.Yield(ctx)
		return task(ctx, start, end)
	})
}

// computeMemberships returns the weight, from 0 to 1, of each edge of graph (algorithms 2 and 3 of the paper).
func computeMemberships(ctx context.Context, graph *neighborGraph) (kernel.CSR[float32], error) {
	queryCount := graph.countQueries()
	weights := kernel.CSR[float32]{Cols: queryCount, Offsets: make([]int, queryCount+1), Indices: graph.rows, Values: make([]float32, len(graph.rows))}
	return weights, forEachChunk(ctx, queryCount, func(_ context.Context, start, end int) error {
		for query := start; query < end; query++ {
			weights.Offsets[query+1] = (query + 1) * graph.k
			_, distances := graph.getNeighbors(query)
			calibrateWeights(weights.Values[query*graph.k:][:graph.k], distances)
		}
		return nil
	})
}

// calibrateWeights sets weights[i] = exp(-max(0, distances[i] - ρ) / σ), where ρ is the smallest
// positive distance, and σ makes the weights sum to log2 of the size of the neighborhood, which includes its center.
func calibrateWeights(weights []float32, distances []float64) {
	const maxIterations, tolerance = 32, 1e-4
	nearest := distances[max(0, slices.IndexFunc(distances, func(distance float64) bool { return distance > 0 }))]
	spread := distances[len(distances)-1] - nearest
	target := math.Log2(float64(len(distances) + 1))
	// The sum is convex and decreasing in rate = spread / σ, so Newton's method converges from 0.
	rate := 0.0
	for range maxIterations {
		var sum, slope float64
		for i, distance := range distances {
			weight := 1.0
			if distance > nearest {
				excess := (distance - nearest) / spread
				weight = math.Exp(-rate * excess)
				slope += float64(excess * weight)
			}
			weights[i] = float32(weight)
			sum += weight
		}
		if sum-target < tolerance || slope < tolerance*tolerance {
			return
		}
		rate += (sum - target) / slope
	}
}

// symmetrize returns the fuzzy union of directed and its transpose: a + b - ab for each pair of weights.
func symmetrize(directed kernel.CSR[float32]) kernel.CSR[float32] {
	transposed := directed.Transpose()
	capacity := 2 * len(directed.Indices)
	union := kernel.CSR[float32]{
		Cols: directed.Cols, Offsets: make([]int, 1, directed.Rows()+1), Indices: make([]int32, 0, capacity), Values: make([]float32, 0, capacity),
	}
	for row := range directed.Rows() {
		targets, weights := directed.Row(row)
		start := len(union.Indices)
		union.Indices, union.Values = append(union.Indices, targets...), append(union.Values, weights...)
		sources, reverseWeights := transposed.Row(row)
		for i, source := range sources {
			if index := slices.Index(targets, source); index >= 0 {
				union.Values[start+index] += float32(reverseWeights[i] * (1 - weights[index]))
			} else {
				union.Indices, union.Values = append(union.Indices, source), append(union.Values, reverseWeights[i])
			}
		}
		union.Offsets = append(union.Offsets, len(union.Indices))
	}
	return union
}

package layout

import (
	"context"
	"math/rand/v2"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

const (
	// negativeSampleCount is the number of random points that repel a point for each sampled edge.
	negativeSampleCount = 5
	// repulsionWeight is γ of LargeVis, which umap-learn calls repulsion_strength and sets to 1. A
	// larger value spreads each cluster, so that the layout preserves more neighbors.
	repulsionWeight = 3
	// The repulsion rises from initialRepulsionShare of its weight during warmUpShare of the epochs,
	// because clusters slide past each other only while they are compact.
	initialRepulsionShare, warmUpShare = 0.2, 0.25
	// rateScale is the sampling rate of an edge that is sampled in every epoch.
	rateScale = 1 << 15
)

// position is a Point in the precision of the optimizer. The explicit float32(x*y) conversions in
// this file prevent fused multiply-add, which the compiler emits only on some CPUs.
type position struct{ x, y float32 }

// edge attracts a point to the point at target, in rate of every rateScale epochs.
type edge struct {
	target int32
	rate   uint16
	// phase accumulates rate. The edge is sampled when it wraps around rateScale.
	phase uint16
}

// optimizer minimizes UMAP's cross entropy by stochastic gradient descent (algorithm 5 of the
// paper). In an epoch each point moves only itself, and reads the other points as they were before
// the epoch, so the result is independent of the order of the points and of the thread count.
type optimizer struct {
	// The edges of point i are edges[offsets[i]:offsets[i+1]].
	offsets               []int
	edges                 []edge
	attraction, repulsion *gradientTable
	random                *rand.Rand
	positions, next       []position
	// shuffled is positions in the order of permutation, so that any range of it is a random sample.
	shuffled    []position
	permutation []int
}

func newOptimizer(weights kernel.CSR[float32], initial []position, minDistance float64, random *rand.Rand) *optimizer {
	curve := fitSimilarityCurve(minDistance)
	o := &optimizer{
		offsets: weights.Offsets, edges: make([]edge, len(weights.Indices)),
		attraction: curve.tabulateAttraction(), repulsion: curve.tabulateRepulsion(),
		random: random, permutation: random.Perm(len(initial)),
		positions: initial, next: make([]position, len(initial)), shuffled: make([]position, len(initial)+negativeSampleCount),
	}
	for i, weight := range weights.Values {
		o.edges[i] = edge{target: weights.Indices[i], rate: uint16(weight * rateScale), phase: uint16(random.IntN(rateScale))}
	}
	return o
}

// countEpochs follows umap-learn.
func countEpochs(pointCount int) int {
	const maxSmallPointCount, smallEpochCount, largeEpochCount = 10_000, 500, 200
	if pointCount <= maxSmallPointCount {
		return smallEpochCount
	}
	return largeEpochCount
}

// learningRates are the factors of the two kinds of gradient in one epoch.
type learningRates struct{ attraction, repulsion float32 }

// computeRates returns the rates at progress, from 0 to 1. They decay quadratically, where the
// paper's decay linearly, which leaves more epochs for the order within a cluster.
func computeRates(progress float64) learningRates {
	rate, warmUp := (1-progress)*(1-progress), min(1, progress/warmUpShare)
	repulsionShare := initialRepulsionShare + float64((1-initialRepulsionShare)*warmUp*warmUp)
	// The paper moves both ends of an edge, and lists each edge in both directions, hence the factor 2.
	return learningRates{attraction: float32(2 * rate), repulsion: float32(repulsionWeight * repulsionShare * rate)}
}

// run optimizes the positions, and calls afterEpoch after each epoch.
func (o *optimizer) run(ctx context.Context, afterEpoch func()) error {
	epochCount := countEpochs(len(o.positions))
	for epoch := range epochCount {
		progress := float64(epoch) / float64(epochCount)
		rates := computeRates(progress)
		for i := range o.shuffled {
			o.shuffled[i] = o.positions[o.permutation[i%len(o.permutation)]]
		}
		epochSeed := o.random.Uint64()
		err := forEachChunk(ctx, len(o.positions), func(_ context.Context, start, end int) error {
			o.movePoints(start, end, rates, epochSeed)
			return nil
		})
		if err != nil {
			return err
		}
		o.positions, o.next = o.next, o.positions
		work.ReportProgress(ctx, progress)
		afterEpoch()
	}
	return nil
}

// movePoints sets next[start:end] to the positions after one epoch.
func (o *optimizer) movePoints(start, end int, rates learningRates, epochSeed uint64) {
	random := rand.NewPCG(epochSeed, uint64(start))
	pointCount := uint64(len(o.positions))
	var targets []int32
	for i := start; i < end; i++ {
		targets = sampleEdges(o.edges[o.offsets[i]:o.offsets[i+1]], targets)
		current := o.positions[i]
		state := random.Uint64()
		for _, target := range targets {
			// A step of Knuth's linear congruential generator, whose high bits select the negative samples.
			state = state*6364136223846793005 + 1442695040888963407
			negatives := o.shuffled[(state>>32)*pointCount>>32:][:negativeSampleCount]
			var repulsion position
			for _, negative := range negatives {
				gradient := computeGradient(current, negative, o.repulsion)
				repulsion = position{repulsion.x + gradient.x, repulsion.y + gradient.y}
			}
			attraction := computeGradient(current, o.positions[target], o.attraction)
			current.x += float32(rates.attraction*attraction.x) + float32(rates.repulsion*repulsion.x)
			current.y += float32(rates.attraction*attraction.y) + float32(rates.repulsion*repulsion.y)
		}
		o.next[i] = current
	}
}

// sampleEdges advances the phases of edges, and returns the targets of those that this epoch samples, in buffer.
func sampleEdges(edges []edge, buffer []int32) []int32 {
	buffer = kernel.Resize(buffer, len(edges))
	count := 0
	for i := range edges {
		phase := edges[i].phase + edges[i].rate
		edges[i].phase = phase % rateScale
		buffer[count] = edges[i].target
		count += int(phase / rateScale) // a branch here would be unpredictable
	}
	return buffer[:count]
}

func computeGradient(point, other position, table *gradientTable) position {
	x, y := point.x-other.x, point.y-other.y
	factor := table.getFactor(float32(x*x) + float32(y*y))
	return position{float32(factor * x), float32(factor * y)}
}

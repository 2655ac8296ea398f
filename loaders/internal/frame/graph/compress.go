package graph

import (
	"context"
	"math"

	"elbow/analysis/dataset"
)

// CancelCheckInterval is the number of cheap loop iterations between checks of the context.
const CancelCheckInterval = 1 << 12

// Compress returns the directed graph of the edges, with parallel edges summed and zero weights
// removed. The nodes must be sorted. It releases b.Edges.
func (b *Builder) Compress(ctx context.Context) (*dataset.Graph, error) {
	// Grouping by target and then transposing sorts each row without comparisons.
	reversed := groupByRow(b.IDs, len(b.Edges), func(visit entryVisitor) {
		for e, edge := range b.Edges {
			if e%CancelCheckInterval == 0 && ctx.Err() != nil {
				return
			}
			visit(edge.Target, edge.Source, edge.Weight)
		}
	})
	b.Edges = nil
	g := transpose(ctx, reversed)
	keptCount, e := 0, 0
	for i := range g.NodeCount() {
		for end := g.RowOffsets[i+1]; e < end; {
			target, weight := g.Targets[e], 0.0
			for ; e < end && g.Targets[e] == target; e++ {
				weight += g.Weights[e]
			}
			if weight != 0 {
				g.Targets[keptCount], g.Weights[keptCount] = target, weight
				keptCount++
			}
		}
		g.RowOffsets[i+1] = keptCount
	}
	g.Targets, g.Weights = g.Targets[:keptCount], g.Weights[:keptCount]
	return g, ctx.Err()
}

type entryVisitor func(row, target int32, weight float64)

// groupByRow is a stable counting sort of entryCount entries. It calls iterate twice.
func groupByRow(ids []string, entryCount int, iterate func(entryVisitor)) *dataset.Graph {
	offsets := make([]int, len(ids)+2)
	iterate(func(row, _ int32, _ float64) { offsets[row+2]++ })
	for i := 2; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	targets, weights := make([]int32, entryCount), make([]float64, entryCount)
	iterate(func(row, target int32, weight float64) {
		offset := offsets[row+1]
		targets[offset], weights[offset] = target, weight
		offsets[row+1] = offset + 1
	})
	return &dataset.Graph{IDs: ids, Directed: true, RowOffsets: offsets[:len(ids)+1], Targets: targets, Weights: weights}
}

// transpose reverses every arc of g. The result has no edges if ctx is canceled.
func transpose(ctx context.Context, g *dataset.Graph) *dataset.Graph {
	const rowsPerCancelCheck = 64
	transposed := groupByRow(g.IDs, len(g.Targets), func(visit entryVisitor) {
		for i := 0; i < g.NodeCount() && (i%rowsPerCancelCheck != 0 || ctx.Err() == nil); i++ {
			for e := g.RowOffsets[i]; e < g.RowOffsets[i+1]; e++ {
				visit(g.Targets[e], int32(i), g.Weights[e])
			}
		}
	})
	if ctx.Err() != nil {
		clear(transposed.RowOffsets)
	}
	return transposed
}

// Orient returns g as a directed or an undirected graph. An undirected edge becomes an arc in
// each direction, and arcs become edges as in Symmetrize. It may modify g.
func Orient(ctx context.Context, g *dataset.Graph, isDirected bool) *dataset.Graph {
	if g.Directed && !isDirected {
		g, _ = Symmetrize(ctx, g)
	}
	g.Directed = isDirected
	return g
}

// Reciprocity counts the arcs between distinct nodes by their reverse arc: absent, of equal
// weight, or of another weight.
type Reciprocity struct{ OneWay, Equal, Unequal int }

// IsSymmetric reports whether every arc has a reverse arc of equal weight.
func (r Reciprocity) IsSymmetric() bool { return r.OneWay+r.Unequal == 0 }

// Symmetrize returns the undirected graph of arcs. An arc and its reverse are one edge if their
// weights are equal, and otherwise two parallel edges, which are summed.
func Symmetrize(ctx context.Context, arcs *dataset.Graph) (*dataset.Graph, Reciprocity) {
	reversed := transpose(ctx, arcs)
	g := &dataset.Graph{
		IDs: arcs.IDs, RowOffsets: make([]int, 1, len(arcs.RowOffsets)),
		Targets: make([]int32, 0, 2*len(arcs.Targets)), Weights: make([]float64, 0, 2*len(arcs.Targets)),
	}
	var reciprocity Reciprocity
	for i := range arcs.NodeCount() {
		out, outEnd := arcs.RowOffsets[i], arcs.RowOffsets[i+1]
		in, inEnd := reversed.RowOffsets[i], reversed.RowOffsets[i+1]
		for out < outEnd || in < inEnd {
			var target int32
			var weight float64
			switch {
			case in == inEnd || out < outEnd && arcs.Targets[out] < reversed.Targets[in]:
				target, weight = arcs.Targets[out], arcs.Weights[out]
				out++
				reciprocity.OneWay++
			case out == outEnd || reversed.Targets[in] < arcs.Targets[out]:
				target, weight = reversed.Targets[in], reversed.Weights[in]
				in++
			default:
				target = arcs.Targets[out]
				weight = reciprocity.mergePair(int(target) == i, arcs.Weights[out], reversed.Weights[in])
				out++
				in++
			}
			if weight != 0 {
				g.Targets, g.Weights = append(g.Targets, target), append(g.Weights, weight)
			}
		}
		g.RowOffsets = append(g.RowOffsets, len(g.Targets))
	}
	return g, reciprocity
}

// mergePair counts an arc that has a reverse arc, and returns the weight of their edge.
func (r *Reciprocity) mergePair(isLoop bool, weight, reverseWeight float64) float64 {
	const tolerance = 1e-12 // a computed correlation matrix is symmetric only up to rounding
	switch {
	case isLoop:
		return weight
	case math.Abs(weight-reverseWeight) <= tolerance*math.Abs(weight):
		r.Equal++
		return max(weight, reverseWeight)
	}
	r.Unequal++
	return weight + reverseWeight
}

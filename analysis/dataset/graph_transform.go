package dataset

import (
	"math"
	"slices"
)

// EdgeTransform is a function that is applied to the edge weights of a graph before an analysis.
type EdgeTransform string

// The edge transforms. The zero value means EdgesWeighted.
const (
	EdgesWeighted EdgeTransform = "weighted"
	EdgesBinary   EdgeTransform = "binary"
	// EdgesLog is ln(1 + |w|) with the sign of w.
	EdgesLog EdgeTransform = "log"
	// EdgesRank is the rank of w among the m edges, divided by m + 1. Ties share their mean rank.
	EdgesRank EdgeTransform = "rank"
)

// Triangle selects the part of an adjacency matrix that is analyzed.
type Triangle string

// The triangles. The zero value means TriangleBoth.
const (
	TriangleBoth  Triangle = "both"
	TriangleUpper Triangle = "upper"
)

// AdjacencyOptions selects the matrix that represents a graph in an analysis.
type AdjacencyOptions struct {
	Edges    EdgeTransform
	Triangle Triangle
}

// Transform returns g with options applied, and does not modify g. With TriangleUpper the result
// is directed.
func (g *Graph) Transform(options AdjacencyOptions) *Graph {
	if transformWeight := g.newWeightTransform(options.Edges); transformWeight != nil {
		transformed := *g
		transformed.Weights = make([]float64, len(g.Weights))
		for edge, weight := range g.Weights {
			transformed.Weights[edge] = transformWeight(weight)
		}
		g = &transformed
	}
	if options.Triangle == TriangleUpper {
		g = g.extractUpperTriangle()
	}
	return g
}

// newWeightTransform returns the function that transform applies to a weight of g, or nil for
// the identity.
func (g *Graph) newWeightTransform(transform EdgeTransform) func(float64) float64 {
	switch transform {
	case EdgesBinary:
		return func(float64) float64 { return 1 }
	case EdgesLog:
		return func(weight float64) float64 { return math.Copysign(math.Log1p(math.Abs(weight)), weight) }
	case EdgesRank:
		edgeWeights := g.Weights
		if !g.Directed {
			edgeWeights = g.extractUpperTriangle().Weights
		}
		sorted := slices.Sorted(slices.Values(edgeWeights))
		return func(weight float64) float64 {
			lowerBound, _ := slices.BinarySearch(sorted, weight)
			upperBound, _ := slices.BinarySearch(sorted, math.Nextafter(weight, math.Inf(1)))
			return float64(lowerBound+1+upperBound) / 2 / float64(len(sorted)+1)
		}
	default:
		return nil
	}
}

// extractUpperTriangle returns the directed graph of the entries of g on or above the diagonal.
func (g *Graph) extractUpperTriangle() *Graph {
	upper := *g
	upper.Directed = true
	upper.RowOffsets = make([]int, 1, len(g.RowOffsets))
	upper.Targets, upper.Weights = nil, nil
	for i := range g.NodeCount() {
		targets, weights := g.Row(i)
		diagonal, _ := slices.BinarySearch(targets, int32(i))
		upper.Targets = append(upper.Targets, targets[diagonal:]...)
		upper.Weights = append(upper.Weights, weights[diagonal:]...)
		upper.RowOffsets = append(upper.RowOffsets, len(upper.Targets))
	}
	return &upper
}

package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/internal/linalg"
	"elbow/analysis/work"
)

// graphTolerance bounds the error of a graph's singular values, relative to the largest.
const graphTolerance = 1e-9

// compactGraph is a graph without its isolated nodes, which only add zeros to the spectrum. Its
// singular values are therefore bit-identical in every population that pads the graph.
type compactGraph struct {
	// adjacency holds the edge weights multiplied by scale.
	adjacency  linalg.Sparse
	isDirected bool
	// originalNodeCount includes the isolated nodes.
	originalNodeCount int
	// originalIndices maps each row of adjacency to its node index in the original graph.
	originalIndices []int32
	// scale is 1, unless the squared weights could overflow or underflow.
	scale float64
}

func newCompactGraph(graph *dataset.Graph) *compactGraph {
	g := &compactGraph{isDirected: graph.Directed, originalNodeCount: graph.NodeCount(), scale: 1}
	isTarget := make([]bool, graph.NodeCount())
	for _, target := range graph.Targets {
		isTarget[target] = true
	}
	compactIndices := make([]int32, graph.NodeCount())
	rowOffsets := []int{0}
	for node := range compactIndices {
		if isTarget[node] || graph.RowOffsets[node+1] > graph.RowOffsets[node] {
			compactIndices[node] = int32(len(g.originalIndices))
			g.originalIndices = append(g.originalIndices, int32(node))
			rowOffsets = append(rowOffsets, graph.RowOffsets[node+1])
		}
	}
	targets := graph.Targets
	if g.nodeCount() < g.originalNodeCount {
		targets = dataset.Gather(compactIndices, graph.Targets)
	}
	const maxSumSquares = 1e30
	weights := graph.Weights
	if sumSquares := floats.Dot(weights, weights); sumSquares > maxSumSquares || sumSquares < 1/maxSumSquares {
		g.scale = kernel.UnitScale(floats.Norm(weights, math.Inf(1)))
		weights = floats.ScaleTo(make([]float64, len(weights)), g.scale, weights)
	}
	g.adjacency = linalg.Sparse{Cols: g.nodeCount(), Offsets: rowOffsets, Indices: targets, Values: weights}
	return g
}

// nodeCount returns the number of nodes that have an edge.
func (g *compactGraph) nodeCount() int { return len(g.originalIndices) }

// computeCurve returns all singular values of the original graph, or the first leadingCount if
// nodeCount exceeds maxDenseSize.
func (g *compactGraph) computeCurve(ctx context.Context, leadingCount int) (Curve, error) {
	values, err := g.computeSignedValues(ctx, leadingCount)
	if err != nil {
		return Curve{}, err
	}
	for i, value := range values {
		values[i] = math.Abs(value) / g.scale
	}
	if len(values) == g.nodeCount() {
		values = append(values, make([]float64, g.originalNodeCount-g.nodeCount())...)
	}
	weights := g.adjacency.Values
	return newCurve(values, g.originalNodeCount, math.Sqrt(floats.Dot(weights, weights))/g.scale)
}

// computeSignedValues returns the singular values of g.adjacency, in any order and with any sign.
func (g *compactGraph) computeSignedValues(ctx context.Context, leadingCount int) ([]float64, error) {
	switch {
	case g.nodeCount() == 0:
		return nil, nil
	case g.nodeCount() > maxDenseSize:
		// A V has the leading singular values of A, without the precision loss of AᵀA.
		left, _, err := g.computeFactors(ctx, leadingCount)
		if err != nil {
			return nil, err
		}
		return linalg.SingularValues(work.WithoutProgress(ctx), left)
	case g.isDirected:
		return linalg.SingularValues(ctx, g.toDense())
	}
	eigensystem, err := g.computeEigensystem(ctx)
	if err != nil {
		return nil, err
	}
	return eigensystem.Values, nil
}

func (g *compactGraph) toDense() linalg.General {
	matrix := linalg.NewGeneral(g.nodeCount(), g.nodeCount())
	g.copyWeights(matrix.Dense)
	return matrix
}

// copyWeights writes the nonzero elements of g.adjacency to dst.
func (g *compactGraph) copyWeights(dst denseMatrix) {
	for node := range g.nodeCount() {
		row := dst.Row(node)
		start, end := g.adjacency.Offsets[node], g.adjacency.Offsets[node+1]
		weights := g.adjacency.Values[start:end]
		for edge, target := range g.adjacency.Indices[start:end] {
			row[target] = weights[edge]
		}
	}
}

// computeEigensystem decomposes A, or AᵀA for a directed graph. In both cases the eigenvectors
// are the right singular vectors of A.
func (g *compactGraph) computeEigensystem(ctx context.Context) (*linalg.Eigensystem, error) {
	matrix := linalg.NewSymmetric(g.nodeCount())
	if !g.isDirected {
		g.copyWeights(matrix.Dense)
	} else if err := accumulateGram(ctx, g.toDense().Dense, matrix.Dense); err != nil {
		return nil, err
	}
	return linalg.Decompose(ctx, matrix)
}

// computeFactors returns, as rows, the first count terms of A = Σ leftᵢ rightᵢᵀ. Each row of
// right has norm 1.
func (g *compactGraph) computeFactors(ctx context.Context, count int) (left linalg.General, right denseMatrix, err error) {
	if g.nodeCount() == 0 {
		return left, right, nil
	}
	right, err = g.computeRightVectors(ctx, count)
	if err != nil {
		return left, right, err
	}
	left, err = g.adjacency.ApplyToRows(ctx, right)
	return left, right, err
}

// computeRightVectors returns the first count right singular vectors as rows.
func (g *compactGraph) computeRightVectors(ctx context.Context, count int) (denseMatrix, error) {
	if g.nodeCount() > maxDenseSize {
		_, vectors, err := linalg.FindLeadingEigenpairs(ctx, g.adjacency.Gram(!g.isDirected), count, graphTolerance/4)
		return vectors, err
	}
	eigensystem, err := g.computeEigensystem(ctx)
	if err != nil {
		return denseMatrix{}, err
	}
	return eigensystem.Vectors(ctx, argsortByMagnitude(eigensystem.Values)[:min(count, g.nodeCount())])
}

// argsortByMagnitude returns the indices of values, which are in descending order, by descending
// absolute value. Of two values that differ only in sign, as in a bipartite graph, the positive
// one is first.
func argsortByMagnitude(values []float64) []int32 {
	indices := make([]int32, 0, len(values))
	tolerance := roundingTolerance * floats.Norm(values, math.Inf(1))
	first, last := 0, len(values)-1
	for first <= last {
		if values[first]+values[last] >= -tolerance {
			indices = append(indices, int32(first))
			first++
		} else {
			indices = append(indices, int32(last))
			last--
		}
	}
	return indices
}

package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/linalg"
	"elbow/analysis/work"
)

// GraphFactors is the singular value decomposition of a graph's adjacency matrix.
type GraphFactors struct {
	graph       *compactGraph
	left, right denseMatrix
}

// DecomposeGraph computes the factors of graph for low-rank approximations of any rank.
func DecomposeGraph(ctx context.Context, graph *dataset.Graph) (*GraphFactors, error) {
	if graph.NodeCount() > maxDenseSize {
		return nil, diagnostic.New("low-rank approximations are dense, and %s has %d nodes (at most %d)",
			graph.Name, graph.NodeCount(), maxDenseSize).WithFix(diagnostic.Features, "spectrum", "")
	}
	compact := newCompactGraph(graph)
	left, right, err := compact.computeFactors(ctx, compact.nodeCount())
	return &GraphFactors{graph: compact, left: left.Dense, right: right}, err
}

// LowRank returns the best approximation of the given rank to the adjacency matrix, as an n × n
// matrix in row-major order.
func (f *GraphFactors) LowRank(rank int) []float64 {
	nodeCount := f.graph.originalNodeCount
	approximation := make([]float64, nodeCount*nodeCount)
	rank = min(rank, f.left.Rows)
	if rank <= 0 {
		return approximation
	}
	left, right := f.left, f.right
	left.Rows, right.Rows = rank, rank
	// Multiply fails only on cancellation, and this context is never canceled.
	product, _ := linalg.Multiply(work.WithThreads(context.Background(), 1), left.T(), right)
	for i, source := range f.graph.originalIndices {
		row := approximation[int(source)*nodeCount:]
		for j, weight := range product.Row(i) {
			row[f.graph.originalIndices[j]] = weight / f.graph.scale
		}
	}
	return approximation
}

// EmbedGraph returns the adjacency spectral embedding of graph, with one row for each node. Its
// columns are the first dims left singular vectors, each multiplied by the square root of its
// singular value.
func EmbedGraph(ctx context.Context, graph *dataset.Graph, dims int) (dataset.Matrix, error) {
	dims = min(dims, graph.NodeCount())
	if dims <= 0 {
		return dataset.Matrix{}, errEmpty
	}
	compact := newCompactGraph(graph)
	left, _, err := compact.computeFactors(work.WithProgressRange(ctx, "embedding", 0, 1), dims)
	if err != nil {
		return dataset.Matrix{}, err
	}
	normalizeRowSigns(left.Dense)
	embedding := make([]float64, graph.NodeCount()*dims)
	for component := range left.Rows {
		singularValue := floats.Norm(left.Row(component), 2)
		if singularValue <= graphTolerance*floats.Norm(left.Row(0), 2) {
			break
		}
		for i, element := range left.Row(component) {
			node := int(compact.originalIndices[i])
			embedding[node*dims+component] = element / math.Sqrt(singularValue) / math.Sqrt(compact.scale)
		}
	}
	return dataset.NewMatrix(graph.NodeCount(), dims, embedding), nil
}

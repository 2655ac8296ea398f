package dataset

import (
	"context"
	"errors"
	"slices"

	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// maxAdjacencyCells limits the result of BuildAdjacencyMatrix to 2 GiB.
const maxAdjacencyCells = 1 << 28

// ErrAdjacencyTooLarge is the cause of the error for a matrix of more than maxAdjacencyCells cells.
var ErrAdjacencyTooLarge = errors.New("the adjacency matrix of these graphs exceeds the limit of 2 GiB")

// BuildAdjacencyMatrix transforms each of inputs by options and returns one row of edge weights for
// each, with nodes aligned by ID. There is a column for each pair of distinct nodes that is an edge
// in some graph; the other pairs are always zero and affect no distance. Pairs are unordered unless
// a graph is directed. The result has at least one column.
func BuildAdjacencyMatrix(ctx context.Context, inputs []*Graph, options AdjacencyOptions) (Matrix, error) {
	graphs := make([]*Graph, len(inputs))
	err := work.ParallelFor(ctx, len(graphs), func(_ context.Context, _, graphIndex int) error {
		graphs[graphIndex] = inputs[graphIndex].Transform(options)
		return nil
	})
	if err != nil {
		return Matrix{}, err
	}
	pairs := newNodePairs(graphs)
	cols := 0
	for graphIndex := range graphs {
		err := pairs.visitEdges(ctx, graphIndex, func(from int32, edges []weightedEdge) {
			cols += pairs.addEdges(from, edges)
		})
		if err != nil {
			return Matrix{}, err
		}
		if cols*len(graphs) > maxAdjacencyCells {
			return Matrix{}, newAdjacencyTooLargeError(len(graphs))
		}
	}
	firstColumn := make([]int, len(pairs.neighbors)+1)
	for from, targets := range pairs.neighbors {
		firstColumn[from+1] = firstColumn[from] + len(targets)
	}
	cols = max(cols, 1)
	values := make([]float64, len(graphs)*cols)
	for graphIndex := range graphs {
		err := pairs.visitEdges(ctx, graphIndex, func(from int32, edges []weightedEdge) {
			row := values[graphIndex*cols+firstColumn[from]:]
			for _, edge := range edges {
				column, _ := slices.BinarySearch(pairs.neighbors[from], edge.to)
				row[column] = edge.weight
			}
		})
		if err != nil {
			return Matrix{}, err
		}
	}
	return NewMatrix(len(graphs), cols, values), nil
}

func newAdjacencyTooLargeError(graphCount int) error {
	return diagnostic.New("%v (%d graphs × more than %d node pairs)", ErrAdjacencyTooLarge, graphCount, maxAdjacencyCells/graphCount).
		WithFix(diagnostic.Features, "spectrum", "").
		WithFix(diagnostic.MaxRows, "", "").
		WithCause(ErrAdjacencyTooLarge)
}

type weightedEdge struct {
	to     int32
	weight float64
}

// nodePairs assigns a global index to each node ID, and collects the union of the graphs' edges.
type nodePairs struct {
	graphs      []*Graph
	directed    bool
	nodeIndices [][]int32 // global index, by graph and local node index
	neighbors   [][]int32 // ascending global indices of the targets, by global index of the source
}

func newNodePairs(graphs []*Graph) *nodePairs {
	pairs := &nodePairs{graphs: graphs, nodeIndices: make([][]int32, len(graphs))}
	indexByID := map[string]int32{}
	for graphIndex, graph := range graphs {
		pairs.directed = pairs.directed || graph.Directed
		if graphIndex > 0 && slices.Equal(graph.IDs, graphs[graphIndex-1].IDs) {
			pairs.nodeIndices[graphIndex] = pairs.nodeIndices[graphIndex-1]
			continue
		}
		for _, id := range graph.IDs {
			if _, seen := indexByID[id]; !seen {
				indexByID[id] = int32(len(indexByID))
			}
			pairs.nodeIndices[graphIndex] = append(pairs.nodeIndices[graphIndex], indexByID[id])
		}
	}
	pairs.neighbors = make([][]int32, len(indexByID))
	return pairs
}

// visitEdges calls visit for each node of graphs[graphIndex], with global indices. It omits
// self-loops and, if no graph is directed, the edges to lower indices.
func (p *nodePairs) visitEdges(ctx context.Context, graphIndex int, visit func(from int32, edges []weightedEdge)) error {
	var edges []weightedEdge
	for i, from := range p.nodeIndices[graphIndex] {
		if err := ctx.Err(); err != nil {
			return err
		}
		edges = edges[:0]
		targets, weights := p.graphs[graphIndex].Row(i)
		for edgeIndex, j := range targets {
			if to := p.nodeIndices[graphIndex][j]; to > from || p.directed && to < from {
				edges = append(edges, weightedEdge{to, weights[edgeIndex]})
			}
		}
		visit(from, edges)
	}
	return nil
}

// addEdges adds edges to neighbors[from], and returns the number of new pairs.
func (p *nodePairs) addEdges(from int32, edges []weightedEdge) int {
	existing := p.neighbors[from]
	for _, edge := range edges {
		if _, found := slices.BinarySearch(existing, edge.to); !found {
			p.neighbors[from] = append(p.neighbors[from], edge.to)
		}
	}
	addedCount := len(p.neighbors[from]) - len(existing)
	if addedCount > 0 {
		slices.Sort(p.neighbors[from])
	}
	return addedCount
}

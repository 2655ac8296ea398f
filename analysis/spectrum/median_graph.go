package spectrum

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// minMedianGraphCount is the smallest population in which one graph cannot determine the median.
const minMedianGraphCount = 3

// alignedGraphs numbers the nodes of several graphs by their IDs.
type alignedGraphs struct {
	graphs []*dataset.Graph
	// commonNodes has the common number of each node of each graph. ownNodes is its inverse, with -1
	// for a node that a graph lacks.
	commonNodes, ownNodes [][]int32
	isSymmetric           bool
}

func alignGraphs(graphs []*dataset.Graph) alignedGraphs {
	aligned := alignedGraphs{graphs: graphs, isSymmetric: true}
	nodeByID := map[string]int32{}
	for _, graph := range graphs {
		aligned.isSymmetric = aligned.isSymmetric && !graph.Directed
		nodes := make([]int32, len(graph.IDs))
		for i, id := range graph.IDs {
			if _, found := nodeByID[id]; !found {
				nodeByID[id] = int32(len(nodeByID))
			}
			nodes[i] = nodeByID[id]
		}
		aligned.commonNodes = append(aligned.commonNodes, nodes)
	}
	for _, nodes := range aligned.commonNodes {
		inverse := slices.Repeat([]int32{-1}, len(nodeByID))
		for own, common := range nodes {
			inverse[common] = int32(own)
		}
		aligned.ownNodes = append(aligned.ownNodes, inverse)
	}
	return aligned
}

// visitRow calls visit for each edge from node in each graph. In a symmetric population it visits
// an edge only from its lower node, with a multiplicity of 2.
func (a alignedGraphs) visitRow(node int32, visit func(graphIndex int, target int32, weight, multiplicity float64)) {
	for graphIndex, graph := range a.graphs {
		own := a.ownNodes[graphIndex][node]
		if own < 0 {
			continue
		}
		targets, weights := graph.Row(int(own))
		for edge, ownTarget := range targets {
			switch target := a.commonNodes[graphIndex][ownTarget]; {
			case !a.isSymmetric || target == node:
				visit(graphIndex, target, weights[edge], 1)
			case target > node:
				visit(graphIndex, target, weights[edge], 2)
			}
		}
	}
}

// medianProducts holds inner products over some rows of the adjacency matrices.
type medianProducts struct {
	withMedian, withSelf []float64
	medianWithSelf       float64
}

// computeProducts covers the rows of every nodeStride-th node from firstNode. It holds the medians of one row at a time.
func (a alignedGraphs) computeProducts(ctx context.Context, firstNode, nodeStride int) medianProducts {
	products := medianProducts{withMedian: make([]float64, len(a.graphs)), withSelf: make([]float64, len(a.graphs))}
	nodeCount := len(a.ownNodes[0])
	weightsByTarget, medians := make([][]float64, nodeCount), make([]float64, nodeCount)
	for node := firstNode; node < nodeCount && ctx.Err() == nil; node += nodeStride {
		a.visitRow(int32(node), func(_ int, target int32, weight, _ float64) {
			weightsByTarget[target] = append(weightsByTarget[target], weight)
		})
		a.visitRow(int32(node), func(graphIndex int, target int32, weight, multiplicity float64) {
			if weights := weightsByTarget[target]; len(weights) > 0 {
				medians[target] = computePaddedMedian(weights, len(a.graphs))
				products.medianWithSelf += multiplicity * medians[target] * medians[target]
				weightsByTarget[target] = weights[:0]
			}
			products.withMedian[graphIndex] += multiplicity * weight * medians[target]
			products.withSelf[graphIndex] += multiplicity * weight * weight
		})
		work.Yield(ctx)
	}
	return products
}

// computePaddedMedian returns the median of values padded with zeros to count. It overwrites values.
func computePaddedMedian(values []float64, count int) float64 {
	if 2*len(values) < count {
		return 0
	}
	values = append(values, make([]float64, count-len(values))...)
	slices.Sort(values)
	return computeSortedMedian(values)
}

// setMedianSimilarities sets MedianSimilarity in results, which has an entry for each of inputs.
func setMedianSimilarities(ctx context.Context, results []Graph, inputs []*dataset.Graph, options dataset.AdjacencyOptions) error {
	// taskCount is fixed, so that the sums do not depend on the thread count.
	const taskCount = 16
	if len(inputs) < minMedianGraphCount {
		return nil
	}
	graphs := make([]*dataset.Graph, len(inputs))
	err := work.ParallelFor(ctx, len(graphs), func(_ context.Context, _, i int) error {
		graphs[i] = inputs[i].Transform(options)
		return nil
	})
	if err != nil {
		return err
	}
	aligned := alignGraphs(graphs)
	var partials [taskCount]medianProducts
	err = work.ParallelFor(ctx, taskCount, func(ctx context.Context, _, task int) error {
		partials[task] = aligned.computeProducts(ctx, task, taskCount)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	for i := range results {
		var withMedian, withSelf, medianWithSelf float64
		for _, partial := range partials {
			withMedian += partial.withMedian[i]
			withSelf += partial.withSelf[i]
			medianWithSelf += partial.medianWithSelf
		}
		similarity := 0.0
		if withSelf > 0 {
			similarity = withMedian / math.Sqrt(withSelf) / math.Sqrt(medianWithSelf)
		}
		if medianWithSelf > 0 && !math.IsInf(withSelf+medianWithSelf, 0) {
			results[i].MedianSimilarity = &similarity
		}
	}
	return nil
}

// dropPartialSimilarities clears MedianSimilarity in the merged r, unless one of parts has all of its
// graphs. A saved result has no edges, from which the common median could be computed.
func (r *Result) dropPartialSimilarities(parts []*Result) {
	if slices.ContainsFunc(parts, func(part *Result) bool { return part.Rows == r.Rows && part.Features == r.Features }) {
		return
	}
	for i := range r.Population.Graphs {
		r.Population.Graphs[i].MedianSimilarity = nil
	}
}

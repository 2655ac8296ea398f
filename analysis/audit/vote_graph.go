package audit

import (
	"context"
	"math"

	"elbow/analysis/work"
)

// voteGraph is the symmetric graph of the rows that vote on each other's labels, in compressed
// sparse row format. Two rows are linked if either is a neighbor of the other. The reverse
// direction matters in a sparse region beside a dense one: the nearest rows of a sparse row may
// all be in the dense region, but the rows that have it as a neighbor are its own kind.
type voteGraph struct {
	offsets []int
	voters  []int32
	weights []float32
}

// newVoteGraph gives the neighbor of rank r, from 1, a weight of 1/r in both directions.
func newVoteGraph(ctx context.Context, table *neighborTable) (*voteGraph, error) {
	rowCount := table.countRows()
	graph := &voteGraph{offsets: make([]int, rowCount+1)}
	for row := range int32(rowCount) {
		rows, _ := table.getNeighbors(row)
		graph.offsets[row+1] += len(rows)
		for _, other := range rows {
			graph.offsets[other+1]++
		}
	}
	for row := range rowCount {
		graph.offsets[row+1] += graph.offsets[row]
	}
	graph.voters, graph.weights = make([]int32, graph.offsets[rowCount]), make([]float32, graph.offsets[rowCount])
	linkCounts := make([]int, rowCount)
	addLink := func(row, voter int32, weight float32) {
		link := graph.offsets[row] + linkCounts[row]
		graph.voters[link], graph.weights[link] = voter, weight
		linkCounts[row]++
	}
	scales := computeLocalScales(table)
	var list []neighbor
	err := work.SerialFor(ctx, rowCount, func(row int) {
		list = rankByScaledDistance(list[:0], table, int32(row), scales)
		for rank, entry := range list {
			addLink(int32(row), entry.row, 1/float32(rank+1))
			addLink(entry.row, int32(row), 1/float32(rank+1))
		}
	})
	if err != nil {
		return nil, err
	}
	return graph, graph.mergeMutualLinks(ctx)
}

// computeLocalScales returns the divisor of the distances to each row. It demotes a hub: a row in
// a dense region, which is near to many rows of other classes.
func computeLocalScales(table *neighborTable) []float64 {
	const minRelativeRadius = 1e-3
	scales := table.computeRadii()
	minRadius := max(minRelativeRadius*computePositiveMedian(scales), math.SmallestNonzeroFloat64)
	for row, radius := range scales {
		scales[row] = math.Sqrt(max(radius, minRadius))
	}
	return scales
}

func rankByScaledDistance(dst []neighbor, table *neighborTable, row int32, scales []float64) []neighbor {
	rows, distances := table.getNeighbors(row)
	for rank, other := range rows {
		dst = append(dst, neighbor{other, distances[rank] / scales[other]})
	}
	sortByDistance(dst)
	return dst
}

// mergeMutualLinks replaces the two links between mutual neighbors by one with their total weight.
func (g *voteGraph) mergeMutualLinks(ctx context.Context) error {
	rowCount := len(g.offsets) - 1
	// linkEnds has 1 + the index of the latest link to each voter.
	linkEnds := make([]int, rowCount)
	readStart, linkCount := 0, 0
	return work.SerialFor(ctx, rowCount, func(row int) {
		for link := readStart; link < g.offsets[row+1]; link++ {
			voter, weight := g.voters[link], g.weights[link]
			if linkEnds[voter] > g.offsets[row] {
				g.weights[linkEnds[voter]-1] += weight
				continue
			}
			g.voters[linkCount], g.weights[linkCount] = voter, weight
			linkCount++
			linkEnds[voter] = linkCount
		}
		readStart, g.offsets[row+1] = g.offsets[row+1], linkCount
	})
}

func (g *voteGraph) getLinks(row int32) (voters []int32, weights []float32) {
	return g.voters[g.offsets[row]:g.offsets[row+1]], g.weights[g.offsets[row]:g.offsets[row+1]]
}

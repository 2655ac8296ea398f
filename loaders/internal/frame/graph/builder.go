// Package graph builds graphs from the edges and matrices that formats produce.
package graph

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/source"
)

// Edge joins two nodes, given by their indices in Builder.IDs.
type Edge struct {
	Source, Target int32
	Weight         float64
}

// Builder collects nodes by id, and edges in any order. The zero value is empty.
type Builder struct {
	IDs   []string
	Edges []Edge

	indexByName map[string]int32
	// indexByNumber holds 1 + the index of each small integer id, which avoids hashing it.
	indexByNumber    []int32
	memory           source.MemoryTracker
	trackedNodeCount int
}

// GenerateIDs returns the ids "1" to nodeCount.
func GenerateIDs(nodeCount int) []string {
	ids := make([]string, nodeCount)
	for i := range ids {
		ids[i] = strconv.Itoa(i + 1)
	}
	return ids
}

// InternNode returns the index of the node with the given id, and adds the node if it is new.
func (b *Builder) InternNode(id []byte) int32 {
	number, length := parseSmallIntPrefix(id)
	if length == len(id) && length > 0 && (id[0] > '0' || length == 1) {
		return b.InternNumberedNode(number)
	}
	index, isKnown := b.indexByName[string(id)]
	if !isKnown {
		if b.indexByName == nil {
			b.indexByName = map[string]int32{}
		}
		// Spellings that display alike, such as NFC and NFD, are one node.
		name := frame.NormalizeText(bytes.TrimRight(id, "\x00"))
		if name == string(id) {
			index = int32(len(b.IDs))
			b.IDs = append(b.IDs, name)
		} else {
			index = b.InternNode([]byte(name))
		}
		b.indexByName[string(id)] = index
	}
	return index
}

// InternNumberedNode is InternNode for an id that ParseNumericEdge returned.
func (b *Builder) InternNumberedNode(number int) int32 {
	if number >= len(b.indexByNumber) {
		b.indexByNumber = append(b.indexByNumber, make([]int32, number+1-len(b.indexByNumber))...)
	}
	if b.indexByNumber[number] == 0 {
		b.IDs = append(b.IDs, strconv.Itoa(number))
		b.indexByNumber[number] = int32(len(b.IDs))
	}
	return b.indexByNumber[number] - 1
}

// IDRange returns 1 + the largest small integer id, or 0 if there is none.
func (b *Builder) IDRange() int { return len(b.indexByNumber) }

// AddEdge appends an edge. It fails if memory runs out.
func (b *Builder) AddEdge(sourceIndex, targetIndex int32, weight float64) error {
	const minGrowth, peakBytesPerEdge, peakBytesPerNode = 256, 40, 96
	if len(b.Edges) == cap(b.Edges) {
		b.Edges = slices.Grow(b.Edges, max(minGrowth, len(b.Edges)))
	}
	b.Edges = append(b.Edges, Edge{sourceIndex, targetIndex, weight})
	newNodeCount := max(0, len(b.IDs)-b.trackedNodeCount)
	b.trackedNodeCount += newNodeCount
	return b.memory.Add(peakBytesPerEdge + peakBytesPerNode*newNodeCount)
}

// SortNodes renumbers the nodes into the natural order of their ids. Call it once, after the last InternNode.
func (b *Builder) SortNodes() {
	order := make([]int32, 0, len(b.IDs))
	if b.indexByName == nil && b.indexByNumber != nil {
		for _, entry := range b.indexByNumber {
			if entry > 0 {
				order = append(order, entry-1)
			}
		}
	} else {
		order = dataset.IndexRange(0, len(b.IDs))
		slices.SortFunc(order, func(x, y int32) int { return dataset.CompareNatural(b.IDs[x], b.IDs[y]) })
	}
	if slices.IsSorted(order) {
		return
	}
	newIndices := make([]int32, len(order))
	for newIndex, oldIndex := range order {
		newIndices[oldIndex] = int32(newIndex)
	}
	for e, edge := range b.Edges {
		b.Edges[e] = Edge{newIndices[edge.Source], newIndices[edge.Target], edge.Weight}
	}
	b.IDs = dataset.Gather(b.IDs, order)
}

// Build sorts the nodes and returns the graph. It consumes b.
func (b *Builder) Build(ctx context.Context, isDirected bool) (*dataset.Graph, error) {
	if len(b.IDs) == 0 {
		return nil, errors.New("the graph has no nodes")
	}
	b.SortNodes()
	g, err := b.Compress(ctx)
	if err != nil {
		return nil, err
	}
	return Orient(ctx, g, isDirected), ctx.Err()
}

// AreDistinctNames reports whether names can replace the ids of nodes: none is empty or repeated.
func AreDistinctNames(names []string) bool {
	isSeen := make(map[string]bool, len(names))
	for _, name := range names {
		if name == "" || isSeen[name] {
			return false
		}
		isSeen[name] = true
	}
	return true
}

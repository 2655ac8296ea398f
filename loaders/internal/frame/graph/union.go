package graph

import "elbow/analysis/dataset"

// UnifyIDs extends the graphs that have IDsImplied to the union of their ids, because an edge
// list cannot name its isolated nodes. dataset.UnionIDs keeps different atlases apart.
func UnifyIDs(graphs []*dataset.Graph) {
	var edgeLists []*dataset.Graph
	var idLists [][]string
	for _, g := range graphs {
		if g.IDsImplied {
			edgeLists = append(edgeLists, g)
			idLists = append(idLists, g.IDs)
		}
	}
	for i, ids := range dataset.UnionIDs(idLists) {
		extendIDs(edgeLists[i], ids)
	}
}

// extendIDs adds isolated nodes to g. ids must contain g.IDs as a subsequence.
func extendIDs(g *dataset.Graph, ids []string) {
	if len(ids) > g.NodeCount() {
		offsets := make([]int, 1, len(ids)+1)
		newIndices := make([]int32, 0, g.NodeCount())
		for index, id := range ids {
			if len(newIndices) < g.NodeCount() && g.IDs[len(newIndices)] == id {
				newIndices = append(newIndices, int32(index))
			}
			offsets = append(offsets, g.RowOffsets[len(newIndices)])
		}
		for e, target := range g.Targets {
			g.Targets[e] = newIndices[target]
		}
		g.RowOffsets = offsets
	}
	g.IDs = ids
}

package dataset

import (
	"cmp"
	"maps"
	"slices"
)

// ClusterByNodeCount partitions the indices of nodeCounts into populations, by ascending node
// count. It returns one population unless the counts form a few narrow, well-separated clusters.
func ClusterByNodeCount(nodeCounts []int) [][]int32 {
	const (
		// minRatioBetween is the ratio of successive sorted counts that starts a new cluster.
		minRatioBetween = 1.25
		// maxRatioWithin bounds the ratio of the largest to the smallest count in a cluster.
		maxRatioWithin = 1.5
		maxClusters    = 12
	)
	indices := IndexRange(0, len(nodeCounts))
	sorted := slices.Clone(indices)
	slices.SortStableFunc(sorted, func(a, b int32) int { return cmp.Compare(nodeCounts[a], nodeCounts[b]) })
	var clusters [][]int32
	start := 0
	for end := 1; end <= len(sorted); end++ {
		maxCount := float64(nodeCounts[sorted[end-1]])
		if end < len(sorted) && float64(nodeCounts[sorted[end]]) < minRatioBetween*maxCount {
			continue
		}
		if maxCount > maxRatioWithin*float64(nodeCounts[sorted[start]]) || len(clusters) == maxClusters {
			return [][]int32{indices}
		}
		clusters = append(clusters, slices.Sorted(slices.Values(sorted[start:end])))
		start = end
	}
	return clusters
}

// UnionIDs takes the node IDs of each edge list, in natural order. For each, it returns the union
// of the IDs in its node-count cluster, in natural order.
func UnionIDs(idsByGraph [][]string) [][]string {
	nodeCounts := make([]int, len(idsByGraph))
	for i, ids := range idsByGraph {
		nodeCounts[i] = len(ids)
	}
	unions := make([][]string, len(idsByGraph))
	var members []int32
	seen := map[string]struct{}{}
	clusters := ClusterByNodeCount(nodeCounts)
	for clusterIndex, cluster := range clusters {
		for _, i := range cluster {
			for _, id := range idsByGraph[i] {
				seen[id] = struct{}{}
			}
		}
		members = append(members, cluster...)
		union := slices.SortedFunc(maps.Keys(seen), CompareNatural)
		next := clusterIndex + 1
		if next < len(clusters) && shouldMergeCluster(union, len(cluster), idsByGraph[clusters[next][0]]) {
			continue
		}
		for _, i := range members {
			unions[i] = union
		}
		members = nil
		clear(seen)
	}
	return unions
}

// shouldMergeCluster reports whether a cluster of graphCount graphs with the given ids consists of
// sparse graphs on the nodes largerIDs. That requires a shared ID, and either fewer than
// minPopulationNodes IDs, or a single graph whose ids are not a prefix of at most half of largerIDs.
func shouldMergeCluster(ids []string, graphCount int, largerIDs []string) bool {
	const minPopulationNodes = 16
	hasSharedID := slices.ContainsFunc(ids, func(id string) bool {
		_, found := slices.BinarySearchFunc(largerIDs, id, CompareNatural)
		return found
	})
	isShortPrefix := 2*len(ids) <= len(largerIDs) && slices.Equal(ids, largerIDs[:len(ids)])
	return hasSharedID && (len(ids) < minPopulationNodes || graphCount == 1 && !isShortPrefix)
}

// ListNodeCounts returns the node count of each of graphs for ClusterByNodeCount. An empty graph counts as 1.
func ListNodeCounts(graphs []*Graph) []int {
	nodeCounts := make([]int, len(graphs))
	for i, graph := range graphs {
		nodeCounts[i] = max(1, graph.NodeCount())
	}
	return nodeCounts
}

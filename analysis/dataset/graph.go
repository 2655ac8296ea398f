package dataset

// Graph is a weighted adjacency matrix in compressed sparse row (CSR) format. The entries of row i
// are Targets[RowOffsets[i]:RowOffsets[i+1]], ascending, with their non-zero weights in Weights.
// An undirected edge is stored in both of its rows, and a self-loop once.
type Graph struct {
	// Name is the file's path relative to the population's directory, or the graph's number.
	Name string
	// IDs names the nodes, in natural order. Graphs may share the slice.
	IDs []string
	// IDsImplied marks a graph from an edge list, which cannot declare isolated nodes. In a
	// population, its IDs are the union that UnionIDs computes.
	IDsImplied bool
	Directed   bool

	RowOffsets []int
	Targets    []int32
	Weights    []float64
}

// LoadReport counts the graph files that were found, by outcome.
type LoadReport struct {
	Found     int         `json:"found"`
	Failed    int         `json:"failed"`
	WrongSize int         `json:"wrong_size"`
	TooSmall  int         `json:"too_small"`
	Remaining int         `json:"remaining"`
	Rejected  []Rejection `json:"rejected"`
}

// Rejection names an excluded graph file and the reason.
type Rejection struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// NodeCount returns the number of nodes.
func (g *Graph) NodeCount() int { return len(g.IDs) }

// Row returns the targets and the weights of the outgoing edges of node i.
func (g *Graph) Row(i int) (targets []int32, weights []float64) {
	from, to := g.RowOffsets[i], g.RowOffsets[i+1]
	return g.Targets[from:to], g.Weights[from:to]
}

// GraphStats holds the scalar statistics of a graph.
type GraphStats struct {
	EdgeCount int
	// MaxDegree ignores weights, and adds in- and out-degree in a directed graph.
	MaxDegree   int
	TotalWeight float64
}

// ComputeStats returns the statistics of g. A self-loop is one edge, and adds 2 to its node's degree.
func (g *Graph) ComputeStats() GraphStats {
	var stats GraphStats
	degree := make([]int, g.NodeCount())
	for i := range degree {
		targets, weights := g.Row(i)
		for edge, j := range targets {
			if g.Directed || int(j) >= i {
				stats.EdgeCount++
				stats.TotalWeight += weights[edge]
				degree[i]++
				degree[j]++
				stats.MaxDegree = max(stats.MaxDegree, degree[i], degree[j])
			}
		}
	}
	return stats
}

// Density returns edgeCount divided by the number of pairs of distinct nodes, or 0 without any pair.
func Density(nodeCount, edgeCount int, directed bool) float64 {
	pairCount := float64(nodeCount) * float64(nodeCount-1)
	if pairCount <= 0 {
		return 0
	}
	if !directed {
		pairCount /= 2
	}
	return float64(edgeCount) / pairCount
}

package neighbors

import "elbow/analysis/dataset"

// Points holds the rows to index, or the queries.
type Points struct {
	X dataset.Matrix
	// Channels is the number of values per time step, for DTW. Zero is equivalent to 1.
	Channels int
	// Ragged holds variable-length series. If it is not nil, DTW reads it instead of X.
	Ragged [][]float64
	// Groups holds a group ID per row. If both the indexed rows and the queries have Groups, a row
	// is never a neighbor of a query with the same group ID.
	Groups []int32
	// Hints optionally lists, for each query, the indices of k probable neighbors. It affects only
	// the running time.
	Hints [][]int32
}

// Select returns the points at indices, in that order.
func (p Points) Select(indices []int32) Points {
	p.X = p.X.Select(indices)
	p.Ragged = dataset.Gather(p.Ragged, indices)
	p.Groups = dataset.Gather(p.Groups, indices)
	p.Hints = dataset.Gather(p.Hints, indices)
	return p
}

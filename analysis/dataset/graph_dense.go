package dataset

import "math"

// NewGraphFromDense converts a finite n × n matrix in row-major order to CSR, where n is len(ids).
// If directed is false, it reads only the upper triangle and symmetrizes it.
func NewGraphFromDense(ids []string, directed bool, matrix []float64) *Graph {
	n := len(ids)
	entryCount := countEntries(n, directed, matrix)
	// The loop is branchless: it writes every value, and advances only after a non-zero one.
	// The extra element receives trailing zeros.
	targets := make([]int32, entryCount+1)
	weights := make([]float64, entryCount+1)
	rowOffsets := make([]int, n+1)
	next := 0
	for i := range n {
		for j := range n {
			index := i*n + j
			if j < i && !directed {
				index = j*n + i
			}
			value := matrix[index]
			targets[next], weights[next] = int32(j), value
			next += countNonZero(value)
		}
		rowOffsets[i+1] = next
	}
	return &Graph{IDs: ids, Directed: directed, RowOffsets: rowOffsets, Targets: targets[:next], Weights: weights[:next]}
}

// countEntries returns the number of CSR entries that NewGraphFromDense stores for matrix.
func countEntries(n int, directed bool, matrix []float64) int {
	count := 0
	for i := range n {
		firstColumn, multiplicity := 0, 1
		if !directed {
			firstColumn, multiplicity = i+1, 2
			count += countNonZero(matrix[i*n+i])
		}
		for _, value := range matrix[i*n:][firstColumn:n] {
			count += multiplicity * countNonZero(value)
		}
	}
	return count
}

// countNonZero returns 0 if value is ±0, and 1 otherwise. It is branchless, because the zeros of
// an adjacency matrix cause branch mispredictions.
func countNonZero(value float64) int {
	magnitude := math.Float64bits(value) << 1
	return int((magnitude | -magnitude) >> 63)
}

// ToDense returns the adjacency matrix of g in row-major order. It inverts NewGraphFromDense.
func (g *Graph) ToDense() []float64 {
	n := g.NodeCount()
	dense := make([]float64, n*n)
	for i := range n {
		targets, weights := g.Row(i)
		for edge, j := range targets {
			dense[i*n+int(j)] = weights[edge]
		}
	}
	return dense
}

// Package sparsetest generates sparse matrices for tests that compare sparse with dense storage.
package sparsetest

import (
	"math/rand/v2"
	"testing"

	"elbow/analysis/dataset"
)

// ConvertToCSR returns the nonzero cells of x in CSR storage.
func ConvertToCSR(tb testing.TB, x dataset.Matrix) dataset.Matrix {
	tb.Helper()
	offsets := []int{0}
	var indices []int32
	var values []float64
	row := make([]float64, x.Cols())
	for i := range x.Rows() {
		for j, value := range x.Row(i, row) {
			if value != 0 {
				indices, values = append(indices, int32(j)), append(values, value)
			}
		}
		offsets = append(offsets, len(indices))
	}
	sparse, err := dataset.NewCSRMatrix(x.Rows(), x.Cols(), offsets, indices, values)
	if err != nil {
		tb.Fatal(err)
	}
	return sparse
}

// GenerateDense returns a dense matrix in which each cell is drawValue with probability density,
// and otherwise 0.
func GenerateDense(random *rand.Rand, rows, cols int, density float64, drawValue func(random *rand.Rand) float64) dataset.Matrix {
	cells := make([]float64, rows*cols)
	for i := range cells {
		if random.Float64() < density {
			cells[i] = drawValue(random)
		}
	}
	return dataset.NewMatrix(rows, cols, cells)
}

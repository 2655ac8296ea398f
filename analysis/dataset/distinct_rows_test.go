package dataset

import (
	"math"
	"slices"
	"testing"
)

func TestFindDistinctRowsAcrossParts(t *testing.T) {
	first := NewMatrix(3, 2, []uint8{0, 1, 2, 3, 0, 1})
	for name, second := range map[string]Matrix{
		"same storage":  NewMatrix(2, 2, []uint8{4, 5, 0, 1}),
		"other storage": NewMatrix(2, 2, []float64{4, 5, math.Copysign(0, -1), 1}),
	} {
		firstRows, inverseIndices, err := FindDistinctRows(t.Context(), first, second)
		if err != nil || !slices.Equal(firstRows, []int32{0, 1, 3}) || !slices.Equal(inverseIndices, []int32{0, 1, 0, 2, 0}) {
			t.Errorf("%s: firstRows = %v, inverseIndices = %v, error = %v", name, firstRows, inverseIndices, err)
		}
	}
}

func TestFindDistinctSparseRows(t *testing.T) {
	// The rows are {0, 1}, {1, 0}, {0, 1} with a stored zero, and {0, 0}.
	sparse, err := NewCSRMatrix(4, 2, []int{0, 1, 2, 4, 4}, []int32{1, 0, 0, 1}, []float32{1, 1, 0, 1})
	if err != nil {
		t.Fatal(err)
	}
	for name, second := range map[string]Matrix{"sparse": sparse.Select([]int32{1}), "dense": NewMatrix(1, 2, []float64{1, 0})} {
		_, inverseIndices, err := FindDistinctRows(t.Context(), sparse, second)
		if expected := []int32{0, 1, 0, 2, 1}; err != nil || !slices.Equal(inverseIndices, expected) {
			t.Errorf("%s: inverseIndices = %v with error %v, expected %v", name, inverseIndices, err, expected)
		}
	}
}

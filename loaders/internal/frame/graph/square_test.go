package graph

import (
	"math"
	"reflect"
	"testing"

	"elbow/analysis/work"
)

// A matrix with names goes through the Builder edge by edge, and one without is copied by rows.
func TestCopyingRowsEqualsAddingEdges(t *testing.T) {
	random := work.NewRandom(0, "squares")
	for trial := range 300 {
		size := 1 + random.IntN(6)
		values := make([]float64, size*size)
		for index := range values {
			values[index] = float64(random.IntN(3) - 1)
			if i, j := index/size, index%size; j < i && trial%4 > 0 {
				values[index] = values[j*size+i] * []float64{1, 1 + 1e-9, 0}[trial%4-1]
			}
		}
		for _, isDirected := range []bool{false, true} {
			actual, _, err := NewSquareMatrix(size, values, nil).ToGraph(t.Context(), isDirected, false)
			expected, _, _ := NewSquareMatrix(size, values, GenerateIDs(size)).ToGraph(t.Context(), isDirected, false)
			if err != nil || !reflect.DeepEqual(actual, expected) {
				t.Fatalf("%v with isDirected %t: actual %+v and error %v, expected %+v", values, isDirected, actual, err, expected)
			}
		}
	}
}

func TestInfiniteWeightErrorCountsFromZero(t *testing.T) {
	const expected = "row 0, column 1: the weight is +Inf"
	_, _, err := NewSquareMatrix(2, []float64{0, math.Inf(1), 1, 0}, nil).ToGraph(t.Context(), true, false)
	if err == nil || err.Error() != expected {
		t.Errorf("actual error %v, expected %q", err, expected)
	}
}

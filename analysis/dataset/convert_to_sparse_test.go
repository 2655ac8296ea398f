package dataset

import (
	"math"
	"slices"
	"testing"
)

func TestConvertToSparseKeepsValues(t *testing.T) {
	scaling := &Scaling{Mean: []float64{0.1, 2, -3}, Factor: []float64{3, 0.7, 1}}
	withMissing := NewMatrix(3, 3, []float64{0, 1e-300, 0, 0, 0, 0, math.NaN(), 0, 7}).WithMissing()
	for _, testCase := range []struct {
		name               string
		x                  Matrix
		expectedEntryCount int
	}{
		{"bytes", NewMatrix(2, 3, []uint8{0, 255, 0, 1, 0, 0}), 2},
		{"selected float32 rows", NewMatrix(2, 3, []float32{0, 0.1, 0, 1, 0, -2}).Select([]int32{1, 1, 0}), 5},
		{"standardized", withMissing.Scaled(scaling), 3},
		{"imputed", withMissing.Scaled(&Scaling{Mean: scaling.Mean}), 3},
		{"empty", Matrix{}, 0},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			sparse, err := ConvertToSparse(t.Context(), testCase.x)
			if err != nil {
				t.Fatal(err)
			}
			if actual := sparse.EntryCount(); actual != testCase.expectedEntryCount {
				t.Errorf("%d entries, expected %d", actual, testCase.expectedEntryCount)
			}
			for i := range testCase.x.Rows() {
				actual, expected := sparse.Row(i, make([]float64, 3)), testCase.x.Row(i, make([]float64, 3))
				if !slices.Equal(actual, expected) {
					t.Errorf("row %d is %v, expected %v", i, actual, expected)
				}
			}
		})
	}
}

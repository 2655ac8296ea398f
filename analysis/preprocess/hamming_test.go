package preprocess

import (
	"slices"
	"testing"

	"elbow/analysis/dataset"
)

func TestHammingEncoder(t *testing.T) {
	categories := &dataset.Schema{Columns: []dataset.Column{
		{Type: dataset.TypeBoolean, FeatureCount: 1}, {Type: dataset.TypeCategorical, FirstFeature: 1, FeatureCount: 3},
	}}
	for _, test := range []struct {
		name     string
		data     dataset.Dataset
		expected []float64
	}{
		{"a category counts once", dataset.Dataset{X: dataset.NewMatrix(1, 4, []uint8{1, 0, 1, 0}), Schema: categories}, []float64{1, 0, 0.5, 0}},
		{"codes", dataset.Dataset{X: dataset.NewMatrix(1, 2, []uint8{0, 127})}, []float64{0, 127}},
		{"packed bits", dataset.Dataset{X: dataset.NewMatrix(1, 2, []uint8{3, 160})}, []float64{0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0}},
		{"signed packed bits", dataset.Dataset{X: dataset.NewMatrix(1, 2, []float32{-128, 5})}, []float64{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1}},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.data.Kind = dataset.Table
			encoder, _, err := NewHammingEncoder(t.Context(), &test.data, "")
			if err != nil {
				t.Fatal(err)
			}
			x, err := encoder.Apply(t.Context(), test.data.X)
			if err != nil {
				t.Fatal(err)
			}
			for from := range test.expected {
				if actual := x.RowSegment(0, from, make([]float64, x.Cols()-from)); !slices.Equal(actual, test.expected[from:]) {
					t.Errorf("from column %d: got %v, expected %v", from, actual, test.expected[from:])
				}
			}
		})
	}
}

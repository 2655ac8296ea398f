package dataset

import (
	"math"
	"reflect"
	"testing"
)

func TestComputeHistograms(t *testing.T) {
	nan := math.NaN()
	numeric := func(numbers ...float64) Column { return Column{Type: TypeNumeric, Stored: Values{Numbers: numbers}} }
	for _, test := range []struct {
		name     string
		column   Column
		expected Histogram
	}{
		{"equal widths", numeric(0, 0.5, 1, 3.5, 4, nan), Histogram{Counts: []int{2, 1, 0, 2}, Max: 4, BinWidth: 1}},
		{"a bin for each integer", numeric(5, 7, 7, 6), Histogram{Counts: []int{1, 1, 2}, Min: 5, Max: 7, BinWidth: 1}},
		{"constant", numeric(2.5, 2.5), Histogram{Counts: []int{2}, Min: 2.5, Max: 2.5, BinWidth: 1}},
		{"range overflows", numeric(-1.5e308, 1.5e308), Histogram{Counts: []int{1, 0, 0, 1}, Min: -1.5e308, Max: 1.5e308, BinWidth: 0.75e308}},
		{"all missing", numeric(nan, nan), Histogram{}},
		{"vector", Column{Type: TypeVector}, Histogram{}},
		{
			"most frequent categories",
			Column{Type: TypeCategorical, Stored: Values{Codes: []int32{0, 1, 2, 3, 4, 4, 4, 2, MissingCode}, Dictionary: []string{"a", "b", "c", "d", "e"}}},
			Histogram{Counts: []int{3, 2, 1, 1}, Categories: []string{"e", "c", "a", "b"}},
		},
		{
			"dates in an unknown notation",
			Column{Type: TypeDatetime, Stored: Values{Numbers: []float64{nan}, Codes: []int32{0}, Dictionary: []string{"1/2/03"}}},
			Histogram{Counts: []int{1}, Categories: []string{"1/2/03"}},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			actual, err := ComputeHistograms(t.Context(), &Dataset{Schema: &Schema{Columns: []Column{test.column}}}, 4)
			if err != nil || !reflect.DeepEqual(actual, []Histogram{test.expected}) {
				t.Errorf("histograms = %+v, %v; expected %+v", actual, err, test.expected)
			}
		})
	}
}

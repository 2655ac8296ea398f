package dataset

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSummarizeColumns(t *testing.T) {
	nan := math.NaN()
	data := &Dataset{
		Kind: Table,
		X: NewMatrix(4, 5, []float64{
			0, 1, 0, 1, 2,
			math.Copysign(0, -1), 0, 1, nan, nan,
			nan, 1, 0, 1, 2,
			2.5, 0, 0, 3, nan,
		}).WithMissing(),
		Schema: &Schema{Columns: []Column{
			{Type: TypeNumeric, FeatureCount: 1},
			{Type: TypeCategorical, FirstFeature: 1, FeatureCount: 2, Stored: Values{Codes: []int32{0, 1, 0, MissingCode}, Dictionary: []string{"a", "b", "unused"}}},
			{Type: TypeVector, FirstFeature: 3, FeatureCount: 2},
			{Type: TypeDatetime, Stored: Values{Numbers: []float64{7, 8, 9, nan}}},
			{Type: TypeEmpty},
		}},
	}
	for _, test := range []struct {
		name     string
		data     *Dataset
		expected []ColumnSummary
	}{
		{"all rows", data, []ColumnSummary{{1, 2}, {1, 2}, {2, 0}, {1, 3}, {4, 0}}},
		{"selected rows", data.Select([]int32{2, 0}), []ColumnSummary{{1, 1}, {0, 1}, {0, 0}, {0, 2}, {2, 0}}},
		{"no schema", &Dataset{}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			actual, err := SummarizeColumns(t.Context(), test.data)
			if err != nil || !slices.Equal(actual, test.expected) {
				t.Errorf("summaries = %v, %v; expected %v", actual, err, test.expected)
			}
		})
	}
}

// newNumericTable has cells drawn from valueCount values, of which one is missing.
func newNumericTable(random *rand.Rand, rowCount, columnCount, valueCount int) *Dataset {
	cells := make([]float64, rowCount*columnCount)
	for i := range cells {
		cells[i] = float64(random.IntN(valueCount)) / 1000
		if cells[i] == 0 {
			cells[i] = math.NaN()
		}
	}
	schema := &Schema{}
	for j := range columnCount {
		schema.Columns = append(schema.Columns, Column{Type: TypeNumeric, FirstFeature: j, FeatureCount: 1})
	}
	return &Dataset{Kind: Table, X: NewMatrix(rowCount, columnCount, cells).WithMissing(), Schema: schema}
}

func TestSummarizeColumnsMatchesAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, rowCount := range []int{1, 2, 3, 100, 70_000} {
		data := newNumericTable(random, rowCount, 1+random.IntN(20), 1+random.IntN(20*rowCount))
		summaries, err := SummarizeColumns(t.Context(), data)
		if err != nil {
			t.Fatal(err)
		}
		for j, actual := range summaries {
			var expected ColumnSummary
			distinct := map[float64]bool{}
			for _, number := range data.ColumnValues(j).Numbers {
				if math.IsNaN(number) {
					expected.MissingCount++
				} else {
					distinct[number] = true
				}
			}
			expected.DistinctCount = len(distinct)
			if actual != expected {
				t.Errorf("column %d of %d rows: %+v, expected %+v", j, rowCount, actual, expected)
			}
		}
	}
}

func BenchmarkSummarizeColumns(b *testing.B) {
	data := newNumericTable(rand.New(rand.NewPCG(1, 2)), 5000, 2000, 20_000)
	for b.Loop() {
		if _, err := SummarizeColumns(b.Context(), data); err != nil {
			b.Fatal(err)
		}
	}
}

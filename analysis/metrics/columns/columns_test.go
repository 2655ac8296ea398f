package columns

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

func compareOne(t *testing.T, realColumn, synthetic Column) Result {
	t.Helper()
	newTable := func(column Column) *Table { return &Table{Columns: []Column{column}, RowCount: column.Len(), Steps: 1} }
	results, err := Compare(t.Context(), newTable(realColumn), newTable(synthetic))
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func newNumeric(values ...float64) Column { return Column{Kind: Numeric, Numbers: values} }

func TestDistanceIsTheKSStatistic(t *testing.T) {
	reference.CheckProperty(t, func(r *rapid.T) {
		values := rapid.SliceOfN(rapid.Map(rapid.IntRange(-20, 20), func(n int) float64 { return float64(n) / 4 }), 1, 60)
		a, b := values.Draw(r, "real"), values.Draw(r, "synthetic")
		result := compareOne(t, newNumeric(append(slices.Clone(a), math.NaN())...), newNumeric(b...))
		expected := 0.0
		slices.Sort(a)
		slices.Sort(b)
		for _, value := range slices.Concat(a, b) {
			expected = max(expected, math.Abs(stat.CDF(value, stat.Empirical, a, nil)-stat.CDF(value, stat.Empirical, b, nil)))
		}
		if math.Abs(result.Distance-expected) > 1e-12 {
			r.Fatalf("distance %v, expected %v", result.Distance, expected)
		}
		for _, shares := range [][]float64{result.Histogram.Real, result.Histogram.Synthetic} {
			if len(shares) != len(result.Histogram.Labels) || math.Abs(dataset.Sum(shares)-1) > 1e-9 {
				r.Fatalf("histogram %+v", result.Histogram)
			}
		}
	})
}

func TestCategoriesAreListed(t *testing.T) {
	categories := []string{"a", "b", "c", "d"}
	actual := compareOne(t,
		Column{Kind: Categorical, Codes: []int32{0, 0, 1, 2, dataset.MissingCode}, Categories: categories[:3]},
		Column{Kind: Categorical, Codes: []int32{0, 1, 1, 3}, Categories: categories})
	if actual.Distance != 0.5 || actual.RealMissingRate != 0.2 || actual.Problems != nil ||
		!slices.Equal(actual.LostCategories, []string{"c"}) || !slices.Equal(actual.InventedCategories, []string{"d"}) {
		t.Errorf("result %+v", actual)
	}
}

func TestProblems(t *testing.T) {
	random := work.NewRandom(0, "columns")
	numeric := func(count int, sample func() float64) Column {
		values := make([]float64, count)
		for i := range values {
			values[i] = sample()
		}
		return newNumeric(values...)
	}
	categorical := func(count int, sample func() int) Column {
		column := Column{Kind: Categorical}
		for code := range 5000 {
			column.Categories = append(column.Categories, strconv.Itoa(code))
		}
		for range count {
			column.Codes = append(column.Codes, int32(min(sample(), 4999)))
		}
		return column
	}
	tenths := func() float64 { return float64(random.IntN(5)) / 10 }
	zipf := func() int { return int(1 / (random.Float64() + 1e-4)) }
	constant := func(value float64) func() float64 { return func() float64 { return value } }
	for _, c := range []struct {
		name                  string
		realColumn, synthetic Column
		expected              []ProblemKind
	}{
		{"float32 rounding", numeric(1000, tenths), numeric(1000, func() float64 { return float64(float32(tenths())) }), nil},
		{"constant with another last bit", numeric(1000, constant(0.3)), numeric(1000, constant(math.Nextafter(0.3, 1))), nil},
		{"another constant", numeric(1000, constant(0.3)), numeric(1000, constant(0.4)), []ProblemKind{OutOfRange, Shape}},
		{
			"a few negative values", numeric(200, random.ExpFloat64),
			newNumeric(slices.Concat(numeric(192, random.ExpFloat64).Numbers, slices.Repeat([]float64{-1}, 8))...), []ProblemKind{OutOfRange},
		},
		{"all missing", numeric(100, tenths), numeric(100, constant(math.NaN())), []ProblemKind{MissingRate}},
		{
			"rare flag is never set", numeric(10_000, func() float64 { return math.Floor(random.Float64() + 0.008) }),
			numeric(10_000, constant(0)), []ProblemKind{Shape},
		},
		{
			"clipped tail", numeric(2000, random.NormFloat64),
			numeric(2000, func() float64 { return min(random.NormFloat64(), 1.7) }), []ProblemKind{Shape},
		},
		{"small shift in many rows", numeric(200_000, random.Float64), numeric(200_000, func() float64 { return random.Float64() + 0.01 }), nil},
		{"many rare categories", categorical(2000, zipf), categorical(6000, zipf), nil},
		{"fewer rows of many rare categories", categorical(6000, zipf), categorical(300, zipf), nil},
		{
			"small changes in many categories", categorical(5000, func() int { return random.IntN(100) }),
			categorical(5000, func() int { return random.IntN(50)*2 + min(random.IntN(3), 1) }), []ProblemKind{Shape},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			problems := compareOne(t, c.realColumn, c.synthetic).Problems
			if !slices.EqualFunc(problems, c.expected, func(actual Problem, kind ProblemKind) bool { return actual.Kind == kind }) {
				t.Errorf("problems %+v, expected %v", problems, c.expected)
			}
		})
	}
}

func TestPartitionCounts(t *testing.T) {
	for _, c := range []struct {
		name     string
		counts   []float64
		maxBins  int
		expected []int
	}{
		{"equal counts", []float64{1, 1, 1, 1, 1, 1}, 3, []int{0, 0, 1, 1, 2, 2}},
		{"frequent first value", []float64{90, 1, 1, 1, 1}, 3, []int{0, 1, 1, 2, 2}},
		{"frequent middle value", []float64{1, 1, 90, 1, 1}, 3, []int{0, 0, 1, 2, 2}},
	} {
		if actual := PartitionCounts(c.counts, c.maxBins); !slices.Equal(actual, c.expected) {
			t.Errorf("%s: %v, expected %v", c.name, actual, c.expected)
		}
	}
}

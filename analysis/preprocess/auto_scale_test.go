package preprocess

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// columnSampler draws one cell of a column.
type columnSampler func(random *rand.Rand) float64

func sampleNormal(mean, deviation float64) columnSampler {
	return func(random *rand.Rand) float64 { return mean + deviation*random.NormFloat64() }
}

func sampleRounded(mean, deviation float64) columnSampler {
	return func(random *rand.Rand) float64 { return math.Abs(math.Round(mean + deviation*random.NormFloat64())) }
}

func sampleIndicator(probability float64) columnSampler {
	return func(random *rand.Rand) float64 { return distuv.Bernoulli{P: probability, Src: random}.Rand() }
}

// sampleCount draws overdispersed counts, multiplied by weight.
func sampleCount(mean, weight float64) columnSampler {
	return func(random *rand.Rand) float64 {
		return weight * distuv.Poisson{Lambda: mean * random.ExpFloat64(), Src: random}.Rand()
	}
}

// listColumns returns count samplers. The argument of newSampler is the 1-based column number.
func listColumns(count int, newSampler func(number float64) columnSampler) []columnSampler {
	columns := make([]columnSampler, count)
	for i := range columns {
		columns[i] = newSampler(float64(i + 1))
	}
	return columns
}

func repeatColumn(count int, sampler columnSampler, others ...columnSampler) []columnSampler {
	return append(slices.Repeat([]columnSampler{sampler}, count), others...)
}

func sampleTable(seed uint64, columns []columnSampler) *dataset.Dataset {
	const rowCount = 300
	random := work.NewRandom(seed, "table")
	values := make([]float64, rowCount*len(columns))
	for i := range values {
		values[i] = columns[i%len(columns)](random)
	}
	return &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, len(columns), values)}
}

func formatNames(count int, formatName func(index int) string) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = formatName(i)
	}
	return names
}

// formatWord returns a distinct name without digits for each index.
func formatWord(index int) string { return string([]rune{'a' + rune(index/26), 'a' + rune(index%26)}) }

func fitAutoScale(t *testing.T, data *dataset.Dataset) ScaleChoice {
	t.Helper()
	pipeline, summary, err := Fit(t.Context(), data, Config{})
	choice := summary.ScaleChoice
	if err != nil || (pipeline != nil) != choice.IsStandardized {
		t.Fatalf("pipeline = %v and error = %v for choice %+v", pipeline, err, choice)
	}
	return choice
}

func TestAutoScale(t *testing.T) {
	const standardized = "standardized"
	income, age := sampleRounded(50_000, 10_000), sampleRounded(45, 13)
	for _, test := range []struct {
		name    string
		columns []columnSampler
		// expectedNamed and expectedUnnamed are standardized or a reason.
		expectedNamed, expectedUnnamed string
	}{
		{"income and age", []columnSampler{income, age}, standardized, standardized},
		{"mostly large columns", repeatColumn(7, income, age), standardized, standardized},
		{"95% of the variance", []columnSampler{sampleNormal(0, 4.4), sampleNormal(0, 1)}, standardized, reasonSimilarScales},
		{
			"iris", []columnSampler{sampleNormal(5.8, 0.83), sampleNormal(3.1, 0.43), sampleNormal(3.8, 1.76), sampleNormal(1.2, 0.76)},
			reasonSimilarScales, reasonSimilarScales,
		},
		{"one column", []columnSampler{income}, reasonSimilarScales, reasonSimilarScales},
		{"constant column", repeatColumn(2, age, sampleNormal(1, 0), sampleNormal(1, 2e-16)), reasonSimilarScales, reasonSimilarScales},
		{"rare categories", repeatColumn(8, sampleIndicator(0.004), sampleIndicator(0.5)), reasonSimilarScales, reasonSimilarScales},
		{"categories and age", repeatColumn(40, sampleIndicator(0.05), age), standardized, standardized},
		{"many categories and income", repeatColumn(100, sampleIndicator(0.02), age, income), standardized, reasonWideArray},
		{"ratings and age", repeatColumn(30, sampleRounded(3, 1), sampleRounded(12, 4), age), standardized, standardized},
		{"sensors", listColumns(20, func(n float64) columnSampler { return sampleNormal(0, math.Pow(1.25, n)) }), standardized, standardized},
		{"narrow embedding", repeatColumn(31, sampleNormal(0, 1), sampleNormal(5, 20)), standardized, reasonVectors},
		{"wide embedding", repeatColumn(95, sampleNormal(0, 1), sampleNormal(5, 20)), standardized, reasonWideArray},
		{"component scores", listColumns(30, func(n float64) columnSampler { return sampleNormal(0, 1/n) }), standardized, reasonComponents},
		{"log expression", listColumns(200, func(n float64) columnSampler { return sampleNormal(8, 0.1+n/100) }), reasonSimilarScales, reasonWideArray},
		{"word counts", listColumns(300, func(n float64) columnSampler { return sampleCount(20/n, 1) }), reasonCounts, reasonWideArray},
		{"dense counts", listColumns(40, func(n float64) columnSampler { return sampleCount(3000/n, 1) }), reasonCounts, reasonCounts},
		{"weighted word counts", listColumns(300, func(n float64) columnSampler { return sampleCount(20/n, 0.37) }), reasonSparse, reasonWideArray},
	} {
		t.Run(test.name, func(t *testing.T) {
			for seed := range uint64(5) {
				data := sampleTable(seed, test.columns)
				assertOutcome := func(names []string, expected string) {
					data.FeatureNames = names
					choice := fitAutoScale(t, data)
					if choice.IsStandardized != (expected == standardized) || !choice.IsStandardized && choice.Reason != expected {
						t.Errorf("seed %d, names %.2q: choice = %+v, expected %s", seed, names[:min(2, len(names))], choice, expected)
					}
				}
				assertOutcome(formatNames(len(test.columns), formatWord), test.expectedNamed)
				assertOutcome(nil, test.expectedUnnamed)
				for _, pattern := range []string{"%d", "V%d", "emb_%d", "column %d", "4%d.5nm"} {
					assertOutcome(formatNames(len(test.columns), func(i int) string { return fmt.Sprintf(pattern, i) }), test.expectedUnnamed)
				}
			}
		})
	}
}

func TestAutoScaleDoesNotTakeOneHotColumnsForCounts(t *testing.T) {
	const categoryCount = 40
	data := sampleTable(0, repeatColumn(categoryCount, sampleIndicator(0.025), sampleCount(0.7, 1), sampleCount(3, 1), sampleRounded(45, 13)))
	data.FeatureNames = formatNames(data.X.Cols(), formatWord)
	data.Schema = &dataset.Schema{Columns: []dataset.Column{{Type: dataset.TypeCategorical, Role: dataset.RoleFeature, FeatureCount: categoryCount}}}
	if choice := fitAutoScale(t, data); !choice.IsStandardized {
		t.Errorf("choice = %+v, expected standardization", choice)
	}
}

func TestAutoScaleDependsOnKindButNotOnFormat(t *testing.T) {
	standardized := ScaleChoice{IsStandardized: true, DominantColumn: "column 1", Reason: "column 1 would dominate"}
	for _, test := range []struct {
		name     string
		modify   func(data *dataset.Dataset)
		expected ScaleChoice
	}{
		{"table", func(*dataset.Dataset) {}, standardized},
		{"list column", func(data *dataset.Dataset) { data.IsEmbedding = true }, standardized},
		{"derived features", func(data *dataset.Dataset) { data.HasCommonUnit = true }, ScaleChoice{}},
		{"series", func(data *dataset.Dataset) { data.Kind = dataset.Series }, ScaleChoice{}},
	} {
		data := sampleTable(0, []columnSampler{sampleNormal(45, 13), sampleNormal(50_000, 10_000)})
		test.modify(data)
		if actual := fitAutoScale(t, data); actual != test.expected {
			t.Errorf("%s: choice = %+v, expected %+v", test.name, actual, test.expected)
		}
	}
}

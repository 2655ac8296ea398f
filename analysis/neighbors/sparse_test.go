package neighbors

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/sparsetest"
	"elbow/analysis/work"
)

var sparseValueDistributions = map[string]func(*rand.Rand) float64{
	"binary":        func(*rand.Rand) float64 { return 1 },
	"counts":        func(random *rand.Rand) float64 { return float64(1 + random.IntN(4)) },
	"normal":        (*rand.Rand).NormFloat64,
	"large offset":  func(random *rand.Rand) float64 { return 1e9 + random.Float64()*1e-4 },
	"any magnitude": func(random *rand.Rand) float64 { return math.Ldexp(random.NormFloat64(), 500*random.IntN(5)-1000) },
}

// searchInvertedIndex searches with sparseSearch, whichever method NewIndex selects.
func searchInvertedIndex(t *testing.T, rows, queries Points, k int, metric Metric) *Lists {
	t.Helper()
	index, err := NewIndex(t.Context(), rows, Options{Metric: metric, BruteForce: true})
	requireNoError(t, err)
	index.method, err = newSparseSearch(t.Context(), rows.X, makeIndexRange(rows.X.Rows()), metric)
	requireNoError(t, err)
	lists, err := index.Search(t.Context(), queries, k)
	requireNoError(t, err)
	return lists
}

func fitStandardization(t *testing.T, x dataset.Matrix) *dataset.Scaling {
	t.Helper()
	means, factors, err := dataset.ComputeMoments(t.Context(), x)
	requireNoError(t, err)
	for j, deviation := range factors {
		factors[j] = 1 / max(deviation, 1e-3)
	}
	return &dataset.Scaling{Mean: means, Factor: factors}
}

func TestInvertedIndexEqualsDenseDistance(t *testing.T) {
	for name, drawValue := range sparseValueDistributions {
		for seed := range uint64(24) {
			random := work.NewRandom(seed, name)
			rowCount, cols, k := 1+random.IntN(120), 1+random.IntN(60), 1+random.IntN(12)
			density := []float64{0.02, 0.1, 0.5, 1}[random.IntN(4)]
			rows := Points{X: sparsetest.GenerateDense(random, rowCount, cols, density, drawValue)}
			queries := Points{X: sparsetest.GenerateDense(random, 20, cols, density, drawValue)}
			if seed%3 == 0 {
				rows.Groups = make([]int32, rowCount)
				for i := range rows.Groups {
					rows.Groups[i] = random.Int32N(4)
				}
				queries = rows
			}
			var scaling *dataset.Scaling
			if seed%2 == 0 {
				scaling = fitStandardization(t, rows.X)
			}
			sparseRows, sparseQueries := rows, queries
			sparseRows.X, sparseQueries.X = sparsetest.ConvertToCSR(t, rows.X).Scaled(scaling), sparsetest.ConvertToCSR(t, queries.X).Scaled(scaling)
			rows.X, queries.X = rows.X.Scaled(scaling), queries.X.Scaled(scaling)
			for _, metric := range listVectorMetrics() {
				description := fmt.Sprintf("%s, seed %d, %s", name, seed, metric)
				expected := searchNaively(rows, queries, k, Options{Metric: metric})
				requireEqualLists(t, description, searchInvertedIndex(t, sparseRows, sparseQueries, k, metric), expected)
				requireEqualLists(t, description+", dense queries", searchInvertedIndex(t, sparseRows, queries, k, metric), expected)
			}
		}
	}
}

func TestSparseRowsSelectTheFasterMethod(t *testing.T) {
	for _, test := range []struct {
		name              string
		cols              int
		density           float64
		usesInvertedIndex bool
	}{
		{"wide, with many duplicate rows", 400, 0.003, true},
		{"narrow", 6, 0.1, false},
		{"nearly full", 100, 0.9, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			dense := sparsetest.GenerateDense(work.NewRandom(1, test.name), 2500, test.cols, test.density, sparseValueDistributions["counts"])
			rows := Points{X: sparsetest.ConvertToCSR(t, dense), Groups: makeIndexRange(dense.Rows())}
			queries := Points{X: rows.X.Select(makeIndexRange(12)), Groups: makeIndexRange(12)}
			for _, metric := range listVectorMetrics() {
				index, err := NewIndex(t.Context(), rows, Options{Metric: metric})
				requireNoError(t, err)
				if _, actual := index.method.(*sparseSearch); actual != test.usesInvertedIndex {
					t.Errorf("%s uses the inverted index: %t, expected %t", metric, actual, test.usesInvertedIndex)
				}
				requireExactSearch(t, rows, queries, 7, Options{Metric: metric})
			}
		})
	}
}

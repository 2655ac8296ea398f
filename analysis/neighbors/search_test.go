package neighbors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

func readPoint(points Points, i int) []float64 {
	if points.Ragged != nil {
		return points.Ragged[i]
	}
	return points.X.Row(i, make([]float64, points.X.Cols()))
}

type neighbor struct {
	row      int32
	distance float64
}

// searchNaively is the reference implementation: it computes Distance for every pair and sorts.
func searchNaively(rows, queries Points, k int, options Options) [][]neighbor {
	lists := make([][]neighbor, max(queries.X.Rows(), len(queries.Ragged)))
	values := make([][]float64, max(rows.X.Rows(), len(rows.Ragged)))
	for i := range values {
		values[i] = readPoint(rows, i)
	}
	for queryIndex := range lists {
		query := readPoint(queries, queryIndex)
		for i, row := range values {
			if rows.Groups == nil || queries.Groups == nil || rows.Groups[i] != queries.Groups[queryIndex] {
				lists[queryIndex] = append(lists[queryIndex], neighbor{int32(i), Distance(query, row, rows.Channels, options)})
			}
		}
		slices.SortFunc(lists[queryIndex], func(a, b neighbor) int {
			return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.row, b.row))
		})
		lists[queryIndex] = lists[queryIndex][:min(k, len(lists[queryIndex]))]
	}
	return lists
}

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func buildAndSearch(ctx context.Context, tb testing.TB, rows, queries Points, k int, options Options) *Lists {
	tb.Helper()
	index, err := NewIndex(ctx, rows, options)
	requireNoError(tb, err)
	lists, err := index.Search(ctx, queries, k)
	requireNoError(tb, err)
	return lists
}

func requireEqualLists(t *testing.T, description string, actual *Lists, expected [][]neighbor) {
	t.Helper()
	if actual.Len() != len(expected) {
		t.Fatalf("%s: %d lists, expected %d", description, actual.Len(), len(expected))
	}
	for queryIndex := range expected {
		rows, distances := actual.Neighbors(queryIndex)
		if len(rows) != len(expected[queryIndex]) {
			t.Fatalf("%s, query %d: %d neighbors, expected %d", description, queryIndex, len(rows), len(expected[queryIndex]))
		}
		for i, expectedNeighbor := range expected[queryIndex] {
			if actualNeighbor := (neighbor{rows[i], distances[i]}); actualNeighbor != expectedNeighbor {
				t.Fatalf("%s, query %d, rank %d: actual %v, expected %v", description, queryIndex, i, actualNeighbor, expectedNeighbor)
			}
		}
	}
}

// requireExactSearch compares the search at every kernel level, each with a different thread count,
// against searchNaively.
func requireExactSearch(t *testing.T, rows, queries Points, k int, options Options) {
	t.Helper()
	expected := searchNaively(rows, queries, k, options)
	for i, level := range kernel.Levels() {
		ctx := work.WithThreads(kernel.WithLevel(t.Context(), level), 1+2*i)
		description := fmt.Sprintf("%s, %+v, %d × %d, k = %d", level, options, rows.X.Rows(), rows.X.Cols(), k)
		requireEqualLists(t, description, buildAndSearch(ctx, t, rows, queries, k, options), expected)
	}
}

func listVectorMetrics() []Metric { return []Metric{Euclidean, Cosine, Manhattan} }

func makeIndexRange(n int) []int32 {
	rowIndices := make([]int32, n)
	for i := range rowIndices {
		rowIndices[i] = int32(i)
	}
	return rowIndices
}

type matrixGenerator func(dist distribution, seed uint64, rows, cols int) dataset.Matrix

// forEachDistribution runs test on every distribution, with a generator of the matching element
// type. With -short it runs every fifth distribution.
func forEachDistribution(t *testing.T, test func(t *testing.T, dist distribution, generate matrixGenerator)) {
	t.Helper()
	runAll := func(distributions []distribution, generate matrixGenerator) {
		for i, dist := range distributions {
			if testing.Short() && i%5 != 0 {
				continue
			}
			t.Run(dist.name, func(t *testing.T) {
				t.Parallel()
				test(t, dist, generate)
			})
		}
	}
	runAll(listFloat32Distributions(), generateMatrix[float32])
	runAll(listFloat64Distributions(), generateMatrix[float64])
	runAll(listByteDistributions(), generateMatrix[uint8])
}

func TestSmallSearchMatchesNaiveSearch(t *testing.T) {
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		random := work.NewRandom(0, dist.name)
		for seed := range uint64(6) {
			n, cols := 1+random.IntN(1<<(3+seed)), 1+random.IntN(1<<random.IntN(8))
			rows, queries := Points{X: generate(dist, seed, n, cols)}, Points{X: generate(dist, seed+1, 1+random.IntN(14), cols)}
			for _, metric := range listVectorMetrics() {
				requireExactSearch(t, rows, queries, 1+random.IntN(1+n>>random.IntN(6)), Options{Metric: metric})
			}
		}
	})
}

// These sizes exercise the k-d tree, deduplication and the autotuner.
func TestLargeSearchMatchesNaiveSearch(t *testing.T) {
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		for _, size := range []struct{ rows, cols int }{{3000, 2}, {minAutotuneRows + 100, 37}} {
			rows := Points{X: generate(dist, 1, size.rows, size.cols), Groups: makeIndexRange(size.rows)}
			queries := Points{X: rows.X.Select(makeIndexRange(7)), Groups: makeIndexRange(7)}
			for _, metric := range listVectorMetrics() {
				requireExactSearch(t, rows, queries, 9, Options{Metric: metric})
			}
		}
	})
}

func TestSearchOnViewsAndMixedElementTypes(t *testing.T) {
	uniformBytes := findDistribution("uniform-bytes")
	stored := []dataset.Matrix{
		generateMatrix[uint8](uniformBytes, 1, 90, 21),
		generateMatrix[float32](uniformBytes, 2, 90, 21),
		generateMatrix[float64](uniformBytes, 3, 90, 21),
	}
	scaling := fitStandardization(t, stored[0])
	for _, metric := range append(listVectorMetrics(), DTW) {
		for _, rows := range stored {
			for _, queries := range stored {
				order, err := shuffleRowIndices(t.Context(), 90)
				requireNoError(t, err)
				rows, queries := rows.Select(order[:70]), queries.Select([]int32{5, 3, 5})
				requireExactSearch(t, Points{X: rows}, Points{X: queries}, 4, Options{Metric: metric})
				requireExactSearch(t, Points{X: rows.Scaled(scaling)}, Points{X: queries.Scaled(scaling)}, 4, Options{Metric: metric})
			}
		}
	}
}

func TestSearchExcludesQueryGroup(t *testing.T) {
	for _, dist := range []distribution{findDistribution("normal"), findDistribution("multiples")} {
		for _, cols := range []int{1, 9} {
			rows := Points{X: generateMatrix[float64](dist, 1, 2100, cols), Groups: makeIndexRange(2100)}
			for i := range rows.Groups {
				rows.Groups[i] = min(rows.Groups[i]%700, 2) // most rows are in group 2
			}
			for _, metric := range append(listVectorMetrics(), DTW) {
				requireExactSearch(t, rows, Points{X: rows.X.Select(makeIndexRange(4)), Groups: rows.Groups[:4]}, 10, Options{Metric: metric})
			}
		}
	}
}

func TestLargeColumnCountDoesNotOverflow(t *testing.T) {
	dist := findDistribution("extreme-bytes")
	rows, queries := Points{X: generateMatrix[uint8](dist, 1, 5, 140_001)}, Points{X: generateMatrix[uint8](dist, 2, 2, 140_001)}
	for _, metric := range listVectorMetrics() {
		requireExactSearch(t, rows, queries, 2, Options{Metric: metric})
	}
}

func TestSearchWhenCenteringOverflows(t *testing.T) {
	for seed := range uint64(10) {
		rows := Points{X: generateMatrix[float64](findDistribution("overflowing"), seed, 100, 1)}
		requireExactSearch(t, rows, rows, 5, Options{})
	}
}

func TestLargeK(t *testing.T) {
	rows := Points{X: generateMatrix[float32](findDistribution("normal"), 1, 3000, 2)}
	queries := Points{X: generateMatrix[float32](findDistribution("normal"), 2, 3, 2)}
	for _, metric := range listVectorMetrics() {
		for _, k := range []int{300, 1 << 40} {
			requireExactSearch(t, rows, queries, k, Options{Metric: metric})
		}
	}
}

func TestSearchWithEmptyInput(t *testing.T) {
	empty, singleRow := Points{X: dataset.NewMatrix(0, 2, []float64{})}, Points{X: dataset.NewMatrix(1, 2, []float64{1, 2})}
	for _, metric := range append(listVectorMetrics(), DTW) {
		requireExactSearch(t, empty, singleRow, 3, Options{Metric: metric})
		requireExactSearch(t, singleRow, empty, 3, Options{Metric: metric})
		requireExactSearch(t, Points{}, Points{}, 3, Options{Metric: metric})
	}
}

func TestInvalidInputReturnsError(t *testing.T) {
	twoColumns := Points{X: dataset.NewMatrix(1, 2, []float64{1, 2})}
	threeColumns := Points{X: dataset.NewMatrix(1, 3, []float64{1, 2, 3})}
	dtw := Options{Metric: DTW}
	for _, testCase := range []struct {
		name            string
		rows, queries   Points
		k               int
		options         Options
		expectedMessage string
		expectedOption  diagnostic.Option // the invalid option, or that of the first fix
	}{
		{"unknown metric", twoColumns, twoColumns, 1, Options{Metric: "jaccard"}, "jaccard", diagnostic.Metric},
		{"negative window", twoColumns, twoColumns, 1, Options{Metric: DTW, Window: -1}, "not -1", diagnostic.Window},
		{"zero k", twoColumns, twoColumns, 0, Options{}, "at least 1", diagnostic.K},
		{"column count mismatch", twoColumns, threeColumns, 1, Options{}, "3 columns", ""},
		{"missing values", twoColumns, Points{X: twoColumns.X.WithMissing()}, 1, Options{}, "missing values", diagnostic.Missing},
		{"zero columns", Points{X: dataset.NewMatrix(2, 0, []uint8{})}, twoColumns, 1, Options{}, "no feature values", diagnostic.Ignore},
		{"empty series", Points{Ragged: [][]float64{{1}, {}}}, twoColumns, 1, dtw, "no feature values", diagnostic.Ignore},
		{"indivisible series length", Points{X: threeColumns.X, Channels: 2}, twoColumns, 1, dtw, "channel count 2", diagnostic.Layout},
		{"channel count mismatch", Points{X: twoColumns.X, Channels: 2}, twoColumns, 1, dtw, "1 channels", ""},
		{"group count mismatch", Points{X: twoColumns.X, Groups: makeIndexRange(2)}, twoColumns, 1, Options{}, "group ID count 2", diagnostic.Group},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			index, err := NewIndex(t.Context(), testCase.rows, testCase.options)
			if err == nil {
				_, err = index.Search(t.Context(), testCase.queries, testCase.k)
			}
			if err == nil || !strings.Contains(err.Error(), testCase.expectedMessage) {
				t.Fatalf("error %v, expected one containing %q", err, testCase.expectedMessage)
			}
			finding, _ := errors.AsType[diagnostic.Diagnostic](err)
			actualOption := finding.Option
			if len(finding.Fixes) > 0 {
				actualOption = finding.Fixes[0].Option
			}
			if actualOption != testCase.expectedOption {
				t.Errorf("option %q, expected %q", actualOption, testCase.expectedOption)
			}
		})
	}
}

func TestCancellationStopsSearch(t *testing.T) {
	points := Points{X: generateMatrix[float32](findDistribution("normal"), 1, 1000, 12)}
	for _, metric := range append(listVectorMetrics(), DTW) {
		index, err := NewIndex(t.Context(), points, Options{Metric: metric})
		requireNoError(t, err)
		ctx, cancel := context.WithCancel(work.WithThreads(t.Context(), 1))
		reportCount := 0
		_, err = index.Search(work.WithProgress(ctx, func(work.Progress) { reportCount++; cancel() }), points, 3)
		if !errors.Is(err, context.Canceled) || reportCount != 1 {
			t.Errorf("%s: error %v after %d batches, expected cancellation after 1", metric, err, reportCount)
		}
		if _, err := NewIndex(ctx, points, Options{Metric: metric}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: error %v, expected cancellation", metric, err)
		}
		cancel()
	}
}

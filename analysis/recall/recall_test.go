package recall

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

type valueGenerator func(random *rand.Rand, row, column int) float64

func generateDecaying(random *rand.Rand, _, column int) float64 {
	return 1 + random.NormFloat64()/math.Sqrt(float64(1+column))
}

func generateTable(seed uint64, rows, cols int, generate valueGenerator) *dataset.Dataset {
	random := work.NewRandom(seed, "table")
	values := make([]float64, rows*cols)
	for i := range values {
		values[i] = generate(random, i/cols, i%cols)
	}
	return &dataset.Dataset{Kind: dataset.Table, HasCommonUnit: true, X: dataset.NewMatrix(rows, cols, values)}
}

func mustRun(t *testing.T, data *dataset.Dataset, options Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), data, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func convertToSparse(t *testing.T, x dataset.Matrix) dataset.Matrix {
	t.Helper()
	offsets, indices, values := []int{0}, []int32{}, []float64{}
	for _, row := range readRows(x) {
		for j, value := range row {
			if value != 0 {
				indices, values = append(indices, int32(j)), append(values, value)
			}
		}
		offsets = append(offsets, len(values))
	}
	sparse, err := dataset.NewCSRMatrix(x.Rows(), x.Cols(), offsets, indices, values)
	if err != nil {
		t.Fatal(err)
	}
	return sparse
}

func TestCellsMatchTheDefinition(t *testing.T) {
	const rows, cols = 601, 20
	generate := func(generator valueGenerator) *dataset.Dataset { return generateTable(1, rows, cols, generator) }
	withTest, grouped := generate(generateDecaying), generate(generateDecaying)
	withTest.Test = generateTable(2, 31, cols, func(random *rand.Rand, row, column int) float64 { return 2 * generateDecaying(random, row, column) })
	groups := make([]string, rows)
	for row := range groups {
		groups[row] = strconv.Itoa(row % 3)
	}
	grouped.Groups = dataset.NewLabels("subject", groups)
	sparse := generate(func(random *rand.Rand, _, _ int) float64 { return random.Float64() * float64(random.IntN(12)/11) })
	sparse.X = convertToSparse(t, sparse.X)
	for _, test := range []struct {
		name   string
		data   *dataset.Dataset
		metric neighbors.Metric
		// tolerance is positive if rounding errors decide among equal distances.
		tolerance float64
	}{
		{"euclidean", generate(generateDecaying), neighbors.Euclidean, 0},
		{"cosine", generate(generateDecaying), neighbors.Cosine, 0},
		{"manhattan", generate(generateDecaying), neighbors.Manhattan, 0.02},
		{"test queries beyond the range", withTest, neighbors.Euclidean, 0},
		{"groups", grouped, neighbors.Euclidean, 0},
		{"sparse", sparse, neighbors.Euclidean, 0.02},
		{"bits with ties", generate(func(random *rand.Rand, _, column int) float64 { return float64(random.IntN(2+column) / (1 + column)) }), neighbors.Hamming, 0.05},
		{"distant clusters", generate(func(random *rand.Rand, row, column int) float64 {
			return 1e4*float64(row%2) + generateDecaying(random, row, column)
		}), neighbors.Euclidean, 0.01},
		{"huge values", generate(func(random *rand.Rand, row, column int) float64 { return 1e100 * generateDecaying(random, row, column) }), neighbors.Euclidean, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := Options{K: 5, Rerank: 3, Dims: []int{6, 17, cols}, Metric: test.metric, QueryCount: 31, NoShuffle: true}
			result, naive := mustRun(t, test.data, options), newNaiveTable(test.data, options)
			if expected := len(options.Dims) * len(ListMethods()) * len(ListPrecisions()); len(result.Cells) != expected {
				t.Fatalf("got %d cells, expected %d", len(result.Cells), expected)
			}
			for _, actual := range result.Cells {
				expected := naive.measureCell(actual)
				if max(math.Abs(actual.Recall-expected.Recall), math.Abs(actual.RerankedRecall-expected.RerankedRecall)) > test.tolerance+1e-9 {
					t.Errorf("got %+v, expected %+v", actual, expected)
				}
			}
		})
	}
}

func TestSeveralChunksMatchTheDefinition(t *testing.T) {
	data := generateTable(1, 17_000, 3, generateDecaying)
	for _, metric := range []neighbors.Metric{neighbors.Euclidean, neighbors.Manhattan} {
		options := Options{Dims: []int{2}, Metric: metric, QueryCount: 4, Rerank: 100, NoShuffle: true}
		actual, _ := mustRun(t, data, options).FindCell(Truncate, 2, Float32)
		if expected := newNaiveTable(data, options).measureCell(actual); math.Abs(actual.RerankedRecall-expected.RerankedRecall) > 1e-9 {
			t.Errorf("%s: got %+v, expected %+v", metric, actual, expected)
		}
	}
}

func TestResultIsIndependentOfThreadsAndKernelLevel(t *testing.T) {
	data, options := generateTable(1, 700, 12, generateDecaying), Options{QueryCount: 100, Dims: []int{5, 11}}
	expected := mustRun(t, data, options)
	for i, level := range kernel.Levels() {
		actual, err := Run(work.WithThreads(kernel.WithLevel(t.Context(), level), 1+2*i), data, options, nil)
		if err != nil || !slices.Equal(actual.Cells, expected.Cells) {
			t.Errorf("%s: got %v and error %v, expected %v", level, actual, err, expected.Cells)
		}
	}
}

func TestRerankingNeverLowersRecall(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		valueCount := rapid.IntRange(2, 50).Draw(t, "valueCount")
		data := generateTable(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(20, 80).Draw(t, "rows"), rapid.IntRange(2, 30).Draw(t, "cols"),
			func(random *rand.Rand, _, _ int) float64 { return float64(random.IntN(valueCount)) })
		options := Options{
			K: rapid.IntRange(1, 18).Draw(t, "k"), Rerank: rapid.IntRange(1, 100).Draw(t, "rerank"), QueryCount: 7,
			Metric: rapid.SampledFrom([]neighbors.Metric{neighbors.Euclidean, neighbors.Cosine, neighbors.Manhattan, neighbors.Hamming}).Draw(t, "metric"),
		}
		result, err := Run(t.Context(), data, options, nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range result.Cells {
			reranksAllRows := options.K*options.Rerank >= data.Len()
			if cell.RerankedRecall < cell.Recall || cell.RerankedRecall > 1 || reranksAllRows && cell.RerankedRecall != 1 || options.Rerank == 1 && cell.RerankedRecall != cell.Recall {
				t.Fatalf("inconsistent cell %+v", cell)
			}
		}
	})
}

func TestSnapshotsGrowAndCancellationStops(t *testing.T) {
	data := generateTable(1, 100, 8, generateDecaying)
	var cellCounts []int
	result, err := Run(t.Context(), data, Options{}, func(snapshot *Result) { cellCounts = append(cellCounts, len(snapshot.Cells)) })
	if err != nil || !slices.IsSorted(cellCounts) || len(cellCounts) < 4 || cellCounts[len(cellCounts)-1] != len(result.Cells) {
		t.Errorf("got snapshots of %v cells and error %v, expected them to grow to the whole table", cellCounts, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Run(ctx, data, Options{}, func(*Result) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got error %v, expected cancellation", err)
	}
}

func TestWideRowsHaveFewerComponents(t *testing.T) {
	result := mustRun(t, generateTable(1, 30, 100, generateDecaying), Options{})
	if cell, _ := result.FindCell(PCA, 29, Float32); cell.Recall != 1 {
		t.Errorf("got %+v, expected 29 components of 30 rows to keep every neighbor", cell)
	}
	if cell, isKnown := result.FindCell(PCA, 32, Float32); isKnown {
		t.Errorf("got %+v, expected no such cell", cell)
	}
}

func TestProjectionIncludesStandardization(t *testing.T) {
	const dimCount = 4
	data := generateTable(1, 200, 9, func(random *rand.Rand, row, column int) float64 {
		return float64(1+column) * (generateDecaying(random, row, column) + float64(row%7*column%3))
	})
	standardized := mustRun(t, data, Options{Scale: preprocess.ScaleStandard})
	projection := standardized.GetProjection(dimCount)
	for j, component := range readRows(projection.Components) {
		var scores []float64
		for _, row := range readRows(data.X) {
			score := 0.0
			for column, value := range row {
				score += (value - projection.Mean[column]) * component[column]
			}
			scores = append(scores, score)
		}
		if max(math.Abs(slices.Min(scores)-projection.Minima[j]), math.Abs(slices.Max(scores)-projection.Maxima[j])) > 1e-5 {
			t.Errorf("component %d: the source rows span %g to %g, expected %g to %g", j, slices.Min(scores), slices.Max(scores), projection.Minima[j], projection.Maxima[j])
		}
	}
	if actual := projection.Components.Rows(); actual != dimCount {
		t.Errorf("got %d components, expected %d", actual, dimCount)
	}
}

func TestSelectSmallest(t *testing.T) {
	cells := []Cell{{Bytes: 8, Recall: 0.5, RerankedRecall: 0.9}, {Bytes: 32, Recall: 0.9}, {Bytes: 32, Recall: 0.92}, {Bytes: 128, Recall: 0.95}}
	for _, test := range []struct {
		name                  string
		target                float64
		isReranked, isReached bool
		expectedIndex         int
	}{
		{"higher recall among equal sizes", 0.9, false, true, 2},
		{"reranked", 0.9, true, true, 0},
		{"highest recall if none reaches the target", 0.99, false, false, 3},
	} {
		if actual, isReached := SelectSmallest(cells, test.target, test.isReranked); actual != cells[test.expectedIndex] || isReached != test.isReached {
			t.Errorf("%s: got %+v and %t, expected %+v and %t", test.name, actual, isReached, cells[test.expectedIndex], test.isReached)
		}
	}
}

func TestInvalidInput(t *testing.T) {
	valid := generateTable(1, 30, 4, generateDecaying)
	for _, test := range []struct {
		name     string
		data     *dataset.Dataset
		options  Options
		expected string
	}{
		{"no rows", generateTable(1, 0, 4, generateDecaying), Options{}, "at least 12 rows, but the data set has 0"},
		{"three rows", generateTable(1, 3, 4, generateDecaying), Options{}, "at least 12 rows, but the data set has 3"},
		{"constant", generateTable(1, 30, 4, func(*rand.Rand, int, int) float64 { return 0.1 }), Options{}, "distance 0"},
		{"parallel under cosine", generateTable(1, 30, 4, func(_ *rand.Rand, row, column int) float64 { return float64((1 + row) * column) }), Options{Metric: neighbors.Cosine}, "distance 0"},
		{"too many dimensions", valid, Options{Dims: []int{5}}, "at most 4"},
		{"negative k", valid, Options{K: -1}, "at least 1"},
		{"dtw", valid, Options{Metric: neighbors.DTW}, "no dimensions"},
		{"graph option", valid, Options{Adjacency: dataset.AdjacencyOptions{Edges: dataset.EdgesBinary}}, "only to graphs"},
	} {
		_, err := Run(t.Context(), test.data, test.options, nil)
		if actual, isDiagnostic := errors.AsType[diagnostic.Diagnostic](err); !isDiagnostic || !strings.Contains(actual.Message, test.expected) {
			t.Errorf("%s: got error %v, expected %q", test.name, err, test.expected)
		}
	}
}

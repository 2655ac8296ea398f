package layout

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

func TestSimilarityCurveMatchesUMAPLearn(t *testing.T) {
	// The values are from scipy.optimize.curve_fit, called as in umap-learn's find_ab_params.
	for minDistance, expected := range map[float64]similarityCurve{0: {1.9328, 0.7905}, 0.1: {1.5769, 0.8951}, 0.5: {0.5830, 1.3342}, 1: {0.1150, 1.9292}} {
		if actual := fitSimilarityCurve(minDistance); math.Abs(actual.a-expected.a)+math.Abs(actual.b-expected.b) > 1e-3 {
			t.Errorf("minDistance %v: curve %v, expected %v", minDistance, actual, expected)
		}
	}
}

func TestCalibratedWeights(t *testing.T) {
	golden := (math.Sqrt(5) - 1) / 2 // solves 1 + w + w² = log2(4)
	for _, c := range []struct {
		name                string
		distances, expected []float64
	}{
		{"evenly spaced", []float64{5, 6, 7}, []float64{1, golden, golden * golden}},
		{"all duplicates", []float64{0, 0, 0}, []float64{1, 1, 1}},
		{"duplicates reach the sum", []float64{0, 2, 3}, []float64{1, 1, 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			actual := make([]float32, len(c.distances))
			calibrateWeights(actual, c.distances)
			if !slices.EqualFunc(actual, c.expected, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-3 }) {
				t.Errorf("weights %v, expected %v", actual, c.expected)
			}
		})
	}
}

func TestSymmetrizeIsTheFuzzyUnion(t *testing.T) {
	actual := symmetrize(kernel.CSR[float32]{Cols: 3, Offsets: []int{0, 1, 2, 3}, Indices: []int32{1, 0, 0}, Values: []float32{0.5, 0.5, 0.25}})
	if !slices.Equal(actual.Indices, []int32{1, 2, 0, 0}) || !slices.Equal(actual.Values, []float32{0.75, 0.25, 0.75, 0.25}) {
		t.Errorf("unexpected union %+v", actual)
	}
}

func TestApproximateSearchFindsMostNeighborsOnAnyThreadCount(t *testing.T) {
	const k = 10
	data := generateClusters(10*partitionSize, 12)
	queryRows := dataset.IndexRange(0, 300)
	for _, metric := range []neighbors.Metric{neighbors.Euclidean, neighbors.Cosine, neighbors.Manhattan} {
		t.Run(string(metric), func(t *testing.T) {
			space, err := NewSpace(t.Context(), data, SpaceOptions{Metric: metric, MinComponentCount: 12})
			if err != nil {
				t.Fatal(err)
			}
			var graphs []*neighborGraph
			for _, threadCount := range []int{1, 3} {
				ctx := work.WithThreads(t.Context(), threadCount)
				search, err := space.newApproximateSearch(ctx, searchEffort{dims: 12, probeCount: 4})
				if err != nil {
					t.Fatal(err)
				}
				graph, err := search.findNeighbors(ctx, queryRows, k)
				if err != nil {
					t.Fatal(err)
				}
				graphs = append(graphs, graph)
			}
			if !slices.Equal(graphs[0].rows, graphs[1].rows) {
				t.Error("the neighbors on 1 and 3 threads differ")
			}
			expected, err := space.searchExactly(t.Context(), queryRows, k)
			if err != nil {
				t.Fatal(err)
			}
			if recall := computeGraphRecall(expected, graphs[0]); recall < 0.8 {
				t.Errorf("recall %.3f, expected at least 0.8", recall)
			}
		})
	}
}

func TestScoreHeapKeepsTheHighestAndPadsWithDistinctIndices(t *testing.T) {
	for size, expected := range map[int][]int32{2: {0, 9}, 6: {0, 1, 2, 5, 7, 9}} {
		heap := newScoreHeap(size)
		heap.insertAll([]int32{7, 0, 5, 9}, []float32{-1, 3, 1, 2})
		if actual := slices.Sorted(slices.Values(heap.listIndices())); !slices.Equal(actual, expected) {
			t.Errorf("size %d: indices %v, expected %v", size, actual, expected)
		}
	}
}

func TestApproximateSearchAppliesOnlyToMetricsThatItReranks(t *testing.T) {
	const rowCount, columnCount = maxExactRows + 1, 8
	points := neighbors.Points{X: dataset.NewMatrix(rowCount, columnCount, make([]float32, rowCount*columnCount))}
	for metric, expected := range map[neighbors.Metric]bool{neighbors.Euclidean: true, neighbors.Cosine: true, neighbors.Manhattan: false} {
		space := &Space{Metric: metric, Rows: dataset.IndexRange(0, rowCount), points: points}
		if actual := len(space.listSearchEfforts()) > 0; actual != expected {
			t.Errorf("%s: approximate search is %t, expected %t", metric, actual, expected)
		}
	}
}

package dataset

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

// newPathGraph returns the path 0-1-2 with weights 5 and 2, and a self-loop of weight 5 at node 2.
func newPathGraph() *Graph {
	return &Graph{IDs: []string{"a", "b", "c"}, RowOffsets: []int{0, 1, 3, 5}, Targets: []int32{1, 0, 2, 1, 2}, Weights: []float64{5, 5, 2, 2, 5}}
}

func TestGraphTransform(t *testing.T) {
	log5, log2 := math.Log1p(5), math.Log1p(2)
	for _, test := range []struct {
		name     string
		options  AdjacencyOptions
		expected []float64
	}{
		{"binary", AdjacencyOptions{Edges: EdgesBinary}, []float64{0, 1, 0, 1, 0, 1, 0, 1, 1}},
		{"log", AdjacencyOptions{Edges: EdgesLog}, []float64{0, log5, 0, log5, 0, log2, 0, log2, log5}},
		{"rank", AdjacencyOptions{Edges: EdgesRank}, []float64{0, 0.625, 0, 0.625, 0, 0.25, 0, 0.25, 0.625}},
		{"upper triangle", AdjacencyOptions{Triangle: TriangleUpper}, []float64{0, 5, 0, 0, 0, 2, 0, 0, 5}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := newPathGraph().Transform(test.options).ToDense(); !slices.Equal(actual, test.expected) {
				t.Errorf("actual %v, expected %v", actual, test.expected)
			}
		})
	}
}

func TestGraphStats(t *testing.T) {
	expected := GraphStats{EdgeCount: 3, MaxDegree: 3, TotalWeight: 12}
	if actual := newPathGraph().ComputeStats(); actual != expected {
		t.Errorf("actual %+v, expected %+v", actual, expected)
	}
}

func TestClusterByNodeCount(t *testing.T) {
	for _, test := range []struct {
		name       string
		nodeCounts []int
		expected   [][]int32
	}{
		{"separated clusters", []int{200, 70, 200, 68}, [][]int32{{1, 3}, {0, 2}}},
		{"similar counts", []int{209, 213}, [][]int32{{0, 1}}},
		{"wide cluster", []int{10, 12, 14, 17, 20, 40}, [][]int32{{0, 1, 2, 3, 4, 5}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if actual := ClusterByNodeCount(test.nodeCounts); !slices.EqualFunc(actual, test.expected, slices.Equal) {
				t.Errorf("actual %v, expected %v", actual, test.expected)
			}
		})
	}
}

func TestNewGraphFromDenseStoresExactlyTheNonZeroWeights(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		n, directed := rapid.IntRange(1, 6).Draw(t, "nodes"), rapid.Bool().Draw(t, "directed")
		matrix := rapid.SliceOfN(rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1, -2.5}), n*n, n*n).Draw(t, "matrix")
		expected := slices.Clone(matrix)
		for i := 0; i < n && !directed; i++ {
			for j := range i {
				expected[i*n+j] = expected[j*n+i]
			}
		}
		graph := NewGraphFromDense(make([]string, n), directed, matrix)
		if !slices.Equal(graph.ToDense(), expected) || slices.Contains(graph.Weights, 0) {
			t.Fatalf("actual %v, expected %v", graph.ToDense(), expected)
		}
	})
}

package spectrum

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
)

// unscaled disables standardization.
var unscaled = Options{Scale: preprocess.ScaleNone}

// cellFunc returns the element of a matrix at row i and column j.
type cellFunc func(i, j int) float64

// addEdgeFunc adds an edge to a graph under construction.
type addEdgeFunc func(source, target int, weight float64)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func buildMatrix[T dataset.Element](rows, cols int, cell cellFunc) dataset.Matrix {
	values := make([]T, rows*cols)
	for i := range values {
		values[i] = T(cell(i/cols, i%cols))
	}
	return dataset.NewMatrix(rows, cols, values)
}

func toGonum(x dataset.Matrix) *mat.Dense {
	matrix := mat.NewDense(x.Rows(), x.Cols(), nil)
	for i := range x.Rows() {
		x.Row(i, matrix.RawRowView(i))
	}
	return matrix
}

// centerColumns subtracts the column means twice. The second pass removes the rounding error
// that a large offset leaves.
func centerColumns(x dataset.Matrix) *mat.Dense {
	matrix := toGonum(x)
	for range 2 {
		sums := make([]float64, x.Cols())
		for i := range x.Rows() {
			floats.Add(sums, matrix.RawRowView(i))
		}
		for i := range x.Rows() {
			floats.AddScaled(matrix.RawRowView(i), -1/float64(x.Rows()), sums)
		}
	}
	return matrix
}

func computeSVD(matrix mat.Matrix, kind mat.SVDKind) *mat.SVD {
	var svd mat.SVD
	if !svd.Factorize(matrix, kind) {
		panic("gonum's SVD did not converge")
	}
	return &svd
}

func computeSingularValues(matrix mat.Matrix) []float64 {
	return computeSVD(matrix, mat.SVDNone).Values(nil)
}

// assertClose compares actual with expected. tolerance is relative to the largest expected magnitude.
func assertClose(t *testing.T, actual, expected []float64, tolerance float64) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Fatalf("length = %d, expected %d", len(actual), len(expected))
	}
	maxError := tolerance * floats.Norm(expected, math.Inf(1))
	for i := range expected {
		if !(math.Abs(actual[i]-expected[i]) <= maxError) {
			t.Fatalf("value at index %d = %v, expected %v ± %g", i, actual[i], expected[i], maxError)
		}
	}
}

func newGaussianCells(random *rand.Rand) cellFunc {
	return func(_, _ int) float64 { return random.NormFloat64() }
}

// newLowRankCells returns a random matrix of the given rank plus white noise.
func newLowRankCells(random *rand.Rand, rows, cols, rank int, noiseDeviation float64) cellFunc {
	left := toGonum(buildMatrix[float64](rows, rank+1, newGaussianCells(random)))
	right := toGonum(buildMatrix[float64](cols, rank+1, newGaussianCells(random)))
	return func(i, j int) float64 {
		return floats.Dot(left.RawRowView(i)[:rank], right.RawRowView(j)[:rank]) + noiseDeviation*random.NormFloat64()
	}
}

func newTableDataset(x dataset.Matrix) *dataset.Dataset {
	return &dataset.Dataset{Name: "table", Kind: dataset.Table, X: x}
}

func newGraphDataset(graphs ...*dataset.Graph) *dataset.Dataset {
	return &dataset.Dataset{Name: "graphs", Kind: dataset.Graphs, Graphs: graphs}
}

// analyzeSingle calls Analyze and asserts that it returns exactly one result.
func analyzeSingle(t *testing.T, data *dataset.Dataset, options Options) *Result {
	t.Helper()
	results, err := Analyze(t.Context(), data, options)
	if err != nil || len(results) != 1 {
		t.Fatalf("Analyze returned %d results and error %v, expected 1 result", len(results), err)
	}
	return results[0]
}

// buildGraph returns a graph with the edges that addEdges adds. A repeated edge keeps its last weight.
func buildGraph(nodeCount int, isDirected bool, addEdges func(addEdge addEdgeFunc)) *dataset.Graph {
	graph := &dataset.Graph{Name: "graph", Directed: isDirected, RowOffsets: []int{0}}
	weightsByNode := make([]map[int32]float64, nodeCount)
	for node := range nodeCount {
		weightsByNode[node] = map[int32]float64{}
		graph.IDs = append(graph.IDs, strconv.Itoa(node))
	}
	addEdges(func(source, target int, weight float64) {
		weightsByNode[source][int32(target)] = weight
		if !isDirected {
			weightsByNode[target][int32(source)] = weight
		}
	})
	for _, weights := range weightsByNode {
		for _, target := range slices.Sorted(maps.Keys(weights)) {
			graph.Targets = append(graph.Targets, target)
			graph.Weights = append(graph.Weights, weights[target])
		}
		graph.RowOffsets = append(graph.RowOffsets, len(graph.Targets))
	}
	return graph
}

func buildRandomGraph(random *rand.Rand, nodeCount, edgeCount int, isDirected bool) *dataset.Graph {
	return buildGraph(nodeCount, isDirected, func(addEdge addEdgeFunc) {
		for range edgeCount {
			addEdge(random.IntN(nodeCount), random.IntN(nodeCount), 0.5+random.Float64())
		}
	})
}

func toAdjacencyMatrix(graph *dataset.Graph) *mat.Dense {
	return mat.NewDense(graph.NodeCount(), graph.NodeCount(), graph.ToDense())
}

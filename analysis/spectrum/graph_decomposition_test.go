package spectrum

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

func TestGraphValuesAndFactorsMatchSVD(t *testing.T) {
	random := work.NewRandom(0, "graphs")
	weightScales := []float64{1, -1e300, 1e-300}
	for iteration := range 200 {
		nodeCount := 1 + random.IntN(40)
		graph := buildRandomGraph(random, nodeCount, random.IntN(4*nodeCount), iteration%2 == 0)
		floats.Scale(weightScales[iteration%len(weightScales)], graph.Weights)
		if iteration%5 == 0 {
			graph = graph.Transform(dataset.AdjacencyOptions{Edges: dataset.EdgesBinary, Triangle: dataset.TriangleUpper})
		}
		expected := computeSingularValues(toAdjacencyMatrix(graph))
		assertClose(t, must(newCompactGraph(graph).computeCurve(t.Context(), defaultLeadingCount)).Values, expected, 1e-12)

		// The residual has exactly the remaining singular values only if the approximation is optimal.
		rank := random.IntN(nodeCount + 2)
		approximation := must(DecomposeGraph(t.Context(), graph)).LowRank(rank)
		residual := floats.SubTo(make([]float64, nodeCount*nodeCount), graph.ToDense(), approximation)
		residualValues := computeSingularValues(mat.NewDense(nodeCount, nodeCount, residual))
		rank = min(rank, nodeCount)
		assertClose(t, slices.Concat(expected[:rank], residualValues[:nodeCount-rank]), expected, 1e-7)
	}
}

func TestEmbedGraphSeparatesTwoCliques(t *testing.T) {
	graph := buildGraph(12, false, func(addEdge addEdgeFunc) {
		for i := range 11 {
			for j := range i + 1 {
				if (i < 7) == (j < 7) {
					addEdge(i, j, 9)
				}
			}
		}
	})
	expected := slices.Concat(slices.Repeat([]float64{3, 0, 0}, 7), slices.Repeat([]float64{0, 3, 0}, 4), []float64{0, 0, 0})
	assertClose(t, toGonum(must(EmbedGraph(t.Context(), graph, 3))).RawMatrix().Data, expected, 1e-12)
}

func TestRoundingErrorsDoNotAffectElbows(t *testing.T) {
	completeGraph := buildGraph(50, false, func(addEdge addEdgeFunc) {
		for i := range 50 {
			for j := range i {
				addEdge(i, j, 0.1)
			}
		}
	})
	actual := analyzeSingle(t, newGraphDataset(completeGraph), Options{}).Elbows
	if expected := []int{1, 2, 3}; !slices.Equal(actual, expected) {
		t.Errorf("elbows = %v, expected %v", actual, expected)
	}
}

// The singular values of a torus have a closed form, and most have multiplicity 8.
func TestLargeGraphHasPartialSpectrum(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	const side, nodeCount, top = 75, 75 * 75, 20
	torus := newGraphDataset(buildGraph(nodeCount, false, func(addEdge addEdgeFunc) {
		for i := range nodeCount {
			addEdge(i, i-i%side+(i+1)%side, 1)
			addEdge(i, (i+side)%nodeCount, 1)
		}
	}))
	var expected []float64
	for i := range nodeCount {
		expected = append(expected, math.Abs(2*math.Cos(2*math.Pi*float64(i/side)/side)+2*math.Cos(2*math.Pi*float64(i%side)/side)))
	}
	sortDescending(expected)
	result := analyzeSingle(t, torus, Options{Top: top})
	assertClose(t, result.Values, expected[:top], graphTolerance)
	assertClose(t, result.AxisValues(AxisVariance)[:1], []float64{16.0 / (4 * nodeCount)}, 1e-9)
	if !result.IsPartial() || result.TotalCount != nodeCount {
		t.Errorf("%d of %d values, expected %d of %d", len(result.Values), result.TotalCount, top, nodeCount)
	}
	if result.DimsForVariance(80) != 0 || !math.IsNaN(result.Estimates.GavishDonoho) || !math.IsNaN(result.AxisValues(AxisCumulativeValue)[0]) {
		t.Errorf("a quantity that requires the full spectrum is defined: %+v", result.Estimates)
	}
	_, err := Analyze(t.Context(), torus, Options{Top: maxLeadingCount + 1})
	if actual, _ := errors.AsType[diagnostic.Diagnostic](err); actual.Option != diagnostic.Top {
		t.Errorf("error = %v, expected a diagnostic for Top", err)
	}
	singleThreaded := must(Analyze(work.WithThreads(t.Context(), 1), torus, Options{Top: top}))[0]
	if !slices.Equal(singleThreaded.Values, result.Values) {
		t.Error("the singular values depend on the thread count")
	}
}

func BenchmarkGraphValues(b *testing.B) {
	for _, size := range []struct{ nodes, edges int }{{70, 1000}, {1000, 50_000}, {100_000, 2_000_000}} {
		for _, isDirected := range []bool{false, true} {
			b.Run(fmt.Sprintf("nodes=%d/directed=%t", size.nodes, isDirected), func(b *testing.B) {
				graph := buildRandomGraph(work.NewRandom(0, "benchmark"), size.nodes, size.edges, isDirected)
				for b.Loop() {
					must(newCompactGraph(graph).computeCurve(b.Context(), defaultLeadingCount))
				}
			})
		}
	}
}

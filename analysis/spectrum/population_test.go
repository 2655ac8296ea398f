package spectrum

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

func TestAtlasesHaveSeparateResults(t *testing.T) {
	random := work.NewRandom(0, "atlases")
	data := newGraphDataset()
	for _, nodeCount := range []int{40, 10, 40, 10, 39} {
		data.Graphs = append(data.Graphs, buildRandomGraph(random, nodeCount, 5*nodeCount, false))
	}
	results := must(Analyze(t.Context(), data, Options{}))
	if len(results) != 2 || results[0].Name != "graphs (10 nodes)" || !slices.Equal(results[1].Population.SampleIndices, []int32{0, 2, 4}) {
		t.Fatalf("results = %+v, expected atlases of 10 and 40 nodes", results)
	}
	if actual := len(must(EstimateIntrinsicDims(t.Context(), data, Options{}))); actual != 2 {
		t.Errorf("intrinsic estimate count = %d, expected 2", actual)
	}

	data.IsSinglePopulation = true
	expectedMeans := make([]float64, 40)
	for _, graph := range data.Graphs {
		floats.AddScaled(expectedMeans[:graph.NodeCount()], 0.2, computeSingularValues(toAdjacencyMatrix(graph)))
	}
	result := analyzeSingle(t, data, Options{})
	assertClose(t, result.Values, expectedMeans, 1e-12)

	extended := result.WithElbows(5)
	if len(result.Elbows) != 3 || len(result.Population.Graphs[0].Elbows) != 3 {
		t.Errorf("WithElbows modified its receiver: elbows = %v", result.Elbows)
	}
	if len(extended.Population.ElbowSpread) < 4 || !slices.Equal(extended.Elbows[:3], result.Elbows) {
		t.Errorf("WithElbows(5) = %v, expected an extension of %v", extended.Elbows, result.Elbows)
	}
}

func TestBandSummarizesGraphs(t *testing.T) {
	buildSingleEdge := func(weight float64) *dataset.Graph {
		return buildGraph(2, true, func(addEdge addEdgeFunc) { addEdge(0, 1, weight) })
	}
	emptyGraph := buildGraph(2, true, func(addEdgeFunc) {})
	population := analyzeSingle(t, newGraphDataset(buildSingleEdge(2), buildSingleEdge(4), emptyGraph), Options{}).Population
	band := population.Band(AxisValue)
	assertClose(t, band.Mean, []float64{2, 0}, 1e-15)
	assertClose(t, band.Deviation, []float64{2, 0}, 1e-15)
	assertClose(t, band.Min, []float64{0, 0}, 1e-15)
	assertClose(t, band.Max, []float64{4, 0}, 1e-15)
	assertClose(t, population.Band(AxisCumulativeVariance).Mean, []float64{1, 1}, 1e-15)
}

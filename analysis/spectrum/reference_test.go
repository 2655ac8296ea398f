package spectrum

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/loaders"
)

func loadReferenceData(t *testing.T, name string) *dataset.Dataset {
	t.Helper()
	return must(loaders.Open(t.Context(), reference.DataPath(t, name), loaders.Options{}))
}

func TestMNISTSpectrumMatchesReference(t *testing.T) {
	expected := reference.LoadExpected[struct {
		Rank            int
		DimsForVariance map[string]int `json:"dims_for_variance"`
		Values          []float64      `json:"singular_values"`
		VarianceRatios  []float64      `json:"explained_variance_ratio"`
	}](t, "pca-mnist.json")
	result := analyzeSingle(t, loadReferenceData(t, "mnist"), Options{Top: 100})
	assertClose(t, result.Values, expected.Values, 1e-10)
	assertClose(t, result.AxisValues(AxisVariance), expected.VarianceRatios, 1e-10)
	if rank := slices.Index(result.Values, 0); rank != expected.Rank {
		t.Errorf("rank = %d, expected %d", rank, expected.Rank)
	}
	if expectedElbows := []int{36, 139, 391}; !slices.Equal(result.Elbows, expectedElbows) {
		t.Errorf("elbows = %v, expected %v", result.Elbows, expectedElbows)
	}
	for _, percent := range VariancePercents() {
		expectedDims := expected.DimsForVariance[strconv.Itoa(percent)]
		if actual := result.DimsForVariance(percent); actual != expectedDims {
			t.Errorf("DimsForVariance(%d) = %d, expected %d", percent, actual, expectedDims)
		}
	}
}

func TestRepeatedScansDoNotCollapseIntrinsicDims(t *testing.T) {
	data := loadReferenceData(t, "graphs/kki2009")
	var firstScans []int32
	for row, subject := range data.Groups.ClassIndices {
		if slices.Index(data.Groups.ClassIndices, subject) == row {
			firstScans = append(firstScans, int32(row))
		}
	}
	actual := must(EstimateIntrinsicDims(t.Context(), data, Options{}))[0]
	expected := must(EstimateIntrinsicDims(t.Context(), data.Select(firstScans), Options{}))[0]
	assertClose(t, []float64{actual.TwoNN}, []float64{expected.TwoNN}, 0.5)
	if actual.MLE < actual.TwoNN/2 {
		t.Errorf("MLE = %v, expected at least half of TwoNN = %v", actual.MLE, actual.TwoNN)
	}
}

type expectedSummary struct {
	MeanElbows         []float64 `json:"mean_elbows"`
	Elbows             []int     `json:"melbs"`
	ValuesAtElbows     []float64 `json:"mdiag"`
	CumulativeValue    []float64 `json:"mean_share_of_sum"`
	CumulativeVariance []float64 `json:"mean_share_of_squares"`
}

func TestPopulationsMatchR(t *testing.T) {
	adjacencyByVariant := map[string]dataset.AdjacencyOptions{"upper": {Triangle: dataset.TriangleUpper}, "binary": {Edges: dataset.EdgesBinary}}
	for _, name := range []string{"celegans", "drosophila", "hnu1", "karate", "kki2009", "mice", "mrn114", "mutag"} {
		t.Run(name, func(t *testing.T) {
			expected := reference.LoadExpected[struct {
				Count   int
				Summary map[string]expectedSummary
				Graphs  []map[string]json.RawMessage
			}](t, "scree-"+name+".json")
			data := loadReferenceData(t, "graphs/"+name)
			for variant, summary := range expected.Summary {
				result := analyzeSingle(t, data, Options{Adjacency: adjacencyByVariant[variant]})
				population := result.Population
				if population.Report.Found != expected.Count || population.Report.Failed != 0 || len(population.Graphs) != expected.Count {
					t.Fatalf("%d graphs with report %+v, expected %d", len(population.Graphs), population.Report, expected.Count)
				}
				isStable := true
				for _, fields := range expected.Graphs {
					if !assertGraphMatches(t, population, fields, variant) {
						isStable = false
					}
				}
				assertSummaryMatches(t, result, summary, isStable)
			}
		})
	}
}

// assertGraphMatches compares a graph of population with its reference fields. It reports
// whether the graph's elbows are insensitive to rounding errors.
func assertGraphMatches(t *testing.T, population *Population, fields map[string]json.RawMessage, variant string) (isStable bool) {
	t.Helper()
	var expected struct {
		File                   string
		Nodes, Edges, Isolated int
		MaxDegree              int `json:"max_degree"`
		Density                float64
		Top10                  []float64
		Elbows                 []int
		IsRoundingSensitive    bool `json:"rounding_sensitive"`
	}
	must(0, json.Unmarshal(must(json.Marshal(fields)), &expected))
	must(0, json.Unmarshal(fields[variant], &expected))
	actual := population.Graphs[slices.IndexFunc(population.Graphs, func(graph Graph) bool { return graph.File == expected.File })]
	assertClose(t, actual.Values[:len(expected.Top10)], expected.Top10, 1e-10)
	assertClose(t, []float64{actual.Density}, []float64{expected.Density}, 1e-10)
	hasEqualCounts := actual.Nodes == expected.Nodes && actual.Edges == expected.Edges &&
		actual.Isolated == expected.Isolated && actual.MaxDegree == expected.MaxDegree
	isStable = !expected.IsRoundingSensitive
	if !hasEqualCounts || isStable && !slices.Equal(actual.Elbows, expected.Elbows) {
		t.Errorf("%s: graph = %+v, expected %+v", variant, actual, expected)
	}
	return isStable
}

// assertSummaryMatches compares the unrounded mean elbows only if isStable is set.
func assertSummaryMatches(t *testing.T, result *Result, expected expectedSummary, isStable bool) {
	t.Helper()
	if !slices.Equal(result.Elbows, expected.Elbows) {
		t.Fatalf("%+v: elbows = %v, expected %v", result.Options.Adjacency, result.Elbows, expected.Elbows)
	}
	gatherAtElbows := func(axis Axis) []float64 {
		return Curve{Values: result.AxisValues(axis), Elbows: result.Elbows}.ValuesAtElbows()
	}
	assertClose(t, result.ValuesAtElbows(), expected.ValuesAtElbows, 1e-10)
	assertClose(t, gatherAtElbows(AxisCumulativeValue), expected.CumulativeValue, 1e-10)
	assertClose(t, gatherAtElbows(AxisCumulativeVariance), expected.CumulativeVariance, 1e-10)
	if isStable {
		var means []float64
		for _, spread := range result.Population.ElbowSpread {
			means = append(means, spread.Mean)
		}
		assertClose(t, means, expected.MeanElbows, 1e-10)
	}
}

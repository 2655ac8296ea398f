package sweep

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// newRankThreeTable has three signal columns among noise. getLabel receives the third, which has
// the least variance.
func newRankThreeTable(rowCount, columnCount int, getLabel func(third float64, random *rand.Rand) float64) *dataset.Dataset {
	random := rand.New(rand.NewPCG(uint64(rowCount), 1))
	values := make([]float64, rowCount*columnCount)
	texts := make([]string, rowCount)
	for i := range texts {
		row := values[i*columnCount:][:columnCount]
		for column := range row {
			row[column] = 0.05 * random.NormFloat64()
		}
		row[0] = 3 * random.NormFloat64()
		row[1] = 2 * random.NormFloat64()
		row[2] += float64(i%2*2 - 1)
		texts[i] = strconv.FormatFloat(getLabel(row[2], random), 'g', -1, 64)
	}
	return &dataset.Dataset{Kind: dataset.Table, HasCommonUnit: true, X: dataset.NewMatrix(rowCount, columnCount, values), Labels: dataset.NewLabels("y", texts)}
}

func getSign(third float64, _ *rand.Rand) float64 { return math.Copysign(1, third) }

func mustRun(tb testing.TB, set *dataset.Dataset, options Options) *Result {
	tb.Helper()
	result, err := Run(tb.Context(), set, options, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

// assertEqual compares deeply, and treats two NaNs as equal.
func assertEqual[T any](t *testing.T, name string, actual, expected T) {
	t.Helper()
	if difference := cmp.Diff(expected, actual, cmpopts.EquateNaNs()); difference != "" {
		t.Errorf("%s differs (-expected +actual):\n%s", name, difference)
	}
}

func TestSuggestsTheSignalDimension(t *testing.T) {
	addNoise := func(third float64, random *rand.Rand) float64 { return third + 0.2*random.NormFloat64() }
	for name, test := range map[string]struct {
		set     *dataset.Dataset
		options knn.Options
	}{
		"holdout":    {newRankThreeTable(600, 40, getSign), knn.Options{}},
		"folds":      {newRankThreeTable(300, 40, getSign), knn.Options{CV: 3}},
		"regression": {newRankThreeTable(600, 40, addNoise), knn.Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			result := mustRun(t, test.set, Options{KNN: test.options})
			suggested := result.Suggested
			assertEqual(t, "Dims", suggested.Dims, 3)
			assertEqual(t, "Nested", suggested.Nested, test.options.CV > 0)
			if suggested.Score.Value() < 0.85 || suggested.Full.Value() < 0.85 {
				t.Errorf("Suggested = %+v, expected scores of at least 0.85", suggested)
			}
			lacksElbow := slices.ContainsFunc(result.Elbows, func(elbow int) bool { return !slices.Contains(result.DimCounts, elbow) })
			if len(result.DimCounts) < 10 || slices.Max(result.DimCounts) != 40 || lacksElbow {
				t.Errorf("DimCounts = %v, expected 10 or more, with 40 and the elbows %v", result.DimCounts, result.Elbows)
			}
		})
	}
}

func TestCellsEqualSeparateSearches(t *testing.T) {
	set := newRankThreeTable(90, 12, getSign)
	for _, options := range []knn.Options{{}, {TestSize: 0.3, Scale: preprocess.ScaleStandard, Metric: neighbors.Manhattan}} {
		result := mustRun(t, set, Options{KNN: options, Dims: []int{5, 2, 12, 2}})
		assertEqual(t, "DimCounts", result.DimCounts, []int{2, 5, 12})
		for i, dims := range result.DimCounts {
			options.Dims = dims
			separate, err := knn.Search(t.Context(), set, options, nil)
			if err != nil {
				t.Fatal(err)
			}
			assertEqual(t, "Points", result.Curves[i].Points, separate.Score(knn.Vote{}).Points)
		}
	}
}

// On noise the best of about 250 cells is well above chance. The nested score must not be.
func TestSuggestionOnNoiseIsAtChance(t *testing.T) {
	const trialCount = 12
	getRandomClass := func(_ float64, random *rand.Rand) float64 { return float64(random.IntN(2)) }
	var meanNested, meanBest float64
	for trial := range trialCount {
		result := mustRun(t, newRankThreeTable(60+trial, 20, getRandomClass), Options{KNN: knn.Options{CV: 5}})
		best := 0.0
		for _, curve := range result.Curves {
			for _, point := range curve.Points {
				best = max(best, point.Accuracy)
			}
		}
		meanNested += result.Suggested.Score.Accuracy / trialCount
		meanBest += best / trialCount
	}
	if math.Abs(meanNested-0.5) > 0.06 || meanBest < meanNested+0.08 {
		t.Errorf("the nested accuracy is %.2f, and that of the best cell %.2f", meanNested, meanBest)
	}
}

func TestSnapshotsAndRescoring(t *testing.T) {
	set := newRankThreeTable(900, 8, getSign)
	vote := knn.Vote{Weights: knn.Distance}
	options := Options{Dims: []int{1, 2}, KNN: knn.Options{K: 30}}
	var snapshots []*Result
	result, err := Run(work.WithThreads(t.Context(), 1), set, options, func(snapshot *Result) { snapshots = append(snapshots, snapshot) })
	if err != nil {
		t.Fatal(err)
	}
	if second := snapshots[1]; second.Curves[0] == nil || second.Curves[1] != nil || second.Score(vote).Suggested != nil {
		t.Errorf("the second snapshot is %+v, expected only the first curve", second)
	}
	options.Vote = vote
	assertEqual(t, "rescored suggestion", result.Score(vote).Suggested, mustRun(t, set, options).Suggested)
	assertEqual(t, "K", result.Suggested.K, 30)
	assertEqual(t, "curve count", len(result.Curves), 2)
	if result.Suggested.Score.Accuracy > 0.7 || result.Suggested.Full.Accuracy < 0.9 || result.SizeBytes() == 0 {
		t.Errorf("Suggested = %+v, SizeBytes = %d", result.Suggested, result.SizeBytes())
	}
}

func TestRowOrderDoesNotChangeTheSweep(t *testing.T) {
	set := newStarsAndPaths(10, 10, 10, 11, 11, 11)
	expected := mustRun(t, set, Options{}).FeatureSetResults
	permuted := set.Select([]int32{0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11})
	for i, actual := range mustRun(t, permuted, Options{}).FeatureSetResults {
		// Rounding decides the ties between singular values and between principal components.
		if actual.FeatureCount == 1 {
			assertEqual(t, string(actual.Features), actual.Curves[0].Points, expected[i].Curves[0].Points)
			assertEqual(t, string(actual.Features), actual.Suggested, expected[i].Suggested)
		}
	}
}

func TestDimsAreClampedForOtherFeatureSets(t *testing.T) {
	result := mustRun(t, newStarsAndPaths(10, 10, 11, 11), Options{Dims: []int{2, 3}})
	assertEqual(t, "DimCounts of the adjacency", result.DimCounts, []int{2, 3})
	assertEqual(t, "DimCounts of the edge count", result.FeatureSetResults[0].DimCounts, []int{1})
}

func TestInvalidOptions(t *testing.T) {
	for name, test := range map[string]struct {
		options  Options
		expected diagnostic.Option
	}{
		"DTW":                   {Options{KNN: knn.Options{Metric: neighbors.DTW}}, diagnostic.Metric},
		"too many dimensions":   {Options{Dims: []int{2, 5}}, diagnostic.Dims},
		"K above the row count": {Options{KNN: knn.Options{K: 30}}, diagnostic.K},
		"zero dimensions":       {Options{Dims: []int{0}}, diagnostic.Dims},
	} {
		_, err := Run(t.Context(), newRankThreeTable(30, 4, getSign), test.options, nil)
		actual, _ := errors.AsType[diagnostic.Diagnostic](err)
		assertEqual(t, name, actual.Option, test.expected)
	}
}

func TestDegenerateData(t *testing.T) {
	constant := newRankThreeTable(12, 5, getSign)
	constant.X = dataset.NewMatrix(12, 5, make([]float64, 60))
	oneRow := newRankThreeTable(1, 5, getSign)
	oneRow.Test = newRankThreeTable(1, 5, getSign)
	for name, set := range map[string]*dataset.Dataset{
		"constant":             constant,
		"one training row":     oneRow,
		"two rows":             newRankThreeTable(2, 5, getSign),
		"wide":                 newRankThreeTable(5, 40, getSign),
		"graphs without edges": newStarsAndPaths(1, 1),
		"graphs without nodes": newStarsAndPaths(0, 0),
	} {
		t.Run(name, func(t *testing.T) {
			result := mustRun(t, set, Options{})
			suggested := result.Suggested
			if suggested == nil || !slices.Contains(result.DimCounts, suggested.Dims) || suggested.Score.Rows != result.TestRows {
				t.Errorf("Suggested = %+v", suggested)
			}
		})
	}
}

func newGraph(nodeCount int, hasEdge func(source, target int) bool) *dataset.Graph {
	graph := &dataset.Graph{RowOffsets: []int{0}}
	for source := range nodeCount {
		for target := range nodeCount {
			if hasEdge(source, target) {
				graph.Targets = append(graph.Targets, int32(target))
				graph.Weights = append(graph.Weights, 1)
			}
		}
		graph.IDs = append(graph.IDs, strconv.Itoa(source))
		graph.RowOffsets = append(graph.RowOffsets, len(graph.Targets))
	}
	return graph
}

// newStarsAndPaths has a star and a path for each node count, labeled by shape.
func newStarsAndPaths(nodeCounts ...int) *dataset.Dataset {
	set := &dataset.Dataset{Kind: dataset.Graphs}
	var shapes []string
	for _, nodeCount := range nodeCounts {
		star := newGraph(nodeCount, func(source, target int) bool { return (source == 0) != (target == 0) })
		path := newGraph(nodeCount, func(source, target int) bool { return source == target+1 || target == source+1 })
		set.Graphs = append(set.Graphs, star, path)
		shapes = append(shapes, "star", "path")
	}
	set.Labels = dataset.NewLabels("shape", shapes)
	return set
}

func TestFeatureSetResults(t *testing.T) {
	set := newStarsAndPaths(10, 10, 11, 11)
	set.Test = newStarsAndPaths(10, 11)
	result := mustRun(t, set, Options{})
	type featureScore struct {
		Features knn.Features
		Correct  int
	}
	var actual []featureScore
	for _, grid := range result.FeatureSetResults {
		actual = append(actual, featureScore{grid.Features, grid.Suggested.Full.Correct})
	}
	expected := []featureScore{{knn.Edges, 2}, {knn.MaxDegree, 4}, {knn.Density, 2}, {knn.Spectrum, 4}, {knn.LowRank, 4}, {knn.Adjacency, 4}}
	assertEqual(t, "FeatureSetResults", actual, expected)
	assertEqual(t, "Features", result.Features, knn.Adjacency)
}

func TestAtlasesAreNeverComparedEdgeByEdge(t *testing.T) {
	set := newStarsAndPaths(10, 10, 30, 30)
	_, err := Run(t.Context(), set, Options{}, nil)
	if actual, found := errors.AsType[diagnostic.Diagnostic](err); !found || actual.Fixes[0].Option != diagnostic.Nodes {
		t.Errorf("error = %v, expected one that suggests the nodes option", err)
	}
	for _, grid := range mustRun(t, set, Options{KNN: knn.Options{Features: knn.Spectrum}}).FeatureSetResults {
		shouldSkip := grid.Features == knn.Adjacency || grid.Features == knn.LowRank
		assertEqual(t, string(grid.Features)+" has a SkipError", grid.SkipError != nil, shouldSkip)
		assertEqual(t, string(grid.Features)+" has no suggestion", grid.Suggested == nil, shouldSkip)
	}
}

package knn_test

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/reference"
	"elbow/loaders"
)

func mustOpen(t *testing.T, name string, options loaders.Options) *dataset.Dataset {
	t.Helper()
	set, err := loaders.Open(t.Context(), reference.DataPath(t, name), options)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func mustSearch(t *testing.T, set *dataset.Dataset, options knn.Options) *knn.SearchResult {
	t.Helper()
	options.NoSuggest = true
	result, err := knn.Search(t.Context(), set, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// searchEach returns the result for each of dims, where 0 means no reduction.
func searchEach(t *testing.T, set *dataset.Dataset, options knn.Options, dims []int) []*knn.SearchResult {
	t.Helper()
	evaluator, err := knn.NewEvaluator(t.Context(), set, options)
	if err != nil {
		t.Fatal(err)
	}
	results, err := evaluator.Search(t.Context(), dims, nil)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

// correctCounts has the number of correct predictions at each k, under each voting rule.
type correctCounts struct {
	K       []int
	Correct map[string][]int
}

func (expected correctCounts) assertMatch(t *testing.T, name string, result *knn.SearchResult) {
	t.Helper()
	votes := map[string]knn.Vote{"nearest": {}, "lowest": {Ties: knn.Lowest}, "inverse_distance": {Weights: knn.Distance, Ties: knn.Lowest}}
	for rule, correct := range expected.Correct {
		var actual []int
		for _, point := range result.Score(votes[rule]).Points {
			if slices.Contains(expected.K, point.K) {
				actual = append(actual, point.Correct)
			}
		}
		if !slices.Equal(actual, correct) {
			t.Errorf("%s, %s: actual %v, expected %v", name, rule, actual, correct)
		}
	}
}

func TestMNIST(t *testing.T) {
	expected := reference.LoadExpected[struct {
		Euclidean, Cosine correctCounts
		Confusion         struct{ Matrix [][]int }
		Neighbors         []struct {
			Row     int       `json:"test_index"`
			Rows    []int32   `json:"train_indices"`
			Squares []float64 `json:"squared_distances"`
		} `json:"neighbours"`
		First100 struct {
			correctCounts
			Predictions []int32 `json:"predictions_k1"`
		} `json:"first_100"`
	}](t, "knn-mnist.json")
	set := mustOpen(t, "mnist", loaders.Options{})

	result := mustSearch(t, set, knn.Options{})
	expected.Euclidean.assertMatch(t, "euclidean", result)
	curve := result.Score(knn.Vote{})
	confusion := curve.OutcomeAt(3).Confusion
	for truth, row := range expected.Confusion.Matrix {
		if actual := confusion.Row(truth); !slices.Equal(actual, row) {
			t.Errorf("confusion of %d: actual %v, expected %v", truth, actual, row)
		}
	}
	predictions := curve.OutcomeAt(10).Predictions
	for _, query := range expected.Neighbors {
		prediction := predictions[query.Row]
		if !slices.Equal(prediction.Neighbors, query.Rows) || !slices.EqualFunc(prediction.Distances, query.Squares, func(distance, square float64) bool { return distance == math.Sqrt(square) }) {
			t.Errorf("row %d: actual %v at %v", query.Row, prediction.Neighbors, prediction.Distances)
		}
	}

	expected.Cosine.assertMatch(t, "cosine", mustSearch(t, set, knn.Options{Metric: neighbors.Cosine, MaxK: 5}))

	result = mustSearch(t, set, knn.Options{TrainRows: 100, TestRows: 100, NoShuffle: true})
	expected.First100.assertMatch(t, "first 100", result)
	for row, prediction := range result.Score(knn.Vote{}).OutcomeAt(1).Predictions {
		if prediction.Predicted != expected.First100.Predictions[row] {
			t.Errorf("first 100: row %d is predicted as %d", row, prediction.Predicted)
		}
	}
}

func TestMNISTAfterPCA(t *testing.T) {
	expected := reference.LoadExpected[struct {
		Cases []struct {
			Dims               int
			K, Nearest, Lowest []int
		} `json:"knn_correct_after_pca"`
	}](t, "pca-mnist.json")
	var dims []int
	for _, testCase := range expected.Cases {
		dims = append(dims, testCase.Dims)
	}
	for i, result := range searchEach(t, mustOpen(t, "mnist", loaders.Options{}), knn.Options{MaxK: 5}, dims) {
		testCase := expected.Cases[i]
		correctCounts{testCase.K, map[string][]int{"nearest": testCase.Nearest, "lowest": testCase.Lowest}}.assertMatch(t, strconv.Itoa(testCase.Dims)+" dimensions", result)
	}
}

func TestNearestSeries(t *testing.T) {
	type seriesResult struct {
		Correct int
		Costs   []float64 `json:"cost_test0_to_train_first3"`
	}
	expected := reference.LoadExpected[struct {
		OneNN struct {
			Sets map[string]struct {
				Euclidean seriesResult
				DTW       seriesResult `json:"dtw_full"`
			}
		} `json:"one_nn"`
	}](t, "metrics.json")
	if len(expected.OneNN.Sets) == 0 {
		t.Fatal("no cases")
	}
	for name, testCase := range expected.OneNN.Sets {
		set := mustOpen(t, "series/"+name, loaders.Options{})
		for metric, correct := range map[neighbors.Metric]int{neighbors.Euclidean: testCase.Euclidean.Correct, neighbors.DTW: testCase.DTW.Correct} {
			correctCounts{[]int{1}, map[string][]int{"nearest": {correct}}}.assertMatch(t, name+", "+string(metric), mustSearch(t, set, knn.Options{Metric: metric, MaxK: 1}))
		}
		prediction := mustSearch(t, set, knn.Options{Metric: neighbors.DTW, TrainRows: 3, TestRows: 1, NoShuffle: true}).Score(knn.Vote{}).OutcomeAt(3).Predictions[0]
		for rank, row := range prediction.Neighbors {
			if cost := prediction.Distances[rank] * prediction.Distances[rank]; math.Abs(cost/testCase.DTW.Costs[row]-1) > 1e-12 {
				t.Errorf("%s: the cost to row %d is %v, expected %v", name, row, cost, testCase.DTW.Costs[row])
			}
		}
	}
}

func TestRepeatedScansAreGrouped(t *testing.T) {
	for group, expected := range map[string]int{"": 24, "none": 42} {
		result := mustSearch(t, mustOpen(t, "graphs/kki2009", loaders.Options{Label: "sex", Group: group}), knn.Options{})
		if actual := result.Score(knn.Vote{}).OutcomeAt(1); actual.Correct != expected || actual.Rows != 42 {
			t.Errorf("group %q: %d of %d correct, expected %d", group, actual.Correct, actual.Rows, expected)
		}
	}
}

type graphResult struct {
	Features string
	Dims     int `json:"d"`
	Correct  map[string]int
	HasTies  bool `json:"distance_ties"`
}

func TestGraphFeatures(t *testing.T) {
	for _, name := range []string{"kki2009", "hnu1", "mice"} {
		expected := reference.LoadExpected[struct {
			KNN struct {
				Tasks []struct {
					Label    string
					LeaveOut string `json:"leave_out"`
					Results  []graphResult
				}
			}
		}](t, "scree-"+name+".json")
		for _, task := range expected.KNN.Tasks {
			t.Run(name+"/"+task.Label+"/"+task.LeaveOut, func(t *testing.T) {
				options := loaders.Options{Label: task.Label}
				if task.LeaveOut == "graph" {
					options.Group = "none"
				}
				assertGraphResults(t, mustOpen(t, "graphs/"+name, options), task.Results)
			})
		}
	}
}

func assertGraphResults(t *testing.T, set *dataset.Dataset, expectedResults []graphResult) {
	t.Helper()
	for name, features := range map[string]knn.Features{
		"edge count": knn.Edges, "singular values": knn.Spectrum, "rank-d approximation": knn.LowRank,
		"whole adjacency": knn.Adjacency, "PCA of adjacency": knn.Adjacency,
	} {
		cases := slices.DeleteFunc(slices.Clone(expectedResults), func(r graphResult) bool { return r.Features != name || r.HasTies })
		var dims []int
		for _, testCase := range cases {
			dims = append(dims, testCase.Dims)
		}
		if dims == nil {
			continue
		}
		for i, result := range searchEach(t, set, knn.Options{Features: features, CV: knn.LeaveOneOut, MaxK: 5}, dims) {
			testCase := cases[i]
			expected := correctCounts{[]int{1, 3, 5}, map[string][]int{"lowest": {testCase.Correct["1"], testCase.Correct["3"], testCase.Correct["5"]}}}
			expected.assertMatch(t, name+" "+strconv.Itoa(testCase.Dims), result)
		}
	}
}

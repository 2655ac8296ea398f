package rank_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/rank"
)

const rowCount, columnCount = 240, 8

func formatColumn(getValue func(row int) int) []string {
	texts := make([]string, rowCount)
	for row := range texts {
		texts[row] = strconv.Itoa(getValue(row))
	}
	return texts
}

func newClassLabels() *dataset.Labels {
	return dataset.NewLabels("class", formatColumn(func(row int) int { return row % 3 }))
}

// generateInput returns unlabeled rows whose three classes are separation apart.
func generateInput(name string, separation float64, seed uint64) rank.Input {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, rowCount*columnCount)
	for i := range values {
		values[i] = random.NormFloat64()
		if i%columnCount == i/columnCount%3 {
			values[i] += separation
		}
	}
	return rank.Input{Name: name, Data: &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values)}}
}

func mustRank(t *testing.T, inputs ...rank.Input) *rank.Result {
	t.Helper()
	result, err := rank.Run(t.Context(), inputs, rank.Options{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestScoresEqualSeparateSearches(t *testing.T) {
	inputs := []rank.Input{generateInput("weak", 1, 1), generateInput("strong", 5, 2), generateInput("strong again", 5, 2)}
	inputs[1].Data.Labels = newClassLabels()
	var snapshots []*rank.Result
	result, err := rank.Run(t.Context(), inputs, rank.Options{}, func(snapshot *rank.Result) { snapshots = append(snapshots, snapshot) })
	if err != nil || result.BestIndex != 1 || result.Candidates[1].Difference != nil {
		t.Fatalf("%+v, %v; expected candidate 1 as the best", result, err)
	}
	if first := snapshots[0]; first.IsDone || first.Candidates[0].Health != nil {
		t.Errorf("the first snapshot was modified: %+v", first)
	}
	for i, input := range inputs {
		input.Data.Labels = newClassLabels()
		search, err := knn.Search(t.Context(), input.Data, knn.Options{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		expected, actual := search.Score(knn.Vote{}).TunedOutcome(), result.Candidates[i].Score
		if actual.K != expected.K || actual.Correct != expected.Correct {
			t.Errorf("%s: %d correct at k = %d, expected %d at %d", input.Name, actual.Correct, actual.K, expected.Correct, expected.K)
		}
	}
	// The best candidate is correct on every row. Holm's correction doubles the smaller of two p-values.
	weak, tied := result.Candidates[0].Difference, result.Candidates[2].Difference
	if expected := 4 * math.Pow(0.5, float64(weak.BreakCount)); weak.FixCount != 0 || math.Abs(weak.PValue/expected-1) > 1e-9 || tied.PValue != 1 {
		t.Errorf("differences %+v and %+v, expected p-values %v and 1", weak, tied, expected)
	}
}

func TestDuplicatesOfOneCandidateLeaveTheSplit(t *testing.T) {
	healthy, repeated := generateInput("healthy", 2, 1), generateInput("repeated", 2, 2)
	healthy.Data.Labels = newClassLabels()
	rows := make([]int32, rowCount)
	for row := range rows {
		rows[row] = int32(row % 30)
	}
	repeated.Data.X = repeated.Data.X.Select(rows)
	expected := mustRank(t, healthy).Candidates[0].Score
	candidates := mustRank(t, repeated, healthy).Candidates
	if actual := candidates[1].Score; actual.Correct != expected.Correct || actual.K != expected.K || candidates[0].Difference != nil && candidates[0].Difference.RowCount != expected.Rows {
		t.Errorf("score %+v, expected %+v", actual, expected)
	}
	if !candidates[0].Health.IsCollapsed() || len(candidates[0].Score.Setup.Diagnostics) > 0 {
		t.Errorf("%+v, expected a collapse and no note about copies", candidates[0])
	}
}

func TestOverlapMatchesNaiveSearch(t *testing.T) {
	inputs := []rank.Input{generateInput("first", 3, 1), generateInput("second", 4, 1)}
	listNeighbors := func(x dataset.Matrix, query int) []int32 {
		distances := make([]float64, rowCount)
		for row := range distances {
			distances[row] = neighbors.Distance(x.Row(query, make([]float64, columnCount)), x.Row(row, make([]float64, columnCount)), 1, neighbors.Options{})
		}
		rows := dataset.IndexRange(0, rowCount)
		slices.SortFunc(rows, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
		return rows[1 : 1+rank.OverlapNeighborCount]
	}
	sharedCount := 0.0
	for query := range rowCount {
		expected := listNeighbors(inputs[0].Data.X, query)
		for _, row := range listNeighbors(inputs[1].Data.X, query) {
			if slices.Contains(expected, row) {
				sharedCount++
			}
		}
	}
	result := mustRank(t, inputs...)
	if actual, expected := result.Candidates[1].NeighborOverlap, sharedCount/rowCount/rank.OverlapNeighborCount; math.Abs(actual-expected) > 1e-12 {
		t.Errorf("overlap = %v, expected %v", actual, expected)
	}
	if result.BestIndex != rank.NoCandidate || result.Candidates[0].NeighborOverlap != 1 {
		t.Errorf("%+v, expected no best candidate and an overlap of 1 for the first", result)
	}
}

func TestAlignment(t *testing.T) {
	withLabels := func(getClass func(row int) int) func(*dataset.Dataset) {
		return func(data *dataset.Dataset) { data.Labels = dataset.NewLabels("y", formatColumn(getClass)) }
	}
	withNames := func(getName func(row int) int) func(*dataset.Dataset) {
		return func(data *dataset.Dataset) { data.RowNames = formatColumn(getName) }
	}
	cases := []struct {
		name          string
		modify        func(*dataset.Dataset)
		expectedError string
	}{
		{"fewer rows", func(data *dataset.Dataset) { data.X = data.X.Select(dataset.IndexRange(0, 200)) }, "a has 240 rows, but b has 200"},
		{"shifted labels", withLabels(func(row int) int { return (row + 1) % 3 }), `the label of row 0 is "0" in a, but "1" in b`},
		{"other codes in another order", withLabels(func(row int) int { return 1 + row/80 }), "the label of row 1"},
		{"other codes", withLabels(func(row int) int { return 1 + row%3 }), ""},
		{"reversed ids", withNames(func(row int) int { return rowCount - 1 - row }), `row 0 is named "0" in a, but "239" in b`},
		{"row numbers from 1", withNames(func(row int) int { return row + 1 }), ""},
		{"ids of another kind", withNames(func(row int) int { return 9000 - row }), ""},
	}
	for _, testCase := range cases {
		a, b := generateInput("a", 3, 1), generateInput("b", 3, 2)
		a.Data.Labels, a.Data.RowNames = newClassLabels(), formatColumn(func(row int) int { return row })
		testCase.modify(b.Data)
		_, err := rank.Run(t.Context(), []rank.Input{a, b}, rank.Options{}, nil)
		if (err == nil) != (testCase.expectedError == "") || err != nil && !strings.Contains(err.Error(), testCase.expectedError) {
			t.Errorf("%s: error %v, expected %q", testCase.name, err, testCase.expectedError)
		}
	}
}

package rank

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
)

// generateUnequalClasses returns rows in classes of unequal size, in groups of groupSize rows.
func generateUnequalClasses(separation float64, groupSize int) *dataset.Dataset {
	const rowCount = 400
	random := rand.New(rand.NewPCG(math.Float64bits(separation), 0))
	values, classes, groups := make([]float64, rowCount), make([]string, rowCount), make([]string, rowCount)
	for row := range values {
		class := max(0, row/groupSize%5-2)
		values[row], classes[row], groups[row] = random.NormFloat64()+separation*float64(class), strconv.Itoa(class), strconv.Itoa(row/groupSize)
	}
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, 1, values), Labels: dataset.NewLabels("class", classes)}
	if groupSize > 1 {
		data.Groups = dataset.NewLabels("group", groups)
	}
	return data
}

func TestTermsSumToTheScoreDifference(t *testing.T) {
	for _, scoring := range []knn.Scoring{knn.ScoreBalanced, knn.ScoreF1} {
		var outcomes []*knn.Outcome
		for _, separation := range []float64{0.1, 2} {
			search, err := knn.Search(t.Context(), generateUnequalClasses(separation, 1), knn.Options{}, nil)
			if err != nil {
				t.Fatal(err)
			}
			outcomes = append(outcomes, search.Score(knn.Vote{Scoring: scoring}).OutcomeAt(15))
		}
		actual := 0.0
		for _, term := range decomposeDifference(outcomes[0], outcomes[1]) {
			actual += term
		}
		if expected := outcomes[1].Value() - outcomes[0].Value(); math.Abs(actual-expected) > 1e-12 {
			t.Errorf("%s: the terms sum to %v, expected %v", scoring, actual, expected)
		}
	}
}

func TestClassAverageIsComparedByGroup(t *testing.T) {
	const groupSize = 40
	inputs := []Input{{"weak", generateUnequalClasses(0.1, groupSize)}, {"strong", generateUnequalClasses(20, groupSize)}}
	result, err := Run(t.Context(), inputs, Options{KNN: knn.Options{CV: 2}, Vote: knn.Vote{Scoring: knn.ScoreBalanced}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	// The weak candidate misses the 4 groups of the small classes, and 2 of their 16 sign patterns are so extreme.
	if actual, expected := result.Candidates[0].Difference.PValue, 2.0/16; math.Abs(actual-expected) > 1e-12 {
		t.Errorf("p = %v, expected %v", actual, expected)
	}
}

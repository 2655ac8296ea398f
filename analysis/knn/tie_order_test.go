package knn

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
	"elbow/analysis/reference"
)

// newTiedTable is sorted by class, and has three features with three values each. The first feature
// predicts the class with a probability of 0.8, which is the best possible accuracy.
func newTiedTable(seed uint64, rowCount int) *dataset.Dataset {
	random := newRandom(seed)
	getClass := func(row int) int { return 2 * row / rowCount }
	return newTable(rowCount, 3, func(row, column int) float64 {
		switch {
		case column > 0:
			return float64(random.IntN(3))
		case random.Float64() < 0.8:
			return float64(2 * getClass(row))
		default:
			return float64(2 - 2*getClass(row))
		}
	}, getClass)
}

func permuteRows(set *dataset.Dataset, seed uint64) *dataset.Dataset {
	rows := dataset.IndexRange(0, set.Len())
	newRandom(seed).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return set.Select(rows)
}

// Leave-one-out and an official split draw no random sample, so their results must be identical.
func TestRowOrderDoesNotChangeResults(t *testing.T) {
	reference.CheckProperty(t, func(r *rapid.T) {
		seed := rapid.Uint64().Draw(r, "seed")
		options := Options{Seed: seed, Scale: rapid.SampledFrom([]preprocess.ScaleMode{preprocess.ScaleNone, preprocess.ScaleStandard}).Draw(r, "scale")}
		sorted := newTiedTable(seed, rapid.IntRange(10, 40).Draw(r, "rows"))
		permuted := permuteRows(sorted, seed)
		if rapid.Bool().Draw(r, "official") {
			sorted.Test = newTiedTable(seed+1, 20)
			permuted.Test = permuteRows(sorted.Test, seed)
		}
		expected, actual := mustSearch(t, sorted, options).Score(Vote{}), mustSearch(t, permuted, options).Score(Vote{})
		assertEqual(r, "Points", actual.Points, expected.Points)
		assertEqual(r, "SuggestedK", actual.SuggestedK, expected.SuggestedK)
		assertEqual(r, "tuned score", actual.TunedOutcome().Score, expected.TunedOutcome().Score)
	})
}

// A random split of a sorted file must score as one of a shuffled file does, on average.
func TestSortedFileScoresAsShuffledFile(t *testing.T) {
	for name, test := range map[string]struct {
		rowCount, trialCount int
		options              Options
	}{
		"holdout":              {1000, 12, Options{}},
		"folds":                {600, 8, Options{CV: 5}},
		"refitted folds":       {600, 4, Options{CV: 3, Scale: preprocess.ScaleStandard}},
		"above the sort limit": {2 * maxSortedRows, 1, Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			var tunedDifference, trainingDifference, sortedAccuracy float64
			for seed := range uint64(test.trialCount) {
				set := newTiedTable(seed, test.rowCount)
				sorted := mustSearch(t, set, test.options).Score(Vote{})
				shuffled := mustSearch(t, permuteRows(set, seed), test.options).Score(Vote{})
				weight := 1 / float64(test.trialCount)
				sortedAccuracy += weight * sorted.TunedOutcome().Accuracy
				tunedDifference += weight * (sorted.TunedOutcome().Accuracy - shuffled.TunedOutcome().Accuracy)
				trainingDifference += weight * (sorted.Points[14].TrainingScore - shuffled.Points[14].TrainingScore)
			}
			if sortedAccuracy < 0.76 || math.Abs(tunedDifference) > 0.03 || math.Abs(trainingDifference) > 0.03 {
				t.Errorf("sorted accuracy %.3f, which exceeds the shuffled one by %.3f (%.3f on training rows)", sortedAccuracy, tunedDifference, trainingDifference)
			}
		})
	}
}

package tune_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/tune"
)

const columnCount = 4

// generateNoise returns groups of groupSize similar rows. The label of a group is independent of its features.
func generateNoise(seed uint64, rowCount, groupSize int) *dataset.Dataset {
	const groupSpread = 0.01
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, rowCount*columnCount)
	labels, groups := make([]string, rowCount), make([]string, rowCount)
	for row := range rowCount {
		groups[row], labels[row] = strconv.Itoa(row/groupSize), strconv.Itoa(row/groupSize%2)
		for i := row * columnCount; i < (row+1)*columnCount; i++ {
			values[i] = random.NormFloat64()
			if row%groupSize > 0 {
				values[i] = values[i-columnCount] + groupSpread*values[i]
			}
		}
	}
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values), Labels: dataset.NewLabels("label", labels)}
	if groupSize > 1 {
		data.Groups = dataset.NewLabels("subject", groups)
	}
	return data
}

func mustTune(t *testing.T, data *dataset.Dataset, options tune.Options) *tune.Result {
	t.Helper()
	result, err := tune.Run(t.Context(), data, options, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTuningOnNoiseStaysAtChance(t *testing.T) {
	if testing.Short() {
		t.Skip("the simulation is too slow under the race detector")
	}
	const seedCount, rowCount, chance, tolerance, minOptimism = 16, 120, 0.5, 0.05, 0.04
	for _, test := range []struct {
		name      string
		groupSize int
		options   knn.Options
	}{
		{"holdout", 1, knn.Options{TestSize: 0.4}},
		{"holdout by group", 3, knn.Options{TestSize: 0.4}},
		{"folds", 1, knn.Options{CV: 4}},
		{"folds by group", 3, knn.Options{CV: 4}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var meanHeadline, meanTraining float64
			for seed := range uint64(seedCount) {
				result := mustTune(t, generateNoise(seed, rowCount, test.groupSize), tune.Options{KNN: test.options})
				meanHeadline += result.Outcome.Accuracy / seedCount
				meanTraining += result.Best.TrainingScore / seedCount
			}
			if meanHeadline > chance+tolerance {
				t.Errorf("mean headline accuracy = %.3f, expected at most %.3f", meanHeadline, chance+tolerance)
			}
			if meanTraining < chance+minOptimism {
				t.Errorf("mean best training score = %.3f, expected the optimism of a selection", meanTraining)
			}
		})
	}
}

func TestEachTrialEqualsItsOwnSearch(t *testing.T) {
	const maxK, expectedCount = 3, 3 * 2 * 2 * 3
	data := generateNoise(1, 80, 1)
	base := knn.Options{TestSize: 0.25, MaxK: maxK}
	result := mustTune(t, data, tune.Options{KNN: base, Vote: knn.Vote{Scoring: knn.ScoreF1}})
	if len(result.Trials) != expectedCount {
		t.Fatalf("%d trials, expected %d", len(result.Trials), expectedCount)
	}
	for _, trial := range result.Trials {
		options := base
		options.Metric, options.Scale = trial.Metric, trial.Scale
		search, err := knn.Search(t.Context(), data, options, nil)
		if err != nil {
			t.Fatal(err)
		}
		expected := search.Score(knn.Vote{Weights: trial.Weights, Scoring: knn.ScoreF1}).Points[trial.K-1]
		if trial.TrainingScore != expected.TrainingScore || trial.HeldOut.Value() != expected.Value() {
			t.Errorf("%v scores %v and %v, expected %v and %v", trial.Setting, trial.TrainingScore, trial.HeldOut.Value(), expected.TrainingScore, expected.Value())
		}
		if trial.TrainingScore > result.Best.TrainingScore {
			t.Errorf("%v has a higher training score than the best, %v", trial.Setting, result.Best.Setting)
		}
	}
	if result.Outcome.Value() != result.Best.HeldOut.Value() {
		t.Errorf("headline = %v, expected the held-out score %v of the best", result.Outcome.Value(), result.Best.HeldOut.Value())
	}
}

func TestOptionsFixTheirAxis(t *testing.T) {
	data := generateNoise(2, 60, 1)
	for _, test := range []struct {
		name          string
		options       tune.Options
		expectedCount int
		isAllowed     func(tune.Setting) bool
	}{
		{"metric", tune.Options{KNN: knn.Options{Metric: neighbors.Cosine}}, 100, func(s tune.Setting) bool { return s.Metric == neighbors.Cosine }},
		{"scale", tune.Options{KNN: knn.Options{Scale: preprocess.ScaleNone}}, 150, func(s tune.Setting) bool { return s.Scale == preprocess.ScaleNone }},
		{"weights", tune.Options{Vote: knn.Vote{Weights: knn.Uniform}}, 150, func(s tune.Setting) bool { return s.Weights == knn.Uniform }},
		{"k past the default curve", tune.Options{KNN: knn.Options{K: 31}}, 12, func(s tune.Setting) bool { return s.K == 31 }},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.options.KNN.CV = 3
			result := mustTune(t, data, test.options)
			hasOther := slices.ContainsFunc(result.Trials, func(trial tune.Trial) bool { return !test.isAllowed(trial.Setting) })
			if len(result.Trials) != test.expectedCount || hasOther || result.Outcome.K != result.Best.K {
				t.Errorf("%d trials with best %v, expected %d on the fixed axis", len(result.Trials), result.Best.Setting, test.expectedCount)
			}
		})
	}
}

func TestSnapshotsGrowByOneSearch(t *testing.T) {
	var actual []int
	options := tune.Options{KNN: knn.Options{TestSize: 0.25, MaxK: 2}}
	_, err := tune.Run(t.Context(), generateNoise(3, 40, 1), options, func(snapshot *tune.Result) { actual = append(actual, len(snapshot.Trials)) })
	if expected := []int{4, 8, 12, 16, 20}; err != nil || !slices.Equal(actual, expected) {
		t.Errorf("trial counts = %v with error %v, expected %v", actual, err, expected)
	}
}

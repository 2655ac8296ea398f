package knn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

func mustPermute(tb testing.TB, curves []*Curve, options PermutationOptions) *PermutationTest {
	tb.Helper()
	test, err := RunPermutationTest(tb.Context(), curves, options)
	if err != nil {
		tb.Fatal(err)
	}
	return test
}

// newSubjectNoise returns subjects of 1 to 8 similar rows. A row has its subject's class with
// probability agreement, and otherwise a random one. No class depends on the features.
func newSubjectNoise(seed uint64, agreement float64) *dataset.Dataset {
	const subjectCount, maxSize, columnCount = 32, 8, 3
	random := newRandom(seed)
	var subjects, classes []int
	var values []float64
	for subject := range subjectCount {
		center := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		subjectClass := random.IntN(2)
		for range 1 + random.IntN(maxSize) {
			class := subjectClass
			if random.Float64() >= agreement {
				class = random.IntN(2)
			}
			subjects, classes = append(subjects, subject), append(classes, class)
			for _, coordinate := range center {
				values = append(values, coordinate+0.2*random.NormFloat64())
			}
		}
	}
	set := newTable(len(classes), columnCount, func(row, column int) float64 { return values[row*columnCount+column] }, func(row int) int { return classes[row] })
	set.Groups = newLabels("subject", len(classes), func(row int) int { return subjects[row] })
	return set
}

// On noise, the rank of the true labels among the permutations is uniform. Tied scores make the
// p-value larger, so the bound on small p-values is the tighter one.
func TestPValuesAreUniformOnNoise(t *testing.T) {
	const permutationCount, maxK = 19, 7
	trialCount := 200
	if testing.Short() {
		trialCount = 30
	}
	newRows := func(seed uint64) *dataset.Dataset { return newNoise(seed, ungrouped) }
	newSubjects := func(agreement float64) func(uint64) *dataset.Dataset {
		return func(seed uint64) *dataset.Dataset { return newSubjectNoise(seed, agreement) }
	}
	for name, test := range map[string]struct {
		newSet  func(seed uint64) *dataset.Dataset
		options Options
		vote    Vote
		dims    []int
	}{
		"leave-one-out":            {newRows, Options{}, Vote{}, []int{0}},
		"folds":                    {newRows, Options{CV: 5}, Vote{Scoring: ScoreF1}, []int{0}},
		"holdout":                  {newRows, Options{TestSize: 0.5}, Vote{Scoring: ScoreAUC, Weights: Distance}, []int{0}},
		"regression":               {newRows, Options{Task: Regress}, Vote{}, []int{0}},
		"several dimension counts": {newRows, Options{CV: 3}, Vote{}, []int{1, 2, 5}},
		"groups with one class":    {newSubjects(1), Options{}, Vote{}, []int{0}},
		"groups in folds":          {newSubjects(1), Options{CV: 4}, Vote{Scoring: ScoreBalanced}, []int{0}},
		"groups in a holdout":      {newSubjects(1), Options{TestSize: 0.5}, Vote{}, []int{0}},
		"groups with label errors": {newSubjects(0.8), Options{}, Vote{}, []int{0}},
		"groups of random labels":  {newSubjects(0), Options{}, Vote{}, []int{0}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.options.Scale, test.options.MaxK = preprocess.ScaleNone, maxK
			var pValues []float64
			for seed := range uint64(trialCount) {
				test.options.Seed = seed
				curves := scoreEachDimCount(t, test.newSet(seed), test.options, test.vote, test.dims)
				pValues = append(pValues, mustPermute(t, curves, PermutationOptions{Count: permutationCount}).PValue())
			}
			slices.Sort(pValues)
			for _, level := range []float64{0.05, 0.25, 0.5, 0.75} {
				count, _ := slices.BinarySearch(pValues, level+1e-9)
				rate, standardError := float64(count)/float64(trialCount), math.Sqrt(level*(1-level)/float64(trialCount))
				t.Logf("%.3f of the p-values are at most %v", rate, level)
				if rate > level+3*standardError || rate < level-4*standardError {
					t.Errorf("%.3f of the p-values are at most %v", rate, level)
				}
			}
		})
	}
}

func scoreEachDimCount(tb testing.TB, set *dataset.Dataset, options Options, vote Vote, dimCounts []int) []*Curve {
	tb.Helper()
	evaluator, err := NewEvaluator(tb.Context(), set, options)
	if err != nil {
		tb.Fatal(err)
	}
	results, err := evaluator.Search(tb.Context(), dimCounts, nil)
	if err != nil {
		tb.Fatal(err)
	}
	curves := make([]*Curve, len(results))
	for i, result := range results {
		curves[i] = result.Score(vote)
	}
	return curves
}

func TestPermutationsDetectSignal(t *testing.T) {
	const rowCount = 180
	for name, test := range map[string]struct {
		// getGroup is nil for independent rows. The class of a row is row % 3.
		getGroup func(row int) int
		options  Options
	}{
		"leave-one-out":             {nil, Options{}},
		"fixed k":                   {nil, Options{TestSize: 0.4, K: 40, NoSuggest: true}},
		"regression":                {nil, Options{Task: Regress, CV: 5}},
		"groups with one class":     {func(row int) int { return row % 36 }, Options{}},
		"groups with equal classes": {func(row int) int { return row / 6 }, Options{}},
	} {
		set := newGaussianMixture(rowCount, 8)
		if test.getGroup != nil {
			set.Groups = newLabels("subject", rowCount, test.getGroup)
		}
		curve := mustSearch(t, set, test.options).Score(Vote{})
		result := mustPermute(t, []*Curve{curve}, PermutationOptions{Count: 99, K: test.options.K})
		assertEqual(t, name, *result, PermutationTest{Count: 99, IsByGroup: test.getGroup != nil})
		assertEqual(t, name+": PValue", result.PValue(), 0.01)
	}
}

// In each lane, the statistic must be the tuned score of that lane's labels.
func TestPermutationStatisticIsTheTunedScore(t *testing.T) {
	votes := []Vote{{}, {Ties: Lowest}, {Weights: Distance}, {Scoring: ScoreBalanced}, {Scoring: ScoreF1}, {Scoring: ScoreAUC}}
	set := newGaussianMixture(400, 6)
	searched := scoreEachDimCount(t, set, Options{}, Vote{}, []int{1, 3, 6})
	random := newRandom(1)
	for _, vote := range votes {
		scoreCurves := func() (curves []*Curve) {
			for _, curve := range searched {
				curves = append(curves, curve.Result.Score(vote))
			}
			return curves
		}
		scorer := newPermutationScorer(kernel.VectorsOf(t.Context()), scoreCurves(), PermutationOptions{})
		expected := make([]float64, scorer.getBatchSize())
		for lane := range expected {
			classes := set.Labels.ClassIndices
			random.Shuffle(len(classes), func(i, j int) { classes[i], classes[j] = classes[j], classes[i] })
			copy(scorer.trainTarget.classIndices, classes)
			copy(scorer.testTarget.classIndices, classes)
			scorer.storeLane(lane)
			_, outcome := SelectCurve(scoreCurves())
			expected[lane] = outcome.Value()
		}
		assertEqual(t, fmt.Sprintf("statistics of %+v", vote), scorer.computeStatistics(), expected)
	}
}

func TestPermutationsAreIndependentOfThreadCount(t *testing.T) {
	curves := []*Curve{mustSearch(t, newSubjectNoise(1, 0.8), Options{}).Score(Vote{})}
	options := PermutationOptions{Count: 200}
	expected := mustPermute(t, curves, options)
	for _, threadCount := range []int{1, 5} {
		actual, err := RunPermutationTest(work.WithThreads(t.Context(), threadCount), curves, options)
		if err != nil {
			t.Fatal(err)
		}
		assertEqual(t, "PermutationTest", actual, expected)
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := RunPermutationTest(canceled, curves, options); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected context.Canceled", err)
	}
}

func TestIsAboveChance(t *testing.T) {
	decisive := Score{Scoring: ScoreAccuracy, Accuracy: 0.9, ValueInterval: [2]float64{0.8, 0.95}, Chance: 0.5}
	marginal := Score{Scoring: ScoreAccuracy, Accuracy: 0.6, ValueInterval: [2]float64{0.45, 0.7}, Chance: 0.5}
	below := Score{Scoring: ScoreAccuracy, Accuracy: 0.45, ValueInterval: [2]float64{0.3, 0.6}, Chance: 0.5}
	for name, test := range map[string]struct {
		permutations *PermutationTest
		score        Score
		expected     bool
	}{
		"interval above chance":  {nil, decisive, true},
		"interval spans chance":  {nil, marginal, false},
		"significant":            {&PermutationTest{Count: 999, AsGoodCount: 20}, marginal, true},
		"not significant":        {&PermutationTest{Count: 999, AsGoodCount: 80}, decisive, false},
		"score below chance":     {&PermutationTest{Count: 999}, below, false},
		"too few to be decisive": {&PermutationTest{Count: 9}, decisive, true},
	} {
		assertEqual(t, name, test.permutations.IsAboveChance(test.score), test.expected)
	}
}

func BenchmarkPermutationTest(b *testing.B) {
	result := mustSearch(b, newGaussianMixture(10_000, 8), Options{})
	for name, vote := range map[string]Vote{"default": {}, "distance": {Weights: Distance}, "balanced": {Scoring: ScoreBalanced}, "auc": {Scoring: ScoreAUC}} {
		curves := []*Curve{result.Score(vote)}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustPermute(b, curves, PermutationOptions{Count: 999})
			}
		})
	}
}

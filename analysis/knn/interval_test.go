package knn

import (
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/preprocess"
)

// The expected values are from scipy's binomtest(…).proportion_ci(method="wilson").
func TestWilsonInterval(t *testing.T) {
	for name, test := range map[string]struct {
		successCount, trialCount float64
		expected                 [2]float64
	}{
		"large sample": {9717, 10000, [2]float64{0.9682642678014233, 0.9747734681356803}},
		"small sample": {24, 42, [2]float64{0.4220623987810458, 0.7088234882381393}},
		"no success":   {0, 5, [2]float64{0, 0.43448246478317476}},
		"no failure":   {5, 5, [2]float64{0.5655175352168251, 1}},
	} {
		actual := computeWilsonInterval(test.successCount/test.trialCount, test.trialCount)
		if !isClose(actual[0], test.expected[0]) || !isClose(actual[1], test.expected[1]) {
			t.Errorf("%s: interval = %v, expected %v", name, actual, test.expected)
		}
	}
}

// scoreGroupedTestPart scores groups of 4 rows at k = 1. isCorrect selects the test rows that are
// predicted correctly.
func scoreGroupedTestPart(t *testing.T, groupCount int, isCorrect func(row int) bool) Score {
	t.Helper()
	const groupSize = 4
	train := newColumnTable([]float64{0, 1}, []int{0, 0})
	train.Groups = newLabels("subject", 2, func(row int) int { return groupCount + row })
	test := newTable(groupSize*groupCount, 1, func(row, _ int) float64 { return float64(row) }, func(row int) int {
		if isCorrect(row) {
			return 0
		}
		return 1
	})
	test.Groups = newLabels("subject", test.Len(), func(row int) int { return row / groupSize })
	return mustSearch(t, withTestPart(train, test), Options{}).Score(Vote{}).Points[0].Score
}

func TestIntervalFollowsCorrelationWithinGroups(t *testing.T) {
	correlated := scoreGroupedTestPart(t, 30, func(row int) bool { return row < 60 })
	assertEqual(t, "interval of uniform groups", correlated.Interval, computeWilsonInterval(0.5, 30))
	uncorrelated := scoreGroupedTestPart(t, 30, func(row int) bool { return row%2 == 0 })
	assertEqual(t, "interval of mixed groups", uncorrelated.Interval, computeWilsonInterval(0.5, 120))
}

// noiseKind is the dependence among the rows of a group in simulated noise.
type noiseKind int

const (
	ungrouped noiseKind = iota
	independentRows
	sharedLabel
	sharedLabelAndFeatures
)

// newNoise returns 100 × 5 normal values with two classes that are independent of them.
func newNoise(seed uint64, kind noiseKind) *dataset.Dataset {
	const rowCount, columnCount, groupSize = 100, 5, 5
	random := newRandom(seed)
	centers := make([]float64, rowCount/groupSize*columnCount)
	for i := range centers {
		centers[i] = random.NormFloat64()
	}
	// The classes are exactly balanced in every second trial, and drawn at random in the others.
	classes := make([]int, rowCount)
	for i := range classes {
		classes[i] = (i + random.IntN(2)*int(seed%2)) % 2
	}
	set := newTable(rowCount, columnCount, func(row, column int) float64 {
		if kind == sharedLabelAndFeatures {
			return centers[row/groupSize*columnCount+column] + 0.2*random.NormFloat64()
		}
		return random.NormFloat64()
	}, func(row int) int {
		if kind >= sharedLabel {
			return classes[row/groupSize]
		}
		return classes[row]
	})
	if kind != ungrouped {
		set.Groups = newLabels("subject", rowCount, func(row int) int { return row / groupSize })
	}
	return set
}

// On noise the true accuracy is 0.5. At most 8% of the intervals may exclude it, and their mean
// width is bounded. A Wilson interval has a width of 0.19 on 100 rows, and 0.40 on 20.
func TestIntervalCoverage(t *testing.T) {
	const trialCount, maxMissRate = 300, 0.08
	for name, test := range map[string]struct {
		options  Options
		kind     noiseKind
		maxWidth float64
	}{
		"leave-one-out":              {Options{}, ungrouped, 0.30},
		"10 folds":                   {Options{CV: 10}, ungrouped, 0.26},
		"holdout":                    {Options{TestSize: 0.25}, ungrouped, 0.37},
		"groups of independent rows": {Options{}, independentRows, 0.28},
		"groups with one label":      {Options{}, sharedLabel, 0.50},
		"folds of similar rows":      {Options{CV: 5}, sharedLabelAndFeatures, 0.50},
		"holdout of similar rows":    {Options{TestSize: 0.25}, sharedLabelAndFeatures, 0.66},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test.options.Scale = preprocess.ScaleNone
			missRates, meanWidths := map[string]float64{}, map[string]float64{}
			for seed := range uint64(trialCount) {
				curve := mustSearch(t, newNoise(seed, test.kind), test.options).Score(Vote{})
				for k, score := range map[string]Score{
					"tuned": curve.TunedOutcome().Score, "1": curve.Points[0].Score, "5": curve.Points[4].Score, "25": curve.Points[24].Score,
				} {
					lower, upper := score.Interval[0], score.Interval[1]
					meanWidths[k] += (upper - lower) / trialCount
					if lower > 0.5 || upper < 0.5 {
						missRates[k] += 1.0 / trialCount
					}
				}
			}
			for k, width := range meanWidths {
				t.Logf("k %s: miss rate %.3f, mean width %.2f", k, missRates[k], width)
				if missRates[k] > maxMissRate || width > test.maxWidth {
					t.Errorf("k %s: expected a miss rate of at most %v and a width of at most %v", k, maxMissRate, test.maxWidth)
				}
			}
		})
	}
}

package knn

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
)

var classAverages = []Scoring{ScoreBalanced, ScoreF1, ScoreAUC}

// newUnequalClasses returns rowCount rows, from firstRow, of a formula without distance ties.
func newUnequalClasses(firstRow, rowCount, classCount int) *dataset.Dataset {
	classCycle := []int{0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3}
	getClass := func(row int) int { return min(classCycle[(firstRow+row)%len(classCycle)], classCount-1) }
	return newTable(rowCount, 2, func(row, column int) float64 {
		index := float64(firstRow + row)
		return math.Sin(index*index*0.37+float64(column)*index*1.3) + 0.4*float64(getClass(row)*column)
	}, getClass)
}

// The expected values are balanced_accuracy_score, f1_score(average="macro") and
// roc_auc_score(multi_class="ovr") of KNeighborsClassifier(6), on the test part and by LeaveOneOut.
func TestScoringsMatchScikitLearn(t *testing.T) {
	const k = 6
	for name, test := range map[string]struct {
		classCount     int
		weights        Weights
		test, training []float64
	}{
		"two classes":            {2, Uniform, []float64{0.649749373434, 0.632089933572, 0.777255639098}, []float64{0.661796536797, 0.658612173745, 0.690746753247}},
		"two classes, weighted":  {2, Distance, []float64{0.728696741855, 0.725085910653, 0.790726817043}, []float64{0.667748917749, 0.668006685035, 0.698953823954}},
		"four classes":           {4, Uniform, []float64{0.308229813665, 0.282936507937, 0.710783184930}, []float64{0.288988095238, 0.266501650165, 0.688805588673}},
		"four classes, weighted": {4, Distance, []float64{0.454839544513, 0.472100064884, 0.735543471886}, []float64{0.310485347985, 0.307889478942, 0.688064696101}},
	} {
		t.Run(name, func(t *testing.T) {
			set := withTestPart(newUnequalClasses(0, 150, test.classCount), newUnequalClasses(150, 80, test.classCount))
			result := mustSearch(t, set, Options{Scale: preprocess.ScaleNone})
			accuracy := result.Score(Vote{Weights: test.weights, Ties: Lowest}).Points[k-1]
			for i, scoring := range classAverages {
				curve := result.Score(Vote{Weights: test.weights, Ties: Lowest, Scoring: scoring})
				point := curve.Points[k-1]
				if !isClose(point.Value(), test.test[i]) || !isClose(point.TrainingScore, test.training[i]) {
					t.Errorf("%s = %v (%v on training rows), expected %v (%v)", scoring, point.Value(), point.TrainingScore, test.test[i], test.training[i])
				}
				assertEqual(t, "Score of the outcome", curve.OutcomeAt(k).Score, point.Score)
				assertEqual(t, "Accuracy", point.Accuracy, accuracy.Accuracy)
				assertEqual(t, "Interval", point.Interval, accuracy.Interval)
			}
		})
	}
}

// The k of each fold must be the one that a search of the other folds suggests.
func TestNestedSelectionMaximizesScoring(t *testing.T) {
	const foldCount = 4
	for name, scale := range map[string]preprocess.ScaleMode{"shared search": preprocess.ScaleNone, "fit per fold": preprocess.ScaleStandard} {
		set := newUnequalClasses(0, 120, 3)
		result := mustSearch(t, set, Options{CV: foldCount, Scale: scale})
		foldIndices := result.plan.split.FoldIndices
		for fold := range int32(foldCount) {
			trainRows := slices.DeleteFunc(dataset.IndexRange(0, set.Len()), func(row int32) bool { return foldIndices[row] == fold })
			separate := mustSearch(t, withTestPart(set.Select(trainRows), newUnequalClasses(200, 20, 3)), Options{Scale: scale})
			for _, scoring := range classAverages {
				prediction := result.Score(Vote{Scoring: scoring}).TunedOutcome().Predictions[slices.Index(foldIndices, fold)]
				assertEqual(t, name+": k for "+string(scoring), len(prediction.Neighbors), separate.Score(Vote{Scoring: scoring}).SuggestedK)
			}
		}
	}
}

func TestSelectBestCurveAcrossBlockCounts(t *testing.T) {
	set := newGaussianMixture(340, 16)
	curves := []*Curve{
		mustSearch(t, set, Options{CV: LeaveOneOut, Dims: 1, Metric: neighbors.Cosine}).Score(Vote{}),
		mustSearch(t, set, Options{CV: LeaveOneOut, Scale: preprocess.ScaleNone}).Score(Vote{Weights: Distance}),
	}
	selected, outcome := SelectBestCurve(curves)
	assertEqual(t, "selected", selected, 1)
	assertEqual(t, "Score", outcome.Score, curves[1].TunedOutcome().Score)
}

func TestChanceLevel(t *testing.T) {
	set := withTestPart(newUnequalClasses(0, 110, 4), newUnequalClasses(110, 55, 4))
	result := mustSearch(t, set, Options{})
	for scoring, expected := range map[Scoring]float64{"": 6.0 / 11, ScoreBalanced: 0.25, ScoreF1: 0.25, ScoreAUC: 0.5} {
		assertEqual(t, "Chance for "+string(scoring), result.Score(Vote{Scoring: scoring}).Points[0].Chance, expected)
	}
}

func TestAUCOfOneClassIsUndefined(t *testing.T) {
	curve := mustSearch(t, newUnequalClasses(0, 30, 1), Options{}).Score(Vote{Scoring: ScoreAUC})
	outcome := curve.TunedOutcome()
	assertEqual(t, "K", outcome.K, 1)
	assertEqual(t, "AUC", outcome.AUC, math.NaN())
	assertEqual(t, "IsAboveChance", outcome.IsAboveChance(), false)
}

// The interval must contain the mean score of many test parts in about 95% of them.
func TestValueIntervalCoverage(t *testing.T) {
	const trialCount, maxMissRate, maxWidthRatio = 150, 0.09, 1.6
	newSample := func(seed uint64) *dataset.Dataset {
		random := newRandom(seed)
		getClass := func(row int) int { return max(0, row%8-5) }
		return newTable(240, 2, func(row, _ int) float64 { return random.NormFloat64() + 1.2*float64(getClass(row)) }, getClass)
	}
	scoresByName := map[string][]Score{}
	for seed := range uint64(trialCount) {
		set := withTestPart(newSample(trialCount), newSample(seed))
		options := Options{MaxK: 7, NoSuggest: true, Scale: preprocess.ScaleNone}
		result := mustSearch(t, set, options)
		for _, scoring := range classAverages {
			scoresByName[string(scoring)] = append(scoresByName[string(scoring)], result.Score(Vote{Scoring: scoring}).Points[6].Score)
		}
		options.Task = Regress
		scoresByName["R²"] = append(scoresByName["R²"], mustSearch(t, set, options).Score(Vote{}).Points[6].Score)
	}
	for name, scores := range scoresByName {
		var mean, variance, missRate, meanWidth float64
		for _, score := range scores {
			mean += score.Value() / trialCount
		}
		for _, score := range scores {
			variance += (score.Value() - mean) * (score.Value() - mean) / trialCount
			meanWidth += (score.ValueInterval[1] - score.ValueInterval[0]) / trialCount
			if mean < score.ValueInterval[0] || mean > score.ValueInterval[1] {
				missRate += 1.0 / trialCount
			}
		}
		widthRatio := meanWidth / (2 * 1.96 * math.Sqrt(variance))
		t.Logf("%s: miss rate %.3f, width %.2f times the exact one", name, missRate, widthRatio)
		if missRate > maxMissRate || widthRatio > maxWidthRatio {
			t.Errorf("%s: expected a miss rate of at most %v and a width ratio of at most %v", name, maxMissRate, maxWidthRatio)
		}
	}
}

// Without permutations, at most about one run on noise in 40 may be reported as above chance.
func TestNoiseIsNotAboveChance(t *testing.T) {
	const trialCount, maxRate = 100, 0.06
	if testing.Short() {
		t.Skip("simulates many data sets")
	}
	for name, test := range map[string]struct {
		kind    noiseKind
		options Options
	}{
		"leave-one-out":  {ungrouped, Options{}},
		"holdout":        {ungrouped, Options{TestSize: 0.25}},
		"folds by group": {sharedLabelAndFeatures, Options{CV: 5}},
	} {
		rates := map[Scoring]float64{}
		for seed := range uint64(trialCount) {
			set, options := newNoise(seed, test.kind), test.options
			options.Scale, options.MaxK = preprocess.ScaleNone, 7
			result := mustSearch(t, set, options)
			var curves []*Curve
			for _, scoring := range append([]Scoring{ScoreAccuracy}, classAverages...) {
				curves = append(curves, result.Score(Vote{Scoring: scoring}))
			}
			options.Task = Regress
			for _, curve := range append(curves, mustSearch(t, set, options).Score(Vote{})) {
				rates[curve.Vote.Scoring] += float64(countIf(curve.TunedOutcome().IsAboveChance())) / trialCount
			}
		}
		t.Logf("%s: %v", name, rates)
		for scoring, rate := range rates {
			if rate > maxRate {
				t.Errorf("%s, scoring %q: %.2f of the runs are above chance, expected at most %v", name, scoring, rate, maxRate)
			}
		}
	}
}

func TestEquivalentK(t *testing.T) {
	newPoint := func(k int, accuracy float64) CurvePoint {
		return CurvePoint{K: k, Scoring: ScoreAccuracy, Accuracy: accuracy, ValueInterval: [2]float64{accuracy - 0.05, accuracy + 0.05}}
	}
	points := []CurvePoint{newPoint(1, 0.7), newPoint(2, 0.86), newPoint(3, 0.9), newPoint(4, 0.84), newPoint(5, 0.88)}
	assertEqual(t, "EquivalentK", listEquivalentK(points), []int{2, 3, 5})
}

func TestPredictor(t *testing.T) {
	labels := newLabels("label", 4, func(row int) int { return []int{10, 20, 20, 40}[row] })
	rows, distances := []int32{0, 1, 2, 3}, []float64{1, 4, 4, 8}
	nan := math.NaN()
	for name, test := range map[string]struct {
		task     Task
		weights  Weights
		expected Estimate
	}{
		"uniform":    {Classify, Uniform, Estimate{Class: 1, Value: nan, VoteShare: 2.0 / 3}},
		"distance":   {Classify, Distance, Estimate{Class: 0, Value: nan, VoteShare: 2.0 / 3}},
		"regression": {Regress, Distance, Estimate{Class: noClass, Value: 20 / 1.5, VoteShare: nan}},
	} {
		predictor := NewPredictor(labels, test.task, Vote{Weights: test.weights}, 3)
		assertEqual(t, name, predictor.Predict(rows, distances), test.expected)
		assertEqual(t, name+" without neighbors", predictor.Predict(nil, nil).Class, noClass)
	}
}

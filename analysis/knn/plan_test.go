package knn

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/neighbors"
)

func TestAutomaticTask(t *testing.T) {
	random := newRandom(3)
	for name, test := range map[string]struct {
		getText  func(row int) string
		expected Task
	}{
		"names":         {func(row int) string { return "c" + strconv.Itoa(row) }, Classify},
		"ratings":       {func(row int) string { return fmt.Sprintf("%.1f", float64(row%9)/2) }, Classify},
		"class numbers": {func(row int) string { return strconv.Itoa(min(row, 99)) }, Classify},
		"subject ids":   {func(row int) string { return strconv.Itoa(1000 + 7*(row/2)) }, Classify},
		"measurements":  {func(int) string { return fmt.Sprintf("%.1f", 10*random.Float64()) }, Regress},
		"counts":        {func(int) string { return strconv.Itoa(25 + random.IntN(320)) }, Regress},
	} {
		texts := make([]string, 400)
		for row := range texts {
			texts[row] = test.getText(row)
		}
		actual, _ := SelectTask(dataset.NewLabels("y", texts), "")
		assertEqual(t, name, actual, test.expected)
	}
}

// mentionsOption reports whether d is about option, or suggests a change to it.
func mentionsOption(d diagnostic.Diagnostic, option diagnostic.Option) bool {
	return d.Option == option || slices.ContainsFunc(d.Fixes, func(fix diagnostic.Fix) bool { return fix.Option == option })
}

func TestInvalidInputs(t *testing.T) {
	newEdited := func(edit func(*dataset.Dataset)) *dataset.Dataset {
		set := newGaussianMixture(30, 2)
		edit(set)
		return set
	}
	table := newGaussianMixture(30, 2)
	series := newEdited(func(set *dataset.Dataset) { set.Kind = dataset.Series })
	disjointClasses := newEdited(func(set *dataset.Dataset) {
		test := newGaussianMixture(2, 2)
		test.Labels = dataset.NewLabels("y", []string{"a", "b"})
		withTestPart(set, test)
	})
	unlabeled := newEdited(func(set *dataset.Dataset) { set.Labels = nil })
	ambiguous := newEdited(func(set *dataset.Dataset) {
		set.Labels = nil
		set.LoadInfo.LabelChoices = []string{"sex", "age"}
	})
	emptyLabels := newEdited(func(set *dataset.Dataset) { set.Labels = newLabels("y", 30, func(int) int { return -1 }) })
	oneGroup := newEdited(func(set *dataset.Dataset) { set.Groups = newLabels("site", 30, func(int) int { return 1 }) })
	textLabels := newEdited(func(set *dataset.Dataset) { set.Labels.Values = nil })
	for name, test := range map[string]struct {
		set             *dataset.Dataset
		options         Options
		expectedMessage string
		expectedOption  diagnostic.Option
	}{
		"disjoint classes":             {disjointClasses, Options{}, "same class names", ""},
		"no label column":              {unlabeled, Options{}, "no labels", diagnostic.Label},
		"ambiguous label":              {ambiguous, Options{}, "could be sex, age", diagnostic.Label},
		"empty label column":           {emptyLabels, Options{}, "no training row", diagnostic.Label},
		"one group":                    {oneGroup, Options{}, "same site", diagnostic.Group},
		"regression on text":           {textLabels, Options{Task: Regress}, "numeric label", diagnostic.Task},
		"one row":                      {newGaussianMixture(1, 2), Options{}, "one labeled row", diagnostic.Test},
		"DTW on a table":               {table, Options{Metric: neighbors.DTW}, "only to series", diagnostic.Kind},
		"DTW with PCA":                 {series, Options{Metric: neighbors.DTW, Dims: 1}, "principal components", diagnostic.Dims},
		"negative MaxK":                {series, Options{MaxK: -1}, "negative", diagnostic.MaxK},
		"Window without DTW":           {table, Options{Window: 3}, "only to the dtw", diagnostic.Window},
		"Window with Euclidean":        {series, Options{Window: 3, Metric: neighbors.Euclidean}, "only to the dtw", diagnostic.Window},
		"Features on a table":          {table, Options{Features: Spectrum}, "only to graphs", diagnostic.Features},
		"Triangle on a table":          {table, Options{Adjacency: dataset.AdjacencyOptions{Triangle: dataset.TriangleUpper}}, "only to graphs", diagnostic.Triangle},
		"K above the row count":        {table, Options{K: 30}, "at most 29", diagnostic.K},
		"Dims above the feature count": {table, Options{Dims: 3}, "at most 2, the number of features", diagnostic.Dims},
		"Dims above the rank":          {newGaussianMixture(6, 20), Options{Dims: 10}, "at most 4, the number of principal", diagnostic.Dims},
		"huge MaxK":                    {newGaussianMixture(40_000, 1), Options{MaxK: 1 << 40}, "too much memory", diagnostic.MaxK},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Search(t.Context(), test.set, test.options, nil)
			actual, _ := errors.AsType[diagnostic.Diagnostic](err)
			if !strings.Contains(actual.Message, test.expectedMessage) || !mentionsOption(actual, test.expectedOption) {
				t.Errorf("error = %#v, expected %q and the option %q", err, test.expectedMessage, test.expectedOption)
			}
		})
	}

	if _, err := Search(t.Context(), unlabeled, Options{}, nil); !errors.Is(err, ErrNoLabels) {
		t.Errorf("error = %v, expected ErrNoLabels as its cause", err)
	}
	_, err := Search(t.Context(), ambiguous, Options{}, nil)
	if _, found := errors.AsType[*LabelChoiceError](err); !found {
		t.Errorf("error = %v, expected a LabelChoiceError as its cause", err)
	}
}

func TestClassInOneGroupIsReported(t *testing.T) {
	set := newColumnTable([]float64{0, 1, 2, 3, 4, 5}, []int{0, 0, 0, 0, 1, 1})
	set.Groups = newLabels("subject", 6, func(row int) int { return row / 2 })
	result := mustSearch(t, set, Options{})
	assertDiagnostic(t, result.Setup, "2 of the scored rows cannot be correct")
	assertEqual(t, "LargestK", result.LargestK, 4)
}

func TestSeriesOfUnequalLengthUseDTW(t *testing.T) {
	set := newGaussianMixture(4, 4)
	set.Kind = dataset.Series
	set.Shape = dataset.Shape{Steps: 4, Channels: 1}
	set.Ragged = [][]float64{{0, 1}, {1, 0}, {0, 0, 0, 1}, {1, 1, 0}}
	set.Labels = newLabels("y", 4, func(row int) int { return row % 2 })
	result := mustSearch(t, set, Options{})
	prediction := result.Score(Vote{}).OutcomeAt(1).Predictions[0]
	assertEqual(t, "Metric", result.Metric, neighbors.DTW)
	assertEqual(t, "Neighbors", prediction.Neighbors, []int32{2})
	assertEqual(t, "Distances", prediction.Distances, []float64{0})
	assertEqual(t, "DuplicateCount", result.DuplicateCount, 0)

	reduced := mustSearch(t, set, Options{Dims: 1})
	assertEqual(t, "Metric with Dims", reduced.Metric, neighbors.Euclidean)
	assertDiagnostic(t, reduced.Setup, "resampled")
}

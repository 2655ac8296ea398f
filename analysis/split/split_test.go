package split

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/reference"
)

// newLabels builds labels from getClass(row), where a negative class is a missing label.
func newLabels(name string, rowCount int, getClass func(row int) int) *dataset.Labels {
	texts := make([]string, rowCount)
	for row := range texts {
		if class := getClass(row); class >= 0 {
			texts[row] = strconv.Itoa(class)
		}
	}
	return dataset.NewLabels(name, texts)
}

// newSortedDataset is sorted by class. Its classes have 10%, 30% and 60% of the rows.
func newSortedDataset(rowCount int) *dataset.Dataset {
	classByDecile := []int{0, 1, 1, 1, 2, 2, 2, 2, 2, 2}
	return &dataset.Dataset{
		Kind:   dataset.Table,
		X:      dataset.NewMatrix(rowCount, 1, make([]uint8, rowCount)),
		Labels: newLabels("class", rowCount, func(row int) int { return classByDecile[10*row/rowCount] }),
	}
}

func mustSplit(t *testing.T, set *dataset.Dataset, options Options) *Split {
	t.Helper()
	split, err := New(t.Context(), set, options)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

func hasDiagnostic(split *Split, text string) bool {
	return slices.ContainsFunc(split.Diagnostics, func(d diagnostic.Diagnostic) bool { return strings.Contains(d.Message, text) })
}

type splitSizes struct {
	kind                             Kind
	trainCount, testCount, foldCount int
}

func getSizes(split *Split) splitSizes {
	return splitSizes{split.Kind, len(split.Train), len(split.Test), split.FoldCount}
}

func TestSplitSizes(t *testing.T) {
	for name, test := range map[string]struct {
		rowCount, officialCount int
		options                 Options
		expected                splitSizes
	}{
		"largest leave-one-out":    {199, 0, Options{}, splitSizes{LeaveOneOut, 199, 199, 199}},
		"smallest holdout":         {200, 0, Options{}, splitSizes{Stratified, 150, 50, 0}},
		"below the test row limit": {60_000, 0, Options{}, splitSizes{Stratified, 45_000, 15_000, 0}},
		"above the test row limit": {100_000, 0, Options{}, splitSizes{Stratified, 75_000, 20_000, 0}},
		"raised test row limit":    {100_000, 0, Options{TestRows: 99_999}, splitSizes{Stratified, 75_000, 25_000, 0}},
		"inexact product":          {100, 0, Options{TestSize: 0.07}, splitSizes{Stratified, 93, 7, 0}},
		"test size near 1":         {10, 0, Options{TestSize: 0.999}, splitSizes{Stratified, 1, 9, 0}},
		"test size near 0":         {10, 0, Options{TestSize: 1e-12}, splitSizes{Stratified, 9, 1, 0}},
		"limited holdout":          {1000, 0, Options{TrainRows: 100, TestRows: 30}, splitSizes{Stratified, 100, 30, 0}},
		"limited folds":            {1000, 0, Options{CV: 5, TrainRows: 100, TestRows: 30}, splitSizes{KFold, 100, 30, 5}},
		"one fold per row":         {10, 0, Options{CV: 10}, splitSizes{LeaveOneOut, 10, 10, 10}},
		"official":                 {50, 30_000, Options{}, splitSizes{Official, 50, 30_000, 0}},
		"folds override official":  {50, 30, Options{CV: 5}, splitSizes{KFold, 50, 50, 5}},
	} {
		t.Run(name, func(t *testing.T) {
			set := newSortedDataset(test.rowCount)
			if test.officialCount > 0 {
				set.Test = newSortedDataset(test.officialCount)
			}
			if actual := getSizes(mustSplit(t, set, test.options)); actual != test.expected {
				t.Errorf("sizes = %+v, expected %+v", actual, test.expected)
			}
		})
	}
}

func TestSplitIsStratified(t *testing.T) {
	set := newSortedDataset(1000)
	assertStratified := func(name string, rows []int32) {
		for class, actual := range set.Labels.Select(rows).CountClasses() {
			expected := []float64{0.1, 0.3, 0.6}[class] * float64(len(rows))
			if math.Abs(float64(actual)-expected) > 1 {
				t.Errorf("%s has %d rows of class %d, expected %v", name, actual, class, expected)
			}
		}
	}
	holdout := mustSplit(t, set, Options{TrainRows: 90})
	assertStratified("the training sample", holdout.Train)
	assertStratified("the test part", holdout.Test)
	folds := mustSplit(t, set, Options{CV: 7})
	for fold := range int32(7) {
		assertStratified("a fold", slices.DeleteFunc(slices.Clone(folds.Train), func(row int32) bool { return folds.FoldIndices[row] != fold }))
	}
}

func TestSplitDependsOnSeed(t *testing.T) {
	set := newSortedDataset(1000)
	set.Labels = newLabels("price", 1000, func(row int) int { return row })
	getTrainRows := func(seed uint64) []int32 { return mustSplit(t, set, Options{Seed: seed, IsContinuous: true}).Train }
	if !slices.Equal(getTrainRows(1), getTrainRows(1)) {
		t.Error("seed 1 gives two different splits")
	}
	if slices.Equal(getTrainRows(1), getTrainRows(2)) {
		t.Error("seeds 1 and 2 give the same split")
	}
}

func TestNoShuffleSelectsFirstRows(t *testing.T) {
	set := newSortedDataset(300)
	set.Test = newSortedDataset(100)
	split := mustSplit(t, set, Options{TrainRows: 3, TestRows: 2, NoShuffle: true})
	slices.Sort(split.Test)
	if !slices.Equal(split.Train, []int32{0, 1, 2}) || !slices.Equal(split.Test, []int32{0, 1}) {
		t.Errorf("Train = %v and Test = %v, expected the first 3 and the first 2 rows", split.Train, split.Test)
	}
}

// assertSeparated fails if a row trains for a scored row and isRelated(trainRow, scoredRow).
func assertSeparated(t rapid.TB, split *Split, isRelated func(trainRow, scoredRow int32) bool) {
	t.Helper()
	for _, scoredRow := range split.Test {
		for _, trainRow := range split.Train {
			isSameFold := split.FoldIndices != nil && split.FoldIndices[trainRow] == split.FoldIndices[scoredRow]
			if !isSameFold && isRelated(trainRow, scoredRow) {
				t.Fatalf("row %d trains for row %d", trainRow, scoredRow)
			}
		}
	}
}

func TestGroupsAreNeverDivided(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		groups := append(rapid.SliceOfN(rapid.IntRange(-1, 12), 0, 80).Draw(t, "groups"), 20, 20, 21)
		set := newSortedDataset(len(groups))
		set.Groups = newLabels("subject", len(groups), func(row int) int { return groups[row] })
		options := rapid.SampledFrom([]Options{{}, {CV: 2}, {TestSize: 0.01}, {TestSize: 0.4, TrainRows: 9, TestRows: 5}, {TestSize: 0.99}}).Draw(t, "options")
		options.Seed = rapid.Uint64().Draw(t, "seed")
		split, err := New(t.Context(), set, options)
		if err != nil || len(split.Train) == 0 || len(split.Test) == 0 || !slices.IsSorted(split.Train) {
			t.Fatalf("split = %+v, error = %v", split, err)
		}
		assertSeparated(t, split, func(a, b int32) bool {
			return a == b || split.GroupName != "" && groups[a] >= 0 && groups[a] == groups[b]
		})
	})
}

func TestLabelIsNeverTheGroup(t *testing.T) {
	set := newSortedDataset(20)
	set.Groups = newLabels("SubjectID", 20, func(row int) int { return 9 - int(set.Labels.ClassIndices[row]) })
	if split := mustSplit(t, set, Options{}); split.GroupName != "" || split.FoldCount != 20 {
		t.Errorf("grouped by %q into %d folds, expected no group and 20 folds", split.GroupName, split.FoldCount)
	}
}

func TestUnusableOfficialSplit(t *testing.T) {
	shareGroupsFrom := func(first int) func(*dataset.Dataset) {
		return func(test *dataset.Dataset) {
			test.Groups = newLabels("subject", 20, func(row int) int { return first + row })
		}
	}
	for name, test := range map[string]struct {
		editTestPart       func(*dataset.Dataset)
		expected           splitSizes
		expectedDiagnostic string
	}{
		"unlabeled":          {func(test *dataset.Dataset) { test.Labels = nil }, splitSizes{LeaveOneOut, 40, 40, 10}, "no test row"},
		"some groups shared": {shareGroupsFrom(8), splitSizes{Official, 32, 20, 0}, "8 training rows"},
		"all groups shared":  {shareGroupsFrom(0), splitSizes{LeaveOneOut, 40, 40, 10}, "most training rows"},
	} {
		t.Run(name, func(t *testing.T) {
			set := newSortedDataset(40)
			set.Groups = newLabels("subject", 40, func(row int) int { return row % 10 })
			set.Test = newSortedDataset(20)
			test.editTestPart(set.Test)
			split := mustSplit(t, set, Options{})
			if actual := getSizes(split); actual != test.expected {
				t.Errorf("sizes = %+v, expected %+v", actual, test.expected)
			}
			if !hasDiagnostic(split, test.expectedDiagnostic) {
				t.Errorf("Diagnostics = %q, expected one with %q", split.Diagnostics, test.expectedDiagnostic)
			}
			_, err := New(t.Context(), set, Options{IsTestRequired: true})
			if isUsable := test.expected.kind == Official; isUsable != (err == nil) {
				t.Errorf("with IsTestRequired the error is %v", err)
			}
		})
	}
}

func TestInvalidOptions(t *testing.T) {
	for name, test := range map[string]struct {
		options  Options
		expected diagnostic.Option
	}{
		"test size of 1":       {Options{TestSize: 1}, diagnostic.TestSize},
		"test size of NaN":     {Options{TestSize: math.NaN()}, diagnostic.TestSize},
		"one fold":             {Options{CV: 1}, diagnostic.CV},
		"more folds than rows": {Options{CV: 21}, diagnostic.CV},
		"negative fold count":  {Options{CV: -2}, diagnostic.CV},
		"folds and holdout":    {Options{CV: 3, TestSize: 0.5}, diagnostic.CV},
		"no shuffle, no limit": {Options{NoShuffle: true}, diagnostic.NoShuffle},
		"negative train rows":  {Options{TrainRows: -1}, diagnostic.TrainRows},
		"negative test rows":   {Options{TestRows: -1}, diagnostic.TestRows},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := New(t.Context(), newSortedDataset(20), test.options)
			if actual, _ := errors.AsType[diagnostic.Diagnostic](err); actual.Option != test.expected {
				t.Errorf("error = %v for option %q, expected one for %q", err, actual.Option, test.expected)
			}
		})
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	official := newSortedDataset(300)
	official.Test = newSortedDataset(50)
	for _, set := range []*dataset.Dataset{newSortedDataset(300), official} {
		for _, options := range []Options{{}, {CV: 5}, {CV: CVLeaveOneOut, TrainRows: 20}, {TestRows: 10}} {
			if _, err := New(ctx, set, options); !errors.Is(err, context.Canceled) {
				t.Errorf("%+v: error = %v, expected context.Canceled", options, err)
			}
		}
	}
}

package knn

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// newTable builds a table from getValue(row, column) and getClass(row).
func newTable(rowCount, columnCount int, getValue func(row, column int) float64, getClass func(row int) int) *dataset.Dataset {
	values := make([]float64, rowCount*columnCount)
	for i := range values {
		values[i] = getValue(i/columnCount, i%columnCount)
	}
	set := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values), Labels: newLabels("label", rowCount, getClass)}
	if slices.ContainsFunc(values, math.IsNaN) {
		set.X = set.X.WithMissing()
	}
	return set
}

// newColumnTable builds a table with one feature.
func newColumnTable(values []float64, classes []int) *dataset.Dataset {
	return newTable(len(values), 1, func(row, _ int) float64 { return values[row] }, func(row int) int { return classes[row] })
}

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

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// newGaussianMixture has three overlapping classes.
func newGaussianMixture(rowCount, columnCount int) *dataset.Dataset {
	random := newRandom(1)
	getValue := func(row, column int) float64 { return random.NormFloat64() + float64(row%3*(column%2)) }
	return newTable(rowCount, columnCount, getValue, func(row int) int { return row % 3 })
}

// withTestPart makes test the official test part of train.
func withTestPart(train, test *dataset.Dataset) *dataset.Dataset {
	unified := dataset.UnifyClasses(train.Labels, test.Labels)
	train.Labels, test.Labels = unified[0], unified[1]
	train.Test = test
	return train
}

func mustSearch(tb testing.TB, set *dataset.Dataset, options Options) *SearchResult {
	tb.Helper()
	result, err := Search(tb.Context(), set, options, nil)
	if err != nil {
		tb.Fatal(err)
	}
	return result
}

func hasDiagnostic(setup Setup, text string) bool {
	return slices.ContainsFunc(setup.Diagnostics, func(d diagnostic.Diagnostic) bool { return strings.Contains(d.Message, text) })
}

func assertDiagnostic(t *testing.T, setup Setup, text string) {
	t.Helper()
	if !hasDiagnostic(setup, text) {
		t.Errorf("Diagnostics = %q, expected one with %q", setup.Diagnostics, text)
	}
}

// assertEqual compares deeply, and treats two NaNs as equal.
func assertEqual[T any](t rapid.TB, name string, actual, expected T) {
	t.Helper()
	if difference := cmp.Diff(expected, actual, cmpopts.EquateNaNs()); difference != "" {
		t.Errorf("%s differs (-expected +actual):\n%s", name, difference)
	}
}

func isClose(a, b float64) bool { return math.Abs(a-b) <= 1e-9*max(1, math.Abs(b)) }

package health_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/analysis/neighbors"
	"elbow/analysis/reference"
)

func generateTable(rowCount, columnCount int, getCell func(row, column int) float64) *dataset.Dataset {
	values := make([]float64, rowCount*columnCount)
	for i := range values {
		values[i] = getCell(i/columnCount, i%columnCount)
	}
	return &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values)}
}

func selectValue(condition bool, ifTrue, ifFalse float64) float64 {
	if condition {
		return ifTrue
	}
	return ifFalse
}

func TestCause(t *testing.T) {
	const rowCount, width = 600, 64
	noise := rand.New(rand.NewPCG(1, 2)).NormFloat64
	direction := func(column int) float64 { return math.Sin(float64(1 + column*column)) }
	nearlyParallel := func(_, column int) float64 { return direction(column) + 1e-4*noise() }
	withNames := func(getName func(column int) string) *dataset.Dataset {
		data := generateTable(rowCount, width, nearlyParallel)
		for column := range width {
			data.FeatureNames = append(data.FeatureNames, getName(column))
		}
		return data
	}
	withKind := func(kind dataset.Kind, getCell func(row, column int) float64) *dataset.Dataset {
		data := generateTable(rowCount, width, getCell)
		data.Kind = kind
		return data
	}
	vectors := func(getCell func(row, column int) float64) *dataset.Dataset { return withKind(dataset.Table, getCell) }
	cases := []struct {
		name     string
		data     *dataset.Dataset
		expected health.Cause
	}{
		{"one vector plus noise", vectors(nearlyParallel), health.ParallelRows},
		{"one vector plus more noise", vectors(func(_, j int) float64 { return direction(j) + 0.05*noise() }), health.ParallelRows},
		{"multiples of one vector", vectors(func(i, j int) float64 { return direction(j) * direction(i) }), health.ParallelRows},
		{"numbered columns", withNames(func(j int) string { return "emb_" + strconv.Itoa(j) }), health.ParallelRows},
		{"dead units", vectors(func(_, j int) float64 { return selectValue(j < 20, noise(), 0) }), health.ConstantColumns},
		{"each row three times", vectors(func(i, j int) float64 { return direction(i/3*width + j) }), health.DuplicateRows},
		{"all zero", vectors(func(_, _ int) float64 { return 0 }), health.IdenticalRows},
		{"repeated images", withKind(dataset.Images, func(i, j int) float64 { return direction(i%5*width + j) }), health.DuplicateRows},

		{"each row twice", vectors(func(i, j int) float64 { return direction(i/2*width + j) }), ""},
		{"ReLU features", vectors(func(_, j int) float64 { return max(0, noise()+3*direction(j)) }), ""},
		{"anisotropic", vectors(func(_, j int) float64 { return 5*direction(j) + noise() }), ""},
		{"a few outlier dimensions", vectors(func(_, j int) float64 { return selectValue(j < 2, 100, 0) + noise() }), ""},
		{"counts of few words", vectors(func(_, j int) float64 { return selectValue(j < 20, math.Floor(math.Abs(2*noise())), 0) }), ""},
		{"bright images with a border", withKind(dataset.Images, func(_, j int) float64 { return selectValue(j < 20, 250+noise(), 255) }), ""},
		{"series with a level", withKind(dataset.Series, func(_, _ int) float64 { return 300 + noise() }), ""},
		{"wavelengths", withNames(func(j int) string { return strconv.Itoa(900 + j) }), ""},
		{"named measurements", withNames(func(j int) string { return string(rune('A' + j)) }), ""},
		{"coordinates", generateTable(rowCount, 2, func(_, _ int) float64 { return 50 + 0.01*noise() }), ""},
		{"a composition", generateTable(rowCount, 9, func(_, j int) float64 { return float64(j*j) + noise() }), ""},
		{"a timestamp", generateTable(rowCount, 10, func(i, j int) float64 { return selectValue(j == 0, 1e9+float64(i), noise()) }), ""},
		{"binary answers", generateTable(rowCount, 8, func(_, _ int) float64 { return selectValue(noise() > 0, 1, 0) }), ""},
		{"one row", generateTable(1, width, nearlyParallel), ""},
	}
	for _, testCase := range cases {
		report, err := health.Measure(t.Context(), testCase.data)
		if err != nil || report.Cause != testCase.expected {
			t.Fatalf("%s: %+v, %v; expected cause %q", testCase.name, report, err, testCase.expected)
		}
		if detected, err := health.DetectCollapse(t.Context(), testCase.data); err != nil || detected.IsCollapsed() != report.IsCollapsed() {
			t.Errorf("%s: DetectCollapse = %+v, %v; expected cause %q", testCase.name, detected, err, testCase.expected)
		}
		if report.Cause == health.ParallelRows && report.EffectiveRank > width/4 {
			t.Errorf("%s: effective rank %v, expected far below the width", testCase.name, report.EffectiveRank)
		}
	}
}

func TestMeasureMatchesNaiveCounts(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		rowCount, columnCount := rapid.IntRange(2, 12).Draw(t, "rows"), rapid.SampledFrom([]int{1, 3, 40}).Draw(t, "columns")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		data := generateTable(rowCount, columnCount, func(_, j int) float64 { return selectValue(j%20 < 2, float64(random.IntN(3)-1), 0) })
		isVarying := map[int]bool{}
		isDuplicate := map[int]bool{}
		cosineSum := 0.0
		for i := range rowCount {
			row := data.X.Row(i, make([]float64, columnCount))
			for earlier := range i {
				other := data.X.Row(earlier, make([]float64, columnCount))
				cosineSum += 1 - neighbors.Distance(row, other, 1, neighbors.Options{Metric: neighbors.Cosine})
				if neighbors.Distance(row, other, 1, neighbors.Options{}) == 0 {
					isDuplicate[i] = true
				}
				for j := range row {
					if row[j] != other[j] {
						isVarying[j] = true
					}
				}
			}
		}
		actual, err := health.Measure(t.Context(), data)
		expectedCosine := cosineSum / float64(rowCount*(rowCount-1)/2)
		if err != nil || actual.ConstantColumnCount != columnCount-len(isVarying) || actual.DuplicateRowCount != len(isDuplicate) || !(math.Abs(actual.MeanCosine-expectedCosine) < 1e-12) {
			t.Fatalf("%+v, %v; expected %d varying columns, %d duplicates and cosine %v", actual, err, len(isVarying), len(isDuplicate), expectedCosine)
		}
	})
}

func TestMissingCellsAndSparseStorage(t *testing.T) {
	nan := math.NaN()
	sparse, err := dataset.NewCSRMatrix(3, 3, []int{0, 1, 3, 4}, []int32{0, 0, 1, 0}, []float64{2, 2, 5, 2})
	if err != nil {
		t.Fatal(err)
	}
	for name, x := range map[string]dataset.Matrix{
		"missing cells": dataset.NewMatrix(3, 3, []float64{nan, 1, 4, 2, 5, nan, nan, 1, 4}).WithMissing(),
		"sparse":        sparse,
	} {
		actual, err := health.Measure(t.Context(), &dataset.Dataset{Kind: dataset.Table, X: x})
		if err != nil || actual.ConstantColumnCount != 2 || actual.DuplicateRowCount != 1 || !(actual.MeanCosine > 0) {
			t.Errorf("%s: %+v, %v; expected 2 constant columns and 1 duplicate", name, actual, err)
		}
	}
}

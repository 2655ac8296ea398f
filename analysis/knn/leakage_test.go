package knn

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/dataset"
)

func TestTargetLeakage(t *testing.T) {
	const leakingColumn = 3
	random := newRandom(7)
	toClass := func(condition bool) int {
		if condition {
			return 1
		}
		return 0
	}
	for _, test := range []struct {
		name                  string
		rowCount, columnCount int
		getLabel              func(value float64) int
		expected              bool
	}{
		{"sign", 600, 5, func(v float64) int { return toClass(v > 0) }, true},
		{"sign in wide data", 80, 3000, func(v float64) int { return toClass(v > 0) }, true},
		{"rare class in long data", 9000, 4, func(v float64) int { return toClass(v > 2) }, true},
		{"four ranges", 300, 5, func(v float64) int { return toClass(v > -1) + toClass(v > 0) + toClass(v > 1) }, true},
		{"absolute value", 600, 5, func(v float64) int { return toClass(math.Abs(v) > 1) }, true},
		{"regression", 300, 5, func(v float64) int { return int(1000 * math.Exp(v)) }, true},
		{"strong predictor", 600, 5, func(v float64) int { return toClass(v+0.2*random.NormFloat64() > 0) }, false},
		{"noisy regression", 300, 5, func(v float64) int { return int(10000 + 1000*v + 200*random.NormFloat64()) }, false},
		{"separable by chance", 10, 3000, func(float64) int { return random.IntN(2) }, false},
		{"one class", 100, 5, func(float64) int { return 0 }, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			values := make([]float64, test.rowCount)
			set := newTable(test.rowCount, test.columnCount, func(row, column int) float64 {
				// Rounding makes ties, and column 0 is constant.
				value := math.Round(100*random.NormFloat64()) / 100 * float64(min(column, 1))
				if column == leakingColumn {
					values[row] = value
				}
				return value
			}, func(row int) int { return test.getLabel(values[row]) })
			set.Schema = &dataset.Schema{Columns: []dataset.Column{{Name: "today", FirstFeature: leakingColumn, FeatureCount: 1}}}
			evaluator, err := NewEvaluator(t.Context(), set, Options{})
			if err != nil {
				t.Fatal(err)
			}
			assertEqual(t, "any column is reported", hasDiagnostic(evaluator.Setup(), "alone determines"), test.expected)
			assertEqual(t, "today is reported", hasDiagnostic(evaluator.Setup(), "today alone determines label"), test.expected)
		})
	}
}

func TestTargetLeakageInSparseData(t *testing.T) {
	const rowCount, columnCount = 200, 100_000
	// Even rows have an entry in column 7, and each odd row has one in a column of its own.
	columns := make([]int32, rowCount)
	offsets := make([]int, rowCount+1)
	for row := range columns {
		columns[row] = int32(7 + row%2*row)
		offsets[row+1] = row + 1
	}
	x, err := dataset.NewCSRMatrix(rowCount, columnCount, offsets, columns, slices.Repeat([]float32{1}, rowCount))
	if err != nil {
		t.Fatal(err)
	}
	set := &dataset.Dataset{Kind: dataset.Table, X: x, Labels: newLabels("label", rowCount, func(row int) int { return row % 2 })}
	evaluator, err := NewEvaluator(t.Context(), set, Options{})
	if err != nil {
		t.Fatal(err)
	}
	assertDiagnostic(t, evaluator.Setup(), "column 7 alone determines label")
}

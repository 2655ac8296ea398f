package dataset

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

// checkViews compares every read method of a selected and scaled Matrix with direct indexing.
func checkViews[T Element](t *rapid.T, elementBytes int) {
	rows := rapid.IntRange(1, 6).Draw(t, "rows")
	cols := rapid.IntRange(1, 6).Draw(t, "cols")
	values := make([]T, rows*cols)
	for i := range values {
		values[i] = T(rapid.Uint8().Draw(t, "value"))
	}
	outer := rapid.SliceOfN(rapid.Int32Range(0, int32(rows-1)), 1, 8).Draw(t, "outer")
	inner := rapid.SliceOfN(rapid.Int32Range(0, int32(len(outer)-1)), 1, 8).Draw(t, "inner")
	from := rapid.IntRange(0, cols-1).Draw(t, "from")
	parameters := rapid.SliceOfN(rapid.Float64Range(-9, 9), cols, cols)
	scaling := &Scaling{Mean: parameters.Draw(t, "mean"), Factor: parameters.Draw(t, "factor")}

	view := NewMatrix(rows, cols, values).Select(outer).Select(inner)
	if actual, expected := view.SizeBytes(), rows*cols*elementBytes; actual != expected {
		t.Fatalf("SizeBytes = %d, expected %d", actual, expected)
	}
	storedRow, ok := view.StoredRows[T]()
	if !ok {
		t.Fatal("StoredRows failed for the stored element type")
	}
	if _, ok := view.Scaled(scaling).StoredRows[T](); ok {
		t.Fatal("StoredRows succeeded on a scaled view")
	}
	for i, position := range inner {
		source := values[int(outer[position])*cols:][:cols]
		if actual := storedRow(i); len(actual) != cols || &actual[0] != &source[0] {
			t.Fatalf("stored row %d does not alias the source row", i)
		}
		row := view.Row(i, make([]float64, cols))
		segment := view.Scaled(scaling).RowSegment(i, from, make([]float64, cols-from))
		for j, value := range source {
			if row[j] != float64(value) {
				t.Fatalf("cell (%d, %d) = %g, expected %v", i, j, row[j], value)
			}
			if expected := (float64(value) - scaling.Mean[j]) * scaling.Factor[j]; j >= from && segment[j-from] != expected {
				t.Fatalf("scaled cell (%d, %d) = %g, expected %g", i, j, segment[j-from], expected)
			}
		}
	}
}

func TestMatrixViewsMatchDirectIndexing(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		checkViews[uint8](t, 1)
		checkViews[float32](t, 4)
		checkViews[float64](t, 8)
	})
}

func TestScalingImputesMissingCells(t *testing.T) {
	x := NewMatrix(1, 2, []float64{math.NaN(), 5}).WithMissing()
	for _, test := range []struct {
		name     string
		scaling  Scaling
		expected []float64
	}{
		{"imputation only", Scaling{Mean: []float64{7, 1}}, []float64{7, 5}},
		{"standardization", Scaling{Mean: []float64{7, 1}, Factor: []float64{3, 0.5}}, []float64{0, 2}},
	} {
		t.Run(test.name, func(t *testing.T) {
			scaled := x.Scaled(&test.scaling)
			if actual := scaled.Row(0, make([]float64, 2)); !slices.Equal(actual, test.expected) || scaled.HasMissing() {
				t.Errorf("row %v with HasMissing = %t, expected %v and false", actual, scaled.HasMissing(), test.expected)
			}
		})
	}
}

func TestZeroMatrixIsEmpty(t *testing.T) {
	var x Matrix
	if _, ok := x.StoredRows[float64](); ok || x.SizeBytes() != 0 || len(x.Row(0, nil)) != 0 {
		t.Error("the zero Matrix has stored values")
	}
}

func benchmarkRow[T Element](b *testing.B, cols int, scaling *Scaling) {
	const rows = 64
	x := NewMatrix(rows, cols, make([]T, rows*cols)).Scaled(scaling)
	dst := make([]float64, cols)
	b.Run(fmt.Sprintf("%T/cols=%d/scaled=%t", T(0), cols, scaling != nil), func(b *testing.B) {
		for b.Loop() {
			for i := range rows {
				x.Row(i, dst)
			}
		}
	})
}

func BenchmarkRow(b *testing.B) {
	for _, cols := range []int{8, 784} {
		benchmarkRow[uint8](b, cols, nil)
		benchmarkRow[float64](b, cols, nil)
		benchmarkRow[float32](b, cols, &Scaling{Mean: make([]float64, cols), Factor: make([]float64, cols)})
	}
}

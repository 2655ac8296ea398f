package dataset

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

// drawSparseAndDense returns equal views of a CSR and a dense matrix. The CSR input has unsorted,
// duplicate and zero entries, and the views may select rows, impute and standardize.
func drawSparseAndDense(t *rapid.T) (sparse, dense Matrix) {
	rows, cols := rapid.IntRange(1, 8).Draw(t, "rows"), rapid.IntRange(1, 8).Draw(t, "cols")
	cells := make([]float32, rows*cols)
	offsets := []int{0}
	var indices []int32
	var values []float32
	for i := range rows {
		for _, j := range rapid.SliceOfN(rapid.Int32Range(0, int32(cols-1)), 0, 5).Draw(t, "columns") {
			value := rapid.SampledFrom([]float32{0, 1, 1, -1, 2.5, 1000, float32(math.NaN())}).Draw(t, "value")
			indices, values = append(indices, j), append(values, value)
			cells[i*cols+int(j)] += value
		}
		offsets = append(offsets, len(indices))
	}
	sparse, err := NewCSRMatrix(rows, cols, offsets, indices, values)
	if err != nil {
		t.Fatal(err)
	}
	selection := rapid.SliceOfN(rapid.Int32Range(0, int32(rows-1)), 1, 10).Draw(t, "selection")
	parameters := rapid.SliceOfN(rapid.SampledFrom([]float64{-3, 0.5, 1, 2}), cols, cols)
	mean, factor := parameters.Draw(t, "mean"), parameters.Draw(t, "factor")
	scaling := rapid.SampledFrom([]*Scaling{nil, {Mean: mean}, {Mean: mean, Factor: factor}}).Draw(t, "scaling")
	return sparse.WithMissing().Select(selection).Scaled(scaling), NewMatrix(rows, cols, cells).WithMissing().Select(selection).Scaled(scaling)
}

func TestSparseRowsEqualDenseRows(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		sparse, dense := drawSparseAndDense(t)
		from := rapid.IntRange(0, dense.Cols()-1).Draw(t, "from")
		length := rapid.IntRange(0, dense.Cols()-from).Draw(t, "length")
		for i := range dense.Rows() {
			expected := dense.Row(i, make([]float64, dense.Cols()))
			if actual := sparse.RowSegment(i, from, slices.Repeat([]float64{7}, length)); !floats.Same(actual, expected[from:from+length]) {
				t.Fatalf("segment of row %d = %v, expected a part of %v", i, actual, expected)
			}
			actual := sparse.FillValues()
			indices, values := sparse.SparseRow(i, new([]float64))
			for e, j := range indices {
				actual[j] = values[e]
			}
			if !floats.Same(actual, expected) {
				t.Fatalf("entries and fill values of row %d = %v, expected %v", i, actual, expected)
			}
		}
	})
}

func TestSparseMomentsEqualDenseMoments(t *testing.T) {
	ctx := t.Context()
	reference.CheckProperty(t, func(t *rapid.T) {
		sparse, dense := drawSparseAndDense(t)
		actualMeans, actualDeviations, err := ComputeMoments(ctx, sparse)
		if err != nil {
			t.Fatal(err)
		}
		means, deviations, _ := ComputeMoments(ctx, dense)
		if !floats.EqualApprox(actualMeans, means, 1e-12) || !floats.EqualApprox(actualDeviations, deviations, 1e-12) {
			t.Fatalf("moments = %v and %v, expected %v and %v", actualMeans, actualDeviations, means, deviations)
		}
	})
}

func TestCSCMatrixIsTransposed(t *testing.T) {
	x, err := NewCSCMatrix(3, 2, []int{0, 2, 3}, []int32{2, 0, 2}, []float64{5, 4, 6})
	if err != nil {
		t.Fatal(err)
	}
	getRow, ok := x.Select([]int32{2}).StoredSparseRows[float64]()
	if !ok || x.Rows() != 3 || x.Cols() != 2 || x.EntryCount() != 3 || x.SizeBytes() != 4*8+3*12 {
		t.Fatalf("ok = %t, shape %d × %d, %d entries, %d bytes", ok, x.Rows(), x.Cols(), x.EntryCount(), x.SizeBytes())
	}
	if indices, values := getRow(0); !slices.Equal(indices, []int32{0, 1}) || !slices.Equal(values, []float64{5, 6}) {
		t.Errorf("row 2 has %v at %v, expected [5 6] at [0 1]", values, indices)
	}
}

func TestCSRMatrixRejectsInconsistentInput(t *testing.T) {
	for _, test := range []struct {
		name     string
		rows     int
		offsets  []int
		indices  []int32
		expected string
	}{
		{"negative row count", -1, nil, nil, "dimensions -1 and 3"},
		{"missing offset", 2, []int{0, 1}, []int32{0}, "2 offsets, expected 3"},
		{"descending offsets", 2, []int{0, 2, 1}, []int32{0, 1}, "must ascend"},
		{"negative offset", 1, []int{-1, 1}, []int32{0}, "must ascend"},
		{"truncated entries", 1, []int{0, 2}, []int32{0}, "declares 2 entries"},
		{"index too large", 1, []int{0, 1}, []int32{3}, "index 3 is outside"},
		{"negative index", 1, []int{0, 1}, []int32{-1}, "index -1 is outside"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := NewCSRMatrix(test.rows, 3, test.offsets, test.indices, make([]float64, len(test.indices)))
			if err == nil || !strings.Contains(err.Error(), test.expected) {
				t.Errorf("error = %v, expected %q", err, test.expected)
			}
		})
	}
}

func TestSparseDistinctRowsEqualDenseOnes(t *testing.T) {
	ctx := t.Context()
	reference.CheckProperty(t, func(t *rapid.T) {
		sparse, dense := drawSparseAndDense(t)
		_, expected, _ := FindDistinctRows(ctx, dense, dense)
		for _, second := range []Matrix{sparse, dense} {
			if _, actual, err := FindDistinctRows(ctx, sparse, second); err != nil || !slices.Equal(actual, expected) {
				t.Fatalf("inverse indices = %v with error %v, expected %v", actual, err, expected)
			}
		}
	})
}

package spectrum

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/sparsetest"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// generateSparseCells returns a dense matrix of mostly zeros. Column 1 is full and has a large
// offset, column 2 is constant, and column 3 is mostly full.
func generateSparseCells(seed uint64, rows, cols int) dataset.Matrix {
	random := work.NewRandom(seed, "sparse cells")
	x := sparsetest.GenerateDense(random, rows, cols, 0.04, (*rand.Rand).ExpFloat64)
	getRow, _ := x.StoredRows[float64]()
	for i := range rows {
		copy(getRow(i)[1:], []float64{1e7 + random.NormFloat64(), 3, float64(random.IntN(4))})
	}
	return x
}

func requireSparseOperand(t *testing.T, x dataset.Matrix) *centeredMatrix {
	t.Helper()
	matrix, err := newCenteredMatrix(t.Context(), x, nil)
	if err != nil || matrix.sparse == nil {
		t.Fatalf("the sparse products are not selected; error: %v", err)
	}
	return matrix
}

func TestSparseSpectrumEqualsDense(t *testing.T) {
	for seed := range uint64(12) {
		dense := generateSparseCells(seed, []int{300, 40}[seed%2], 90)
		sparse := sparsetest.ConvertToCSR(t, dense)
		requireSparseOperand(t, sparse)
		options := Options{Scale: []preprocess.ScaleMode{preprocess.ScaleNone, preprocess.ScaleStandard}[seed/2%2], NoCenter: seed >= 8}
		var results [2]*Result
		for i, x := range []dataset.Matrix{dense, sparse} {
			all, err := Analyze(t.Context(), &dataset.Dataset{Kind: dataset.Table, X: x}, options)
			if err != nil {
				t.Fatal(err)
			}
			results[i] = all[0]
		}
		expected, actual := results[0], results[1]
		if difference := floats.Distance(actual.Values, expected.Values, math.Inf(1)); difference > matrixTolerance*expected.Values[0] {
			t.Errorf("seed %d: singular values differ by %g", seed, difference)
		}
		if actual.SuggestedDims() != expected.SuggestedDims() {
			t.Errorf("seed %d: suggested dims = %d, expected %d", seed, actual.SuggestedDims(), expected.SuggestedDims())
		}
	}
}

func TestSparseLeadingValuesEqualFullSpectrum(t *testing.T) {
	const count = 12
	lowRankRows := make([]int32, 400)
	for i := range lowRankRows {
		lowRankRows[i] = int32(i % 6)
	}
	for name, dense := range map[string]dataset.Matrix{
		"tall": generateSparseCells(1, 500, 200), "wide": generateSparseCells(2, 200, 500), "rank 5": generateSparseCells(3, 6, 3000).Select(lowRankRows),
	} {
		t.Run(name, func(t *testing.T) {
			expected, err := FitPCA(t.Context(), dense, 0)
			if err != nil {
				t.Fatal(err)
			}
			actual, _, err := requireSparseOperand(t, sparsetest.ConvertToCSR(t, dense)).decomposeLeading(t.Context(), count)
			if err != nil {
				t.Fatal(err)
			}
			tolerance := matrixTolerance * expected.Values[0]
			if floats.Distance(actual.Values, expected.Values[:count], math.Inf(1)) > tolerance || math.Abs(actual.Norm-expected.Norm) > tolerance {
				t.Errorf("values %v with norm %g, expected %v with norm %g", actual.Values, actual.Norm, expected.Values[:count], expected.Norm)
			}
		})
	}
}

func TestSparseProjectionEqualsDense(t *testing.T) {
	const dims, heldOutRows = 11, 9
	for _, rows := range []int{300, 40} {
		train, heldOut := generateSparseCells(1, rows, 90), generateSparseCells(2, heldOutRows, 90)
		project := func(train, heldOut dataset.Matrix) dataset.Matrix {
			pca, err := FitPCA(t.Context(), train, dims)
			if err != nil {
				t.Fatal(err)
			}
			scores, err := pca.Project(t.Context(), heldOut, dims)
			if err != nil {
				t.Fatal(err)
			}
			return scores
		}
		expected, actual := project(train, heldOut), project(sparsetest.ConvertToCSR(t, train), sparsetest.ConvertToCSR(t, heldOut))
		for i := range heldOutRows {
			actualRow, expectedRow := actual.Row(i, make([]float64, dims)), expected.Row(i, make([]float64, dims))
			if !floats.EqualApprox(actualRow, expectedRow, 1e-7) {
				t.Errorf("%d training rows: row %d = %v, expected %v", rows, i, actualRow, expectedRow)
			}
		}
	}
}

package pairwise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/sparsetest"
	"elbow/analysis/work"
)

func TestDistancesMatchGonumForEveryPair(t *testing.T) {
	for _, testCase := range []struct {
		name       string
		rows, cols int
	}{
		{"single value", 1, 1},
		{"multiple column tiles", 7, 2*tileCols + 3},
		{"multiple row tiles", tileRows + 9, 3},
	} {
		t.Run(testCase.name, func(t *testing.T) { checkAllPairs(t, testCase.rows, testCase.cols) })
	}
}

func checkAllPairs(t *testing.T, rows, cols int) {
	t.Helper()
	random := work.NewRandom(1, "rows")
	values := make([]float64, rows*cols)
	for i := range values {
		// Two distant clusters with a large offset. Every fifth row duplicates row 0.
		values[i] = 1e6 + 1e4*float64(i/cols%2) + random.NormFloat64()
		if i/cols%5 == 4 {
			values[i] = values[i%cols]
		}
	}
	requireAccurateDistances(t, dataset.NewMatrix(rows, cols, values))
}

func TestSparseDistancesMatchGonumForEveryPair(t *testing.T) {
	const rows, cols = 150, 90
	dense := sparsetest.GenerateDense(work.NewRandom(1, "sparse rows"), rows, cols, 0.02, (*rand.Rand).NormFloat64)
	getRow, _ := dense.StoredRows[float64]()
	for i := 0; i < rows; i += 2 {
		getRow(i)[3] = 1e6 // causes cancellation between the even rows
	}
	sparse := sparsetest.ConvertToCSR(t, dense)
	if !areSparse(sparse, sparse) {
		t.Fatal("the inverted index is not selected")
	}
	requireAccurateDistances(t, sparse)
	requireAccurateDistances(t, sparse.Scaled(&dataset.Scaling{Mean: slices.Repeat([]float64{0.5}, cols), Factor: slices.Repeat([]float64{3}, cols)}))
}

func requireAccurateDistances(t *testing.T, matrix dataset.Matrix) {
	t.Helper()
	rows, cols := matrix.Rows(), matrix.Cols()
	values := make([]float64, rows*cols)
	for i := range rows {
		matrix.Row(i, values[i*cols:])
	}
	selfDistances, crossDistances := slices.Repeat([]float64{-1}, rows*rows), slices.Repeat([]float64{-1}, rows*rows)
	storeIn := func(dst []float64) Visit {
		return func(i, j int, squaredDistances []float64) { copy(dst[i*rows+j:], squaredDistances) }
	}
	if err := SelfDistances(t.Context(), matrix, storeIn(selfDistances)); err != nil {
		t.Fatal(err)
	}
	if err := CrossDistances(t.Context(), matrix, matrix, storeIn(crossDistances)); err != nil {
		t.Fatal(err)
	}
	for index := range selfDistances {
		i, j := index/rows, index%rows
		expected := math.Pow(floats.Distance(values[i*cols:][:cols], values[j*cols:][:cols], 2), 2)
		isAccurate := func(actual float64) bool { return math.Abs(actual-expected) <= Tolerance*expected }
		if !isAccurate(crossDistances[index]) || i < j && !isAccurate(selfDistances[index]) || i >= j && selfDistances[index] != -1 {
			t.Fatalf("pair (%d, %d): CrossDistances %g, SelfDistances %g, expected %g", i, j, crossDistances[index], selfDistances[index], expected)
		}
	}
}

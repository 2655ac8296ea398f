package preprocess

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
)

func TestDowndateEqualsFitWithoutTheRows(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		const rowCount = 40
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		columnCount := rapid.SampledFrom([]int{2, 5, 24}).Draw(t, "columns")
		// Ratios near maxUnnamedRatio make the automatic choice depend on the excluded rows.
		ratio := rapid.SampledFrom([]float64{1, maxUnnamedRatio, 1e4}).Draw(t, "scale ratio")
		values := make([]float64, rowCount*columnCount)
		for i := range values {
			values[i] = (5 + random.NormFloat64()) * math.Pow(ratio, float64(i%columnCount%2))
			if random.IntN(10) == 0 {
				values[i] = math.NaN()
			}
		}
		set := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(rowCount, columnCount, values).WithMissing()}
		excludedCount := rapid.IntRange(0, 3).Draw(t, "excluded rows")
		downdater, err := NewDowndater(t.Context(), set, Config{})
		if err != nil {
			t.Fatal(err)
		}
		actual := downdater.FitWithout(dataset.IndexRange(0, excludedCount))
		pipeline, _, err := Fit(t.Context(), set.Select(dataset.IndexRange(excludedCount, rowCount)), Config{})
		if err != nil {
			t.Fatal(err)
		}
		expected := pipeline.imputation
		if pipeline.standardization != nil {
			expected = pipeline.standardization
		}
		const tolerance = 1e-12
		if !floats.EqualApprox(slices.Concat(actual.Mean, actual.Factor), slices.Concat(expected.Mean, expected.Factor), tolerance) {
			t.Fatalf("actual %v, expected %v", actual, expected)
		}
	})
}

func TestDowndateDeclinesARowThatHoldsTheVariance(t *testing.T) {
	set := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(5, 1, []float64{1, 0, 0, 0, 0})}
	downdater, err := NewDowndater(t.Context(), set, Config{Scale: ScaleStandard})
	if err != nil {
		t.Fatal(err)
	}
	if actual := downdater.FitWithout([]int32{0}); actual != nil {
		t.Errorf("actual %v, expected nil", actual)
	}
}

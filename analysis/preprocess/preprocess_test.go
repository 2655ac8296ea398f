package preprocess

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
)

func TestFitUsesOnlyTrainingRows(t *testing.T) {
	data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(4, 2, []float64{1, 7, 3, 7, math.NaN(), 7, 100, 8}).WithMissing()}
	pipeline, _, err := Fit(t.Context(), data.Select([]int32{0, 1}), Config{Scale: ScaleStandard})
	if err != nil {
		t.Fatal(err)
	}
	for i, expected := range [][]float64{{-1, 0}, {1, 0}, {0, 0}, {98, 1}} {
		if actual := mustApply(t, pipeline, data.X).Row(i, make([]float64, 2)); !slices.Equal(actual, expected) {
			t.Errorf("row %d = %v, expected %v", i, actual, expected)
		}
	}
}

func TestStandardizationDoesNotAmplifyRoundingErrors(t *testing.T) {
	for _, test := range []struct {
		name              string
		values            []float64
		expectedDeviation float64
	}{
		{"float64 rounding", []float64{1, 0.9999999999999999, 1.0000000000000002}, 0},
		{"15 significant digits", []float64{100, 99.9999999999999, 100.000000000001}, 0},
		{"large magnitude", []float64{1e20, math.Nextafter(1e20, 0), 1e20}, 0},
		{"float32 rounding", []float64{1, 1 - 0x1p-24, 1 + 0x1p-23}, 0},
		{"float32 rounding as text", []float64{1, 0.99999994, 1.0000001}, 0},
		{"residue of a subtraction", []float64{0, 0x1p-53, -0x3p-52}, 0},
		{"timestamps", []float64{1700000001, 1700000002, 1700000007}, 1},
		{"small unit", []float64{1.6e-19, 3.2e-19, 4.8e-19}, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			data := &dataset.Dataset{Kind: dataset.Table, X: dataset.NewMatrix(len(test.values), 1, test.values)}
			pipeline, _, err := Fit(t.Context(), data, Config{Scale: ScaleStandard})
			if err != nil {
				t.Fatal(err)
			}
			scaled := make([]float64, len(test.values))
			for row := range scaled {
				mustApply(t, pipeline, data.X).Row(row, scaled[row:])
			}
			if actual := stat.PopStdDev(scaled, nil); math.Abs(actual-test.expectedDeviation) > 1e-6 {
				t.Errorf("standard deviation = %g, expected %g", actual, test.expectedDeviation)
			}
		})
	}
}

package dataset

import (
	"math"
	"testing"
)

func TestMomentsAtExtremeMagnitudes(t *testing.T) {
	const rows, tolerance = 3 * 3000, 1e-11
	nan := math.NaN()
	columns := []struct {
		name string
		// cycle is repeated down the column.
		cycle                           [3]float64
		expectedMean, expectedDeviation float64
	}{
		{"missing cells", [3]float64{nan, 1, 3}, 2, math.Sqrt(2.0 / 3)},
		{"offset", [3]float64{nan, 1001, 1003}, 1002, math.Sqrt(2.0 / 3)},
		{"constant", [3]float64{0.1, 0.1, 0.1}, 0.1, 0},
		{"all missing", [3]float64{nan, nan, nan}, 0, 0},
		{"after an all-missing column", [3]float64{nan, 1, 3}, 2, math.Sqrt(2.0 / 3)},
	}
	for _, scale := range []float64{1, 1e300, 1e-300} {
		var values []float64
		for i := range rows {
			for _, column := range columns {
				values = append(values, column.cycle[i%3]*scale)
			}
		}
		mean, deviation, err := ComputeMoments(t.Context(), NewMatrix(rows, len(columns), values).WithMissing())
		if err != nil {
			t.Fatal(err)
		}
		isClose := func(actual, expected float64) bool { return math.Abs(actual/scale-expected) <= tolerance*expected }
		for j, column := range columns {
			if !isClose(mean[j], column.expectedMean) || !isClose(deviation[j], column.expectedDeviation) {
				t.Errorf("%s at scale %g: mean %v and deviation %v, expected %v and %v",
					column.name, scale, mean[j], deviation[j], column.expectedMean*scale, column.expectedDeviation*scale)
			}
		}
	}
}

package autoregression

import (
	"math"
	"testing"

	"elbow/analysis/dataset"
)

func TestScoreOfSinusoids(t *testing.T) {
	const rowCount, steps, frequency, offset = 64, 30, 0.7, 1e6
	// Channel 0 is a sinusoid with evenly spaced phases. Channel 1 is constant, and has no R².
	var values []float64
	for row := range rowCount {
		for step := range steps {
			values = append(values, offset+math.Sin(frequency*float64(step)+2*math.Pi*float64(row)/rowCount), 3)
		}
	}
	moments, err := ComputeMoments(t.Context(), dataset.NewMatrix(rowCount, 2*steps, values), values[:2], 4)
	if err != nil {
		t.Fatal(err)
	}
	// A sinusoid is exactly AR(2), and its autocorrelation at lag 1 is the cosine of its frequency.
	for order, expected := range map[int]float64{1: math.Pow(math.Cos(frequency), 2), 2: 1, 4: 1} {
		if actual := Score(moments.Plus(moments), moments, order); !(math.Abs(actual-expected) < 1e-6) {
			t.Errorf("order %d: R² %v, expected %v", order, actual, expected)
		}
	}
}

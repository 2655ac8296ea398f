package boost

import (
	"context"
	"errors"
	"math"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

func TestProbabilitiesApproachTheTrueOnes(t *testing.T) {
	const trainingCount, testCount, binCount = 8000, 500, 10
	random := work.NewRandom(0, "boost")
	// The label depends on a threshold of feature 0 and a subset of feature 1. Feature 2 is noise.
	features := []Feature{{BinCount: binCount, IsOrdered: true}, {BinCount: binCount}, {BinCount: binCount, IsOrdered: true}}
	var probabilities []float64
	var labels []bool
	for row := range trainingCount + testCount {
		for i := range features {
			features[i].Bins = append(features[i].Bins, uint8(random.IntN(binCount)))
		}
		probability := 0.2
		if (features[0].Bins[row] < 3) == (features[1].Bins[row]%3 == 0) {
			probability = 0.9
		}
		probabilities = append(probabilities, probability)
		labels = append(labels, random.Float64() < probability)
	}
	model, err := Fit(t.Context(), features, labels, dataset.IndexRange(0, trainingCount), random)
	if err != nil {
		t.Fatal(err)
	}
	meanError := 0.0
	for _, row := range dataset.IndexRange(trainingCount, trainingCount+testCount) {
		meanError += math.Abs(1/(1+math.Exp(-model.PredictLogOdds(features, row)))-probabilities[row]) / testCount
	}
	if meanError > 0.05 || model.Gains[2] > 0.2*min(model.Gains[0], model.Gains[1]) {
		t.Errorf("mean error %v, gains %v", meanError, model.Gains)
	}
}

func TestFitHonorsCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, nil, nil, nil, work.NewRandom(0, "boost")); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected %v", err, context.Canceled)
	}
}

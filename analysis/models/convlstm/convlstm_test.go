package convlstm

import (
	"context"
	"errors"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/synth"
	"elbow/analysis/work"
	"elbow/loaders"
)

func newSineConstFixture(tb testing.TB, rows, steps, features int) (*dataset.Dataset, Options) {
	tb.Helper()
	data, err := synth.GenerateSineConst(synth.SineConstOptions{Rows: rows, Steps: steps, Features: features, MaxValue: 2, Const: 1})
	if err != nil {
		tb.Fatal(err)
	}
	return data, Options{Steps: steps, Features: features, Classes: 2, Blocks: 1, Epochs: 1}
}

func TestWeightCountsMatchTutorial(t *testing.T) {
	for i, expected := range []int{1_708_738, 1_799_426, 1_890_114} {
		options := Options{Steps: 100, Features: 20, Classes: 2, Blocks: i + 1}
		if actual := options.countWeights(); actual != expected {
			t.Errorf("%d blocks have %d weights, expected %d", options.Blocks, actual, expected)
		}
	}
}

func TestFitRejectsInvalidSizes(t *testing.T) {
	for name, options := range map[string]Options{
		"too few steps for the blocks": {Steps: 4, Features: 1, Blocks: 2},
		"too many steps":               {Steps: 5000, Features: 1, Blocks: 1},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Fit(t.Context(), dataset.Matrix{}, nil, options); err == nil {
				t.Errorf("expected an error for %+v", options)
			}
		})
	}
}

func TestTrainingIsIndependentOfThreadCount(t *testing.T) {
	data, options := newSineConstFixture(t, batchSize+1, 8, 2) // the last batch is a single row
	options.Blocks, options.Epochs = 2, 2
	var weights [][]float32
	for _, threadCount := range []int{1, 5} {
		model, err := Fit(work.WithThreads(t.Context(), threadCount), data.X, data.Labels.ClassIndices, options)
		if err != nil {
			t.Fatal(err)
		}
		weights = append(weights, model.network.weights)
	}
	if !slices.Equal(weights[0], weights[1]) {
		t.Error("the weights differ between 1 and 5 threads")
	}
}

func TestCancellationStopsTraining(t *testing.T) {
	data, options := newSineConstFixture(t, 4, 8, 2)
	ctx, cancel := context.WithCancel(t.Context())
	epochCount := 0
	options.Epochs = 100
	options.OnEpoch = func(float64) {
		epochCount++
		cancel()
	}
	if _, err := Fit(ctx, data.X, data.Labels.ClassIndices, options); !errors.Is(err, context.Canceled) || epochCount != 1 {
		t.Errorf("error %v after %d epochs, expected context.Canceled after 1", err, epochCount)
	}
}

func TestGunPointAccuracy(t *testing.T) {
	data, err := loaders.Open(t.Context(), reference.DataPath(t, "series/GunPoint"), loaders.Options{})
	if err != nil {
		t.Fatal(err)
	}
	model, err := Fit(t.Context(), data.X, data.Labels.ClassIndices, Options{Steps: 150, Features: 1, Classes: 2, Blocks: 1, Epochs: 50})
	if err != nil {
		t.Fatal(err)
	}
	predicted, err := model.Predict(t.Context(), data.Test.X)
	correctCount := 0
	for i, class := range predicted {
		if class == data.Test.Labels.ClassIndices[i] {
			correctCount++
		}
	}
	if err != nil || correctCount < 135 {
		t.Errorf("%d of 150 predictions are correct, expected at least 135 (%v)", correctCount, err)
	}
}

func BenchmarkEpoch(b *testing.B) {
	data, options := newSineConstFixture(b, 1000, 100, 20)
	for b.Loop() {
		if _, err := Fit(b.Context(), data.X, data.Labels.ClassIndices, options); err != nil {
			b.Fatal(err)
		}
	}
}

package convlstm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/reference"
	"elbow/analysis/work"
)

func vectorize[T kernel.Float](f func(float64) float64) func([]T) {
	return func(values []T) {
		for j, value := range values {
			values[j] = T(f(float64(value)))
		}
	}
}

func logistic(value float64) float64 { return 1 / (1 + math.Exp(-value)) }

func newReLUActivation[T kernel.Float]() activation[T] {
	relu := func(value float64) float64 { return max(value, 0) }
	derivative := func(output float64) float64 { return math.Ceil(min(output, 1)) }
	return activation[T]{vectorize[T](logistic), vectorize[T](relu), vectorize[T](derivative)}
}

type tensor struct{ Data []float64 }

type kerasCase struct {
	Blocks, Steps, Features, Filters, Classes int
	Units                                     int `json:"lstm_units"`
	Hidden                                    int `json:"hidden_units"`
	Input, Logits                             tensor
	Labels                                    []int32
	Loss                                      float64
	Weights, Gradients                        map[string]tensor
	Losses                                    []float64         `json:"loss_after_adam_steps"`
	TrainedWeights                            map[string]tensor `json:"weights_after_3_adam_steps"`
}

func (testCase kerasCase) flattenTensors(tensors map[string]tensor) (flat []float64) {
	for b := range testCase.Blocks {
		for _, name := range []string{"conv%d.kernel", "conv%d.bias", "lstm%d.kernel", "lstm%d.recurrent_kernel", "lstm%d.bias"} {
			flat = append(flat, tensors[fmt.Sprintf(name, b)].Data...)
		}
	}
	for _, name := range []string{"hidden.kernel", "hidden.bias", "output.kernel", "output.bias"} {
		flat = append(flat, tensors[name].Data...)
	}
	return flat
}

func convertValues[T kernel.Float](dst []T, src []float64) {
	for j := range dst {
		dst[j] = T(src[j])
	}
}

func assertClose[T kernel.Float](t *testing.T, name string, actual []T, expected []float64, tolerance float64) {
	t.Helper()
	if len(actual) != len(expected) {
		t.Fatalf("%s: %d values, expected %d", name, len(actual), len(expected))
	}
	for j, value := range actual {
		if !(math.Abs(float64(value)-expected[j]) <= tolerance) {
			t.Fatalf("%s[%d] = %g, expected %g", name, j, value, expected[j])
		}
	}
}

// runForwardBackward runs both passes on input, and returns the logits and the loss.
func runForwardBackward[T kernel.Float](t *testing.T, w *workspace[T], input []float64, classes []int32) (logits []T, loss float64) {
	t.Helper()
	for i := range classes {
		convertValues(w.getInput(i), input[i*w.steps*w.features:])
	}
	if err := w.forward(t.Context(), len(classes)); err != nil {
		t.Fatal(err)
	}
	logits = append(logits, w.logits.Data[:len(classes)*w.classes]...)
	loss, err := w.backward(t.Context(), classes, len(classes))
	if err == nil {
		err = w.computeDenseWeightGradient(t.Context(), 0, w.dense.viewMatrix(w.gradient))
	}
	if err != nil {
		t.Fatal(err)
	}
	return logits, loss
}

func assertMatchesKeras[T kernel.Float](t *testing.T, testCase kerasCase, tolerance, toleranceAfterAdam float64) {
	random := work.NewRandom(0, "test")
	n := newNetwork(architecture{testCase.Blocks, testCase.Steps, testCase.Features, testCase.Classes, testCase.Filters, testCase.Units, testCase.Hidden, 0}, newReLUActivation[T](), random)
	convertValues(n.weights, testCase.flattenTensors(testCase.Weights))
	trainer := newTrainer(n, random)
	w := trainer.workspaces[0]
	logits, loss := runForwardBackward(t, w, testCase.Input.Data, testCase.Labels)
	assertClose(t, "logits", logits, testCase.Logits.Data, tolerance)
	assertClose(t, "loss", []float64{loss}, []float64{testCase.Loss}, tolerance)
	assertClose(t, "gradient", w.gradient, testCase.flattenTensors(testCase.Gradients), tolerance)

	var losses []float64
	for range testCase.Losses {
		if _, err := trainer.trainBatch(t.Context(), testCase.Labels, func(i int, dst []T) { convertValues(dst, testCase.Input.Data[i*len(dst):]) }); err != nil {
			t.Fatal(err)
		}
		_, loss := runForwardBackward(t, w, testCase.Input.Data, testCase.Labels)
		losses = append(losses, loss)
	}
	// Keras rounds β₂ to float32, which shortens each step by 6 parts in a million.
	assertClose(t, "losses", losses, testCase.Losses, max(toleranceAfterAdam, 1e-6))
	assertClose(t, "trained weights", n.weights, testCase.flattenTensors(testCase.TrainedWeights), toleranceAfterAdam)
}

func TestReLUNetworkMatchesKeras(t *testing.T) {
	for _, testCase := range reference.LoadExpected[struct{ Cases []kerasCase }](t, "convlstm.json").Cases {
		assertMatchesKeras[float64](t, testCase, 1e-12, 1e-7)
		assertMatchesKeras[float32](t, testCase, 1e-5, 1e-5)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for blocks := 1; blocks <= 3; blocks++ {
		random := work.NewRandom(uint64(blocks), "test")
		arch := architecture{blocks: blocks, steps: 9, features: 2, classes: 3, filters: 3, units: 4, hiddenUnits: 5, dropout: 0.2}
		n := newNetwork(arch, activation[float64]{vectorize[float64](logistic), vectorize[float64](math.Tanh), kernel.Vectors{}.ApplyTanhDerivative[float64]}, random)
		for j := range n.weights {
			n.weights[j] += 0.3 * random.NormFloat64()
		}
		classes := []int32{2, 0, 1}
		input := make([]float64, len(classes)*arch.steps*arch.features)
		for j := range input {
			input[j] = random.NormFloat64()
		}
		w := newWorkspace(n, 5, rand.NewPCG(0, 0))
		computeLoss := func() float64 {
			w.dropoutSource.Seed(1, 2) // every evaluation uses the same dropout masks
			_, loss := runForwardBackward(t, w, input, classes)
			return loss
		}
		const stepSize = 1e-6
		finiteDifferences := make([]float64, len(n.weights))
		for j, weight := range n.weights {
			n.weights[j] = weight + stepSize
			upperLoss := computeLoss()
			n.weights[j] = weight - stepSize
			finiteDifferences[j] = (upperLoss - computeLoss()) / (2 * stepSize)
			n.weights[j] = weight
		}
		computeLoss()
		assertClose(t, fmt.Sprint(blocks, " blocks"), w.gradient, finiteDifferences, 1e-8)
	}
}

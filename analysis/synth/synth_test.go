package synth

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/diagnostic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSineConstMatchesDefinition(t *testing.T) {
	const steps, features = 30, 3
	data, err := GenerateSineConst(SineConstOptions{Rows: 400, Steps: steps, Features: features, MaxValue: 5, Const: 0.5})
	if err != nil {
		t.Fatal(err)
	}
	if counts := data.Labels.CountClasses(); min(counts[0], counts[1]) < 160 {
		t.Errorf("class counts %v are unbalanced, expected at least 160 each", counts)
	}
	for i := range data.Len() {
		row := data.X.Row(i, make([]float64, steps*features))
		if data.Labels.Text(i) == "1" {
			if !slices.Equal(row[features:], row[:len(row)-features]) || slices.Min(row) < 0 || slices.Max(row) > 0.5 {
				t.Fatalf("row %d is not a constant within [0, 0.5]", i)
			}
			continue
		}
		// Every feature satisfies x[t-1] + x[t+1] = 2 cos(w/10) x[t], with the same frequency w.
		recurrenceCoefficient := (row[0] + row[2*features]) / row[features]
		for j := features; j < len(row)-features; j++ {
			if math.Abs(row[j-features]+row[j+features]-recurrenceCoefficient*row[j]) > 1e-9 || math.Abs(row[j]) > 5 {
				t.Fatalf("row %d is not a sine within ±5", i)
			}
		}
	}
}

func TestSineConstIsDeterminedBySeed(t *testing.T) {
	generate := func(seed uint64) any {
		options := DefaultSineConst()
		options.Rows, options.Seed = 5, seed
		data, _ := GenerateSineConst(options)
		return data
	}
	if first := generate(1); !reflect.DeepEqual(first, generate(1)) || reflect.DeepEqual(first, generate(2)) {
		t.Error("expected equal data for equal seeds, and different data for different seeds")
	}
}

func TestSineConstReportsInvalidOption(t *testing.T) {
	for _, test := range []struct {
		name            string
		modify          func(*SineConstOptions)
		expectedOption  diagnostic.Option
		expectedMessage string
	}{
		{"negative rows", func(o *SineConstOptions) { o.Rows = -1 }, diagnostic.Rows, "not -1"},
		{"zero steps", func(o *SineConstOptions) { o.Steps = 0 }, diagnostic.Steps, "not 0"},
		{"zero features", func(o *SineConstOptions) { o.Features = 0 }, diagnostic.Features, "not 0"},
		{"NaN amplitude", func(o *SineConstOptions) { o.MaxValue = math.NaN() }, diagnostic.MaxValue, "not NaN"},
		{"infinite constant", func(o *SineConstOptions) { o.Const = math.Inf(1) }, diagnostic.Const, "not +Inf"},
		{"size overflows int", func(o *SineConstOptions) { o.Rows, o.Steps = math.MaxInt, math.MaxInt }, "", "2 GiB"},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := DefaultSineConst()
			test.modify(&options)
			_, err := GenerateSineConst(options)
			actual, _ := errors.AsType[diagnostic.Diagnostic](err)
			if actual.Option != test.expectedOption || !strings.Contains(actual.Message, test.expectedMessage) {
				t.Errorf("actual %#v, expected option %q and a message containing %q", err, test.expectedOption, test.expectedMessage)
			}
		})
	}
}

func TestSineConstDemoRejectsUnknownVariant(t *testing.T) {
	if _, err := GenerateSineConstDemo("other"); err == nil {
		t.Error("expected an error")
	}
}

func TestBrainsHavePlantedRank(t *testing.T) {
	for _, graph := range GenerateBrains().Graphs {
		var svd mat.SVD
		svd.Factorize(mat.NewDense(brainNodeCount, brainNodeCount, graph.ToDense()), mat.SVDNone)
		if values := svd.Values(nil); values[BrainRank-1] < 1.5*values[BrainRank] {
			t.Errorf("%s: no spectral gap after singular value %d in %.0f", graph.Name, BrainRank, values[:BrainRank+2])
		}
	}
}

func TestBrainClassesOverlap(t *testing.T) {
	data := GenerateBrains()
	correctCount := 0
	for i, graph := range data.Graphs {
		distances := make([]float64, data.Len())
		for j, other := range data.Graphs {
			distances[j] = floats.Distance(graph.ToDense(), other.ToDense(), 2)
		}
		distances[i] = math.Inf(1)
		if data.Labels.ClassIndices[floats.MinIdx(distances)] == data.Labels.ClassIndices[i] {
			correctCount++
		}
	}
	if accuracy := float64(correctCount) / float64(data.Len()); accuracy < 0.7 || accuracy > 0.92 {
		t.Errorf("leave-one-out 1-NN accuracy is %.2f, expected 0.70 to 0.92", accuracy)
	}
}

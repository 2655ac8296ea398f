// Package synth generates data sets from a seed: the sine-versus-constant series of
// TSGM's tutorial, and the synthetic demos.
package synth

import (
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// maxValues limits a generated data set to 2 GiB.
const maxValues = 1 << 28

// SineConstOptions holds the parameters of a sine-versus-constant data set.
type SineConstOptions struct {
	Rows, Steps, Features int
	// MaxValue bounds the amplitude of a sine, and Const the level of a constant.
	MaxValue, Const float64
	// Offset is added to every value.
	Offset float64
	Seed   uint64
}

// DefaultSineConst returns the tutorial's parameters, with enough rows to compute a verdict.
func DefaultSineConst() SineConstOptions {
	return SineConstOptions{Rows: 200, Steps: 100, Features: 20, MaxValue: 2, Const: 1}
}

// GenerateSineConst generates float64 series. With equal probability, a series is a sine in every
// feature (label 0) or a constant in every feature (label 1). Invalid options return a
// diagnostic.Diagnostic.
func GenerateSineConst(options SineConstOptions) (*dataset.Dataset, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	values, classes := options.sampleSeries()
	floats.AddConst(options.Offset, values)
	return options.buildDataset(values, classes), nil
}

func (options SineConstOptions) validate() error {
	const invalidSize, invalidBound = "must be at least 1, not %d", "must be finite and greater than 0, not %g"
	isFinitePositive := func(value float64) bool { return value > 0 && !math.IsInf(value, 1) }
	switch {
	case options.Rows < 1:
		return diagnostic.ForOption(diagnostic.Rows, invalidSize, options.Rows)
	case options.Steps < 1:
		return diagnostic.ForOption(diagnostic.Steps, invalidSize, options.Steps)
	case options.Features < 1:
		return diagnostic.ForOption(diagnostic.Features, invalidSize, options.Features)
	case !isFinitePositive(options.MaxValue):
		return diagnostic.ForOption(diagnostic.MaxValue, invalidBound, options.MaxValue)
	case !isFinitePositive(options.Const):
		return diagnostic.ForOption(diagnostic.Const, invalidBound, options.Const)
	case math.IsNaN(options.Offset) || math.IsInf(options.Offset, 0):
		return diagnostic.ForOption(diagnostic.Offset, "must be finite, not %g", options.Offset)
	case float64(options.Rows)*float64(options.Steps)*float64(options.Features) > maxValues:
		return diagnostic.New("%d × %d × %d values exceed the limit of 2 GiB", options.Rows, options.Steps, options.Features).
			WithFix(diagnostic.Rows, "", "").
			WithFix(diagnostic.Steps, "", "").
			WithFix(diagnostic.Features, "", "")
	}
	return nil
}

// sampleSeries returns the values in [row, step, feature] order, and the class of each row.
func (options SineConstOptions) sampleSeries() (values []float64, classes []int) {
	random := work.NewRandom(options.Seed, "sine-const")
	fillUniform := func(dst []float64, limit float64) {
		for feature := range dst {
			dst[feature] = limit * random.Float64()
		}
	}
	amplitudes := make([]float64, options.Features)
	levels := make([]float64, options.Features)
	phases := make([]float64, options.Features)
	values = make([]float64, 0, options.Rows*options.Steps*options.Features)
	classes = make([]int, options.Rows)
	for i := range classes {
		fillUniform(amplitudes, options.MaxValue)
		fillUniform(levels, options.Const)
		fillUniform(phases, 2)
		frequency := random.Float64()
		isConstant := random.Float64() >= 0.5
		for step := range options.Steps {
			if isConstant {
				values = append(values, levels...)
				classes[i] = 1
				continue
			}
			for feature, amplitude := range amplitudes {
				values = append(values, amplitude*math.Sin(frequency*float64(step)/10+phases[feature]))
			}
		}
	}
	return values, classes
}

func (options SineConstOptions) buildDataset(values []float64, classes []int) *dataset.Dataset {
	labels := make([]string, len(classes))
	for i, class := range classes {
		labels[i] = strconv.Itoa(class)
	}
	return &dataset.Dataset{
		Name:   "sine-const",
		Kind:   dataset.Series,
		X:      dataset.NewMatrix(options.Rows, options.Steps*options.Features, values),
		Shape:  dataset.Shape{Steps: options.Steps, Channels: options.Features},
		Labels: dataset.NewLabels("y", labels),
	}
}

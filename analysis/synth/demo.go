package synth

import (
	"fmt"
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

const copyOffset = 1e-5

// Variant identifies one data set of the sine-const demo.
type Variant string

// The variants.
const (
	// Real is the reference data set. Its Test is the holdout.
	Real Variant = ""
	// Copy is Real plus copyOffset, as in TSGM's tutorial.
	Copy Variant = "copy"
	// Fresh is an independent sample from the distribution of Real.
	Fresh Variant = "fresh"
	// Noise is Gaussian noise with the pooled mean and standard deviation of Real.
	Noise Variant = "noise"
)

// GenerateSineConstDemo generates the data set for variant: 200 series of 100 steps and 5 features.
func GenerateSineConstDemo(variant Variant) (*dataset.Dataset, error) {
	const realSeed, holdoutSeed, freshSeed = 1, 2, 3
	options := SineConstOptions{Rows: 200, Steps: 100, Features: 5, MaxValue: 2, Const: 1, Seed: realSeed}
	if variant == Fresh {
		options.Seed = freshSeed
	}
	values, classes := options.sampleSeries()
	data := options.buildDataset(values, classes)
	switch variant {
	case Real:
		options.Seed = holdoutSeed
		data.Test = options.buildDataset(options.sampleSeries())
		return data, nil
	case Copy:
		for i := range values {
			values[i] += copyOffset
		}
	case Noise:
		replaceWithNoise(values)
	case Fresh:
	default:
		return nil, fmt.Errorf("the sine-const demo has no variant %q", variant)
	}
	data.Name += "/" + string(variant)
	return data, nil
}

func replaceWithNoise(values []float64) {
	var mean, meanSquare float64
	for _, value := range values {
		mean += value / float64(len(values))
		meanSquare += value * value / float64(len(values))
	}
	deviation := math.Sqrt(meanSquare - mean*mean)
	random := work.NewRandom(0, "noise")
	for i := range values {
		values[i] = mean + deviation*random.NormFloat64()
	}
}

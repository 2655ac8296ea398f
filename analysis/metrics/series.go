package metrics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

const (
	acfLagCount = 10
	// roundingTolerance is the largest autocorrelation difference that is treated as 0.
	roundingTolerance = 1e-14
	// maxSegmentLength is the maximum segment length of a Welch spectrum.
	maxSegmentLength = 256
	notSeries        = "only series have an order in time"
)

// forEachChannel calls visit for each nonconstant channel of each series in s. visit may overwrite
// values.
func (l layout) forEachChannel(ctx context.Context, s *alignedDataset, visit func(feature int, values []float64)) error {
	row, values := make([]float64, s.x.Cols()), make([]float64, l.steps)
	for i := 0; i < s.rowCount() && ctx.Err() == nil; i++ {
		s.x.Row(i, row)
		for feature := range l.features {
			l.copyChannel(values, row, feature)
			if !slices.Equal(values[1:], values[:l.steps-1]) {
				visit(feature, values)
			}
		}
	}
	return ctx.Err()
}

// subtractMean centers values. Subtracting values[0] first gives exact zeros for a constant.
func subtractMean(values []float64) {
	floats.AddConst(-values[0], values)
	floats.AddConst(-computeMean(values), values)
}

// correlogram holds each feature's mean autocorrelation from lag 1, over its nonconstant series.
type correlogram struct {
	*alignedDataset
	byFeature     [][]float64
	varyingCounts []int
}

func (c *comparison) measureAutocorrelation(ctx context.Context) error {
	if c.layout.steps == 1 {
		c.skipMetrics(diagnostic.New(notSeries), ACFGap)
		return nil
	}
	c.reportSampling("autocorrelation", c.layout.maxSortedRows())
	return fidelityMeasure[correlogram]{c.layout.maxSortedRows(), c.layout.computeCorrelogram, c.layout.compareCorrelograms}.run(ctx, c)
}

func (l layout) computeCorrelogram(ctx context.Context, s *alignedDataset) (correlogram, error) {
	result := correlogram{s, make([][]float64, l.features), make([]int, l.features)}
	for feature := range result.byFeature {
		result.byFeature[feature] = make([]float64, min(acfLagCount, l.steps-1))
	}
	return result, l.forEachChannel(ctx, s, func(feature int, values []float64) {
		subtractMean(values)
		power := floats.Dot(values, values)
		if power == 0 {
			return
		}
		result.varyingCounts[feature]++
		for i, mean := range result.byFeature[feature] {
			correlation := floats.Dot(values[i+1:], values[:l.steps-i-1]) / power
			result.byFeature[feature][i] += (correlation - mean) / float64(result.varyingCounts[feature])
		}
	})
}

// compareCorrelograms skips a feature that is constant in both sets. A feature that is constant in
// one set has autocorrelation 0 there.
func (l layout) compareCorrelograms(_ context.Context, training, other correlogram) (cellsByKey, error) {
	differences, featureCount := make([]float64, l.features), 0.0
	for feature, realACF := range training.byFeature {
		if training.varyingCounts[feature]+other.varyingCounts[feature] > 0 {
			differences[feature] = floats.Distance(realACF, other.byFeature[feature], 1) / float64(len(realACF))
			featureCount++
			if differences[feature] < roundingTolerance {
				differences[feature] = 0
			}
		}
	}
	if featureCount == 0 {
		return newSkippedCells(diagnostic.New("every series is constant"), ACFGap), nil
	}
	worst := floats.MaxIdx(differences)
	plot := newLinePlot("Autocorrelation of the least alike: "+l.featureName(worst), "lag", "autocorrelation", 1,
		newComparisonLines(training.byFeature[worst], other.byFeature[worst])...)
	samples := l.plotSampleSeries(training.alignedDataset, other.alignedDataset, worst)
	return cellsByKey{ACFGap: newMeasuredCell(dataset.Sum(differences) / featureCount).withPlots(plot).withPlots(samples...)}, nil
}

// meanSpectrum holds the normalized spectrum and its entropy, averaged over series and features. A
// constant channel contributes 0 to both.
type meanSpectrum struct {
	*alignedDataset
	shares  []float64
	entropy float64
}

func (c *comparison) measureSpectralEntropy(ctx context.Context) error {
	if c.layout.steps == 1 {
		c.skipMetrics(diagnostic.New(notSeries), SpectralEntropy)
		return nil
	}
	c.reportSampling("spectral entropy", c.layout.maxSortedRows())
	return fidelityMeasure[meanSpectrum]{c.layout.maxSortedRows(), c.layout.computeMeanSpectrum, c.layout.compareSpectra}.run(ctx, c)
}

func (l layout) computeMeanSpectrum(ctx context.Context, s *alignedDataset) (meanSpectrum, error) {
	w := newWelchEstimator(min(l.steps, maxSegmentLength))
	weight := 1 / float64(s.rowCount()*l.features)
	result := meanSpectrum{alignedDataset: s, shares: make([]float64, len(w.power))}
	err := l.forEachChannel(ctx, s, func(_ int, values []float64) {
		shares := w.estimateSpectrum(values)
		floats.AddScaled(result.shares, weight, shares)
		result.entropy += weight * stat.Entropy(shares) / math.Log(float64(len(shares)))
	})
	return result, err
}

func (l layout) compareSpectra(_ context.Context, training, other meanSpectrum) (cellsByKey, error) {
	plot := newLinePlot("Mean spectrum", "cycles a segment", "share of power", 0, newComparisonLines(training.shares, other.shares)...)
	samples := l.plotSampleSeries(training.alignedDataset, other.alignedDataset, 0)
	return cellsByKey{SpectralEntropy: newMeasuredCell(other.entropy).withPlots(plot).withPlots(samples...)}, nil
}

// welchEstimator estimates one-sided spectra from half-overlapping segments with a periodic Hann
// window.
type welchEstimator struct {
	fft                    *fourier.FFT
	window, segment, power []float64
	coefficients           []complex128
}

func newWelchEstimator(length int) *welchEstimator {
	bins := length/2 + 1
	w := &welchEstimator{
		fft:          fourier.NewFFT(length),
		window:       make([]float64, length),
		segment:      make([]float64, length),
		power:        make([]float64, bins),
		coefficients: make([]complex128, bins),
	}
	for t := range w.window {
		w.window[t] = 0.5 - 0.5*math.Cos(2*math.Pi*float64(t)/float64(length))
	}
	return w
}

// estimateSpectrum returns the spectrum of values normalized to sum 1, or zeros if it has no
// power. The result is valid until the next call.
func (w *welchEstimator) estimateSpectrum(values []float64) []float64 {
	length := len(w.segment)
	clear(w.power)
	for from := 0; from+length <= len(values); from += length - length/2 {
		copy(w.segment, values[from:])
		subtractMean(w.segment)
		floats.Mul(w.segment, w.window)
		for bin, z := range w.fft.Coefficients(w.coefficients, w.segment) {
			power := real(z)*real(z) + imag(z)*imag(z)
			if bin > 0 && 2*bin < length {
				power *= 2
			}
			w.power[bin] += power
		}
	}
	if scale := 1 / dataset.Sum(w.power); !math.IsInf(scale, 0) {
		floats.Scale(scale, w.power)
	}
	return w.power
}

package metrics

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/metrics/internal/radix"
	"elbow/analysis/work"
)

// measureMarginals compares the distribution of each feature, pooled over rows and steps.
func (c *comparison) measureMarginals(ctx context.Context) error {
	c.reportSampling("KS and Wasserstein", c.layout.maxSortedRows())
	return fidelityMeasure[[][]float64]{c.layout.maxSortedRows(), c.layout.sortFeatures, c.layout.compareFeatures}.run(ctx, c)
}

func (l layout) sortFeatures(ctx context.Context, s *alignedDataset) ([][]float64, error) {
	features, err := l.poolValues(ctx, s, PerFeature)
	if err != nil {
		return nil, err
	}
	return features, work.ParallelFor(ctx, len(features), func(_ context.Context, _, f int) error {
		radix.Sort(features[f])
		return nil
	})
}

func (l layout) compareFeatures(ctx context.Context, training, other [][]float64) (cellsByKey, error) {
	ks, wasserstein := make([]float64, l.features), make([]float64, l.features)
	err := work.ParallelFor(ctx, l.features, func(_ context.Context, _, f int) error {
		ks[f], wasserstein[f] = compareCDFs(training[f], other[f])
		return nil
	})
	cell := func(name string, distances []float64) Cell {
		worst := floats.MaxIdx(distances)
		values := newHistogram("The least alike: "+l.featureName(worst), "value", newComparisonLines(training[worst], other[worst])...)
		cell := newMeasuredCell(computeMean(distances)).withPlots(values)
		if l.features > 1 {
			cell = cell.withPlots(newLinePlot(name+" of each feature", "feature", name, 0, Line{"synthetic", distances}))
		}
		return cell
	}
	return cellsByKey{KS: cell("KS", ks), Wasserstein: cell("Wasserstein", wasserstein)}, err
}

// compareCDFs returns the Kolmogorov-Smirnov statistic and the Wasserstein-1 distance of the
// sorted samples a and b.
func compareCDFs(a, b []float64) (ks, wasserstein float64) {
	previous, difference := min(a[0], b[0]), 0.0
	for i, j := 0, 0; i < len(a) || j < len(b); {
		var next float64
		if j == len(b) || i < len(a) && a[i] < b[j] {
			next = a[i]
		} else {
			next = b[j]
		}
		for i < len(a) && a[i] == next {
			i++
		}
		for j < len(b) && b[j] == next {
			j++
		}
		wasserstein += difference * (next - previous)
		previous, difference = next, math.Abs(float64(i)/float64(len(a))-float64(j)/float64(len(b)))
		ks = max(ks, difference)
	}
	return ks, wasserstein
}

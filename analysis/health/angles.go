package health

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

const (
	// Rows are parallel from minParallelCosine if minStableShare of the columns hardly vary.
	// Otherwise a few large columns cause the cosine, as in the hidden states of language models,
	// and only minCollinearCosine is a collapse.
	minParallelCosine  = 0.99
	minCollinearCosine = 0.9999
	minStableShare     = 1.0 / 3
	// maxStableVariation is the largest ratio of deviation to mean in a stable column of unit rows.
	maxStableVariation = 0.15
	// minSuspectCosine is minParallelCosine less an allowance for the error of a small sample.
	minSuspectCosine = 0.95
)

// angleStats describes the directions of a sample of rows.
type angleStats struct {
	meanCosine float64
	// nonzeroCosine is the mean cosine between nonzero rows, and absoluteCosine its mean magnitude
	// in a few pairs. They are NaN without two such rows.
	nonzeroCosine, absoluteCosine float64
	// stableShare is the share of stable columns among those that are not all 0.
	stableShare float64
}

// areParallel reports whether the rows lie on one line. Unless isWide is set they may be
// measurements with large means, so both criteria must hold.
func (s angleStats) areParallel(isWide bool) bool {
	isStable := s.nonzeroCosine >= minParallelCosine && s.stableShare >= minStableShare
	isCollinear := s.absoluteCosine >= minCollinearCosine
	if isWide {
		return isStable || isCollinear
	}
	return isStable && isCollinear
}

// measureAngles uses that the cosines of all ordered pairs of unit rows sum to the squared norm of their sum.
func measureAngles(ctx context.Context, x dataset.Matrix) (angleStats, error) {
	sample := &dataset.Dataset{Kind: dataset.Table, X: sampleRows(x, computeSampleSize(x))}
	pipeline, _, err := preprocess.Fit(ctx, sample, preprocess.Config{Transform: preprocess.TransformL2, Scale: preprocess.ScaleNone})
	if err != nil {
		return angleStats{}, err
	}
	unitRows, err := pipeline.Apply(ctx, sample.X)
	if err != nil {
		return angleStats{}, err
	}
	var buffer []float64
	nonzeroRows := slices.DeleteFunc(dataset.IndexRange(0, unitRows.Rows()), func(row int32) bool {
		return !slices.ContainsFunc(unitRows.ReadStoredValues(int(row), &buffer), func(value float64) bool { return value != 0 })
	})
	pairCount := float64(sample.Len() * (sample.Len() - 1))
	if len(nonzeroRows) < 2 {
		return angleStats{meanCosine: 0 / pairCount, nonzeroCosine: math.NaN(), absoluteCosine: math.NaN()}, nil
	}
	unitRows = unitRows.Select(nonzeroRows)
	means, deviations, err := dataset.ComputeMoments(ctx, unitRows)
	if err != nil {
		return angleStats{}, err
	}
	var squaredNorm, stableCount, usedCount float64
	for column, mean := range means {
		squaredNorm += mean * mean
		if mean != 0 || deviations[column] > 0 {
			usedCount++
		}
		if deviations[column] < maxStableVariation*math.Abs(mean) {
			stableCount++
		}
	}
	n := float64(len(nonzeroRows))
	cosineSum := n*n*min(squaredNorm, 1) - n
	return angleStats{
		meanCosine: cosineSum / pairCount, nonzeroCosine: cosineSum / (n * (n - 1)),
		absoluteCosine: estimateAbsoluteCosine(unitRows), stableShare: stableCount / usedCount,
	}, nil
}

// estimateAbsoluteCosine returns the mean magnitude of the cosine in a few random pairs of rows of x,
// which has at least two.
func estimateAbsoluteCosine(x dataset.Matrix) float64 {
	const pairCount = 32
	random := work.NewRandom(0, "health pairs")
	first, second := make([]float64, x.Cols()), make([]float64, x.Cols())
	sum := 0.0
	for range pairCount {
		i := random.IntN(x.Rows())
		j := (i + 1 + random.IntN(x.Rows()-1)) % x.Rows()
		sum += math.Abs(1 - neighbors.Distance(x.Row(i, first), x.Row(j, second), 1, neighbors.Options{Metric: neighbors.Cosine}))
	}
	return sum / pairCount
}

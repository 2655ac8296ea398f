package metrics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// pairDistances holds the squared distances of a set of row pairs.
type pairDistances [][]float64

// upperTriangle returns the squared distance of each unordered pair of rows.
func (c *selfDistances) upperTriangle() (p pairDistances) {
	for i, squaredDistances := range c.squaredDistances {
		p = append(p, squaredDistances[i+1:])
	}
	return p
}

func (p pairDistances) count() (count int) {
	for _, squaredDistances := range p {
		count += len(squaredDistances)
	}
	return count
}

func (p pairDistances) computeMeanKernel(ctx context.Context, bandwidth float64) (float64, error) {
	sums, scale := make([]float64, len(p)), -1/(2*bandwidth*bandwidth)
	vectors, scratch := kernel.VectorsOf(ctx), make([][]float64, work.ThreadCount(ctx))
	err := work.ParallelFor(ctx, len(p), func(_ context.Context, worker, i int) error {
		scratch[worker] = append(scratch[worker][:0], p[i]...)
		vectors.ScaledExp(scratch[worker], scale)
		sums[i] = dataset.Sum(scratch[worker])
		return nil
	})
	return dataset.Sum(sums) / float64(p.count()), err
}

// sampleDistances returns an evenly strided sample of the distances, for a histogram.
func (p pairDistances) sampleDistances() (distances []float64) {
	const maxSampleCount = 10_000
	stride, index := p.count()/maxSampleCount+1, 0
	for _, squaredDistances := range p {
		for ; index < len(squaredDistances); index += stride {
			distances = append(distances, math.Sqrt(squaredDistances[index]))
		}
		index -= len(squaredDistances)
	}
	return distances
}

// computeMedianDistance returns the median distance, or the median of the nonzero distances if
// that is 0. The result is 0 only if all rows are equal.
func (p pairDistances) computeMedianDistance() float64 {
	count := p.count()
	low, high := selectOrderStatistics((count-1)/2, count/2, p)
	if high == 0 {
		zeroCount := 0
		for _, squaredDistances := range p {
			zeroCount += floats.Count(func(squaredDistance float64) bool { return squaredDistance == 0 }, squaredDistances)
		}
		low, high = selectOrderStatistics((zeroCount+count-1)/2, min((zeroCount+count)/2, count-1), p)
	}
	return (math.Sqrt(low) + math.Sqrt(high)) / 2
}

// computeMMD returns the unbiased estimate of the squared maximum mean discrepancy.
func (m crossDistances) computeMMD(ctx context.Context) (Cell, error) {
	blocks := []pairDistances{m.training.upperTriangle(), m.other.upperTriangle(), m.squaredDistances}
	bandwidth := slices.Concat(blocks...).computeMedianDistance()
	if bandwidth == 0 {
		return newSkippedCell(diagnostic.New("all rows are equal, so the kernel has no width")), nil
	}
	var means [3]float64
	var lines []Line
	for i, name := range []string{"real to real", "synthetic to synthetic", "real to synthetic"} {
		var err error
		if means[i], err = blocks[i].computeMeanKernel(ctx, bandwidth); err != nil {
			return Cell{}, err
		}
		lines = append(lines, Line{name, blocks[i].sampleDistances()})
	}
	return newMeasuredCell(means[0] + means[1] - 2*means[2]).withPlots(newHistogram("Distances between rows", "distance", lines...)), nil
}

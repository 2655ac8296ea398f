package spectrum

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// ListSampleSizes returns the ascending row counts of the samples whose spectra are worth showing
// while that of data is computed. Together they add about a seventh to its cost. The list is
// empty unless data is large and dense.
func ListSampleSizes(data *dataset.Dataset) []int {
	const (
		growthFactor = 8
		maxFirstSize = 4096
		// The first sample takes at most maxFirstProducts multiplications. Data gets samples from
		// minTotalProducts, or from minTotalCells, which take as long to read.
		maxFirstProducts = 1 << 31
		minTotalProducts = 1 << 33
		minTotalCells    = 1 << 25
	)
	rows, cols := float64(data.X.Rows()), float64(data.X.Cols())
	if data.X.IsSparse() || rows*cols*min(rows, cols) < minTotalProducts && rows*cols < minTotalCells {
		return nil
	}
	var sizes []int
	firstSize := min(maxFirstSize, max(maxFirstProducts/(cols*cols), math.Sqrt(maxFirstProducts/cols)))
	for size := max(2, int(firstSize)); size*growthFactor <= data.X.Rows() && min(size, data.X.Cols()) <= maxDenseSize; size *= growthFactor {
		sizes = append(sizes, size)
	}
	return sizes
}

// AnalyzeSample estimates the result of Analyze from a seeded sample of rowCount rows. Its singular
// values are scaled to all rows. data must not hold graphs.
func AnalyzeSample(ctx context.Context, data *dataset.Dataset, options Options, rowCount int) (*Result, error) {
	sample := data.Select(work.SampleIndices(work.NewRandom(options.Seed, "spectrum sample"), data.Len(), rowCount))
	results, err := Analyze(ctx, sample, options)
	if err != nil {
		return nil, err
	}
	result, factor := results[0], math.Sqrt(float64(data.Len())/float64(sample.Len()))
	floats.Scale(factor, result.Values)
	result.Norm *= factor
	result.Estimates.NoiseLevel *= factor
	result.Rows, result.SampledRows = data.Len(), sample.Len()
	result.Diagnostics.Addf("this spectrum is an estimate from %d of %d rows", result.SampledRows, result.Rows)
	return result, nil
}

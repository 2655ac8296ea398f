package spectrum

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
)

// Spread holds the summary statistics of one quantity over the graphs for which it is defined.
type Spread struct {
	Count int
	Mean  float64
	// Deviation is the sample standard deviation, or 0 if Count is 1.
	Deviation        float64
	Min, Median, Max float64
}

// newSpread summarizes values, which must not be empty, and sorts them in place.
func newSpread(values []float64) Spread {
	slices.Sort(values)
	var stats runningStats
	for _, value := range values {
		stats.add(value, 1)
	}
	return Spread{
		Count: len(values), Mean: dataset.Sum(values) / float64(len(values)), Deviation: stats.standardDeviation(),
		Min: stats.min, Median: computeSortedMedian(values), Max: stats.max,
	}
}

// computeSortedMedian returns the median of values, which are in ascending or descending order.
func computeSortedMedian(values []float64) float64 {
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}

// runningStats accumulates a stream of values by Welford's algorithm.
type runningStats struct {
	count, mean float64
	// sumSquares is the sum of squared deviations from mean.
	sumSquares float64
	min, max   float64
}

// add accumulates value repeatCount times.
func (s *runningStats) add(value float64, repeatCount int) {
	if repeatCount == 0 {
		return
	}
	if s.count == 0 {
		s.min, s.max = value, value
	}
	s.count += float64(repeatCount)
	delta := value - s.mean
	s.mean += delta * (float64(repeatCount) / s.count)
	s.sumSquares += float64(repeatCount) * delta * (value - s.mean)
	s.min, s.max = min(s.min, value), max(s.max, value)
}

// standardDeviation returns the sample standard deviation, or 0 for fewer than 2 values.
func (s *runningStats) standardDeviation() float64 {
	return math.Sqrt(s.sumSquares / max(s.count-1, 1))
}

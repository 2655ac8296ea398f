package spectrum

import (
	"math"

	"elbow/analysis/internal/kernel"
)

// Band holds the statistics of a population's curves at each dimension. They are NaN if the
// curve of every graph is undefined.
type Band struct{ Mean, Deviation, Min, Max []float64 }

// newBand summarizes the first length coordinates of graphs on axis, and skips the graphs whose
// coordinates are NaN. A shorter curve is padded with 0, or with 1 on a cumulative axis.
func newBand(graphs []Graph, axis Axis, length int) Band {
	padding := 0.0
	if axis.isCumulative() {
		padding = 1
	}
	scale := 1.0 // prevents overflow in the sums of squares
	if axis == AxisValue {
		maxNorm := 0.0
		for _, graph := range graphs {
			maxNorm = max(maxNorm, graph.Norm)
		}
		scale = kernel.UnitScale(maxNorm)
	}
	statsByDimension := make([]runningStats, length)
	curveCount := 0
	for _, graph := range graphs {
		coordinates := graph.AxisValues(axis)
		if len(coordinates) == 0 || math.IsNaN(coordinates[0]) {
			continue
		}
		curveCount++
		for i, coordinate := range coordinates[:min(length, len(coordinates))] {
			statsByDimension[i].add(coordinate*scale, 1)
		}
	}
	if curveCount == 0 {
		scale = math.NaN()
	}
	var band Band
	for _, stats := range statsByDimension {
		stats.add(padding, curveCount-int(stats.count))
		band.Mean = append(band.Mean, stats.mean/scale)
		band.Deviation = append(band.Deviation, stats.standardDeviation()/scale)
		band.Min = append(band.Min, stats.min/scale)
		band.Max = append(band.Max, stats.max/scale)
	}
	return band
}

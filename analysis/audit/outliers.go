package audit

import (
	"cmp"
	"math"
	"slices"

	"elbow/analysis/neighbors"
)

const (
	// outlierFence is the number of interquartile ranges above the upper quartile of the logarithm
	// of the radii at which outliers start.
	outlierFence = 2
	// minOutlierScore applies in many dimensions, where all radii are nearly equal.
	minOutlierScore = 1.25
)

// Outlier measures how isolated a row is.
type Outlier struct {
	Row int32
	// Score is the row's mean distance to its nearest neighbors, divided by the median over all rows.
	Score float64
	// IsOutlier reports that Score is far above the range of the other rows.
	IsOutlier bool
}

// rankOutliers returns every row, in descending order of Score.
func rankOutliers(nearest *neighborTable, metric neighbors.Metric) []Outlier {
	radii := nearest.computeRadii()
	for row, radius := range radii {
		radii[row] = linearizeDistance(radius, metric)
	}
	quartiles := computePositiveQuantiles(radii, 0.25, 0.5, 0.75)
	lower, median, upper := quartiles[0], quartiles[1], quartiles[2]
	fence := max(upper*math.Pow(upper/lower, outlierFence), minOutlierScore*median)
	outliers := make([]Outlier, len(radii))
	for row, radius := range radii {
		outliers[row].Row = int32(row)
		if radius > 0 {
			outliers[row].Score, outliers[row].IsOutlier = radius/median, radius > fence
		}
	}
	slices.SortStableFunc(outliers, func(a, b Outlier) int { return cmp.Compare(b.Score, a.Score) })
	return outliers
}

// CountOutliers returns the number of Outliers with IsOutlier, which are the first ones.
func (r *Result) CountOutliers() int {
	return slices.IndexFunc(r.Outliers, func(outlier Outlier) bool { return !outlier.IsOutlier })
}

package preprocess

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// indicatorScale is the scale of every 0/1 column. The standard deviation of a rare category is
// small, but that is no evidence of another unit.
const indicatorScale = 0.5

// varyingColumn holds the moments of a column that is not constant.
type varyingColumn struct {
	mean, deviation float64
	isIndicator     bool
}

// hasIndicatorMoments reports whether the variance is p(1-p) for the mean p, as in a 0/1 column.
// Missing cells lower the variance, so half of that value suffices if hasMissing is set.
func hasIndicatorMoments(mean, deviation float64, hasMissing bool) bool {
	const tolerance = 1e-6
	ratio := deviation * deviation / (mean * (1 - mean))
	return math.Abs(ratio-1) < tolerance || hasMissing && ratio > 0.5 && ratio < 1
}

// scaleProfile describes the scales of the varying columns of a table. A column's scale is its
// standard deviation, or indicatorScale.
type scaleProfile struct {
	// columns is in table order, and sortedScales in ascending order.
	columns      []varyingColumn
	sortedScales []float64
	// dominantColumn is the index, in the table, of the column with the largest scale.
	dominantColumn int
}

func newScaleProfile(moments columnMoments, hasMissing bool) scaleProfile {
	var profile scaleProfile
	maxScale := 0.0
	for index, deviation := range moments.deviations {
		if deviation == 0 {
			continue
		}
		mean := moments.means[index]
		column := varyingColumn{mean: mean, deviation: deviation, isIndicator: hasIndicatorMoments(mean, deviation, hasMissing)}
		scale := deviation
		if column.isIndicator {
			scale = indicatorScale
		}
		if scale > maxScale {
			maxScale, profile.dominantColumn = scale, index
		}
		profile.columns = append(profile.columns, column)
		profile.sortedScales = append(profile.sortedScales, scale)
	}
	slices.Sort(profile.sortedScales)
	return profile
}

// getQuantile returns the scale at the given fraction of the sorted order, rounding the index down.
func (p scaleProfile) getQuantile(fraction float64) float64 {
	return p.sortedScales[int(fraction*float64(len(p.sortedScales)-1))]
}

// computeScaleRatio returns the largest scale over the smallest, ignoring the smallest 10%.
func (p scaleProfile) computeScaleRatio() float64 { return p.getQuantile(1) / p.getQuantile(0.1) }

// computeFraction returns the fraction of the columns for which predicate holds.
func (p scaleProfile) computeFraction(predicate func(varyingColumn) bool) float64 {
	count := 0
	for _, column := range p.columns {
		if predicate(column) {
			count++
		}
	}
	return float64(count) / float64(len(p.columns))
}

// hasDifferentScales reports whether the columns with the largest scales would decide distances.
func (p scaleProfile) hasDifferentScales(isNamed bool) bool {
	const maxVarianceFraction = 0.9
	if len(p.columns) < 2 {
		return false
	}
	maxScale := p.getQuantile(1)
	switch {
	case len(p.columns) >= minWideColumns:
		return maxScale > maxUnnamedRatio*p.getQuantile(0.5) || p.computeScaleRatio() > maxOutlierRatio
	case isNamed:
		return p.computeScaleRatio() > maxNamedRatio || maxScale > math.Sqrt(maxVarianceFraction)*floats.Norm(p.sortedScales, 2)
	}
	return p.computeScaleRatio() > maxUnnamedRatio
}

// hasScaleGap reports whether some deviations above the median are separated from all others, as
// that of income is from 0/1 columns. The deviations of word or gene counts have no such gap.
func (p scaleProfile) hasScaleGap() bool {
	deviations := make([]float64, len(p.columns))
	for i, column := range p.columns {
		deviations[i] = column.deviation
	}
	slices.Sort(deviations)
	for i := max(1, len(deviations)/2); i < len(deviations); i++ {
		if deviations[i] > maxAdjacentRatio*deviations[i-1] {
			return true
		}
	}
	return false
}

// resemblesComponents reports whether the columns are centered and in descending order of
// variance, as principal component scores are. The tolerances allow for a subset of the rows.
func (p scaleProfile) resemblesComponents() bool {
	const maxMeanRatio, maxIncrease = 0.5, 1.25
	for i, column := range p.columns {
		if math.Abs(column.mean) > maxMeanRatio*column.deviation || i > 0 && column.deviation > maxIncrease*p.columns[i-1].deviation {
			return false
		}
	}
	return len(p.columns) >= minComponentColumns && !p.hasScaleGap()
}

// resemblesVectors reports whether most columns have one scale and a mean near 0, apart from a few
// outlier dimensions, as in an embedding.
func (p scaleProfile) resemblesVectors() bool {
	const maxQuartileRatio, maxMeanRatio, minFraction = 3, 2, 0.75
	isNearZero := func(column varyingColumn) bool {
		return math.Abs(column.mean) <= maxMeanRatio*column.deviation && !column.isIndicator
	}
	return len(p.columns) >= minVectorColumns && p.computeScaleRatio() <= maxOutlierRatio &&
		p.getQuantile(0.75) <= maxQuartileRatio*p.getQuantile(0.25) && p.computeFraction(isNearZero) >= minFraction
}

// hasCountDispersion reports whether nearly all columns have a variance of about their mean or
// more, as counts of events do. Ratings and common categories have less.
func (p scaleProfile) hasCountDispersion() bool {
	const minDispersion, minFraction = 0.75, 0.85
	return p.computeFraction(func(column varyingColumn) bool {
		return column.deviation*column.deviation >= minDispersion*column.mean
	}) >= minFraction
}

// isMostlyIndicators reports whether most columns are 0/1 columns, so that the zeros of the table
// come from encoded categories.
func (p scaleProfile) isMostlyIndicators() bool {
	return p.computeFraction(func(column varyingColumn) bool { return column.isIndicator }) > 0.5
}

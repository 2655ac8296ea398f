package spectrum

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
)

// Result is the spectrum of one data set or one population of graphs. No method decomposes a matrix.
type Result struct {
	Name string
	Kind dataset.Kind
	// Rows and Features are the shape of the data. For a population they are the graph count and
	// the maximum node count.
	Rows, Features int
	// SampledRows is the number of rows that an estimate of AnalyzeSample used, and otherwise 0.
	SampledRows int
	// Options holds the options of the analysis, with defaults applied.
	Options Options
	// LoadOptions maps the name of each loader option that the user set to its value. The caller
	// fills it. It is saved with the result, and Merge requires it to be equal in all parts.
	LoadOptions map[string]string

	// Curve holds, for a population, the mean singular values and the mean elbows, rounded up.
	Curve
	Estimates Estimates

	Preprocessing preprocess.Summary
	Diagnostics   diagnostic.List

	// Population is nil unless Kind is dataset.Graphs.
	Population *Population
}

// VariancePercents returns the percentages of variance for which DimsForVariance is reported.
func VariancePercents() []int { return []int{80, 90, 95, 99} }

// DisplayedCount returns the number of Values to display: all, or Options.Top if that is smaller.
func (r *Result) DisplayedCount() int {
	if r.Options.Top > 0 {
		return min(r.Options.Top, len(r.Values))
	}
	return len(r.Values)
}

// AxisValues returns Curve.AxisValues, or for a population its mean over the graphs.
func (r *Result) AxisValues(axis Axis) []float64 {
	if r.Population == nil {
		return r.Curve.AxisValues(axis)
	}
	return slices.Clone(r.Population.Band(axis).Mean)
}

// DimsForVariance returns the minimum number of dimensions that explain percent of the variance,
// or 0 if the computed values explain less.
func (r *Result) DimsForVariance(percent int) int {
	const tolerance = 1e-12 // for a fraction that equals percent in exact arithmetic
	return 1 + slices.IndexFunc(r.AxisValues(AxisCumulativeVariance), func(fraction float64) bool {
		return fraction >= float64(percent)/100-tolerance
	})
}

// WithElbows returns a copy of r with up to maxCount elbows. A table whose singular values are
// all 0 has none.
func (r *Result) WithElbows(maxCount int) *Result {
	maxCount = max(maxCount, 1)
	updated := *r
	updated.Options.Elbows = maxCount
	switch {
	case r.Population != nil:
		updated.Population, updated.Elbows = r.Population.withElbows(maxCount, len(r.Values))
	case r.Rank() > 0:
		updated.Elbows = findElbowsInSorted(r.Values, maxCount)
	}
	return &updated
}

// WithIntrinsic returns a copy of r with dims, a result of EstimateIntrinsicDims.
func (r *Result) WithIntrinsic(dims IntrinsicDims) *Result {
	updated := *r
	updated.Estimates.IntrinsicDims = dims
	return &updated
}

// SizeBytes estimates the memory that r uses.
func (r *Result) SizeBytes() int {
	const (
		bytesPerValue = 8
		bytesPerNode  = 32 // a singular value and a node ID
	)
	if r.Population == nil {
		return bytesPerValue * len(r.Values)
	}
	return bytesPerNode * r.Rows * len(r.Values)
}

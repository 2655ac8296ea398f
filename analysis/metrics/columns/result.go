// Package columns compares each source column of a synthetic table with the real column, in
// source units. A channel of a series is a column whose steps are pooled.
package columns

// Kind is how the values of a column are compared.
type Kind string

// The kinds of column.
const (
	Numeric Kind = "numeric"
	// Datetime values are Unix seconds.
	Datetime    Kind = "datetime"
	Categorical Kind = "categorical"
	// Text is an identifier or free text. It is tested only for values copied verbatim.
	Text Kind = "text"
)

// Statistic names the distance that is reported for columns of kind k.
func (k Kind) Statistic() string {
	switch k {
	case Categorical:
		return "total variation"
	case Text:
		return "verbatim share"
	default:
		return "KS"
	}
}

// ProblemKind identifies a test of a column.
type ProblemKind string

// The kinds of problem.
const (
	Shape              ProblemKind = "shape"
	MissingRate        ProblemKind = "missing"
	OutOfRange         ProblemKind = "range"
	LostCategories     ProblemKind = "lost_categories"
	InventedCategories ProblemKind = "invented_categories"
	Verbatim           ProblemKind = "verbatim"
)

// Problem is a difference that is significant after the correction for the number of columns,
// and large enough to matter.
type Problem struct {
	Kind ProblemKind
	// Message gives the values without the column's name: "40% missing (real data: 0%)". It may
	// quote a category or a threshold, but never a value of a Text column.
	Message string
	// EffectSize is Cohen's h, from 0 to π.
	EffectSize float64
}

// Result is the comparison of one column. All its numbers are finite, except where stated.
type Result struct {
	Name string
	Kind Kind
	// Distance is Kind.Statistic over the cells that are not missing, from 0 to 1. It is 1 if
	// only one of the sets has such cells.
	Distance float64
	// Baseline is the Distance between two real samples, or NaN if there are not two.
	Baseline float64
	// PValue covers all tests of this column. It is not corrected for the number of columns.
	PValue float64
	// Problems is empty if the column passes. The most specific problem is first.
	Problems []Problem

	RealMissingRate, MissingRate float64
	// OutOfRangeShare is the share of synthetic values outside RealRange.
	OutOfRangeShare float64
	// RealRange and Range are set for Numeric and Datetime columns that have values.
	RealRange, Range Range
	// LostCategories occur only in the real set, and InventedCategories only in the synthetic
	// set. The most frequent is first. Rare ones are listed even if they are not a Problem.
	LostCategories, InventedCategories []string
	// Histogram is empty for a Text column, and for a column without values.
	Histogram Histogram
}

// Range is a closed interval.
type Range struct{ Min, Max float64 }

// Histogram has the share of each set's non-missing values in each of at most maxHistogramBins
// bins.
type Histogram struct {
	// Labels has each bin's category, or its center as a number or a date.
	Labels []string
	// Centers is nil for categories. The bins have equal widths, and the first and the last also
	// hold the values beyond them.
	Centers         []float64
	Real, Synthetic []float64
}

// EffectSize returns the largest effect size of r's problems, or 0 if it has none.
func (r *Result) EffectSize() (effectSize float64) {
	for _, problem := range r.Problems {
		effectSize = max(effectSize, problem.EffectSize)
	}
	return effectSize
}

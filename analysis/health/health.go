// Package health detects collapsed embeddings. It measures the rows as stored, because centering
// hides a collapse: one vector plus a little noise has a full centered rank.
package health

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// Cause is a kind of collapse.
type Cause string

// The causes, in order of precedence. The zero value means no collapse.
const (
	IdenticalRows   Cause = "identical_rows"
	ConstantColumns Cause = "constant_columns"
	ParallelRows    Cause = "parallel_rows"
	DuplicateRows   Cause = "duplicate_rows"
)

// Report holds the health of one data set, without its test part.
type Report struct {
	RowCount, ColumnCount int
	// ConstantColumnCount is the number of columns with at most one value, apart from missing cells.
	ConstantColumnCount int
	// DuplicateRowCount is the number of rows that equal an earlier row.
	DuplicateRowCount int
	// MeanCosine is the mean over pairs of distinct rows, in a seeded sample if the data is large.
	// A zero row has cosine 0. It is NaN for one row.
	MeanCosine float64
	// EffectiveRank is that of a seeded sample of EffectiveRankRows rows, without centering.
	// It is NaN if all values are 0.
	EffectiveRank     float64
	EffectiveRankRows int
	Cause             Cause
}

// IsCollapsed reports whether r has a Cause. r may be nil.
func (r *Report) IsCollapsed() bool { return r != nil && r.Cause != "" }

const (
	// minVectorColumns is the width from which an unnamed array counts as vectors. Coordinates and
	// codes are often parallel or repeated.
	minVectorColumns = 8
	// minWideColumns is the width from which one dominant column, or repeated integer rows, cannot
	// be explained by a table of measurements.
	minWideColumns = 32
	// minVaryingCountColumns is the number of varying columns from which the constant columns of
	// counts are unobserved words or genes.
	minVaryingCountColumns = 16
)

// Applies reports whether data can collapse: every kind but graphs and tables of named measurements.
func Applies(data *dataset.Dataset) bool {
	if data.Kind != dataset.Table {
		return data.Kind != dataset.Graphs
	}
	isCategorical := func(column dataset.Column) bool {
		return column.Categories != nil && column.Role == dataset.RoleFeature
	}
	hasCategories := data.Schema != nil && slices.ContainsFunc(data.Schema.Columns, isCategorical)
	return data.IsEmbedding || !hasCategories && areIndexNames(data.FeatureNames)
}

// areIndexNames reports whether names only number the columns, as emb_0, emb_1 or V1, V2 do.
// Wavelengths and years start at a larger number.
func areIndexNames(names []string) bool {
	const digits, maxFirstIndex = "0123456789", 2
	if len(names) == 0 {
		return true
	}
	stem := strings.TrimRight(names[0], digits)
	firstIndex, err := strconv.Atoi(names[0][len(stem):])
	hasOtherStem := func(name string) bool { return strings.TrimRight(name, digits) != stem }
	return err == nil && firstIndex <= maxFirstIndex && !slices.ContainsFunc(names, hasOtherStem)
}

// Measure returns the health of data, or nil if it has no matrix. The Cause is set only if Applies(data).
func Measure(ctx context.Context, data *dataset.Dataset) (*Report, error) {
	report, err := measureCounts(ctx, data)
	if report == nil {
		return nil, err
	}
	return report, report.measureEffectiveRank(ctx, data.X)
}

// DetectCollapse returns the result of Measure if data has collapsed, and otherwise nil. It reads
// only a sample of healthy data.
func DetectCollapse(ctx context.Context, data *dataset.Dataset) (*Report, error) {
	// If most of n rows are duplicates, a sample of 8√n rows has at least 32 equal pairs on
	// average. The probability that it has fewer than 4 duplicates is negligible.
	const sampleFactor, minSuspectDuplicates = 8, 4
	if !Applies(data) {
		return nil, nil
	}
	sample := *data
	sample.X = sampleRows(data.X, int(sampleFactor*math.Sqrt(float64(data.Len()))))
	if sample.Len() < data.Len() {
		screened, err := measureCounts(ctx, &sample)
		if screened == nil || !screened.IsCollapsed() && screened.DuplicateRowCount < minSuspectDuplicates && screened.MeanCosine < minSuspectCosine {
			return nil, err
		}
	}
	report, err := measureCounts(ctx, data)
	if !report.IsCollapsed() {
		return nil, err
	}
	return report, report.measureEffectiveRank(ctx, data.X)
}

// measureCounts is Measure without the effective rank.
func measureCounts(ctx context.Context, data *dataset.Dataset) (*Report, error) {
	x := data.X
	if x.Rows() == 0 || x.Cols() == 0 {
		return nil, nil
	}
	ctx = work.WithoutProgress(ctx)
	report := &Report{RowCount: x.Rows(), ColumnCount: x.Cols()}
	var err error
	if report.ConstantColumnCount, err = countConstantColumns(ctx, x); err != nil {
		return nil, err
	}
	if report.DuplicateRowCount, err = countDuplicateRows(ctx, x); err != nil {
		return nil, err
	}
	angles, err := measureAngles(ctx, x)
	if err != nil {
		return nil, err
	}
	report.MeanCosine = angles.meanCosine
	if Applies(data) && x.Rows() > 1 {
		report.Cause = report.findCause(data, angles)
	}
	return report, nil
}

func (r *Report) findCause(data *dataset.Dataset, angles angleStats) Cause {
	// Healthy images have constant borders and healthy series a common level, so only their
	// duplicates count.
	isTable := data.Kind == dataset.Table
	isVectors := isTable && (r.ColumnCount >= minVectorColumns || data.IsEmbedding && r.ColumnCount > 1)
	isWide := r.ColumnCount >= minWideColumns || data.IsEmbedding
	isCounts := !data.IsEmbedding && hasOnlyCounts(data.X)
	hasUnobservedColumns := (isCounts || data.X.IsSparse() || data.IsSingleCell) && r.ColumnCount-r.ConstantColumnCount >= minVaryingCountColumns
	switch {
	case r.ConstantColumnCount == r.ColumnCount && r.DuplicateRowCount == r.RowCount-1:
		return IdenticalRows
	case isVectors && 2*r.ConstantColumnCount > r.ColumnCount && !hasUnobservedColumns:
		return ConstantColumns
	case isVectors && angles.areParallel(isWide):
		return ParallelRows
	case (isVectors || !isTable) && 2*r.DuplicateRowCount > r.RowCount && (isWide || !isCounts):
		return DuplicateRows
	}
	return ""
}

// measureEffectiveRank decomposes a sample whose shorter side is at most maxGramSize, which takes
// a few milliseconds.
func (r *Report) measureEffectiveRank(ctx context.Context, x dataset.Matrix) error {
	const maxGramSize = 256
	rowCount := computeSampleSize(x)
	if x.Cols() > maxGramSize {
		rowCount = min(rowCount, maxGramSize)
	}
	sample := &dataset.Dataset{Kind: dataset.Table, HasCommonUnit: true, X: sampleRows(x, rowCount)}
	r.EffectiveRank, r.EffectiveRankRows = math.NaN(), sample.Len()
	// The decomposition also fails for values whose sum overflows, and the rank is then undefined.
	if results, err := spectrum.Analyze(work.WithoutProgress(ctx), sample, spectrum.Options{NoCenter: true}); err == nil {
		r.EffectiveRank = results[0].Estimates.EffectiveRank
	}
	return ctx.Err()
}

// computeSampleSize returns the number of rows of x that the estimates read.
func computeSampleSize(x dataset.Matrix) int {
	const minRows, maxRows, maxEntries = 32, 4096, 1 << 19
	entriesPerRow := max(1, x.EntryCount()/x.Rows())
	return max(minRows, min(maxRows, maxEntries/entriesPerRow))
}

func sampleRows(x dataset.Matrix, count int) dataset.Matrix {
	if count >= x.Rows() {
		return x
	}
	return x.Select(work.SampleIndices(work.NewRandom(0, "health sample"), x.Rows(), count))
}

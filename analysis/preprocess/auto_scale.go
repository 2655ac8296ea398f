package preprocess

import (
	"context"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// ScaleChoice records whether columns are standardized, and why.
type ScaleChoice struct {
	// IsStandardized reports whether each column gets mean 0 and variance 1.
	IsStandardized bool
	// DominantColumn is the name of the column that caused ScaleAuto to standardize.
	DominantColumn string
	// Reason is the evidence for the choice of ScaleAuto on a table, as a short phrase. It is
	// empty for the other modes and kinds.
	Reason string
}

// The values of ScaleChoice.Reason for a table that is not standardized.
const (
	reasonWideArray     = "wide array"
	reasonSimilarScales = "similar spreads"
	reasonComponents    = "component scores"
	reasonVectors       = "vectors"
	reasonSparse        = "sparse values"
	reasonCounts        = "counts"
)

// The column counts from which a table can hold one quantity in all of its columns.
const (
	minComponentColumns = 5
	minVectorColumns    = 16
	minCountColumns     = 20
	minWideColumns      = 64
)

// The ratios of column scales above which the units differ. Names are evidence of separate
// quantities, so their limit is the lowest. It exceeds the 4.1 of the iris measurements, all in cm.
const (
	maxNamedRatio   = 5
	maxUnnamedRatio = 10
	// maxOutlierRatio applies to vectors and wide tables, whose extreme columns differ more.
	maxOutlierRatio = 100
	// maxAdjacentRatio applies to scales that are adjacent in sorted order.
	maxAdjacentRatio = 8
)

// chooseScaleWithoutValues returns the choice if mode, the kind or the column names determine it.
func chooseScaleWithoutValues(data *dataset.Dataset, mode ScaleMode) (choice ScaleChoice, isDecided bool) {
	switch {
	case mode == ScaleStandard:
		return ScaleChoice{IsStandardized: true}, true
	case mode == ScaleNone || data.Kind != dataset.Table || data.HasCommonUnit:
		return ScaleChoice{}, true
	case data.X.Cols() >= minWideColumns && !hasMeaningfulNames(data.FeatureNames):
		return ScaleChoice{Reason: reasonWideArray}, true
	}
	return ScaleChoice{}, false
}

// hasMeaningfulNames reports whether names differ in more than a number. Generated names (V1,
// emb_0) and coordinates (402.5nm) do not.
func hasMeaningfulNames(names []string) bool {
	if len(names) == 0 {
		return false
	}
	stem := removeNumbers(names[0])
	return slices.ContainsFunc(names[1:], func(name string) bool { return removeNumbers(name) != stem })
}

func removeNumbers(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789.,+-", r) {
			return -1
		}
		return r
	}, name)
}

// chooseScaleFromValues standardizes a table whose column scales differ, unless its values have a
// structure that implies one unit. It calls classify, as for classifyCells, only if it needs to.
func chooseScaleFromValues(data *dataset.Dataset, columns columnMoments, classify func() (isSparse, isCounts bool)) ScaleChoice {
	profile := newScaleProfile(columns, data.X.Scaled(nil).HasMissing())
	isNamed := hasMeaningfulNames(data.FeatureNames)
	if !profile.hasDifferentScales(isNamed) {
		return ScaleChoice{Reason: reasonSimilarScales}
	}
	var isSparse, isCounts bool
	if len(profile.columns) >= minCountColumns && !isMostlyOneHot(data) && !profile.hasScaleGap() {
		isSparse, isCounts = classify()
	}
	switch {
	case isCounts && profile.hasCountDispersion():
		return ScaleChoice{Reason: reasonCounts}
	case isSparse && !profile.isMostlyIndicators():
		return ScaleChoice{Reason: reasonSparse}
	case !isNamed && profile.resemblesComponents():
		return ScaleChoice{Reason: reasonComponents}
	case !isNamed && profile.resemblesVectors():
		return ScaleChoice{Reason: reasonVectors}
	}
	name := data.FeatureName(profile.dominantColumn)
	return ScaleChoice{IsStandardized: true, DominantColumn: name, Reason: FormatDominance(name)}
}

// FormatDominance returns the ScaleChoice.Reason for a DominantColumn of that name.
func FormatDominance(columnName string) string {
	if removeNumbers(columnName) == "" {
		columnName = "column " + columnName
	}
	return columnName + " would dominate"
}

// isMostlyOneHot reports whether most features of data encode categorical source columns.
func isMostlyOneHot(data *dataset.Dataset) bool { return countOneHotFeatures(data) > data.X.Cols()/2 }

func countOneHotFeatures(data *dataset.Dataset) int {
	if data.Schema == nil {
		return 0
	}
	oneHotCount := 0
	for _, column := range data.Schema.Columns {
		if column.Type == dataset.TypeCategorical {
			oneHotCount += column.FeatureCount
		}
	}
	return oneHotCount
}

// cellCounts counts the cells that are not 0, and those that are negative or fractional.
type cellCounts struct{ nonzero, nonCount int }

// addRow adds values to c if sign is 1, and removes them if it is -1.
func (c *cellCounts) addRow(values []float64, sign int) {
	for _, value := range values {
		if value != 0 {
			c.nonzero += sign
			if value < 0 || value > math.Floor(value) {
				c.nonCount += sign
			}
		}
	}
}

// classify reports whether most of cellCount cells are 0, and whether all are non-negative integers.
func (c *cellCounts) classify(cellCount int) (isSparse, isCounts bool) {
	return c.nonzero <= cellCount/2, c.nonCount == 0
}

// classifyCells is cellCounts.classify for the cells of x. The result is undefined if ctx is canceled.
func classifyCells(ctx context.Context, x dataset.Matrix) (isSparse, isCounts bool) {
	var cells cellCounts
	var buffer []float64
	_ = work.SerialFor(ctx, x.Rows(), func(row int) { // the caller checks ctx
		if isSparse, isCounts := cells.classify(x.Rows() * x.Cols()); isSparse || isCounts {
			cells.addRow(x.ReadStoredValues(row, &buffer), 1)
		}
	})
	return cells.classify(x.Rows() * x.Cols())
}

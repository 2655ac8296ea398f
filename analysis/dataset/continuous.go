package dataset

import (
	"math"
	"slices"
)

const (
	// maxCertainClasses is the number of distinct values up to which labels are classes.
	maxCertainClasses = 10
	// MaxClassCodes is the number of distinct integers up to which rare values do not suffice to
	// make labels a measurement.
	MaxClassCodes = 20
	// minSingletonShare is the share of values with one row that indicates a measurement.
	minSingletonShare = 0.1
	// A measurement takes at least minSampledDensity of the possible values in its range. With
	// saturatedRowCount rows per value it takes at least minSaturatedDensity, as do class numbers.
	minSampledDensity   = 0.2
	minSaturatedDensity = 0.75
	saturatedRowCount   = 10
	// maxBalancedDispersion is the variance-to-mean ratio of the row counts below which they are
	// equal by design. Random sampling gives at least 1.
	maxBalancedDispersion = 0.25
)

// IsContinuous reports whether l is a measurement, and so a regression target, and not a set of
// class codes. DeclaredType decides if it is set. l may be nil.
func (l *Labels) IsContinuous() bool {
	if l == nil {
		return false
	}
	if l.DeclaredType != "" {
		return l.DeclaredType == TypeNumeric && l.Values != nil
	}
	if slices.ContainsFunc(l.Values, func(v float64) bool { return v != math.Trunc(v) }) {
		return len(l.Values) > maxCertainClasses || len(l.Values) == len(l.ClassIndices)
	}
	return len(l.Values) > maxCertainClasses && isIntegerMeasurement(l.Values, l.CountClasses())
}

// isIntegerMeasurement takes distinct ascending integers and the row count of each.
func isIntegerMeasurement(values []float64, counts []int) bool {
	valueCount := float64(len(values))
	var meanCount, meanSquare, singletonShare float64
	for _, count := range counts {
		meanCount += float64(count)
		meanSquare += float64(count) * float64(count) / valueCount
		if count <= 1 {
			singletonShare++
		}
	}
	meanCount /= valueCount
	singletonShare /= valueCount
	first, span := values[0], values[len(values)-1]-values[0]
	// Numbering starts at 0 or 1, or at an offset such as 101 or 1000.
	const offsetUnit = 100
	isNumbering := first >= 0 && math.Mod(first, offsetUnit) <= 1 && valueCount >= minSaturatedDensity*(span+1)
	isCompleteNumbering := isNumbering && first <= 1 && valueCount == span+1 && meanCount >= 2
	hasSingletons := singletonShare >= minSingletonShare
	isSaturated := meanCount >= saturatedRowCount
	isBalanced := meanSquare-meanCount*meanCount < maxBalancedDispersion*meanCount
	density := valueCount / (span/findCommonStep(values) + 1)
	switch {
	case isCompleteNumbering:
		return false
	case hasSingletons && len(values) > MaxClassCodes:
		return true
	case isNumbering:
		return false
	case hasSingletons && !isSaturated:
		return true
	case isBalanced:
		return false
	case isSaturated:
		return density >= minSaturatedDensity
	default:
		return density >= minSampledDensity
	}
}

// findCommonStep returns the greatest common divisor of the differences between ascending integers.
func findCommonStep(values []float64) float64 {
	step := 0.0
	for i := 1; i < len(values); i++ {
		for remainder := values[i] - values[i-1]; remainder > 0; {
			step, remainder = remainder, math.Mod(step, remainder)
		}
	}
	return step
}

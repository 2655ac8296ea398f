// Package colorscale assigns colors to the points of a map, by class or by a number.
package colorscale

import (
	"cmp"
	"math"
	"slices"

	"elbow/tui/format"
	"elbow/tui/theme"
)

// Scale assigns the points of a map to classes, or to the levels of a numeric scale.
type Scale struct {
	// Name is the column that the colors show.
	Name string
	// Classes names the classes. It is nil for a numeric scale, which spans from LowLabel to HighLabel.
	Classes             []string
	LowLabel, HighLabel string
	// Members has the point indices of each class or level, and Missing those without a value.
	Members [][]int32
	Missing []int32
}

// NewClasses colors point i by classes[classIndices[i]]. A negative index is a missing value.
func NewClasses(name string, classes []string, classIndices []int32) *Scale {
	scale := &Scale{Name: name, Classes: append([]string{}, classes...), Members: make([][]int32, len(classes))}
	for i, class := range classIndices {
		if class < 0 {
			scale.Missing = append(scale.Missing, int32(i))
		} else {
			scale.Members[class] = append(scale.Members[class], int32(i))
		}
	}
	return scale
}

// NewRamp colors point i by values[i], where NaN is a missing value. The scale ends at the
// 2nd and 98th percentiles if they differ, so that outliers do not compress it.
func NewRamp(name string, values []float64, formatValue func(float64) string) *Scale {
	const tailShare = 0.02
	scale := &Scale{Name: name, Members: make([][]int32, theme.RampLevels)}
	var low, high float64
	if sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN); len(sorted) > 0 {
		slices.Sort(sorted)
		last, tailCount := len(sorted)-1, int(tailShare*float64(len(sorted)))
		if sorted[tailCount] == sorted[last-tailCount] {
			tailCount = 0
		}
		low, high = sorted[tailCount], sorted[last-tailCount]
		scale.LowLabel = formatValue(low) + format.SelectText(sorted[0] < low, " or less", "")
		scale.HighLabel = formatValue(high) + format.SelectText(sorted[last] > high, " or more", "")
	}
	for i, value := range values {
		if math.IsNaN(value) {
			scale.Missing = append(scale.Missing, int32(i))
			continue
		}
		level := ToRampLevel((value/2 - low/2) / cmp.Or(high/2-low/2, 1))
		scale.Members[level] = append(scale.Members[level], int32(i))
	}
	return scale
}

// DescribeDensity returns the legend of a map that is colored by density. It has no members.
func DescribeDensity() *Scale {
	return &Scale{Name: "density", LowLabel: "low", HighLabel: "high"}
}

// ToRampLevel returns the level of a fraction of the scale, which it clamps.
func ToRampLevel(fraction float64) int {
	return int(max(0, min(fraction*theme.RampLevels, theme.RampLevels-1)))
}

// IsRamp reports whether s is a numeric scale. s may be nil.
func (s *Scale) IsRamp() bool { return s != nil && s.Classes == nil }

// GetHue returns the hue of a class or a level.
func (s *Scale) GetHue(group int) theme.Hue {
	if s.IsRamp() {
		return theme.RampHue(group)
	}
	return theme.SeriesHue(group)
}

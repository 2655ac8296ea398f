package chart

import (
	"math"
	"slices"

	"elbow/tui/format"
)

// Axis configures the scale and the labels of one dimension of a Plot.
type Axis struct {
	Name    string
	Log     bool
	Percent bool
	// IntegerTicks restricts ticks to integers.
	IntegerTicks bool
	// IncludeZero makes a linear axis include 0.
	IncludeZero bool
	// From and To fix the range of the x axis when they differ.
	From, To float64
}

const (
	// maxLogDecades is the maximum range of a log axis. Smaller values are rounding error.
	maxLogDecades = 9
	// roundingTolerance absorbs floating-point error before a floor, a ceiling or a comparison.
	roundingTolerance = 1e-9
)

// scale maps values to cell indices. low is the coordinate at the center of cell 0.
type scale struct {
	Axis
	low, unitsPerCell float64
	cellCount         int
}

type tick struct {
	cell  int
	label string
}

// toCoordinate returns log10(value) on a log axis, and value on a linear axis.
func (a Axis) toCoordinate(value float64) float64 {
	if a.Log {
		return math.Log10(max(value, 0))
	}
	return value
}

// toCell returns the fractional cell index of value.
func (s scale) toCell(value float64) float64 { return (s.toCoordinate(value) - s.low) / s.unitsPerCell }

// toClampedCell clamps toCell(value) to [0, cellCount-1]. It propagates NaN.
func (s scale) toClampedCell(value float64) float64 {
	return max(0, min(s.toCell(value), float64(s.cellCount-1)))
}

// bounds is a closed interval of axis coordinates. It is empty if low > high.
type bounds struct{ low, high float64 }

func newEmptyBounds() bounds { return bounds{math.Inf(1), math.Inf(-1)} }

// include extends b to contain value, if value is finite.
func (b *bounds) include(value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		b.low, b.high = min(b.low, value), max(b.high, value)
	}
}

// adjustForAxis applies the options of axis to b, and returns a finite interval of positive width.
func (b bounds) adjustForAxis(axis Axis) bounds {
	const (
		maxMagnitude     = math.MaxFloat64 / 1024
		minMagnitude     = 1e-290
		minRelativeWidth = 1e-12
		minAbsoluteWidth = 1e-300
	)
	if b.low > b.high {
		return bounds{0, 1}
	}
	if axis.Log {
		b.low = max(b.low, b.high-maxLogDecades)
	} else if axis.IncludeZero {
		b.include(0)
	}
	b.low = max(-maxMagnitude, min(b.low, maxMagnitude))
	b.high = max(-maxMagnitude, min(b.high, maxMagnitude))
	magnitude := max(math.Abs(b.low), math.Abs(b.high))
	switch {
	case b.high-b.low > minRelativeWidth*magnitude+minAbsoluteWidth:
		return b
	case axis.IntegerTicks || axis.Log || magnitude < minMagnitude:
		return bounds{b.low, b.low + 1}
	case axis.Percent && b.high == 1:
		return bounds{0.9, 1}
	}
	return bounds{b.low - magnitude/10, b.high + magnitude/10}
}

// listTickSteps returns each mantissa times three successive powers of ten, starting with the
// largest power that does not exceed minStep.
func listTickSteps(minStep float64, mantissas ...float64) []float64 {
	firstExponent := int(math.Floor(math.Log10(minStep)))
	var steps []float64
	for decade := range 3 {
		for _, mantissa := range mantissas {
			steps = append(steps, mantissa*math.Pow10(firstExponent+decade))
		}
	}
	return steps
}

// fitVerticalScale maps b to rowCount rows so that ticks fall exactly on evenly spaced rows.
func fitVerticalScale(axis Axis, b bounds, rowCount int) (scale, []tick) {
	minUnitsPerRow := (b.high - b.low) / float64(max(rowCount-1, 1))
	best := scale{Axis: axis, low: b.low, unitsPerCell: math.Inf(1), cellCount: rowCount}
	rowsPerTick := 1
	minSpacing, maxSpacing := min(1+rowCount/7, 3), max(3, min(5, rowCount/3))
	for _, step := range listTickSteps(minUnitsPerRow, 1, 2, 4, 5) {
		isStepAllowed := !axis.Log || step >= 1 || b.high-b.low < 2
		for spacing := minSpacing; spacing <= maxSpacing; spacing++ {
			unitsPerRow := step / float64(spacing)
			firstRow := math.Floor(b.low/unitsPerRow + roundingTolerance)
			coversBounds := math.Round(b.high/unitsPerRow)-firstRow < float64(rowCount)
			if isStepAllowed && coversBounds && unitsPerRow < best.unitsPerCell {
				best.low = firstRow * unitsPerRow
				best.unitsPerCell = unitsPerRow
				rowsPerTick = spacing
			}
		}
	}
	if math.IsInf(best.unitsPerCell, 1) {
		best.unitsPerCell = minUnitsPerRow
	}
	// A percentage has no values above 100%, so the rows above it move to the bottom of the axis.
	excessRows := math.Round((best.low-1)/best.unitsPerCell) + float64(rowCount-1)
	if axis.Percent && !axis.Log && excessRows > 0 && b.high <= 1+roundingTolerance {
		best.low -= min(excessRows, math.Round(best.low/best.unitsPerCell)) * best.unitsPerCell
	}
	return best, best.listRowTicks(rowsPerTick)
}

// listRowTicks returns the ticks at the multiples of rowsPerTick × unitsPerCell.
func (s scale) listRowTicks(rowsPerTick int) []tick {
	var ticks []tick
	for row := range s.cellCount {
		coordinate := s.low + float64(row)*s.unitsPerCell
		isMultiple := math.Mod(math.Round(coordinate/s.unitsPerCell), float64(rowsPerTick)) == 0
		if isMultiple && (!s.Percent || s.Log || coordinate <= 1+roundingTolerance) {
			ticks = append(ticks, tick{row, s.formatTick(coordinate, s.unitsPerCell*float64(rowsPerTick))})
		}
	}
	return ticks
}

// fitHorizontalScale maps b to columnCount columns, with ticks spaced so that their labels fit.
func fitHorizontalScale(axis Axis, b bounds, columnCount int) (scale, []tick) {
	const minColumnsPerTick = 7
	s := scale{Axis: axis, low: b.low, unitsPerCell: (b.high - b.low) / float64(max(columnCount-1, 1)), cellCount: columnCount}
	var ticks []tick
	addTick := func(coordinate, step float64) {
		if cell := math.Round((coordinate - s.low) / s.unitsPerCell); cell >= 0 && cell < float64(columnCount) {
			ticks = append(ticks, tick{int(cell), axis.formatTick(coordinate, step)})
		}
	}
	if axis.Log {
		for decade := math.Floor(b.low); decade <= b.high; decade++ {
			for _, mantissa := range []float64{1, 2, 5} {
				addTick(decade+math.Log10(mantissa), 1)
			}
		}
		return s, ticks
	}
	minStep := minColumnsPerTick * s.unitsPerCell
	steps := listTickSteps(minStep, 1, 2, 5)
	step := steps[max(0, slices.IndexFunc(steps, func(step float64) bool { return step >= minStep }))]
	if axis.IntegerTicks {
		step = max(step, 1)
		if math.Mod(b.low, step) != 0 {
			addTick(b.low, 1)
		}
	}
	firstMultiple := math.Ceil(b.low/step - roundingTolerance)
	for i := range columnCount {
		addTick((firstMultiple+float64(i))*step, step)
	}
	return s, ticks
}

// formatTick formats coordinate with enough digits to distinguish it from coordinate + step.
func (a Axis) formatTick(coordinate, step float64) string {
	const maxFixedDecimals, maxFixedMagnitude = 4, 1e7
	suffix, multiplier := "", 1.0
	if a.Percent {
		suffix, multiplier = "%", 100
	}
	if a.Log {
		return format.Number(multiplier*math.Pow(10, coordinate), 2+max(0, int(-math.Log10(step)))) + suffix
	}
	value := coordinate * multiplier
	if math.Abs(coordinate) < step*1e-6 {
		value = 0
	}
	step *= multiplier
	stepExponent := int(math.Floor(math.Log10(step) + roundingTolerance))
	if stepExponent < 0 && stepExponent >= -maxFixedDecimals && math.Abs(value) < maxFixedMagnitude {
		return format.Fixed(value, -stepExponent) + suffix
	}
	return format.Number(value, max(1, int(math.Log10(math.Abs(value)+step))-stepExponent+1)) + suffix
}

package chart

import (
	"math"
	"slices"
	"strings"

	"github.com/guptarohit/asciigraph"

	"elbow/tui/theme"
)

const bandGlyph = "·"

// lineStyles has a character set for each series, so that curves are distinguishable without color.
var lineStyles = []asciigraph.CharSet{
	asciigraph.DefaultCharSet,
	{Horizontal: "╌", VerticalLine: "╎"},
	{Horizontal: "━", VerticalLine: "┃", ArcDownRight: "┏", ArcDownLeft: "┓", ArcUpRight: "┗", ArcUpLeft: "┛"},
	asciigraph.CreateCharSet("•"),
	asciigraph.CreateCharSet("×"),
	asciigraph.CreateCharSet("○"),
}

func (c Curve) selectLineStyle() (asciigraph.CharSet, theme.Style) {
	if c.IsMuted {
		return asciigraph.CreateCharSet("·"), theme.Muted
	}
	if c.IsThreshold {
		return asciigraph.CreateCharSet("┄"), theme.Series(c.SeriesIndex)
	}
	return lineStyles[c.SeriesIndex%len(lineStyles)], theme.Series(c.SeriesIndex)
}

// LegendKey returns a sample of the line of c.
func (c Curve) LegendKey() Span {
	lineStyle, style := c.selectLineStyle()
	return Span{lineStyle.Horizontal + lineStyle.Horizontal, style}
}

// drawCurve renders curve with asciigraph. It passes one row index for each column edge, within
// fixed bounds, so asciigraph never resamples and never receives an empty or infinite series.
func (area plotArea) drawCurve(curve Curve) {
	edges := area.resample(curve, curve.Y)
	lineStyle, style := curve.selectLineStyle()
	if curve.IsMuted {
		area.drawDottedCurve(edges, lineStyle.Horizontal)
		return
	}
	if !slices.ContainsFunc(edges, func(v float64) bool { return !math.IsNaN(v) }) {
		return
	}
	for i, edge := range edges {
		edges[i] = math.Round(edge)
	}
	rendered := asciigraph.Plot(edges,
		asciigraph.Height(area.Height()-1), asciigraph.LowerBound(0), asciigraph.UpperBound(float64(area.Height()-1)),
		asciigraph.SeriesChars(lineStyle), asciigraph.YAxisValueFormatter(func(float64) string { return "" }))
	for y, line := range strings.Split(rendered, "\n") {
		for x, glyph := range []rune(line[strings.IndexAny(line, "┤┼")+len("┤"):]) {
			if glyph != ' ' {
				area.Put(x, y, string(glyph), style)
			}
		}
	}
}

// drawDottedCurve draws one glyph in each column, which is fast enough for hundreds of curves.
func (area plotArea) drawDottedCurve(edges []float64, glyph string) {
	for x := range area.Width() {
		if row := (edges[x] + edges[x+1]) / 2; !math.IsNaN(row) {
			area.setCell(area.cellIndex(x, area.Height()-1-int(row+0.5)), cell{glyph, 1, theme.Muted})
		}
	}
}

// drawBand shades the blank cells between curve.Low and curve.High.
func (area plotArea) drawBand(curve Curve) {
	if curve.Low == nil {
		return
	}
	low, high := area.resample(curve, curve.Low), area.resample(curve, curve.High)
	for x := range area.Width() {
		from, to := math.Round(low[x]), math.Round(high[x])
		for row := from; from < to && row <= to; row++ {
			if y := area.Height() - 1 - int(row); area.IsBlank(x, y, 1) {
				area.Put(x, y, bandGlyph, theme.Muted)
			}
		}
	}
}

// resample interpolates the row of values at each of the Width()+1 column edges. If a point inside
// a column is outside the range of its edges, it replaces the right edge, which preserves extrema.
func (area plotArea) resample(curve Curve, values []float64) []float64 {
	edges := slices.Repeat([]float64{math.NaN()}, area.Width()+1)
	columnRanges := slices.Repeat([]bounds{newEmptyBounds()}, area.Width())
	previousX, previousY := math.NaN(), math.NaN()
	for i, value := range values {
		// Edge k is the left boundary of column k.
		x := area.xScale.toCell(curve.XAt(i)) + 0.5
		y := area.yScale.toClampedCell(value)
		if area.yScale.Log && area.yScale.toCell(value) < -0.5 {
			y = math.NaN() // a zero clamped to the bottom row would be misread as that row's value
		}
		if x >= 0 && x < float64(area.Width()) {
			columnRanges[int(x)].include(y)
		}
		for edge := max(0, math.Ceil(previousX)); edge <= min(x, float64(area.Width())) && x > previousX; edge++ {
			edges[int(edge)] = previousY + (y-previousY)*(edge-previousX)/(x-previousX)
		}
		if math.IsNaN(previousY) && x >= 0 && x < float64(area.Width()) {
			edges[int(x)] = y
		}
		previousX, previousY = x, y
	}
	for x, columnRange := range columnRanges {
		if columnRange.low <= columnRange.high {
			edges[x+1] = selectRightEdge(edges[x], edges[x+1], columnRange)
		}
	}
	return edges
}

// selectRightEdge returns the end of columnRange that is farthest outside the interval between
// left and right, or right if columnRange is inside it.
func selectRightEdge(left, right float64, columnRange bounds) float64 {
	if math.IsNaN(right) {
		right = left
	}
	overshoot := columnRange.high - max(left, right)
	undershoot := min(left, right) - columnRange.low
	switch {
	case overshoot > 0 && overshoot >= undershoot:
		return columnRange.high
	case undershoot > 0:
		return columnRange.low
	}
	return right
}

package chart

import (
	"math"
	"slices"

	"elbow/tui/theme"
)

// Plot draws curves or a scatter plot on two axes.
type Plot struct {
	X, Y    Axis
	Curves  []Curve
	Scatter *Scatter
	Markers []Marker
	// XHighlight is drawn on the x axis.
	XHighlight Highlight
	// HollowMarkerName is the legend entry of the markers with IsHollow, or is empty.
	HollowMarkerName string
	// HasExternalLegend omits the curves from the legend in the terminal, except thresholds.
	HasExternalLegend bool
	// Cursor is drawn last, with a vertical line to the x axis.
	Cursor *Marker
	// PreferredHeight overrides the default height if it is positive.
	PreferredHeight int
	// Margin is the minimum width of the y labels, for aligning several plots.
	Margin int
}

// Curve is a polyline through points in ascending x. A NaN interrupts the line.
type Curve struct {
	Name string
	// A nil X means 1, 2, 3 and so on.
	X, Y []float64
	// Low and High are the optional limits of a shaded band around the curve.
	Low, High []float64
	// BandName is the legend entry of the band in the terminal, or is empty.
	BandName string
	// HasExternalLegend omits the curve from the legend in the terminal.
	HasExternalLegend bool
	// SeriesIndex selects both the color and the line style, so that either identifies the curve.
	SeriesIndex int
	// IsMuted draws the curve as a muted dotted line.
	IsMuted bool
	// IsThreshold draws the curve as a dotted reference line.
	IsThreshold bool
}

// Marker is a labeled point.
type Marker struct {
	X, Y        float64
	Label       string
	SeriesIndex int
	// IsHollow draws the marker as an outline with a muted label.
	IsHollow bool
}

// XAt returns the x value of point i.
func (c Curve) XAt(i int) float64 {
	if c.X == nil {
		return float64(i + 1)
	}
	return c.X[i]
}

// Extent implements Widget.
func (p Plot) Extent(int) Extent {
	if p.PreferredHeight > 0 {
		return Extent{MinHeight: min(p.PreferredHeight, 6), PreferredHeight: p.PreferredHeight, Expands: true}
	}
	return Extent{MinHeight: 7, PreferredHeight: 17, Expands: true}
}

// plotArea is the rectangle enclosed by the axes of a Plot, with its scales.
type plotArea struct {
	Canvas
	xScale, yScale scale
}

// Draw implements Widget.
func (p Plot) Draw(c Canvas) {
	const xAxisHeight, minWidth = 2, 16
	legend := p.buildLegend()
	legendHeight := min(legend.Extent(c.Width()).PreferredHeight, max(1, c.Height()/5))
	rowCount := c.Height() - legendHeight - xAxisHeight
	if rowCount < 2 || c.Width() < minWidth {
		return
	}
	legend.Draw(c.Sub(0, 0, c.Width(), legendHeight))

	xBounds, yBounds := p.computeBounds()
	yScale, yTicks := fitVerticalScale(p.Y, yBounds, rowCount)
	margin := p.Margin
	for _, tick := range yTicks {
		margin = max(margin, TextWidth(tick.label)+1)
	}
	interior := c.Sub(margin+1, legendHeight, c.Width()-margin-1, rowCount)
	if interior.Width() < 2 {
		return
	}
	xScale, xTicks := fitHorizontalScale(p.X, xBounds, interior.Width())
	c.Sub(margin, legendHeight, 1, rowCount).Fill("│", theme.Muted)
	for _, tick := range yTicks {
		c.Put(margin-1-TextWidth(tick.label), legendHeight+rowCount-1-tick.cell, tick.label+" ┤", theme.Muted)
	}
	p.drawXAxis(c.Sub(0, legendHeight+rowCount, c.Width(), xAxisHeight), margin, xTicks)
	p.XHighlight.draw(c.Sub(margin+1, legendHeight+rowCount, interior.Width(), 1), xScale, xTicks)
	p.drawData(plotArea{interior, xScale, yScale})
}

func (p Plot) drawXAxis(c Canvas, margin int, ticks []tick) {
	c.Sub(margin, 0, c.Width(), 1).Fill("─", theme.Muted)
	c.Put(margin, 0, "└", theme.Muted)
	if p.X.Name != "" {
		c.Put(c.Width()-TextWidth(p.X.Name)-1, 1, " "+p.X.Name, theme.Muted)
	}
	for _, tick := range ticks {
		column := margin + 1 + tick.cell
		width := TextWidth(tick.label)
		start := max(1, min(column-width/2, c.Width()-width))
		if c.IsBlank(start-1, 1, width+1) {
			c.Put(column, 0, "┬", theme.Muted)
			c.Put(start, 1, tick.label, theme.Muted)
		}
	}
}

func (p Plot) drawData(area plotArea) {
	// Curves are drawn in reverse order, so that the first is on top.
	for _, curve := range slices.Backward(p.Curves) {
		area.drawCurve(curve)
	}
	if p.Scatter != nil {
		p.Scatter.draw(area)
	}
	area.drawMarkers(p.Markers)
	if p.Cursor != nil {
		area.drawCursor(*p.Cursor)
	}
	for _, curve := range p.Curves {
		area.drawBand(curve)
	}
}

func (area plotArea) drawCursor(cursor Marker) {
	if x, y, ok := area.locatePoint(cursor.X, cursor.Y); ok {
		for row := y + 1; row < area.Height(); row++ {
			if area.IsBlank(x, row, 1) {
				area.Put(x, row, "┊", theme.Plain)
			}
		}
		area.Put(x, y, "●", theme.Strong)
	}
}

// locatePoint returns the cell of the point (x, y). ok is false if x is out of range or y is NaN.
func (area plotArea) locatePoint(x, y float64) (column, row int, ok bool) {
	xCell := math.Round(area.xScale.toCell(x))
	yCell := math.Round(area.yScale.toClampedCell(y))
	if xCell >= 0 && xCell < float64(area.Width()) && !math.IsNaN(yCell) {
		return int(xCell), area.Height() - 1 - int(yCell), true
	}
	return 0, 0, false
}

// computeBounds returns the axis ranges that contain every point within the range of p.X.
func (p Plot) computeBounds() (xBounds, yBounds bounds) {
	xBounds, yBounds = newEmptyBounds(), newEmptyBounds()
	hasFixedRange := p.X.From != p.X.To
	includePoint := func(x, y float64) {
		if !hasFixedRange || x >= p.X.From && x <= p.X.To {
			xBounds.include(p.X.toCoordinate(x))
			yBounds.include(p.Y.toCoordinate(y))
		}
	}
	for _, curve := range p.Curves {
		for _, values := range [][]float64{curve.Y, curve.Low, curve.High} {
			for i, y := range values {
				includePoint(curve.XAt(i), y)
			}
		}
	}
	if p.Scatter != nil {
		for i, x := range p.Scatter.X {
			includePoint(x, p.Scatter.Y[i])
		}
	}
	if hasFixedRange {
		xBounds = bounds{p.X.toCoordinate(p.X.From), p.X.toCoordinate(p.X.To)}
	}
	return xBounds.adjustForAxis(p.X), yBounds.adjustForAxis(p.Y)
}

func (p Plot) buildLegend() Flow {
	var legend Flow
	if p.Y.Name != "" {
		legend = append(legend, Text{Muted(p.Y.Name)})
	}
	for _, curve := range p.Curves {
		if curve.Name != "" && !curve.HasExternalLegend && (curve.IsThreshold || !p.HasExternalLegend) {
			legend = append(legend, Text{curve.LegendKey(), Plain(" " + curve.Name)})
		}
		if curve.BandName != "" {
			legend = append(legend, Text{Muted(bandGlyph + bandGlyph), Plain(" " + curve.BandName)})
		}
	}
	if p.XHighlight.Name != "" {
		legend = append(legend, Text{Accent(highlightGlyph + highlightGlyph), Plain(" " + p.XHighlight.Name)})
	}
	if p.HollowMarkerName != "" {
		legend = append(legend, Text{Muted(HollowMarkerGlyph), Plain(" " + p.HollowMarkerName)})
	}
	if p.Scatter != nil {
		legend = append(legend, p.Scatter.buildLegend()...)
	}
	return legend
}

package chart

import (
	"image"
	"strconv"

	"elbow/tui/colorscale"
	"elbow/tui/theme"
)

// Point is a position on a PointMap. y increases upward.
type Point = [2]float64

// NoPoint is the index of no point, and NoClass that of no class.
const (
	NoPoint = -1
	NoClass = -1
)

// PointMap draws up to hundreds of thousands of points in a frame, at the resolution of Braille
// dots. The number of dots in a cell and its shade show the density.
type PointMap struct {
	Points []Point
	// Coloring is nil to color by density.
	Coloring *colorscale.Scale
	// FocusedClass, if it is not nil, points to the only class that keeps its color.
	FocusedClass *int
	Window       Window
	// AxisNames are written on the frame. Named axes are scaled independently.
	AxisNames [2]string
	// IsAnimated omits the shades, which would double the output of each frame.
	IsAnimated bool
	// Cursor, if it is not nil, points to the index of the selected point. Neighbors are marked with it.
	Cursor    *int
	Neighbors []int32
	// OnSelect receives the index of the point that is nearest to a click.
	OnSelect func(index int)
}

// The glyphs of the selected point and of its neighbors.
const (
	CursorGlyph   = "◉"
	NeighborGlyph = "○"
)

// Extent implements Widget.
func (PointMap) Extent(width int) Extent {
	const minHeight, maxPreferredHeight, columnsPerRow = 7, 36, 3
	return Extent{MinHeight: minHeight, PreferredHeight: max(minHeight, min(width/columnsPerRow, maxPreferredHeight)), Expands: true}
}

// Draw implements Widget.
func (m PointMap) Draw(c Canvas) {
	interior := c.Sub(1, 1, c.Width()-2, c.Height()-2)
	if interior.Width() < 1 || interior.Height() < 1 || len(m.Points) == 0 {
		return
	}
	drawFrame(c)
	raster := m.Rasterize(interior.Width(), interior.Height())
	raster.draw(interior)
	markers := raster.locateMarkers()
	for _, label := range raster.ListLabels(markers) {
		interior.Put(label.Area.Min.X, label.Area.Min.Y, " "+label.Text+" ", label.Hue.Style(theme.Inverse))
	}
	for _, marker := range markers {
		interior.Put(marker.X, marker.Y, NeighborGlyph, theme.Strong)
	}
	if cell, isVisible := raster.locateCursor(); isVisible {
		interior.Put(cell.X, cell.Y, CursorGlyph, theme.Highlight)
		c.Put(cell.X+1, 0, "▾", theme.Warn)
		c.Put(c.Width()-1, cell.Y+1, "◂", theme.Warn)
	}
	m.drawCaptions(c)
	if m.OnSelect != nil {
		interior.OnClickAt(func(cell image.Point) { m.OnSelect(raster.findNearestPoint(cell)) })
	}
}

func drawFrame(c Canvas) {
	right, bottom := c.Width()-1, c.Height()-1
	c.Sub(0, 0, 1, bottom).Fill("│", theme.Muted)
	c.Sub(right, 0, 1, bottom).Fill("│", theme.Muted)
	for y, corners := range map[int][2]string{0: {"╭", "╮"}, bottom: {"╰", "╯"}} {
		c.Row(y).Fill("─", theme.Muted)
		c.Put(0, y, corners[0], theme.Muted)
		c.Put(right, y, corners[1], theme.Muted)
	}
}

// drawCaptions writes the axis names and the zoom on the frame.
func (m PointMap) drawCaptions(c Canvas) {
	right, bottom := c.Width()-1, c.Height()-1
	if m.AxisNames != [2]string{} {
		c.Sub(1, 0, right-1, 1).Put(1, 0, " ↑ "+m.AxisNames[1]+" ", theme.Muted)
		xName := " " + m.AxisNames[0] + " → "
		c.Sub(1, bottom, right-1, 1).Put(right-2-TextWidth(xName), 0, xName, theme.Muted)
	}
	if m.Window.ZoomLevel > 0 {
		zoom := " zoom " + strconv.Itoa(int(m.Window.GetScale())) + "× "
		c.Put(right-1-TextWidth(zoom), 0, zoom, theme.Accent)
	}
}

// locateMarkers returns the cells of the visible neighbors, and of the cursor.
func (r *Raster) locateMarkers() (cells []image.Point) {
	for _, index := range r.source.Neighbors {
		if cell, isVisible := r.locateCell(r.source.Points[index]); isVisible {
			cells = append(cells, cell)
		}
	}
	if cell, isVisible := r.locateCursor(); isVisible {
		cells = append(cells, cell)
	}
	return cells
}

func (r *Raster) locateCursor() (cell image.Point, isVisible bool) {
	if r.source.Cursor == nil {
		return cell, false
	}
	return r.locateCell(r.source.Points[*r.source.Cursor])
}

func (r *Raster) findNearestPoint(cell image.Point) int {
	return findMinCostPoint(r.source.Points, func(point Point) float64 {
		x, y := r.Locate(point)
		x, y = x-float64(cell.X)-0.5, (y-float64(cell.Y)-0.5)*cellAspectRatio
		return x*x + y*y
	})
}

package chart

import (
	"image"
	"slices"

	"elbow/tui/format"
	"elbow/tui/theme"
)

const (
	markerGlyph = "◆"
	// HollowMarkerGlyph draws a Marker with IsHollow.
	HollowMarkerGlyph = "◇"
)

// drawMarkers draws the visible markers, then their labels. A label never touches another label
// or covers a marker, and is omitted if no position allows that.
func (area plotArea) drawMarkers(markers []Marker) {
	// Hollow markers go first, so that a solid one in the same cell replaces them.
	var occupied []image.Rectangle
	for _, isHollow := range []bool{true, false} {
		for _, marker := range markers {
			x, y, isVisible := area.locatePoint(marker.X, marker.Y)
			if isVisible && marker.IsHollow == isHollow {
				area.Put(x, y, format.SelectText(isHollow, HollowMarkerGlyph, markerGlyph), theme.Series(marker.SeriesIndex))
				occupied = append(occupied, image.Rect(x, y, x+1, y+1))
			}
		}
	}
	for _, isHollow := range []bool{false, true} {
		for _, marker := range markers {
			if marker.IsHollow == isHollow {
				occupied = append(occupied, area.drawLabel(marker, occupied))
			}
		}
	}
}

// drawLabel writes marker.Label outside the occupied cells, on blank cells if possible. Offsets
// above and to the right are tried first. It returns the label's cells with a margin of one column.
func (area plotArea) drawLabel(marker Marker, occupied []image.Rectangle) image.Rectangle {
	x, y, isVisible := area.locatePoint(marker.X, marker.Y)
	if !isVisible {
		return image.Rectangle{}
	}
	style := theme.Series(marker.SeriesIndex)
	if marker.IsHollow {
		style = theme.Muted
	}
	width := TextWidth(marker.Label)
	offsets := [][2]int{{0, -1}, {1, -1}, {2, 0}, {2, -1}, {-width, -1}, {0, 1}, {-width - 1, 0}, {-width, 1}, {1, -2}, {3, -2}, {0, 2}}
	for _, requiresBlank := range []bool{true, false} {
		for _, offset := range offsets {
			cells := image.Rect(0, 0, width, 1).Add(image.Pt(x+offset[0], y+offset[1]))
			isFree := cells.In(image.Rect(0, 0, area.Width(), area.Height())) && !slices.ContainsFunc(occupied, cells.Overlaps)
			if isFree && (!requiresBlank || area.IsBlank(cells.Min.X, cells.Min.Y, min(width+1, area.Width()-cells.Min.X))) {
				area.Put(cells.Min.X, cells.Min.Y, marker.Label, style)
				return image.Rect(cells.Min.X-1, cells.Min.Y, cells.Max.X+1, cells.Max.Y)
			}
		}
	}
	return image.Rectangle{}
}

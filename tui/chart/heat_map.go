package chart

import (
	"image"
	"math"

	"elbow/tui/theme"
)

// HeatMap is a grid of numbers, each shaded by its intensity. If it does not fit, it shows the
// page that contains the cursor.
type HeatMap struct {
	RowName, ColumnName string
	Rows, Columns       []string
	// Cell returns the text of a cell and its intensity from 0 to 1, or NaN for no shading.
	Cell func(row, column int) (text string, intensity float64)
	// CellWidth is the width of the longest text.
	CellWidth int
	// Cursor has the selected column in X and row in Y. It may be nil. Draw only reads it,
	// and a click sets it.
	Cursor *image.Point
}

const (
	maxHeatMapLabelWidth = 18
	// minColumnLabelWidth is the width below which column labels are not truncated.
	minColumnLabelWidth = 4
	heatMapHeaderHeight = 2
)

// Extent implements Widget.
func (h HeatMap) Extent(int) Extent {
	return Extent{MinHeight: min(len(h.Rows), 3) + heatMapHeaderHeight, PreferredHeight: len(h.Rows) + heatMapHeaderHeight}
}

func (h HeatMap) getRowLabelWidth() int { return max(TextWidth(h.RowName), measureLabels(h.Rows)) + 1 }

// Width returns the width at which every column is visible.
func (h HeatMap) Width() int {
	return h.getRowLabelWidth() + len(h.Columns)*(max(h.CellWidth, measureLabels(h.Columns))+2)
}

// Draw implements Widget.
func (h HeatMap) Draw(c Canvas) {
	var cursor image.Point
	if h.Cursor != nil {
		cursor = *h.Cursor
	}
	margin := h.getRowLabelWidth()
	cellsWidth := c.Width() - margin
	width := max(h.CellWidth+1, min(measureLabels(h.Columns), minColumnLabelWidth)+1, min(max(h.CellWidth, measureLabels(h.Columns))+2, cellsWidth/max(1, len(h.Columns))))
	left, right := getPageRange(cursor.X, cellsWidth/width, len(h.Columns))
	top, bottom := getPageRange(cursor.Y, c.Height()-heatMapHeaderHeight, len(h.Rows))

	c.Put(margin, 0, h.ColumnName+formatScrollHint(left, right, len(h.Columns), "←", "→"), theme.Muted)
	c.Put(0, 1, h.RowName, theme.Muted)
	c.Put(0, 0, formatScrollHint(top, bottom, len(h.Rows), "↑", "↓"), theme.Muted)
	for column := left; column < right; column++ {
		putRightAligned(c.Sub(margin+(column-left)*width, 1, width, 1), TruncateMiddle(h.Columns[column], width-1), h.getLabelStyle(column == cursor.X))
	}
	for row := top; row < bottom; row++ {
		y := heatMapHeaderHeight + row - top
		putRightAligned(c.Sub(0, y, margin-1, 1), TruncateMiddle(h.Rows[row], margin-1), h.getLabelStyle(row == cursor.Y))
		for column := left; column < right; column++ {
			h.drawCell(c.Sub(margin+(column-left)*width, y, width, 1), image.Pt(column, row))
		}
	}
}

func (h HeatMap) drawCell(c Canvas, position image.Point) {
	text, intensity := h.Cell(position.Y, position.X)
	style := theme.Muted
	if !math.IsNaN(intensity) {
		intensity = max(0, min(intensity, 1))
		style = theme.Heat(1 + int(intensity*(theme.HeatLevels-2)+0.5))
		c.Fill(" ", style)
		if !c.theme.Has256Colors() {
			shades := []rune(" ░▒▓█")
			if c.theme.ASCII {
				shades = []rune("   *#") // lighter ASCII shades would look like part of the number
			}
			c.Put(c.Width()-TextWidth(text)-1, 0, string(shades[int(intensity*float64(len(shades)-1)+0.5)]), theme.Series(0))
		}
	}
	if h.Cursor != nil {
		c.OnClick(func() { *h.Cursor = position })
		if position == *h.Cursor {
			style, text = theme.Selected, "▸"+text
			if c.theme.Has256Colors() {
				style = theme.Highlight
			}
			c.Fill(" ", style)
		}
	}
	putRightAligned(c, text, style)
}

func (h HeatMap) getLabelStyle(isSelected bool) theme.Style {
	if isSelected && h.Cursor != nil {
		return theme.Accent
	}
	return theme.Plain
}

func formatScrollHint(start, end, count int, before, after string) string {
	hint := " "
	if start > 0 {
		hint += before
	}
	if end < count {
		hint += after
	}
	return hint
}

func putRightAligned(c Canvas, text string, style theme.Style) {
	c.Put(c.Width()-TextWidth(text), 0, text, style)
}

func measureLabels(labels []string) int {
	width := 0
	for _, label := range labels {
		width = max(width, TextWidth(label))
		if width >= maxHeatMapLabelWidth {
			return maxHeatMapLabelWidth
		}
	}
	return width
}

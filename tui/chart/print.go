package chart

import (
	"strings"

	"elbow/tui/theme"
)

// Print returns widget drawn at its preferred height, as the output of a command. A table or a
// heat map keeps all its columns, even if they exceed width.
func Print(t *theme.Theme, widget Widget, width int) string {
	switch widget := widget.(type) {
	case VStack:
		var output strings.Builder
		for _, child := range widget {
			output.WriteString(Print(t, child, width))
		}
		return output.String()
	case Table:
		width = max(width, widget.Width())
	case HeatMap:
		width = max(width, widget.Width()-len(widget.Columns))
	}
	height := widget.Extent(width).PreferredHeight
	if height == 0 {
		return ""
	}
	c := NewCanvas(t, width, height)
	widget.Draw(c)
	return c.String() + "\n"
}

// FormatLine returns text on one line, with control characters escaped and the glyphs of t.
func FormatLine(t *theme.Theme, text Text) string {
	c := NewCanvas(t, text.Width(), 1)
	c.Write(0, 0, text)
	return c.String()
}

package chart

import (
	"math"

	"elbow/tui/theme"
)

const highlightGlyph = "═"

// Highlight marks ranges of the x axis.
type Highlight struct {
	Name string
	// Ranges has the first and the last x of each range.
	Ranges [][2]float64
}

// draw writes h on axisLine, the part of the x axis below the plot area. Tick marks stay visible.
func (h Highlight) draw(axisLine Canvas, xScale scale, ticks []tick) {
	for _, bounds := range h.Ranges {
		first, last := int(math.Round(xScale.toCell(bounds[0]))), int(math.Round(xScale.toCell(bounds[1])))
		for x := max(0, first); x <= min(last, axisLine.Width()-1); x++ {
			axisLine.Put(x, 0, highlightGlyph, theme.Accent)
		}
		for _, tick := range ticks {
			if tick.cell >= first && tick.cell <= last {
				axisLine.Put(tick.cell, 0, "╤", theme.Accent)
			}
		}
	}
}

package chart

import (
	"cmp"

	"elbow/tui/theme"
)

// Widget is anything that can be drawn in a rectangle. Neither method changes any state.
type Widget interface {
	Extent(width int) Extent
	Draw(c Canvas)
}

// Extent is the height of a widget at a given width.
type Extent struct {
	MinHeight, PreferredHeight int
	// Expands reports that the widget takes the rows that remain after all preferred heights.
	Expands bool
}

// VStack arranges widgets from top to bottom.
type VStack []Widget

// Extent implements Widget.
func (s VStack) Extent(width int) Extent {
	var total Extent
	for _, widget := range s {
		extent := widget.Extent(width)
		total.MinHeight += extent.MinHeight
		total.PreferredHeight += extent.PreferredHeight
		total.Expands = total.Expands || extent.Expands
	}
	return total
}

// Draw implements Widget.
func (s VStack) Draw(c Canvas) {
	y := 0
	for i, height := range s.allocateHeights(c.Width(), c.Height()) {
		if height > 0 {
			s[i].Draw(c.Sub(0, y, c.Width(), height))
		}
		y += height
	}
}

// allocateHeights gives each widget its minimum height, from the top. It distributes the other
// rows round-robin: first up to the preferred heights, then among the expanding widgets.
func (s VStack) allocateHeights(width, totalHeight int) []int {
	extents := make([]Extent, len(s))
	heights := make([]int, len(s))
	remaining := totalHeight
	for i, widget := range s {
		extents[i] = widget.Extent(width)
		heights[i] = min(extents[i].MinHeight, remaining)
		remaining -= heights[i]
	}
	distributeRows := func(canGrow func(i int) bool) {
		for previous := -1; remaining != previous; {
			previous = remaining
			for i := range s {
				if remaining > 0 && canGrow(i) {
					heights[i]++
					remaining--
				}
			}
		}
	}
	distributeRows(func(i int) bool { return heights[i] < extents[i].PreferredHeight })
	distributeRows(func(i int) bool { return extents[i].Expands })
	return heights
}

// HSplit arranges two widgets side by side. If one width is set, the other widget takes the
// remaining columns. If neither is set, the widths are equal.
type HSplit struct {
	Left, Right           Widget
	LeftWidth, RightWidth int
}

// SplitGap is the number of columns between the widgets of an HSplit.
const SplitGap = 2

func (s HSplit) allocateWidths(totalWidth int) (left, right int) {
	available := max(0, totalWidth-SplitGap)
	switch {
	case s.LeftWidth > 0:
		left = min(s.LeftWidth, available)
	case s.RightWidth > 0:
		left = max(0, available-s.RightWidth)
	default:
		left = available / 2
	}
	return left, available - left
}

// Extent implements Widget.
func (s HSplit) Extent(width int) Extent {
	leftWidth, rightWidth := s.allocateWidths(width)
	left, right := s.Left.Extent(leftWidth), s.Right.Extent(rightWidth)
	return Extent{
		MinHeight:       max(left.MinHeight, right.MinHeight),
		PreferredHeight: max(left.PreferredHeight, right.PreferredHeight),
		Expands:         left.Expands || right.Expands,
	}
}

// Draw implements Widget.
func (s HSplit) Draw(c Canvas) {
	leftWidth, rightWidth := s.allocateWidths(c.Width())
	s.Left.Draw(c.Sub(0, 0, leftWidth, c.Height()))
	s.Right.Draw(c.Sub(leftWidth+SplitGap, 0, rightWidth, c.Height()))
}

// VSplit gives Top its preferred height, up to half of the rows, and Bottom the rest. The
// boundary does not depend on Bottom.
type VSplit struct{ Top, Bottom Widget }

// Extent implements Widget.
func (s VSplit) Extent(width int) Extent {
	return Extent{MinHeight: s.Top.Extent(width).MinHeight, PreferredHeight: VStack{s.Top, s.Bottom}.Extent(width).PreferredHeight, Expands: true}
}

// Draw implements Widget.
func (s VSplit) Draw(c Canvas) {
	topHeight := min(s.Top.Extent(c.Width()).PreferredHeight, c.Height()/2+1)
	s.Top.Draw(c.Sub(0, 0, c.Width(), topHeight))
	s.Bottom.Draw(c.Sub(0, topHeight, c.Width(), c.Height()))
}

// FixedHeight gives a widget exactly Height rows.
type FixedHeight struct {
	Widget
	Height int
}

// Extent implements Widget.
func (f FixedHeight) Extent(int) Extent {
	return Extent{MinHeight: f.Height, PreferredHeight: f.Height}
}

// Adaptive is a widget whose layout depends on its width.
type Adaptive func(width int) Widget

// Extent implements Widget.
func (a Adaptive) Extent(width int) Extent { return a(width).Extent(width) }

// Draw implements Widget.
func (a Adaptive) Draw(c Canvas) { a(c.Width()).Draw(c) }

// Optional is a widget that is omitted if its minimum height is not available.
type Optional struct{ Widget }

// Extent implements Widget.
func (o Optional) Extent(width int) Extent {
	extent := o.Widget.Extent(width)
	extent.MinHeight = 0
	return extent
}

// Draw implements Widget.
func (o Optional) Draw(c Canvas) {
	if c.Height() >= o.Widget.Extent(c.Width()).MinHeight {
		o.Widget.Draw(c)
	}
}

// Filler returns an Optional widget that gets only the rows that no other widget prefers.
func Filler(widget Widget) Widget { return filler{Optional{widget}} }

type filler struct{ Optional }

func (filler) Extent(int) Extent { return Extent{Expands: true} }

// Viewport shows a widget from row Offset. An offset past the end shows the last rows.
type Viewport struct {
	Widget
	Offset int
	// MoreHint replaces the default text of the last row while more rows follow.
	MoreHint string
}

// Extent implements Widget.
func (v Viewport) Extent(width int) Extent {
	return Extent{MinHeight: 1, PreferredHeight: v.Widget.Extent(width).PreferredHeight}
}

// Draw implements Widget.
func (v Viewport) Draw(c Canvas) {
	contentHeight := v.Widget.Extent(c.Width()).PreferredHeight
	if contentHeight <= c.Height() {
		v.Widget.Draw(c)
		return
	}
	content := NewCanvas(c.theme, c.Width(), contentHeight)
	v.Widget.Draw(content)
	visibleHeight := c.Height() - 1
	c.maxScrollOffset = contentHeight - visibleHeight
	offset := min(v.Offset, c.maxScrollOffset)
	for y := range visibleHeight {
		copy(c.cells[c.cellIndex(0, y):], content.cells[content.cellIndex(0, y+offset):][:c.Width()])
	}
	if offset < c.maxScrollOffset {
		c.Put(0, visibleHeight, cmp.Or(v.MoreHint, "↓ more"), theme.Muted)
	}
}

// MaxScrollOffset returns the offset at which the Viewport drawn on c shows its last row. It is
// 0 if there is no Viewport or its content fits.
func (c Canvas) MaxScrollOffset() int { return c.maxScrollOffset }

// getPageRange returns the range of the page that contains cursor, among count items. Scrolling
// by whole pages minimizes the output of a cursor move. The last page overlaps the previous one,
// so that it is full.
func getPageRange(cursor, pageSize, count int) (start, end int) {
	pageSize = max(pageSize, 1)
	start = max(0, min(cursor/pageSize*pageSize, count-pageSize))
	return start, min(start+pageSize, count)
}

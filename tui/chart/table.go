package chart

import (
	"strings"

	"elbow/tui/format"
	"elbow/tui/theme"
)

// Column describes one column of a Table.
type Column struct {
	Title string
	// AlignLeft is for text. The default alignment, right, is for numbers.
	AlignLeft bool
	// Shrinkable lets the cells be truncated, so that the other columns fit.
	Shrinkable bool
	// IsProse aligns the cells left and truncates them at their end instead of in the middle.
	IsProse bool
	// Selected highlights the title and keeps the column visible.
	Selected bool
}

// MarkSorted selects c, and adds an arrow for the direction of the sort to its title.
func (c *Column) MarkSorted(isAscending bool) {
	c.Selected = true
	c.Title += format.SelectText(isAscending, "↑", "↓")
}

// Table requests only the rows near the cursor, so its cost does not depend on RowCount.
type Table struct {
	Columns  []Column
	RowCount int
	// Row returns the cells of row i. A row with fewer cells than Columns is a heading.
	Row func(i int) []Span

	// Cursor points to the selected row, or is nil. Draw only reads it.
	Cursor *int
	// OnSelect handles a click on row. If it is nil, the click sets *Cursor.
	OnSelect func(row int)
	// FrozenColumns is the number of leading columns that do not scroll.
	FrozenColumns int
}

const (
	columnGap      = 2
	minShrunkWidth = 12
	// maxMeasuredRows is the row count up to which all rows determine the column widths, so
	// that the widths do not change while scrolling.
	maxMeasuredRows = 300
)

// Extent implements Widget.
func (t Table) Extent(int) Extent {
	return Extent{MinHeight: min(t.RowCount+1, 4), PreferredHeight: t.RowCount + 1}
}

// Draw implements Widget.
func (t Table) Draw(c Canvas) {
	cursor, pageSize := 0, c.Height()-1
	if t.Cursor != nil {
		cursor = *t.Cursor
	}
	isPaged := t.RowCount > pageSize && pageSize > 1
	if isPaged {
		pageSize--
	}
	start, end := getPageRange(cursor, pageSize, t.RowCount)
	widths := t.measureColumns(start, end)
	t.shrinkColumns(widths, c.Width())
	visible := t.listVisibleColumns(widths, c.Width())

	titles := make([]Span, len(t.Columns))
	for j, column := range t.Columns {
		titles[j] = Muted(column.Title)
		if column.Selected {
			titles[j].Style = theme.Accent
		}
	}
	t.drawCells(c.Row(0), titles, widths, visible)
	t.drawScrollHints(c.Row(0), visible)
	for i := start; i < end; i++ {
		t.drawRow(c.Row(1+i-start), i, widths, visible)
	}
	if isPaged {
		c.Put(t.getIndent(), c.Height()-1, format.Count(t.countDataRows(start)+1)+" to "+format.Count(t.countDataRows(end))+" of "+format.Count(t.countDataRows(t.RowCount)), theme.Muted)
	}
}

// countDataRows counts the rows before end that are not headings. Only a table of at most
// maxMeasuredRows rows is checked for headings.
func (t Table) countDataRows(end int) int {
	rows := end
	for i := 0; i < end && t.RowCount <= maxMeasuredRows; i++ {
		if t.isHeading(t.Row(i)) {
			rows--
		}
	}
	return rows
}

func (t Table) drawRow(c Canvas, i int, widths, visible []int) {
	cells := t.Row(i)
	if t.isHeading(cells) {
		c.Write(0, 0, cells)
		return
	}
	if t.Cursor != nil {
		if i == *t.Cursor {
			c.Fill(" ", theme.Selected)
			c.Put(0, 0, "▸", theme.Selected)
			for j := range cells {
				cells[j].Style = theme.Selected
			}
		}
		c.OnClick(func() {
			if t.OnSelect != nil {
				t.OnSelect(i)
			} else {
				*t.Cursor = i
			}
		})
	}
	t.drawCells(c, cells, widths, visible)
}

func (t Table) drawCells(c Canvas, cells []Span, widths, visible []int) {
	x := t.getIndent()
	for _, j := range visible {
		width := min(widths[j], c.Width()-x)
		if t.Columns[j].IsProse {
			TruncatedText{cells[j]}.Draw(c.Sub(x, 0, width, 1))
			x += width + columnGap
			continue
		}
		text := TruncateMiddle(cells[j].Text, width)
		padding := width - TextWidth(text)
		if t.Columns[j].AlignLeft {
			padding = 0
		}
		c.Put(x+padding, 0, text, cells[j].Style)
		x += width + columnGap
	}
}

func (t Table) drawScrollHints(c Canvas, visible []int) {
	if len(visible) == len(t.Columns) || len(visible) <= t.FrozenColumns {
		return
	}
	var hint strings.Builder
	if visible[t.FrozenColumns] > t.FrozenColumns {
		hint.WriteString("‹")
	}
	if visible[len(visible)-1] < len(t.Columns)-1 {
		hint.WriteString("›")
	}
	c.Put(c.Width()-TextWidth(hint.String()), 0, hint.String(), theme.Accent)
}

func (t Table) isHeading(cells []Span) bool { return len(cells) < len(t.Columns) }

func (t Table) getIndent() int {
	if t.Cursor == nil {
		return 0
	}
	return 2
}

func (t Table) measureColumns(start, end int) []int {
	widths := make([]int, len(t.Columns))
	for j, column := range t.Columns {
		widths[j] = TextWidth(column.Title)
	}
	if t.RowCount <= maxMeasuredRows {
		start, end = 0, t.RowCount
	}
	for i := start; i < end; i++ {
		if cells := t.Row(i); !t.isHeading(cells) {
			for j, cell := range cells {
				widths[j] = max(widths[j], TextWidth(cell.Text))
			}
		}
	}
	return widths
}

func (t Table) sumWidths(widths []int) int {
	total := t.getIndent() - columnGap
	for _, width := range widths {
		total += width + columnGap
	}
	return total
}

// Width returns the width at which no cell is truncated.
func (t Table) Width() int { return t.sumWidths(t.measureColumns(0, t.RowCount)) }

// shrinkColumns narrows the widest shrinkable columns until the table fits in maxWidth.
func (t Table) shrinkColumns(widths []int, maxWidth int) {
	for j := range widths {
		widths[j] = min(widths[j], maxWidth)
	}
	for excess := t.sumWidths(widths) - maxWidth; excess > 0; excess-- {
		widest := -1
		for j, column := range t.Columns {
			if column.Shrinkable && widths[j] > minShrunkWidth && (widest < 0 || widths[j] > widths[widest]) {
				widest = j
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

// listVisibleColumns returns the indices of the frozen columns and of the page of other
// columns that contains the selected one.
func (t Table) listVisibleColumns(widths []int, maxWidth int) []int {
	if t.sumWidths(widths) > maxWidth {
		maxWidth -= len("<>")
	}
	var visible []int
	usedWidth, hasSelected := t.getIndent(), true
	for j, column := range t.Columns {
		hasSelected = hasSelected && (j < t.FrozenColumns || !column.Selected)
	}
	for j, column := range t.Columns {
		if len(visible) > t.FrozenColumns && usedWidth+widths[j] > maxWidth {
			if hasSelected {
				break
			}
			visible = visible[:t.FrozenColumns]
			usedWidth = t.sumWidths(widths[:t.FrozenColumns]) + columnGap
		}
		visible = append(visible, j)
		usedWidth += widths[j] + columnGap
		hasSelected = hasSelected || column.Selected && j >= t.FrozenColumns
	}
	return visible
}

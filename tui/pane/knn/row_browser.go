package knn

import (
	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/sample"
)

// rowBrowser is a widget with a list of rows, and the selected one beside its neighbors. The list
// is on the left if it fits there without truncation, and otherwise at the top.
type rowBrowser struct {
	// list has a cursor.
	list         chart.Table
	description  chart.Text
	neighborhood sample.Neighborhood
}

const (
	minDetailWidth = 64
	// minDetailHeight leaves room for the description and one row of images.
	minDetailHeight       = 11
	minTableDetailHeight  = 8
	minSeriesDetailHeight = 15
	minListHeight         = 4
	preferredListHeight   = 7
)

func (rowBrowser) Extent(int) chart.Extent {
	return chart.Extent{MinHeight: minTableDetailHeight, PreferredHeight: minDetailHeight, Expands: true}
}

func (b rowBrowser) Draw(c chart.Canvas) {
	const listMargin = 2
	if listWidth := b.measureList() + listMargin; c.Width()-listWidth >= minDetailWidth {
		chart.HSplit{Left: b.list, Right: chart.VStack{b.description, chart.Text{}, b.neighborhood}, LeftWidth: listWidth}.Draw(c)
		return
	}
	detailHeight := minDetailHeight
	if kind := b.neighborhood.Subject.Dataset.Kind; kind == dataset.Table {
		detailHeight = minTableDetailHeight
	} else if kind == dataset.Series {
		detailHeight = minSeriesDetailHeight
	}
	listHeight := min(b.list.RowCount+1, c.Height()-detailHeight-1, max(c.Height()/3, preferredListHeight))
	if listHeight < min(minListHeight, b.list.RowCount+1) {
		position := chart.Muted(" (" + format.Count(*b.list.Cursor+1) + " of " + format.Count(b.list.RowCount) + " listed)")
		chart.VStack{append(b.description, position), b.neighborhood}.Draw(c)
		return
	}
	b.list.Draw(c.Sub(0, 0, c.Width(), listHeight))
	chart.VStack{b.description, b.neighborhood}.Draw(c.Sub(0, listHeight+1, c.Width(), c.Height()))
}

// measureList returns the width of the first rows of the list and of the selected one.
func (b rowBrowser) measureList() int {
	const maxMeasuredRows = 300
	head := b.list
	head.RowCount = min(head.RowCount, maxMeasuredRows)
	selected := b.list
	selected.RowCount, selected.Row = 1, func(int) []chart.Span { return b.list.Row(*b.list.Cursor) }
	return max(head.Width(), selected.Width())
}

package scree

import (
	"elbow/tui/chart"
	"elbow/tui/report"
)

// recallBody is the widget that arranges the plot and the tables of a recallView. The tables are
// shown beside or below the plot only if that stays legible.
type recallBody struct {
	view *recallView
	plot chart.Plot
}

// Extent implements chart.Widget.
func (b recallBody) Extent(width int) chart.Extent { return b.plot.Extent(width) }

// Draw implements chart.Widget.
func (b recallBody) Draw(c chart.Canvas) { b.arrange(c.Width(), c.Height()).Draw(c) }

func (b recallBody) arrange(width, height int) chart.Widget {
	const minPlotWidth, minPlotHeight, minNotesWidth = 80, 14, 36
	r, isReranked := b.view.result, b.view.isReranked
	tableWidth := max(b.buildTable(false).Width(), b.buildTable(true).Width())
	table := b.buildTitledTable(isReranked)
	tableHeight := table.Extent(tableWidth).PreferredHeight
	settings, legend := report.RecallSettingsLine(r), report.RecallLegend(r)
	notes := chart.VStack{chart.Heading("Search"), settings, chart.Text{}, legend}

	tables := chart.VStack{table}
	if height > 2*tableHeight {
		tables = chart.VStack{b.buildTitledTable(false), chart.Text{}, b.buildTitledTable(true)}
	}
	tables = append(tables, chart.Filler(chart.VStack{legend, chart.Text{}, settings}))
	switch {
	case b.view.showsTables:
		return tables
	case width >= tableWidth+minPlotWidth:
		return chart.HSplit{Left: b.plot, Right: tables, RightWidth: tableWidth}
	case height < minPlotHeight+tableHeight:
		return chart.VStack{b.plot, chart.FixedHeight{Widget: settings, Height: min(max(height-minPlotHeight, 0), settings.Extent(width).PreferredHeight)}}
	case width < tableWidth+minNotesWidth:
		return chart.VStack{b.plot, table, chart.Optional{Widget: settings}}
	}
	return chart.VStack{b.plot, chart.HSplit{Left: table, LeftWidth: tableWidth, Right: notes}}
}

func (b recallBody) buildTitledTable(isReranked bool) chart.VStack {
	return chart.VStack{report.RecallHeading(b.view.result, isReranked), b.buildTable(isReranked)}
}

func (b recallBody) buildTable(isReranked bool) chart.Table {
	v := b.view
	table := report.RecallTable(v.result, isReranked)
	table.Cursor = new(v.getCursorRow())
	table.Columns[1+v.column].Selected = isReranked == v.isReranked
	table.OnSelect = func(row int) {
		v.moveCursor(row, v.column)
		v.isReranked = isReranked
	}
	return table
}

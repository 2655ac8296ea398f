package tui

import (
	"elbow/tui/chart"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// helpDialog describes the current view and lists its bindings.
type helpDialog struct {
	model        *Model
	scrollOffset int
}

func (d *helpDialog) buildPage(underlying pane.Page) pane.Page {
	m := d.model
	view := m.getCurrentPane().Views().Current()
	content := chart.VStack{
		chart.Heading(view.Name()), chart.Text{chart.Plain(view.Description())}, chart.Text{},
		d.buildLoadNotes(),
		chart.HSplit{
			Left:  chart.VStack{chart.Heading("Here"), buildFullHelp(m.listViewBindings(underlying))},
			Right: chart.VStack{chart.Heading("Everywhere"), buildFullHelp(append(m.listPaneBindings(underlying), m.listGlobalBindings()...))},
		},
		chart.Text{},
		chart.Text{chart.Muted("h j k l are the arrows. Shift with ←→, and page up and down, take ten steps. The mouse picks tabs and rows, and scrolls.")},
	}
	return pane.Page{
		Main:         chart.VStack{chart.Viewport{Widget: content, Offset: d.scrollOffset}},
		ScrollOffset: &d.scrollOffset,
		Bindings:     []pane.Binding{m.bindCloseDialog("?")},
	}
}

// buildLoadNotes explains the decision line of the current pane, if it has one.
func (d *helpDialog) buildLoadNotes() chart.VStack {
	if d.model.decisionLine == nil {
		return nil
	}
	return chart.VStack{chart.Heading("How the data was read"), chart.MutedParagraphs(report.FormatDatasetNotes(d.model.datasets)), chart.Text{}}
}

package pane

import (
	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/report"
)

// LabelChooser asks for the label of a data set that has none. The zero value is ready to use.
type LabelChooser struct{ cursor int }

// Page offers every one of data.LoadInfo.LabelChoices, and sets the label in session on enter.
func (c *LabelChooser) Page(session *Session, data *dataset.Dataset) Page {
	choices := data.LoadInfo.LabelChoices
	if len(choices) == 0 {
		page := NewMessagePage("No labels. Press o to name a label column or file, or press 1 and then l on a column.")
		page.InitialOption = "label"
		return page
	}
	cursor := ClampIndex(c.cursor, len(choices))
	evidence := report.IndexEvidence(&data.LoadInfo)
	table := chart.Table{
		Columns:  []chart.Column{{Title: "column", AlignLeft: true, Shrinkable: true}, {Title: "reason", IsProse: true, Shrinkable: true}},
		RowCount: len(choices), Cursor: &cursor, OnSelect: func(row int) { c.cursor = row },
		Row: func(i int) []chart.Span {
			return []chart.Span{chart.Plain(choices[i]), chart.Muted(evidence[choices[i]])}
		},
	}
	return Page{
		Main: chart.VStack{
			chart.Text{chart.Accent("Which column is the label?")}, chart.Text{}, table, chart.Text{},
			chart.Text{chart.Muted("For any other column, press 1 and then l on it.")},
		},
		Bindings: []Binding{
			BindVertical("column", CursorMover(&c.cursor, len(choices))),
			BindKey("enter", "use as the label", func() { session.Settings().Read.Label = choices[cursor] }),
		},
		InitialOption: "label",
	}
}

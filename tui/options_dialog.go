package tui

import (
	"cmp"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
)

// optionsDialog lists the options of the page's command. Each change applies immediately.
type optionsDialog struct {
	model    *Model
	settings *option.Settings
	options  []option.Option
	cursor   int
	// columnNames has the choices of label and group from before the last change. It keeps them
	// available while the data set reloads, and if it fails to.
	columnNames []string
}

func newOptionsDialog(m *Model, page pane.Page) *optionsDialog {
	path, data := m.getSubject()
	d := &optionsDialog{model: m, settings: m.session.EditSettings(path)}
	for _, candidate := range option.ForCommand(page.Command.Command) {
		isUnusedGraphOption := candidate.Section == option.Graphs && data != nil && data.Kind != dataset.Graphs && candidate.Get(d.settings) == ""
		isSetByGridCursor := candidate.Name == "k" && page.Command.Command == option.Sweep
		if candidate.Section != option.Output && !isUnusedGraphOption && !isSetByGridCursor {
			d.options = append(d.options, candidate)
		}
	}
	d.cursor = max(0, slices.IndexFunc(d.options, func(listed option.Option) bool { return listed.Name == page.InitialOption }))
	d.columnNames = d.listColumnNames()
	return d
}

// listColumnNames returns the plausible labels, then the other columns.
func (d *optionsDialog) listColumnNames() []string {
	_, data := d.model.getSubject()
	if d.columnNames != nil || data == nil {
		return d.columnNames
	}
	labelChoices := data.LoadInfo.LabelChoices
	others := slices.DeleteFunc(slices.Clone(data.LoadInfo.FieldNames), func(name string) bool { return name == "" || slices.Contains(labelChoices, name) })
	return slices.Concat(labelChoices, others)
}

func (d *optionsDialog) listChoices(selected option.Option) []string {
	if selected.Name == "label" || selected.Name == "group" {
		return append(slices.Clip(d.listColumnNames()), loaders.None)
	}
	return selected.Choices
}

func (d *optionsDialog) buildPage(underlying pane.Page) pane.Page {
	const maxListedChoices, headlineHeight = 12, 2
	selected := d.options[d.cursor]
	choices := d.listChoices(selected)
	description := chart.VStack{
		chart.Heading("--" + selected.Name), chart.Text{chart.Plain(selected.Help)},
		chart.Text{chart.Muted(cmp.Or(strings.Join(choices[:min(len(choices), maxListedChoices)], " · "), "enter types a value"))},
	}
	page := pane.Page{Bindings: d.buildBindings(selected, choices)}
	if d.model.hasSidePanel() {
		page.Main = underlying.Main
		page.Side = chart.VStack{d.buildTable(), chart.Text{}, description}
	} else {
		page.Main = chart.VStack{chart.FixedHeight{Widget: underlying.Main[0], Height: headlineHeight}, chart.HSplit{Left: d.buildTable(), Right: description}}
	}
	return page
}

func (d *optionsDialog) buildTable() chart.Table {
	return chart.Table{
		Columns:  []chart.Column{{Title: "option", AlignLeft: true}, {Title: "value", AlignLeft: true, Shrinkable: true}},
		RowCount: len(d.options), Cursor: &d.cursor,
		Row: func(i int) []chart.Span {
			listed := d.options[i]
			if value := listed.Get(d.settings); value != "" {
				return []chart.Span{chart.Plain(listed.Name + " *"), chart.Accent(value)}
			}
			return []chart.Span{chart.Plain(listed.Name + "  "), chart.Muted(listed.Default)}
		},
	}
}

func (d *optionsDialog) buildBindings(selected option.Option, choices []string) []pane.Binding {
	return []pane.Binding{
		pane.BindVertical("option", pane.CursorMover(&d.cursor, len(d.options))),
		pane.BindHorizontal("change", func(delta int) {
			d.columnNames = d.listColumnNames()
			selected.Step(d.settings, choices, max(-1, min(delta, 1)))
		}),
		pane.BindKey("enter", "type", func() {
			d.columnNames = d.listColumnNames()
			d.model.session.Prompt = &pane.Prompt{
				Label: selected.Name, InitialText: selected.Get(d.settings),
				OnSubmit: func(text string) error { return selected.Set(d.settings, pane.ExpandHome(text)) },
			}
		}),
		pane.BindKey("backspace", "default", func() { _ = selected.Set(d.settings, "") }), // the default is always valid
		d.model.bindCloseDialog("o"),
	}
}

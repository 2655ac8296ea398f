package data

import (
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/theme"
)

const columnsViewName = "columns"

// columnsView lists the source columns and changes their roles.
type columnsView struct {
	*state
	// table is that of the last data set that loaded. It stays on screen while a change of role
	// is loading, and if it fails to, so that the change can be undone.
	table   *columnTable
	content *export.Content
	cursor  int
	// showsDetails replaces the table with the text of elbow info.
	showsDetails bool
	scrollOffset int

	// properties and details are built once for each data set, because they count its classes.
	properties chart.KeyValueList
	details    chart.VStack
	// health is empty until it is measured.
	health chart.KeyValueList
}

func (*columnsView) Name() string { return columnsViewName }

func (*columnsView) Description() string {
	return "Each column of the file, with its role and the reason for it. Features are analysed, the label is predicted, " +
		"and rows of one group stay on one side of any split. Changing a role sets the reading options, so y copies it. " +
		"The histogram of a text column shows its most frequent values."
}

func (v *columnsView) Sync(executor *app.Executor) {
	var summaries []dataset.ColumnSummary
	summaries, v.content = v.summarizeColumns(executor)
	if v.input == nil {
		return
	}
	if data := v.input.Dataset; v.table == nil || v.table.data != data {
		v.table = newColumnTable(data)
		v.properties = report.DatasetProperties(data)
		v.details = report.DatasetDetails(data)
	}
	v.health = report.HealthProperty(v.table.data, app.MeasureHealth(executor, v.input))
	v.table.summaries = summaries
	v.table.histograms = app.ComputeHistograms(executor, v.input, histogramWidth)
	v.cursor = pane.ClampIndex(v.cursor, len(v.table.columns))
}

func (v *columnsView) Page() pane.Page {
	page := v.buildPage()
	if v.arrays != nil {
		page.Bindings = append(page.Bindings, pane.BindKey("a", "arrays", func() { v.views.Select(arraysViewName) }))
	}
	return page
}

func (v *columnsView) buildPage() pane.Page {
	if v.table == nil || v.isSavedResult {
		return v.buildPendingPage()
	}
	page := v.buildDetailsPage()
	if len(v.table.columns) > 0 && !v.showsDetails {
		page = v.buildTablePage()
	}
	page.Bindings = append(page.Bindings, pane.BindKey("enter", "scree plot", func() { v.session.Tab = pane.Scree }))
	page.Content = v.content
	return page
}

func (v *columnsView) buildHeader() chart.VStack {
	return chart.VStack{report.DatasetHeadline(v.table.data), v.buildStatusLine()}
}

// buildStatusLine shows the next steps, or the state of the load that will replace the table.
func (v *columnsView) buildStatusLine() chart.Widget {
	switch {
	case v.loadErr != nil:
		return chart.Text{{Text: "Error: ", Style: theme.Error}, chart.Plain(option.FormatError(v.loadErr)), chart.Muted(format.SelectText(v.arrays == nil, " (backspace resets this column)", " (backspace resets this column, a lists the arrays)"))}
	case v.input == nil:
		return chart.Text{chart.Muted("Reading…")}
	}
	steps := chart.Flow{
		{chart.Accent("2"), chart.Plain(" how many dimensions?")},
		{chart.Accent("3"), chart.Plain(" which k?")},
		{chart.Accent("4"), chart.Plain(" synthetic data?")},
	}
	if v.arrays != nil {
		steps = append(steps, chart.Text{chart.Accent("a"), chart.Plain(" " + format.CountWithNoun(len(v.arrays), "array"))})
	}
	return steps
}

func (v *columnsView) buildDetailsPage() pane.Page {
	const mainWidth = 76
	page := pane.Page{
		Main: append(v.buildHeader(), chart.Text{}, chart.Viewport{Widget: slices.Concat(chart.VStack{slices.Concat(v.properties, v.health)}, v.details), Offset: v.scrollOffset}),
		Side: drawSamples(v.table.data, nil, 0), MainWidth: mainWidth,
		ScrollOffset: &v.scrollOffset,
	}
	if v.showsDetails {
		page.Bindings = []pane.Binding{pane.BindKeys("esc", "columns", map[string]func(){"esc": v.toggleDetails, "d": v.toggleDetails})}
	}
	return page
}

func (v *columnsView) toggleDetails() { v.showsDetails = !v.showsDetails }

func (v *columnsView) buildTablePage() pane.Page {
	const mainWidth = 110
	main := append(v.buildHeader(), v.buildSummary(), v.health, chart.Text{}, v.table.buildWidget(&v.cursor))
	details := chart.Viewport{Widget: v.details, MoreHint: "d shows more"}
	preview := chart.VStack{chart.Text{}, chart.Heading("Samples"), drawSamples(v.table.data, nil, 0)}
	return pane.Page{
		Main: slices.Concat(main, chart.VStack{chart.Filler(preview)}), MainWidth: mainWidth,
		Side:       append(v.table.buildColumnPanel(v.cursor), details),
		NarrowMain: slices.Concat(main, chart.VStack{v.table.buildColumnLine(v.cursor), chart.Filler(details)}),
		Bindings:   v.buildBindings(),
	}
}

// buildSummary shows the properties in a paragraph. It omits the ignored columns, which the
// table lists, and the credit, which is long.
func (v *columnsView) buildSummary() chart.Flow {
	var summary chart.Flow
	for _, property := range v.properties {
		if property.Name != "ignored" && property.Name != "credit" {
			summary = append(summary, append(chart.Text{chart.Muted(property.Name + " ")}, property.Value...))
		}
	}
	return append(summary, chart.Text{chart.Accent("d"), chart.Plain(" details")})
}

func (v *columnsView) buildBindings() []pane.Binding {
	bindRole := func(name, description string, role dataset.Role) pane.Binding {
		return pane.BindKey(name, description, func() {
			if v.input == nil || role != v.table.columns[v.cursor].Role {
				v.session.Settings().SetColumnRole(v.table.data.Schema, v.cursor, role)
			}
		})
	}
	vertical := pane.BindVertical("column", pane.CursorMover(&v.cursor, len(v.table.columns)))
	return []pane.Binding{
		vertical,
		bindRole("f", "feature", dataset.RoleFeature),
		bindRole("l", "label", dataset.RoleLabel),
		bindRole("g", "group", dataset.RoleGroup),
		bindRole("i", "ignore", dataset.RoleIgnored),
		pane.BindKey("d", "details", v.toggleDetails).HideFromFooter(),
		pane.BindKey("/", "find", v.openSearchPrompt),
		bindRole("backspace", "infer the role", "").HideFromFooter(),
	}
}

// openSearchPrompt moves the cursor to the first column whose name contains the typed text.
func (v *columnsView) openSearchPrompt() {
	selectMatch := func(text string) {
		index := slices.IndexFunc(v.table.columns, func(column dataset.Column) bool {
			return strings.Contains(strings.ToLower(column.Name), strings.ToLower(text))
		})
		if text != "" && index >= 0 {
			v.cursor = index
		}
	}
	v.session.Prompt = &pane.Prompt{Label: "column", OnChange: selectMatch, OnSubmit: func(string) error { return nil }}
}

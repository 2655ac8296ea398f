package knn

import (
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// newMistakesGroup returns the tab of the wrong predictions and of the audit. Without labels it has
// only the lists that need none.
func newMistakesGroup(s *state) *pane.ViewGroup {
	views := []pane.View{
		&auditView{
			state: s, name: "duplicates", buildList: report.ListDuplicates,
			description: "Each row that repeats an earlier one, exactly or nearly, beside that row. Pairs across the split come first.",
		},
		&auditView{
			state: s, name: "outliers", buildList: report.ListOutliers,
			description: "Every row by its distance to its ten nearest neighbours, the most isolated first.",
		},
	}
	if s.input.Labels != nil {
		views = append([]pane.View{&mistakesView{state: s}, &auditView{
			state: s, name: "wrong labels", buildList: report.ListLabelIssues, needsLabels: true,
			description: "Every row, training rows too, by how strongly its neighbours contradict its label. A row's own group does not vote. " +
				"A label is marked as probably wrong only where the overlap of the classes does not explain the vote.",
		}}, views...)
	}
	return pane.NewViewGroup(mistakesViewName, views...)
}

// auditView shows one list of the audit.
type auditView struct {
	*state
	name, description string
	buildList         func(*app.Audit) report.AuditList
	needsLabels       bool

	// result is nil while the audit runs. list is built from it.
	result               *app.Audit
	list                 report.AuditList
	cursor, columnOffset int
}

func (v *auditView) Name() string { return v.name }

func (v *auditView) Description() string { return v.description }

func (v *auditView) Sync(executor *app.Executor) {
	options := v.getAuditSettings().KNNOptions()
	options.ShouldClampDims = true
	result := app.RunAudit(executor, v.input, options)
	if result == v.result {
		return
	}
	v.result = result
	if v.hasList() {
		v.list = v.buildList(result)
		v.cursor = pane.ClampIndex(v.cursor, v.list.Table.RowCount)
	}
}

func (v *auditView) hasList() bool {
	return v.result != nil && (v.result.Labels != nil || !v.needsLabels)
}

// getAuditSettings drops the settings that need labels if there are none.
func (v *auditView) getAuditSettings() *option.Settings {
	settings := v.getApplicableSettings()
	if v.input != nil && v.input.Labels == nil {
		settings.Search.Task, settings.Search.TestSize = "", 0
	}
	return settings
}

func (v *auditView) Page() pane.Page {
	var page pane.Page
	switch {
	case v.input == nil:
		page = v.buildPendingPage()
	case v.result == nil:
		page = pane.NewPendingPage("Auditing every row", v.executor.Err())
	case !v.hasList():
		page.Main = report.DiagnosticList(v.result.Diagnostics)
	default:
		page = v.buildPage().WithStatus(v.executor)
	}
	page.Command = v.newInvocation(option.Audit)
	page.Command.Settings = *v.getAuditSettings()
	if v.result != nil {
		clampDims(&page.Command, v.result.Setup)
	}
	return page
}

// buildContext omits the settings on a narrow screen, and the diagnostics too unless the list is of labels.
func (v *auditView) buildContext(width int) chart.Widget {
	const minFullWidth = 100
	lines := chart.VStack{v.list.Explanation, report.DiscriminabilityLine(v.result)}
	if width >= minFullWidth {
		lines = append(lines, report.AuditSettingsLine(v.result))
	}
	if width >= minFullWidth || v.needsLabels {
		lines = append(lines, report.DiagnosticList(v.result.Diagnostics))
	}
	return lines
}

func (v *auditView) buildPage() pane.Page {
	list := v.list
	page := pane.Page{
		Main:    chart.VStack{list.Headline, chart.Optional{Widget: chart.Adaptive(v.buildContext)}, chart.Text{}},
		Content: report.AuditContent(v.result, []report.AuditList{list}, v.session.Settings().AuditTop),
	}
	if list.Table.RowCount == 0 {
		return page
	}
	browser := rowBrowser{list: list.Table, description: list.Describe(v.cursor), neighborhood: list.BuildNeighborhood(v.cursor)}
	browser.list.Cursor, browser.neighborhood.Offset = &v.cursor, v.columnOffset
	page.Main = append(page.Main, browser)
	page.Bindings = append([]pane.Binding{pane.BindVertical("row", pane.CursorMover(&v.cursor, list.Table.RowCount))},
		pane.BindColumnOffset(v.input.Dataset, &v.columnOffset)...)
	return page
}

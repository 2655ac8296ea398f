// Package metrics is the pane that compares synthetic data sets with real data.
package metrics

import (
	"cmp"
	"slices"

	"elbow/analysis/metrics"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/report/htmlreport"
)

// state is shared by the views. They run only while table is not nil.
type state struct {
	views pane.ViewList
	table *metrics.Table
	// isComplete reports that table is final.
	isComplete bool
	// order has the candidate indices from left to right, and position is the selected entry.
	order    []int
	position int
	// sortKey is the metric that determines order, or "" for the rank.
	sortKey metrics.Key
	// topic is what the evidence view shows.
	topic topic
}

func (s *state) getCandidateIndex() int { return s.order[s.position] }

func (s *state) getCandidate() *metrics.Candidate { return &s.table.Candidates[s.getCandidateIndex()] }

// bindCandidateCursor returns the binding that selects a candidate, or none if there is only one.
func (s *state) bindCandidateCursor() []pane.Binding {
	if len(s.order) == 1 {
		return nil
	}
	return []pane.Binding{pane.BindHorizontal("candidate", pane.CursorMover(&s.position, len(s.order)))}
}

// buildHeadline shows the selected candidate and its verdict, followed by items.
func (s *state) buildHeadline(items ...chart.Text) chart.Flow {
	const maxNameWidth = 28
	label := report.LabelCandidates(s.table, maxNameWidth)[s.getCandidateIndex()]
	return append(chart.Flow{{chart.Strong(label + " "), report.VerdictSpan(s.getCandidate().Verdict)}}, items...)
}

// buildAbsentPage is the page of a result that the selected candidate lacks because of reason, or
// that is pending.
func (s *state) buildAbsentPage(reason string) pane.Page {
	return pane.Page{
		Main:     chart.VStack{s.buildHeadline(), chart.Text{chart.Muted(format.SelectText(s.isComplete, reason, "Comparing…"))}},
		Bindings: s.bindCandidateCursor(),
	}
}

// formatProblemCount says how many of totalCount columns or pairs differ from the real data.
func formatProblemCount(problemCount, totalCount int, noun string) chart.Text {
	if problemCount == 0 {
		return chart.Text{chart.Accent("no problem in " + format.CountWithNoun(totalCount, noun))}
	}
	return chart.Text{chart.Accent("problems in " + format.Count(problemCount) + " of " + format.CountWithNoun(totalCount, noun))}
}

// measureNearCursor returns the width of the rows of list that can share a page with its cursor.
// Table.Width would format every row in each frame.
func measureNearCursor(list chart.Table) int {
	const maxDistance = 300
	start, getRow := max(0, *list.Cursor-maxDistance), list.Row
	list.RowCount = min(list.RowCount, *list.Cursor+maxDistance) - start
	list.Row = func(i int) []chart.Span { return getRow(start + i) }
	return list.Width()
}

// bindDetails binds key to toggle *isOpen, and esc to clear it.
func bindDetails(key, description string, isOpen *bool) pane.Binding {
	toggle := func() { *isOpen = !*isOpen }
	if *isOpen {
		return pane.BindKeys("esc", "back", map[string]func(){key: toggle, "esc": toggle})
	}
	return pane.BindKey(key, description, toggle)
}

// Pane is the Metrics pane.
type Pane struct {
	state
	session  *pane.Session
	executor *app.Executor

	tableView    tableView
	columnsView  columnsView
	pairsView    pairsView
	copiesView   copiesView
	evidenceView evidenceView
}

// New returns the pane.
func New(session *pane.Session) *Pane {
	p := &Pane{session: session}
	p.tableView = tableView{state: &p.state, selectedKey: metrics.Detection}
	p.columnsView.state = &p.state
	p.pairsView.state = &p.state
	p.copiesView.state = &p.state
	p.evidenceView.state = &p.state
	p.updateViews()
	return p
}

// Views implements pane.Pane.
func (p *Pane) Views() *pane.ViewList { return &p.views }

// updateViews lists every view until the result is complete, and then those that have content.
func (p *Pane) updateViews() {
	hasAny := func(hasResult func(metrics.Candidate) bool) bool {
		return !p.isComplete || slices.ContainsFunc(p.table.Candidates, hasResult)
	}
	views := []pane.View{&p.tableView}
	if hasAny(func(candidate metrics.Candidate) bool { return len(candidate.Columns) > 0 }) {
		views = append(views, &p.columnsView)
	}
	if hasAny(func(candidate metrics.Candidate) bool { return candidate.Pairs != nil }) {
		views = append(views, &p.pairsView)
	}
	if !p.isComplete || p.table.Row(metrics.CopyShare) != nil {
		views = append(views, &p.copiesView)
	}
	p.views.SetViews(append(views, &p.evidenceView)...)
}

// listCandidatePaths returns the marked paths, or else the discovered candidates, or else those
// of a demo. The holdout is never a candidate.
func (p *Pane) listCandidatePaths() []string {
	holdout := p.session.Settings().Holdout
	for _, paths := range [][]string{p.session.ListOtherMarkedPaths(), p.session.DiscoveredCandidates, app.FindDemoCandidates(p.session.Path())} {
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == holdout })
		if len(paths) > 0 {
			return paths
		}
	}
	return nil
}

// Sync implements pane.Pane.
func (p *Pane) Sync(executor *app.Executor) {
	p.executor = executor
	p.table = nil
	if paths := p.listCandidatePaths(); len(paths) > 0 {
		p.table = app.Compare(executor, p.session.Path(), paths, p.session.Settings())
	}
	p.isComplete = p.table != nil && executor.IsComplete()
	p.updateViews()
	if p.table == nil {
		return
	}
	p.order = report.ListCandidatesByRank(p.table)
	if row := p.table.Row(p.sortKey); row != nil {
		// A cell without a value has the score NaN, which compares lowest and so sorts last.
		slices.SortStableFunc(p.order, func(a, b int) int { return cmp.Compare(-row.RankScore(b), -row.RankScore(a)) })
	}
	p.position = pane.ClampIndex(p.position, len(p.order))
	p.views.Current().Sync(executor)
}

// Page implements pane.Pane.
func (p *Pane) Page() pane.Page {
	paths := p.listCandidatePaths()
	var page pane.Page
	switch {
	case len(paths) == 0:
		page = pane.NewMessagePage("No synthetic data to compare with " + p.session.Path() +
			". Press 1, mark each candidate with space and a holdout with t, then come back. To see an example, open demo:sine-const.")
	case p.table == nil:
		page = pane.NewPendingPage("Comparing", p.executor.Err())
	default:
		page = p.views.Current().Page()
		wholeResult := report.CompareContent(p.table)
		page.Content = cmp.Or(page.Content, wholeResult)
		page.Content.Document = wholeResult.Document
		page.Attachment = htmlreport.NewAttachment(p.table, false)
		page = page.WithStatus(p.executor)
	}
	otherModels := format.SelectText(p.session.Settings().Compare.Models == "", "Conv-LSTM", "KNN models")
	switchModels := p.session.BindOptionCycle("m", otherModels, option.Compare, "models")
	switchModels.IsHiddenFromFooter = p.views.CurrentIndex() > 0
	page.Bindings = append(page.Bindings, switchModels)
	page.Command = p.session.NewInvocation(option.Compare, paths...)
	return page
}

package knn

import (
	"slices"

	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// rankingView compares the open data set with the marked ones, or the arrays of its archive.
type rankingView struct {
	*state
	// ranking is nil until the candidates are loaded.
	ranking     *app.Ranking
	order       report.RankOrder
	selectedRow int
}

// hasCandidates reports whether the ranking view applies. input must not be nil.
func (s *state) hasCandidates() bool {
	return len(s.session.ListOtherMarkedPaths()) > 0 || s.input.HasCandidateArrays()
}

func (*rankingView) Name() string { return "ranking" }

func (*rankingView) Description() string {
	return "The open and the marked data sets, or the arrays of one archive, as alternative representations of the same rows. " +
		"All are scored on one split, each with the k that its training rows choose. A gap to the best is real (worse) if a paired test " +
		"rules out chance, and otherwise a tie. Enough is the fewest dimensions that score as well as any number, marked ◆ in the plot. " +
		"The effective rank counts the dimensions that the rows spread over. Overlap is the share of 10 nearest neighbours in common with the first candidate."
}

// newRankInvocation omits the settings that belong to one candidate, and a scoring without a paired test.
func (v *rankingView) newRankInvocation() option.Invocation {
	invocation := v.session.NewInvocation(option.Rank, v.session.ListOtherMarkedPaths()...)
	invocation.Settings = *v.getApplicableSettings()
	invocation.Settings.Search.K = 0
	if len(invocation.Paths) == 1 {
		invocation.Settings.Read.Array = ""
	} else {
		invocation.Settings.Test = ""
	}
	if invocation.Settings.Vote.Scoring == knn.ScoreAUC {
		invocation.Settings.Vote.Scoring = ""
	}
	return invocation
}

func (v *rankingView) Sync(executor *app.Executor) {
	invocation := v.newRankInvocation()
	if v.ranking = app.Rank(executor, invocation.Paths, &invocation.Settings); v.ranking != nil {
		v.selectedRow = pane.ClampIndex(v.selectedRow, len(v.ranking.Candidates))
		v.order.Column = pane.ClampIndex(v.order.Column, report.CountRankColumns(v.ranking))
	}
}

func (v *rankingView) Page() pane.Page {
	page := pane.NewPendingPage("Reading the candidates", v.executor.Err())
	invocation := v.newRankInvocation()
	if v.ranking != nil {
		page = v.buildPage().WithStatus(v.executor)
	}
	if v.ranking != nil && v.ranking.Labels == nil {
		for _, name := range invocation.Settings.ListLabelOptions() {
			_ = option.Lookup(option.Rank, string(name)).Set(&invocation.Settings, "") // "" is always valid
		}
	}
	page.Main, page.Command = append(page.Main, v.buildOmissionWarnings(&invocation.Settings)), invocation
	return page
}

// buildOmissionWarnings names the options of the other views that used does not have.
func (v *rankingView) buildOmissionWarnings(used *option.Settings) (warnings chart.Flow) {
	requested := v.getApplicableSettings()
	if used.Test != requested.Test {
		warnings = append(warnings, chart.Text{chart.Warn("--test does not apply to this ranking")})
	}
	if requested.Vote.Scoring == knn.ScoreAUC {
		warnings = append(warnings, chart.Text{chart.Warn("AUC has no paired test, so this ranking is by accuracy")})
	}
	return warnings
}

func (v *rankingView) buildPage() pane.Page {
	const maxUnscrolledRows = 8
	ranking := v.ranking
	indices := report.SortCandidates(ranking, v.order)
	selected := indices[v.selectedRow]
	table := report.SortedRankTable(ranking, v.order)
	table.Cursor = &v.selectedRow
	// The first curve is drawn over the others.
	plot := report.RankPlot(ranking, slices.Concat([]int{selected}, indices[:v.selectedRow], indices[v.selectedRow+1:]))
	evidence := v.buildEvidence(selected, plot)
	var body chart.Widget = chart.VStack{table, chart.Text{}, chart.Filler(evidence)}
	if len(indices) > maxUnscrolledRows {
		body = chart.VSplit{Top: table, Bottom: evidence}
	}
	page := pane.Page{
		Main:    chart.VStack{report.RankHeadline(ranking), chart.Text{}, body},
		Content: report.RankContent(ranking, indices, plot),
		Bindings: []pane.Binding{
			pane.BindVertical("candidate", pane.CursorMover(&v.selectedRow, len(indices))),
			pane.BindHorizontal("sort by", func(delta int) {
				v.order, v.selectedRow = report.RankOrder{Column: pane.ClampIndex(v.order.Column+delta, report.CountRankColumns(ranking))}, 0
			}),
			pane.BindKey("s", "reverse", func() { v.order.IsReversed, v.selectedRow = !v.order.IsReversed, 0 }),
			pane.BindKey("enter", "open", func() { v.openCandidate(ranking.Inputs[selected]) }),
		},
	}
	if ranking.Labels != nil && !v.isRegression() {
		page.Bindings = append(page.Bindings, v.session.BindOptionCycle("c", "scoring", option.Rank, "scoring"))
	}
	return page
}

// buildEvidence shows the details of the selected candidate and the legend, beside plot or above it.
func (v *rankingView) buildEvidence(selected int, plot chart.Plot) chart.Adaptive {
	const minSideBySideWidth, maxTextWidth = 110, 76
	details := chart.VStack{chart.Heading(v.ranking.Candidates[selected].Name), report.CandidateDetails(v.ranking, selected)}
	legend := chart.VStack{chart.Heading("Columns"), report.RankLegend(v.ranking)}
	notes := report.RankNotes(v.ranking)
	return func(width int) chart.Widget {
		text := chart.VStack{details, chart.Text{}, chart.Optional{Widget: notes}, chart.Optional{Widget: legend}}
		switch {
		case len(plot.Curves) == 0:
			return text
		case width >= minSideBySideWidth:
			return chart.HSplit{Left: plot, Right: text, RightWidth: min(maxTextWidth, width*2/5)}
		}
		return append(text, chart.Filler(plot))
	}
}

// openCandidate shows the curve of candidate. The data set that was open stays a candidate.
func (v *rankingView) openCandidate(candidate app.RankCandidate) {
	if previous := v.session.Path(); candidate.Path != previous {
		if !slices.Contains(v.session.MarkedPaths, previous) {
			v.session.MarkedPaths = append(v.session.MarkedPaths, previous)
		}
		v.session.SetPath(candidate.Path)
	}
	if candidate.Array != "" {
		v.session.Settings().Read.Array = candidate.Array
	}
	v.views.Select(curveViewName)
}

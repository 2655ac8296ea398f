package knn

import (
	"cmp"
	"image"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// syncSearch requests the neighbors of the scored rows, then those that suggest k, then the
// votes. The search depends on neither k nor the voting rule, so changing them is fast.
func (s *state) syncSearch(executor *app.Executor) {
	settings := s.getApplicableSettings()
	options := settings.KNNOptions()
	options.ShouldClampDims = true // the cursor of the Scree pane can exceed the rank of a fold
	options.K = 0
	options.NoSuggest = true
	search := app.SuggestK(executor, app.SearchNeighbors(executor, s.input, options))

	// A search with a larger MaxK replaces the displayed curve only once it has scored more rows
	// or is done.
	options.MaxK = 0
	subject := job.NewKey(s.input.Key, options, settings.Vote)
	displayed := s.curve.Update(subject, nil)
	if search != nil && (search.IsDone || displayed == nil || displayed.Result.ScoredRowCount() < search.ScoredRowCount()) {
		displayed = s.curve.Update(subject, app.ScoreCurve(executor, search, settings.Vote))
	}
	displayed = s.curve.Update(subject, app.PermuteCurve(executor, displayed, settings.Search.K, settings.Permutations))
	if outcome := s.outcome.Update(subject, app.ComputeOutcome(executor, displayed, settings.Search.K)); outcome != nil {
		classCount := len(outcome.Classes)
		s.confusionCell = image.Pt(pane.ClampIndex(s.confusionCell.X, classCount), pane.ClampIndex(s.confusionCell.Y, classCount))
	}
}

// buildCurvePage calls build if the curve is available, and adds the bindings and the exports
// of every view of the search.
func (s *state) buildCurvePage(build func(*app.Curve) pane.Page) pane.Page {
	page := s.buildPendingPage()
	if curve := s.curve.Value; s.input != nil && curve != nil {
		page = build(curve)
		if outcome := s.outcome.Value; outcome != nil {
			page.Attachment = report.PredictionsAttachment(curve.Result, outcome)
			page.Content.Document = report.KNNDocument(curve, outcome)
		}
		// In the classes view the horizontal keys move the cursor, so the footer shows these.
		changeK := pane.BindPlusMinus("k", s.changeK)
		changeK.IsHiddenFromFooter = s.views.Current().Name() != classesViewName
		page.Bindings = append(page.Bindings, changeK, pane.BindKey("s", "suggested k", func() { s.session.Settings().Search.K = 0 }))
		page = page.WithStatus(s.executor)
	}
	page.Command = s.newInvocation(option.KNN)
	if curve := s.curve.Value; curve != nil {
		search := &page.Command.Settings.Search
		search.Dims = min(search.Dims, curve.Result.Dims)
		search.K = min(search.K, curve.Result.LargestK)
	}
	return page
}

// getApplicableSettings returns the settings without those that remain from another data set
// and do not apply to this one. A command rejects them.
func (s *state) getApplicableSettings() *option.Settings {
	settings := *s.session.Settings()
	if s.input == nil {
		return &settings
	}
	if s.input.Kind != dataset.Graphs {
		settings.Adjacency = dataset.AdjacencyOptions{}
	}
	if s.isRegression() {
		settings.Vote.Ties, settings.Vote.Scoring = "", ""
	}
	return &settings
}

func (s *state) isRegression() bool {
	task := s.session.Settings().Search.Task
	return task == knn.Regress || task == "" && s.input.Labels.IsContinuous()
}

// newInvocation returns the command line that reproduces the result on the screen.
func (s *state) newInvocation(command option.Command) option.Invocation {
	invocation := s.session.NewInvocation(command)
	invocation.Settings = *s.getApplicableSettings()
	return invocation
}

// buildOutcomePage is buildCurvePage for a view that also needs the predictions.
func (s *state) buildOutcomePage(build func(*knn.Curve, *knn.Outcome) pane.Page) pane.Page {
	return s.buildCurvePage(func(curve *app.Curve) pane.Page {
		if s.outcome.Value == nil {
			return pane.NewPendingPage("Voting", nil)
		}
		return build(curve.Curve, s.outcome.Value)
	})
}

// changeK adds delta to k. Past the end of the curve it doubles MaxK, so that few key presses
// start a search.
func (s *state) changeK(delta int) {
	curve, search := s.curve.Value, &s.session.Settings().Search
	search.K = max(1, min(cmp.Or(search.K, curve.ResolveK(0))+delta, curve.Result.LargestK))
	if maxK := cmp.Or(search.MaxK, knn.DefaultMaxK); search.K > maxK {
		search.MaxK = min(max(2*maxK, search.K), curve.Result.LargestK)
	}
}

// bindScoring binds the keys that change the scoring and toggle the permutation test.
func (s *state) bindScoring() []pane.Binding {
	const permutationCount = 999
	settings := s.session.Settings()
	toggle := pane.BindKey("p", "permute", func() { settings.Permutations = permutationCount })
	if settings.Permutations > 0 {
		toggle = pane.BindKey("p", "no permutations", func() { settings.Permutations = 0 })
	}
	if s.isRegression() {
		return []pane.Binding{toggle}
	}
	return []pane.Binding{s.session.BindOptionCycle("c", "scoring", option.KNN, "scoring"), toggle}
}

func (s *state) bindK() pane.Binding { return pane.BindHorizontal("k", s.changeK) }

// showMistakesInCell selects the mistakes view and filters it by confusionCell.
func (s *state) showMistakesInCell() {
	s.isFilteredByCell = true
	s.mistakeIndex = 0
	s.views.Select(mistakesViewName)
	s.mistakesGroup.Select(mistakesViewName)
}

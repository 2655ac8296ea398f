// Package knn is the pane that tunes k and the number of dimensions, and shows the errors.
package knn

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/job"
	"elbow/tui/pane"
)

// state is shared by the views. search.go and sweep.go have its methods for each group of views.
type state struct {
	session  *pane.Session
	views    *pane.ViewList
	executor *app.Executor
	// input is nil while the data set is loading.
	input        *app.Input
	labelChooser pane.LabelChooser

	curve   job.StaleValue[*app.Curve]
	outcome job.StaleValue[*knn.Outcome]
	// confusionCell has the predicted class in X and the true class in Y.
	confusionCell image.Point
	// isFilteredByCell limits the list of mistakes to confusionCell.
	isFilteredByCell bool
	mistakeIndex     int
	// mistakesGroup is nil until the data set is loaded.
	mistakesGroup *pane.ViewGroup

	sweep job.StaleValue[*app.Sweep]
	// sweepCell has k-1 in X and an index of Grid.DimCounts in Y.
	sweepCell image.Point
	// isSweepCellSet reports that sweepCell was moved, by the user or to the suggestion.
	isSweepCellSet bool
}

// Pane is the KNN pane.
type Pane struct {
	*state
	curveView, classesView, fitView, dimensionsView pane.View

	rankingView pane.View
	// rankingGroup replaces settingsGroup if there are candidates. It has the same views after the ranking.
	settingsGroup, rankingGroup *pane.ViewGroup

	// inputKey identifies the data that the state and the views were created for.
	inputKey job.Key
	pins     pinList
}

// New returns the pane.
func New(session *pane.Session) *Pane {
	p := &Pane{state: &state{session: session, views: &pane.ViewList{}}}
	p.resetViews()
	p.views.SetViews(p.curveView)
	return p
}

// NewWithPins returns a new pane that keeps only the pinned curves of p.
func (p *Pane) NewWithPins() *Pane {
	next := New(p.session)
	next.pins = p.pins
	return next
}

func (p *Pane) resetViews() {
	*p.state = state{session: p.session, views: p.views}
	p.curveView = &curveView{state: p.state, pins: &p.pins}
	p.classesView = &classesView{state: p.state}
	p.fitView = &fitView{p.state}
	p.dimensionsView = nil
	p.rankingView = &rankingView{state: p.state}
	settings, predictions := &settingsView{state: p.state}, &predictionsView{state: p.state}
	p.settingsGroup = pane.NewViewGroup(settings.Name(), settings, predictions)
	p.rankingGroup = pane.NewViewGroup(p.rankingView.Name(), p.rankingView, settings, predictions)
}

// Views implements pane.Pane.
func (p *Pane) Views() *pane.ViewList { return p.views }

// Sync implements pane.Pane.
func (p *Pane) Sync(executor *app.Executor) {
	settings := p.session.Settings()
	if settings.Search.K > cmp.Or(settings.Search.MaxK, knn.DefaultMaxK) {
		settings.Search.MaxK = settings.Search.K
	}
	if key := job.NewKey(p.session.Path(), settings.LoadOptions(), settings.Test); key != p.inputKey {
		p.inputKey = key
		p.resetViews()
	}
	p.executor = executor
	// The ranking loads its own candidates, so the guesses about the open array do not apply to it.
	if p.input = app.LoadWithTest(executor.Detach(), p.session.Path(), settings); p.input == nil || !p.isRankingShown() {
		p.input = app.LoadWithTest(executor, p.session.Path(), settings)
	}
	if p.input != nil {
		p.views.SetViews(p.listViews()...)
		p.views.Current().Sync(executor)
	}
}

func (p *Pane) isRankingShown() bool {
	return p.views.Current() == p.rankingGroup && p.rankingGroup.Current() == p.rankingView
}

func (p *Pane) listViews() []pane.View {
	if p.dimensionsView == nil {
		p.dimensionsView = newDimensionsGroup(p.state)
	}
	if p.mistakesGroup == nil {
		p.mistakesGroup = newMistakesGroup(p.state)
	}
	views := []pane.View{p.curveView, p.classesView, p.mistakesGroup, p.dimensionsView}
	if p.isRegression() {
		views = []pane.View{p.curveView, p.fitView, p.mistakesGroup, p.dimensionsView}
	}
	if p.hasCandidates() {
		return slices.Insert(views, 1, pane.View(p.rankingGroup))
	}
	return slices.Insert(views, 1, pane.View(p.settingsGroup))
}

// Page implements pane.Pane.
func (p *Pane) Page() pane.Page { return p.views.Current().Page() }

// buildPendingPage returns the page of a view whose result is not available.
func (s *state) buildPendingPage() pane.Page {
	err := s.executor.Err()
	if s.input == nil {
		return pane.NewPendingPage("Reading "+s.session.Path(), err)
	}
	if _, isAmbiguous := errors.AsType[*knn.LabelChoiceError](err); isAmbiguous || errors.Is(err, knn.ErrNoLabels) {
		return s.labelChooser.Page(s.session, s.input.Dataset)
	}
	return pane.NewPendingPage("Searching", err)
}

// Package scree is the pane that shows the singular values and the number of dimensions.
package scree

import (
	"cmp"

	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// state is shared by the views. They run only while spectra is not empty.
type state struct {
	session *pane.Session
	views   *pane.ViewList
	// spectra has the results that are available so far.
	spectra []*app.Spectrum
	// focusIndex selects the spectrum of the cursor, the graph table and the map.
	focusIndex int
	// cursor is a dimension counted from 1, or 0 for the suggested one.
	cursor int
	// showsEachGraph is report.ScreePlotter.ShowsEachGraph.
	showsEachGraph bool
	recall         *recallView
}

func (s *state) getFocused() *app.Spectrum { return s.spectra[s.focusIndex] }

// getCursorDimension resolves cursor to a displayed dimension of the focused spectrum.
func (s *state) getCursorDimension() int {
	focused := s.getFocused()
	return 1 + pane.ClampIndex(cmp.Or(s.cursor, focused.SuggestedDims())-1, focused.DisplayedCount())
}

func (s *state) newPlotter() report.ScreePlotter {
	plotter := report.NewScreePlotter(s.session.Settings(), s.spectra)
	plotter.ShowsEachGraph = s.showsEachGraph
	return plotter
}

// buildUnusedOptionWarnings names the options of other views that would be expected to change the
// map and the recall, and do not.
func (s *state) buildUnusedOptionWarnings() (warnings chart.Flow) {
	settings := s.session.Settings()
	if settings.NoCenter && s.getFocused().Population == nil {
		warnings = append(warnings, chart.Text{chart.Warn("--no-center applies only to the spectrum")})
	}
	if settings.Search.Features != "" && s.getFocused().Population != nil {
		warnings = append(warnings, chart.Text{chart.Warn("--features applies only to KNN; these are adjacency matrices")})
	}
	return warnings
}

// Pane is the Scree pane.
type Pane struct {
	*state
	spectrum, graphs, pointMap, components pane.View

	// path is the data set that the state and the views were created for.
	path     string
	executor *app.Executor
	// refined keeps each refined spectrum on screen while its replacement is computed.
	refined map[job.Key]*app.Spectrum
}

// New returns the pane.
func New(session *pane.Session) *Pane {
	p := &Pane{state: &state{session: session, views: &pane.ViewList{}}}
	p.resetViews()
	p.views.SetViews(p.spectrum)
	return p
}

func (p *Pane) resetViews() {
	p.path = p.session.Path()
	p.state = &state{session: p.session, views: p.views}
	p.spectrum = newSpectrumGroup(p.state)
	p.recall = &recallView{state: p.state}
	p.graphs = &graphsView{state: p.state}
	p.pointMap = &mapView{state: p.state, focusedClass: chart.NoClass}
	p.components = &componentsView{state: p.state}
}

// Views implements pane.Pane.
func (p *Pane) Views() *pane.ViewList { return p.views }

// Sync implements pane.Pane.
func (p *Pane) Sync(executor *app.Executor) {
	if p.path != p.session.Path() {
		p.resetViews()
	}
	p.executor = executor
	p.syncSpectra()
	if len(p.spectra) == 0 {
		return
	}
	p.focusIndex = pane.ClampIndex(p.focusIndex, len(p.spectra))
	views := []pane.View{p.spectrum}
	if p.hasRecall() {
		views = append(views, p.recall)
	}
	if p.getFocused().Dataset != nil {
		views = append(views, p.pointMap)
	}
	if p.getFocused().Population != nil {
		views = append(views, p.graphs)
	}
	if p.getFocused().HasComponents() {
		views = append(views, p.components)
	}
	p.views.SetViews(views...)
	p.views.Current().Sync(executor)
}

// syncSpectra decomposes with the default number of elbows, so that changing that number does
// not repeat the decomposition. The slow estimates start once every spectrum is available.
func (p *Pane) syncSpectra() {
	command := p.newInvocation()
	decomposition := command.Settings
	decomposition.Elbows = 0
	p.spectra = app.ComputeSpectra(p.executor, command.Paths, &decomposition)

	refinement := command.Settings
	refinement.NoEstimates = refinement.NoEstimates || !p.executor.IsComplete()
	previous := p.refined
	p.refined = map[job.Key]*app.Spectrum{}
	for i, base := range p.spectra {
		p.spectra[i] = cmp.Or(app.RefineSpectrum(p.executor, base, &refinement), previous[base.Key], base)
		p.refined[base.Key] = p.spectra[i]
	}
}

func (p *Pane) newInvocation() option.Invocation {
	return p.session.NewInvocation(option.Scree, p.session.ListOtherMarkedPaths()...)
}

// Page implements pane.Pane.
func (p *Pane) Page() pane.Page {
	page := pane.NewPendingPage("Decomposing "+p.session.Path(), p.executor.Err())
	if len(p.spectra) > 0 {
		page = p.buildResultPage()
	}
	if page.Command.Command != 0 {
		return page // the view has a command of its own
	}
	page.Command = p.newInvocation()
	if len(p.spectra) > 0 && p.executor.Err() == nil {
		// Other panes and data sets share the settings, so an inapplicable flag is only a warning here.
		for _, problem := range app.FindInapplicableScreeFlags(p.spectra, p.session.Settings()) {
			page.Main = append(page.Main, chart.Text{chart.Warn(option.FormatDiagnostic(problem))})
			_ = option.Lookup(option.Scree, string(problem.Option)).Set(&page.Command.Settings, "") // "" is always valid
		}
	}
	return page
}

func (p *Pane) buildResultPage() pane.Page {
	page := p.views.Current().Page()
	if len(p.spectra) > 1 {
		page.Bindings = append(page.Bindings, pane.BindKey("d", "next data set", func() { p.focusIndex = (p.focusIndex + 1) % len(p.spectra) }))
	}
	if focused := p.getFocused(); focused.Dataset != nil && page.Command.Command == 0 {
		page.Attachment = report.ProjectionAttachment(focused, p.getCursorDimension(), export.NPY)
	}
	// If one of several paths fails, the spectra of the others can still be exported.
	if err := p.executor.Err(); err != nil {
		page.Main = append(page.Main, pane.ErrorMessage(err))
		return page
	}
	return page.WithStatus(p.executor)
}

// Package data is the pane that finds data sets and shows how each is read.
package data

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// state is shared by the views.
type state struct {
	session *pane.Session
	views   pane.ViewList
	// input is the open data set, or nil while it is loading.
	input   *app.Input
	loadErr error
	// isSavedResult reports that the open path has saved results instead of samples.
	isSavedResult bool
	// arrays lists the arrays of the open path, if it has several. It outlasts a failed load, so that
	// another array can be opened.
	arrays []dataset.ArrayInfo
}

// buildPendingPage returns the page of a view while input is nil.
func (s *state) buildPendingPage() pane.Page {
	if s.isSavedResult {
		return pane.NewMessagePage("These are saved results of elbow scree, without samples. Press 2 to see them.")
	}
	return pane.NewPendingPage("Reading "+s.session.Path(), s.loadErr)
}

// summarizeColumns returns the summaries of input and the export of elbow info, or nil for both
// while they are not available.
func (s *state) summarizeColumns(executor *app.Executor) ([]dataset.ColumnSummary, *export.Content) {
	summaries := app.SummarizeColumns(executor, s.input)
	healthReport := app.MeasureHealth(executor, s.input)
	if s.input == nil || !executor.IsComplete() {
		return nil, nil
	}
	return summaries, report.InfoContent(s.input.Dataset, summaries, healthReport)
}

// Pane is the Data pane.
type Pane struct {
	state
	browser *browserView
	// path is the data set that the views were created for.
	path string
	// initialDirectory is a directory from the command line until it has loaded as a data set.
	// If it fails to load and contains data sets, the browser lists those.
	initialDirectory string
}

// New returns the pane, whose browser scans directory.
func New(session *pane.Session, directory string) *Pane {
	p := &Pane{session: session}
	path := session.Path()
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		directory = filepath.Clean(path)
		p.initialDirectory = path
	}
	p.browser = &browserView{state: &p.state, list: newEntryList(directory, append([]string{path}, session.MarkedPaths...))}
	p.resetViews()
	if path != "" {
		p.views.Select(columnsViewName)
	}
	return p
}

func (p *Pane) resetViews() {
	p.path, p.arrays = p.session.Path(), nil
	p.views.SetViews(p.browser, &columnsView{state: &p.state}, &samplesView{state: &p.state})
}

// syncArrays adds the arrays view once the open path is known to have several arrays.
func (p *Pane) syncArrays() {
	if p.input != nil && p.input.LoadInfo.Arrays != nil {
		p.setArrays(p.input.LoadInfo.Arrays)
	} else if entry := p.browser.list.getSelected(); p.arrays == nil && entry != nil && entry.Path == p.path {
		p.setArrays(entry.Arrays)
	}
	if p.browser.requestsArrays {
		p.browser.requestsArrays = false
		p.views.Select(arraysViewName)
	}
}

func (p *Pane) setArrays(arrays []dataset.ArrayInfo) {
	if p.arrays == nil && arrays != nil {
		p.views.SetViews(slices.Insert(slices.Clone(p.views.All()), 1, pane.View(&arraysView{state: &p.state}))...)
	}
	p.arrays = arrays
}

// Views implements pane.Pane.
func (p *Pane) Views() *pane.ViewList { return &p.views }

func (p *Pane) isBrowsing() bool { return p.views.Current() == p.browser }

// GetOpenDataset returns the open data set, or nil if none is loaded.
func (p *Pane) GetOpenDataset() *dataset.Dataset { return getDataset(p.input) }

// GetSubject returns the path that the pane's options apply to, and its data set if it is loaded.
func (p *Pane) GetSubject() (path string, data *dataset.Dataset) {
	if entry := p.browser.list.getSelected(); entry != nil && p.isBrowsing() {
		return entry.Path, getDataset(p.browser.preview)
	}
	return p.session.Path(), p.GetOpenDataset()
}

func getDataset(input *app.Input) *dataset.Dataset {
	if input == nil {
		return nil
	}
	return input.Dataset
}

// OpenSelected opens the entry under the browser's cursor.
func (p *Pane) OpenSelected() { p.browser.openSelected() }

// Sync implements pane.Pane.
func (p *Pane) Sync(executor *app.Executor) {
	p.browser.syncList(executor)
	if p.session.Path() == "" && !p.isBrowsing() {
		p.OpenSelected()
	}
	p.syncInput(executor.Detach())
	if p.path != p.session.Path() {
		p.resetViews()
	}
	p.syncArrays()
	p.views.Current().Sync(executor)
}

func (p *Pane) syncInput(executor *app.Executor) {
	p.input, p.loadErr, p.isSavedResult = nil, nil, false
	path := p.session.Path()
	if path == "" {
		return
	}
	stored := app.LoadSavedSpectra(executor.Detach(), path)
	isInvalid := stored.Err != nil && !errors.Is(stored.Err, context.Canceled)
	p.isSavedResult = len(stored.Value) > 0 || isInvalid
	if p.isSavedResult {
		return
	}
	p.loadErr = stored.Err
	// Other panes load the data without the check for saved results, and the header needs it.
	if stored.Done || p.session.Tab != pane.Data {
		p.input = app.Load(executor, path, p.session.Settings())
		p.loadErr = executor.Err()
	}
	switch {
	case p.input != nil:
		p.initialDirectory = ""
	case p.loadErr != nil && path == p.initialDirectory && p.session.Tab == pane.Data && p.browser.list.hasOnlyOtherPaths(path):
		p.initialDirectory = ""
		p.session.SetPath("")
		p.browser.list.remove(path)
		p.views.Select(p.browser.Name())
	}
}

// Page implements pane.Pane.
func (p *Pane) Page() pane.Page {
	page := p.views.Current().Page()
	path, _ := p.GetSubject()
	page.Command = option.Invocation{Command: option.Info, Paths: []string{path}, Settings: p.session.CopySettings(path)}
	page.InitialOption = "label"
	return page
}

// Package pane defines the interfaces of the explorer's panes and views, and the session state
// that they share. Each subpackage is one pane, and none imports another.
package pane

import (
	"slices"

	"elbow/tui/app"
)

// Tab is the index of a pane.
type Tab int

// The panes, in display order.
const (
	Data Tab = iota
	Scree
	KNN
	Metrics
)

// Pane is one tab of the explorer. It lists its views and holds the state that they share.
type Pane interface {
	// Sync runs after every message. It requests the shared results, updates the list of
	// views, and calls Sync on the current view.
	Sync(*app.Executor)
	Views() *ViewList
	// Page returns the page of the current view, or a status page while there is no result.
	Page() Page
}

// View is one screen of a pane. It owns its cursors, its layout and its key bindings.
type View interface {
	// Name is the label of the view's tab, and is unique in its pane.
	Name() string
	// Description explains the view on the help screen.
	Description() string
	// Sync requests the results that only this view needs, and clamps its cursors to them.
	Sync(*app.Executor)
	// Page describes the screen. It changes no state, reads no file and runs no analysis.
	Page() Page
}

// ViewList has the views that apply to the open data set, and the current one.
type ViewList struct {
	views        []View
	currentIndex int
}

// SetViews replaces the list. The view with the name of the current one becomes current, or
// the first view if there is none.
func (l *ViewList) SetViews(views ...View) {
	currentName := ""
	if l.views != nil {
		currentName = l.Current().Name()
	}
	l.views = views
	l.Select(currentName)
}

// All returns the views in display order.
func (l *ViewList) All() []View { return l.views }

// Current returns the view on screen.
func (l *ViewList) Current() View { return l.views[l.currentIndex] }

// CurrentIndex returns the index of Current in All.
func (l *ViewList) CurrentIndex() int { return l.currentIndex }

// Select makes the view with that name current, or the first view if there is none.
func (l *ViewList) Select(name string) {
	l.currentIndex = max(0, slices.IndexFunc(l.views, func(view View) bool { return view.Name() == name }))
}

// Cycle selects the next view if delta is 1 and the previous one if it is -1, with wraparound.
func (l *ViewList) Cycle(delta int) {
	l.currentIndex = (l.currentIndex + delta + len(l.views)) % len(l.views)
}

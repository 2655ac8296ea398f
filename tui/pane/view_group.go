package pane

import (
	"slices"

	"elbow/tui/app"
)

// ViewGroup is one tab that shows one of several views of a result. The key t selects the next.
type ViewGroup struct {
	ViewList
	name string
}

// NewViewGroup returns a group whose tab is called name, and that shows the first of views.
func NewViewGroup(name string, views ...View) *ViewGroup {
	group := &ViewGroup{name: name}
	group.SetViews(views...)
	return group
}

// Name implements View.
func (g *ViewGroup) Name() string { return g.name }

// Description implements View.
func (g *ViewGroup) Description() string { return g.Current().Description() }

// Sync implements View.
func (g *ViewGroup) Sync(executor *app.Executor) { g.Current().Sync(executor) }

// Page implements View.
func (g *ViewGroup) Page() Page {
	// The footer omits the last bindings if it is short of space.
	const footerIndex = 1
	page := g.Current().Page()
	next := g.views[(g.currentIndex+1)%len(g.views)]
	page.Bindings = slices.Insert(page.Bindings, min(footerIndex, len(page.Bindings)), BindKey("t", next.Name(), func() { g.Cycle(1) }))
	return page
}

package tui

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"elbow/tui/chart"
	"elbow/tui/pane"
)

// buildActivePage returns the page of the dialog or of the current pane, with every binding
// that applies. If several bindings have the same key, the first one takes precedence.
func (m *Model) buildActivePage() pane.Page {
	page := m.getCurrentPane().Page()
	if m.dialog != nil {
		page = m.dialog.buildPage(page)
		page.Bindings = slices.Concat(m.listViewBindings(page), m.listGlobalBindings())
		return page
	}
	page.Bindings = slices.Concat(m.listViewBindings(page), m.listPaneBindings(page), m.listGlobalBindings())
	return page
}

// listViewBindings returns the bindings of page, after those that scroll its viewport.
func (m *Model) listViewBindings(page pane.Page) []pane.Binding {
	offset := page.ScrollOffset
	if offset == nil {
		return page.Bindings
	}
	scroll := pane.BindVertical("scroll", func(delta int) {
		maxOffset := m.drawFrame().MaxScrollOffset()
		*offset = pane.ClampIndex(min(*offset, maxOffset)+delta, maxOffset+1)
	})
	return append([]pane.Binding{scroll}, page.Bindings...)
}

// listPaneBindings returns the bindings that apply to every view, but not to dialogs.
func (m *Model) listPaneBindings(page pane.Page) []pane.Binding {
	var bindings []pane.Binding
	if _, isBusy := m.runner.Status(); isBusy {
		bindings = append(bindings, pane.BindKey("esc", "cancel", m.runner.Cancel).HideFromFooter())
	}
	if m.runner.HasStoppedJob() {
		bindings = append(bindings, pane.BindKey("r", "retry", m.runner.Retry))
	}
	views := m.getCurrentPane().Views()
	return append(bindings,
		pane.BindKeys("v V", "next, previous view", map[string]func(){"v": func() { views.Cycle(1) }, "V": func() { views.Cycle(-1) }}).HideFromFooter(),
		pane.BindKey("o", "options", func() { m.dialog = newOptionsDialog(m, page) }).HideFromFooter(),
		pane.BindKey("e", "export", func() { m.openExportDialog(page) }).HideFromFooter(),
		pane.BindKey("y", "copy the command", func() { m.copyCommand(page) }).HideFromFooter(),
		pane.BindKey("R", "read the files again", m.reload).HideFromFooter(),
		pane.BindKey("esc", "first view", func() { views.Select(views.All()[0].Name()) }).HideFromFooter(),
	)
}

// listGlobalBindings returns the bindings that also apply to dialogs.
func (m *Model) listGlobalBindings() []pane.Binding {
	tabActions := map[string]func(){
		"tab":       func() { m.selectTab(m.session.Tab + 1) },
		"shift+tab": func() { m.selectTab(m.session.Tab + pane.Tab(len(m.panes)) - 1) },
	}
	for i := range m.panes {
		tabActions[strconv.Itoa(i+1)] = func() { m.selectTab(pane.Tab(i)) }
	}
	return []pane.Binding{
		pane.BindKeys("1-4 tab", "panes", tabActions).HideFromFooter(),
		pane.BindKey("?", "help", func() { m.dialog = &helpDialog{model: m} }).HideFromFooter(),
		pane.BindKey("q", "quit", func() { m.queueCommand(tea.Quit) }).HideFromFooter(),
	}
}

// selectTab shows the pane at tab, modulo the number of panes.
func (m *Model) selectTab(tab pane.Tab) {
	m.session.Tab = tab % pane.Tab(len(m.panes))
	m.closeDialog()
}

func (m *Model) closeDialog() { m.dialog = nil }

// bindCloseDialog binds esc and alternativeKey to closeDialog.
func (m *Model) bindCloseDialog(alternativeKey string) pane.Binding {
	return pane.BindKeys("esc", "close", map[string]func(){"esc": m.closeDialog, alternativeKey: m.closeDialog})
}

// copyCommand also shows the command, because a terminal may ignore OSC 52.
func (m *Model) copyCommand(page pane.Page) {
	command := page.Command.String()
	m.queueCommand(tea.SetClipboard(command))
	m.notice = chart.Text{chart.Muted("copied: "), chart.Strong(command)}
}

package tui

import (
	"fmt"
	"slices"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"elbow/analysis/work"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/sample"
	"elbow/tui/theme"
)

const (
	minWidth, minHeight = 60, 18
	// horizontalMargin is the number of blank columns on each side of the screen.
	horizontalMargin = 1
	// minSidePanelWidth is the terminal width from which Page.Side is drawn.
	minSidePanelWidth = 118
	// maxCompactHeight is the terminal height up to which no blank row follows the header.
	maxCompactHeight = 24
	// progressDelay is the running time after which a job gets a progress bar.
	progressDelay = 80 * time.Millisecond
)

// View implements tea.Model.
func (m *Model) View() tea.View {
	var view tea.View
	err := work.RecoverFault(func() error {
		view.SetContent(m.drawFrame().String())
		return nil
	})
	if err != nil {
		screen := chart.NewCanvas(m.theme, m.width, m.height)
		pane.ErrorMessage(err).Draw(screen)
		view.SetContent(screen.String())
	}
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

// drawFrame draws the screen on a new canvas and changes no state. Update also calls it, for
// the click targets and the scroll limit that the canvas records.
func (m *Model) drawFrame() chart.Canvas {
	screen := chart.NewCanvas(m.theme, m.width, m.height)
	if m.width < minWidth || m.height < minHeight {
		chart.Text{chart.Plain(fmt.Sprintf("elbow needs a terminal of at least %d × %d. Enlarge it, or press q to quit.", minWidth, minHeight))}.Draw(screen)
		return screen
	}
	canvas := screen.Sub(horizontalMargin, 0, m.width-2*horizontalMargin, m.height)
	headerHeight, footerHeight := 1, 1
	if m.height > maxCompactHeight {
		headerHeight = 2
	}
	if m.notice != nil {
		footerHeight = min(m.notice.Extent(canvas.Width()).PreferredHeight, m.height/2)
	}
	viewTabsRow := m.height - footerHeight - 1
	page := m.buildActivePage()
	m.drawHeader(canvas.Row(0))
	pageHeight := viewTabsRow - headerHeight
	if m.decisionLine != nil && m.dialog == nil {
		pageHeight--
		m.drawDecisionLine(canvas.Row(viewTabsRow - 1))
	}
	m.layOutPage(page).Draw(canvas.Sub(0, headerHeight, canvas.Width(), pageHeight))
	m.drawViewTabs(canvas.Row(viewTabsRow))

	footer := canvas.Sub(0, viewTabsRow+1, canvas.Width(), footerHeight)
	switch {
	case m.session.Prompt != nil:
		m.promptEditor.draw(footer)
	case m.notice != nil:
		m.notice.Draw(footer)
	default:
		m.drawFooter(footer, page.Bindings)
	}
	return screen
}

func (m *Model) drawDecisionLine(canvas chart.Canvas) {
	hint := buildShortHelp(newHint("?", "why"))
	chart.HSplit{Left: chart.TruncatedText(m.decisionLine), Right: hint, RightWidth: hint.Width()}.Draw(canvas)
}

func (m *Model) hasSidePanel() bool { return m.width >= minSidePanelWidth }

func (m *Model) layOutPage(page pane.Page) chart.Widget {
	const minSideWidth, maxSideWidth = 45, 64
	sideWidth := max(minSideWidth, min(m.width*3/10, maxSideWidth))
	widthBesideSide := m.width - 2*horizontalMargin - sideWidth - chart.SplitGap
	isNarrow := !m.hasSidePanel() || widthBesideSide < page.MinMainWidth
	if page.NarrowMain != nil && isNarrow {
		return page.NarrowMain
	}
	if page.Side == nil || isNarrow {
		return page.Main
	}
	if page.MainWidth > 0 {
		sideWidth = max(sideWidth, m.width-page.MainWidth)
	}
	return chart.HSplit{Left: page.Main, Right: page.Side, RightWidth: sideWidth}
}

// drawTab draws name at x and returns the next column. The current tab has brackets, so that
// it is distinct without color.
func drawTab(canvas chart.Canvas, x int, name string, isCurrent bool, onClick func()) int {
	span := chart.Muted(" " + name + " ")
	if isCurrent {
		span = chart.Accent("[" + name + "]")
	}
	end := canvas.Put(x, 0, span.Text, span.Style)
	canvas.Sub(x, 0, end-x, 1).OnClick(onClick)
	return end
}

func (m *Model) drawHeader(canvas chart.Canvas) {
	const gap, minNameWidth = 2, 12
	x := canvas.Put(0, 0, "elbow ", theme.Strong)
	for i, name := range []string{"1 Data", "2 Scree", "3 KNN", "4 Metrics"} {
		x = drawTab(canvas, x, name, pane.Tab(i) == m.session.Tab, func() { m.selectTab(pane.Tab(i)) })
	}
	name, shape := m.session.Path(), ""
	if data := m.dataPane.GetOpenDataset(); data != nil {
		name, shape = data.Name, "  "+sample.FormatShape(data)
	}
	availableWidth := canvas.Width() - x - gap
	if min(chart.TextWidth(name), minNameWidth)+chart.TextWidth(shape) > availableWidth {
		shape = ""
	}
	title := chart.Text{chart.Strong(chart.TruncateMiddle(name, availableWidth-chart.TextWidth(shape))), chart.Muted(shape)}
	canvas.Write(canvas.Width()-title.Width(), 0, title)
}

// drawViewTabs scrolls the tabs to the left if the current one would not fit.
func (m *Model) drawViewTabs(canvas chart.Canvas) {
	canvas.Fill("─", theme.Muted)
	views := m.getCurrentPane().Views()
	currentEnd := 0
	for _, view := range views.All()[:views.CurrentIndex()+1] {
		currentEnd += chart.TextWidth(view.Name()) + len("[]")
	}
	x := min(0, canvas.Width()-currentEnd)
	for i, view := range views.All() {
		x = drawTab(canvas, x, view.Name(), i == views.CurrentIndex(), func() {
			views.Select(view.Name())
			m.closeDialog()
		})
	}
	if views.CurrentIndex() == len(views.All())-1 {
		canvas.Put(x, 0, " ", theme.Muted)
	}
}

// drawFooter lists as many of bindings as fit to the left of buildFooterStatus.
func (m *Model) drawFooter(canvas chart.Canvas, bindings []pane.Binding) {
	status := m.buildFooterStatus()
	statusX := canvas.Width() - status.Width()
	canvas.Write(statusX, 0, status)
	x := 0
	for _, binding := range bindings {
		if binding.IsHiddenFromFooter {
			continue
		}
		if entry := buildShortHelp(binding.Binding); x+entry.Width()+len(helpSeparator) <= statusX {
			x = canvas.Write(x, 0, entry) + len(helpSeparator)
		}
	}
}

// buildFooterStatus shows the progress of a slow job, or else the keys of every view.
func (m *Model) buildFooterStatus() chart.Text {
	if status, isBusy := m.runner.Status(); isBusy && status.Elapsed > progressDelay {
		return slices.Concat(
			buildShortHelp(newHint("esc", "cancel")), chart.Text{chart.Muted(helpSeparator)},
			chart.FormatProgress(status.Stage, status.Fraction), chart.Text{chart.Muted(" " + format.Fixed(status.Elapsed.Seconds(), 1) + " s")},
		)
	}
	if m.dialog != nil {
		return nil
	}
	hints := []key.Binding{newHint("v", "view"), newHint("o", "options")}
	if m.hasSidePanel() {
		hints = append(hints, newHint("e", "export"), newHint("y", "copy"), newHint("q", "quit"))
	}
	return buildShortHelp(append(hints, newHint("?", "help"))...)
}

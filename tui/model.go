// Package tui is the explorer: the root model with the tabs, the footer and the dialogs around
// four panes.
package tui

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/job"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/pane/data"
	"elbow/tui/pane/knn"
	"elbow/tui/pane/metrics"
	"elbow/tui/pane/scree"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// cacheBudgetBytes limits the memory of the data sets and results that are not on screen.
const cacheBudgetBytes = 1 << 30

// Model is the root model of the explorer.
type Model struct {
	ctx      context.Context
	session  *pane.Session
	runner   *job.Runner
	dataPane *data.Pane
	knnPane  *knn.Pane
	panes    []pane.Pane
	theme    *theme.Theme

	width, height int
	dialog        dialog
	promptEditor  promptEditor
	// executor has run the steps of the current pane in the last pass.
	executor *app.Executor
	// datasets are those that the result of the current pane depends on, and decisionLine is
	// their report.DecisionLine.
	datasets     []*dataset.Dataset
	decisionLine chart.Text
	// notice replaces the footer until the next key press.
	notice chart.Text
	// pendingCommands are returned from the current Update.
	pendingCommands []tea.Cmd
	pendingSaves    sync.WaitGroup
	// lastInputTime is the time of the last key or mouse event. Jobs read it.
	lastInputTime atomic.Pointer[time.Time]
}

// dialog replaces the page of the current pane.
type dialog interface {
	// buildPage returns the content and the bindings of the dialog, which may show part of underlying.
	buildPage(underlying pane.Page) pane.Page
}

// New opens paths[0] and marks the other paths. Jobs are canceled with ctx.
func New(ctx context.Context, paths []string, settings option.Settings, terminal theme.Terminal) *Model {
	session := pane.NewSession(paths, settings)
	m := &Model{ctx: ctx, session: session, dataPane: data.New(session, "."), knnPane: knn.New(session), theme: theme.New(terminal)}
	m.runner = job.NewRunner(work.WithInteractiveHint(ctx, m.hasRecentInput), cacheBudgetBytes)
	m.reload()
	return m
}

func (m *Model) hasRecentInput() bool {
	const idleTimeout = 3 * time.Second
	last := m.lastInputTime.Load()
	return last != nil && time.Since(*last) < idleTimeout
}

// reload discards every job and result, and the panes that may show one.
func (m *Model) reload() {
	m.runner.Reset()
	m.knnPane = m.knnPane.NewWithPins()
	m.panes = []pane.Pane{pane.Data: m.dataPane, pane.Scree: scree.New(m.session), pane.KNN: m.knnPane, pane.Metrics: metrics.New(m.session)}
}

// Init implements tea.Model. It queries the background color but does not wait for the reply.
func (m *Model) Init() tea.Cmd {
	if m.theme.Background == theme.Auto && m.theme.Has256Colors() {
		m.queueCommand(tea.RequestBackgroundColor)
	}
	return m.syncPanes(nil)
}

// Update implements tea.Model. If a mapped file fails while msg is handled, it reads the files again.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var command tea.Cmd
	err := work.RecoverFault(func() error {
		m.handleMessage(msg)
		command = m.syncPanes(msg)
		return nil
	})
	if err != nil {
		m.reload()
		m.notice = chart.Text{{Text: "Reading the files again: ", Style: theme.Error}, chart.Plain(err.Error())}
		command = m.syncPanes(msg)
	}
	return m, command
}

func (m *Model) handleMessage(msg tea.Msg) {
	switch msg.(type) {
	case tea.KeyMsg, tea.MouseMsg:
		m.lastInputTime.Store(new(time.Now()))
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.handleBackgroundColor(msg)
	case tea.KeyPressMsg:
		m.handleKeyPress(msg)
	case tea.PasteMsg:
		m.editPrompt(msg)
	case tea.MouseClickMsg:
		if msg.Button == tea.MouseLeft && m.session.Prompt == nil {
			m.drawFrame().Click(msg.X, msg.Y)
		}
	case tea.MouseWheelMsg:
		m.handleWheel(msg.Button)
	case saveResultMsg:
		m.handleSaveResult(msg)
	}
}

func (m *Model) queueCommand(command tea.Cmd) { m.pendingCommands = append(m.pendingCommands, command) }

// syncPanes lets the panes request their results after msg, and returns the commands to run.
func (m *Model) syncPanes(msg tea.Msg) tea.Cmd {
	m.promptEditor.setPrompt(m.session.Prompt)
	if m.session.Path() == "" && m.session.Tab != pane.Data {
		m.dataPane.OpenSelected()
	}
	current := m.getCurrentPane()
	executor := app.NewJobExecutor(m.runner)
	syncCurrent := func() { current.Sync(executor) }
	syncHidden := func() {
		for _, hidden := range m.panes {
			if hidden != current {
				hidden.Sync(app.NewJobExecutor(m.runner))
			}
		}
	}
	m.queueCommand(m.runner.Reconcile(msg, syncCurrent, syncHidden))
	m.executor, m.datasets = executor, executor.Datasets()
	m.decisionLine = report.DecisionLine(m.datasets)
	commands := m.pendingCommands
	m.pendingCommands = nil
	return tea.Batch(commands...)
}

func (m *Model) getCurrentPane() pane.Pane { return m.panes[m.session.Tab] }

// getSubject returns the path that the dialogs apply to, and its data set if it is loaded.
func (m *Model) getSubject() (path string, data *dataset.Dataset) {
	if m.session.Tab == pane.Data {
		return m.dataPane.GetSubject()
	}
	return m.session.Path(), m.dataPane.GetOpenDataset()
}

func (m *Model) handleBackgroundColor(msg tea.BackgroundColorMsg) {
	terminal := m.theme.Terminal
	if terminal.Background != theme.Auto {
		return
	}
	terminal.Background = theme.Light
	if msg.IsDark() {
		terminal.Background = theme.Dark
	}
	m.theme = theme.New(terminal)
}

func (m *Model) handleKeyPress(msg tea.KeyPressMsg) {
	m.notice = nil
	switch {
	case msg.String() == "ctrl+c":
		m.queueCommand(tea.Interrupt)
	case msg.String() == "ctrl+z":
		m.queueCommand(tea.Suspend)
	case m.session.Prompt != nil:
		m.editPrompt(msg)
	default:
		m.dispatchKey(msg)
	}
}

// dispatchKey runs the first binding that matches msg, and reports whether there is one.
func (m *Model) dispatchKey(msg tea.KeyPressMsg) bool {
	for _, binding := range m.buildActivePage().Bindings {
		if key.Matches(msg, binding.Binding) {
			binding.Actions[msg.String()]()
			return true
		}
	}
	return false
}

// handleWheel maps the wheel to the arrow keys. In a view without vertical bindings, the
// vertical wheel acts as the horizontal keys.
func (m *Model) handleWheel(button tea.MouseButton) {
	if m.session.Prompt != nil {
		return
	}
	wheelDelta := map[tea.MouseButton]int{tea.MouseWheelUp: 1, tea.MouseWheelDown: -1}[button]
	if onWheel := m.buildActivePage().OnWheel; onWheel != nil && wheelDelta != 0 {
		onWheel(wheelDelta)
		return
	}
	keyCodes := map[tea.MouseButton][]rune{
		tea.MouseWheelUp: {tea.KeyUp, tea.KeyLeft}, tea.MouseWheelDown: {tea.KeyDown, tea.KeyRight},
		tea.MouseWheelLeft: {tea.KeyLeft}, tea.MouseWheelRight: {tea.KeyRight},
	}
	for _, code := range keyCodes[button] {
		if m.dispatchKey(tea.KeyPressMsg{Code: code}) {
			return
		}
	}
}

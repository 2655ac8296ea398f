package tui_test

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/rogpeppe/go-internal/testscript"

	"elbow/tui"
	"elbow/tui/cli"
	"elbow/tui/option"
	"elbow/tui/pane"
	"elbow/tui/theme"
)

// timeout fails a test that would otherwise hang.
const timeout = 3 * time.Minute

// TestMain puts an elbow executable on the PATH, for the commands that the explorer copies.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"elbow": func() {
		os.Exit(cli.Run(context.Background(), "", os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// explorer replaces Bubble Tea's event loop, so that a test can wait until no job runs.
type explorer struct {
	*tui.Model
	t    *testing.T
	stop context.CancelFunc

	messages chan tea.Msg
	// pendingCount counts the commands whose message has not been received.
	pendingCount int
	clipboard    string
	// stages has the stage of every job that the current pane has waited for.
	stages map[string]bool
}

func openExplorer(t *testing.T, terminal theme.Terminal, settings option.Settings, paths ...string) *explorer {
	ctx, stop := context.WithCancel(t.Context())
	e := &explorer{Model: tui.New(ctx, paths, settings, terminal), t: t, stop: stop, messages: make(chan tea.Msg), stages: map[string]bool{}}
	t.Cleanup(e.close)
	e.startCommand(e.Init())
	e.resize(100, 30)
	return e
}

// openWithDefaults opens paths with default settings, and waits until they are read.
func openWithDefaults(t *testing.T, paths ...string) *explorer {
	e := openExplorer(t, theme.Terminal{}, option.Settings{}, paths...)
	e.waitUntilIdle()
	return e
}

func (e *explorer) close() {
	e.stop()
	for e.pendingCount > 0 {
		e.receiveMessage()
	}
}

func (e *explorer) startCommand(command tea.Cmd) {
	if command != nil {
		e.pendingCount++
		go func() { e.messages <- command() }()
	}
}

func (e *explorer) receiveMessage() tea.Msg {
	select {
	case msg := <-e.messages:
		e.pendingCount--
		return msg
	case <-time.After(timeout):
		panic("timeout waiting for a command; screen:\n" + e.renderScreen())
	}
}

func (e *explorer) send(msg tea.Msg) {
	_, command := e.Update(msg)
	e.stages[e.GetStage()] = true
	e.startCommand(command)
}

// deliverMessage waits for one command and delivers its message.
func (e *explorer) deliverMessage() {
	switch msg := e.receiveMessage().(type) {
	case nil:
	case tea.BatchMsg:
		for _, command := range msg {
			e.startCommand(command)
		}
	default:
		if reflect.TypeOf(msg) == reflect.TypeOf(tea.SetClipboard("")()) {
			e.clipboard = fmt.Sprint(msg)
		}
		e.send(msg)
	}
}

func (e *explorer) waitUntilIdle() {
	for e.pendingCount > 0 {
		e.deliverMessage()
	}
}

func (e *explorer) resize(width, height int) { e.send(tea.WindowSizeMsg{Width: width, Height: height}) }

func newKeyPress(name string) tea.KeyPressMsg {
	if rest, isShifted := strings.CutPrefix(name, "shift+"); isShifted {
		return tea.KeyPressMsg{Code: newKeyPress(rest).Code, Mod: tea.ModShift}
	}
	if rest, hasCtrl := strings.CutPrefix(name, "ctrl+"); hasCtrl {
		return tea.KeyPressMsg{Code: newKeyPress(rest).Code, Mod: tea.ModCtrl}
	}
	code, isSpecial := map[string]rune{
		"up": tea.KeyUp, "down": tea.KeyDown, "left": tea.KeyLeft, "right": tea.KeyRight, "enter": tea.KeyEnter,
		"esc": tea.KeyEscape, "tab": tea.KeyTab, "backspace": tea.KeyBackspace, "space": tea.KeySpace,
		"home": tea.KeyHome, "end": tea.KeyEnd, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown,
	}[name]
	if isSpecial {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

// pressKeys sends keys, named as Bubble Tea names them, and waits until idle after each.
func (e *explorer) pressKeys(names string) {
	for name := range strings.FieldsSeq(names) {
		e.send(newKeyPress(name))
		e.waitUntilIdle()
	}
}

// submitPrompt replaces the text of the open prompt and submits it.
func (e *explorer) submitPrompt(text string) {
	e.pressKeys("ctrl+u")
	e.send(tea.PasteMsg{Content: text})
	e.pressKeys("enter")
}

// setOption changes an option in the options dialog.
func (e *explorer) setOption(name, value string) {
	e.t.Helper()
	e.pressKeys("o home")
	for range option.ForCommand(option.Explorer) {
		if strings.Contains(e.renderScreen(), "--"+name+" ") {
			e.pressKeys("enter")
			e.submitPrompt(value)
			e.pressKeys("esc")
			return
		}
		e.pressKeys("down")
	}
	e.t.Fatalf("no option %s:\n%s", name, e.renderScreen())
}

// forEachView visits the views of the current pane, and ends on the one that it began on.
func (e *explorer) forEachView(visit func(name string)) {
	for range e.Views().All() {
		view := e.Views().Current()
		if group, isGroup := view.(*pane.ViewGroup); isGroup {
			for range group.All() {
				visit(group.Name() + ", " + group.Current().Name())
				e.pressKeys("t")
			}
		} else {
			visit(view.Name())
		}
		e.pressKeys("v")
	}
}

// selectView presses v until the view called name is current.
func (e *explorer) selectView(name string) {
	e.t.Helper()
	for range e.Views().All() {
		if e.Views().Current().Name() == name {
			return
		}
		e.pressKeys("v")
	}
	e.t.Fatalf("there is no view %q:\n%s", name, e.renderScreen())
}

func (e *explorer) renderScreen() string { return ansi.Strip(e.View().Content) }

// assertScreenContains checks that the screen contains each of texts, ignoring whitespace differences.
func (e *explorer) assertScreenContains(texts ...string) {
	e.t.Helper()
	screen := e.renderScreen()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(screen), " "), text) {
			e.t.Fatalf("the screen does not contain %q:\n%s", text, screen)
		}
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// formatCSV returns header and rowCount rows.
func formatCSV(header string, rowCount int, formatRow func(i int) string) string {
	lines := []string{header}
	for i := range rowCount {
		lines = append(lines, formatRow(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

// generateBlobsCSV returns a table of three overlapping classes.
func generateBlobsCSV(rowCount, shift int) string {
	return formatCSV("x,y,z,class", rowCount, func(i int) string {
		return fmt.Sprintf("%d.5,%d.25,%d,%c", (i*7+shift)%11+3*(i%3), (i*i+shift)%13, (i*5)%17, 'a'+i%3)
	})
}

// generateVisitsCSV returns 120 rows below a title line, with an id, a date, free text, missing
// cells and two columns that are named like labels.
func generateVisitsCSV() string {
	return formatCSV("Clinic export\nid,date,age,weight,site,comment,outcome,class", 120, func(i int) string {
		weight := fmt.Sprintf("%d.5", 50+i*7%31+10*(i%2))
		if i%17 == 3 {
			weight = ""
		}
		return fmt.Sprintf("%d,2024-%02d-%02d,%d,%s,%s,came back after %d days with no new symptoms,%s,%c",
			1000+i, 1+i%12, 1+i%28, 20+i*i%47, weight, []string{"north", "south", "north", "east", "north"}[i%5], i, []string{"well", "ill"}[i%2], 'a'+i%3)
	})
}

package tui_test

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/theme"
)

var seedCount = flag.Int("seeds", 1, "how many random sessions to run on each data set")

// writeEdgeCaseData writes files to the working directory, and returns their paths and some demos.
func writeEdgeCaseData(t *testing.T) []string {
	files := map[string]string{
		"plain.csv": generateBlobsCSV(40, 0),
		"数据 é\x1b[31m\a\n.csv": formatCSV("身長,\"a\x1b[2Jb\",👩‍👩‍👧,label", 30, func(i int) string {
			return fmt.Sprintf("%d,%d,%d,%s", i%7, i*i%5, i%4, []string{"猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫猫", "\"x\x1b]0;t\a\r\ny\"", "\u202e❤️e\u0301"}[i%3])
		}),
		"classes.csv":    formatCSV("a,b,label", 200, func(i int) string { return fmt.Sprintf("%d,%d,c%d", i/2+i%3, i%7, i/2) }),
		"one-row.csv":    "a,b,label\n1,2,x\n",
		"one-column.csv": formatCSV("a", 20, func(i int) string { return fmt.Sprint(i*i%7, ".5") }),
		"constant.csv":   formatCSV("a,b,label", 20, func(i int) string { return fmt.Sprintf("1,1,%c", 'x'+i%2) }),
		"extreme.csv":    formatCSV("a,b,c,label", 20, func(i int) string { return fmt.Sprintf("%de300,%de-300,,%c", i%5-2, i%3, 'x'+i%2) }),
		"regression.csv": formatCSV("a,b,target", 50, func(i int) string { return fmt.Sprintf("%d,%d,%g", i%9, i%4, float64(i%9)+float64(i)/37) }),
		"ragged.ts": formatCSV("@problemName ragged\n@univariate true\n@equalLength false\n@classLabel true a b\n@data", 16, func(i int) string {
			return fmt.Sprintf("%s%d:%c", strings.Repeat(fmt.Sprint(i%3, ",1,"), 1+i%5), i, 'a'+i%2)
		}),
		"sparse.libsvm":  formatCSV("1 300:2", 30, func(i int) string { return fmt.Sprintf("%d %d:1.5 %d:3", i%2, 1+i%7, 10+i*i%97) }),
		"visits.csv":     generateVisitsCSV(),
		"graph.edgelist": formatCSV("0 1", 30, func(i int) string { return fmt.Sprint(i%12, " ", 12+i*i%7) }),
		"broken.npy":     "\x93NUMPY\x01\x00\x76\x00{'descr': '<f8',",
		"saved.json":     string(runShell(t, "elbow scree demo:brains --max-rows 6 --json")),
	}
	for name, text := range files {
		writeFile(t, name, text)
	}
	return append(slices.Sorted(maps.Keys(files)), "demo:digits", "demo:brains", "demo:checkpoints", "demo:sine-const")
}

var sgrSequence = regexp.MustCompile("\x1b\\[[0-9;:]*m")

// randomUser sends random input that does not leave the working directory.
type randomUser struct {
	*explorer
	*rand.Rand
	width, height int
	ascii         bool
}

func pickRandom[T any](m *randomUser, choices ...T) T { return choices[m.IntN(len(choices))] }

// listKeys includes the keys that the page binds, so that new bindings are tested automatically.
func (m *randomUser) listKeys() []string {
	if m.HasDialog() {
		return strings.Fields("up down down down pgdown end left right right right enter enter backspace esc esc y n")
	}
	keys := strings.Fields("1 2 3 4 tab shift+tab v v v V o o e y ? esc r x 猫")
	for _, binding := range m.Page().Bindings {
		keys = append(keys, binding.Keys()...)
	}
	return slices.DeleteFunc(keys, func(name string) bool { return name == "backspace" && m.Views().CurrentIndex() == 0 }) // in the browser it scans the parent directory
}

func (m *randomUser) editPrompt(promptText string) {
	switch {
	case m.IntN(2) == 0:
		m.send(newKeyPress(pickRandom(m, "backspace", "left", "home", "ctrl+u", "ctrl+u")))
		m.send(tea.PasteMsg{Content: pickRandom(m, "", "0", "1", "2", "7", "-1", "0.5", "loo", "none", "a", "label", "plain.csv", "猫\x1b[H\n")})
	case m.IntN(4) > 0 && (promptText == "" || filepath.IsLocal(promptText) && promptText[0] != '~'):
		m.send(newKeyPress("enter"))
	default:
		m.send(newKeyPress("esc"))
	}
}

func (m *randomUser) sendRandomInput() {
	promptText, isPromptOpen := m.GetPromptText()
	action := m.IntN(20)
	switch {
	case action < 5 && m.pendingCount > 0:
		m.deliverMessage()
	case action == 5:
		m.width, m.height = pickRandom(m, 0, m.IntN(60), 60, 60, 80, 118, 60+m.IntN(191), 250), pickRandom(m, m.IntN(18), 18, 18, 24, 18+m.IntN(53), 70)
		m.resize(m.width, m.height)
	case action == 6:
		m.send(tea.MouseClickMsg{X: m.IntN(m.width + 2), Y: m.IntN(m.height + 2), Button: tea.MouseLeft})
	case action == 7:
		m.send(tea.MouseWheelMsg{Button: pickRandom(m, tea.MouseWheelUp, tea.MouseWheelDown, tea.MouseWheelLeft, tea.MouseWheelRight)})
	case isPromptOpen:
		m.editPrompt(promptText)
	default:
		m.send(newKeyPress(pickRandom(m, m.listKeys()...)))
	}
}

func (m *randomUser) checkScreen() {
	m.t.Helper()
	content := m.View().Content
	// SGR sequences are the only escape sequences that a frame may contain.
	if other := strings.Count(content, "\x1b") - len(sgrSequence.FindAllStringIndex(content, -1)); other > 0 {
		m.t.Fatalf("an escape sequence reached the screen:\n%q", content)
	}
	screen := ansi.Strip(content)
	lines := strings.Split(screen, "\n")
	fits := len(lines) <= max(1, m.height) && !slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidthWc(line) > m.width })
	switch {
	case !fits:
		m.t.Fatalf("the screen overflows %d × %d:\n%s", m.width, m.height, screen)
	case strings.ContainsFunc(screen, func(r rune) bool { return r != '\n' && unicode.IsControl(r) || m.ascii && r > unicode.MaxASCII }):
		m.t.Fatalf("the screen has a forbidden character:\n%q", screen)
	case strings.Contains(screen, "internal error") || strings.Contains(screen, "%!"):
		m.t.Fatalf("the screen shows an internal error for %s:\n%s", m.Page().Command, screen)
	}
}

// checkIdleState waits until idle and checks that the screen matches the copied command.
func (m *randomUser) checkIdleState() (compared bool) {
	m.waitUntilIdle()
	m.checkScreen()
	for _, isPromptOpen := m.GetPromptText(); isPromptOpen || m.HasDialog(); _, isPromptOpen = m.GetPromptText() {
		m.pressKeys("esc")
	}
	m.resize(160, 45)
	m.waitUntilIdle()
	if !strings.Contains(m.renderScreen(), "Cancelled") && !strings.Contains(m.renderScreen(), "Error") {
		compared = m.assertMatchesCommand()
	}
	m.resize(m.width, m.height)
	return compared
}

func newRandomUser(t *testing.T, seed uint64, paths ...string) *randomUser {
	m := &randomUser{Rand: rand.New(rand.NewPCG(seed, 0)), width: 100, height: 30}
	m.ascii = m.IntN(4) == 0
	var settings option.Settings
	settings.Compare.Epochs, settings.Compare.Repeats = 1, 1
	settings.Read.MaxRows = 200
	if strings.HasPrefix(paths[0], "demo:") {
		settings.Read.MaxRows = 16
	}
	profile := pickRandom(m, colorprofile.ASCII, colorprofile.ANSI, colorprofile.TrueColor)
	m.explorer = openExplorer(t, theme.Terminal{Profile: profile, ASCII: m.ascii}, settings, paths...)
	return m
}

func TestRandomInput(t *testing.T) {
	t.Chdir(t.TempDir())
	paths, rounds := writeEdgeCaseData(t), 4
	if testing.Short() {
		rounds = 1
	}
	goroutines, compared := runtime.NumGoroutine(), 0
	for seed := range *seedCount * len(paths) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			first := paths[seed%len(paths)]
			m := newRandomUser(t, uint64(seed), first, paths[seed*seed%len(paths)])
			for round := range rounds {
				m.send(newKeyPress(fmt.Sprint(1 + (seed+round)%4)))
				for range 60 {
					m.sendRandomInput()
					m.checkScreen()
				}
				if m.checkIdleState() {
					compared++
				}
			}
		})
	}
	if compared == 0 {
		t.Error("no session ended on a result")
	}
	for deadline := time.Now().Add(timeout); runtime.NumGoroutine() > goroutines; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			stacks := make([]byte, 1<<20)
			t.Fatalf("goroutines leaked:\n%s", stacks[:runtime.Stack(stacks, true)])
		}
	}
}

// Random input may miss a view, so this one visits them all.
func TestEveryViewOfEdgeCaseData(t *testing.T) {
	if testing.Short() {
		t.Skip("it has no concurrency that TestRandomInput lacks")
	}
	t.Chdir(t.TempDir())
	for seed, path := range writeEdgeCaseData(t) {
		t.Run(path, func(t *testing.T) {
			m := newRandomUser(t, uint64(seed), path, "./"+path)
			if strings.HasPrefix(path, "demo:") {
				m = newRandomUser(t, uint64(seed), path)
			}
			for _, tab := range []string{"1", "2", "3", "4"} {
				m.pressKeys(tab)
				m.forEachView(m.checkView)
			}
		})
	}
}

// checkView draws the view at both extremes of size, checks that drawing changes no state, and exports it in every format.
func (m *randomUser) checkView(name string) {
	for _, size := range [][2]int{{60, 18}, {250, 70}} {
		m.width, m.height = size[0], size[1]
		m.resize(m.width, m.height)
		m.waitUntilIdle()
		before := m.DumpState()
		m.checkScreen()
		if m.DumpState() != before {
			m.t.Errorf("drawing %s changed the state of the model", name)
		}
	}
	if content := m.Page().Content; content != nil {
		for _, format := range export.ViewFormats() {
			if err := content.Write(io.Discard, format); err != nil {
				m.t.Errorf("%s as %s: %v", name, format, err)
			}
		}
	}
}

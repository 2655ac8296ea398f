//go:build unix

package cli_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"golang.org/x/sys/unix"

	"elbow/analysis/reference"
)

// nonTerminatingArgs start a job that runs longer than any test.
var nonTerminatingArgs = strings.Fields("demo:sine-const --models convlstm --epochs 1000000")

func TestScreeKNNAndMetricsOnDemos(t *testing.T) {
	term := startExplorer(t)
	term.waitForText("demo:digits", "demo:wine")
	term.sendKeys(enter)
	term.waitForText("10 classes")
	term.sendKeys("2")
	term.waitForText("12, 36, 49")
	term.sendKeys("3")
	term.waitForText("suggested k = 5", "445 / 450")
	term.sendKeys(right + right)
	term.waitForText("k = 7 ")
	term.sendKeys("1" + "V" + down + down + down + enter + "4")
	term.waitForText("leak", "good", "unfaithful", "3.4641e-5")
	term.sendKeys("q")
	if status := term.waitForExit(); status != 0 {
		t.Errorf("status %d", status)
	}
}

func resolveDataPath(tb testing.TB, name string) string {
	return must(filepath.Abs(reference.DataPath(tb, name)))
}

func TestReferenceFiguresInTheExplorer(t *testing.T) {
	t.Run("kki2009", func(t *testing.T) {
		for triangle, elbows := range map[string]string{"both": "10, 30, 48", "upper": "9, 26, 40"} {
			term := startExplorer(t, resolveDataPath(t, "graphs/kki2009"), "--triangle", triangle)
			term.waitForText("42 found, 0 failed")
			term.sendKeys("2")
			term.waitForText(elbows)
		}
	})
	t.Run("mnist", func(t *testing.T) {
		term := startExplorer(t, resolveDataPath(t, "mnist"), "--k", "1")
		term.waitForText("60,000")
		term.sendKeys("3")
		term.waitForText("96.91%", "9,691 / 10,000")
		term.sendKeys(right + right)
		term.waitForText("97.17%", "9,717 / 10,000")
	})
	t.Run("tutorial", func(t *testing.T) {
		file := func(name string) string { return resolveDataPath(t, "series/tutorial/"+name+"_X.npy") }
		term := startExplorer(t, file("real"), file("synthetic"), "--holdout", file("holdout"))
		term.waitForText("real_X.npy")
		term.sendKeys("4")
		term.waitForText("6.4807e-5", "leak")
	})
}

func TestEveryExitRestoresTheTerminal(t *testing.T) {
	for name, exit := range map[string]struct {
		keys   string
		signal syscall.Signal
		status int
	}{
		"q": {keys: "q"}, "ctrl-c": {keys: ctrlC, status: 130},
		"SIGINT": {signal: syscall.SIGINT, status: 130}, "SIGTERM": {signal: syscall.SIGTERM, status: 143}, "SIGHUP": {signal: syscall.SIGHUP, status: 129},
	} {
		t.Run(name, func(t *testing.T) {
			resetIgnoredSignals(t)
			term := startExplorer(t, nonTerminatingArgs...)
			term.waitForText("sine-const")
			term.sendKeys("4")
			term.waitForText("cancel")
			if term.isScreenRestored() {
				t.Fatal("the explorer did not enter the alternate screen")
			}
			term.sendKeys(exit.keys)
			if exit.signal != 0 {
				term.sendSignal(exit.signal)
			}
			if status := term.waitForExit(); status != exit.status {
				t.Errorf("status %d, expected %d:\n%s", status, exit.status, term.getScreen())
			}
			term.waitUntil("the terminal restored", term.isRestored)
		})
	}
}

// resetIgnoredSignals gives child processes the default SIGINT and SIGHUP handling, even under nohup.
func resetIgnoredSignals(t *testing.T) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGHUP)
	t.Cleanup(func() { signal.Stop(caught) })
}

func (t *terminal) sendSignal(s syscall.Signal) {
	if err := t.command.Process.Signal(s); err != nil {
		t.tb.Fatal(err)
	}
}

func TestSignalStopsACommand(t *testing.T) {
	resetIgnoredSignals(t)
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		term := startExplorer(t, append([]string{"compare", "--out", "late.csv"}, nonTerminatingArgs...)...)
		term.waitForText("%")
		term.sendSignal(s)
		if term.waitForExit() != 128+int(s) {
			t.Errorf("%v: status %d", s, term.waitForExit())
		}
		if entries := must(os.ReadDir(term.command.Dir)); len(entries) > 0 {
			t.Errorf("%v left the files %v", s, entries)
		}
	}
}

// The system stops a process only under a shell with job control.
func TestSuspendAndContinue(t *testing.T) {
	requireProgram(t, "bash")
	term := startTerminal(t, exec.Command("bash", "-m", "-c", "elbow demo:wine; echo stopped by $(kill -l $?); read; fg; echo ended with $?; read"))
	term.waitForText("cultivar")
	term.sendKeys(ctrlZ)
	term.waitForText("stopped by TSTP")
	term.waitUntil("the terminal restored", term.isRestored)
	term.sendKeys(enter)
	term.waitForText("cultivar")
	term.sendKeys("3")
	term.waitForText("173 / 178")
	term.sendKeys("q")
	term.waitForText("ended with 0")
	term.waitUntil("the terminal restored", term.isRestored)
}

func TestHangupLeavesNoProcess(t *testing.T) {
	resetIgnoredSignals(t)
	// Without the signal, the explorer detects the hangup by EOF.
	for name, script := range map[string]string{"signal": `exec elbow "$@"`, "no signal": `trap "" HUP; exec elbow "$@"`} {
		t.Run(name, func(t *testing.T) {
			term := startTerminal(t, exec.Command("sh", append([]string{"-c", script, "sh"}, nonTerminatingArgs...)...))
			term.waitForText("sine-const")
			term.sendKeys("4")
			term.waitForText("cancel")
			if err := term.master.Close(); err != nil {
				t.Fatal(err)
			}
			term.waitForExit()
		})
	}
}

func TestKeysWorkWithDataOnStandardInput(t *testing.T) {
	command := exec.Command("elbow", "-")
	command.Stdin = strings.NewReader("x,y,label\n" + strings.Repeat("1,2,a\n8,9,b\n2,1,a\n9,7,b\n", 5))
	term := startTerminal(t, command)
	term.waitForText("20 × 2")
	term.sendKeys("3")
	term.waitForText("20 / 20")
	term.sendKeys("q")
	if status := term.waitForExit(); status != 0 {
		t.Errorf("status %d", status)
	}
	term.waitUntil("the terminal restored", term.isRestored)
}

func TestEnvironmentSelectsColorsAndGlyphs(t *testing.T) {
	color := regexp.MustCompile(`\x1b\[(\d*;)*(3[0-8]|4[0-8]|9[0-7])(;\d+)*m`)
	for env, expected := range map[string]struct{ color, unicode bool }{
		"NO_COLOR=": {true, true}, "NO_COLOR=1": {false, true}, "NO_COLOR=0": {false, true}, "NO_COLOR=please": {false, true}, "LANG=C": {true, false},
	} {
		for _, args := range []string{"demo:wine", "knn demo:wine"} {
			command := exec.Command("elbow", strings.Fields(args)...)
			command.Env = []string{env}
			term := startTerminal(t, command)
			term.waitUntil("a first page", func() bool { return strings.Contains(term.getOutput(), "cultivar") })
			term.sendKeys("3")
			term.waitUntil("a plot", func() bool { return strings.Contains(term.getOutput(), "accuracy") })
			output := term.getOutput()
			if color.MatchString(output) != expected.color || strings.ContainsFunc(output, func(r rune) bool { return r > unicode.MaxASCII }) != expected.unicode {
				t.Errorf("%s elbow %s: expected %+v, actual %.1000q", env, args, expected, output)
			}
		}
	}
}

func TestCursorMovesWriteFewBytes(t *testing.T) {
	const maxBytesPerMove, moveCount = 1500, 5
	term := startExplorer(t, "demo:digits")
	term.waitForText("digit")
	for _, view := range []struct{ name, keys, ready, move string }{
		{"spectrum", "2", "12, 36, 49", right}, {"curve", "3", "suggested k = 5", right}, {"classes", "vv", "predicted", down}, {"grid", "vv", "enough", right},
	} {
		term.sendKeys(view.keys)
		term.waitForText(view.ready)
		term.waitUntil("the end of all work", func() bool { term.waitForNoOutput(); return !term.containsText("cancel") })
		before := len(term.getOutput())
		for range moveCount {
			screen := term.getScreen()
			term.sendKeys(view.move)
			term.waitUntil("a move", func() bool { return term.getScreen() != screen })
		}
		// waitForNoOutput also checks that an idle screen writes nothing.
		if bytesPerMove := (term.waitForNoOutput() - before) / moveCount; bytesPerMove >= maxBytesPerMove {
			t.Errorf("%s: a move wrote %d bytes", view.name, bytesPerMove)
		}
	}
}

func TestCopyUsesOSC52(t *testing.T) {
	const command = "elbow knn demo:wine --k 4"
	term := startExplorer(t, "demo:wine", "--k", "4")
	term.waitForText("cultivar")
	term.sendKeys("3y")
	term.waitForText(command)
	term.waitUntil("OSC 52", func() bool {
		return strings.Contains(term.getOutput(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(command)))
	})
}

func TestResizeRedraws(t *testing.T) {
	term := startExplorer(t, "demo:wine")
	term.waitForText("cultivar")
	for _, step := range []struct {
		columns uint16
		text    string
	}{{40, "Enlarge"}, {80, "cultivar"}} {
		if err := unix.IoctlSetWinsize(int(term.fd), unix.TIOCSWINSZ, &unix.Winsize{Col: step.columns, Row: 40}); err != nil {
			t.Fatal(err)
		}
		term.waitForText(step.text)
	}
}

func TestQuickQuitOnSlowLinkLeavesNoReplies(t *testing.T) {
	t.Parallel()
	explorer := startTerminalWithReplies(t, exec.Command("elbow"), 700*time.Millisecond)
	explorer.waitForText("demo:wine")
	explorer.sendKeys("q")
	if status := explorer.waitForExit(); status != 0 {
		t.Errorf("exit status %d, expected 0", status)
	}
	explorer.waitUntil("the delayed replies", func() bool { return explorer.pendingReplies.Load() == 0 })
	explorer.waitForNoOutput()
	// A restored terminal echoes the escape character of an unread reply as ^[.
	if output := explorer.getOutput(); strings.Contains(output, "^[") || !explorer.isRestored() {
		t.Errorf("expected a restored terminal without an echoed reply, but the output ends in %q", output[max(0, len(output)-200):])
	}
}

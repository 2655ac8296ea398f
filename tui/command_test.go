package tui_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
)

// runShell runs a command line in bash and returns its standard output.
func runShell(t *testing.T, line string) []byte {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "bash", "-c", line)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", line, err, &stderr)
	}
	return out
}

// normalizeDocument removes the keys that depend on the suggested k, which the explorer computes
// even when k is set.
func normalizeDocument(t *testing.T, document []byte) []byte {
	t.Helper()
	var decoded map[string]any
	if err := json.Unmarshal(document, &decoded); err != nil {
		t.Fatalf("%v: %s", err, document)
	}
	if curve, ok := decoded["curve"].([]any); ok {
		delete(decoded, "suggested_k")
		delete(decoded, "notes")
		for _, point := range curve {
			delete(point.(map[string]any), "training")
		}
	}
	text, err := json.MarshalIndent(decoded, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return append(text, '\n')
}

// listHeadlineTexts returns the texts that the first view of a pane must show for document.
func listHeadlineTexts(t *testing.T, command option.Command, document []byte) (texts []string) {
	t.Helper()
	var d struct {
		K          int
		Correct    *int
		TestRows   int `json:"test_rows"`
		Datasets   []struct{ Elbows []int }
		Candidates []struct{ Verdict string }
	}
	if err := json.Unmarshal(document, &d); err != nil {
		t.Fatal(err)
	}
	if command == option.KNN {
		texts = append(texts, fmt.Sprintf("k = %d ", d.K))
	}
	if d.Correct != nil {
		texts = append(texts, format.Count(*d.Correct)+" / "+format.Count(d.TestRows))
	}
	if len(d.Datasets) == 1 {
		elbows := d.Datasets[0].Elbows
		texts = append(texts, strings.ReplaceAll(strings.Trim(fmt.Sprint(elbows[:min(3, len(elbows))]), "[]"), " ", ", "))
	}
	for _, candidate := range d.Candidates {
		texts = append(texts, candidate.Verdict)
	}
	return texts
}

// assertMatchesCommand runs the command that y copies, and compares its JSON with that of the page.
// It reports whether the page has a result.
func (e *explorer) assertMatchesCommand() bool {
	e.t.Helper()
	page := e.Page()
	if page.Content == nil || page.Content.Document == nil {
		return false
	}
	var shown bytes.Buffer
	if err := page.Content.Write(&shown, export.JSON); err != nil {
		e.t.Fatal(err)
	}
	isFirstView := e.Views().Current() == e.Views().All()[0]
	e.pressKeys("y")
	printed := runShell(e.t, e.clipboard+" --json")
	if changes := diff.Diff("explorer", normalizeDocument(e.t, shown.Bytes()), "command", normalizeDocument(e.t, printed)); changes != nil {
		e.t.Fatalf("%s disagrees with the explorer:\n%.2000s\n%s", e.clipboard, changes, e.renderScreen())
	}
	if isFirstView {
		e.assertScreenContains(listHeadlineTexts(e.t, page.Command.Command, printed)...)
	}
	return true
}

func TestCopiedCommandGivesTheSameNumbers(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not allow these file names")
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"it's a \"b\" $(touch ran) `touch ran` !*;#.csv", "-dash.csv", "tab\tline\nescape\x1b[31m\\ 数据.csv"} {
		writeFile(t, name, generateBlobsCSV(60, 0))
		writeFile(t, name+"2.csv", generateBlobsCSV(45, 4))
		e := openWithDefaults(t, name, name+"2.csv")
		e.pressKeys("3 right m w")
		e.setOption("cv", "4")
		e.setOption("ignore", "z")
		for _, keys := range []string{"1", "2", "3", "s", "V", "4"} {
			e.pressKeys(keys)
			if !e.assertMatchesCommand() {
				t.Fatalf("%q: no result after %s:\n%s", name, keys, e.renderScreen())
			}
		}
		if strings.ContainsAny(e.clipboard, "\t\n\x1b") {
			t.Errorf("pasting %q would type a control character", e.clipboard)
		}
	}
	runShell(t, "test ! -e ran")
}

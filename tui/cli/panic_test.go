//go:build unix

package cli_test

import (
	"encoding/json/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// buildWithPanics builds elbow with a panic at the start of the named method of each file.
func buildWithPanics(t *testing.T, methods map[string]string) string {
	directory, replace := t.TempDir(), map[string]string{}
	write := func(name string, content []byte) string {
		path := filepath.Join(directory, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	for file, method := range methods {
		methodStart := regexp.MustCompile(`\) ` + method + `\(.*\{\n`)
		source := must(os.ReadFile(file))
		if !methodStart.Match(source) {
			t.Fatalf("%s has no method %s", file, method)
		}
		replace[must(filepath.Abs(file))] = write(filepath.Base(file), methodStart.ReplaceAll(source, []byte(`${0}panic("injected");`)))
	}
	overlay := write("overlay.json", must(json.Marshal(map[string]any{"Replace": replace})))
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-overlay", overlay, "-o", directory, "elbow").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(directory, "elbow")
}

func TestAPanicRestoresTheTerminal(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a second binary")
	}
	program := buildWithPanics(t, map[string]string{"../bindings.go": "copyCommand", "../help_dialog.go": "buildPage", "../../analysis/spectrum/gram.go": "decompose"})
	startAndSendKeys := func(t *testing.T, keys string) *terminal {
		term := startTerminal(t, exec.Command(program, "demo:wine"))
		term.waitForText("178")
		term.sendKeys("3")
		term.waitForText("178", "k = ")
		term.sendKeys(keys)
		return term
	}
	for name, keys := range map[string]string{"at a key": "y", "while drawing": "?"} {
		t.Run(name, func(t *testing.T) {
			term := startAndSendKeys(t, keys)
			if status := term.waitForExit(); status != 1 {
				t.Errorf("status %d, expected 1:\n%s", status, term.getScreen())
			}
			term.waitUntil("the terminal restored", term.isRestored)
		})
	}
	t.Run("in a job", func(t *testing.T) {
		term := startAndSendKeys(t, "2")
		term.waitForText("injected")
		term.sendKeys("q")
		if term.waitForExit() != 0 {
			t.Errorf("the explorer failed after a panic in a job:\n%s", term.getScreen())
		}
		term.waitUntil("the terminal restored", term.isRestored)
	})
}

package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"elbow/tui/cli"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// TestMain builds the real binary and puts it first on the PATH.
func TestMain(m *testing.M) {
	directory, err := os.MkdirTemp("", "elbow-test")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(directory) }()
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", directory, "elbow").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	if err := os.Setenv("PATH", directory+string(filepath.ListSeparator)+os.Getenv("PATH")); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// runCommand executes a command line in this process. paths are separate, because they may contain spaces.
func runCommand(t *testing.T, line string, paths ...string) (status int, stdout, stderr string) {
	t.Helper()
	var stdoutBuffer, stderrBuffer bytes.Buffer
	status = cli.Run(t.Context(), "1.2.3", append(strings.Fields(line), paths...), strings.NewReader(""), &stdoutBuffer, &stderrBuffer)
	return status, stdoutBuffer.String(), stderrBuffer.String()
}

func mustRun(t *testing.T, line string, paths ...string) string {
	t.Helper()
	status, stdout, stderr := runCommand(t, line, paths...)
	if status != 0 {
		t.Fatalf("elbow %s %s: status %d: %s", line, paths, status, stderr)
	}
	return stdout
}

// document is decoded JSON.
type document struct {
	t    *testing.T
	root any
}

func decodeDocument(t *testing.T, text string) document {
	t.Helper()
	d := document{t: t}
	if err := json.Unmarshal([]byte(text), &d.root); err != nil {
		t.Fatalf("%v: %.200s", err, text)
	}
	return d
}

func runJSON(t *testing.T, line string, paths ...string) document {
	t.Helper()
	return decodeDocument(t, mustRun(t, line+" --json", paths...))
}

// get follows a path such as curve.0.k, which must exist. A * selects every item of a list.
func (d document) get(path string) any {
	d.t.Helper()
	if path == "" {
		return d.root
	}
	step, rest, _ := strings.Cut(path, ".")
	switch node := d.root.(type) {
	case map[string]any:
		if child, ok := node[step]; ok {
			return document{d.t, child}.get(rest)
		}
	case []any:
		if i, err := strconv.Atoi(step); err == nil && i < len(node) {
			return document{d.t, node[i]}.get(rest)
		}
		if step == "*" && len(node) > 0 {
			all := make([]any, len(node))
			for i, child := range node {
				all[i] = document{d.t, child}.get(rest)
			}
			return all
		}
	}
	d.t.Fatalf("no %s in %.300s", path, fmt.Sprint(d.root))
	return nil
}

// assertEqual compares the value at path with the JSON encoding of expected.
func (d document) assertEqual(path string, expected any) {
	d.t.Helper()
	if actual := d.get(path); !reflect.DeepEqual(actual, decodeDocument(d.t, string(must(json.Marshal(expected)))).root) {
		d.t.Errorf("%s = %v, expected %v", path, actual, expected)
	}
}

// requireProgram skips the test if program is missing, or fails it in CI.
func requireProgram(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
}

//go:build unix

package cli_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/reference"
)

const root = "../.."

// readShellBlocks returns the sh blocks of a Markdown file, with continued lines joined.
func readShellBlocks(t *testing.T, path string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, strings.ReplaceAll(match[1], "\\\n", ""))
	}
	return blocks
}

func runBash(t *testing.T, directory, script string) (output string, status int) {
	t.Helper()
	requireProgram(t, "bash")
	command := exec.CommandContext(t.Context(), "bash", "-e", "-o", "pipefail", "-c", script)
	command.Dir, command.Env = directory, append(os.Environ(), "HOME="+directory)
	out, _ := command.CombinedOutput() // the caller checks the exit status
	return string(out), command.ProcessState.ExitCode()
}

// collectExamples returns the command blocks of the manual and the help, by their source.
func collectExamples(t *testing.T) map[string][]string {
	blocks := map[string][]string{}
	pages, _ := fs.Glob(os.DirFS(root), "README.md") // the pattern is valid
	err := fs.WalkDir(os.DirFS(root), "docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		blocks[page] = readShellBlocks(t, page)
	}
	for _, command := range append([]string{""}, commandNames...) {
		_, block, found := strings.Cut(mustRun(t, command+" --help"), "Examples:\n")
		if !found {
			t.Errorf("elbow %s --help has no examples", command)
		}
		block, _, _ = strings.Cut(block, "\n\n")
		blocks[command+" --help"] = []string{block}
	}
	return blocks
}

// An example on the reader's own files cannot run, but its flags must still parse.
func TestExamplesRun(t *testing.T) {
	// A command ends at a comment, a pipe or a redirection.
	invocation := regexp.MustCompile(`(?m)^(?:[^#\n]*\| )?\s*(?:\$ )?elbow( [^#|>\n]*)`)
	for source, blocks := range collectExamples(t) {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			for _, block := range blocks {
				directory := t.TempDir()
				for _, match := range invocation.FindAllStringSubmatch(block, -1) {
					runExample(t, directory, strings.TrimSpace(match[1]), match[0], block)
				}
			}
		})
	}
}

func runExample(t *testing.T, directory, args, match, block string) {
	t.Helper()
	line := "elbow " + args
	// Output that a later line may read is kept, if it goes to the example's own directory.
	_, after, _ := strings.Cut(block, match)
	line += regexp.MustCompile(`^> ?[\w-]+\.\w+`).FindString(after)
	output, status := runBash(t, directory, line)
	isInputMissing := regexp.MustCompile(`no such file|does not exist|standard input|needs a terminal`).MatchString(output)
	if status != 0 && !isInputMissing {
		t.Errorf("%s: status %d: %s", line, status, output)
	}
}

func TestParallelRecipeEqualsOneRun(t *testing.T) {
	graphs, err := filepath.Abs(reference.DataPath(t, "graphs/hnu1"))
	if err != nil {
		t.Fatal(err)
	}
	requireProgram(t, "parallel")
	blocks := readShellBlocks(t, "docs/methods/scree.md")
	recipe := blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, "parallel ") })]
	directory := t.TempDir()
	if err := os.Symlink(graphs, filepath.Join(directory, "graphs")); err != nil {
		t.Fatal(err)
	}
	if output, status := runBash(t, directory, recipe); status != 0 || !strings.Contains(output, "11, 31, 48") {
		t.Fatalf("status %d: %s", status, output)
	}
	merged, single := runJSON(t, "scree", filepath.Join(directory, "results")), runJSON(t, "scree --no-estimates", graphs)
	for _, path := range []string{"elbows", "report.found", "report.failed", "dims_for_variance", "graphs.*.elbows", "graphs.*.nodes"} {
		merged.assertEqual("datasets.0."+path, single.get("datasets.0."+path))
	}
	merged.assertNear("datasets.0.values_at_elbows.0", single.get("datasets.0.values_at_elbows.0"), 1e-12)
}

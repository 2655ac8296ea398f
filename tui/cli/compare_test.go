package cli_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailOnSetsTheExitStatus(t *testing.T) {
	const command = "compare --max-rows 60 demo:sine-const "
	for _, tc := range []struct {
		name, args      string
		expectedStatus  int
		expectedMessage string
	}{
		{"no flag", "demo:sine-const/copy", 0, ""},
		{"better verdict", "demo:sine-const/fresh --fail-on inconclusive", 0, ""},
		{"next better verdict", "demo:sine-const/noise --fail-on leak", 0, ""},
		{"equal verdict", "demo:sine-const/noise --fail-on unfaithful", 3, "(unfaithful)"},
		{"worse verdict", "demo:sine-const/noise --fail-on distinguishable", 3, "(unfaithful)"},
		{"last of two candidates", "demo:sine-const/fresh demo:sine-const/copy --fail-on leak", 3, "copy (leak)"},
		{"undetermined verdict", "demo:sine-const/copy --only ks --fail-on leak", 2, "--fail-on leak cannot be checked: --only leaves out"},
		{"undetermined verdict at the threshold", "demo:sine-const/copy --only ks --fail-on inconclusive", 3, "(inconclusive)"},
		{"unknown verdict", "--fail-on bad", 2, "--fail-on"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			status, _, stderr := runCommand(t, command+tc.args)
			if status != tc.expectedStatus || !strings.Contains(stderr, tc.expectedMessage) {
				t.Errorf("status %d and %q, expected %d and %q", status, stderr, tc.expectedStatus, tc.expectedMessage)
			}
		})
	}
}

func TestFailOnCompletesTheOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "result.json")
	status, stdout, _ := runCommand(t, "compare demo:sine-const --max-rows 60 --fail-on leak --json --out", path)
	if status != 3 {
		t.Errorf("status %d, expected 3", status)
	}
	decodeDocument(t, stdout).assertEqual("candidates.*.rank", []int{3, 1, 2})
	if saved := string(must(os.ReadFile(path))); saved != stdout {
		t.Errorf("the saved file differs from standard output: %.200s", saved)
	}
}

func TestGenOffsetMakesANearCopy(t *testing.T) {
	directory := t.TempDir()
	realPath, copyPath := filepath.Join(directory, "real.npz"), filepath.Join(directory, "copy.npz")
	mustRun(t, "gen sine-const --rows 10 --out", realPath)
	mustRun(t, "gen sine-const --rows 10 --offset 1e-5 --out", copyPath)
	d := runJSON(t, "compare", realPath, copyPath)
	// Each of the 42 statistics of the tutorial's distance moves by the offset.
	d.assertNear("candidates.0.metrics.distance", 1e-5*math.Sqrt(42), 1e-9)
	d.assertEqual("candidates.0.verdict", "leak")
	d.assertEqual("candidates.0.copies.*.real_row", d.get("candidates.0.copies.*.row"))
	if status, _, stderr := runCommand(t, "gen sine-const --offset NaN --force --out", copyPath); status != 2 || !strings.Contains(stderr, "--offset") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

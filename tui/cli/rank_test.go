package cli_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestRankOrdersCheckpoints(t *testing.T) {
	ranking := runJSON(t, "rank demo:checkpoints")
	ranking.assertEqual("best", "epoch10")
	ranking.assertEqual("candidates.*.name", []string{"step1", "epoch1", "epoch10", "diverged"})
	ranking.assertEqual("candidates.*.rank", []int{3, 2, 1, 4})
	ranking.assertEqual("candidates.*.health.collapsed", []bool{false, false, false, true})
	ranking.assertEqual("candidates.2.p_value", nil)
	ranking.assertEqual("candidates.2.accuracy", runJSON(t, "knn demo:checkpoints").get("accuracy"))
	ranking.assertEqual("candidates.1.enough_dims", runJSON(t, "sweep demo:checkpoints --array epoch1").get("suggested.dims"))

	unlabeled := runJSON(t, "rank demo:checkpoints --label none")
	unlabeled.assertEqual("candidates.0.accuracy", nil)
	unlabeled.assertEqual("candidates.*.neighbor_overlap", ranking.get("candidates.*.neighbor_overlap"))
	if status, _, stderr := runCommand(t, "rank demo:checkpoints --label none --k 3"); status != 2 || !strings.Contains(stderr, "--k needs labels") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestCollapseIsReported(t *testing.T) {
	for _, command := range []string{"info", "scree --no-estimates"} {
		if text := mustRun(t, command+" demo:checkpoints --array diverged"); !strings.Contains(text, "collapsed: 63 of 64 columns are constant") {
			t.Errorf("%s prints no collapse:\n%s", command, text)
		}
	}
	info := runJSON(t, "info demo:checkpoints --array diverged")
	info.assertEqual("health.duplicate_rows", 581)
	runJSON(t, "info demo:wine").assertEqual("health.collapsed", false)
}

func TestRankTakesTheLabelFromOneFile(t *testing.T) {
	t.Chdir(t.TempDir())
	labeled, unlabeled := "a,b,kind\n", "c,d\n"
	for row := range 30 {
		labeled += fmt.Sprintf("%d.5,%d.25,%c\n", row*7%11, row*5%13, 'x'+row%2)
		unlabeled += fmt.Sprintf("%d.%d,%d.5\n", 9*(row%2), row*7%10, row%3)
	}
	for name, text := range map[string]string{"labeled.csv": labeled, "unlabeled.csv": unlabeled, "short.csv": "c,d\n1.5,2\n3.5,4\n2.5,9\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	runJSON(t, "rank labeled.csv unlabeled.csv --label kind").assertEqual("best", "unlabeled.csv")
	if status, _, stderr := runCommand(t, "rank labeled.csv short.csv"); status != 1 || !strings.Contains(stderr, "has 30 rows, but short.csv has 3") {
		t.Errorf("status %d: %s", status, stderr)
	}
}

// writeTwoEmbeddings writes a JSON Lines file in which the column near predicts the label, far does
// not, and twin equals far.
func writeTwoEmbeddings(t *testing.T, path string, firstRow, rowCount int) {
	t.Helper()
	var text strings.Builder
	for row := firstRow; row < firstRow+rowCount; row++ {
		class, noise := min(row%5, 1), float64(row*row%211)/211
		fmt.Fprintf(&text, `{"near":[%g,%d.5],"far":[%g,%d.5],"twin":[%[3]g,%[4]d.5],"label":"class%d"}`+"\n",
			noise, 1000*class+row, noise, row, class)
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRankObeysScoringAndTest(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTwoEmbeddings(t, "first.jsonl", 0, 120)
	writeTwoEmbeddings(t, "second.jsonl", 120, 60)
	const flags = " --test second.jsonl --scoring balanced"
	ranking := runJSON(t, "rank first.jsonl"+flags)
	ranking.assertEqual("best", "near")
	ranking.assertEqual("scoring", "balanced")
	ranking.assertEqual("test_rows", 60)
	ranking.assertEqual("candidates.1.score", runJSON(t, "knn first.jsonl --array far"+flags).get("score"))
	ranking.assertEqual("candidates.*.above_chance", []bool{true, false, false})
	for command, flag := range map[string]string{"rank first.jsonl first.jsonl" + flags: "--test", "rank first.jsonl --scoring auc": "--scoring"} {
		if status, _, stderr := runCommand(t, command); status == 0 || !strings.Contains(stderr, flag) {
			t.Errorf("%s: status %d, expected an error that names %s: %s", command, status, flag, stderr)
		}
	}
}

func TestRankStatesEqualScoresAndChance(t *testing.T) {
	t.Chdir(t.TempDir())
	writeTwoEmbeddings(t, "first.jsonl", 0, 120)
	text := mustRun(t, "rank first.jsonl first.jsonl --array far")
	assertHasPhrase(t, text, ", the same as first.jsonl.")
	assertHasPhrase(t, text, "better than chance (80.00%)")
}

func TestRankOmitsAnUnreadableArray(t *testing.T) {
	t.Chdir(t.TempDir())
	const rowCount = 20
	generateArray := func(name string, columnCount int, factor float64) loaders.NamedArray {
		values := make([]float64, rowCount*columnCount)
		for i := range values {
			values[i] = factor * float64(1+i*i%37)
		}
		return loaders.NewMatrixArray(name, dataset.NewMatrix(rowCount, columnCount, values))
	}
	var archive bytes.Buffer
	if err := loaders.WriteArrays(&archive, []loaders.NamedArray{generateArray("early", 9, 0.5), generateArray("diverged", 8, math.NaN())}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("run.npz", archive.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	assertHasPhrase(t, mustRun(t, "rank run.npz"), "diverged is no candidate: run.npz: every cell is missing")
}

func TestRankTakesALabelFileAmongThePaths(t *testing.T) {
	t.Chdir(t.TempDir())
	texts := map[string]string{"labels.csv": "label\n", "noise.csv": "a,b\n", "separated.csv": "a,b\n"}
	for row := range 30 {
		texts["labels.csv"] += fmt.Sprintf("%c\n", 'x'+row%2)
		texts["noise.csv"] += fmt.Sprintf("%d.5,%d.25\n", row*7%11, row*5%13)
		texts["separated.csv"] += fmt.Sprintf("%d.%d,%d.5\n", 9*(row%2), row*7%10, row%3)
	}
	for name, text := range texts {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ranking := runJSON(t, "rank ./labels.csv noise.csv separated.csv")
	ranking.assertEqual("candidates.*.name", []string{"noise.csv", "separated.csv"})
	ranking.assertEqual("candidates.1.accuracy", 1)
}

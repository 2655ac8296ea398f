package cli_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/reference"
)

// writeRareClass writes 800 rows. One in ten is sick, and half of those look like the others.
func writeRareClass(t *testing.T) string {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	return writeRows(t, "a,b,label", 800, func(row int) string {
		label, shift := "healthy", 0.0
		if row%10 == 0 {
			label, shift = "sick", float64(row/10%2*8)
		}
		return fmt.Sprintf("%.4f,%.4f,%s", random.NormFloat64()+shift, random.NormFloat64(), label)
	})
}

// assertHeadlineContains checks the first line of a command's output.
func assertHeadlineContains(t *testing.T, line, path, expected string) {
	t.Helper()
	if headline, _, _ := strings.Cut(mustRun(t, line, path), "\n"); !strings.Contains(headline, expected) {
		t.Errorf("%s: the headline is %q, expected %q in it", line, headline, expected)
	}
}

func TestScoringKeepsTheMeaningOfAccuracy(t *testing.T) {
	path := writeRareClass(t)
	accuracy := runJSON(t, "knn --k 3", path)
	accuracy.assertEqual("scoring", "accuracy")
	accuracy.assertEqual("score", accuracy.get("accuracy"))
	for scoring, key := range map[string]string{"balanced": "balanced_accuracy", "f1": "macro_f1"} {
		scored := runJSON(t, "knn --k 3 --scoring "+scoring, path)
		scored.assertEqual("scoring", scoring)
		scored.assertEqual("score", accuracy.get(key))
		scored.assertEqual("curve.2.score", accuracy.get(key))
		scored.assertEqual("accuracy", accuracy.get("accuracy"))
		scored.assertEqual("interval.0", accuracy.get("interval.0"))
		scored.assertEqual("chance", 0.5)
	}
	assertHeadlineContains(t, "knn --scoring auc", path, "AUC ")
	assertHeadlineContains(t, "sweep --scoring balanced", path, "balanced accuracy ")
}

func TestHeadlineNamesAMissedClass(t *testing.T) {
	assertHeadlineContains(t, "knn", writeRareClass(t), "% of class sick")
	if output := mustRun(t, "knn demo:wine"); strings.Contains(output, "misses") {
		t.Errorf("a missed class is reported for demo:wine:\n%s", output)
	}
}

func TestChanceIsReported(t *testing.T) {
	noisePath := writeRows(t, "a,b,label", 240, func(row int) string { return formatNoise(row) + "," + strconv.Itoa(row%2) })
	for _, command := range []string{"knn", "sweep"} {
		assertHeadlineContains(t, command, noisePath, "better than chance (50.00%)")
		noise := runJSON(t, command, noisePath)
		noise.assertEqual("above_chance", false)
		noise.assertEqual("p_value", nil)
		runJSON(t, command+" --permutations 99", noisePath).assertEqual("above_chance", false)

		signal := runJSON(t, command+" demo:wine --cv 4 --permutations 99")
		signal.assertEqual("above_chance", true)
		signal.assertEqual("p_value", 0.01)
		if equivalentK := signal.get("equivalent_k").([]any); len(equivalentK) < 2 {
			t.Errorf("%s: equivalent_k = %v, expected several values", command, equivalentK)
		}
	}
	runJSON(t, "knn demo:wine --k 40 --permutations 19").assertEqual("p_value", 0.05)
	runJSON(t, "knn demo:wine --label alcohol").assertEqual("above_chance", true)
}

func TestReferenceHeadlines(t *testing.T) {
	assertHeadlineContains(t, "knn", reference.DataPath(t, "wild/mammography.csv"), "misses 48% of class 1 (31 of 65)")
	assertHeadlineContains(t, "sweep --label sex", reference.DataPath(t, "graphs/kki2009"), "No better than chance (52.38%)")
}

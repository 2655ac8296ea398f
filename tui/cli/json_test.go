package cli_test

import (
	"errors"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"elbow/tui/cli"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "../../testdata/scripts", RequireExplicitExec: true})
}

// Scripts rely on these keys, so none may be removed or renamed.
func TestJSONKeys(t *testing.T) {
	const spectrum = `name decisions singular_values elbows values_at_elbows
		dims_for_variance.80 dims_for_variance.90 dims_for_variance.95 dims_for_variance.99
		estimates.gavish_donoho estimates.participation_ratio estimates.effective_rank estimates.twonn estimates.mle`
	const metrics = `distance consistency downstream_gain train_on_synthetic svm_precision svm_outlier_share attack_auc
		copy_share dcr_share mmd2 detection precision recall density coverage ks wasserstein acf_gap spectral_entropy label_entropy`
	const sweep = "decisions test_rows elbows suggested.dims suggested.k cells.*.dims cells.*.k cells.*.correct cells.*.accuracy"
	for line, keys := range map[string]map[string]string{
		"info demo:wine":  {"": "kind rows features classes test_rows label group ignored notes decisions columns"},
		"scree demo:wine": {"": "decisions", "datasets.*.": spectrum},
		"scree demo:brains --max-rows 12": {
			"datasets.*.":          spectrum,
			"datasets.*.report.":   "found failed wrong_size too_small remaining",
			"datasets.*.graphs.*.": "file nodes isolated median_similarity edges max_degree density singular_values elbows",
		},
		"knn demo:wine":                         {"": "train_rows test_rows k correct accuracy interval labels confusion decisions", "curve.*.": "k correct accuracy"},
		"audit demo:wine":                       {"": "duplicates outliers decisions probably_wrong discriminability", "label_issues.*.": "row name label suggested score"},
		"sweep demo:wine --cv 3":                {"": sweep},
		"sweep demo:brains --max-rows 12":       {"": sweep + " ladder.*.features"},
		"compare demo:sine-const --max-rows 30": {"": "decisions", "baseline.": metrics, "candidates.*.": "name skipped verdict decisions", "candidates.1.metrics.": metrics},
	} {
		t.Run(line, func(t *testing.T) {
			d := runJSON(t, line)
			d.assertEqual("format", 1)
			for prefix, names := range keys {
				for name := range strings.FieldsSeq(names) {
					d.get(prefix + name)
				}
			}
		})
	}
}

func TestKNNFiguresAgreeWithEachOther(t *testing.T) {
	d := runJSON(t, "knn demo:wine --k 4 --max-k 6")
	d.assertEqual("curve.*.k", []int{1, 2, 3, 4, 5, 6})
	d.assertEqual("curve.3.correct", d.get("correct"))
	var correctCount, totalCount float64
	for truth, row := range d.get("confusion").([]any) {
		correctCount += row.([]any)[truth].(float64)
		for _, count := range row.([]any) {
			totalCount += count.(float64)
		}
	}
	d.assertEqual("correct", correctCount)
	d.assertEqual("test_rows", totalCount)
	if accuracy := d.get("accuracy").(float64); math.Abs(accuracy-correctCount/totalCount) > 1e-15 {
		t.Errorf("accuracy %v for %v of %v", accuracy, correctCount, totalCount)
	}
}

func TestThreadsDoNotChangeTheOutput(t *testing.T) {
	for _, line := range []string{
		"scree demo:digits", "scree demo:brains", "knn demo:digits --metric cosine", "sweep demo:digits",
		"compare demo:sine-const", "compare demo:sine-const demo:sine-const/fresh --only downstream_gain --max-rows 20 --models convlstm --epochs 1 --repeats 1",
	} {
		outputs := map[string]bool{}
		for _, threads := range []string{"1", "2", "7"} {
			out, err := exec.Command("elbow", append(strings.Fields(line), "--json", "--threads", threads)...).Output()
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			outputs[string(out)] = true
		}
		if len(outputs) != 1 {
			t.Errorf("%s gave %d different outputs", line, len(outputs))
		}
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteReportsOnlyItsCause(t *testing.T) {
	for _, command := range []string{"info", "scree"} {
		var stderr strings.Builder
		status := cli.Run(t.Context(), "", []string{command, "demo:wine", "--json"}, strings.NewReader(""), failingWriter{}, &stderr)
		if status != 1 || !strings.HasSuffix(stderr.String(), "elbow: no space left\n") {
			t.Errorf("%s: status %d: %s", command, status, &stderr)
		}
	}
}

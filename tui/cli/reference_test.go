package cli_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/reference"
)

func loadExpected(t *testing.T, name string) document {
	t.Helper()
	return document{t, reference.LoadExpected[any](t, name)}
}

func (d document) assertNear(path string, expected any, tolerance float64) {
	d.t.Helper()
	if actual := d.get(path).(float64); !(math.Abs(actual-expected.(float64)) <= tolerance*math.Abs(expected.(float64))) {
		d.t.Errorf("%s = %v, expected %v", path, actual, expected)
	}
}

func TestConnectomes(t *testing.T) {
	kki := reference.DataPath(t, "graphs/kki2009")
	d := runJSON(t, "scree", kki)
	d.assertEqual("datasets.0.elbows", []int{10, 30, 48})
	d.assertEqual("datasets.0.report.found", 42)
	d.assertEqual("datasets.0.report.failed", 0)
	runJSON(t, "scree --triangle upper", kki).assertEqual("datasets.0.elbows", []int{9, 26, 40})

	// Each person was scanned twice, so without groups a scan finds the other scan of that person.
	runJSON(t, "knn --label sex --k 1", kki).assertEqual("correct", 24)
	runJSON(t, "knn --label sex --k 1 --group none", kki).assertEqual("correct", 42)
}

func TestMNIST(t *testing.T) {
	mnist, expected := reference.DataPath(t, "mnist"), loadExpected(t, "knn-mnist.json")
	d := runJSON(t, "knn --k 3", mnist)
	d.assertEqual("correct", 9717)
	d.assertEqual("curve.0.correct", 9691)
	d.assertEqual("curve.*.correct", expected.get("euclidean.correct.nearest"))
	d.assertEqual("confusion", expected.get("confusion.matrix"))

	runJSON(t, "knn --k 1 --train-rows 100 --test-rows 100 --no-shuffle", mnist).assertEqual("correct", 67)
	runJSON(t, "knn --k 5 --dims 40", mnist).assertEqual("correct", 9761)

	d = runJSON(t, "knn --k 1 --dims 2", filepath.Join(mnist, "train-images-idx3-ubyte.gz"))
	d.assertEqual("train_rows", 45000)
	d.assertEqual("test_rows", 15000)

	d, expected = runJSON(t, "scree --no-estimates", mnist), loadExpected(t, "pca-mnist.json")
	d.assertEqual("datasets.0.dims_for_variance", expected.get("dims_for_variance"))
	for _, i := range []string{"0", "99", "599"} {
		d.assertNear("datasets.0.singular_values."+i, expected.get("singular_values."+i), 1e-8)
	}
}

func TestNearestSeries(t *testing.T) {
	expected := loadExpected(t, "metrics.json")
	for _, name := range []string{"GunPoint", "ItalyPowerDemand", "BasicMotions"} {
		for metric, key := range map[string]string{"euclidean": "euclidean", "dtw": "dtw_full"} {
			d := runJSON(t, "knn --k 1 --metric "+metric, reference.DataPath(t, "series/"+name))
			d.assertEqual("correct", expected.get("one_nn.sets."+name+"."+key+".correct"))
		}
	}
}

func TestTutorialMetrics(t *testing.T) {
	t.Chdir(reference.DataPath(t, "series"))
	d := runJSON(t, "compare tutorial/real_X.npy tutorial/synthetic_X.npy --holdout tutorial/holdout_X.npy")
	d.assertNear("candidates.0.metrics.distance", 6.4807e-5, 1e-5)
	for _, key := range []string{"consistency", "downstream_gain", "svm_precision"} {
		d.get("candidates.0.metrics." + key)
	}

	expected := loadExpected(t, "metrics.json")
	d = runJSON(t, "compare sine_const/real_X.npy sine_const/fresh_X.npy --holdout sine_const/holdout_X.npy")
	d.assertEqual("candidates.0.verdict", "good")
	for key, expectedKey := range map[string]string{"svm_outlier_share": "score", "svm_precision": "true_precision"} {
		d.assertNear("candidates.0.metrics."+key, expected.get("cases.sine_const.candidates.fresh.privacy_without_labels.tight_tol."+expectedKey), 1e-12)
	}
}

func TestVerdicts(t *testing.T) {
	for _, name := range []string{"GunPoint", "ItalyPowerDemand"} {
		paths := []string{reference.DataPath(t, "series/"+name)}
		for candidate := range strings.FieldsSeq("near_copy time_shuffled noise mode_dropped") {
			paths = append(paths, filepath.Join(paths[0], "synthetic", candidate+"_X.npy"))
		}
		runJSON(t, "compare", paths...).assertEqual("candidates.*.verdict", []string{"leak", "unfaithful", "unfaithful", "incomplete"})
	}
}

func TestBrokenFilesGetOneLine(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(reference.DataPath(t, "formats/broken"), "*")) // the pattern is valid
	rejected := slices.DeleteFunc(paths, func(path string) bool {
		status, stdout, stderr := runCommand(t, "scree", path)
		if status != 0 && (status != 1 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, filepath.Base(path))) {
			t.Errorf("%s: status %d: %s%s", path, status, stdout, stderr)
		}
		return status == 0
	})
	if len(rejected) == 0 {
		t.Error("no file was rejected")
	}
}

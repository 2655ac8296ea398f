package cli_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"elbow/analysis/recall"
	"elbow/analysis/reference"
)

// assertHasPhrase ignores the line breaks of text.
func assertHasPhrase(t *testing.T, text, expected string) {
	t.Helper()
	if !strings.Contains(strings.Join(strings.Fields(text), " "), expected) {
		t.Errorf("expected %q in:\n%s", expected, text)
	}
}

func TestRecallOfMNIST(t *testing.T) {
	expected := reference.LoadExpected[struct {
		Tolerance map[recall.Precision]float64
		Cells     []recall.Cell
	}](t, "recall-mnist.json")
	d := runJSON(t, "recall --test-rows 1000 --no-shuffle --dims 16,64,256,400,784", reference.DataPath(t, "mnist"))
	actual := map[string]float64{}
	for _, item := range d.get("cells").([]any) {
		cell := item.(map[string]any)
		actual[fmt.Sprintln(cell["method"], cell["dims"], cell["precision"])] = cell["recall"].(float64)
	}
	for _, cell := range expected.Cells {
		if value := actual[fmt.Sprintln(cell.Method, cell.Dims, cell.Precision)]; math.Abs(value-cell.Recall) > expected.Tolerance[cell.Precision] {
			t.Errorf("got a recall of %g, expected %+v", value, cell)
		}
	}
	d.assertEqual("suggested.bytes", 256)
}

func TestRecallHeadline(t *testing.T) {
	for _, test := range []struct{ name, flags, expected string }{
		{"reached", "--dims 16,32", "32 dimensions in int8 keep 93% of the 10 nearest neighbours, in 1/8 of the space."},
		{"not reached", "--dims 16", "No size that was tried keeps 90% of the 10 nearest neighbours. At best, 16 dimensions in"},
		{"only the full vectors", "--dims 64 --target 1", "Nothing smaller than the full vectors keeps 100% of the 10 nearest neighbours. At best, 64 dimensions in int8 (every column) keep 99.8%"},
	} {
		t.Run(test.name, func(t *testing.T) { assertHasPhrase(t, mustRun(t, "recall demo:digits "+test.flags), test.expected) })
	}
	runJSON(t, "recall demo:digits --dims 2 --test-rows 50").assertEqual("suggested", nil)
}

func TestRecallSavesTheProjection(t *testing.T) {
	for _, flag := range []string{"--projection", "--out"} {
		path := filepath.Join(t.TempDir(), "pca.npz")
		mustRun(t, "recall demo:digits --test-rows 50 --dims 20 "+flag, path)
		d := runJSON(t, "info --array components --label none --kind table", path)
		d.assertEqual("rows", 20)
		d.assertEqual("features", 64)
	}
}

func TestRecallOfGraphsAndSeries(t *testing.T) {
	for _, path := range []string{"demo:brains", "demo:sine-const"} {
		if actual := runJSON(t, "recall --max-rows 40 --dims 39 --k 3", path).get("cells.0.recall"); actual != 1.0 {
			t.Errorf("%s: got a recall of %v, expected 39 components of 40 rows to keep every neighbor", path, actual)
		}
	}
}

func TestSweepAgreesWithRecall(t *testing.T) {
	directory := t.TempDir()
	train, test := filepath.Join(directory, "a.npz"), filepath.Join(directory, "b.npz")
	mustRun(t, "gen sine-const --rows 150 --steps 10 --features 3 --out", train)
	mustRun(t, "gen sine-const --rows 40 --steps 10 --features 3 --seed 1 --out", test)
	expected := runJSON(t, "recall --dims 2", train, "--test", test).get("cells.0.recall")
	runJSON(t, "sweep --dims 2", train, "--test", test).assertEqual("suggested.recall", expected)
}

func TestHammingCountsBitsOrCategories(t *testing.T) {
	// In each case the query is nearest to the row labeled yes only by the expected distance.
	for _, test := range []struct {
		name, flags, train, query string
		expectedFeatureCount      int
	}{
		{"packed bytes", "", "b0,b1,label\n127,0,no\n0,0,yes\n255,255,no\n", "b0,b1,label\n128,0,yes\n", 16},
		{"packed signed bytes", "", "b0,b1,label\n0,0,no\n127,0,yes\n-128,-128,no\n", "b0,b1,label\n-1,0,yes\n", 16},
		{"small bytes declared packed", "--packed yes", "b0,b1,label\n4,3,no\n5,0,yes\n7,7,no\n", "b0,b1,label\n4,0,yes\n", 16},
		{"bytes declared whole", "--packed no", "b0,b1,label\n1,1,no\n255,0,yes\n", "b0,b1,label\n0,0,yes\n", 2},
		{"codes", "", "b0,b1,label\n1,1,no\n9,0,yes\n", "b0,b1,label\n0,0,yes\n", 2},
		{"named bytes", "", "age,dose,label\n1,1,no\n255,0,yes\n", "age,dose,label\n0,0,yes\n", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			train, query := filepath.Join(t.TempDir(), "a.csv"), filepath.Join(t.TempDir(), "b.csv")
			for path, text := range map[string]string{train: test.train, query: test.query} {
				if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			d := runJSON(t, "knn --metric hamming --k 1 --group none "+test.flags, train, "--test", query)
			d.assertEqual("correct", 1)
			d.assertEqual("dims", test.expectedFeatureCount)
		})
	}
}

func TestHammingRejectsOtherValues(t *testing.T) {
	for line, expected := range map[string]string{
		"knn demo:wine --metric hamming":                       "alcohol has fractional values",
		"recall demo:digits --metric hamming --scale standard": "--scale standard makes fractions",
		"sweep demo:digits --packed yes":                       "--packed applies only to the hamming metric",
	} {
		_, _, stderr := runCommand(t, line)
		assertHasPhrase(t, stderr, expected)
	}
}

func TestRecallWarnsOfFewRows(t *testing.T) {
	text := mustRun(t, "recall demo:digits --max-rows 21")
	assertHasPhrase(t, text, "a random choice keeps 50%")
	assertHasPhrase(t, text, "The components themselves take")
	if text := mustRun(t, "recall demo:digits --dims 32 --test-rows 50"); strings.Contains(text, "random choice") || strings.Contains(text, "themselves") {
		t.Errorf("expected no warning in:\n%s", text)
	}
}

func TestRecallSuggestsNothingLargerThanSparseRows(t *testing.T) {
	t.Chdir(t.TempDir())
	var text strings.Builder
	for row := range 150 {
		fmt.Fprintf(&text, "%d %d:1.%d %d:2.%d\n", row%2, 1+row%40, row*7%100, 41+row*row%101, row*13%100)
	}
	if err := os.WriteFile("words.svm", []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	assertHasPhrase(t, mustRun(t, "recall words.svm --target 0.97"), "Nothing smaller than the full vectors keeps 97%")
}

package cli_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const fixedSettings = " --metric euclidean --scale none --weights uniform --k 3"

// writePets writes train.csv, whose last row has no label, and new.csv into a new working directory.
func writePets(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"train.csv": "id,mass,size,coat,label,target\na,1,0,long,cat,1.5\nb,2,0,long,cat,2.5\nc,4.5,0,short,cat,5\nd,7,0,short,=dog,7.25\n" +
			"e,10,0,long,=dog,10.5\nf,11.5,0,short,=dog,11.75\ng,9,0,long,,\n",
		"new.csv":   "coat,extra,size,mass,id\nlong,x,0,1,first\ncurly,y,0,11.5,=second\nshort,z,0,,third\n",
		"lacks.csv": "coat,size\nlong,0\n",
	} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPredictMatchesColumnsByName(t *testing.T) {
	writePets(t)
	const command = "predict train.csv new.csv --label label --ignore target --keep coat" + fixedSettings
	d := runJSON(t, command)
	d.assertEqual("predictions.*.row", []int{0, 1, 2})
	d.assertEqual("predictions.*.name", []string{"first", "=second", "third"})
	d.assertEqual("predictions.*.prediction", []string{"cat", "=dog", "cat"})
	d.assertEqual("predictions.*.vote_share", []float64{1, 1, 2.0 / 3})
	// An unseen category is 1 from every known one, and the blank mass is the labeled mean, 6.
	d.assertEqual("predictions.*.nearest_distance", []float64{0, 1, 1})
	d.assertEqual("best", map[string]any{"metric": "euclidean", "scale": "none", "weights": "uniform", "k": 3})
	d.assertEqual("fitted_rows", 6)

	const expectedCSV = "row,name,prediction,vote_share,nearest_distance\n0,first,cat,1,0\n1,'=second,'=dog,1,1\n2,third,cat,0.6666666666666666,1\n"
	_, stdout, stderr := runCommand(t, command)
	assertContains(t, stderr, "Predicted 3 rows of new.csv", "euclidean, unscaled, uniform votes, k = 3", "Cross-validated: ", "training mean: 1")
	assertContains(t, mustRun(t, command+" --out saved.csv"), "Predicted 3 rows")
	if saved := string(must(os.ReadFile("saved.csv"))); stdout != expectedCSV || saved != expectedCSV {
		t.Errorf("printed %q and saved %q, expected %q", stdout, saved, expectedCSV)
	}
}

func TestPredictReportsDroppedRows(t *testing.T) {
	writePets(t)
	_, _, stderr := runCommand(t, "predict train.csv new.csv --label label --ignore target --keep coat --missing drop"+fixedSettings)
	assertContains(t, stderr, "Predicted 2 rows", "new rows without a prediction, because they have a missing cell: 1")
}

func TestPredictReportsGraphsOfAnotherSize(t *testing.T) {
	t.Chdir(t.TempDir())
	writeCycle := func(path string, nodeCount, weight int) {
		var text strings.Builder
		for node := range nodeCount {
			fmt.Fprintf(&text, "%d %d %d\n", node, (node+1)%nodeCount, weight)
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text.String()), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 8 {
		writeCycle(fmt.Sprintf("train/%s/%d.edgelist", []string{"light", "heavy"}[i%2], i), 20, 1+i+i%2*100)
	}
	writeCycle("new/first.edgelist", 22, 1)
	writeCycle("new/second.edgelist", 22, 100)
	_, _, stderr := runCommand(t, "predict train new"+fixedSettings)
	assertContains(t, stderr, "new graphs that differ in size")
}

func TestPredictFillsBlankLabels(t *testing.T) {
	writePets(t)
	d := runJSON(t, "predict train.csv --label target --ignore label,coat --task regress"+fixedSettings)
	d.assertEqual("predictions.*.row", []int{6})
	d.assertEqual("predictions.0.vote_share", nil)
	d.assertEqual("source", "blank labels")
	if actual, expected := d.get("predictions.0.prediction").(float64), (7.25+10.5+11.75)/3; math.Abs(actual-expected) > 1e-12 {
		t.Errorf("prediction = %v, expected %v", actual, expected)
	}
}

func TestPredictLabelsAnUnlabeledTestPart(t *testing.T) {
	writePets(t)
	if err := errors.Join(os.Mkdir("pets", 0o700), os.Rename("train.csv", "pets/train.csv"), os.Rename("new.csv", "pets/test.csv")); err != nil {
		t.Fatal(err)
	}
	d := runJSON(t, "predict pets --label label --ignore target --keep coat"+fixedSettings)
	d.assertEqual("source", "test part")
	d.assertEqual("predictions.*.prediction", []string{"cat", "=dog", "cat"})
}

func TestPredictRejectsUnusableInput(t *testing.T) {
	writePets(t)
	for _, test := range []struct{ name, command, expected string }{
		{"missing column", "predict train.csv lacks.csv --label label --ignore target --out saved.csv", "no column mass"},
		{"nothing to predict", "predict demo:wine", "every row has a label"},
		{"output is an input", "predict train.csv new.csv --out new.csv --force", "new.csv"},
		{"scoring of a regression", "predict train.csv --label target --task regress --scoring f1", "--scoring"},
	} {
		t.Run(test.name, func(t *testing.T) {
			status, stdout, stderr := runCommand(t, test.command)
			if _, err := os.Stat("saved.csv"); status == 0 || stdout != "" || err == nil {
				t.Errorf("status %d with output %q, expected a failure without output", status, stdout)
			}
			assertContains(t, stderr, test.expected)
		})
	}
}

func TestPredictFindsEachTrainingSampleOfEveryKind(t *testing.T) {
	if testing.Short() {
		t.Skip("the demos are too slow under the race detector")
	}
	const maxDistance = 1e-6
	for _, flags := range []string{
		"demo:digits --metric hamming", "demo:digits --metric cosine --scale standard --dims 20", "demo:wine --transform log1p --top-features 5",
		"demo:brains --metric manhattan", "demo:brains --features spectrum --dims 5",
	} {
		t.Run(flags, func(t *testing.T) {
			d := runJSON(t, fmt.Sprintf("predict %s %s --k 1 --test-size 0.3", strings.Fields(flags)[0], flags))
			for row, distance := range d.get("predictions.*.nearest_distance").([]any) {
				if distance.(float64) > maxDistance {
					t.Fatalf("row %d is %v from the nearest training row, expected 0", row, distance)
				}
			}
		})
	}
}

func TestTuneListsEverySettingBestFirst(t *testing.T) {
	d := runJSON(t, "tune demo:wine --metric manhattan --weights uniform --max-k 5 --test-size 0.3 --scoring balanced --permutations 19")
	if actual := len(d.get("settings").([]any)); actual != 10 {
		t.Errorf("%d settings, expected 10", actual)
	}
	d.assertEqual("best.scale", "standard")
	d.assertEqual("settings.0.k", d.get("best.k"))
	d.assertEqual("settings.0.held_out", d.get("score"))
	d.assertEqual("p_value", 0.05)
	single := runJSON(t, fmt.Sprintf("knn demo:wine --metric manhattan --scale standard --test-size 0.3 --k %v", d.get("best.k")))
	d.assertEqual("accuracy", single.get("accuracy"))
	d.assertEqual("interval", single.get("interval"))
}

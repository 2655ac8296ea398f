package cli_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/work"
)

func writeTempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// writeWeakSignal writes a matrix of rank 2 plus noise, whose first elbow is inside the noise.
func writeWeakSignal(t *testing.T) string {
	t.Helper()
	const rowCount, columnCount, signalDeviation = 200, 180, 0.3
	random := work.NewRandom(0, "weak signal")
	var text strings.Builder
	for range rowCount {
		factors := []float64{random.NormFloat64(), random.NormFloat64()}
		cells := make([]string, columnCount)
		for column := range cells {
			cells[column] = fmt.Sprintf("%.4f", signalDeviation*factors[column%2]+random.NormFloat64())
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	return writeTempFile(t, "weak.csv", text.String())
}

func TestScreeHeadlineIsAboveTheNoise(t *testing.T) {
	path := writeWeakSignal(t)
	figurePath := filepath.Join(t.TempDir(), "scree.svg")
	text := mustRun(t, "scree", path, "--out", figurePath)
	figure := string(must(os.ReadFile(figurePath)))
	if !strings.HasPrefix(text, "2 dimensions") {
		t.Errorf("output does not start with the suggestion:\n%s", text)
	}
	for _, expected := range []string{"noise level", "elbow in the noise", "dimension (log)"} {
		if !strings.Contains(text, expected) || !strings.Contains(figure, expected) {
			t.Errorf("the text or the SVG lacks %q", expected)
		}
	}
	if linear := mustRun(t, "scree --log none", path); strings.Contains(linear, "(log)") {
		t.Error("--log none has a logarithmic axis")
	}
	savedText := mustRun(t, "scree --json", path)
	computed := decodeDocument(t, savedText)
	computed.assertEqual("datasets.0.suggested_dims", 2)
	runJSON(t, "scree", writeTempFile(t, "saved.json", savedText)).assertEqual("datasets.0", computed.get("datasets.0"))
}

func TestScreeOfIdenticalRows(t *testing.T) {
	path := writeTempFile(t, "identical.csv", strings.Repeat("1.5,2.5,3.5\n", 20))
	result := runJSON(t, "scree", path)
	result.assertEqual("datasets.0.elbows", []int{})
	result.assertEqual("datasets.0.suggested_dims", 0)
	if text := mustRun(t, "scree", path, "demo:wine"); !strings.Contains(text, "none") {
		t.Errorf("the headline table suggests dimensions:\n%s", text)
	}
}

func TestResultOfRelease020GetsSuggestionAndNoiseLevel(t *testing.T) {
	opened, computed := runJSON(t, "scree", releaseDirectory+"/scree-table.json"), runJSON(t, "scree demo:digits")
	opened.assertEqual("datasets.0.suggested_dims", 12)
	opened.assertSuperset("datasets.0.noise_level.", computed.get("datasets.0.noise_level"))
}

func TestScreeRejectsFlagsThatCannotApply(t *testing.T) {
	savedPath := releaseDirectory + "/scree-table.json"
	projection := " --projection " + filepath.Join(t.TempDir(), "projection.npy")
	for _, test := range []struct{ name, arguments, expectedFlag string }{
		{"scale on graphs", "demo:brains --max-rows 3 --scale standard", "--scale"},
		{"edges on a table", "demo:wine --edges binary", "--edges"},
		{"triangle on a table", "demo:wine --triangle upper", "--triangle"},
		{"dims without projection", "demo:wine --dims 2", "--dims"},
		{"dims above the component count", "demo:wine --dims 14" + projection, "--dims"},
		{"projection of a saved result", savedPath + projection, "--projection"},
		{"scale on a saved result", savedPath + " --scale standard", "--scale"},
		{"no-center on a saved result", savedPath + " --no-center", "--no-center"},
		{"max-rows on a saved result", savedPath + " --max-rows 5", "--max-rows"},
	} {
		t.Run(test.name, func(t *testing.T) {
			status, _, stderr := runCommand(t, "scree "+test.arguments)
			if status == 0 || !strings.Contains(stderr, test.expectedFlag) {
				t.Errorf("status = %d with %q, expected an error that names %s", status, stderr, test.expectedFlag)
			}
		})
	}
}

func TestTopAppliesToSavedResult(t *testing.T) {
	values := runJSON(t, "scree --top 5", releaseDirectory+"/scree-table.json").get("datasets.0.singular_values").([]any)
	if len(values) != 5 {
		t.Errorf("%d singular values, expected 5", len(values))
	}
}

func TestProjectionHasSourceRowNumbers(t *testing.T) {
	path := writeTempFile(t, "gaps.csv", "width,height\n1.5,2.1\n,3.3\n2.5,0.7\n0.3,\n4.5,1.9\n")
	projectionPath := filepath.Join(t.TempDir(), "projection.csv")
	mustRun(t, "scree --missing drop --dims 2", path, "--projection", projectionPath)
	var actual []string
	for _, record := range must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(projectionPath))))).ReadAll()) {
		actual = append(actual, record[0])
	}
	if expected := []string{"row", "0", "2", "4"}; !slices.Equal(actual, expected) {
		t.Errorf("first column = %q, expected %q", actual, expected)
	}
}

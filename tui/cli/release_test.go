package cli_test

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/reference"
)

// releaseDirectory has JSON that version 0.2.0 printed. Never regenerate it.
const releaseDirectory = "../../testdata/release-0.2.0"

func readDocument(t *testing.T, path string) document {
	t.Helper()
	return decodeDocument(t, string(must(os.ReadFile(path))))
}

// assertSuperset checks that d has every key and value of expected under path, up to rounding.
// Notes and reasons are prose, so only their presence is checked.
func (d document) assertSuperset(path string, expected any) {
	d.t.Helper()
	const relativeTolerance, absoluteTolerance = 1e-9, 1e-9
	if strings.HasSuffix(path, "notes.") || strings.HasSuffix(path, "reason.") {
		d.get(path)
		return
	}
	switch expected := expected.(type) {
	case map[string]any:
		for key, value := range expected {
			d.assertSuperset(path+key+".", value)
		}
	case []any:
		if actual, _ := d.get(path).([]any); len(actual) != len(expected) {
			d.t.Fatalf("%s has %d items, expected %d", path, len(actual), len(expected))
		}
		for i, value := range expected {
			d.assertSuperset(path+strconv.Itoa(i)+".", value)
		}
	case float64:
		actual, isNumber := d.get(path).(float64)
		if !isNumber || math.Abs(actual-expected) > relativeTolerance*math.Abs(expected)+absoluteTolerance {
			d.t.Errorf("%s = %v, expected %v", path, d.get(path), expected)
		}
	default:
		d.assertEqual(path, expected)
	}
}

func TestOutputOfRelease020IsUnchanged(t *testing.T) {
	for name, arguments := range readDocument(t, releaseDirectory+"/commands.json").root.(map[string]any) {
		t.Run(name, func(t *testing.T) {
			expectedPath := filepath.Join(releaseDirectory, name+".json")
			if name == "scree-graphs" { // too large for a fixture
				expectedPath = reference.DataPath(t, "release-0.2.0/"+name+".json")
			}
			var args []string
			for _, argument := range arguments.([]any) {
				args = append(args, argument.(string))
			}
			if !strings.HasPrefix(args[1], "demo:") {
				args[1] = reference.DataPath(t, args[1])
			}
			expected := readDocument(t, expectedPath).root
			if name == "knn" { // the interval under cross-validation was too narrow
				delete(expected.(map[string]any), "interval")
			}
			if args[0] == "scree" {
				runJSON(t, "scree", expectedPath).assertSuperset("", expected)
			}
			if name == "scree-graphs" { // 0.2.0 counted a subject's other scan as a neighbor
				estimates := document{t, expected}.get("datasets.0.estimates").(map[string]any)
				delete(estimates, "twonn")
				delete(estimates, "mle")
			}
			runJSON(t, args[0], args[1:]...).assertSuperset("", expected)
		})
	}
}

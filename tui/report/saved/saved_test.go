package saved

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newPathGraph returns the edge list of the path through ids, with weights increasing from first.
func newPathGraph(name string, first float64, ids ...string) *dataset.Graph {
	g := &dataset.Graph{Name: name, IDs: ids, IDsImplied: true, RowOffsets: []int{0}}
	for i := range ids {
		for _, j := range []int{i - 1, i + 1} {
			if j >= 0 && j < len(ids) {
				g.Targets, g.Weights = append(g.Targets, int32(j)), append(g.Weights, first+float64(min(i, j)))
			}
		}
		g.RowOffsets = append(g.RowOffsets, len(g.Targets))
	}
	return g
}

func newSixNodeGraph(name string, first float64) *dataset.Graph {
	return newPathGraph(name, first, "1", "2", "3", "9", "10", "11")
}

func analyzeGraphs(t *testing.T, options spectrum.Options, graphs ...*dataset.Graph) []Spectrum {
	return analyzeDataset(t, options, &dataset.Dataset{Kind: dataset.Graphs, Graphs: graphs})
}

// analyzeDataset returns results without decisions, with the name that writeDirectory uses.
func analyzeDataset(t *testing.T, options spectrum.Options, data *dataset.Dataset) []Spectrum {
	data.Name = "results"
	var spectra []Spectrum
	for _, result := range must(spectrum.Analyze(t.Context(), data, options)) {
		spectra = append(spectra, Spectrum{Result: result})
	}
	return spectra
}

func encodeToString(results []Spectrum) string {
	var text bytes.Buffer
	return must(&text, Encode(&text, results)).String()
}

func writeDirectory(t *testing.T, files map[string]string) string {
	t.Helper()
	directory := filepath.Join(t.TempDir(), "results")
	for name, text := range files {
		name = filepath.Join(directory, name)
		must(0, os.MkdirAll(filepath.Dir(name), 0o755))
		must(0, os.WriteFile(name, []byte(text), 0o644))
	}
	return directory
}

func mustOpen(t *testing.T, path string) []Spectrum {
	t.Helper()
	results, err := Open(t.Context(), path)
	if results == nil || err != nil {
		t.Fatalf("no results: %v", err)
	}
	return results
}

// containsJSON reports whether actual has every key and value of expected, up to rounding.
func containsJSON(actual, expected any) bool {
	switch expected := expected.(type) {
	case map[string]any:
		actual, _ := actual.(map[string]any)
		for key, value := range expected {
			if actualValue, ok := actual[key]; !ok || !containsJSON(actualValue, value) {
				return false
			}
		}
		return true
	case []any:
		actual, _ := actual.([]any)
		return slices.EqualFunc(actual, expected, containsJSON)
	case float64:
		actual, ok := actual.(float64)
		return ok && math.Abs(actual-expected) <= 1e-12*math.Abs(expected)
	}
	return reflect.DeepEqual(actual, expected)
}

// The fixture represents files that users have saved. Never regenerate it; add another.
func TestFormatOneRoundTrips(t *testing.T) {
	const fixture = "testdata/format-1.json"
	var actual, expected any
	must(0, json.Unmarshal(must(os.ReadFile(fixture)), &expected))
	reencoded := encodeToString(mustOpen(t, fixture))
	must(0, json.Unmarshal([]byte(reencoded), &actual))
	if !containsJSON(actual, expected) {
		t.Errorf("the document after a round trip is %s", reencoded)
	}
	sorted := must(json.MarshalIndent(expected, "", "\t"))
	if directory := writeDirectory(t, map[string]string{"sorted": string(sorted)}); encodeToString(mustOpen(t, filepath.Join(directory, "sorted"))) != reencoded {
		t.Error("the document with sorted keys decodes differently")
	}
}

// clearSimilarities sets the one key of document to null that merged results cannot supply.
func clearSimilarities(document string) string {
	return regexp.MustCompile(`"median_similarity":[^,]+`).ReplaceAllString(document, `"median_similarity":null`)
}

func TestMergingEqualsOneRun(t *testing.T) {
	// Node 11 is isolated in the second graph, so its edge list omits it.
	alone := newPathGraph("g2", 5, "1", "2", "3", "9", "10")
	padded := *alone
	padded.IDs, padded.RowOffsets = newSixNodeGraph("", 0).IDs, append(slices.Clone(alone.RowOffsets), len(alone.Targets))
	first, last, other := newSixNodeGraph("g1", 1), newSixNodeGraph("g10", 2), newPathGraph("g3", 1, "a", "b")
	for _, options := range []spectrum.Options{{}, {Top: 2, Elbows: 2, Adjacency: dataset.AdjacencyOptions{Edges: dataset.EdgesLog, Triangle: dataset.TriangleUpper}}} {
		directory := writeDirectory(t, map[string]string{
			"a.json": encodeToString(analyzeGraphs(t, options, last, other)), "1/b/stdout": encodeToString(analyzeGraphs(t, options, alone)), "c.json": encodeToString(analyzeGraphs(t, options, first)),
			"1/b/stderr": "a note", "1/b/seq": "1", "slurm-7.out": "done", ".DS_Store": "x",
		})
		if actual, expected := encodeToString(mustOpen(t, directory)), clearSimilarities(encodeToString(analyzeGraphs(t, options, first, &padded, other, last))); actual != expected {
			t.Errorf("merged:\n%s\none run:\n%s", actual, expected)
		}
	}
}

func TestDifferentOptionsDoNotMerge(t *testing.T) {
	filtered := analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph("b", 2))
	filtered[0].LoadOptions = map[string]string{"min-edges": "3"}
	analyzeWith := func(options spectrum.Options) []Spectrum { return analyzeGraphs(t, options, newSixNodeGraph("b", 2)) }
	for expected, other := range map[string][]Spectrum{
		"weighted in a.json and rank in b.json": analyzeWith(spectrum.Options{Adjacency: dataset.AdjacencyOptions{Edges: dataset.EdgesRank}}),
		"upper in b.json":                       analyzeWith(spectrum.Options{Adjacency: dataset.AdjacencyOptions{Triangle: dataset.TriangleUpper}}),
		"2 in b.json":                           analyzeWith(spectrum.Options{Elbows: 2}),
		"4 in b.json":                           analyzeWith(spectrum.Options{Top: 4}),
		"unset in a.json and 3 in b.json":       filtered,
	} {
		directory := writeDirectory(t, map[string]string{"a.json": encodeToString(analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph("a", 1))), "b.json": encodeToString(other)})
		if _, err := Open(t.Context(), directory); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}

func TestFailedAndDuplicateJobsAreReported(t *testing.T) {
	complete := encodeToString(analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph("graph", 1)))
	r := mustOpen(t, writeDirectory(t, map[string]string{
		"1.json": complete, "again.json": complete, "same name.json": encodeToString(analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph("graph", 2))),
		"cut.json": complete[:len(complete)/2], "cut early.json": complete[:5], "killed.json": "",
	}))[0]
	report := r.Population.Report
	if report.Found != 5 || report.Failed != 3 || report.Remaining != 2 || len(report.Rejected) != 3 ||
		!strings.Contains(report.Rejected[0].Reason, "truncated") || !strings.Contains(report.Rejected[2].Reason, "empty") {
		t.Errorf("actual %+v", report)
	}
	if len(r.Diagnostics) != 1 || !strings.Contains(r.Diagnostics[0].Message, "more than once") {
		t.Errorf("actual notes %q", r.Diagnostics)
	}
}

func TestInvalidResultsAreRejected(t *testing.T) {
	complete := encodeToString(analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph("a", 1)))
	for text, expected := range map[string]string{
		`{"format": 2, "datasets": {"new": "shape"}}`:                          "upgrade elbow",
		complete[:len(complete)-9]:                                             "truncated",
		`{"format":1,"datasets":[]}`:                                           "damaged",
		`{"format":1,"datasets":[{"kind":"graphs"}]}`:                          "no graphs",
		`{"format":1,"datasets":[{"singular_values":[1,2],"total_values":2}]}`: "no valid singular values",
		strings.Replace(complete, `"nodes":6`, `"nodes":600000000000`, 1):      "do not fit",
	} {
		directory := writeDirectory(t, map[string]string{"bad.json": text})
		for _, path := range []string{directory, filepath.Join(directory, "bad.json")} {
			if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), expected) || !strings.Contains(err.Error(), "bad.json") {
				t.Errorf("actual %v, expected %q", err, expected)
			}
		}
	}
}

func TestDataIsNotDetectedAsResults(t *testing.T) {
	result := encodeToString(analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph("a", 1)))
	directory := writeDirectory(t, map[string]string{
		"data.csv": "1,2\n", "scree.json": result, "other/rows.json": `[{"format": 1}]`, "other/knn.json": `{"format":1,"k":3}`, "other/empty.json": "",
	})
	for _, name := range []string{".", "data.csv", "other", "other/rows.json", "other/knn.json", "other/empty.json", "missing"} {
		if found, err := Open(t.Context(), filepath.Join(directory, name)); found != nil || err != nil {
			t.Errorf("%s: found %v, error %v", name, found, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/format-1.json")))
	f.Fuzz(func(t *testing.T, text []byte) {
		results, err := decodeDocument(text)
		if err != nil {
			return
		}
		for _, r := range results {
			if merged, err := mergePopulations("", []Spectrum{r}, nil); err == nil && len(merged) == 0 {
				t.Error("a population merged into nothing")
			}
		}
		if _, err := decodeDocument([]byte(encodeToString(results))); err != nil {
			t.Errorf("the output of Encode does not decode: %v", err)
		}
	})
}

func TestDecisionsSurviveMerging(t *testing.T) {
	expected := []dataset.Decision{{Subject: "direction", Outcome: "undirected", Rule: "direction", Evidence: "no edge is listed twice"}}
	files := map[string]string{}
	for i, name := range []string{"a", "b"} {
		spectra := analyzeGraphs(t, spectrum.Options{}, newSixNodeGraph(name, float64(i+1)))
		spectra[0].Decisions = expected
		files[name+".json"] = encodeToString(spectra)
	}
	if actual := mustOpen(t, writeDirectory(t, files))[0].Decisions; !slices.Equal(actual, expected) {
		t.Errorf("decisions = %+v, expected %+v", actual, expected)
	}
}

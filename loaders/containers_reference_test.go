package loaders_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/loaders"
)

type containerEntry struct {
	Path, Cause             string
	Args                    []string
	Rows, Features, Classes int
	TestRows                int       `json:"test_rows"`
	SingularValues          []float64 `json:"top_singular_values"`
}

type containerManifest struct {
	Tolerance     float64 `json:"relative_tolerance"`
	Files, Broken []containerEntry
}

func readContainerManifest(t *testing.T) (manifest containerManifest) {
	t.Helper()
	content, err := os.ReadFile(reference.DataPath(t, "containers/manifest.json"))
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(content, &manifest))
	return manifest
}

func getContainerPath(tb testing.TB, name string) string {
	tb.Helper()
	return reference.DataPath(tb, filepath.Join("containers", name))
}

// computeSpectrum returns the singular values of the centered rows of d, or their mean over its graphs.
func computeSpectrum(t *testing.T, d *dataset.Dataset) []float64 {
	t.Helper()
	if d.Kind == dataset.Graphs {
		mean := make([]float64, d.Graphs[0].NodeCount())
		for _, graph := range d.Graphs {
			floats.AddScaled(mean, 1/float64(d.Len()), computeSingularValues(t, mat.NewDense(len(mean), len(mean), graph.ToDense())))
		}
		return mean
	}
	rows, mean := readRows(d), make([]float64, d.X.Cols())
	for _, row := range rows {
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	for _, row := range rows {
		floats.Sub(row, mean)
	}
	return computeSingularValues(t, mat.NewDense(len(rows), len(mean), slices.Concat(rows...)))
}

// computeSingularValues uses gonum's SVD, independently of package spectrum.
func computeSingularValues(t *testing.T, matrix mat.Matrix) []float64 {
	t.Helper()
	var svd mat.SVD
	if !svd.Factorize(matrix, mat.SVDNone) {
		t.Fatal("the SVD did not converge")
	}
	return svd.Values(nil)
}

func TestContainersMatchManifest(t *testing.T) {
	manifest := readContainerManifest(t)
	for _, expected := range manifest.Files {
		t.Run(strings.Join(append([]string{expected.Path}, expected.Args...), " "), func(t *testing.T) {
			var opt loaders.Options
			for pair := range slices.Chunk(expected.Args, 2) {
				*map[string]*string{"--label": &opt.Label, "--array": &opt.Array}[pair[0]] = pair[1]
			}
			d := mustOpen(t, getContainerPath(t, expected.Path), opt)
			actual := expected
			actual.Rows, actual.Features, actual.Classes, actual.TestRows = d.Len(), d.X.Cols(), 0, 0
			if d.Kind == dataset.Graphs {
				actual.Features = d.Graphs[0].NodeCount()
			}
			if d.Labels != nil {
				actual.Classes = len(d.Labels.Classes)
			}
			if d.Test != nil {
				actual.TestRows = d.Test.Len()
			}
			if expected.Features == 0 { // the manifest leaves the size of resized images open
				actual.Features = 0
			}
			assertEqual(t, "counts", actual, expected)
			values := computeSpectrum(t, d)
			for i, value := range expected.SingularValues {
				if !scalar.EqualWithinRel(values[i], value, manifest.Tolerance) {
					t.Errorf("singular value %d is %v, expected %v", i, values[i], value)
				}
			}
		})
	}
}

func TestBrokenContainersAreRejected(t *testing.T) {
	for _, entry := range readContainerManifest(t).Broken {
		t.Run(entry.Path, func(t *testing.T) {
			expected := map[string]string{"The file is truncated.": "is truncated", "It holds a pickled model, not tensors.": "holds a pickled model"}
			assertOpenError(t, getContainerPath(t, entry.Path), loaders.Options{}, cmp.Or(expected[entry.Cause], entry.Cause))
		})
	}
}

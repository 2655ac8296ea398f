package loaders_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/loaders"

	"gonum.org/v1/gonum/mat"
)

// formatManifest lists the shared format samples with their reference values.
type formatManifest struct {
	Tolerance float64 `json:"relative_tolerance"`
	Files     []struct {
		Path                    string
		Rows, Features, Classes int
		TestRows                int `json:"test_rows"`
		// A column is given by its name or its position.
		Label          any       `json:"label_column"`
		Ignored        []any     `json:"ignored_columns"`
		SingularValues []float64 `json:"top_singular_values"`
		Missing        struct {
			Cells          int
			CompleteRows   int       `json:"complete_rows"`
			SingularValues []float64 `json:"top_singular_values_complete_rows"`
		}
	}
	Broken []struct {
		Path  string
		Facts []string
	}
}

func readFormatManifest(t *testing.T) (manifest formatManifest, directory string) {
	t.Helper()
	directory = reference.DataPath(t, "formats")
	text, err := os.ReadFile(filepath.Join(directory, "manifest.json"))
	requireNoError(t, err)
	requireNoError(t, json.Unmarshal(text, &manifest))
	return manifest, directory
}

// assertSingularValues centers d, with missing cells at the mean, and compares its leading singular values.
func assertSingularValues(t *testing.T, d *dataset.Dataset, expected []float64, tolerance float64) {
	t.Helper()
	mean, _, err := dataset.ComputeMoments(t.Context(), d.X)
	requireNoError(t, err)
	centered := mat.NewDense(d.Len(), d.X.Cols(), nil)
	for i, row := range readRows(d) {
		for j, value := range row {
			if !math.IsNaN(value) {
				centered.Set(i, j, value-mean[j])
			}
		}
	}
	var svd mat.SVD
	svd.Factorize(centered, mat.SVDNone)
	for k, actual := range svd.Values(nil)[:len(expected)] {
		if math.Abs(actual-expected[k]) > tolerance*expected[k] {
			t.Errorf("singular value %d = %v, expected %v", k+1, actual, expected[k])
		}
	}
}

func TestManifestFiles(t *testing.T) {
	type counts struct{ Rows, Features, Classes, TestRows, MissingCells int }
	manifest, directory := readFormatManifest(t)
	for _, expected := range manifest.Files {
		t.Run(expected.Path, func(t *testing.T) {
			path := filepath.Join(directory, expected.Path)
			d := mustOpen(t, path, loaders.Options{})
			actual := counts{Rows: d.Len(), Features: d.X.Cols(), MissingCells: d.LoadInfo.MissingCells}
			if d.Labels != nil {
				actual.Classes = len(d.Labels.Classes)
			}
			if d.Test != nil {
				actual.TestRows = d.Test.Len()
			}
			assertEqual(t, "counts", actual, counts{expected.Rows, expected.Features, expected.Classes, expected.TestRows, expected.Missing.Cells})
			var ignored []string
			for _, column := range expected.Ignored {
				ignored = append(ignored, fmt.Sprint(column))
			}
			assertEqual(t, "ignored", d.LoadInfo.Ignored, ignored)
			if expected.Label != nil {
				assertEqual(t, "label", labelName(d.Labels), fmt.Sprint(expected.Label))
			}
			assertSingularValues(t, d, expected.SingularValues, manifest.Tolerance)
			if expected.Missing.Cells > 0 {
				d = mustOpen(t, path, loaders.Options{Missing: loaders.MissingDrop})
				assertEqual(t, "complete rows", d.Len(), expected.Missing.CompleteRows)
				assertSingularValues(t, d, expected.Missing.SingularValues, manifest.Tolerance)
			}
		})
	}
}

func TestManifestFilesOnStandardInput(t *testing.T) {
	manifest, directory := readFormatManifest(t)
	for _, expected := range manifest.Files {
		content, err := os.ReadFile(filepath.Join(directory, expected.Path))
		requireNoError(t, err)
		d := mustOpen(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(bytes.NewReader(content))})
		assertEqual(t, "shape of "+expected.Path, []int{d.Len(), d.X.Cols()}, []int{expected.Rows, expected.Features})
	}
}

func TestManifestBrokenFiles(t *testing.T) {
	manifest, directory := readFormatManifest(t)
	for _, expected := range manifest.Broken {
		t.Run(expected.Path, func(t *testing.T) {
			assertOpenError(t, filepath.Join(directory, expected.Path), loaders.Options{}, expected.Facts...)
		})
	}
}

func openSeries(t *testing.T, name string) *dataset.Dataset {
	t.Helper()
	return mustOpen(t, reference.DataPath(t, "series/"+name), loaders.Options{})
}

func TestReferenceSeries(t *testing.T) {
	type counts struct{ Rows, Steps, Channels, Classes, TestRows int }
	for name, expected := range map[string]counts{
		"BasicMotions": {40, 100, 6, 4, 40}, "GunPoint": {50, 150, 1, 2, 150}, "ItalyPowerDemand": {67, 24, 1, 2, 1029},
		"tutorial": {10, 100, 20, 2, 10}, "sine_const": {200, 100, 5, 2, 200},
	} {
		d := openSeries(t, name)
		assertEqual(t, name, counts{d.Len(), d.Shape.Steps, d.Shape.Channels, len(d.Labels.Classes), d.Test.Len()}, expected)
	}
	assertEqual(t, "ragged series", len(openSeries(t, "PickupGestureWiimoteZ").Ragged), 50)
}

func TestReferenceSeriesAreEqualInEveryFormat(t *testing.T) {
	for _, name := range names("GunPoint/GunPoint_TRAIN.tsv", "GunPoint/GunPoint_TRAIN.arff", "BasicMotions/BasicMotions_TRAIN.arff", "ItalyPowerDemand/ItalyPowerDemand_TRAIN.arff") {
		t.Run(name, func(t *testing.T) {
			actual, expected := openSeries(t, name), openSeries(t, filepath.Dir(name))
			assertEqual(t, "kind", actual.Kind, expected.Kind)
			assertEqual(t, "shape", actual.Shape, expected.Shape)
			assertEqual(t, "labels", labelTexts(actual.Labels), labelTexts(expected.Labels))
			assertEqual(t, "rows", readRows(actual), readRows(expected))
		})
	}
}

func TestMNIST(t *testing.T) {
	d := mustOpen(t, reference.DataPath(t, "mnist"), loaders.Options{})
	assertEqual(t, "shape", d.Shape, dataset.Shape{Height: 28, Width: 28, Channels: 1})
	assertEqual(t, "training digits", d.Labels.CountClasses(), []int{5923, 6742, 5958, 6131, 5842, 5421, 5918, 6265, 5851, 5949})
	assertEqual(t, "test digits", d.Test.Labels.CountClasses(), []int{980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009})
	assertEqual(t, "bytes", d.X.SizeBytes(), 60000*784)
}

//go:build unix

package tui_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestExplorerSurvivesTruncationOfAMappedFile(t *testing.T) {
	if testing.Short() {
		t.Skip("the array has 16 MiB")
	}
	const rowCount, width = 1 << 15, 64
	values := make([]float64, rowCount*width)
	for i := range values {
		values[i] = float64(i%1001) / 7
	}
	var content bytes.Buffer
	if err := loaders.WriteNPY(&content, dataset.NewMatrix(rowCount, width, values)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "x.npy")
	writeFile(t, path, content.String())
	e := openWithDefaults(t, path)
	e.pressKeys("1")
	e.selectView("samples")
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	e.assertScreenContains("truncated or became unreadable", "Press R")
	e.resize(100, 30)
	e.assertScreenContains("the file was modified while it was in use", "Press R")

	writeFile(t, path, content.String())
	e.pressKeys("R")
	e.assertScreenContains("32,768")
}

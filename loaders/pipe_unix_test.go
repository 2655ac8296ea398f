//go:build unix

package loaders_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func TestNamedPipeCanBeReopened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	requireNoError(t, syscall.Mkfifo(path, 0o600))
	writeErr := make(chan error, 1)
	go func() { writeErr <- os.WriteFile(path, []byte(compressGzip("a,b\n1.5,2\n")), 0o600) }()
	opt := loaders.Options{Streams: loaders.NewStreams(nil)}
	for range 2 {
		assertEqual(t, "rows", readRows(mustOpen(t, path, opt)), [][]float64{{1.5, 2}})
	}
	requireNoError(t, <-writeErr)
}

func TestPipesAndLinkCyclesAreSkipped(t *testing.T) {
	directory := writeFiles(t, "in/t.csv", "a,b\n1.5,2\n")
	requireNoError(t, syscall.Mkfifo(filepath.Join(directory, "in", "pipe.csv"), 0o600))
	requireNoError(t, os.Symlink(directory, filepath.Join(directory, "in", "loop")))
	requireNoError(t, os.Symlink("self.csv", filepath.Join(directory, "in", "self.csv")))
	requireNoError(t, os.Mkdir(filepath.Join(directory, "locked"), 0))
	assertEqual(t, "entries", discoverEntries(t, directory), []entrySummary{{Path: "in/t.csv", Kind: dataset.Table, Shape: []int{1, 2}, FileCount: 1}})
	assertEqual(t, "row count", mustOpen(t, directory, loaders.Options{}).Len(), 1)
}

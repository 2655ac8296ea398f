package saved

import (
	"path/filepath"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/analysis/spectrum"
	"elbow/loaders"
)

// Some of these edge lists omit their isolated nodes.
func TestMergingHNU1EqualsOneRun(t *testing.T) {
	directory := reference.DataPath(t, "graphs/hnu1")
	for _, options := range []spectrum.Options{{}, {Top: 10, Adjacency: dataset.AdjacencyOptions{Triangle: dataset.TriangleUpper}}} {
		runScree := func(path string) string {
			return encodeToString(analyzeDataset(t, options, must(loaders.Open(t.Context(), path, loaders.Options{}))))
		}
		files := map[string]string{}
		for _, file := range must(filepath.Glob(filepath.Join(directory, "sub-*"))) {
			files[filepath.Base(file)+".json"] = runScree(file)
		}
		if actual, expected := encodeToString(mustOpen(t, writeDirectory(t, files))), clearSimilarities(runScree(directory)); actual != expected {
			t.Errorf("with %+v, merged:\n%.3000s\none run:\n%.3000s", options, actual, expected)
		}
	}
}

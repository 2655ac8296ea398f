package loaders_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

// entrySummary is the part of a loaders.Entry that does not depend on file sizes.
type entrySummary struct {
	Path             string
	Kind             dataset.Kind
	Shape            []int
	FileCount        int
	HasTest, IsSaved bool
}

// discoverEntries scans directory, and checks that each entry opens as the listed kind.
func discoverEntries(t *testing.T, directory string) (entries []entrySummary) {
	t.Helper()
	requireNoError(t, loaders.Discover(t.Context(), directory, func(entry loaders.Entry) {
		path, err := filepath.Rel(directory, entry.Path)
		requireNoError(t, err)
		entries = append(entries, entrySummary{filepath.ToSlash(path), entry.Kind, entry.Shape, entry.Files, entry.HasTest, entry.Saved})
		if !entry.Saved {
			assertEqual(t, "kind of "+path, mustOpen(t, entry.Path, loaders.Options{}).Kind, entry.Kind)
		}
	}))
	return entries
}

func TestDiscover(t *testing.T) {
	const table = "a,b\n1.5,2\n2.5,4\n"
	generateCycle := func(weight int) string {
		return generateLines("", 5, func(i int) string { return fmt.Sprint(i, (i+1)%5, weight) })
	}
	directory := writeFiles(t,
		"t.csv", table, "X.npy", encodeNPY("1, 3, 2", sequence(6)...), "y.npy", encodeNPY("1,", 1), "rows.json", `[{"a":1.5},{"a":2.5}]`,
		"scree.json", `{"format":1,"datasets":[{"singular_values":[1]}]}`,
		"main.ts", "export const a = [1, 2];\n", "package.json", `[{"a":1},{"a":2}]`, "options.json", `{"a":1}`, "story.txt", "Once upon a time\nthere were 3 bears\n",
		"run.log", table, ".cache/t.csv", table, "node_modules/t.csv", table,
		"bids/sub-1/dwi/g.edges", generateCycle(1), "bids/sub-2/dwi/g.edges", generateCycle(1), "bids/participants.tsv", "participant_id\tsex\nsub-1\tF\nsub-2\tM\n",
		"brains/1.csv", generateCycle(1), "brains/2.csv", generateCycle(2), "brains/3.csv", generateCycle(3), "brains/labels.csv", "file,label\n1.csv,a\n2.csv,b\n",
		"deep/er/t.tsv.gz", compressGzip(table), "pair/train.csv", table, "pair/test.csv", table, "shards/p0.csv", table, "shards/p1.csv", table)
	assertEqual(t, "entries", discoverEntries(t, directory), []entrySummary{
		{Path: "X.npy", Kind: dataset.Series, Shape: []int{1, 3, 2}, FileCount: 1},
		{Path: "rows.json", Kind: dataset.Table, FileCount: 1},
		{Path: "scree.json", FileCount: 1, IsSaved: true},
		{Path: "t.csv", Kind: dataset.Table, Shape: []int{2, 2}, FileCount: 1},
		{Path: "bids", Kind: dataset.Graphs, Shape: []int{2, 0}, FileCount: 2},
		{Path: "brains", Kind: dataset.Graphs, Shape: []int{3, 0}, FileCount: 3},
		{Path: "pair", Kind: dataset.Table, Shape: []int{2, 2}, FileCount: 2, HasTest: true},
		{Path: "shards", Kind: dataset.Table, Shape: []int{0, 2}, FileCount: 2},
		{Path: "deep/er/t.tsv.gz", Kind: dataset.Table, Shape: []int{2, 2}, FileCount: 1},
	})
}

func TestUnreadableFileDoesNotHideAnotherFormat(t *testing.T) {
	directory := writeFiles(t, "survey.npy", "\x93NUMPY\x01", "survey.csv", "a,b\n1.5,2\n2.5,4\n")
	assertEqual(t, "entries", discoverEntries(t, directory), []entrySummary{{Path: "survey.csv", Kind: dataset.Table, Shape: []int{2, 2}, FileCount: 1}})
}

package loaders_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"elbow/loaders"
)

func TestSampleIsIndependentOfFormatAndSharding(t *testing.T) {
	const rowCount, sampleSize = 300, 40
	generateCSV := func(from, to int) string {
		return generateLines("v,label", to-from, func(i int) string { return fmt.Sprintf("%d.5,%d", from+i, from+i) })
	}
	labels, values := sequence(rowCount), sequence(rowCount)
	for i := range values {
		values[i] += 0.5
	}
	opt, path := loaders.Options{MaxRows: sampleSize, Seed: 3}, writeFile(t, "t.csv", generateCSV(0, rowCount))
	expected := mustOpen(t, path, opt)
	assertEqual(t, "sample size", expected.Len(), sampleSize)
	for i, row := range readRows(expected) {
		assertEqual(t, "label", expected.Labels.Text(i), strconv.Itoa(int(row[0])))
	}
	for name, files := range map[string][]string{
		"table shards":     {"part-1.csv", generateCSV(0, 100), "part-2.csv.gz", compressGzip(generateCSV(100, 110)), "part-10.csv", generateCSV(110, rowCount)},
		"array":            {"X.npy", encodeNPY("300, 1", values...), "y.npy", encodeNPY("300,", labels...)},
		"compressed array": {"a.npz", compressZip("X.npy", encodeNPY("300, 1", values...), "y.npy", encodeNPY("300,", labels...))},
		"array shards": {
			"X_0.npy", encodeNPY("100, 1", values[:100]...), "X_1.npy", encodeNPY("200, 1", values[100:]...),
			"y_0.npy", encodeNPY("100,", labels[:100]...), "y_1.npy", encodeNPY("200,", labels[100:]...),
		},
	} {
		t.Run(name, func(t *testing.T) {
			directory := writeFiles(t, files...)
			actual := mustOpen(t, directory, opt)
			assertEqual(t, "rows", readRows(actual), readRows(expected))
			assertEqual(t, "labels", labelTexts(actual.Labels), labelTexts(expected.Labels))
			assertEqual(t, "source rows", actual.SourceRows, expected.SourceRows)
			assertEqual(t, "all values", slices.Concat(readRows(mustOpen(t, directory, loaders.Options{}))...), values)
		})
	}
	if slices.Equal(mustOpen(t, path, loaders.Options{MaxRows: sampleSize}).SourceRows, expected.SourceRows) {
		t.Error("seeds 0 and 3 give the same sample")
	}
}

func TestLongStreamIsSampledLikeItsFile(t *testing.T) {
	content := generateLines("a,b", 50_000, func(i int) string { return fmt.Sprintf("%v,%0100d", measurement(i), i) })
	expected, temporaryDirectory := mustOpen(t, writeFile(t, "t.csv", content), loaders.Options{MaxRows: 20}), t.TempDir()
	t.Setenv("TMPDIR", temporaryDirectory)
	opt := loaders.Options{MaxRows: 20, Streams: loaders.NewStreams(strings.NewReader(content))}
	for range 2 {
		assertEqual(t, "sample", readRows(mustOpen(t, loaders.Stdin, opt)), readRows(expected))
	}
	entries, err := os.ReadDir(temporaryDirectory)
	requireNoError(t, err)
	assertEqual(t, "remaining temporary files", len(entries), 0)
}

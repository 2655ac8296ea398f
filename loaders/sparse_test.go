package loaders_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

const sparseRowCount, sparseColumnCount = 30, 300

// getSparseEntry returns the one nonzero cell of row i in the sparse fixtures.
func getSparseEntry(i int) (column int, value float64) {
	return (sparseColumnCount - 1 + 7*i) % sparseColumnCount, float64(i) + 0.5
}

func formatSparseLines(header string, formatLine func(i, column int, value float64) string) string {
	var text strings.Builder
	text.WriteString(header)
	for i := range sparseRowCount {
		column, value := getSparseEntry(i)
		text.WriteString(formatLine(i, column, value) + "\n")
	}
	return text.String()
}

func formatARFFHeader(before, attributeType, after string) string {
	var text strings.Builder
	text.WriteString("@relation words\n" + before)
	for j := range sparseColumnCount {
		fmt.Fprintf(&text, "@attribute w%d %s\n", j, attributeType)
	}
	return text.String() + after + "@data\n% comment\n"
}

func formatLIBSVMFixture() string {
	return formatSparseLines("", func(i, column int, value float64) string { return fmt.Sprintf("%d %d:%g", i%2, column+1, value) })
}

func formatARFFFixture() string {
	return formatSparseLines(formatARFFHeader("", "numeric", "@attribute topic {a,b}\n"), func(i, column int, value float64) string {
		return fmt.Sprintf("{%d %g%s}", column, value, strings.Repeat(", 300 b", i%2))
	})
}

func TestSparseFilesLoadAsCSR(t *testing.T) {
	expected := make([][]float64, sparseRowCount)
	for i := range expected {
		expected[i] = make([]float64, sparseColumnCount)
		column, value := getSparseEntry(i)
		expected[i][column] = value
	}
	for _, test := range []struct {
		name, content string
		hasLabels     bool
	}{
		{"words.libsvm", formatLIBSVMFixture(), true},
		{"class_last.arff", formatARFFFixture(), true},
		{"class_first.arff", formatSparseLines(formatARFFHeader("@attribute class {0,1}\n", "real", ""), func(i, column int, value float64) string {
			return fmt.Sprintf("{0 %d,%d %g}", i%2, column+1, value)
		}), true},
		{"words.mtx", formatSparseLines("%%MatrixMarket matrix coordinate real general\n30 300 30\n", func(i, column int, value float64) string {
			return fmt.Sprintf("%d %d %g", i+1, column+1, value)
		}), false},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := mustOpen(t, writeFile(t, test.name, test.content), loaders.Options{})
			assertEqual(t, "IsSparse", d.X.IsSparse(), true)
			assertEqual(t, "rows", readRows(d), expected)
			assertEqual(t, "has labels", d.Labels != nil, test.hasLabels)
			var written bytes.Buffer
			requireNoError(t, loaders.WriteNPY(&written, d.X))
			assertEqual(t, "rows of the .npy copy", readRows(mustOpen(t, writeFile(t, "copy.npy", written.String()), loaders.Options{})), expected)
		})
	}
}

func TestSparseFileIsDenseWhereThatIsSmaller(t *testing.T) {
	d := mustOpen(t, writeFile(t, "full.libsvm", "1 1:0.5 2:3\n0 1:2 2:4\n"), loaders.Options{})
	assertEqual(t, "IsSparse", d.X.IsSparse(), false)
	assertEqual(t, "rows", readRows(d), [][]float64{{0.5, 3}, {2, 4}})
}

func TestSparseNonFiniteValues(t *testing.T) {
	path := writeFile(t, "missing.arff", formatARFFFixture()+"{5 ?, 9 1}\n")
	d := mustOpen(t, path, loaders.Options{})
	assertEqual(t, "HasMissing", d.X.HasMissing(), true)
	assertEqual(t, "missing cells", d.LoadInfo.MissingCells, 1)
	assertEqual(t, "complete rows", mustOpen(t, path, loaders.Options{Missing: "drop"}).Len(), sparseRowCount)
	assertOpenError(t, writeFile(t, "infinite.libsvm", formatLIBSVMFixture()+"1 4:1 250:inf\n"), loaders.Options{}, "row 30", "feature 250")
	assertOpenError(t, writeFile(t, "text.arff", formatARFFFixture()+"{5 many}\n"), loaders.Options{}, "w5", "not a number")
}

func TestSparseARFFObeysColumnOptions(t *testing.T) {
	d := mustOpen(t, writeFile(t, "words.arff", formatARFFFixture()), loaders.Options{Label: "w6", Ignore: "w0,topic"})
	assertEqual(t, "label", d.Labels.Name, "w6")
	assertEqual(t, "first features", d.FeatureNames[:6], []string{"w1", "w2", "w3", "w4", "w5", "w7"})
	assertEqual(t, "IsSparse", d.X.IsSparse(), true)
}

func TestSparseARFFTestPartAlignsByName(t *testing.T) {
	test := formatARFFHeader("@attribute extra numeric\n", "{0, 1}", "@attribute topic {a,b}\n") + "{0 4, 3 1}\n{1 1, 301 b}\n"
	directory := writeFiles(t, "words/train.arff", formatARFFFixture(), "words/test.arff", test)
	d := mustOpen(t, filepath.Join(directory, "words"), loaders.Options{})
	assertEqual(t, "test row", readRows(d.Test)[0][:4], []float64{0, 0, 1, 0})
	assertEqual(t, "kind", d.Test.Kind, dataset.Table)
	assertContains(t, formatLog(d), "does not have are ignored")
}

package loaders_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/loaders"
)

// The contents of the single-cell fixtures, which testdata/hdf5/generate.py writes.
var (
	fixtureCounts = [][]float64{{0, 1, 2, 0}, {1, 2, 0, 1}, {2, 0, 1, 2}, {0, 1, 2, 0}, {1, 2, 0, 1}, {2, 0, 1, 2}}
	fixtureCells  = []string{"cell0", "cell1", "cell2", "cell3", "cell4", "cell5"}
	fixtureGenes  = []string{"CD3", "CD4", "CD8", "CD19"}
)

func getFixturePath(name string) string { return filepath.Join("testdata", "hdf5", name+".gz") }

// generateRows returns sequence(rowCount*width) as rows.
func generateRows(rowCount, width int) [][]float64 {
	return slices.Collect(slices.Chunk(sequence(rowCount*width), width))
}

func TestAnnDataLayouts(t *testing.T) {
	for _, name := range []string{"anndata.h5ad", "anndata-0.7.h5ad", "anndata-0.6.h5ad"} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, getFixturePath(name), loaders.Options{})
			assertEqual(t, "X", readRows(d), fixtureCounts)
			assertEqual(t, "sparse and single-cell", []bool{d.X.IsSparse(), d.IsSingleCell}, []bool{true, true})
			assertEqual(t, "feature names", d.FeatureNames, fixtureGenes)
			assertEqual(t, "row names", d.RowNames, fixtureCells)
			assertEqual(t, "labels", labelTexts(d.Labels), []string{"T", "B", "T", "", "B", "T"})

			raw := mustOpen(t, getFixturePath(name), loaders.Options{Array: "raw/X"})
			assertEqual(t, "raw", readRows(raw), generateRows(6, 3))
			assertEqual(t, "raw feature names", raw.FeatureNames, []string{"a", "b", "c"})

			pca := mustOpen(t, getFixturePath(name), loaders.Options{Array: "X_pca"})
			assertEqual(t, "X_pca", readRows(pca), generateRows(6, 2))
			assertEqual(t, "embedding and single-cell", []bool{pca.IsEmbedding, pca.IsSingleCell}, []bool{true, false})
			assertEqual(t, "X_pca labels", labelTexts(pca.Labels), labelTexts(d.Labels))
		})
	}
}

func TestAnnDataAnnotationsAreColumns(t *testing.T) {
	type column struct {
		Role  dataset.Role
		Cells []string
	}
	d := mustOpen(t, getFixturePath("anndata.h5ad"), loaders.Options{Label: "phase"})
	actual := map[string]column{}
	for j, c := range d.Schema.Columns {
		values, cells := d.ColumnValues(j), []string{}
		for row := range min(3, values.Len()) {
			cells = append(cells, values.Format(row, c.Type))
		}
		actual[c.Name] = column{c.Role, cells}
	}
	assertEqual(t, "columns", actual, map[string]column{
		"X":           {dataset.RoleFeature, nil},
		"_index":      {dataset.RoleID, fixtureCells[:3]},
		"phase":       {dataset.RoleLabel, []string{"G", "S", "G"}},
		"bulk_labels": {dataset.RoleIgnored, []string{"T", "B", "T"}},
		"donor":       {dataset.RoleGroup, []string{"7", "7", "8"}},
		"age":         {dataset.RoleIgnored, []string{"30", "", "41"}},
		"doublet":     {dataset.RoleIgnored, []string{"true", "false", ""}},
		"note":        {dataset.RoleIgnored, []string{"a", "", "c"}},
	})
	assertEqual(t, "arrays", d.LoadInfo.Arrays, []dataset.ArrayInfo{
		{Name: "X", Shape: []int{6, 4}, IsSelected: true},
		{Name: "layers/csc", Shape: []int{6, 4}},
		{Name: "layers/dense", Shape: []int{6, 4}},
		{Name: "raw/X", Shape: []int{6, 3}},
		{Name: "obsm/X_pca", Shape: []int{6, 2}},
	})
}

func TestAnnDataMaxRowsKeepsRowsAligned(t *testing.T) {
	for _, name := range []string{"X", "layers/csc", "layers/dense"} {
		for seed := range uint64(5) {
			d := mustOpen(t, getFixturePath("anndata.h5ad"), loaders.Options{Array: name, MaxRows: 3, Seed: seed})
			assertEqual(t, "row count", d.Len(), 3)
			assertEqual(t, name, readRows(d), dataset.Gather(fixtureCounts, d.SourceRows))
			assertEqual(t, "row names", d.RowNames, dataset.Gather(fixtureCells, d.SourceRows))
		}
	}
}

func TestAnnDataWithOtherGenesIsNotCompared(t *testing.T) {
	original := *mustOpen(t, getFixturePath("anndata.h5ad"), loaders.Options{})
	other, err := loaders.OpenWithSchema(t.Context(), getFixturePath("anndata-0.7.h5ad"), &original, loaders.Options{})
	requireNoError(t, err)
	assertEqual(t, "label", labelName(other.Labels), "bulk_labels")

	original.FeatureNames = []string{"CD4", "CD3", "CD8", "CD19"}
	if _, err = loaders.OpenWithSchema(t.Context(), getFixturePath("anndata-0.7.h5ad"), &original, loaders.Options{}); err == nil {
		t.Fatal("genes in another order are accepted")
	}
	assertContains(t, err.Error(), "CD3", "same order")
}

func TestCellRangerHDF5(t *testing.T) {
	d := mustOpen(t, getFixturePath("cell-ranger-2.h5"), loaders.Options{})
	assertEqual(t, "version 2", readRows(d), fixtureCounts)
	assertEqual(t, "names", [][]string{d.RowNames, d.FeatureNames}, [][]string{fixtureCells, fixtureGenes})
	assertEqual(t, "label", labelName(d.Labels), "")

	genes := mustOpen(t, getFixturePath("cell-ranger-3.h5"), loaders.Options{})
	assertEqual(t, "gene names", genes.FeatureNames, []string{"CD3", "CD8"})
	assertEqual(t, "gene counts", readRows(genes)[:3], [][]float64{{0, 2}, {1, 0}, {2, 1}})
	antibodies := mustOpen(t, getFixturePath("cell-ranger-3.h5"), loaders.Options{Array: "Antibody Capture"})
	assertEqual(t, "antibody counts", readRows(antibodies)[:3], [][]float64{{1, 0}, {2, 1}, {0, 2}})
}

func TestLabelFileJoinsOnBarcodes(t *testing.T) {
	labels := writeFile(t, "clusters.csv", "Barcode,Cluster\ncell5,b\ncell4,b\ncell3,b\ncell2,a\ncell1,a\ncell0,a\n")
	d := mustOpen(t, getFixturePath("cell-ranger-2.h5"), loaders.Options{Labels: labels, Label: "Cluster"})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"a", "a", "a", "b", "b", "b"})
}

func listEntries(t *testing.T, directory string) (entries []loaders.Entry) {
	t.Helper()
	requireNoError(t, loaders.Discover(t.Context(), directory, func(entry loaders.Entry) { entries = append(entries, entry) }))
	return entries
}

func TestCellRangerDirectory(t *testing.T) {
	const matrix, genes = "%%MatrixMarket matrix coordinate integer general\n2 3 3\n1 1 5\n2 1 1\n2 3 4\n", "E1\tCD3\nE2\tCD4\n"
	directory := writeFiles(t, "GSM1_matrix.mtx.gz", compressGzip(matrix), "GSM1_genes.tsv", genes, "GSM1_barcodes.tsv.gz", compressGzip("AA\nAC\nAG\n"))
	for _, path := range []string{directory, filepath.Join(directory, "GSM1_matrix.mtx.gz")} {
		d := mustOpen(t, path, loaders.Options{})
		assertEqual(t, "counts", readRows(d), [][]float64{{5, 1}, {0, 0}, {0, 4}})
		assertEqual(t, "names", [][]string{d.RowNames, d.FeatureNames}, [][]string{{"AA", "AC", "AG"}, {"CD3", "CD4"}})
		assertEqual(t, "single-cell", d.IsSingleCell, true)
	}
	entries := listEntries(t, directory)
	assertEqual(t, "entries", entries, []loaders.Entry{{Path: directory, Kind: dataset.Table, Format: "10x directory", Shape: []int{3, 2}, Files: 3, Bytes: entries[0].Bytes}})

	inconsistent := writeFiles(t, "matrix.mtx", matrix, "features.tsv", genes, "barcodes.tsv", "AA\n")
	assertOpenError(t, inconsistent, loaders.Options{}, "2 × 3", "1 barcode")
}

func TestMAT73Variables(t *testing.T) {
	path := getFixturePath("variables.mat")
	for _, test := range []struct {
		name           string
		opt            loaders.Options
		expectedRows   [][]float64
		expectedLabels []string
	}{
		{"samples in columns", loaders.Options{}, generateRows(6, 4), []string{"1", "2", "1", "2", "1", "2"}},
		{"field of a struct", loaders.Options{Array: "study/scores", Label: "cells"}, generateRows(6, 2), []string{"é", "bb", "é", "bb", "é", "bb"}},
		{"sparse", loaders.Options{Array: "sparse", Label: "characters"}, fixtureCounts, []string{"cat", "ox", "cat", "ox", "cat", "ox"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := mustOpen(t, path, test.opt)
			assertEqual(t, "rows", readRows(d), test.expectedRows)
			assertEqual(t, "labels", labelTexts(d.Labels), test.expectedLabels)
		})
	}
	graphs := mustOpen(t, path, loaders.Options{Array: "connectomes", Label: "none"}).Graphs
	assertEqual(t, "graphs and nodes", []int{len(graphs), graphs[0].NodeCount()}, []int{3, 4})
	assertOpenError(t, path, loaders.Options{Array: "table"}, `class "table"`, "table2array")
}

func TestPlainHDF5ArraysByPath(t *testing.T) {
	path := getFixturePath("objects-latest.h5")
	d := mustOpen(t, path, loaders.Options{Array: "/data/X"})
	assertEqual(t, "rows", readRows(d), generateRows(4, 2))
	assertEqual(t, "the labels in the same group", labelTexts(d.Labels), []string{"é", "b", "", "b"})

	records := mustOpen(t, path, loaders.Options{Array: "records", Label: "label", Ignore: "none"})
	assertEqual(t, "feature names", records.FeatureNames, []string{"size", "position.a", "position.b"})

	assertOpenError(t, path, loaders.Options{Array: "missing"}, "--array missing", "data/X")
	assertOpenError(t, path, loaders.Options{Array: "external link"}, "never followed")
}

func TestTransposeInContainers(t *testing.T) {
	for _, test := range []struct {
		name, file, array string
		expectedCount     int
	}{
		{"plain HDF5", "objects-latest.h5", "data/X", 2},
		{"MATLAB matrix", "variables.mat", "scores", 2},
		{"MATLAB sparse matrix", "variables.mat", "sparse", 4},
		{"MATLAB array of three axes", "variables.mat", "connectomes", 4},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := mustOpen(t, getFixturePath(test.file), loaders.Options{Array: test.array, Label: "none", Transpose: true})
			assertEqual(t, "sample count", d.Len(), test.expectedCount)
		})
	}
	assertOpenError(t, getFixturePath("anndata.h5ad"), loaders.Options{Transpose: true}, "--transpose does not apply")
}

func TestANNBenchmarksDeclareTheirMetric(t *testing.T) {
	d := mustOpen(t, getContainerPath(t, "hdf5/vectors-angular.hdf5"), loaders.Options{})
	assertEqual(t, "metric", knn.SelectDefaultMetric(d), neighbors.Cosine)
	assertEqual(t, "label choices", d.LoadInfo.LabelChoices, nil)
}

func TestNumberedAnnDataFilesAreNotShards(t *testing.T) {
	content, err := os.ReadFile(getContainerPath(t, "cells/csr.h5ad"))
	requireNoError(t, err)
	directory := writeFiles(t, "sample1.h5ad", string(content), "sample2.h5ad", string(content))
	entries := listEntries(t, directory)
	assertEqual(t, "entry count", len(entries), 2)
	assertEqual(t, "arrays", entries[0].Arrays, []dataset.ArrayInfo{
		{Name: "X", Shape: []int{120, 120}, IsSelected: true}, {Name: "layers/doubled", Shape: []int{120, 120}}, {Name: "obsm/X_pca", Shape: []int{120, 24}},
	})
	assertOpenError(t, directory, loaders.Options{}, "open one file")
}

// FuzzHDF5Layouts opens single-cell and MAT files with changed bytes. Each edit is two bytes of
// position and one of value.
func FuzzHDF5Layouts(f *testing.F) {
	const editBytes = 3
	var fixtures [][]byte
	for i, name := range []string{"anndata.h5ad", "anndata-0.7.h5ad", "anndata-0.6.h5ad", "cell-ranger-3.h5", "variables.mat"} {
		compressed, err := os.ReadFile(getFixturePath(name))
		requireNoError(f, err)
		reader, err := gzip.NewReader(bytes.NewReader(compressed))
		requireNoError(f, err)
		content, err := io.ReadAll(reader)
		requireNoError(f, err)
		fixtures = append(fixtures, content)
		f.Add(uint8(i), uint8(i), []byte{0, 8, 0xff, 0x80, 3, 1})
	}
	variants := []loaders.Options{{}, {MaxRows: 2}, {Array: "X_pca"}, {Array: "csc", MaxRows: 2}, {Array: "sparse", Label: "cells"}, {Label: "characters"}}
	f.Fuzz(func(t *testing.T, fixture, variant uint8, edits []byte) {
		content, opt := slices.Clone(fixtures[int(fixture)%len(fixtures)]), variants[int(variant)%len(variants)]
		for ; len(edits) >= editBytes; edits = edits[editBytes:] {
			content[int(binary.LittleEndian.Uint16(edits))%len(content)] = edits[editBytes-1]
		}
		opt.Streams = loaders.NewStreams(bytes.NewReader(content))
		assertErrorOrValidDataset(t, loaders.Stdin, opt)
	})
}

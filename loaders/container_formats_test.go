package loaders_test

import (
	"compress/zlib"
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

// fixtureLabels and generateFixtureRows equal LABELS and MATRIX in testdata/containers/generate.py.
var fixtureLabels = []string{"a", "bé", "a", "c", "bé", "c"}

func generateFixtureRows() [][]float64 {
	rows := make([][]float64, len(fixtureLabels))
	for i := range rows {
		for j := range 4 {
			rows[i] = append(rows[i], float64(max((7*i+3*j)%11-4, 0)))
		}
	}
	return rows
}

func getContainerFixturePath(name string) string {
	return filepath.Join("testdata", "containers", name)
}

func readContainerFixture(tb testing.TB, name string) string {
	tb.Helper()
	content, err := os.ReadFile(getContainerFixturePath(name))
	requireNoError(tb, err)
	return string(content)
}

func TestContainerArraysMatchTheirWriters(t *testing.T) {
	torchArrays := []string{"strided", "offset", "parameter", "rows", "nested/3/1/0", "bfloat16", "uint16"}
	matArrays := []string{"dense", "by_column", "sparse", "outer/inner/single"}
	for _, test := range []struct {
		file, label    string
		arrays, labels []string
	}{
		{file: "views.pt", arrays: torchArrays, labels: fixtureLabels},
		{file: "protocol-4.pt", arrays: torchArrays, labels: fixtureLabels},
		{file: "legacy.pt", arrays: []string{""}, labels: []string{"0", "1", "0", "2", "1", "2"}},
		{file: "version-5.mat", arrays: matArrays, labels: fixtureLabels},
		{file: "version-7.mat", arrays: matArrays, label: "characters", labels: fixtureLabels},
		{file: "csr.npz", arrays: []string{""}},
		{file: "csc.npz", arrays: []string{""}},
		{file: "coo.npz", arrays: []string{""}},
		{file: "dia.npz", arrays: []string{""}},
		{file: "bsr.npz", arrays: []string{""}},
		{file: "savez.npz", arrays: []string{""}, labels: fixtureLabels},
		{file: "types.feather", arrays: []string{"fixed"}, labels: fixtureLabels},
	} {
		for _, name := range test.arrays {
			t.Run(test.file+" "+name, func(t *testing.T) {
				opt := loaders.Options{Array: name, Label: test.label}
				d := mustOpen(t, getContainerFixturePath(test.file), opt)
				assertEqual(t, "rows", readRows(d), generateFixtureRows())
				assertEqual(t, "labels", labelTexts(d.Labels), test.labels)
				opt.MaxRows = 3
				sample := mustOpen(t, getContainerFixturePath(test.file), opt)
				assertEqual(t, "sample size", sample.Len(), opt.MaxRows)
				assertEqual(t, "sampled rows", readRows(sample), dataset.Gather(generateFixtureRows(), sample.SourceRows))
			})
		}
	}
}

func TestArrowMatchesParquet(t *testing.T) {
	for _, name := range []string{"types.feather", "types.arrows"} {
		for _, opt := range []loaders.Options{{}, {Array: "nested.list.element"}, {MaxRows: 5}} {
			expected := mustOpen(t, getContainerFixturePath("types.parquet"), opt)
			actual := mustOpen(t, getContainerFixturePath(name), opt)
			assertEqual(t, name+" rows", readRows(actual), readRows(expected))
			assertEqual(t, name+" schema", actual.Schema.Columns, expected.Schema.Columns)
			assertEqual(t, name+" decisions", actual.LoadInfo.Decisions, expected.LoadInfo.Decisions)
		}
	}
}

func TestHuggingFaceDirectoryIsOneDataset(t *testing.T) {
	shard := readContainerFixture(t, "types.arrows")
	directory := writeFiles(t, "set/dataset_dict.json", `{"splits": ["train", "test"]}`,
		"set/train/data-00000-of-00002.arrow", shard, "set/train/data-00001-of-00002.arrow", shard, "set/train/cache-086c0d951a069a20.arrow", shard,
		"set/train/state.json", `{"_data_files": [{"filename": "a"}]}`, "set/train/dataset_info.json", "{}",
		"set/test/data-00000-of-00001.arrow", shard, "set/test/state.json", "{}", "set/test/dataset_info.json", "{}")
	d := mustOpen(t, filepath.Join(directory, "set"), loaders.Options{})
	assertEqual(t, "row counts", []int{d.Len(), d.Test.Len()}, []int{12, 6})
	assertEqual(t, "rows of one split", mustOpen(t, filepath.Join(directory, "set", "train"), loaders.Options{}).Len(), 12)
	assertEqual(t, "discovered paths", discoverPaths(t, directory), []string{"set"})
}

// discoverPaths returns the path of each entry below directory, relative to it.
func discoverPaths(t *testing.T, directory string) (paths []string) {
	t.Helper()
	for _, entry := range listEntries(t, directory) {
		paths = append(paths, filepath.ToSlash(strings.TrimPrefix(entry.Path, directory+string(filepath.Separator))))
	}
	return paths
}

// encodeBigEndianMAT returns a file with the variable X of doubles, which are stored as int16.
func encodeBigEndianMAT(rowCount, columnCount int32, values [4]int16) string {
	body := encodeBinary(binary.BigEndian, []int32{6, 8, 6, 0, 5, 8, rowCount, columnCount, 1<<16 | 1}, []byte("X\x00\x00\x00"), []int32{3, 8}, values)
	return "MATLAB 5.0" + strings.Repeat(" ", 114) + "\x01\x00MI" + encodeBinary(binary.BigEndian, []int32{14, int32(len(body))}) + body
}

// compressMAT compresses everything after the header of a big-endian file as one variable.
func compressMAT(content string) string {
	const headerBytes, typeCompressed = 128, 15
	var compressed strings.Builder
	w := zlib.NewWriter(&compressed)
	_, _ = w.Write([]byte(content[headerBytes:]))
	_ = w.Close()
	return content[:headerBytes] + encodeBinary(binary.BigEndian, []int32{typeCompressed, int32(compressed.Len())}) + compressed.String()
}

func TestBigEndianMATIsColumnMajor(t *testing.T) {
	d := mustOpen(t, writeFile(t, "x.mat", encodeBigEndianMAT(2, 2, [4]int16{1, -2, 300, 4})), loaders.Options{Kind: dataset.Table})
	assertEqual(t, "rows", readRows(d), [][]float64{{1, 300}, {-2, 4}})
}

// encodeTorch returns an archive with pickle and the storage "0" of four float32 values.
func encodeTorch(pickle string) string {
	return compressZip("a/data.pkl", pickle, "a/version", "3\n", "a/data/0", encodeLittleEndian([]float32{1, 2, 3, 4}))
}

// encodeTensorPickle returns the pickle of a matrix in the storage "0". sizes has the opcodes of its
// offset, shape and strides.
func encodeTensorPickle(sizes string) string {
	return "\x80\x02ctorch._utils\n_rebuild_tensor_v2\n((U\x07storagectorch\nFloatStorage\nU\x010U\x03cpuK\x04tQ" + sizes + "\x89}tR."
}

func encodeCOO(shape string, rows, columns []float64) string {
	return compressZip("format.npy", encodeTypedNPY("'|S3'", "False", "", "coo"), "shape.npy", shape,
		"data.npy", encodeNPY("2,", 1, 2), "row.npy", encodeNPY("2,", rows...), "col.npy", encodeNPY("2,", columns...))
}

func TestSparseNPZStaysSparseAndSumsDuplicates(t *testing.T) {
	d := mustOpen(t, writeFile(t, "x.npz", encodeCOO(encodeNPY("2,", 3, 1000), []float64{2, 2}, []float64{999, 999})), loaders.Options{})
	assertEqual(t, "IsSparse", d.X.IsSparse(), true)
	assertEqual(t, "last row", readRows(d)[2], append(make([]float64, 999), 3))
}

func TestSquareSparseNPZIsAGraphIfSymmetric(t *testing.T) {
	for _, test := range []struct {
		name                string
		columns             []float64
		requested, expected dataset.Kind
	}{
		{name: "symmetric", columns: []float64{1, 0}, expected: dataset.Graphs},
		{name: "asymmetric", columns: []float64{1, 2}, expected: dataset.Table},
		{name: "requested graph", columns: []float64{1, 2}, requested: dataset.Graphs, expected: dataset.Graphs},
		{name: "requested table", columns: []float64{1, 0}, requested: dataset.Table, expected: dataset.Table},
	} {
		path := writeFile(t, "x.npz", encodeCOO(encodeNPY("2,", 3, 3), []float64{0, 1}, test.columns))
		assertEqual(t, test.name, mustOpen(t, path, loaders.Options{Kind: test.requested}).Kind, test.expected)
	}
}

func TestBadContainersNameTheCause(t *testing.T) {
	legacy, stream := readContainerFixture(t, "legacy.pt"), readContainerFixture(t, "types.arrows")
	for _, test := range []struct{ name, content, array, expected string }{
		{name: "call.pt", content: encodeTorch("\x80\x02cbuiltins\nprint\nU\x02hi\x85R."), expected: "builtins.print, which is never executed"},
		{name: "opcode.pt", content: encodeTorch("\x80\x02))\x81."), expected: "NEWOBJ"},
		{name: "numpy.pt", content: readContainerFixture(t, "numpy.pt"), expected: "multiarray._reconstruct"},
		{name: "cycle.pt", content: encodeTorch("\x80\x02]q\x00h\x00a."), expected: "cyclic"},
		{name: "overrun.pt", content: encodeTorch(encodeTensorPickle("K\x01K\x02K\x02\x86K\x02K\x01\x86")), expected: "past the end of its storage"},
		{name: "expanded.pt", content: encodeTorch(encodeTensorPickle("K\x00J\xff\xff\xff\x7fK\x02\x86K\x00K\x01\x86")), expected: "over the limit"},
		{name: "legacy.pt", content: legacy[:len(legacy)-1], expected: "is truncated"},
		{name: "complex.mat", content: readContainerFixture(t, "version-7.mat"), array: "complex", expected: "complex numbers"},
		{name: "old.mat", content: readContainerFixture(t, "version-4.mat"), expected: "version 4"},
		{name: "excess.mat", content: compressMAT(encodeBigEndianMAT(2, 2, [4]int16{}) + "excess"), expected: "more data than it declares"},
		{name: "shape.mat", content: encodeBigEndianMAT(1<<30, 1<<20, [4]int16{}), expected: "and has 4"},
		{name: "index.npz", content: encodeCOO(encodeNPY("2,", 2, 2), []float64{0, 2}, []float64{0, 1}), expected: "outside its shape"},
		{name: "rows.npz", content: encodeCOO(encodeNPY("2,", 2e9, 2), []float64{0, 1}, []float64{0, 1}), expected: "over the limit"},
		{name: "axes.npz", content: encodeCOO(encodeNPY("3,", 2, 2, 2), []float64{0, 1}, []float64{0, 1}), expected: "two axes"},
		{name: "stream.arrows", content: stream[:len(stream)-100], expected: "is truncated"},
		{name: "old.feather", content: "FEA1\x00\x00\x00\x00", expected: "version 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			assertOpenError(t, writeFile(t, test.name, test.content), loaders.Options{Array: test.array}, test.expected)
		})
	}
}

func FuzzMAT(f *testing.F) {
	fuzzOpen(f, readContainerFixture(f, "version-5.mat"), readContainerFixture(f, "version-7.mat"), encodeBigEndianMAT(2, 2, [4]int16{1, 2, 3, 4}))
}

func FuzzTorch(f *testing.F) {
	fuzzOpen(f, readContainerFixture(f, "legacy.pt"), readContainerFixture(f, "views.pt"))
}

func FuzzArrow(f *testing.F) {
	fuzzOpen(f, readContainerFixture(f, "types.feather"), readContainerFixture(f, "types.arrows"))
}

// FuzzSparseNPZ mutates the arrays, since a mutation of the archive only fails its checksum.
func FuzzSparseNPZ(f *testing.F) {
	for _, layout := range []string{"csr", "csc", "coo", "dia", "bsr"} {
		f.Add(layout, "2,", "\x02\x02", "\x00\x01\x02", "\x01\x00")
		f.Add(layout, "2, 1, 2", "\x02\x04", "\x00\x01\x02", "\x01\x00")
	}
	f.Fuzz(func(t *testing.T, layout, dataShape, shape, offsets, indices string) {
		encodeList := func(values string) string {
			return encodeTypedNPY("'|i1'", "False", strconv.Itoa(len(values))+",", values)
		}
		content := compressZip("format.npy", encodeTypedNPY("'|S3'", "False", "", layout), "shape.npy", encodeList(shape),
			"data.npy", encodeNPY(dataShape, sequence(16)...), "indptr.npy", encodeList(offsets), "row.npy", encodeList(offsets),
			"indices.npy", encodeList(indices), "col.npy", encodeList(indices), "offsets.npy", encodeList(indices))
		assertErrorOrValidDataset(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(strings.NewReader(content))})
	})
}

func TestKnownFormatsAreListedOnceWithAdvice(t *testing.T) {
	directory := writeFiles(t, "table.csv", "a,b\n1,2\n3,5\n", "part-1.pkl", "(lp0\n.", "part-2.pkl", "(lp0\n.", "frame.rds", compressGzip("X\n\x00\x00\x00\x03"),
		"store.zarr/zarr.json", "{}", "store.zarr/X/zarr.json", "{}", "store.zarr/X/c/0", "\x00")
	assertEqual(t, "paths", discoverPaths(t, directory), []string{"table.csv", "frame.rds", "part-1.pkl", "store.zarr"})
	for _, entry := range listEntries(t, directory)[1:] {
		assertOpenError(t, entry.Path, loaders.Options{}, entry.Advice.Error())
	}
	assertEqual(t, "rows of the directory", mustOpen(t, directory, loaders.Options{}).Len(), 2)
}

package loaders_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders"
)

// fuzzOpen opens mutations of seeds, and of their prefixes, from standard input.
func fuzzOpen(f *testing.F, seeds ...string) {
	f.Helper()
	for _, seed := range seeds {
		f.Add([]byte(seed))
		f.Add([]byte(seed[:len(seed)*2/3]))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		assertErrorOrValidDataset(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(bytes.NewReader(content))})
	})
}

func assertErrorOrValidDataset(t *testing.T, path string, opt loaders.Options) {
	t.Helper()
	d, err := loaders.Open(t.Context(), path, opt)
	if panicked, ok := errors.AsType[*work.PanicError](err); ok {
		t.Fatalf("%v\n%s", panicked, panicked.Stack)
	}
	if err != nil {
		if strings.Contains(err.Error(), "\n") {
			t.Fatalf("the error has more than one line: %q", err)
		}
		return
	}
	if d.Len() == 0 || d.Kind != dataset.Graphs && d.X.Cols() == 0 || d.Labels != nil && len(d.Labels.ClassIndices) != d.Len() {
		t.Fatalf("%d samples of %d features, with labels %v", d.Len(), d.X.Cols(), d.Labels)
	}
	for _, value := range slices.Concat(readRows(d)...) {
		if math.IsInf(value, 0) || math.IsNaN(value) && !d.X.HasMissing() {
			t.Fatalf("X contains %v", value)
		}
	}
	for _, g := range d.Graphs {
		for i := range g.NodeCount() {
			targets, weights := g.Row(i)
			if !slices.IsSorted(targets) || slices.ContainsFunc(weights, func(w float64) bool { return w == 0 || math.IsNaN(0*w) }) {
				t.Fatalf("row %d has targets %v and weights %v", i, targets, weights)
			}
		}
	}
}

func FuzzDelimited(f *testing.F) {
	fuzzOpen(f, "id,a,label\n1,\"1,5\",x\n2,NA,y\n", "# a b\n1.5 2\n3 4e1\n", "t;;\na;b;v\n1,5;2.000;[1 2]\nTotal;1;\n", ",a,b\na,0,1\nb,1,0\n", compressGzip("a\tb\n1\t2\n"))
}

func FuzzJSON(f *testing.F) {
	fuzzOpen(f, `[{"a":1,"v":[1,null]},{"v":[2,3],"b":{"c":"x"}}]`, "{\"a\":1}\n{\"a\":NaN,\"b\":true}\n", `{"a":{"0":1,"1":2},"b":{"0":3}}`, `{"columns":["a"],"data":[[1]]}`)
}

func FuzzARFF(f *testing.F) {
	fuzzOpen(f, "@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n1,x\n{0 2}\n",
		"@relation r\n@attribute s relational\n@attribute t real\n@end s\n@attribute c {x}\n@data\n'1,2\\n3,?',x\n")
}

func FuzzTS(f *testing.F) {
	fuzzOpen(f, "@problemName p\n@classLabel true a\n@data\n1,2:3,?:a\n1:2:a\n", "@timeStamps true\n@data\n(0,1),(1,2)\n")
}

func FuzzLIBSVM(f *testing.F) { fuzzOpen(f, "1 1:2 3:4.5\n-1 qid:2 2:1 # note\n0\n") }

func FuzzWordVectors(f *testing.F) {
	fuzzOpen(f, "2 3\na 1 2 3\nb 4 5 6\n", "a 1.0 2.0 3.0\n, 4.0 5.0 6.0\n", "2 2\na "+encodeLittleEndian([]float32{1, 2})+"\nb "+encodeLittleEndian([]float32{3, 4}))
}

func FuzzNumPy(f *testing.F) {
	fuzzOpen(f, encodeNPY("1, 2, 2", 1, 2, 3, 4), encodeTypedNPY("'>i2'", "True", "2, 2", "12345678"), encodeTypedNPY("[('a', '<f2', (2,)), ('label', '<U1')]", "False", "1,", "1234a\x00\x00\x00"),
		compressZip("x_train.npy", encodeNPY("1, 1", 1), "y_train.npy", encodeNPY("1,", 1), "x_test.npy", encodeNPY("1, 1", 2)))
}

func FuzzParquet(f *testing.F) {
	type record struct {
		Size   *float64           `parquet:"size,optional"`
		Label  string             `parquet:"label,dict"`
		Vector []float32          `parquet:"vector,list"`
		Extra  map[string]float64 `parquet:"extra"`
	}
	fuzzOpen(f, encodeParquet(f, []record{{new(0.5), "a", []float32{1, 2}, map[string]float64{"k": 1}}, {nil, "b", []float32{3, 4}, nil}}))
}

// FuzzWorksheet mutates the XML, since a mutation of the archive only fails its checksum.
func FuzzWorksheet(f *testing.F) {
	f.Add(sheetHeaderXML + `<row r="3"><c r="A3"><v>1</v></c><c s="1"><f/><v>2</v></c></row><row><c r="B4" t="e"><v>#N/A</v></c></row><mergeCell ref="A3:A4"/>`)
	f.Fuzz(func(t *testing.T, rows string) {
		assertErrorOrValidDataset(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(strings.NewReader(encodeSheetXML("", rows)))})
	})
}

func FuzzIDX(f *testing.F) {
	fuzzOpen(f, "\x00\x00\x08\x03"+encodeBinary(binary.BigEndian, []uint32{1, 2, 2})+"abcd")
}

func FuzzSafetensors(f *testing.F) {
	fuzzOpen(f, encodeSafetensors(`{"x":{"dtype":"F16","shape":[2,1],"data_offsets":[0,4]},"y":{"dtype":"U8","shape":[2],"data_offsets":[4,6]}}`, "123456"))
}

func FuzzVecs(f *testing.F) {
	fuzzOpen(f, encodeLittleEndian(int32(2), []float32{1, 2}, int32(2), []float32{3, 4}))
}

func FuzzGraphML(f *testing.F) {
	fuzzOpen(f, `<graphml><graph><edge source="1" target="2"/><edge source="2" target="b"></edge></graph></graphml>`,
		encodeGraphML(`<key id="w" for="edge" attr.name="weight"><default>2</default></key>`, "directed", `<node id="a"/><edge source="a" target="b"><data key="w">1</data></edge>`))
}

func FuzzGML(f *testing.F) {
	fuzzOpen(f, `graph [ directed 1 node [ id 1 label "a" ] node [ id 2 ] edge [ source 1 target 2 weight 2 ] ]`)
}

func FuzzEdgeList(f *testing.F) {
	fuzzOpen(f, generateRing(4, 2), "source,target,weight\na,b,1\nb,c,2\n", "# nodes edges\na b {'weight': 2}\n")
}

func FuzzMatrixMarket(f *testing.F) {
	fuzzOpen(f, "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 3\n", "%%MatrixMarket matrix array real skew-symmetric\n2 2\n1\n")
}

func FuzzTU(f *testing.F) {
	f.Add("1, 2\n2, 1\n", "1\n1\n2\n")
	directory := f.TempDir() // creating a directory per input would dominate the run time
	f.Fuzz(func(t *testing.T, edges, indicator string) {
		path := filepath.Join(directory, "D_A.txt")
		requireNoError(t, os.WriteFile(path, []byte(edges), 0o600))
		requireNoError(t, os.WriteFile(filepath.Join(directory, "D_graph_indicator.txt"), []byte(indicator), 0o600))
		assertErrorOrValidDataset(t, path, loaders.Options{})
	})
}

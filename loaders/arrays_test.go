package loaders_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders"
)

func encodeSafetensors(header, data string) string {
	return encodeLittleEndian(uint64(len(header))) + header + data
}

func TestArrayEncodingsGiveTheSameRows(t *testing.T) {
	for name, content := range map[string]string{
		"int32.npy":          encodeTypedNPY("'<i4'", "False", "2, 3", encodeLittleEndian([]int32{1, -2, 3, 4, 5, 6})),
		"big.npy":            encodeTypedNPY("'>f4'", "False", "2, 3", encodeBinary(binary.BigEndian, []float32{1, -2, 3, 4, 5, 6})),
		"fortran.npy":        encodeTypedNPY("'<f8'", "True", "2, 3", encodeLittleEndian([]float64{1, 4, -2, 5, 3, 6})),
		"fortran.npy.gz":     compressGzip(encodeTypedNPY("'|i1'", "True", "2, 3", encodeLittleEndian([]int8{1, 4, -2, 5, 3, 6}))),
		"records.npy":        encodeTypedNPY("[('v', '<f4', (3,)), ('', '|V4')]", "False", "2,", encodeLittleEndian([]float32{1, -2, 3, 0, 4, 5, 6, 0})),
		"one.npz":            compressZip("arr_0.npy", encodeNPY("2, 3", 1, -2, 3, 4, 5, 6)),
		"with-pickle.npz":    compressZip("X.npy", encodeNPY("2, 3", 1, -2, 3, 4, 5, 6), "meta.npy", encodeTypedNPY("'|O'", "False", "", "\x80\x04")),
		"short-idx2-ubyte":   "\x00\x00\x0b\x02" + encodeBinary(binary.BigEndian, []uint32{2, 3}, []int16{1, -2, 3, 4, 5, 6}),
		"a.ivecs":            encodeLittleEndian([]int32{3, 1, -2, 3, 3, 4, 5, 6}),
		"bf.safetensors":     encodeSafetensors(`{"__metadata__":{},"w":{"dtype":"BF16","shape":[2,3],"data_offsets":[0,12]}}`, encodeLittleEndian([]uint16{0x3f80, 0xc000, 0x4040, 0x4080, 0x40a0, 0x40c0})),
		"spaced.safetensors": encodeSafetensors("\n{ \"w\": {\"dtype\": \"I8\", \"shape\": [2, 3], \"data_offsets\": [0, 6]}}  ", encodeLittleEndian([]int8{1, -2, 3, 4, 5, 6})),
		"a.mtx":              "%%MatrixMarket matrix array real general\n2 3\n1\n4\n-2\n5\n3\n6\n",
	} {
		assertEqual(t, name, readRows(mustOpen(t, writeFile(t, name, content), loaders.Options{})), [][]float64{{1, -2, 3}, {4, 5, 6}})
	}
}

func TestNPYRecordFieldNames(t *testing.T) {
	descr := `[('5\'10"', '<f4'), (('Title', 'b'), '<f4'), ("caf` + "\xe9" + `", '<f4')]`
	d := mustOpen(t, writeFile(t, "a.npy", encodeTypedNPY(descr, "False", "1,", encodeLittleEndian([]float32{0.5, 1.5, 2.5}))), loaders.Options{})
	assertEqual(t, "names", d.FeatureNames, []string{`5'10"`, "b", "café"})
	assertEqual(t, "rows", readRows(d), [][]float64{{0.5, 1.5, 2.5}})
}

func TestNPYNotATimeIsMissing(t *testing.T) {
	data := encodeLittleEndian([]int64{1, 20, math.MinInt64, 7, 3, math.MinInt64})
	d := mustOpen(t, writeFile(t, "a.npy", encodeTypedNPY("'<m8[s]'", "False", "3, 2", data)), loaders.Options{})
	assertEqual(t, "durations", readRows(d), [][]float64{{1, 20}, {nan, 7}, {3, nan}})
	d = mustOpen(t, writeFile(t, "a.npy", encodeTypedNPY("[('when', '<M8[15m]'), ('delay', '<m8[s]')]", "False", "3,", data)), loaders.Options{})
	assertEqual(t, "dates", d.ColumnValues(0).Numbers, []float64{900, nan, 2700})
}

func TestInvalidArrays(t *testing.T) {
	for name, test := range map[string]struct {
		content  string
		expected []string
	}{
		"truncated":             {encodeNPY("2, 2", 1, 2, 3), []string{"2 rows", "1"}},
		"truncated under gzip":  {compressGzip(encodeNPY("900000, 9000", sequence(40000)...)), []string{"900000", "4 are"}},
		"no columns":            {encodeNPY("2, 0"), []string{"empty"}},
		"row over the limit":    {encodeNPY("2, 99999999999, 99999999999"), []string{"limit"}},
		"infinite value":        {encodeNPY("1, 2", 1, math.Inf(1)), []string{"row 0", "column 1", "infinite"}},
		"complex dtype":         {encodeTypedNPY("'<c16'", "False", "1,", encodeLittleEndian(sequence(2))), []string{"c16"}},
		"nested record":         {encodeTypedNPY("[('p', [('x', '<f8')])]", "False", "1,", encodeLittleEndian(sequence(1))), []string{"nested"}},
		"header over the limit": {"\x93NUMPY\x02\x00\xff\xff\xff\xff{", []string{"limit"}},
		"too few labels":        {compressZip("X.npy", encodeNPY("2, 1", 1, 2), "y.npy", encodeNPY("1,", 1)), []string{"2 samples", "1 label"}},
		"truncated tensor":      {encodeSafetensors(`{"w":{"dtype":"F32","shape":[9,1],"data_offsets":[0,36]}}`, "1234"), []string{"9 rows"}},
	} {
		t.Run(name, func(t *testing.T) {
			assertOpenError(t, writeFile(t, "invalid.npy", test.content), loaders.Options{}, test.expected...)
		})
	}
}

func TestWrittenArraysRoundTrip(t *testing.T) {
	for _, path := range []string{"demo:digits", "demo:wine", "demo:sine-const", writeFile(t, "t.csv", "subject,a,label\n1,0.5,é\n1,,\n2,2,bee\n")} {
		t.Run(filepath.Base(path), func(t *testing.T) {
			expected := mustOpen(t, path, loaders.Options{})
			var npz, npy bytes.Buffer
			requireNoError(t, loaders.WriteNPZ(&npz, expected))
			actual := mustOpen(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(&npz)})
			assertEqual(t, "kind", actual.Kind, expected.Kind)
			assertEqual(t, "shape", actual.Shape, expected.Shape)
			assertEqual(t, "bytes", actual.X.SizeBytes(), expected.X.SizeBytes())
			assertEqual(t, "labels", labelTexts(actual.Labels), labelTexts(expected.Labels))
			assertEqual(t, "groups", labelTexts(actual.Groups), labelTexts(expected.Groups))
			assertEqual(t, "npz rows", readRows(actual), readRows(expected))

			requireNoError(t, loaders.WriteNPY(&npy, expected.X))
			actual = mustOpen(t, loaders.Stdin, loaders.Options{Streams: loaders.NewStreams(&npy)})
			assertEqual(t, "npy rows", readRows(actual), readRows(expected))
		})
	}
}

func TestShardsMayDifferInTypeAndOrder(t *testing.T) {
	encodeShard := func(x, descr, labels string) string {
		return compressZip("X.npy", x, "y.npy", encodeTypedNPY(descr, "False", "2,", labels))
	}
	d := mustOpen(t, writeFiles(t,
		"part-1.npz", encodeShard(encodeTypedNPY("'|u1'", "False", "2, 3", "\x01\x02\x03\x04\x05\x06"), "'|S1'", "ab"),
		"part-2.npz", encodeShard(encodeTypedNPY("'<f4'", "True", "2, 3", encodeLittleEndian([]float32{7, 10, 8, 11, 9, 12.5})), "'|S3'", "cata\x00\x00"),
		"part-3.npz", encodeShard(encodeNPY("2, 3", 0.1, 0, 0, 0, 0, -1), "'<U1'", encodeLittleEndian([]uint32{'b', 'é'})),
	), loaders.Options{})
	assertEqual(t, "rows", readRows(d), [][]float64{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12.5}, {0.1, 0, 0}, {0, 0, -1}})
	assertEqual(t, "labels", labelTexts(d.Labels), []string{"a", "b", "cat", "a", "b", "é"})
	assertOpenError(t, writeFiles(t, "a1.npy", encodeNPY("1, 2", 1, 2), "a2.npy", encodeTypedNPY("'|S1'", "False", "1, 2", "ab")), loaders.Options{}, "shards")
}

func TestFortranOrderAtAnyShape(t *testing.T) {
	for _, shape := range [][3]int{{1, 5, 2}, {7, 3, 4}, {40, 300, 100}, {9000, 25, 5}, {600_000, 1, 2}} {
		rowCount, height, width := shape[0], shape[1], shape[2]
		stored := make([]float64, 0, rowCount*height*width)
		for column := range height * width {
			for i := range rowCount {
				stored = append(stored, float64((i*height+column%height)*width+column/height))
			}
		}
		path := writeFile(t, "a.npy", encodeTypedNPY("'<f8'", "True", fmt.Sprintf("%d, %d, %d", rowCount, height, width), encodeLittleEndian(stored)))
		if actual := slices.Concat(readRows(mustOpen(t, path, loaders.Options{Kind: dataset.Table}))...); !slices.Equal(actual, sequence(rowCount*height*width)) {
			t.Errorf("shape %v: the values are out of order", shape)
		}
	}
}

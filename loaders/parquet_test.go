package loaders_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders"
)

func encodeParquet[T any](tb testing.TB, records []T, options ...parquet.WriterOption) string {
	tb.Helper()
	var encoded strings.Builder
	requireNoError(tb, parquet.Write(&encoded, records, options...))
	return encoded.String()
}

func openParquet[T any](tb testing.TB, records []T, options ...parquet.WriterOption) *dataset.Dataset {
	tb.Helper()
	return mustOpen(tb, writeFile(tb, "t.parquet", encodeParquet(tb, records, options...)), loaders.Options{})
}

func TestParquetScalarTypes(t *testing.T) {
	type record struct {
		Price int64     `parquet:"price,decimal(2:10)"`
		Count uint32    `parquet:"count"`
		Size  *float32  `parquet:"size,optional"`
		IsWet bool      `parquet:"wet"`
		Seen  time.Time `parquet:"seen"`
		Label string    `parquet:"label"`
	}
	d := openParquet(t, []record{{-125, 1 << 31, new(float32(0.5)), true, time.Unix(1, 0), "a"}, {50, 2, nil, false, time.Unix(2, 0), "b"}})
	assertEqual(t, "rows", readRows(d), [][]float64{{-1.25, 1 << 31, 0.5, 1}, {0.5, 2, nan, 0}})
	assertEqual(t, "ignored", d.LoadInfo.Ignored, []string{"seen"})
	assertEqual(t, "seconds", d.ColumnValues(d.Schema.Find("seen")).Numbers, []float64{1, 2})
}

func TestParquetHashIsNotAFeature(t *testing.T) {
	type record struct {
		Size     float64 `parquet:"size"`
		Signed   int64   `parquet:"p"`
		Unsigned uint64  `parquet:"q"`
	}
	random := work.NewRandom(0, "hashes")
	var records []record
	for i := range 40 {
		records = append(records, record{measurement(i), int64(random.Uint64()), random.Uint64()})
	}
	assertEqual(t, "features", openParquet(t, records).FeatureNames, []string{"size"})
}

func TestParquetFloat16(t *testing.T) {
	// pyarrow wrote it from pandas.DataFrame({"p": [0.5, -2], "q": [3, 1.25]}, dtype="float16").
	assertEqual(t, "rows", readRows(mustOpen(t, "testdata/half.parquet", loaders.Options{})), [][]float64{{0.5, 3}, {-2, 1.25}})
}

func TestParquetStringsAreLiteral(t *testing.T) {
	type record struct {
		Size  float64 `parquet:"size"`
		Label string  `parquet:"label,dict"`
	}
	for name, labels := range map[string][]string{"missing-value words": {"NA", "EU", "null"}, "equal numbers": {"1.1", "1.10", "1.2"}} {
		t.Run(name, func(t *testing.T) {
			assertEqual(t, "labels", labelTexts(openParquet(t, []record{{0.5, labels[0]}, {1.5, labels[1]}, {0.25, labels[2]}}).Labels), labels)
		})
	}
}

type vectorRecord[T any] struct {
	Vector T `parquet:"vector"`
}

func TestParquetVectorEncodings(t *testing.T) {
	type listRecord[T any] struct {
		Vector []T `parquet:"vector,list"`
	}
	type sparkVector struct {
		Type    int32     `parquet:"type"`
		Size    *int32    `parquet:"size,optional"`
		Indices []int32   `parquet:"indices,list"`
		Values  []float64 `parquet:"values,list"`
	}
	for name, d := range map[string]*dataset.Dataset{
		"float32": openParquet(t, []listRecord[float32]{{[]float32{0, 1, 0}}, {[]float32{1, 1, 0}}, {[]float32{0, 0, 0}}}),
		"boolean": openParquet(t, []listRecord[bool]{{[]bool{false, true, false}}, {[]bool{true, true, false}}, {[]bool{false, false, false}}}),
		"string":  openParquet(t, []vectorRecord[string]{{"[0, 1, 0]"}, {"[1, 1, 0]"}, {"[0, 0, 0]"}}),
		"Spark": openParquet(t, []vectorRecord[sparkVector]{
			{sparkVector{0, new(int32(3)), []int32{1}, []float64{1}}}, {sparkVector{1, nil, nil, []float64{1, 1, 0}}}, {sparkVector{0, new(int32(3)), nil, nil}},
		}),
	} {
		assertEqual(t, name, readRows(d), [][]float64{{0, 1, 0}, {1, 1, 0}, {0, 0, 0}})
	}
	d := openParquet(t, []listRecord[float32]{{[]float32{0.5, 1}}, {[]float32{2, 3}}})
	assertEqual(t, "bytes of four float32", d.X.SizeBytes(), 16)
}

func TestParquetMapIsAColumnPerKey(t *testing.T) {
	type record struct {
		Sizes map[string]float64 `parquet:"size"`
	}
	d := openParquet(t, []record{{map[string]float64{"b": 1.5}}, {map[string]float64{"a": 2.5, "b": 0.5}}, {nil}, {map[string]float64{"a": 0.25}}})
	assertEqual(t, "names", d.FeatureNames, []string{"size.a", "size.b"})
	assertEqual(t, "rows", readRows(d), [][]float64{{nan, 1.5}, {2.5, 0.5}, {nan, nan}, {0.25, nan}})
}

func TestParquetListsSpanPagesAndRowGroups(t *testing.T) {
	type record struct {
		Vector []float32 `parquet:"vector,list"`
		Tags   []string  `parquet:"tags,list"`
	}
	var records []record
	var expected [][]float64
	for i := range 500 {
		vector := []float32{float32(i), 0.5, float32(-i)}
		expected = append(expected, []float64{float64(i), 0.5, float64(-i)})
		if i%200 == 150 {
			vector, expected[i] = nil, []float64{nan, nan, nan}
		}
		records = append(records, record{vector, []string{"a", "b"}[:i%3]})
	}
	path := writeFile(t, "t.parquet", encodeParquet(t, records, parquet.PageBufferSize(256), parquet.MaxRowsPerRowGroup(300)))
	assertEqual(t, "rows", readRows(mustOpen(t, path, loaders.Options{})), expected)
	sample := mustOpen(t, path, loaders.Options{MaxRows: 200})
	assertEqual(t, "sampled rows", readRows(sample), dataset.Gather(expected, sample.SourceRows))
}

func TestParquetListsOfVaryingLengthAreIgnored(t *testing.T) {
	type record struct {
		Size float64 `parquet:"size"`
		Tags []int32 `parquet:"tags,list"`
	}
	var records []record
	for i := range 40 {
		records = append(records, record{measurement(i), []int32{1, 2, 3, 4}[:min(4, 1+3*(i%4))]})
	}
	assertEqual(t, "features", openParquet(t, records).FeatureNames, []string{"size"})
}

func TestParquetMetadataDeclaresColumns(t *testing.T) {
	type record struct {
		Code int64   `parquet:"code"`
		Size float64 `parquet:"size"`
	}
	records := []record{{1, 0.5}, {0, 1.5}, {-1, 0.25}, {1, 3.5}, {14, 2.5}, {0, 0.75}}
	open := func(key, metadata string) *dataset.Dataset {
		return openParquet(t, records, parquet.KeyValueMetadata(key, metadata))
	}

	d := open("huggingface", `{"info":{"features":{"size":[{"_type":"Value"}],"code":{"_type":"ClassLabel","names":["no","yes"]}}}}`)
	assertEqual(t, "ClassLabel", labelTexts(d.Labels), []string{"yes", "no", "", "yes", "14", "no"})

	d = open("pandas", `{"columns":[{"field_name":"code","pandas_type":"categorical"}]}`)
	assertEqual(t, "categorical", d.Schema.Columns[0].Type, dataset.TypeCategorical)

	d = open("pandas", `{"columns":[{"field_name":"code","pandas_type":"object","numpy_type":"period[M]"}]}`)
	assertEqual(t, "features beside a period", d.FeatureNames, []string{"size"})
	assertEqual(t, "month 14", d.ColumnValues(0).Numbers[4], float64(time.Date(1971, 3, 1, 0, 0, 0, 0, time.UTC).Unix()))

	d = open("pandas", `{"index_columns":["code"]}`)
	assertEqual(t, "index", d.Schema.Columns[0].Role, dataset.RoleID)
}

func TestParquetSampleEqualsCSVSample(t *testing.T) {
	type record struct {
		Size  float64 `parquet:"size"`
		Count int64   `parquet:"count"`
		Label string  `parquet:"label"`
	}
	var records []record
	csvPath := writeFile(t, "t.csv", generateLines("size,count,label", 9000, func(i int) string {
		records = append(records, record{measurement(i), int64(i * i % 1013), fmt.Sprint("kind ", i%7)})
		return joinCells(records[i].Size, records[i].Count, records[i].Label)
	}))
	parquetPath := writeFile(t, "t.parquet", encodeParquet(t, records))
	for _, opt := range []loaders.Options{{}, {MaxRows: 50}} {
		actual, expected := mustOpen(t, parquetPath, opt), mustOpen(t, csvPath, opt)
		assertEqual(t, "rows", readRows(actual), readRows(expected))
		assertEqual(t, "labels", labelTexts(actual.Labels), labelTexts(expected.Labels))
	}
}

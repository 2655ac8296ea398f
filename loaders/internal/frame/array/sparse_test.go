package array_test

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"elbow/analysis/reference"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// newIntegerArray returns a file-backed array of values.
func newIntegerArray(ctx context.Context, tb rapid.TB, values ...int64) *array.Array {
	tb.Helper()
	const headerBytes = 8
	content, _ := binary.Append(make([]byte, headerBytes), binary.LittleEndian, values)
	file, err := source.FromBytes(ctx, "values", content, "")
	if err != nil {
		tb.Fatal(err)
	}
	a, err := array.New(file, headerBytes, []int{len(values)}, array.Storage{DType: array.DType{Class: array.Int, Size: 8}})
	if err != nil {
		tb.Fatal(err)
	}
	return a
}

func TestSparseRowsEqualDenseRows(t *testing.T) {
	ctx := t.Context()
	reference.CheckProperty(t, func(t *rapid.T) {
		const lineCount, lineLength = 5, 7
		c := array.Compressed{RowCount: lineCount, ColumnCount: lineLength, IsByColumn: rapid.Bool().Draw(t, "isByColumn")}
		lineStride, indexStride := lineLength, 1
		if c.IsByColumn {
			c.RowCount, c.ColumnCount = lineLength, lineCount
			lineStride, indexStride = 1, lineCount
		}
		dense, offsets := make([]float64, lineCount*lineLength), []int64{0}
		var indices, values []int64
		for line := range lineCount {
			for _, index := range rapid.SliceOfN(rapid.IntRange(0, lineLength-1), 0, 4).Draw(t, "indices") {
				indices, values = append(indices, int64(index)), append(values, int64(len(values)+1))
				dense[line*lineStride+index*indexStride] += float64(len(values))
			}
			offsets = append(offsets, int64(len(values)))
		}
		c.Offsets, c.Indices, c.Values = newIntegerArray(ctx, t, offsets...), newIntegerArray(ctx, t, indices...), newIntegerArray(ctx, t, values...)
		rows := rapid.SliceOfNDistinct(rapid.Int32Range(0, int32(c.RowCount-1)), 1, c.RowCount, rapid.ID).Draw(t, "rows")
		slices.Sort(rows)
		x, err := array.NewSparse(c).ReadMatrix(ctx, rows)
		if err != nil || !x.IsSparse() {
			t.Fatalf("the result is not a sparse matrix: %v", err)
		}
		for i, row := range rows {
			actual, expected := x.Row(i, make([]float64, c.ColumnCount)), dense[int(row)*c.ColumnCount:][:c.ColumnCount]
			if !slices.Equal(actual, expected) {
				t.Fatalf("row %d is %v, expected %v", row, actual, expected)
			}
		}
	})
}

func TestInvalidSparseMatrix(t *testing.T) {
	for _, test := range []struct {
		name             string
		offsets, indices []int64
		expected         string
	}{
		{"too few offsets", []int64{0, 2}, []int64{0, 1}, "2 offsets where 3 are expected"},
		{"descending offsets", []int64{0, 2, 1}, []int64{0, 1}, "not ascending"},
		{"offset past the entries", []int64{0, 1, 3}, []int64{0, 1}, "outside the range"},
		{"negative index", []int64{0, 1, 2}, []int64{0, -1}, "outside the range"},
		{"index that overflows an int32", []int64{0, 1, 2}, []int64{0, 1 << 32}, "outside the range"},
	} {
		t.Run(test.name, func(t *testing.T) {
			ctx := t.Context()
			_, err := array.NewSparse(array.Compressed{
				RowCount: 2, ColumnCount: 2,
				Offsets: newIntegerArray(ctx, t, test.offsets...), Indices: newIntegerArray(ctx, t, test.indices...), Values: newIntegerArray(ctx, t, 1, 1),
			}).ReadMatrix(ctx, nil)
			if err == nil || !strings.Contains(err.Error(), test.expected) {
				t.Errorf("the error is %v, expected one with %q", err, test.expected)
			}
		})
	}
}

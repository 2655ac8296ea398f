package hdf5

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"elbow/analysis/dataset"
	"elbow/analysis/reference"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// The constants of testdata/hdf5/generate.py, which writes the fixtures with h5py.
const (
	fixtureDirectory = "../../../testdata/hdf5"
	valueModulus     = 101
	fixtureFillValue = 7
)

var (
	layoutFixtures = []string{"layouts-earliest", "layouts-v110", "layouts-latest", "deep-earliest", "deep-latest"}
	objectFixtures = []string{"objects-earliest", "objects-latest"}
)

func requireNoError(tb rapid.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func assertEqual[T any](tb rapid.TB, subject string, actual, expected T) {
	tb.Helper()
	if difference := cmp.Diff(expected, actual); difference != "" {
		tb.Errorf("%s differs (-expected +actual):\n%s", subject, difference)
	}
}

func assertErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("the error is %v, expected one with %q", err, expected)
	}
}

// readFixture returns the decompressed bytes of name.h5.gz.
func readFixture(tb testing.TB, name string) []byte {
	tb.Helper()
	compressed, err := source.Open(tb.Context(), filepath.Join(fixtureDirectory, name+".h5.gz"), source.Options{})
	requireNoError(tb, err)
	defer source.Close(compressed)
	reader, err := compressed.RandomAccess(tb.Context())
	requireNoError(tb, err)
	content, err := io.ReadAll(reader)
	requireNoError(tb, err)
	return content
}

func (f *file) openBytes(ctx context.Context, content []byte) error {
	opened, err := source.FromBytes(ctx, "test.h5", content, "")
	if err != nil {
		return err
	}
	return f.open(ctx, opened)
}

// openRoot returns the root group, and requires that nothing fails until the test ends.
func openRoot(t *testing.T, content []byte) *Object {
	t.Helper()
	f := &file{}
	requireNoError(t, f.openBytes(t.Context(), content))
	t.Cleanup(func() { requireNoError(t, f.err) })
	return f.root
}

func readValues(ctx context.Context, tb rapid.TB, a *array.Array, rows []int32) []float64 {
	tb.Helper()
	x, err := a.ReadMatrix(ctx, rows)
	requireNoError(tb, err)
	values := make([]float64, x.Rows()*x.Cols())
	for i := range x.Rows() {
		x.Row(i, values[i*x.Cols():])
	}
	return values
}

func generateValues(count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = float64(i % valueModulus)
	}
	return values
}

func TestLayoutsReadBackEqual(t *testing.T) {
	const writtenCount = 6
	isCovered := map[indexKind]bool{}
	for _, fixture := range layoutFixtures {
		openRoot(t, readFixture(t, fixture)).Walk(func(path string, member *Object) bool {
			a := member.Array()
			if a == nil {
				return true
			}
			isCovered[member.Dataset().layout.index] = true
			t.Run(fixture+"/"+path, func(t *testing.T) {
				expected := generateValues(a.RowCount() * a.RowWidth())
				filledCount := map[string]int{"partial": len(expected) - writtenCount, "unwritten": len(expected)}[strings.Split(path, "/")[0]]
				copy(expected, slices.Repeat([]float64{fixtureFillValue}, filledCount))
				if !slices.Equal(readValues(t.Context(), t, a, nil), expected) {
					t.Error("the values differ from those that were written")
				}
			})
			return true
		})
	}
	assertEqual(t, "the number of index kinds", len(isCovered), int(btree2Index)+1)
}

func TestSelectedRowsOfAnyTransposition(t *testing.T) {
	ctx, group := t.Context(), openRoot(t, readFixture(t, "layouts-latest")).Get("complete")
	names := slices.DeleteFunc(group.Names(), func(name string) bool { return name == "array elements" })
	reference.CheckProperty(t, func(t *rapid.T) {
		d := group.Get(rapid.SampledFrom(names).Draw(t, "name")).Dataset()
		axes := rapid.Permutation(dataset.IndexRange(0, len(d.shape))).Draw(t, "axes")
		rows := rapid.SliceOfNDistinct(rapid.Int32Range(0, int32(d.shape[axes[0]]-1)), 1, 5, rapid.ID).Draw(t, "rows")
		slices.Sort(rows)
		strides := computeStrides(d.shape, 1)
		var expected []float64
		var appendValues func(offset int, axes []int32)
		appendValues = func(offset int, axes []int32) {
			if len(axes) == 0 {
				expected = append(expected, float64(offset%valueModulus))
				return
			}
			for i := range d.shape[axes[0]] {
				appendValues(offset+i*strides[axes[0]], axes[1:])
			}
		}
		for _, row := range rows {
			appendValues(int(row)*strides[axes[0]], axes[1:])
		}
		assertEqual(t, "values", readValues(ctx, t, d.Transpose(axes), rows), expected)
	})
}

func TestOnlyTheChunksOfSelectedRowsAreRead(t *testing.T) {
	const name = "complete/gzip fixed"
	content := readFixture(t, "layouts-earliest")
	chunks, err := openRoot(t, content).Get(name).Dataset().listChunks()
	requireNoError(t, err)
	content[chunks[len(chunks)-1].address+3] ^= 0x0f

	a := openRoot(t, content).Get(name).Array()
	assertEqual(t, "the first row", readValues(t.Context(), t, a, []int32{0}), generateValues(a.RowWidth()))
	_, err = a.ReadMatrix(t.Context(), nil)
	assertErrorContains(t, err, "Fletcher-32")
}

func TestUserBlockIsSkipped(t *testing.T) {
	root := openRoot(t, append(make([]byte, 4*minUserBlockBytes), readFixture(t, "objects-latest")...))
	assertEqual(t, "values", readValues(t.Context(), t, root.Get("data/X").Array(), nil), generateValues(8))
}

func forEachObjectFixture(t *testing.T, test func(t *testing.T, root *Object)) {
	t.Helper()
	for _, fixture := range objectFixtures {
		t.Run(fixture, func(t *testing.T) { test(t, openRoot(t, readFixture(t, fixture))) })
	}
}

func TestTextElements(t *testing.T) {
	forEachObjectFixture(t, func(t *testing.T, root *Object) {
		for path, expected := range map[string][]string{
			"data/labels": {"é", "b", "", "b"},
			"fixed":       {"ab", "c", "ab", "c"},
			"enum":        {"three", "one", "three", "9"},
			"boolean":     {"1", "0", "1", "1"},
		} {
			actual, err := root.Get(path).Array().ReadTexts(t.Context())
			requireNoError(t, err)
			assertEqual(t, path, actual, expected)
		}
	})
}

func TestCompoundElements(t *testing.T) {
	forEachObjectFixture(t, func(t *testing.T, root *Object) {
		table, err := root.Get("records").Array().ReadTable(t.Context(), config.Options{})
		requireNoError(t, err)
		actual := map[string]string{}
		for _, column := range table.Columns {
			actual[column.Name] = column.Format(column.Cells[3])
		}
		assertEqual(t, "row 3", actual, map[string]string{"size": "3.5", "label": "v", "position.a": "9", "position.b": "0.75"})
	})
}

func TestAttributes(t *testing.T) {
	forEachObjectFixture(t, func(t *testing.T, root *Object) {
		for i := range 40 {
			assertEqual(t, "an integer", root.Integers("attribute "+strconv.Itoa(i)), []int{i})
		}
		assertEqual(t, "the end of a huge heap object", root.Texts("long")[398:], []string{"398", "399"})
		assertEqual(t, "a missing attribute", root.Text("missing"), "")
	})
}

func TestLinks(t *testing.T) {
	forEachObjectFixture(t, func(t *testing.T, root *Object) {
		x := root.Get("data/X")
		assertEqual(t, "the number of links", len(root.Get("many").Names()), 700)
		for path, expected := range map[string]*Object{
			"many/a link with the number 699": x, "soft": x, "data/cycle/data/cycle/data/X": x, "soft cycle": nil, "dangling": nil, "data/X/y": nil,
		} {
			assertEqual(t, "the object at "+path+" is as expected", root.Get(path) == expected, true)
		}
		root.Walk(func(path string, _ *Object) bool {
			assertEqual(t, path+" is behind a cycle", strings.Contains(path, "cycle"), false)
			return true
		})
	})
}

func TestUnreadableDatasetsNameTheCause(t *testing.T) {
	forEachObjectFixture(t, func(t *testing.T, root *Object) {
		for path, expected := range map[string]string{
			"external link":    "link to another file",
			"external storage": "stored in another file",
			"virtual":          "virtual dataset",
			"scaleoffset":      `filter "scaleoffset" (6)`,
			"complex":          "complex numbers",
			"oversized":        "over the limit",
		} {
			_, err := root.Get(path).Array().ReadMatrix(t.Context(), nil)
			assertErrorContains(t, err, expected)
		}
	})
}

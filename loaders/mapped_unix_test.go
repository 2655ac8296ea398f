//go:build unix

package loaders_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders"
	"elbow/loaders/internal/source"
)

// A float32 array of this shape has the minimum size that is mapped.
const mappedRowCount, mappedWidth = 8192, 512

func generateMappedBytes() string {
	values := make([]float32, mappedRowCount*mappedWidth)
	for i := range values {
		values[i] = float32(i) + 0.5
	}
	return string(source.AsBytes(values))
}

func encodeFloat32NPY(data string) string {
	return encodeTypedNPY("'<f4'", "False", fmt.Sprintf("%d, %d", len(data)/4/mappedWidth, mappedWidth), data)
}

func assertMappedValues(t *testing.T, x dataset.Matrix) {
	t.Helper()
	assertEqual(t, "shape", []int{x.Rows(), x.Cols()}, []int{mappedRowCount, mappedWidth})
	getRow, isFloat32 := x.StoredRows[float32]()
	assertEqual(t, "is float32", isFloat32, true)
	segment := make([]float64, 1)
	for i := range x.Rows() {
		first := float32(i*mappedWidth) + 0.5
		if last := x.RowSegment(i, mappedWidth-1, segment)[0]; getRow(i)[0] != first || float32(last) != first+mappedWidth-1 {
			t.Fatalf("row %d spans %v to %v, expected a start of %v", i, getRow(i)[0], last, first)
		}
	}
	runtime.KeepAlive(x)
}

func TestLargeArraysAreMapped(t *testing.T) {
	const rowBytes = 4 * mappedWidth
	data := generateMappedBytes()
	var vectors strings.Builder
	for row := range slices.Chunk([]byte(data), rowBytes) {
		vectors.WriteString(encodeLittleEndian(int32(mappedWidth)))
		vectors.Write(row)
	}
	header := fmt.Sprintf(`{"x":{"dtype":"F32","shape":[%d,%d],"data_offsets":[0,%d]}}`, mappedRowCount, mappedWidth, len(data))
	for name, files := range map[string][]string{
		"npy":         {"x.npy", encodeFloat32NPY(data)},
		"fvecs":       {"x.fvecs", vectors.String()},
		"safetensors": {"x.safetensors", encodeSafetensors(header, data)},
		"shards":      {"part0.npy", encodeFloat32NPY(data[:3*rowBytes]), "part1.npy", encodeFloat32NPY(""), "part2.npy", encodeFloat32NPY(data[3*rowBytes:])},
	} {
		t.Run(name, func(t *testing.T) {
			d := mustOpen(t, writeFiles(t, files...), loaders.Options{})
			assertEqual(t, "is mapped", d.X.IsMapped(), true)
			assertMappedValues(t, d.X)
		})
	}
	t.Run("wrong length prefix", func(t *testing.T) {
		damaged := []byte(vectors.String())
		binary.LittleEndian.PutUint32(damaged[5000*(4+rowBytes):], 7)
		assertOpenError(t, writeFile(t, "x.fvecs", string(damaged)), loaders.Options{}, "vector 5000 has 7 values")
	})
}

func TestMappedSamplesAreTransposedInACopy(t *testing.T) {
	content := encodeTypedNPY("'<f4'", "False", "8192, 2, 256", generateMappedBytes())
	d := mustOpen(t, writeFile(t, "x.npy", content), loaders.Options{Kind: dataset.Series, Layout: loaders.FeaturesFirst})
	assertEqual(t, "start of row 1", d.X.RowSegment(1, 0, make([]float64, 3)), []float64{512.5, 768.5, 513.5})
}

func TestModificationOfAMappedFileIsDetected(t *testing.T) {
	content := encodeFloat32NPY(generateMappedBytes())
	oldTime := time.Unix(1e9, 0)
	overwrite := func(path string) error {
		return os.WriteFile(path, []byte(content[:len(content)-1]+"\x00"), 0o600)
	}
	for name, c := range map[string]struct {
		change   func(path string) error
		expected error
	}{
		"truncated":   {func(path string) error { return os.Truncate(path, 0) }, loaders.ErrModified},
		"overwritten": {overwrite, loaders.ErrModified},
		"overwritten with its time restored": {func(path string) error {
			return errors.Join(overwrite(path), os.Chtimes(path, oldTime, oldTime))
		}, loaders.ErrModified},
		"removed":  {os.Remove, nil},
		"replaced": {func(path string) error { return os.Rename(writeFile(t, "new", ""), path) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, "x.npy", content)
			requireNoError(t, os.Chtimes(path, oldTime, oldTime))
			x := mustOpen(t, path, loaders.Options{}).X
			requireNoError(t, x.CheckMappings())
			requireNoError(t, c.change(path))
			if actual := x.CheckMappings(); !errors.Is(actual, c.expected) {
				t.Fatalf("error is %v, expected %v", actual, c.expected)
			} else if actual == nil {
				assertMappedValues(t, x)
			}
		})
	}
}

func TestKernelsReportATruncatedMapping(t *testing.T) {
	path := writeFile(t, "x.npy", encodeFloat32NPY(generateMappedBytes()))
	x := mustOpen(t, path, loaders.Options{}).X
	requireNoError(t, os.Truncate(path, 0))
	_, err := dataset.ComputeColumnStats(work.WithThreads(t.Context(), 3), x, make([]float64, mappedWidth))
	if !errors.Is(err, work.ErrMemoryFault) {
		t.Fatalf("error is %v, expected a memory fault", err)
	}
}

func TestAFileWithAWriterIsCopied(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux reports writers")
	}
	path := writeFile(t, "x.npy", encodeFloat32NPY(generateMappedBytes()))
	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	requireNoError(t, err)
	defer source.Close(writer)
	assertEqual(t, "is mapped", mustOpen(t, path, loaders.Options{}).X.IsMapped(), false)
}

func TestUnreachableMappingsAreReleased(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /proc/self/maps")
	}
	path := writeFile(t, "released.npy", encodeFloat32NPY(generateMappedBytes()))
	isMapped := func() bool {
		maps, err := os.ReadFile("/proc/self/maps")
		requireNoError(t, err)
		return strings.Contains(string(maps), filepath.Base(path))
	}
	d := mustOpen(t, path, loaders.Options{})
	runtime.GC()
	assertEqual(t, "is mapped while reachable", isMapped(), true)
	runtime.KeepAlive(d)
	for deadline := time.Now().Add(time.Minute); isMapped(); runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("the file is still mapped")
		}
	}
}

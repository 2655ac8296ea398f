//go:build unix

package array

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/source"
)

func TestDecodedMatrixReadsEachLayout(t *testing.T) {
	const rowCount, width = 100, 3
	int16Type := DType{Class: Int, Size: 2, IsBigEndian: true}
	for name, storage := range map[string]Storage{"C order": {DType: int16Type}, "Fortran order": {DType: int16Type, IsFortran: true}} {
		t.Run(name, func(t *testing.T) {
			content := []byte{0}
			for i := range rowCount * width {
				content = binary.BigEndian.AppendUint16(content, uint16(i))
			}
			path := filepath.Join(t.TempDir(), "array")
			if err := os.WriteFile(path, content, 0o600); err != nil {
				t.Fatal(err)
			}
			file, err := source.Open(t.Context(), path, source.Options{})
			if err != nil {
				t.Fatal(err)
			}
			defer source.Close(file)
			a, _ := New(file, 1, []int{rowCount, width}, storage)
			copied, err := a.ReadMatrix(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			decoded := a.newDecodedMatrix(a.mapFiles())
			for _, scaling := range []*dataset.Scaling{nil, {Mean: []float64{1, 2, 3}, Factor: []float64{4, 5, 6}}} {
				for _, row := range []int{0, 1, rowCount / 2, rowCount - 1} {
					expected := copied.Scaled(scaling).RowSegment(row, 1, make([]float64, 2))
					if actual := decoded.Scaled(scaling).RowSegment(row, 1, make([]float64, 2)); !slices.Equal(actual, expected) {
						t.Errorf("row %d is %v, expected %v", row, actual, expected)
					}
				}
			}
			runtime.KeepAlive(decoded)
		})
	}
}

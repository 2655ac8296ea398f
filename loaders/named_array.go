package loaders

import (
	"io"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/npy"
)

// NamedArray is one array of an .npz archive.
type NamedArray = npy.NamedArray

// WriteArrays writes an .npz archive.
func WriteArrays(w io.Writer, arrays []NamedArray) error { return npy.WriteArchive(w, arrays) }

// NewMatrixArray returns a two-dimensional array, in the type in which x is stored.
func NewMatrixArray(name string, x dataset.Matrix) NamedArray {
	return NamedArray{Name: name, Write: func(w io.Writer) error { return npy.WriteMatrix(w, x) }}
}

// NewVectorArray returns a one-dimensional array of float64.
func NewVectorArray(name string, values []float64) NamedArray {
	return NamedArray{Name: name, Write: func(w io.Writer) error { return npy.WriteVector(w, values) }}
}

// NewIndexArray returns a one-dimensional array of int32.
func NewIndexArray(name string, indices []int32) NamedArray {
	return NamedArray{Name: name, Write: func(w io.Writer) error { return npy.WriteIndices(w, indices) }}
}

// NewTextArray returns a one-dimensional array of strings.
func NewTextArray(name string, texts []string) NamedArray {
	return NamedArray{Name: name, Write: func(w io.Writer) error { return npy.WriteTexts(w, texts) }}
}

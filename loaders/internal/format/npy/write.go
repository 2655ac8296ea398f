package npy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/source"
)

// WriteMatrix writes x as a two-dimensional .npy array of its stored type.
func WriteMatrix(w io.Writer, x dataset.Matrix) error { return writeSamples(w, x, []int{x.Cols()}) }

// WriteDataset writes an .npz archive with the samples of d as X, and with y, groups and
// feature_names if d has them. It omits d.Test.
func WriteDataset(w io.Writer, d *dataset.Dataset) error {
	if d.Kind == dataset.Graphs {
		return errors.New("graphs cannot be written as .npz")
	}
	arrays := []NamedArray{{"X", func(w io.Writer) error { return writeSamples(w, d.X, getSampleShape(d)) }}}
	if d.Labels != nil {
		arrays = append(arrays, NamedArray{"y", func(w io.Writer) error { return writeLabels(w, d.Labels) }})
	}
	if d.Groups != nil {
		arrays = append(arrays, NamedArray{"groups", func(w io.Writer) error { return writeLabels(w, d.Groups) }})
	}
	if d.Kind == dataset.Table && d.FeatureNames != nil {
		arrays = append(arrays, NamedArray{"feature_names", func(w io.Writer) error { return WriteTexts(w, d.FeatureNames) }})
	}
	return WriteArchive(w, arrays)
}

// NamedArray is one array of an .npz archive. Write writes it in the .npy format.
type NamedArray struct {
	Name  string
	Write func(io.Writer) error
}

// WriteArchive writes an uncompressed .npz archive.
func WriteArchive(w io.Writer, arrays []NamedArray) error {
	archive := zip.NewWriter(w)
	for _, array := range arrays {
		entryWriter, err := archive.CreateHeader(&zip.FileHeader{Name: array.Name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := array.Write(entryWriter); err != nil {
			return err
		}
	}
	return archive.Close()
}

// WriteVector writes values as a one-dimensional .npy array.
func WriteVector(w io.Writer, values []float64) error {
	return writeSamples(w, dataset.NewMatrix(len(values), 1, values), nil)
}

// WriteIndices writes indices as a one-dimensional .npy array.
func WriteIndices(w io.Writer, indices []int32) error {
	return writeArray(w, "<i4", []int{len(indices)}, func(i int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(indices[i])) })
}

// getSampleShape returns the axes of one sample in NumPy's customary order.
func getSampleShape(d *dataset.Dataset) []int {
	shape := d.Shape
	switch {
	case d.Kind == dataset.Series:
		return []int{shape.Steps, shape.Channels}
	case d.Kind == dataset.Images && shape.Channels == 1 && shape.Height == shape.Width:
		return []int{shape.Height, shape.Width}
	case d.Kind == dataset.Images:
		return []int{shape.Height, shape.Width, shape.Channels}
	}
	return []int{d.X.Cols()}
}

// writeArray writes the header and then encodeRow(i) for each index of the first axis.
func writeArray(w io.Writer, descr string, shape []int, encodeRow func(i int) []byte) error {
	const prefixLength, alignment = len(magic) + 4, 64
	var tuple strings.Builder
	for _, size := range shape {
		fmt.Fprintf(&tuple, "%d,", size)
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", descr, tuple.String())
	header += strings.Repeat(" ", alignment-1-(prefixLength+len(header))%alignment) + "\n"
	buffered := bufio.NewWriter(w)
	_, err := buffered.Write(append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header))), header...))
	for i := 0; len(shape) > 0 && i < shape[0] && err == nil; i++ {
		_, err = buffered.Write(encodeRow(i))
	}
	return buffered.Flush() // a bufio.Writer retains its first error
}

func writeSamples(w io.Writer, x dataset.Matrix, sampleShape []int) error {
	shape := append([]int{x.Rows()}, sampleShape...)
	if getRow, ok := x.StoredRows[uint8](); ok {
		return writeArray(w, "|u1", shape, getRow)
	}
	if getRow, ok := x.StoredRows[float32](); ok {
		return writeArray(w, "<f4", shape, func(i int) []byte { return source.AsBytes(getRow(i)) })
	}
	buffer := make([]float64, x.Cols())
	return writeArray(w, "<f8", shape, func(i int) []byte { return source.AsBytes(x.Row(i, buffer)) })
}

// writeLabels writes labels as int64, float64 or strings: the first type that holds them exactly.
func writeLabels(w io.Writer, labels *dataset.Labels) error {
	rowCount := len(labels.ClassIndices)
	if labels.Values == nil || slices.ContainsFunc(labels.Values, func(value float64) bool { return math.Abs(value) >= 1<<53 }) {
		texts := make([]string, rowCount)
		for i := range texts {
			texts[i] = labels.Text(i)
		}
		return WriteTexts(w, texts)
	}
	values := slices.Repeat([]float64{math.NaN()}, rowCount)
	for i, class := range labels.ClassIndices {
		if class != dataset.Unlabeled {
			values[i] = labels.Values[class]
		}
	}
	if slices.ContainsFunc(values, func(value float64) bool { return value != math.Trunc(value) }) {
		return WriteVector(w, values)
	}
	buffer := make([]byte, 0, 8)
	return writeArray(w, "<i8", []int{rowCount}, func(i int) []byte { return binary.LittleEndian.AppendUint64(buffer, uint64(int64(values[i]))) })
}

// WriteTexts writes texts as a one-dimensional .npy array.
func WriteTexts(w io.Writer, texts []string) error {
	maxLength := 1
	for _, text := range texts {
		maxLength = max(maxLength, utf8.RuneCountInString(text))
	}
	buffer := make([]byte, 4*maxLength)
	return writeArray(w, fmt.Sprintf("<U%d", maxLength), []int{len(texts)}, func(i int) []byte {
		clear(buffer)
		for k, r := range []rune(texts[i]) {
			binary.LittleEndian.PutUint32(buffer[4*k:], uint32(r))
		}
		return buffer
	})
}

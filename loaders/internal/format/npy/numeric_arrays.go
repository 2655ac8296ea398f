package npy

import (
	"context"
	"encoding/binary"
	"io"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/source"
)

// WriteScalar writes value as an .npy array without axes.
func WriteScalar(w io.Writer, value int) error {
	if err := writeArray(w, "<i8", nil, nil); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, int64(value))
}

// ReadMatrices reads every array of an .npz archive as a matrix with a row for each index of its
// first axis. A scalar has one row.
func ReadMatrices(ctx context.Context, file *source.File) (map[string]dataset.Matrix, error) {
	headers, err := ReadArchiveHeaders(ctx, file)
	if err != nil {
		return nil, err
	}
	matrices := map[string]dataset.Matrix{}
	for _, header := range headers {
		if len(header.Shape) == 0 {
			header.Shape = []int{1}
		}
		if !header.IsNumeric() {
			continue
		}
		if matrices[header.Name], err = header.ReadMatrix(ctx, nil); err != nil {
			return nil, err
		}
	}
	return matrices, nil
}

// WriteBytes writes values as a one-dimensional .npy array.
func WriteBytes(w io.Writer, values []byte) error {
	return writeSamples(w, dataset.NewMatrix(len(values), 1, values), nil)
}

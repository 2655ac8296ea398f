package loaders

import (
	"context"
	"io"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/format/npy"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// MomentsVersionArray is the first array of a file of "scree --moments", and identifies it.
const MomentsVersionArray = infer.MomentsVersionArray

// NewScalarArray returns an int64 array without axes.
func NewScalarArray(name string, value int) NamedArray {
	return NamedArray{Name: name, Write: func(w io.Writer) error { return npy.WriteScalar(w, value) }}
}

// NewByteArray returns a one-dimensional array of uint8.
func NewByteArray(name string, values []byte) NamedArray {
	return NamedArray{Name: name, Write: func(w io.Writer) error { return npy.WriteBytes(w, values) }}
}

// ReadMatrices reads the numeric arrays of the .npz archive at path by name, and infers nothing
// about them. A scalar or a vector has one column.
func ReadMatrices(ctx context.Context, path string) (matrices map[string]dataset.Matrix, err error) {
	err = work.RecoverPanic(func() error {
		return newLoader(Options{}).WithFile(work.WithoutProgress(ctx), path, func(ctx context.Context, file *source.File) (err error) {
			matrices, err = npy.ReadMatrices(ctx, file)
			return err
		})
	})
	return matrices, err
}

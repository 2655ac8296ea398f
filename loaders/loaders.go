// Package loaders opens files as data sets, and finds data sets in a directory. docs/formats.md
// and the pages that it links state its rules, and docs/architecture.md describes its pipeline.
package loaders

import (
	"context"
	"io"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/assemble"
	"elbow/loaders/internal/discover"
	"elbow/loaders/internal/format/npy"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Entry is a data set that can be opened, as far as names and headers describe it.
type Entry = discover.Entry

// ErrModified is the cause of the error of dataset.Matrix.CheckMappings.
var ErrModified = source.ErrModified

// Open reads a file, a directory that holds one data set, Stdin or "demo:NAME". An error is one
// line that names the file. A large array may be mapped and not copied: see dataset.Mapping.
func Open(ctx context.Context, path string, opt Options) (*dataset.Dataset, error) {
	return load(ctx, newLoader(opt), path)
}

// OpenWithSchema reads a data set for comparison with reference: its columns get the same roles
// and order, and its samples the same shape. opt is what reference was opened with. The classes
// may still differ; WithTest and dataset.UnifyClasses align them.
func OpenWithSchema(ctx context.Context, path string, reference *dataset.Dataset, opt Options) (*dataset.Dataset, error) {
	d, err := load(ctx, newLoader(opt).WithSchema(reference), path)
	if err != nil {
		return nil, err
	}
	return assemble.AlignToSchema(d, reference)
}

// WithTest returns a copy of train with test, from OpenWithSchema, as its official test part.
func WithTest(train, test *dataset.Dataset) (*dataset.Dataset, error) {
	return assemble.WithTest(train, test)
}

// Discover calls emit for each data set below directory, nearest first. It reads only the start
// of each file, and skips whatever it cannot read, except directory itself.
func Discover(ctx context.Context, directory string, emit func(Entry)) error {
	return discover.Scan(ctx, assemble.Loader{Formats: formats}, directory, emit)
}

// IsSavedResult reports whether prefix starts the output of "scree --json" or "scree --moments", which Open does not read.
func IsSavedResult(prefix []byte) bool { return discover.IsSavedResult(prefix) }

// CheckMemory fails unless byteCount more bytes fit within the limits of the machine and the process.
func CheckMemory(byteCount float64) error { return source.CheckMemory(byteCount) }

// IsLabelFile reports whether path has a name such as labels.npy or y.csv.
func IsLabelFile(path string) bool { return infer.IsLabelFile(path) }

// WriteNPY writes x as a two-dimensional .npy array, in the type in which it is stored.
func WriteNPY(w io.Writer, x dataset.Matrix) error { return npy.WriteMatrix(w, x) }

// WriteNPZ writes the samples of d as X, with y, groups and feature_names if d has them. It
// omits the test part.
func WriteNPZ(w io.Writer, d *dataset.Dataset) error { return npy.WriteDataset(w, d) }

func newLoader(opt Options) assemble.Loader {
	if opt.Streams == nil {
		opt.Streams = NewStreams(nil)
	}
	return assemble.Loader{Formats: formats, Options: opt}
}

func load(ctx context.Context, loader assemble.Loader, path string) (d *dataset.Dataset, err error) {
	name, isDemo := path, strings.HasPrefix(path, demoPrefix)
	if !isDemo {
		name = assemble.DisplayName(path)
	}
	readCtx := work.WithProgressRange(ctx, "reading "+name, 0, 1)
	err = work.RecoverPanic(func() (err error) {
		if isDemo {
			d, err = loadDemo(readCtx, loader, path)
		} else {
			d, err = loader.Load(readCtx, path)
		}
		if err != nil {
			return err
		}
		return loader.CheckGraphOptions(d)
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, message.InFile(path, err)
	}
	d.Name = name
	if d.Test != nil {
		d.Test.Name = name + " (test)"
	}
	return d, nil
}

package hdf5

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"elbow/loaders/internal/format"
)

// Format reads any HDF5 file: each dataset that is not a scalar is an array, named by its path.
var Format = NewFormat("HDF5", plainExtensions, listDatasets)

var plainExtensions = []string{".h5", ".hdf5", ".hdf", ".he5"}

// LayoutReader lists the arrays below root without reading their elements. It returns
// format.ErrMismatch if the file does not have its layout.
type LayoutReader func(ctx context.Context, root *Object) (*format.Content, error)

// NewFormat returns the format of the HDF5 files that read accepts.
func NewFormat(name string, extensions []string, read LayoutReader) format.Format {
	readContent := func(ctx context.Context, request *format.Request) (*format.Content, error) {
		f := &file{}
		if err := f.open(ctx, request.File); err != nil {
			return nil, err
		}
		content, err := read(ctx, f.root)
		return content, cmp.Or(f.err, err)
	}
	describe := func(ctx context.Context, request *format.Request) (format.Description, error) {
		// A scan must not decompress a whole file, so the extension decides.
		if request.File.Size < 0 {
			if !slices.Contains(extensions, request.File.Ext()) {
				return format.Description{}, format.ErrMismatch
			}
			return format.Description{}, nil
		}
		content, err := readContent(ctx, request)
		if err != nil {
			return format.Description{}, err
		}
		return format.Description{Arrays: content.Arrays, IsNotData: len(content.Arrays) == 0}, nil
	}
	return format.Format{Name: name, Extensions: extensions, Detect: detect, Describe: describe, Read: readContent}
}

// detect looks for the signature in the head of the file, and further if the extension suggests it.
func detect(ctx context.Context, request *format.Request) bool {
	content := request.File
	if findSuperblock(bytes.NewReader(content.Head), int64(len(content.Head))) >= 0 {
		return true
	} else if content.Size < 0 || !slices.Contains(plainExtensions, content.Ext()) {
		return false
	}
	reader, err := content.RandomAccess(ctx)
	return err == nil && findSuperblock(reader, reader.Size()) >= 0
}

func listDatasets(ctx context.Context, root *Object) (*format.Content, error) {
	content := &format.Content{}
	root.Walk(func(path string, member *Object) bool {
		if a := member.Array(); a != nil && (len(a.Shape) > 0 || member.linkError != nil) {
			a.Name = path
			content.Arrays = append(content.Arrays, a)
		}
		return ctx.Err() == nil
	})
	if len(content.Arrays) == 0 {
		return nil, cmp.Or(ctx.Err(), errors.New("the file has no arrays"))
	}
	return content, ctx.Err()
}

// Package format defines the interface of a file format. Each format is a subpackage that
// exports a Format. A format parses a file and passes on what the file declares. It infers no
// role, and gets the inferences that it needs while reading from Request.Rules.
package format

import (
	"context"
	"errors"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/frame/graph"
)

// Format is one file format.
type Format struct {
	// Name is shown to the user.
	Name string
	// Extensions, with their dots, mark the files that a directory scan considers.
	Extensions []string
	// Detect reports whether the file has this format, judging by the start of its content.
	Detect func(ctx context.Context, request *Request) bool
	// Describe summarizes the file from its header, for a directory scan. If it is nil, the
	// file is listed as a table of unknown shape.
	Describe func(ctx context.Context, request *Request) (Description, error)
	// Read parses the file. It returns ErrMismatch to pass the file on to the next format.
	Read func(ctx context.Context, request *Request) (*Content, error)
}

// ErrMismatch reports that a file starts like a format, and turns out not to have it.
var ErrMismatch = errors.New("the file does not have this format")

// Description is what a header tells about a file.
type Description struct {
	// Format overrides Format.Name, unless it is empty.
	Format string
	// Kind is empty for a table.
	Kind dataset.Kind
	// Shape is the number of samples and then the axes of one, with 0 for an unknown size.
	Shape []int
	// Arrays lists the arrays of a container, from which the scan derives Kind and Shape.
	Arrays []*array.Array
	// IsNotData marks a file that parses and is no data set, such as a JSON file of settings.
	IsNotData bool
}

// Content is a parsed file. Exactly one of Table, Arrays, Sparse and Graph is set.
type Content struct {
	// Format overrides Format.Name, unless it is empty.
	Format string
	Table  *frame.Table
	// Arrays are read on demand, so the file must stay open.
	Arrays []*array.Array
	Sparse *graph.SparseMatrix
	Graph  *dataset.Graph
	// IsEmbedding marks a format whose rows are always vectors in one unit.
	IsEmbedding bool
	// UsesArray, UsesLayout and IsGrid say that the format applied Options.Array, Options.Layout,
	// and Options.Header with Options.Decimal. IsText says that it applied Options.Encoding.
	UsesArray, UsesLayout, IsGrid, IsText bool
	frame.Log
}

package format

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/source"
)

// Rules are the inferences that a format needs before it can read the rest of a file. Package
// infer implements them, so that imports follow the pipeline.
type Rules struct {
	// InferLayout finds the header and the first data row among the first records of a grid.
	InferLayout func(preview []frame.Record, opt config.Options) frame.Layout
	// CountFooterRows counts the trailing records of tail that are not data. table holds the
	// rows before tail.
	CountFooterRows func(layout *frame.Layout, table *frame.Table, tail []frame.Record) int
	// IsLabelName reports whether name is a usual name of a label column.
	IsLabelName func(name string) bool

	// InferEdgeLayout finds the header and the columns of an edge list.
	InferEdgeLayout func(preview graph.EdgePreview, opt config.Options) graph.EdgeLayout
	// ConfirmEdgeList reports whether the rows that were read are edges, as opposed to a table.
	ConfirmEdgeList func(layout graph.EdgeLayout, listing graph.EdgeListing) (bool, dataset.Decision)
	// InferEdgeDirection reports whether an edge list is directed.
	InferEdgeDirection func(reciprocity graph.Reciprocity, declared, requested config.Direction) (bool, dataset.Decision)
	// SelectWeight returns the entry of names that is the weight of the edges, or "".
	SelectWeight func(names []string, requested string) (string, dataset.Decision, error)
}

// Request is an open file with everything needed to detect and read it.
type Request struct {
	File    *source.File
	Options config.Options
	Rules   Rules
	// FirstRow counts the rows of earlier shards.
	FirstRow int
	// OnBatch, unless it is nil, lets Read pass on its rows in parts. Read then returns only the last part.
	OnBatch func(*Content) error
	// Text is File.Head as UTF-8 without surrounding white space. It is nil for a binary file.
	Text []byte

	lines      []source.Line
	linesError error
}

// NewRequest classifies file as text or binary. An empty file is an error.
func NewRequest(file *source.File, opt config.Options, rules Rules) (*Request, error) {
	text, err := file.HeadText()
	if err != nil {
		return nil, err
	}
	request := &Request{File: file, Options: opt, Rules: rules}
	if isText(text) {
		request.Text = append([]byte{}, bytes.TrimSpace(text)...)
		if len(request.Text) == 0 && file.IsFullyBuffered() {
			return nil, errors.New("the file is empty")
		}
	}
	return request, nil
}

// isText reports whether at most 0.5% of the first 16 KiB of head are control characters, or
// whether they are lines of valid UTF-8 without NUL, such as a log with terminal escapes.
func isText(head []byte) bool {
	head = head[:min(len(head), 16<<10)]
	controlCount := 0
	for _, c := range head {
		if c < '\t' || c > '\r' && c < 0x1a {
			controlCount++
		}
	}
	lines, _, _ := bytes.CutLast(head, []byte("\n"))
	return 200*controlCount <= len(head) || bytes.Contains(lines, []byte("\n")) && bytes.IndexByte(head, 0) < 0 && utf8.Valid(lines)
}

// HasMagic reports whether the file starts with magic.
func (r *Request) HasMagic(magic string) bool { return bytes.HasPrefix(r.File.Head, []byte(magic)) }

// HasZipEntry reports whether the file is a zip archive with an entry whose name ends in suffix.
func (r *Request) HasZipEntry(ctx context.Context, suffix string) bool {
	if !r.HasMagic(source.ZipMagic) {
		return false
	}
	entries, _ := r.File.ZipEntries(ctx) // source.Open has already reported a damaged archive
	return slices.ContainsFunc(entries, func(entry *zip.File) bool { return strings.HasSuffix(entry.Name, suffix) })
}

// PreviewLines returns the first non-blank lines of a text file. It returns nil for a binary
// file, and on a read error, which PreviewError then reports.
func (r *Request) PreviewLines(ctx context.Context) []source.Line {
	if r.Text != nil && r.lines == nil && r.linesError == nil {
		var preview []byte
		preview, r.linesError = r.File.ReadPreview(ctx)
		r.lines = source.SplitLines(preview, nil, source.PreviewLineCount)
	}
	return r.lines
}

// PreviewError returns the error that PreviewLines encountered, if any.
func (r *Request) PreviewError() error { return r.linesError }

// PreviewBody returns PreviewLines from the first line that is not a comment.
func (r *Request) PreviewBody(ctx context.Context) []source.Line {
	lines := r.PreviewLines(ctx)
	for len(lines) > 0 && source.IsComment(lines[0]) {
		lines = lines[1:]
	}
	return lines
}

// NewBuilder starts the table of the file.
func (r *Request) NewBuilder(names ...string) *frame.Builder {
	return frame.NewBuilder(names, r.Options, r.FirstRow)
}

// RecoverParser runs a library's parser, and reports its panic as damage to the named format.
func RecoverParser(formatName string, parse func() error) error {
	err := work.RecoverPanic(parse)
	if panicked, ok := errors.AsType[*work.PanicError](err); ok {
		return NewDamageError(formatName, "%v", panicked.Value)
	}
	return err
}

// NewDamageError reports that a file of the named format is damaged. detail and args are as for fmt.Errorf.
func NewDamageError(formatName, detail string, args ...any) error {
	return fmt.Errorf("the %s is damaged: %w", formatName, fmt.Errorf(detail, args...))
}

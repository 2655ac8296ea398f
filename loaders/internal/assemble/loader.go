// Package assemble turns parsed files into a dataset.Dataset: it joins shards, training and test
// parts, label files and graph populations, and builds the feature matrix and the schema.
package assemble

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/unsupported"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Loader reads files with one set of options. Its methods take it by value, so that a step can
// adjust the options for the steps below it.
type Loader struct {
	// Formats is in order of detection.
	Formats []format.Format
	Options config.Options
	// reference, if set, is the data set whose schema and shape the result must match.
	reference *dataset.Dataset
	// root is the directory that was opened, or "".
	root string
	// labelFileHeader is Options.Header if the samples are in a format without a header.
	labelFileHeader config.Header
	// onBatch is format.Request.OnBatch, and batchFirstRow counts the rows of earlier batches.
	onBatch       func(*format.Content) error
	batchFirstRow int
}

// WithSchema returns a Loader whose data sets have the schema and the shape of reference.
func (l Loader) WithSchema(reference *dataset.Dataset) Loader {
	l.reference, l.Options.Kind = reference, reference.Kind
	if reference.Kind != dataset.Graphs {
		l.Options.Labels = "" // that file holds the labels of reference
	}
	return l
}

// withOptions returns a Loader for an auxiliary file, which inherits only the encoding and the streams.
func (l Loader) withOptions(opt config.Options) Loader {
	opt.Encoding, opt.Streams = l.Options.Encoding, l.Options.Streams
	return Loader{Formats: l.Formats, Options: opt}
}

// Load reads a file, a pipe, source.Stdin, or a directory that holds one data set.
func (l Loader) Load(ctx context.Context, path string) (d *dataset.Dataset, err error) {
	info, statErr := os.Stat(path)
	tenXMatrices := FindTenXFiles(path)
	switch {
	case path != source.Stdin && statErr == nil && info.IsDir():
		d, err = l.readDirectory(ctx, path)
	case tenXMatrices != nil:
		d, err = l.readTenX(ctx, tenXMatrices[0])
	case IsTUEdgeFile(path):
		d, err = l.readTU(ctx, path)
	default:
		return l.readShards(ctx, []string{path})
	}
	if err == nil && d.Kind == dataset.Graphs && l.Options.Array == "" {
		// A population consists of many files, some of which may be text.
		err = l.checkOptionsApply(&parsedFile{Content: &format.Content{IsText: true}}, d)
	}
	return d, err
}

// LoadBytes reads a file that is in memory.
func (l Loader) LoadBytes(ctx context.Context, name string, content []byte) (*dataset.Dataset, error) {
	file, err := source.FromBytes(ctx, name, content, l.Options.Encoding)
	if err != nil {
		return nil, err
	}
	parsed, err := l.parseFile(ctx, file, 0)
	if err != nil {
		return nil, err
	}
	return l.buildDataset(ctx, parsed)
}

// parsedFile is the content of one file, or of several shards.
type parsedFile struct {
	*format.Content
	// name is the base name of the first file, without compression suffixes.
	name string
	// paths lists the files on disk, and shardEnds the total row count after each of them.
	paths        []string
	shardEnds    []int
	isTransposed bool
	// hasImages says that the samples were decoded from PNG or JPEG images.
	hasImages bool
}

// rowCount returns the number of rows of the table or of the largest array, and otherwise 0.
func (p *parsedFile) rowCount() int {
	if p.Table != nil {
		return p.Table.TotalCount
	} else if len(p.Arrays) > 0 {
		return infer.Archive(p.Arrays).Largest().RowCount()
	}
	return 0
}

// WithFile opens path and passes it to read. An error names the file.
func (l Loader) WithFile(ctx context.Context, path string, read func(context.Context, *source.File) error) error {
	file, err := source.Open(ctx, path, l.Options.SourceOptions())
	if err == nil {
		defer source.Close(file)
		err = read(ctx, file)
	}
	return message.InFile(path, err)
}

// Detect calls visit with each format that detects file, until visit returns anything but
// format.ErrMismatch.
func (l Loader) Detect(ctx context.Context, file *source.File, visit func(*format.Format, *format.Request) error) error {
	request, err := format.NewRequest(file, l.Options, infer.FormatRules())
	if err != nil {
		return err
	}
	for i := range l.Formats {
		isDetected := l.Formats[i].Detect(ctx, request)
		if err := request.PreviewError(); err != nil {
			return err
		}
		if isDetected {
			if err := visit(&l.Formats[i], request); !errors.Is(err, format.ErrMismatch) {
				return err
			}
		}
	}
	text, _ := file.HeadText() // NewRequest has decoded it
	return unsupported.DescribeUnknownBinary(text)
}

// parseFile reads file in its detected format. firstRow counts the rows of earlier shards.
func (l Loader) parseFile(ctx context.Context, file *source.File, firstRow int) (*parsedFile, error) {
	parsed := &parsedFile{name: file.Name}
	var notEdges *format.Content
	return parsed, l.Detect(ctx, file, func(f *format.Format, request *format.Request) (err error) {
		request.FirstRow, request.OnBatch = firstRow, l.onBatch
		if parsed.Content, err = f.Read(ctx, request); err != nil {
			notEdges = parsed.Content // with ErrMismatch, it says why the file is no edge list
			return err
		}
		parsed.Format, parsed.IsText = cmp.Or(parsed.Format, f.Name), request.Text != nil
		if notEdges != nil {
			parsed.Merge(notEdges.Log)
		} else if parsed.Table != nil {
			return convertEdgeTable(ctx, f, *request, parsed.Content)
		}
		return nil
	})
}

// DisplayName returns the base name of path, by which results refer to it.
func DisplayName(path string) string {
	if path == source.Stdin {
		return "standard input"
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}

// addLog records the decisions and diagnostics of log in d.
func addLog(d *dataset.Dataset, log frame.Log) {
	merged := frame.Log{Decisions: d.LoadInfo.Decisions, Diagnostics: d.LoadInfo.Diagnostics}
	merged.Merge(log)
	d.LoadInfo.Decisions, d.LoadInfo.Diagnostics = merged.Decisions, merged.Diagnostics
}

func addDecisions(d *dataset.Dataset, decisions ...dataset.Decision) {
	addLog(d, frame.Log{Decisions: decisions})
}

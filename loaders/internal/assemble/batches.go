package assemble

import (
	"cmp"
	"context"
	"errors"
	"os"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/source"
)

// batchReader turns the parts of one file into data sets with the schema of the reference.
type batchReader struct {
	Loader
	name string
	// nameColumn is the column that identifies a row, once a batch has shown it.
	nameColumn string
	// droppedRowCount counts the rows of batches without a complete row, until the next batch reports them.
	droppedRowCount int
	emit            func(*dataset.Dataset) error
}

// CanReadBatches reports whether path is one file whose rows are samples. l must have a reference.
func (l Loader) CanReadBatches(path string) bool {
	if info, err := os.Stat(path); path != source.Stdin && err == nil && info.IsDir() {
		return false
	}
	areRowsSamples := l.reference.Kind != dataset.Graphs && l.reference.Recording == nil && !l.mayTranspose()
	return areRowsSamples && FindTenXFiles(path) == nil
}

// ReadBatches calls emit with consecutive rows of the file at path. A format that cannot be read
// in parts gives one batch. It requires CanReadBatches.
func (l Loader) ReadBatches(ctx context.Context, path string, emit func(*dataset.Dataset) error) error {
	sourceOptions := l.Options.SourceOptions()
	sourceOptions.SpoolToDisk = true
	file, err := source.Open(ctx, path, sourceOptions)
	if err != nil {
		return err
	}
	defer source.Close(file)
	reader := &batchReader{Loader: l, name: file.Name, emit: emit}
	reader.onBatch = func(content *format.Content) error { return reader.emitContent(ctx, content) }
	parsed, err := reader.parseFile(ctx, file, 0)
	if err != nil {
		return err
	}
	if len(parsed.Arrays) == 1 && parsed.Arrays[0].CanSliceRows() && !l.needsArrayRoles(parsed.Arrays[0]) {
		return reader.emitArray(ctx, parsed.Content)
	}
	return reader.emitContent(ctx, parsed.Content)
}

// emitArray emits the rows of the only array of content, in batches of equal size.
func (r *batchReader) emitArray(ctx context.Context, content *format.Content) error {
	whole := content.Arrays[0]
	rowCount := whole.RowCount()
	batchCount := max(1, rowCount/format.ComputeBatchRowCount(whole.RowWidth()))
	for i := range batchCount {
		batch := *content
		batch.Arrays = []*array.Array{whole.SliceRows(i*rowCount/batchCount, (i+1)*rowCount/batchCount)}
		if err := r.emitContent(ctx, &batch); err != nil {
			return err
		}
		work.ReportProgress(ctx, float64(i+1)/float64(batchCount))
	}
	return nil
}

// emitContent builds and emits the rows of content, which follow those of the previous call.
func (r *batchReader) emitContent(ctx context.Context, content *format.Content) error {
	parsed := &parsedFile{Content: content, name: r.name}
	rowCount := parsed.rowCount()
	if content.Table != nil {
		content.Table.Selection = r.offsetSelection(content.Table.Selection)
	}
	batch, err := r.buildDataset(work.WithoutProgress(ctx), parsed)
	r.batchFirstRow += rowCount
	if errors.Is(err, errNoCompleteRows) {
		r.droppedRowCount += rowCount
		return nil
	} else if err != nil {
		return err
	}
	batch.LoadInfo.DroppedRows += r.droppedRowCount
	r.droppedRowCount = 0
	r.attachRowNames(batch)
	return r.emit(batch)
}

// attachRowNames names the rows of batch if the roles of the reference have not.
func (r *batchReader) attachRowNames(batch *dataset.Dataset) {
	r.nameColumn = cmp.Or(r.nameColumn, infer.FindNameColumn(r.reference.Schema), infer.FindNameColumn(batch.Schema))
	index := batch.Schema.Find(r.nameColumn)
	if batch.RowNames != nil || index < 0 {
		return
	}
	values := batch.ColumnValues(index)
	batch.RowNames = make([]string, batch.Len())
	for row := range batch.RowNames {
		batch.RowNames[row] = values.Format(row, batch.Schema.Columns[index].Type)
	}
}

// offsetSelection numbers the rows of a batch, all of which are in selection, from the start of the file.
func (l Loader) offsetSelection(selection frame.Selection) frame.Selection {
	if l.batchFirstRow > 0 {
		selection.SourceRows = dataset.IndexRange(l.batchFirstRow, l.batchFirstRow+selection.TotalCount)
	}
	return selection
}

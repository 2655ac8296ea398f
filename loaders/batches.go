package loaders

import (
	"context"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/assemble"
	"elbow/loaders/internal/message"
)

// ReadBatches is OpenWithSchema for data that need not fit in memory: it calls visit with
// consecutive batches of all samples, whatever opt.MaxRows is. Text tables, JSON Lines, Parquet and
// uncompressed arrays in row order take constant memory. Any other data set is one batch.
func ReadBatches(ctx context.Context, path string, reference *dataset.Dataset, opt Options, visit func(*dataset.Dataset) error) error {
	opt.MaxRows = 0
	loader := newLoader(opt).WithSchema(reference)
	if strings.HasPrefix(path, demoPrefix) || !loader.CanReadBatches(path) {
		whole, err := OpenWithSchema(ctx, path, reference, opt)
		if err != nil {
			return err
		}
		return visit(whole)
	}
	// batchErr is not an error of the file, or already names it.
	var batchErr error
	err := work.RecoverPanic(func() error {
		return loader.ReadBatches(ctx, path, func(batch *dataset.Dataset) error {
			batch.Name = assemble.DisplayName(path)
			if batch, batchErr = assemble.AlignToSchema(batch, reference); batchErr == nil {
				batchErr = visit(batch)
			}
			return batchErr
		})
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case batchErr != nil:
		return batchErr
	}
	return message.InFile(path, err)
}

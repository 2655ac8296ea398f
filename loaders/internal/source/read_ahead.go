package source

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/work"
)

// VisitBatches calls visit with each remaining batch, without the lines that skip accepts. skip may
// be nil. The next batch is read meanwhile, so skip and IsQuoteOpen run concurrently with visit.
func (l *Lines) VisitBatches(ctx context.Context, skip func(Line) bool, visit func([]Line) error) error {
	var spareBuffer []byte
	var next, spareBatch []Line
	var hasNext bool
	var readErr error
	readNext := func() {
		next, readErr = l.ReadBatch()
		if hasNext = len(next) > 0; skip != nil {
			next = slices.DeleteFunc(next, skip)
		}
	}
	for readNext(); hasNext; {
		current := next
		// A second buffer is not worth its memory for a short file or for very long lines.
		if len(l.buffer) != blockBytes {
			if err := visit(current); err != nil {
				return err
			}
			readNext()
			continue
		}
		if spareBuffer == nil {
			spareBuffer = make([]byte, blockBytes)
		}
		l.start, l.end = 0, copy(spareBuffer, l.buffer[l.start:l.end])
		l.buffer, spareBuffer = spareBuffer, l.buffer
		l.batch, spareBatch = spareBatch, l.batch
		var visitErr error
		tasks := []func(){readNext, func() { visitErr = visit(current) }}
		err := work.ParallelFor(ctx, len(tasks), func(_ context.Context, _, i int) error {
			tasks[i]()
			return nil
		})
		if err := cmp.Or(visitErr, err); err != nil {
			return err
		}
	}
	return readErr
}

package format

import "elbow/loaders/internal/frame"

// ComputeBatchRowCount returns the number of rows in a batch, for rows of rowWidth values.
func ComputeBatchRowCount(rowWidth int) int {
	const batchValueCount, minRowCount, maxRowCount = 1 << 19, 256, 1 << 15
	return max(minRowCount, min(batchValueCount/max(1, rowWidth), maxRowCount))
}

// EnableBatches makes builder pass its rows to r.OnBatch, if that is set, before it adds more lines.
func (r *Request) EnableBatches(builder *frame.Builder) {
	if r.OnBatch != nil {
		builder.OnBatch = func(table *frame.Table) error { return r.OnBatch(&Content{Table: table}) }
	}
}

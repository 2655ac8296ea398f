package frame

import "slices"

// flushBatch passes the stored rows, if there are any, to OnBatch and continues with empty columns.
func (b *Builder) flushBatch() error {
	if b.OnBatch == nil || b.TotalCount == 0 {
		return nil
	}
	batch := *b.Table
	batch.Columns = slices.Clone(b.Columns)
	for j, column := range batch.Columns {
		b.Columns[j] = &Column{Name: column.Name, Declared: column.Declared}
	}
	b.Selection, b.positions = Selection{}, nil
	batch.DeduplicateNames()
	return b.OnBatch(&batch)
}

package parquet

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// pageCursor is a position in the pages of one leaf, across row groups.
type pageCursor struct {
	file      *parquet.File
	leafIndex int
	// nextGroup is the index of the row group that follows the one that pages reads.
	nextGroup int
	pages     parquet.Pages
	// page has rows that no batch has read yet, or is nil. firstRow rows start before it.
	page     parquet.Page
	firstRow int
}

// readBatches passes each batch of the rowCount rows but the last to request.OnBatch, and returns the last.
func readBatches(ctx context.Context, request *format.Request, file *parquet.File, rowCount int) (*format.Content, error) {
	cursors := make([]pageCursor, len(newColumnReaders(file)))
	for j := range cursors {
		cursors[j] = pageCursor{file: file, leafIndex: j}
		defer cursors[j].closePages()
	}
	batchRowCount := format.ComputeBatchRowCount(countValues(file) / rowCount)
	for start := 0; ; start += batchRowCount {
		end := min(rowCount, start+batchRowCount)
		content, err := readBatch(ctx, file, cursors, dataset.IndexRange(start, end))
		if err != nil || end == rowCount {
			return content, err
		}
		if err := request.OnBatch(content); err != nil {
			return nil, err
		}
		work.ReportProgress(ctx, float64(end)/float64(rowCount))
	}
}

func countValues(file *parquet.File) (count int) {
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			count += int(chunk.MetaData.NumValues)
		}
	}
	return count
}

// readBatch reads rows, which are consecutive and follow those of the previous batch.
func readBatch(ctx context.Context, file *parquet.File, cursors []pageCursor, rows []int32) (*format.Content, error) {
	readers := newColumnReaders(file)
	leaves := make([]*columnar.Leaf, len(readers))
	for j, reader := range readers {
		leaves[j] = reader.Leaf
	}
	table, err := columnar.NewTable(leaves, frame.Selection{TotalCount: len(rows)})
	if err != nil {
		return nil, err
	}
	err = work.ParallelFor(ctx, len(readers), func(_ context.Context, _, j int) error {
		if err := cursors[j].readRows(readers[j], rows); err != nil {
			return fmt.Errorf("column %s, from row %d: %w", message.Quote(readers[j].Column.Name), rows[0], err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return columnar.FinishTable(table, leaves, file.Lookup)
}

// readRows decodes rows into reader. It stops at the page in which the next row starts, because
// the list of the last row may continue in it.
func (c *pageCursor) readRows(reader *columnReader, rows []int32) error {
	end := int(rows[len(rows)-1]) + 1
	reader.sampledRows, reader.row = rows, c.firstRow
	defer reader.closeList()
	for {
		if err := c.loadPage(); errors.Is(err, io.EOF) && reader.row == end {
			return nil
		} else if err != nil {
			return format.NewDamageError(formatName, "%w", err)
		}
		if reader.IsList() {
			reader.appendLists(c.page)
		} else {
			reader.appendScalars(c.page)
		}
		if reader.row > end {
			return nil
		}
		parquet.Release(c.page)
		c.page, c.firstRow = nil, reader.row
	}
}

// loadPage reads the next page unless c has one. It returns io.EOF after the last row group.
func (c *pageCursor) loadPage() error {
	for c.page == nil {
		if c.pages == nil {
			if c.nextGroup == len(c.file.RowGroups()) {
				return io.EOF
			}
			if err := checkPageMemory(c.file, &c.file.Metadata().RowGroups[c.nextGroup].Columns[c.leafIndex].MetaData); err != nil {
				return err
			}
			c.pages = c.file.RowGroups()[c.nextGroup].ColumnChunks()[c.leafIndex].Pages()
			c.nextGroup++
		}
		page, err := c.pages.ReadPage()
		switch {
		case err == nil:
			c.page = page
		case errors.Is(err, io.EOF):
			c.closePages()
		default:
			return err
		}
	}
	return nil
}

func (c *pageCursor) closePages() {
	if c.pages != nil {
		source.Close(c.pages)
		c.pages = nil
	}
}

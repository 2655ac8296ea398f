// Package arrow reads Arrow IPC files and streams, which include Feather version 2 and the shards of
// a Hugging Face directory. A table gives the same columns as it does in Parquet.
package arrow

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"elbow/analysis/work"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/source"
)

// fileMagic starts and ends a file, and continuationMarker starts each message of a stream.
const fileMagic, continuationMarker = "ARROW1", "\xff\xff\xff\xff"

// Format reads both the file and the stream format.
var Format = format.Format{
	Name:       "Arrow",
	Extensions: []string{".arrow", ".arrows", ".feather", ".ipc"},
	Detect: func(_ context.Context, request *format.Request) bool {
		return request.HasMagic(fileMagic+"\x00\x00") || request.HasMagic(continuationMarker) && request.Text == nil
	},
	Describe: func(ctx context.Context, request *format.Request) (description format.Description, err error) {
		if request.File.Size >= 0 {
			err = withReader(ctx, request.File, func(reader *ipc.Reader, rowCount int) error {
				description.Shape = []int{rowCount, len(listLeaves(reader.Schema()))}
				return nil
			})
		}
		return description, err
	},
	Read: func(ctx context.Context, request *format.Request) (content *format.Content, err error) {
		err = withReader(ctx, request.File, func(reader *ipc.Reader, rowCount int) (err error) {
			content, err = readTable(ctx, request, reader, rowCount)
			return err
		})
		return content, err
	},
}

// withReader parses the schema of file and calls use, with a panic in either reported as an error.
func withReader(ctx context.Context, file *source.File, use func(reader *ipc.Reader, rowCount int) error) error {
	allocator := &limitedAllocator{remainingBytes: file.DecompressionLimit()}
	err := format.RecoverParser(formatName, func() error {
		index, err := readIndex(ctx, file)
		if err != nil {
			return err
		}
		reader, err := ipc.NewReaderFromMessageReader(index, ipc.WithAllocator(allocator), ipc.WithEnsureNativeEndian(true))
		if err != nil {
			return format.NewDamageError(formatName, "%w", err)
		}
		defer reader.Release()
		return use(reader, index.rowCount)
	})
	return cmp.Or(allocator.err, err)
}

func readTable(ctx context.Context, request *format.Request, reader *ipc.Reader, rowCount int) (*format.Content, error) {
	readers := listLeaves(reader.Schema())
	if rowCount == 0 || len(readers) == 0 {
		return nil, frame.ErrNoRows
	} else if rowCount > source.MaxRows-request.FirstRow {
		return nil, fmt.Errorf("the table has more rows than the limit of %d", source.MaxRows)
	}
	leaves := make([]*columnar.Leaf, len(readers))
	for j := range readers {
		leaves[j] = readers[j].Leaf
	}
	table, err := columnar.NewTable(leaves, frame.SampleRows(request.FirstRow, rowCount, request.Options))
	if err != nil {
		return nil, err
	}
	keptCount, firstRow := 0, request.FirstRow
	for reader.Next() {
		batch := reader.RecordBatch()
		var rows []int
		for row := range int(batch.NumRows()) {
			if table.SourceRows == nil || keptCount < len(table.SourceRows) && int(table.SourceRows[keptCount]) == firstRow+row {
				rows = append(rows, row)
				keptCount++
			}
		}
		if err := appendBatch(ctx, readers, batch, rows); err != nil {
			return nil, err
		}
		firstRow += int(batch.NumRows())
		work.ReportProgress(ctx, float64(firstRow-request.FirstRow)/float64(rowCount))
	}
	if err := reader.Err(); err != nil {
		return nil, format.NewDamageError(formatName, "%w", err)
	} else if keptCount != table.RowCount() {
		return nil, format.NewDamageError(formatName, "its batches do not have the declared number of rows")
	}
	return columnar.FinishTable(table, leaves, reader.Schema().Metadata().GetValue)
}

// appendBatch appends the given rows of batch to the columns, in parallel. An offset outside its buffer panics.
func appendBatch(ctx context.Context, readers []*leafReader, batch arrow.RecordBatch, rows []int) error {
	return work.ParallelFor(ctx, len(readers), func(_ context.Context, _, j int) error {
		return readers[j].appendRows(batch, rows)
	})
}

// Package parquet reads Parquet files into typed columns. A list of numbers is a vector.
package parquet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go"

	"elbow/analysis/work"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/source"
)

// magic starts and ends a file, and encryptedMagic one with an encrypted footer.
const magic, encryptedMagic = "PAR1", "PARE"

// formatName names the format in errors.
const formatName = "Parquet file"

// Format reads Parquet files.
var Format = format.Format{
	Name:       "Parquet",
	Extensions: []string{".parquet", ".pq"},
	Detect: func(_ context.Context, request *format.Request) bool {
		return (request.HasMagic(magic) || request.HasMagic(encryptedMagic)) && request.Text == nil
	},
	Describe: describe,
	Read:     read,
}

// withFile parses the footer of file and calls use, with a panic in either reported as an error.
func withFile(ctx context.Context, file *source.File, use func(*parquet.File) error) error {
	const readBufferBytes = 256 << 10
	reader, err := file.RandomAccess(ctx)
	if err != nil {
		return err
	}
	var trailer [8]byte // the footer length and the magic
	_, err = reader.ReadAt(trailer[:], reader.Size()-int64(len(trailer)))
	if string(trailer[4:]) == encryptedMagic {
		return errEncrypted
	}
	if err != nil || string(trailer[4:]) != magic || int64(binary.LittleEndian.Uint32(trailer[:])) > reader.Size() {
		return errors.New("the Parquet file is truncated: it has no footer")
	}
	return format.RecoverParser(formatName, func() error {
		opened, err := parquet.OpenFile(reader, reader.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
			parquet.ReadBufferSize(readBufferBytes), parquet.FileCompressionCodecs(snappyCodec{&parquet.Snappy}))
		if err != nil {
			return format.NewDamageError(formatName, "%w", err)
		}
		return use(opened)
	})
}

func describe(ctx context.Context, request *format.Request) (description format.Description, err error) {
	if request.File.Size >= 0 {
		err = withFile(ctx, request.File, func(file *parquet.File) error {
			description.Shape = []int{int(file.NumRows()), len(file.Schema().Columns())}
			return nil
		})
	}
	return description, err
}

func read(ctx context.Context, request *format.Request) (content *format.Content, err error) {
	err = withFile(ctx, request.File, func(file *parquet.File) (err error) {
		content, err = readTable(ctx, request, file)
		return err
	})
	return content, err
}

// readTable decodes the columns in parallel, each directly into its cells.
func readTable(ctx context.Context, request *format.Request, file *parquet.File) (*format.Content, error) {
	if err := checkSupported(file); err != nil {
		return nil, err
	}
	rowCount := 0
	for _, group := range file.RowGroups() {
		if group.NumRows() < 0 || group.NumRows() > int64(source.MaxRows-request.FirstRow-rowCount) {
			return nil, fmt.Errorf("a row group declares %d rows, and the limit for a table is %d", group.NumRows(), source.MaxRows)
		}
		rowCount += int(group.NumRows())
	}
	if rowCount == 0 {
		return nil, frame.ErrNoRows
	}
	if request.OnBatch != nil {
		return readBatches(ctx, request, file, rowCount)
	}
	selection := frame.SampleRows(request.FirstRow, rowCount, request.Options)
	readers := newColumnReaders(file)
	leaves := make([]*columnar.Leaf, len(readers))
	for j, reader := range readers {
		leaves[j] = reader.Leaf
		reader.sampledRows, reader.row = selection.SourceRows, request.FirstRow
	}
	if err := source.CheckMemory(estimateMemory(file, readers, selection)); err != nil {
		return nil, err
	}
	table, err := columnar.NewTable(leaves, selection)
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(readers))
	err = work.ParallelForWithProgress(ctx, len(readers), func(ctx context.Context, _, j int) error {
		valueCount := 0
		for _, group := range file.Metadata().RowGroups {
			failures[j] = cmp.Or(failures[j], checkPageMemory(file, &group.Columns[j].MetaData))
			valueCount += int(group.Columns[j].MetaData.NumValues)
		}
		// Vectors that must be copied anyway are allocated singly, so that they can be freed in stages.
		if mayBeMatrix := selection.SourceRows == nil && request.FirstRow == 0 && valueCount > 0 && valueCount%rowCount == 0; mayBeMatrix {
			readers[j].ReserveFloats(valueCount)
		}
		if failures[j] == nil {
			failures[j] = readers[j].readColumn(ctx, file.RowGroups(), j)
		}
		return nil
	})
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return nil, err
	}
	return columnar.FinishTable(table, leaves, file.Lookup)
}

// estimateMemory returns the bytes that the selected rows take as cells, vectors and texts.
func estimateMemory(file *parquet.File, readers []*columnReader, selection frame.Selection) float64 {
	total := 0.0
	for _, group := range file.Metadata().RowGroups {
		for j, chunk := range group.Columns {
			valueBytes := 8.0
			if !readers[j].IsList() {
				valueBytes = 16 // the cell, and its copy as a feature or a label
			} else if readers[j].IsFloat32 {
				valueBytes = 4
			}
			total += valueBytes * float64(max(0, chunk.MetaData.NumValues))
			if readers[j].IsText() {
				total += float64(chunk.MetaData.TotalUncompressedSize)
			}
		}
	}
	return total * float64(selection.RowCount()) / float64(selection.TotalCount)
}

package parquet

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/snappy"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"elbow/loaders/internal/source"
)

// snappyCodec accepts an empty input, which Spark writes for a version 2 page of only nulls and
// parquet-go 0.34.2 passes to the decoder.
type snappyCodec struct{ compress.Codec }

// Decode decompresses src into dst, whose length is the size that the page header declares.
func (c snappyCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	if length, err := snappy.DecodedLen(src); err == nil && length > cap(dst) {
		return nil, errors.New("the page is larger than its header declares")
	}
	return c.Codec.Decode(dst, src)
}

// checkSupported rejects the valid files that cannot be decoded, so that they are not reported as damaged.
func checkSupported(file *parquet.File) error {
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.Codec == format.LZO {
				return fmt.Errorf("%s compression in Parquet is not supported; save the table with Snappy or zstd", chunk.MetaData.Codec)
			}
			if len(chunk.EncryptedColumnMetadata) > 0 {
				return errEncrypted
			}
		}
	}
	return nil
}

var errEncrypted = errors.New("encrypted Parquet files are not supported; save the table without encryption")

// checkPageMemory checks the sizes in the page headers of a column chunk against the available
// memory, because parquet-go allocates them unchecked. It leaves other errors to parquet-go.
func checkPageMemory(file io.ReaderAt, chunk *format.ColumnMetaData) error {
	const bufferBytes, bytesPerValue = 512, 8
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = min(start, chunk.DictionaryPageOffset)
	}
	section := io.NewSectionReader(file, start, chunk.TotalCompressedSize)
	buffered := bufio.NewReaderSize(section, bufferBytes)
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered))
	for header := (format.PageHeader{}); decoder.Decode(&header) == nil && header.CompressedPageSize >= 0; header = (format.PageHeader{}) {
		valueCount := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if err := source.CheckMemory(float64(header.CompressedPageSize) + float64(header.UncompressedPageSize) + bytesPerValue*float64(valueCount)); err != nil {
			return err
		}
		if _, err := section.Seek(int64(header.CompressedPageSize)-int64(buffered.Buffered()), io.SeekCurrent); err != nil {
			return err
		}
		buffered.Reset(section)
	}
	return nil
}

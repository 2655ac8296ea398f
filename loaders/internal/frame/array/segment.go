package array

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"elbow/loaders/internal/source"
)

const (
	// cacheBytes is the size of one read, so that its data is still cached when it is decoded.
	cacheBytes  = 256 << 10
	prefixBytes = 4
)

// segment is the rows of an array that one file holds.
type segment struct {
	Storage
	// The rows come from read if it is set, and otherwise from file at offset.
	read, readReversed RowReader
	file               *source.File
	// contiguousFile, if set, has at offset the rows that read supplies.
	contiguousFile  *source.File
	offset          int64
	rowCount, width int
}

func (s *segment) rowBytes() int {
	if s.HasLengthPrefix {
		return prefixBytes + s.width*s.DType.Size
	}
	return s.width * s.DType.Size
}

// checkSize fails if the file is too short. The size of a compressed file is unknown, so it passes.
func (s *segment) checkSize() error {
	if s.file.Size < 0 {
		return nil
	}
	return s.checkByteCount(s.file.Size - s.offset)
}

// checkByteCount fails unless byteCount bytes hold all rows.
func (s *segment) checkByteCount(byteCount int64) error {
	if s.rowBytes() == 0 || byteCount/int64(s.rowBytes()) >= int64(s.rowCount) {
		return nil
	}
	return fmt.Errorf("the file is truncated: its header declares %d rows and %d are complete", s.rowCount, max(0, byteCount)/int64(s.rowBytes()))
}

// checkPrefix fails unless the length prefix at the start of raw, which is the given row, equals the width.
func (s *segment) checkPrefix(raw []byte, row int) error {
	if length := int32(binary.LittleEndian.Uint32(raw)); int(length) != s.width {
		return fmt.Errorf("vector %d has %d values where the others have %d", row, length, s.width)
	}
	return nil
}

// visitRows passes the bytes of the given ascending rows to visit, or of all rows if rows is nil.
func (a *Array) visitRows(ctx context.Context, rows []int32, visit func(storage *Storage, raw []byte)) error {
	if a.isLazy() {
		return a.visitLazyRows(ctx, rows, visit)
	}
	row := 0
	for _, s := range a.segments {
		visitBlock := func(block []byte) error {
			for raw := range slices.Chunk(block, s.rowBytes()) {
				if s.HasLengthPrefix {
					if err := s.checkPrefix(raw, row); err != nil {
						return err
					}
					raw = raw[prefixBytes:]
				}
				if rows == nil {
					visit(&s.Storage, raw)
				} else if len(rows) > 0 && int(rows[0]) == row {
					visit(&s.Storage, raw)
					rows = rows[1:]
				}
				row++
			}
			return nil
		}
		if err := s.visitBlocks(ctx, a.rowShape(), visitBlock); err != nil {
			return err
		}
	}
	return nil
}

// visitBlocks streams the segment in blocks of whole rows, in C order.
func (s *segment) visitBlocks(ctx context.Context, rowShape []int, visit func(block []byte) error) error {
	if s.IsFortran {
		return s.visitFortranBlocks(ctx, rowShape, visit)
	}
	reader, err := s.file.ReaderFrom(ctx, s.offset)
	if err != nil {
		return err
	}
	defer source.Close(reader)
	blockRows := max(1, cacheBytes/s.rowBytes())
	var block bytes.Buffer // grows with the bytes that are read, not with the declared row size
	for firstRow := 0; firstRow < s.rowCount; firstRow += blockRows {
		block.Reset()
		byteCount, err := io.CopyN(&block, reader, int64(min(blockRows, s.rowCount-firstRow)*s.rowBytes()))
		if errors.Is(err, io.EOF) {
			return s.checkByteCount(int64(firstRow*s.rowBytes()) + byteCount)
		} else if err != nil {
			return err
		}
		if err := visit(block.Bytes()); err != nil {
			return err
		}
	}
	// A decompressor verifies its checksum only at the end of the stream.
	if _, err := io.CopyN(io.Discard, reader, 1); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

package mat5

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// The types of data elements that are not numbers.
const (
	typeMatrix     = 14
	typeCompressed = 15
	typeUTF8       = 16
	typeUTF32      = 18
)

// tagBytes is the length of a tag, and the alignment of elements.
const tagBytes = 8

// dtypeByElementType has the numeric types, and the three encodings of Unicode.
var dtypeByElementType = map[uint32]array.DType{
	1: {Class: array.Int, Size: 1}, 2: {Class: array.Uint, Size: 1},
	3: {Class: array.Int, Size: 2}, 4: {Class: array.Uint, Size: 2},
	5: {Class: array.Int, Size: 4}, 6: {Class: array.Uint, Size: 4},
	7: {Class: array.Float, Size: 4}, 9: {Class: array.Float, Size: 8},
	12: {Class: array.Int, Size: 8}, 13: {Class: array.Uint, Size: 8},
	typeUTF8: {Class: array.Uint, Size: 1}, 17: {Class: array.Uint, Size: 2}, typeUTF32: {Class: array.Uint, Size: 4},
}

var errTruncated = errors.New("the MAT file is truncated")

// formatName names the format in errors.
const formatName = "MAT file"

// variable is the bytes of one top-level variable, from the tag of its matrix on.
type variable struct {
	stored       *io.SectionReader
	order        binary.ByteOrder
	isCompressed bool
	// declaredSize is the length of the matrix with its tag, or 0 until its header has been read.
	declaredSize int64
}

// element locates the data of an element in the decompressed bytes of its variable.
type element struct {
	elementType  uint32
	offset, size int64
	// next is the offset of the following element.
	next int64
}

func (e element) end() int64 { return e.offset + e.size }

// stream reads a variable forward.
type stream struct {
	*variable
	ctx    context.Context
	reader *bufio.Reader
	offset int64
}

// openStream returns a stream at offset.
func (v *variable) openStream(ctx context.Context, offset int64) (*stream, error) {
	s := &stream{variable: v, ctx: ctx, reader: bufio.NewReader(io.NewSectionReader(v.stored, 0, v.stored.Size()))}
	if v.isCompressed {
		decompressor, err := zlib.NewReader(s.reader)
		if err != nil {
			return nil, format.NewDamageError(formatName, "%w", err)
		}
		s.reader = bufio.NewReader(decompressor)
	}
	return s, s.seek(offset)
}

// maxSize returns the most bytes that v can hold.
func (v *variable) maxSize() int64 {
	const maxDeflateRatio = 1032
	if v.isCompressed {
		return maxDeflateRatio * v.stored.Size()
	}
	return v.stored.Size()
}

// Read stops when the context is canceled.
func (s *stream) Read(buffer []byte) (int, error) {
	const maxReadBytes = 4 << 20
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	count, err := s.reader.Read(buffer[:min(len(buffer), maxReadBytes)])
	s.offset += int64(count)
	if s.declaredSize > 0 && s.offset > s.declaredSize {
		return 0, format.NewDamageError(formatName, "a variable has more data than it declares")
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = format.NewDamageError(formatName, "%w", source.TrimPathError(err))
	}
	return count, err
}

// seek moves forward to offset.
func (s *stream) seek(offset int64) error {
	distance := offset - s.offset
	if !s.isCompressed && distance > int64(s.reader.Buffered()) {
		s.reader.Reset(io.NewSectionReader(s.stored, offset, max(0, s.stored.Size()-offset)))
		s.offset = offset
		return nil
	}
	_, err := io.CopyN(io.Discard, s, distance)
	return convertEOF(err)
}

func convertEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}

// readTag returns the element that starts at offset, which must end by limit.
func (s *stream) readTag(offset, limit int64) (e element, err error) {
	const wordBytes, smallSizeShift = 4, 16
	var word uint32
	if err := s.seek(offset); err != nil {
		return e, err
	} else if err := binary.Read(s, s.order, &word); err != nil {
		return e, convertEOF(err)
	}
	// A small element has its size and its type in one word, and its data in the next.
	e = element{elementType: word & (1<<smallSizeShift - 1), offset: s.offset, size: int64(word >> smallSizeShift), next: offset + tagBytes}
	if e.size == 0 {
		err = convertEOF(binary.Read(s, s.order, &word))
		e.offset, e.size = s.offset, int64(word)
		e.next = e.offset + (e.size+tagBytes-1)/tagBytes*tagBytes
	} else if e.size > wordBytes {
		return e, format.NewDamageError(formatName, "a small element declares %d bytes", e.size)
	}
	if err == nil && e.end() > limit {
		err = format.NewDamageError(formatName, "an element of %d bytes extends past the end of its variable", e.size)
	}
	return e, err
}

// readElement returns the element that starts at offset, with its data.
func (s *stream) readElement(offset, limit int64) (element, []byte, error) {
	e, err := s.readTag(offset, limit)
	if err != nil {
		return e, nil, err
	} else if e.size > source.MaxLineBytes {
		return e, nil, fmt.Errorf("a header or text declares %d bytes, over the limit of %d MiB", e.size, source.MaxLineBytes>>20)
	}
	data := make([]byte, e.size)
	_, err = io.ReadFull(s, data)
	return e, data, convertEOF(err)
}

// getDType returns the encoding of the numbers in e.
func (v *variable) getDType(e element) (array.DType, error) {
	dtype, isNumeric := dtypeByElementType[e.elementType]
	if !isNumeric {
		return dtype, format.NewDamageError(formatName, "found an element of type %d where numbers are expected", e.elementType)
	}
	dtype.IsBigEndian = v.order == binary.BigEndian && dtype.Size > 1
	return dtype, nil
}

// newView returns the numbers in e as a column-major array of that shape.
func (v *variable) newView(e element, dtype array.DType, shape []int) array.Strided {
	open := func(ctx context.Context) (io.ReadCloser, error) {
		s, err := v.openStream(ctx, e.offset)
		return io.NopCloser(s), err
	}
	return array.Strided{DType: dtype, Shape: shape, Strides: array.ComputeFortranStrides(shape), Open: open}
}

// Package mat5 reads MAT files of versions 5 to 7, in which each variable is a tree of tagged
// elements and may be compressed.
package mat5

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/matlab"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// headerBytes is the length of the file header, which ends in the version and the byte order.
const headerBytes = 128

// Format lists the variables that are not scalars, and the fields of structs as "name/field".
var Format = format.ArrayFormat{
	Name:       "MAT",
	Extensions: []string{".mat"},
	Detect: func(_ context.Context, request *format.Request) bool {
		return detectByteOrder(request.File.Head) != nil
	},
	ReadHeaders: listVariables,
}.ToFormat()

// detectByteOrder returns nil unless head starts a MAT file of version 5.
func detectByteOrder(head []byte) binary.ByteOrder {
	const littleEndianMark, bigEndianMark = "\x00\x01IM", "\x01\x00MI"
	if len(head) < headerBytes {
		return nil
	}
	switch string(head[headerBytes-len(littleEndianMark) : headerBytes]) {
	case littleEndianMark:
		return binary.LittleEndian
	case bigEndianMark:
		return binary.BigEndian
	}
	return nil
}

// lister collects the arrays of a file.
type lister struct {
	arrays []*array.Array
	memory source.MemoryTracker
}

func listVariables(ctx context.Context, file *source.File) ([]*array.Array, error) {
	reader, err := file.RandomAccess(ctx)
	if err != nil {
		return nil, err
	}
	var l lister
	order := detectByteOrder(file.Head)
	for offset := int64(headerBytes); offset < reader.Size(); {
		var tag [tagBytes]byte
		_, err := reader.ReadAt(tag[:], offset)
		end := offset + tagBytes + int64(order.Uint32(tag[tagBytes/2:]))
		if err != nil || end > reader.Size() {
			return nil, errTruncated
		}
		v := &variable{order: order, isCompressed: order.Uint32(tag[:]) == typeCompressed}
		if v.isCompressed {
			offset += tagBytes
		}
		v.stored = io.NewSectionReader(reader, offset, end-offset)
		if err := l.addVariable(ctx, v); err != nil {
			return nil, err
		}
		offset = end
	}
	if len(l.arrays) == 0 {
		return nil, matlab.ErrNoArrays
	}
	return l.arrays, nil
}

func (l *lister) addVariable(ctx context.Context, v *variable) error {
	s, err := v.openStream(ctx, 0)
	if err != nil {
		return err
	}
	m, err := s.readMatrixHeader(0, v.maxSize())
	if err != nil || m.name == "" { // the variable without a name holds the state of objects
		return err
	}
	v.declaredSize = m.next
	return l.addMatrix(s, m, m.name, 0)
}

// addMatrix lists m, or its fields, under path. depth counts the structs around m.
func (l *lister) addMatrix(s *stream, m *matrix, path string, depth int) error {
	const bytesPerArray = 2 << 10
	if m.class == classStruct && m.elementCount == 1 {
		return l.addFields(s, m, path, depth)
	}
	a, err := s.parseMatrix(m)
	if err != nil {
		return fmt.Errorf("variable %s: %w", path, err)
	} else if a == nil {
		return nil
	}
	a.Name = path
	l.arrays = append(l.arrays, a)
	return l.memory.Add(bytesPerArray + len(path))
}

func (l *lister) addFields(s *stream, m *matrix, path string, depth int) error {
	const lengthBytes = 4
	if depth > source.MaxDepth {
		return fmt.Errorf("structs are nested over the limit of %d levels", source.MaxDepth)
	}
	last, nameLength, err := s.readElement(m.bodyOffset, m.end)
	if err != nil {
		return err
	} else if len(nameLength) != lengthBytes {
		return format.NewDamageError(formatName, "the struct %s has no length of field names", path)
	}
	last, names, err := s.readElement(last.next, m.end)
	if err != nil {
		return err
	}
	offset := last.next
	for name := range slices.Chunk(names, max(1, int(s.order.Uint32(nameLength)))) {
		field, err := s.readMatrixHeader(offset, m.end)
		if err != nil {
			return err
		} else if err := l.addMatrix(s, field, path+"/"+parseName(name), depth+1); err != nil {
			return err
		}
		offset = field.next
	}
	return nil
}

// parseMatrix returns nil for a scalar, a single text and an empty matrix.
func (s *stream) parseMatrix(m *matrix) (*array.Array, error) {
	switch {
	case m.class == classObject || m.class == classFunction || m.class == classOpaque:
		className, err := s.readClassName(m)
		return matlab.NewUnsupported(matlab.NewClassError(className)), err
	case m.elementCount <= 1 || m.class == classChar && m.shape[0] == 1:
		return nil, nil
	case m.isComplex:
		err := errors.New("complex numbers are not supported; save abs or real of the variable")
		return array.NewUnsupported(m.shape, array.Storage{DType: array.DType{Class: array.Float, Size: 8}}, err), nil
	case m.isNumeric():
		return s.parseNumeric(m)
	case m.class == classSparse:
		return s.parseSparse(m)
	case m.class == classChar:
		return s.newTexts(m, m.shape[0], (*stream).readCharacters)
	case m.class == classCell && len(matlab.FindLongAxes(m.shape, m.listAxes())) == 1:
		return s.newTexts(m, int(m.elementCount), (*stream).readCells)
	case m.class == classCell:
		return matlab.NewUnsupported(matlab.ErrCellMatrix), nil
	case m.class == classStruct:
		return matlab.NewUnsupported(matlab.ErrStructArray), nil
	}
	return nil, format.NewDamageError(formatName, "a matrix has the unknown class %d", m.class)
}

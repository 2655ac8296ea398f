package mat5

import (
	"bytes"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/matlab"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// The classes of matrices. Those from classDouble to classUint64 are numeric.
const (
	classCell     = 1
	classStruct   = 2
	classObject   = 3
	classChar     = 4
	classSparse   = 5
	classDouble   = 6
	classUint64   = 15
	classFunction = 16
	classOpaque   = 17
)

// matrix is the header of an element of typeMatrix.
type matrix struct {
	name                 string
	class                uint32
	isComplex, isLogical bool
	shape                []int
	// elementCount is the product of shape, and 0 for a matrix without a header.
	elementCount float64
	// The content is from bodyOffset to end, and the following element starts at next.
	bodyOffset, end, next int64
}

func (m *matrix) isNumeric() bool { return m.class >= classDouble && m.class <= classUint64 }

func (m *matrix) listAxes() []int32 { return dataset.IndexRange(0, len(m.shape)) }

// readMatrixHeader parses the matrix that starts at offset, which must end by limit.
func (s *stream) readMatrixHeader(offset, limit int64) (*matrix, error) {
	const classMask, logicalFlag, complexFlag = 0xFF, 0x200, 0x800
	tag, err := s.readTag(offset, limit)
	if err != nil {
		return nil, err
	} else if tag.elementType != typeMatrix {
		return nil, format.NewDamageError(formatName, "found an element of type %d where a matrix is expected", tag.elementType)
	}
	m := &matrix{class: classDouble, end: tag.end(), next: tag.next}
	if tag.size == 0 {
		return m, nil
	}
	last, data, err := s.readElement(tag.offset, m.end)
	if err != nil {
		return nil, err
	} else if len(data) != tagBytes {
		return nil, format.NewDamageError(formatName, "the flags of a matrix have %d bytes", len(data))
	}
	flags := s.order.Uint32(data)
	m.class, m.isLogical, m.isComplex = flags&classMask, flags&logicalFlag != 0, flags&complexFlag != 0
	m.elementCount = 1
	if m.class != classOpaque { // it has no dimensions
		if last, data, err = s.readElement(last.next, m.end); err != nil {
			return nil, err
		} else if err := s.parseShape(m, data); err != nil {
			return nil, err
		}
	}
	last, data, err = s.readElement(last.next, m.end)
	m.name, m.bodyOffset = parseName(data), last.next
	return m, err
}

func (s *stream) parseShape(m *matrix, data []byte) error {
	const sizeBytes, maxAxes = 4, 32
	if len(data)%sizeBytes != 0 || len(data) == 0 || len(data) > maxAxes*sizeBytes {
		return format.NewDamageError(formatName, "the dimensions of a matrix have %d bytes", len(data))
	}
	for raw := range slices.Chunk(data, sizeBytes) {
		size := s.order.Uint32(raw)
		if size > source.MaxRows {
			return format.NewDamageError(formatName, "a matrix has a negative dimension")
		}
		m.shape = append(m.shape, int(size))
		m.elementCount *= float64(size)
	}
	return nil
}

func parseName(data []byte) string {
	const maxNameBytes = 2048
	name, _, _ := bytes.Cut(data[:min(len(data), maxNameBytes)], []byte{0})
	return notation.Sanitize(name)
}

// parseNumeric returns the array of a numeric matrix that is neither empty nor a scalar.
func (s *stream) parseNumeric(m *matrix) (*array.Array, error) {
	values, err := s.readTag(m.bodyOffset, m.end)
	if err != nil {
		return nil, err
	}
	dtype, err := s.getDType(values)
	if err != nil {
		return nil, err
	} else if m.elementCount*float64(dtype.Size) != float64(values.size) {
		return nil, format.NewDamageError(formatName, "a matrix declares %.0f values and has %d", m.elementCount, values.size/int64(dtype.Size))
	}
	view := s.newView(values, dtype, m.shape)
	return matlab.NewNumeric(m.shape, m.listAxes(), func(axes []int32) *array.Array { return view.Transpose(axes).ToArray() }), nil
}

// parseSparse returns the array of a matrix in compressed sparse column form.
func (s *stream) parseSparse(m *matrix) (*array.Array, error) {
	if len(m.shape) != 2 {
		return nil, format.NewDamageError(formatName, "a sparse matrix has %d axes", len(m.shape))
	}
	stored := array.Compressed{RowCount: m.shape[0], ColumnCount: m.shape[1], IsByColumn: true}
	offset := m.bodyOffset
	for _, part := range []**array.Array{&stored.Indices, &stored.Offsets, &stored.Values} {
		e, err := s.readTag(offset, m.end)
		if err != nil {
			return nil, err
		}
		dtype, err := s.getDType(e)
		if err != nil {
			return nil, err
		}
		// MATLAB writes logical values as bytes, under the type of doubles.
		if part == &stored.Values && m.isLogical && e.size <= int64(stored.Indices.RowCount()) {
			dtype = array.DType{Class: array.Bool, Size: 1}
		}
		*part = s.newView(e, dtype, []int{int(e.size) / dtype.Size}).ToArray()
		offset = e.next
	}
	return matlab.NewSparse(stored), nil
}

// readClassName returns the name of the class of an object or a function.
func (s *stream) readClassName(m *matrix) (string, error) {
	if m.class == classFunction {
		return "function_handle", nil
	}
	first, name, err := s.readElement(m.bodyOffset, m.end)
	if err == nil && m.class == classOpaque { // the name follows that of the type system
		_, name, err = s.readElement(first.next, m.end)
	}
	return parseName(name), err
}

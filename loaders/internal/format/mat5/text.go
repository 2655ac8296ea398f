package mat5

import (
	"context"
	"slices"
	"unicode/utf16"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/matlab"
	"elbow/loaders/internal/frame/array"
)

// newTexts returns an array of count texts, which read parses from the body of m on demand.
func (v *variable) newTexts(m *matrix, count int, read func(*stream, *matrix) ([]string, error)) (*array.Array, error) {
	if int64(count) > m.end-m.bodyOffset {
		return nil, format.NewDamageError(formatName, "a matrix declares %d texts in %d bytes", count, m.end-m.bodyOffset)
	}
	return array.NewTexts(count, func(ctx context.Context) ([]string, error) {
		s, err := v.openStream(ctx, m.bodyOffset)
		if err != nil {
			return nil, err
		}
		return read(s, m)
	}), nil
}

// readCharacters returns each row of a character matrix.
func (s *stream) readCharacters(m *matrix) ([]string, error) {
	e, data, err := s.readElement(m.bodyOffset, m.end)
	if err != nil {
		return nil, err
	}
	characters, err := s.decodeCharacters(e, data)
	if err != nil {
		return nil, err
	}
	texts := make([]string, m.shape[0])
	for row := range texts {
		var units []uint16
		for i := row; i < len(characters); i += len(texts) {
			if utf16.IsSurrogate(characters[i]) {
				units = append(units, uint16(characters[i]))
			} else {
				units = utf16.AppendRune(units, characters[i])
			}
		}
		texts[row] = matlab.DecodeText(units)
	}
	return texts, nil
}

// decodeCharacters returns the code points or the UTF-16 code units in data.
func (s *stream) decodeCharacters(e element, data []byte) (characters []rune, err error) {
	dtype, err := s.getDType(e)
	if err != nil || e.elementType == typeUTF8 {
		return []rune(string(data)), err
	}
	for raw := range slices.Chunk(data[:len(data)/dtype.Size*dtype.Size], dtype.Size) {
		switch dtype.Size {
		case 1:
			characters = append(characters, rune(raw[0]))
		case 2:
			characters = append(characters, rune(s.order.Uint16(raw)))
		default:
			characters = append(characters, rune(s.order.Uint32(raw)))
		}
	}
	return characters, nil
}

// readCells returns the text or the number in each cell of m.
func (s *stream) readCells(m *matrix) (texts []string, err error) {
	for offset := m.bodyOffset; len(texts) < int(m.elementCount); {
		cell, err := s.readMatrixHeader(offset, m.end)
		if err != nil {
			return nil, err
		}
		values := []string{""}
		switch {
		case cell.elementCount == 0:
		case cell.class == classChar && cell.shape[0] == 1:
			values, err = s.readCharacters(cell)
		case cell.isNumeric() && cell.elementCount == 1 && !cell.isComplex:
			values[0], err = s.readScalar(cell)
		default:
			err = matlab.NewCellError(len(texts))
		}
		if err != nil {
			return nil, err
		}
		texts = append(texts, values[0])
		offset = cell.next
	}
	return texts, nil
}

// readScalar returns the only number of m as a label.
func (s *stream) readScalar(m *matrix) (string, error) {
	e, data, err := s.readElement(m.bodyOffset, m.end)
	if err != nil {
		return "", err
	}
	dtype, err := s.getDType(e)
	if err != nil {
		return "", err
	} else if len(data) != dtype.Size {
		return "", format.NewDamageError(formatName, "a scalar has %d bytes", len(data))
	}
	return dtype.DecodeText(data)
}

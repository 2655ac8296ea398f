package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/x448/float16"

	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
)

// decodeFunc returns the non-null value with index i of a page as a cell.
type decodeFunc func(i int) frame.Cell

// unresolvedCell marks a dictionary entry that no row has used yet. No column has that many texts.
var unresolvedCell = frame.TextCell(math.MaxInt32)

// newPageDecoder returns the decoder of page, or nil if it has only nulls.
// It decodes each dictionary entry once, on first use.
func (r *columnReader) newPageDecoder(page parquet.Page) decodeFunc {
	if page.NumNulls() == page.NumValues() {
		return nil // a page of the null type has no data of any kind
	}
	data, dictionary := page.Data(), page.Dictionary()
	if dictionary == nil {
		return r.newPlainDecoder(data)
	}
	if dictionary != r.dictionary {
		r.dictionary = dictionary
		r.dictionaryCells = slices.Repeat([]frame.Cell{unresolvedCell}, dictionary.Len())
	}
	indices, cells, decodeEntry := data.Int32(), r.dictionaryCells, r.newPlainDecoder(dictionary.Page().Data())
	return func(i int) frame.Cell {
		index := indices[i]
		if cells[index] == unresolvedCell {
			cells[index] = decodeEntry(int(index))
		}
		return cells[index]
	}
}

func (r *columnReader) newPlainDecoder(data encoding.Values) decodeFunc {
	switch r.kind {
	case parquet.Boolean:
		bits := data.Boolean()
		return func(i int) frame.Cell { return frame.NumberCell(float64(bits[i/8] >> (i % 8) & 1)) }
	case parquet.Float:
		values := data.Float()
		return func(i int) frame.Cell { return frame.NumberCell(float64(values[i])) }
	case parquet.Double:
		values := data.Double()
		return func(i int) frame.Cell { return frame.NumberCell(values[i]) }
	case parquet.Int32:
		if r.isUnsigned {
			return r.newIntegerDecoder(data.Uint32())
		}
		return r.newIntegerDecoder(data.Int32())
	case parquet.Int64:
		if r.isUnsigned {
			return r.newIntegerDecoder(data.Uint64())
		}
		return r.newIntegerDecoder(data.Int64())
	case parquet.Int96:
		// The legacy timestamp is the nanoseconds of the day, and then the Julian day.
		const unixEpochJulianDay = 2440588
		values := data.Int96()
		return func(i int) frame.Cell {
			return frame.NumberCell(float64(values[i].Int64())/1e9 + (float64(values[i][2])-unixEpochJulianDay)*secondsPerDay)
		}
	case parquet.FixedLenByteArray:
		raw, size := data.FixedLenByteArray()
		return func(i int) frame.Cell { return r.decodeBytes(raw[i*size:][:size]) }
	default:
		raw, offsets := data.ByteArray()
		return func(i int) frame.Cell { return r.decodeBytes(raw[offsets[i]:offsets[i+1]]) }
	}
}

func (r *columnReader) newIntegerDecoder[T columnar.Integer](values []T) decodeFunc {
	if r.divisor != 0 {
		return func(i int) frame.Cell { return frame.NumberCell(float64(values[i]) / r.divisor) }
	}
	return func(i int) frame.Cell { return r.ConvertInteger(values[i]) }
}

// decodeBytes decodes a text, an image, a float16 or a decimal.
func (r *columnReader) decodeBytes(raw []byte) frame.Cell {
	switch {
	case r.IsText():
		return r.InternBytes(raw)
	case r.isFloat16:
		return frame.NumberCell(float64(float16.Frombits(binary.LittleEndian.Uint16(raw)).Float32()))
	}
	return columnar.DecodeDecimal(raw, r.divisor)
}

package arrow

import (
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/x448/float16"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format/columnar"
	"elbow/loaders/internal/frame"
)

// decodeFunc returns the non-null element with index i of an array as a cell.
type decodeFunc func(i int) frame.Cell

var (
	textTypes     = []arrow.Type{arrow.STRING, arrow.LARGE_STRING, arrow.STRING_VIEW, arrow.BINARY, arrow.LARGE_BINARY, arrow.BINARY_VIEW, arrow.FIXED_SIZE_BINARY}
	datetimeTypes = []arrow.Type{arrow.DATE32, arrow.DATE64, arrow.TIME32, arrow.TIME64, arrow.TIMESTAMP}
)

// resolveItemType returns the column type of a scalar type. Unions and intervals are not supported.
func resolveItemType(id arrow.Type) (itemType dataset.ColumnType, isSupported bool) {
	switch {
	case slices.Contains(textTypes, id):
		return dataset.TypeText, true
	case slices.Contains(datetimeTypes, id):
		return dataset.TypeDatetime, true
	case id == arrow.BOOL:
		return dataset.TypeBoolean, true
	}
	return dataset.TypeNumeric, arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id) || id == arrow.FLOAT16 || id == arrow.DURATION || id == arrow.NULL
}

// newDecoder returns the decoder of scalars. Those of a type that is not supported are missing.
func (r *leafReader) newDecoder(values arrow.Array) decodeFunc {
	switch typed := values.(type) {
	case *array.Boolean:
		cellByValue := map[bool]frame.Cell{false: frame.NumberCell(0), true: frame.NumberCell(1)}
		return func(i int) frame.Cell { return cellByValue[typed.Value(i)] }
	case *array.Float16:
		return func(i int) frame.Cell {
			return frame.NumberCell(float64(float16.Frombits(typed.Value(i).Uint16()).Float32()))
		}
	case *array.Float32:
		return newNumberDecoder(typed.Float32Values(), 1)
	case *array.Float64:
		return newNumberDecoder(typed.Float64Values(), 1)
	case *array.Duration:
		return newNumberDecoder(typed.DurationValues(), 1)
	case interface{ Value(i int) []byte }:
		return func(i int) frame.Cell { return r.InternBytes(typed.Value(i)) }
	case interface{ Value(i int) string }:
		return func(i int) frame.Cell {
			text := typed.Value(i)
			return r.InternBytes(unsafe.Slice(unsafe.StringData(text), len(text)))
		}
	case *array.Decimal32, *array.Decimal64, *array.Decimal128, *array.Decimal256:
		return newDecimalDecoder(values)
	}
	if r.ItemType == dataset.TypeDatetime {
		return newDatetimeDecoder(values)
	}
	return r.selectIntegerDecoder(values)
}

func (r *leafReader) selectIntegerDecoder(values arrow.Array) decodeFunc {
	switch typed := values.(type) {
	case *array.Int8:
		return r.newIntegerDecoder(typed.Int8Values())
	case *array.Int16:
		return r.newIntegerDecoder(typed.Int16Values())
	case *array.Int32:
		return r.newIntegerDecoder(typed.Int32Values())
	case *array.Int64:
		return r.newIntegerDecoder(typed.Int64Values())
	case *array.Uint8:
		return r.newIntegerDecoder(typed.Uint8Values())
	case *array.Uint16:
		return r.newIntegerDecoder(typed.Uint16Values())
	case *array.Uint32:
		return r.newIntegerDecoder(typed.Uint32Values())
	case *array.Uint64:
		return r.newIntegerDecoder(typed.Uint64Values())
	}
	return func(int) frame.Cell { return frame.MissingCell }
}

func (r *leafReader) newIntegerDecoder[T columnar.Integer](values []T) decodeFunc {
	return func(i int) frame.Cell { return r.ConvertInteger(values[i]) }
}

func newNumberDecoder[T ~int32 | ~int64 | float32 | float64](values []T, divisor float64) decodeFunc {
	return func(i int) frame.Cell { return frame.NumberCell(float64(values[i]) / divisor) }
}

// newDatetimeDecoder converts to Unix seconds, or to the seconds of a day.
func newDatetimeDecoder(values arrow.Array) decodeFunc {
	const day = 24 * time.Hour
	unitsPerSecond := float64(time.Second / time.Millisecond)
	if dataType, hasUnit := values.DataType().(arrow.TemporalWithUnit); hasUnit {
		unitsPerSecond = float64(time.Second / dataType.TimeUnit().Multiplier())
	}
	switch typed := values.(type) {
	case *array.Date32:
		return newNumberDecoder(typed.Date32Values(), 1/day.Seconds())
	case *array.Date64:
		return newNumberDecoder(typed.Date64Values(), unitsPerSecond)
	case *array.Time32:
		return newNumberDecoder(typed.Time32Values(), unitsPerSecond)
	case *array.Time64:
		return newNumberDecoder(typed.Time64Values(), unitsPerSecond)
	}
	return newNumberDecoder(values.(*array.Timestamp).TimestampValues(), unitsPerSecond)
}

// newDecimalDecoder reads two's complement integers in the byte order of a little-endian machine.
func newDecimalDecoder(values arrow.Array) decodeFunc {
	dataType := values.DataType().(arrow.DecimalType)
	size, divisor := dataType.BitWidth()/8, math.Pow10(int(dataType.GetScale()))
	raw := make([]byte, size)
	return func(i int) frame.Cell {
		copy(raw, values.Data().Buffers()[1].Bytes()[(values.Data().Offset()+i)*size:][:size])
		slices.Reverse(raw)
		return columnar.DecodeDecimal(raw, divisor)
	}
}

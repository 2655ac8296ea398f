package array

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Class is the kind of an element.
type Class byte

// The classes, with NumPy's type codes. NumPy has no BFloat. A Coded element is a text that
// DType.Decoder resolves.
const (
	Bool      Class = 'b'
	Int       Class = 'i'
	Uint      Class = 'u'
	Float     Class = 'f'
	BFloat    Class = 'B'
	ASCII     Class = 'S'
	UTF32     Class = 'U'
	Datetime  Class = 'M'
	Timedelta Class = 'm'
	Void      Class = 'V'
	Coded     Class = 'O'
)

// DType is the encoding of one element.
type DType struct {
	Class Class
	// Size is in bytes.
	Size        int
	IsBigEndian bool
	// UnitSeconds is the duration of one unit of a Datetime.
	UnitSeconds float64
	// Decoder is set for Coded, and must be comparable.
	Decoder TextDecoder
}

// TextDecoder resolves elements that stand for texts, such as enumerations and heap references.
type TextDecoder interface {
	// DecodeText returns the sanitized text of the element raw.
	DecodeText(raw []byte) (string, error)
}

// fitsFloat32 reports whether a float32 holds every numeric element exactly.
func (t DType) fitsFloat32() bool { return t.Size <= 2 || t.Size == 4 && t.Class == Float }

func (t DType) isNumeric() bool { return strings.ContainsRune("biufBm", rune(t.Class)) }

// Validate returns an error unless elements of type t can be decoded.
func (t DType) Validate() error {
	isValid := t.Size > 0 && t.Size <= source.MaxLineBytes
	switch t.Class {
	case Bool, Int, Uint, Datetime, Timedelta:
		isValid = t.Size == 1 || t.Size == 2 || t.Size == 4 || t.Size == 8
	case Float:
		isValid = t.Size == 2 || t.Size == 4 || t.Size == 8
	case BFloat, ASCII, Void:
	case UTF32:
		isValid = isValid && t.Size%4 == 0
	default:
		isValid = false
	}
	if !isValid {
		return fmt.Errorf("elements of type %c%d are not supported; save the array with a real numeric dtype such as float64", t.Class, t.Size)
	}
	return nil
}

func (t DType) decodeUint(raw []byte) uint64 {
	var word uint64
	switch t.Size {
	case 1:
		return uint64(raw[0])
	case 2:
		word = uint64(binary.LittleEndian.Uint16(raw))
	case 4:
		word = uint64(binary.LittleEndian.Uint32(raw))
	default:
		word = binary.LittleEndian.Uint64(raw)
	}
	if t.IsBigEndian {
		return bits.ReverseBytes64(word) >> (64 - 8*t.Size)
	}
	return word
}

func (t DType) decodeInt(raw []byte) int64 {
	unusedBits := 64 - 8*t.Size
	return int64(t.decodeUint(raw)) << unusedBits >> unusedBits
}

// isNotATime reports whether the element at the start of raw is NumPy's NaT, a missing time.
func (t DType) isNotATime(raw []byte) bool {
	return (t.Class == Datetime || t.Class == Timedelta) && t.decodeInt(raw) == math.MinInt64
}

// decodeNumber returns the numeric element at the start of raw.
func (t DType) decodeNumber(raw []byte) float64 {
	switch {
	case t.isNotATime(raw):
		return math.NaN()
	case t.Class == Int || t.Class == Timedelta || t.Class == Datetime:
		return float64(t.decodeInt(raw))
	case t.Class == BFloat:
		return float64(math.Float32frombits(uint32(t.decodeUint(raw)) << 16))
	case t.Class != Float:
		return float64(t.decodeUint(raw))
	case t.Size == 2:
		return float64(float16.Frombits(uint16(t.decodeUint(raw))).Float32())
	case t.Size == 4:
		return float64(math.Float32frombits(uint32(t.decodeUint(raw))))
	}
	return math.Float64frombits(t.decodeUint(raw))
}

// DecodeText returns the element at the start of raw as a label, which is "" if it is missing.
func (t DType) DecodeText(raw []byte) (string, error) {
	if t.Class == Coded {
		return t.Decoder.DecodeText(raw[:t.Size])
	}
	return t.formatElement(raw), nil
}

func (t DType) formatElement(raw []byte) string {
	switch t.Class {
	case ASCII:
		return notation.Sanitize(bytes.TrimRight(raw[:t.Size], "\x00"))
	case UTF32:
		codePoint := DType{Class: Uint, Size: 4, IsBigEndian: t.IsBigEndian}
		var text strings.Builder
		for offset := 0; offset < t.Size && codePoint.decodeUint(raw[offset:]) != 0; offset += 4 {
			text.WriteRune(rune(codePoint.decodeUint(raw[offset:])))
		}
		return text.String()
	case Int, Datetime, Timedelta:
		if t.isNotATime(raw) {
			return ""
		}
		return strconv.FormatInt(t.decodeInt(raw), 10)
	case Uint, Bool:
		return strconv.FormatUint(t.decodeUint(raw), 10)
	case Void:
		return ""
	}
	if value := t.decodeNumber(raw); !math.IsNaN(value) {
		return strconv.FormatFloat(value, 'g', -1, max(32, 8*t.Size))
	}
	return ""
}

// isNative reports whether an element has the bytes of a T on a little-endian machine.
func (t DType) isNative[T dataset.Element]() bool {
	switch any(T(0)).(type) {
	case uint8:
		return t.Size == 1
	case float32:
		return t == DType{Class: Float, Size: 4}
	}
	return t == DType{Class: Float, Size: 8}
}

// decodeNumbers fills values from the elements at the start of raw.
func (t DType) decodeNumbers[T dataset.Element](raw []byte, values []T) {
	if t.isNative[T]() {
		copy(source.AsBytes(values), raw)
		return
	}
	for j := range values {
		values[j] = T(t.decodeNumber(raw[j*t.Size:]))
	}
}

package notation

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

// maxDigits is the number of decimal digits that always fit in a uint64.
const maxDigits = 19

// maxFloatScale is the largest power of ten by which a mantissa is divided as a float64. That is
// exact up to 22, but among numbers with more decimals an unpredictable part of the mantissas
// exceed 2^53, and the mispredicted branch costs more than an integer division.
const maxFloatScale = 14

// powersOfFive holds every power of five that fits in an int64.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for k := 1; k < len(powers); k++ {
		powers[k] = 5 * powers[k-1]
	}
	return powers
}()

// ParseFloatPrefix parses the decimal number at the start of text and returns its length in
// bytes. length is 0 if there is no number, or if it has over 19 digits or an extreme exponent.
// The value is correctly rounded. BenchmarkParseFloat compares it with strconv.
func ParseFloatPrefix(text []byte, separator byte) (value float64, length int) {
	if len(text) == 0 {
		return 0, 0
	}
	signLength := CountSignBytes(text)
	offset := signLength
	var mantissa uint64
	for ; offset < len(text) && text[offset]-'0' <= 9; offset++ {
		mantissa = mantissa*10 + uint64(text[offset]-'0')
	}
	digitCount, scale := offset-signLength, 0
	if offset < len(text) && text[offset] == separator {
		fractionStart, integerPart := offset+1, mantissa
		mantissa, offset = appendDigits(text, fractionStart, mantissa)
		scale = offset - fractionStart
		if digitCount+scale > maxDigits && digitCount <= maxDigits && integerPart == 0 {
			digitCount = len(bytes.TrimLeft(text[fractionStart:offset], "0")) // leading zeros are not significant
		} else if digitCount += scale; digitCount == 0 {
			return 0, 0
		}
	} else if digitCount == 0 {
		return 0, 0
	}
	if offset < len(text) && text[offset]|0x20 == 'e' {
		exponent, exponentLength := parseExponent(text[offset+1:])
		if exponentLength == 0 {
			return 0, 0
		}
		offset += 1 + exponentLength
		scale -= exponent
	}
	if digitCount > maxDigits || scale < 0 || scale >= len(powersOfFive) {
		return 0, 0
	}
	if scale <= maxFloatScale && mantissa < 1<<53 {
		value = float64(int64(mantissa)) / float64(int64(powersOfFive[scale]<<uint(scale)))
	} else {
		value = divideByPowerOfTen(mantissa, scale)
	}
	return math.Float64frombits(math.Float64bits(value) | uint64(signLength)<<63), offset
}

// CountSignBytes returns 1 if text, which must not be empty, starts with a minus, and else 0. It
// compiles without a branch, which the signs of real data would mispredict.
func CountSignBytes(text []byte) (count int) {
	if text[0] == '-' {
		count = 1
	}
	return count
}

// appendDigits accumulates the digits from text[offset] on into mantissa, up to eight at a time.
// It loads the bytes past the end of text if its capacity has them, and ignores their values.
func appendDigits(text []byte, offset int, mantissa uint64) (_ uint64, end int) {
	const wordBytes, asciiZeros, highBits = 8, 0x3030303030303030, 0x8080808080808080
	for offset+wordBytes <= cap(text) {
		word := binary.LittleEndian.Uint64(text[offset : offset+wordBytes])
		count := min(len(text)-offset, bits.TrailingZeros64(((word+0x4646464646464646)|(word-asciiZeros))&highBits)/8)
		// The shift pads the digits with leading zeros. Adjacent ones are then combined into
		// groups of two, four and eight.
		word = (word - asciiZeros) << uint(64-8*count)
		word = (word*10 + word>>8) & 0x00FF00FF00FF00FF
		word = (word*100 + word>>16) & 0x0000FFFF0000FFFF
		mantissa = mantissa*powersOfFive[count]<<uint(count) + (word*10000+word>>32)&0xFFFFFFFF
		if count < wordBytes {
			return mantissa, offset + count
		}
		offset += wordBytes
	}
	for ; offset < len(text) && text[offset]-'0' <= 9; offset++ {
		mantissa = mantissa*10 + uint64(text[offset]-'0')
	}
	return mantissa, offset
}

// parseExponent parses an optional sign and one to three digits. length is 0 otherwise.
func parseExponent(text []byte) (exponent, length int) {
	signLength := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		signLength = 1
	}
	for length = signLength; length < len(text) && text[length]-'0' <= 9; length++ {
		exponent = exponent*10 + int(text[length]-'0')
	}
	if length == signLength || length > signLength+3 {
		return 0, 0
	}
	if text[0] == '-' {
		exponent = -exponent
	}
	return exponent, length
}

// divideByPowerOfTen returns mantissa / 10^scale, correctly rounded. Since 10^k = 5^k × 2^k,
// only the division by 5^k rounds.
func divideByPowerOfTen(mantissa uint64, scale int) float64 {
	if scale == 0 {
		return float64(mantissa)
	}
	// A 62- or 63-bit quotient with a sticky bit for the remainder rounds like the exact one.
	divisor := powersOfFive[scale]
	mantissaShift, divisorShift := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(divisor)
	integer, remainder := bits.Div64(mantissa<<mantissaShift>>2, mantissa<<mantissaShift<<62, divisor<<divisorShift)
	shift := divisorShift - mantissaShift - 62 - scale
	return float64(int64(integer|min(remainder, 1))) * math.Float64frombits(uint64(1023+shift)<<52)
}

// ParseFloat parses all of text as a decimal number, NaN or infinity.
func ParseFloat(text []byte) (value float64, ok bool) {
	if value, length := ParseFloatPrefix(text, '.'); length == len(text) {
		return value, length > 0
	}
	// strconv allocates on each failure, and accepts Go's hexadecimal and 1_000 forms.
	for _, c := range text {
		if !isFloatByte[c] {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(unsafe.String(&text[0], len(text)), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

var isFloatByte = func() (set [256]bool) {
	for _, c := range "0123456789+-.eEnNaAiIfFtTyY" {
		set[c] = true
	}
	return set
}()

// ParseNonNegativeInt parses all of text as an integer from 0 to math.MaxInt32.
func ParseNonNegativeInt(text []byte) (n int, ok bool) {
	value, ok := ParseFloat(text)
	if !ok || math.IsNaN(value) || value < 0 || value > math.MaxInt32 {
		return 0, false
	}
	return int(value), value == float64(int(value))
}

// AllFinite reports whether no value is NaN or infinite. 0 × x is 0 for finite x, else NaN.
func AllFinite[T float32 | float64](values []T) bool {
	var a, b, c, d T
	for ; len(values) >= 4; values = values[4:] {
		a, b, c, d = a+0*values[0], b+0*values[1], c+0*values[2], d+0*values[3]
	}
	for _, value := range values {
		a += 0 * value
	}
	return a+b+c+d == 0
}

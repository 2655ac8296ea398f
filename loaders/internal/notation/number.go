package notation

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"
)

// ParsePlainNumber parses a number as a program writes it, with the given decimal separator.
// It rejects the digit strings of IsDigitCode, which must keep their spelling.
func ParsePlainNumber(text []byte, separator byte) (float64, bool) {
	if IsDigitCode(text) || separator == ',' && bytes.IndexByte(text, '.') >= 0 {
		return 0, false
	}
	if separator == ',' && bytes.IndexByte(text, ',') >= 0 {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	return ParseFloat(text)
}

// IsDigitCode reports whether text is a digit string that a float64 would not reproduce, such
// as 007 or a 19-digit id.
func IsDigitCode(text []byte) bool {
	const maxExactDigits = 15
	if len(text) < 2 || text[0] != '0' && len(text) <= maxExactDigits {
		return false
	}
	return !slices.ContainsFunc(text, func(c byte) bool { return c-'0' > 9 })
}

// IsParsedDigitCode is IsDigitCode for text that parses as value, which makes it faster.
func IsParsedDigitCode(text []byte, value float64) bool {
	return value == math.Trunc(value) && IsDigitCode(text)
}

// ParseList parses a bracketed list of numbers such as "[1, 2]" or NumPy's "[1. 2.]", or returns nil.
func ParseList(text []byte) []float64 {
	if len(text) < 3 {
		return nil
	}
	if first, last := text[0], text[len(text)-1]; (first != '[' || last != ']') && (first != '(' || last != ')') && (first != '{' || last != '}') {
		return nil
	}
	values := make([]float64, 0, bytes.Count(text, []byte(","))+1)
	for token := range bytes.FieldsFuncSeq(text[1:len(text)-1], func(r rune) bool { return r == ',' || r <= ' ' }) {
		value, ok := ParseFloat(token)
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	// "(5.1)" and "(1,234.50)" are negative numbers in accounting notation.
	if len(values) == 0 || text[0] == '(' && !bytes.Contains(text, []byte(", ")) {
		return nil
	}
	return values
}

// ParseFormattedNumber parses a number with thousands separators, a currency or percent sign,
// a typographic minus or a Fortran exponent. It tries the given decimal separator, then the
// other one. The value is NaN unless ok.
func ParseFormattedNumber(text string, separator byte) (value float64, ok bool) {
	for _, candidate := range []byte{separator, '.' + ',' - separator} {
		if value, ok := parseWithSeparator(text, candidate); ok {
			return value, true
		}
	}
	return math.NaN(), false
}

func parseWithSeparator(text string, separator byte) (float64, bool) {
	if !HasDigit(text) {
		return 0, false
	}
	divisor := 1.0
	text = strings.Trim(strings.ReplaceAll(text, "−", "-"), `="'`)
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		text, divisor = text[1:len(text)-1], -1
	} else if rest, found := strings.CutPrefix(text, "-"); found {
		text, divisor = rest, -1
	} else if rest, found := strings.CutSuffix(text, "-"); found {
		text, divisor = rest, -1
	}
	if rest, found := strings.CutSuffix(text, "%"); found {
		text, divisor = rest, divisor*100
	}
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	plain, fraction, hasFraction := strings.Cut(text, string(rune(separator)))
	if strings.ContainsFunc(plain, isGroupSeparator) {
		if !groupedDigits().MatchString(plain) {
			return 0, false
		}
		plain = strings.Join(strings.FieldsFunc(plain, isGroupSeparator), "")
	}
	if hasFraction {
		plain += "." + strings.Replace(strings.ToLower(fraction), "d", "e", 1)
	}
	value, ok := ParseFloat([]byte(plain))
	return value / divisor, ok
}

func isGroupSeparator(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,'’", r) }

// groupedDigits matches an integer in groups of thousands, or in Indian lakhs.
var groupedDigits = LazyRegexp(`^[-+]?[1-9]\d{0,2}(?:(?:[.,'’\pZ]\d{3})+|(?:,\d\d)+,\d{3})$`)

// SeparatorVotes counts the texts that parse under only one decimal separator, and the
// ambiguous ones, such as "1,234", that parse under both.
type SeparatorVotes struct{ Point, Comma, Ambiguous int }

// Add counts text.
func (v *SeparatorVotes) Add(text string) {
	if !strings.ContainsAny(text, ".,") {
		return
	}
	_, fitsPoint := parseWithSeparator(text, '.')
	_, fitsComma := parseWithSeparator(text, ',')
	switch {
	case fitsPoint && fitsComma:
		v.Ambiguous++
	case fitsPoint:
		v.Point++
	case fitsComma:
		v.Comma++
	}
}

// Separator returns the separator with more votes, or 0 for a tie.
func (v *SeparatorVotes) Separator() byte {
	switch {
	case v.Comma > v.Point:
		return ','
	case v.Point > v.Comma:
		return '.'
	}
	return 0
}

// Package format converts numbers and untrusted text to strings for display.
package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Undefined is the placeholder for NaN.
const Undefined = "–"

// Count formats n with thousands separators.
func Count[T int | int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// CountWithNoun formats n followed by noun, pluralized if necessary: "1 graph", "3 classes".
func CountWithNoun(n int, noun string) string {
	switch {
	case n == 1 || noun == "series":
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Number formats value with the given number of significant digits. It keeps all integer digits,
// and uses scientific notation for magnitudes outside [1e-3, 1e7).
func Number(value float64, digits int) string {
	magnitude := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return Undefined
	case magnitude == 0:
		return "0"
	case magnitude < 1e-3 || magnitude >= 1e7:
		return strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-").Replace(formatScientific(value, digits))
	case magnitude >= math.Pow10(digits-1):
		return Count(int64(math.Round(value)))
	}
	return strconv.FormatFloat(roundToDigits(value, digits), 'f', -1, 64)
}

func roundToDigits(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return value
}

func formatScientific(value float64, digits int) string {
	return strconv.FormatFloat(roundToDigits(value, digits), 'e', -1, 64)
}

// Fixed formats value with the given number of decimals.
func Fixed(value float64, decimals int) string {
	if math.IsNaN(value) {
		return Undefined
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// Percent formats fraction as a percentage with the given number of decimals.
func Percent(fraction float64, decimals int) string {
	if math.IsNaN(fraction) {
		return Undefined
	}
	return Fixed(100*fraction, decimals) + "%"
}

// Bytes formats byteCount in SI units.
func Bytes(byteCount int64) string {
	size := float64(byteCount)
	unitIndex := 0
	units := []string{"B", "kB", "MB", "GB", "TB"}
	for ; size >= 999.5 && unitIndex < len(units)-1; unitIndex++ {
		size /= 1000
	}
	return Number(size, 2) + " " + units[unitIndex]
}

// List formats numbers as a comma-separated list.
func List(numbers []int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}

// SelectText returns ifTrue if condition holds, and ifFalse otherwise.
func SelectText(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// Join concatenates the non-empty parts, separated by middle dots.
func Join(parts ...string) string {
	var nonEmpty []string
	for _, part := range parts {
		if part != "" {
			nonEmpty = append(nonEmpty, part)
		}
	}
	return strings.Join(nonEmpty, " · ")
}

// EscapeControls replaces the control characters, bidirectional overrides and invalid UTF-8 bytes
// in text with Go escape sequences, so that a terminal does not interpret them.
func EscapeControls(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&escaped, `\x%02x`, text[0])
		case needsEscape(r):
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			escaped.WriteRune(r)
		}
		text = text[size:]
	}
	return escaped.String()
}

func needsEscape(r rune) bool { return !unicode.IsGraphic(r) }

// Package notation parses the text of one cell: numbers, lists, booleans, dates and missing values.
package notation

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsMissing reports whether text denotes a missing value in a column of any type.
func IsMissing(text string) bool {
	switch text {
	case "", "?", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "<NA>", "NaT", `\N`,
		"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!":
		return true
	}
	return false
}

// IsMissingNumber is IsMissing for a numeric column, where "-" or "None" cannot be a category.
func IsMissingNumber(text string) bool {
	switch strings.ToLower(text) {
	case "-", "--", "–", "—", ".", "..", "na", "n.a.", "n/a", "none", "null", "nil", "missing":
		return true
	}
	return IsMissing(text)
}

// ParseBool parses true as 1 and false as 0. The value is NaN unless ok.
func ParseBool(text string) (value float64, ok bool) {
	switch text {
	case "true", "True", "TRUE":
		return 1, true
	case "false", "False", "FALSE":
		return 0, true
	}
	return math.NaN(), false
}

// HasDigit reports whether text contains an ASCII digit.
func HasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// StripDigits removes the ASCII digits from name, so that "pixel7" and "pixel8" are equal.
func StripDigits(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, name)
}

// Sanitize copies text in printable NFC form. Line breaks and tabs become spaces. Control
// characters and invalid UTF-8 bytes become escapes such as \xE9, so distinct texts stay distinct.
func Sanitize(text []byte) string {
	if !slices.ContainsFunc(text, func(c byte) bool { return c < ' ' || c > '~' }) {
		return string(text)
	}
	var printable strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			printable.WriteByte(' ')
		case r == utf8.RuneError && size == 1 || unicode.IsControl(r):
			fmt.Fprintf(&printable, `\x%02X`, text[size-1])
		default:
			printable.Write(text[:size])
		}
		text = text[size:]
	}
	return norm.NFC.String(printable.String())
}

// CutToken returns the first run of bytes other than spaces and tabs, and the text after it.
func CutToken(text []byte) (token, rest []byte) {
	start := 0
	for start < len(text) && (text[start] == ' ' || text[start] == '\t') {
		start++
	}
	end := start
	for end < len(text) && text[end] != ' ' && text[end] != '\t' {
		end++
	}
	return text[start:end], text[end:]
}

// CommentPrefixLength returns the length of the #, % or // that starts line, or 0. A
// spreadsheet error such as #N/A is not a comment.
func CommentPrefixLength(line []byte) int {
	switch {
	case len(line) == 0:
		return 0
	case line[0] == '#':
		if end := bytes.IndexAny(line, ",;\t "); end > 0 && IsMissing(string(line[:end])) {
			return 0
		}
		return 1
	case line[0] == '%':
		return 1
	case bytes.HasPrefix(line, []byte("//")):
		return 2
	}
	return 0
}

// LazyRegexp compiles expression on first use, to keep start-up fast.
func LazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

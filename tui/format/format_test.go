package format

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

func TestFormatting(t *testing.T) {
	for _, test := range []struct{ name, actual, expected string }{
		{"count of zero", Count(0), "0"},
		{"negative count of three digits", Count(-123), "-123"},
		{"negative count with separators", Count(-1234567), "-1,234,567"},
		{"singular noun", CountWithNoun(1, "class"), "1 class"},
		{"plural in es", CountWithNoun(2, "class"), "2 classes"},
		{"plural in s", CountWithNoun(1000, "row"), "1,000 rows"},
		{"small number", Number(6.48074e-5, 5), "6.4807e-5"},
		{"integer digits are kept", Number(18579.13, 3), "18,579"},
		{"rounding carries", Number(0.99996, 3), "1"},
		{"large number", Number(-2.5e300, 3), "-2.5e300"},
		{"NaN", Number(math.NaN(), 3), Undefined},
		{"percentage", Percent(0.9717, 2), "97.17%"},
		{"bytes round to the next unit", Bytes(999_999), "1 MB"},
		{"kilobytes", Bytes(54_321), "54 kB"},
		{"control characters", EscapeControls("a\x1b[2J\n\u202eb\xff"), `a\x1b[2J\n\u202eb\xff`},
		{"printable Unicode", EscapeControls("naïve 数"), "naïve 数"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.actual != test.expected {
				t.Errorf("actual %q, expected %q", test.actual, test.expected)
			}
		})
	}
}

func TestEscapeControlsRemovesAllControlCharacters(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		escaped := EscapeControls(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !utf8.ValidString(escaped) || strings.ContainsFunc(escaped, unicode.IsControl) || EscapeControls(escaped) != escaped {
			t.Fatalf("%q is invalid UTF-8, contains a control character or changes when escaped again", escaped)
		}
	})
}

func TestAffixTrimmer(t *testing.T) {
	for _, test := range []struct {
		name             string
		inputs, expected []string
	}{
		{"prefix and suffix", []string{"scan_01_left.gml", "scan_02_left.gml"}, []string{"01", "02"}},
		{"partial token is kept", []string{"demo:x/copy", "demo:x/cope"}, []string{"copy", "cope"}},
		{"single name", []string{"gan.csv"}, []string{"gan.csv"}},
		{"identical names", []string{"a.csv", "a.csv"}, []string{"a.csv", "a.csv"}},
		{"one stem is a prefix", []string{"train.csv", "train_gan.csv"}, []string{"train", "train_gan"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			trim := NewAffixTrimmer(len(test.inputs), func(i int) string { return test.inputs[i] })
			var actual []string
			for _, input := range test.inputs {
				actual = append(actual, trim(input))
			}
			if !slices.Equal(actual, test.expected) {
				t.Errorf("actual %q, expected %q", actual, test.expected)
			}
		})
	}
}

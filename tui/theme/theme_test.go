package theme

import (
	"io"
	"regexp"
	"testing"

	"github.com/charmbracelet/colorprofile"
)

func TestSequencesMatchColorProfile(t *testing.T) {
	for _, test := range []struct {
		name            string
		profile         colorprofile.Profile
		expectedPattern string
	}{
		{"no terminal", colorprofile.NoTTY, `^$`},
		{"no color", colorprofile.ASCII, `^(\x1b\[[17](;[17])*m)?$`},
		{"16 colors", colorprofile.ANSI, `^(\x1b\[(;?([17]|[39][0-7]))+m)?$`},
		{"256 colors", colorprofile.ANSI256, `^(\x1b\[(;?([17]|[34]8;5;\d+))+m)?$`},
	} {
		t.Run(test.name, func(t *testing.T) {
			pattern := regexp.MustCompile(test.expectedPattern)
			for _, background := range []Background{Auto, Dark, Light} {
				for style, sequence := range New(Terminal{Profile: test.profile, Background: background}).sequences {
					if !pattern.MatchString(sequence) {
						t.Errorf("background %s: style %d is %q, expected to match %s", background, style, sequence, pattern)
					}
				}
			}
		})
	}
}

func TestDetectHonorsLocaleAndNoColor(t *testing.T) {
	t.Setenv("CLICOLOR_FORCE", "1")
	t.Setenv("NO_COLOR", "not-a-boolean")
	for _, test := range []struct {
		locale        string
		expectedASCII bool
	}{
		{"C", true},
		{"de_DE.ISO-8859-1", true},
		{"en_GB.UTF-8", false},
		{"C.utf8", false},
	} {
		t.Run(test.locale, func(t *testing.T) {
			t.Setenv("LC_ALL", test.locale)
			actual := Detect(io.Discard, "", false)
			if actual.ASCII != test.expectedASCII || actual.Profile > colorprofile.ASCII {
				t.Errorf("actual %+v, expected no color and ASCII = %t", actual, test.expectedASCII)
			}
		})
	}
}

func TestSeriesColorsAreDistinct(t *testing.T) {
	for _, profile := range []colorprofile.Profile{colorprofile.ANSI256, colorprofile.TrueColor} {
		for _, background := range []Background{Auto, Dark, Light} {
			theme := New(Terminal{Profile: profile, Background: background})
			seriesBySequence := map[string]int{}
			for i := range SeriesColors {
				sequence := theme.Sequence(Series(i))
				if earlier, isRepeated := seriesBySequence[sequence]; isRepeated {
					t.Errorf("%s on background %s: series %d and %d are both %q", profile, background, earlier, i, sequence)
				}
				seriesBySequence[sequence] = i
			}
		}
	}
}

func TestFoldPlusMinusKeepsWidth(t *testing.T) {
	for text, expected := range map[string]string{"9.5 ± 1.2": "9.5+/-1.2", "0.93 ±0.02": "0.93+-0.02", "a±b": "a?b"} {
		if actual := FoldPlusMinus(text); actual != expected {
			t.Errorf("FoldPlusMinus(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

package theme

import (
	"strings"
	"unicode/utf8"
)

// asciiFallbacks has one string for each ASCII character: that character, then the glyphs it replaces.
var asciiFallbacks = []string{
	"-─╴╶–—−", "|│┤┃▌", "+┼└┬╤╭╮╰╯┌┐┘├┏┓┗┛", "=━╸╺≈", ".░…·▂", "_▁┄", ":┊▒╎┆▃", "~╌", "#═█▅▇▆▓▀▄■", "@●◉", "o○◇", "*◆★•",
	"^▲↑", "v▼↓▾", "<←‹≤◂", ">→›≥▸", "x×✗", "sσ", "eé", "2²", "'’‘", "\"“”║",
}

// plusMinus has no ASCII replacement of one character.
const plusMinus = "±"

// plusMinusReplacer spells plusMinus in the spaces around it, so that no column moves.
var plusMinusReplacer = strings.NewReplacer(" ± ", "+/-", " ±", "+-", plusMinus, "?")

// FoldPlusMinus completes the folding of text whose glyphs are from FoldToASCII.
func FoldPlusMinus(text string) string { return plusMinusReplacer.Replace(text) }

// FoldToASCII returns the ASCII replacement of glyph, or width question marks if it has none. It
// leaves ± to FoldPlusMinus.
func FoldToASCII(glyph string, width int) string {
	if glyph == plusMinus {
		return glyph
	}
	if glyph == "" || glyph[0] < utf8.RuneSelf {
		return glyph[:min(len(glyph), 1)]
	}
	for _, group := range asciiFallbacks {
		if strings.Contains(group, glyph) {
			return group[:1]
		}
	}
	return strings.Repeat("?", width)
}

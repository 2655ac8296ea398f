// Package chart draws text, curves, tables, heat maps and images on a grid of cells.
// The explorer displays the grid and the commands print it.
//
// All text reaches the terminal through Canvas.Put, which clips it, measures wide characters
// and escapes control characters, so no view can overflow its area or emit an escape sequence.
package chart

import (
	"image"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"elbow/tui/format"
	"elbow/tui/theme"
)

// Canvas is a rectangle of a grid. Copies and sub-rectangles draw on the same grid.
type Canvas struct {
	*grid
	area image.Rectangle
}

type grid struct {
	theme        *theme.Theme
	stride       int
	cells        []cell
	clickTargets []clickTarget
	// maxScrollOffset is recorded by Viewport.Draw.
	maxScrollOffset int
}

// cell is one terminal cell. A wide glyph is followed by a cell of width 0, and an unwritten
// cell has an empty glyph.
type cell struct {
	glyph string
	width uint8
	style theme.Style
}

type clickTarget struct {
	area    image.Rectangle
	handler func(cell image.Point)
}

// NewCanvas allocates a blank grid of width × height cells. Negative sizes are treated as 0.
func NewCanvas(t *theme.Theme, width, height int) Canvas {
	width, height = max(width, 0), max(height, 0)
	return Canvas{&grid{theme: t, stride: width, cells: make([]cell, width*height)}, image.Rect(0, 0, width, height)}
}

// Width is the number of columns.
func (c Canvas) Width() int { return c.area.Dx() }

// Height is the number of rows.
func (c Canvas) Height() int { return c.area.Dy() }

// Sub returns the width × height rectangle at column x and row y of c, clipped to c.
func (c Canvas) Sub(x, y, width, height int) Canvas {
	origin := c.area.Min.Add(image.Pt(x, y))
	c.area = image.Rectangle{origin, origin.Add(image.Pt(max(width, 0), max(height, 0)))}.Intersect(c.area)
	return c
}

// Row returns row y of c.
func (c Canvas) Row(y int) Canvas { return c.Sub(0, y, c.Width(), 1) }

// Put writes text from column x of row y, clipped to c, and returns the next column.
func (c Canvas) Put(x, y int, text string, style theme.Style) int {
	for glyph, width := range glyphs(text) {
		if x+width > c.Width() {
			break
		}
		if x >= 0 && y >= 0 && y < c.Height() {
			c.setCell(c.cellIndex(x, y), cell{glyph, uint8(width), style})
		}
		x += width
	}
	return x
}

func (c Canvas) cellIndex(x, y int) int { return (c.area.Min.Y+y)*c.stride + c.area.Min.X + x }

// setCell writes glyph at index, and clears any wide glyph that it partially overwrites.
func (g *grid) setCell(index int, glyph cell) {
	if index%g.stride > 0 && g.cells[index-1].width == 2 {
		g.cells[index-1] = cell{}
	}
	g.cells[index] = glyph
	if glyph.width == 2 {
		g.cells[index+1] = cell{}
	}
}

// Fill sets every cell of c to glyph, which must have width 1.
func (c Canvas) Fill(glyph string, style theme.Style) {
	for y := range c.Height() {
		for x := range c.Width() {
			c.setCell(c.cellIndex(x, y), cell{glyph, 1, style})
		}
	}
}

// IsBlank reports whether the width cells from column x of row y are inside c and unwritten.
func (c Canvas) IsBlank(x, y, width int) bool {
	if x < 0 || y < 0 || x+width > c.Width() || y >= c.Height() {
		return false
	}
	for _, cell := range c.cells[c.cellIndex(x, y):][:width] {
		if cell.glyph != "" {
			return false
		}
	}
	return true
}

// OnClick registers handler for clicks inside c. A nil handler is ignored.
func (c Canvas) OnClick(handler func()) {
	if handler != nil {
		c.OnClickAt(func(image.Point) { handler() })
	}
}

// OnClickAt registers handler for clicks inside c. It receives the cell, relative to c.
func (c Canvas) OnClickAt(handler func(cell image.Point)) {
	c.clickTargets = append(c.clickTargets, clickTarget{c.area, handler})
}

// Click calls the most recently registered handler whose area contains the grid position (x, y).
func (c Canvas) Click(x, y int) {
	for _, target := range slices.Backward(c.clickTargets) {
		if image.Pt(x, y).In(target.area) {
			target.handler(image.Pt(x, y).Sub(target.area.Min))
			return
		}
	}
}

// String renders the entire grid as lines with escape sequences and no trailing spaces.
func (c Canvas) String() string {
	var out strings.Builder
	out.Grow(2 * len(c.cells))
	for start := 0; start < len(c.cells); start += c.stride {
		if start > 0 {
			out.WriteByte('\n')
		}
		c.writeRow(&out, c.cells[start:start+c.stride])
	}
	if c.theme.ASCII {
		return theme.FoldPlusMinus(out.String())
	}
	return out.String()
}

func (g *grid) writeRow(out *strings.Builder, row []cell) {
	for len(row) > 0 {
		last := row[len(row)-1]
		if last.glyph != "" && (last.glyph != " " || g.theme.Sequence(last.style) != "") {
			break
		}
		row = row[:len(row)-1]
	}
	activeSequence := ""
	for x := 0; x < len(row); x += max(1, int(row[x].width)) {
		cell := row[x]
		if sequence := g.theme.Sequence(cell.style); sequence != activeSequence {
			if activeSequence != "" {
				out.WriteString(ansi.ResetStyle)
			}
			out.WriteString(sequence)
			activeSequence = sequence
		}
		switch {
		case cell.glyph == "":
			out.WriteByte(' ')
		case g.theme.ASCII:
			out.WriteString(theme.FoldToASCII(cell.glyph, int(cell.width)))
		default:
			out.WriteString(cell.glyph)
		}
	}
	if activeSequence != "" {
		out.WriteString(ansi.ResetStyle)
	}
}

// glyphs escapes the control characters of text, and yields each character with its combining
// marks and its width in columns.
func glyphs(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text = format.EscapeControls(text); text != ""; {
			_, size := utf8.DecodeRuneInString(text)
			width := 1
			if size > 1 {
				width = ansi.StringWidthWc(text[:size])
			}
			end := size + measureCombiningMarks(text[size:])
			glyph := text[:end]
			// Terminals disagree on the width of a glyph with a variation selector.
			if end > size && strings.ContainsFunc(glyph, isVariationSelector) {
				glyph = text[:size]
			}
			if width > 0 && !yield(glyph, width) {
				return
			}
			text = text[end:]
		}
	}
}

// measureCombiningMarks returns the length in bytes of the combining marks at the start of text.
func measureCombiningMarks(text string) int {
	const firstCombiningMark = 0x300
	for i, r := range text {
		if r < firstCombiningMark || !unicode.In(r, unicode.Mn, unicode.Me) {
			return i
		}
	}
	return len(text)
}

func isVariationSelector(r rune) bool { return unicode.Is(unicode.Variation_Selector, r) }

// TextWidth returns the number of columns that Put uses for text.
func TextWidth(text string) int {
	total := 0
	for _, width := range glyphs(text) {
		total += width
	}
	return total
}

// TruncateMiddle shortens text to width columns by replacing its middle with an ellipsis, because
// file names usually differ in their prefix or suffix.
func TruncateMiddle(text string, width int) string {
	totalWidth := TextWidth(text)
	if totalWidth <= width {
		return text
	}
	var head, tail strings.Builder
	headWidth := width * 2 / 3
	column := 0
	for glyph, glyphWidth := range glyphs(text) {
		if column+glyphWidth <= headWidth {
			head.WriteString(glyph)
		} else if totalWidth-column < width-headWidth {
			tail.WriteString(glyph)
		}
		column += glyphWidth
	}
	return head.String() + "…" + tail.String()
}

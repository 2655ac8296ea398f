package chart

import (
	"strings"

	"elbow/tui/theme"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style theme.Style
}

// Plain returns text in the default style.
func Plain(text string) Span { return Span{text, theme.Plain} }

// Muted returns text in the style for secondary information.
func Muted(text string) Span { return Span{text, theme.Muted} }

// Strong returns text in the bold style for results.
func Strong(text string) Span { return Span{text, theme.Strong} }

// Accent returns text in the style for the primary result of a screen.
func Accent(text string) Span { return Span{text, theme.Accent} }

// Warn returns text in the style for warnings.
func Warn(text string) Span { return Span{text, theme.Warn} }

// Text is a paragraph that wraps at spaces. An empty Text is a blank line with a minimum height
// of 0, so a layout drops it first.
type Text []Span

// Extent implements Widget.
func (t Text) Extent(width int) Extent {
	if len(t) == 0 {
		return Extent{PreferredHeight: 1}
	}
	lines := len(t.wrap(width))
	return Extent{MinHeight: min(lines, 3), PreferredHeight: lines}
}

// Draw implements Widget.
func (t Text) Draw(c Canvas) {
	lines := t.wrap(c.Width())
	for y, line := range lines[:min(len(lines), c.Height())] {
		x := c.Write(0, y, line)
		if y == c.Height()-1 && y < len(lines)-1 {
			c.Put(min(x, c.Width()-1), y, "…", theme.Muted)
		}
	}
}

// Width returns the number of columns of t without wrapping.
func (t Text) Width() int {
	width := 0
	for _, span := range t {
		width += TextWidth(span.Text)
	}
	return width
}

// Write calls Put for each span of text from column x of row y, and returns the next column.
func (c Canvas) Write(x, y int, text Text) int {
	for _, span := range text {
		x = c.Put(x, y, span.Text, span.Style)
	}
	return x
}

// wrap splits t into lines of at most width columns. It splits a token only if that exceeds width.
func (t Text) wrap(width int) []Text {
	lines := []Text{nil}
	lineWidth := 0
	appendFragment := func(fragment string, fragmentWidth int, style theme.Style) {
		if lineWidth > 0 && lineWidth+fragmentWidth > width {
			lines = append(lines, nil)
			lineWidth = 0
		}
		if lineWidth > 0 || len(lines) == 1 || fragment != " " {
			lines[len(lines)-1] = append(lines[len(lines)-1], Span{fragment, style})
			lineWidth += TextWidth(fragment)
		}
	}
	for _, span := range t {
		for token := range strings.SplitAfterSeq(span.Text, " ") {
			if fragmentWidth := TextWidth(strings.TrimSuffix(token, " ")); fragmentWidth <= width {
				if token != "" {
					appendFragment(token, fragmentWidth, span.Style)
				}
				continue
			}
			for glyph, fragmentWidth := range glyphs(token) {
				appendFragment(glyph, fragmentWidth, span.Style)
			}
		}
	}
	return lines
}

// Flow lays out its items from left to right, and wraps between items.
type Flow []Text

const flowSeparator = "   "

// Extent implements Widget.
func (flow Flow) Extent(width int) Extent { return flow.wrap(width, flowSeparator).Extent(width) }

// Draw implements Widget.
func (flow Flow) Draw(c Canvas) { flow.wrap(c.Width(), flowSeparator).Draw(c) }

// SettingsLine returns the non-empty settings as muted text, separated by middle dots. It wraps
// between settings.
func SettingsLine(settings ...string) Widget {
	var items Flow
	for _, setting := range settings {
		if setting != "" {
			items = append(items, Text{Muted(setting)})
		}
	}
	return Adaptive(func(width int) Widget { return items.wrap(width, " · ") })
}

func (flow Flow) wrap(width int, separator string) VStack {
	var lines VStack
	var line Text
	for _, item := range flow {
		if len(line) > 0 && line.Width()+TextWidth(separator)+item.Width() > width {
			lines = append(lines, line)
			line = nil
		}
		if len(line) > 0 && len(item) > 0 {
			line = append(line, Muted(separator))
		}
		line = append(line, item...)
	}
	if len(line) > 0 {
		lines = append(lines, line)
	}
	return lines
}

// Heading is a title followed by a horizontal rule.
type Heading string

// Extent implements Widget.
func (Heading) Extent(int) Extent { return Extent{MinHeight: 1, PreferredHeight: 1} }

// Draw implements Widget.
func (h Heading) Draw(c Canvas) {
	x := c.Put(0, 0, TruncateMiddle(string(h), c.Width()), theme.Strong) + 1
	c.Sub(x, 0, c.Width(), 1).Fill("─", theme.Muted)
}

// KeyValueList is a two-column list of names and wrapped values.
type KeyValueList []KeyValue

// KeyValue is one entry of a KeyValueList.
type KeyValue struct {
	Name  string
	Value Text
}

// Add appends an entry for name, unless value is empty.
func (list *KeyValueList) Add(name, value string) {
	if value != "" {
		*list = append(*list, KeyValue{name, Text{Plain(value)}})
	}
}

// Extent implements Widget.
func (list KeyValueList) Extent(width int) Extent { return list.buildStack().Extent(width) }

// Draw implements Widget.
func (list KeyValueList) Draw(c Canvas) { list.buildStack().Draw(c) }

func (list KeyValueList) buildStack() VStack {
	nameWidth := 0
	for _, entry := range list {
		nameWidth = max(nameWidth, TextWidth(entry.Name))
	}
	stack := make(VStack, len(list))
	for i, entry := range list {
		stack[i] = HSplit{Left: Text{Muted(entry.Name)}, Right: entry.Value, LeftWidth: nameWidth}
	}
	return stack
}

// TruncatedText is text that is truncated with an ellipsis instead of wrapped.
type TruncatedText Text

// Extent implements Widget.
func (TruncatedText) Extent(int) Extent { return Extent{MinHeight: 1, PreferredHeight: 1} }

// Draw implements Widget.
func (o TruncatedText) Draw(c Canvas) {
	c.Write(0, 0, Text(o))
	if Text(o).Width() > c.Width() {
		c.Put(c.Width()-1, 0, "…", theme.Muted)
	}
}

// MutedParagraphs returns a muted paragraph for each of messages.
func MutedParagraphs(messages []string) VStack {
	stack := make(VStack, len(messages))
	for i, message := range messages {
		stack[i] = Text{Muted(message)}
	}
	return stack
}

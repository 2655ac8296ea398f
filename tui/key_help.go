package tui

import (
	"regexp"
	"strings"

	"charm.land/bubbles/v2/help"
	"charm.land/bubbles/v2/key"
	"charm.land/lipgloss/v2"

	"elbow/tui/chart"
	"elbow/tui/pane"
	"elbow/tui/theme"
)

// helpSeparator separates the entries of the footer.
const helpSeparator = "  "

// sgrSequence matches an escape sequence that sets or resets a text style.
var sgrSequence = regexp.MustCompile("\x1b\\[[0-9;]*m")

// newHelpModel returns a help.Model that styles only the keys. The canvas accepts no escape
// sequences, so parseHelpLine replaces them with theme styles.
func newHelpModel() help.Model {
	keyStyle := lipgloss.NewStyle().Bold(true)
	return help.Model{ShortSeparator: helpSeparator, Styles: help.Styles{ShortKey: keyStyle, FullKey: keyStyle}}
}

// parseHelpLine converts a line of newHelpModel to spans. Each key lies between two sequences.
func parseHelpLine(line string, keyStyle, descriptionStyle theme.Style) chart.Text {
	var text chart.Text
	for i, part := range sgrSequence.Split(strings.TrimRight(line, " "), -1) {
		span := chart.Span{Text: part, Style: descriptionStyle}
		if i%2 == 1 {
			span.Style = keyStyle
		}
		text = append(text, span)
	}
	return text
}

// buildShortHelp lists bindings on one line.
func buildShortHelp(bindings ...key.Binding) chart.Text {
	return parseHelpLine(newHelpModel().ShortHelpView(bindings), theme.Strong, theme.Muted)
}

// buildFullHelp lists each of bindings on its own line, unless an earlier one has the same keys.
func buildFullHelp(bindings []pane.Binding) chart.VStack {
	var listed []key.Binding
	isListed := map[string]bool{}
	for _, binding := range bindings {
		if !isListed[binding.Help().Key] {
			isListed[binding.Help().Key] = true
			listed = append(listed, binding.Binding)
		}
	}
	var lines chart.VStack
	for line := range strings.Lines(newHelpModel().FullHelpView([][]key.Binding{listed})) {
		lines = append(lines, chart.TruncatedText(parseHelpLine(strings.TrimSuffix(line, "\n"), theme.Muted, theme.Plain)))
	}
	return lines
}

// newHint returns a footer entry for a key that is bound elsewhere.
func newHint(name, description string) key.Binding {
	return key.NewBinding(key.WithKeys(name), key.WithHelp(name, description))
}

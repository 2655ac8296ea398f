package option

import (
	"errors"
	"strings"

	"elbow/analysis/diagnostic"
)

// FormatDiagnostic formats d for the user, with its options spelled as flags.
func FormatDiagnostic(d diagnostic.Diagnostic) string { return FormatError(d) }

// FormatDiagnostics applies FormatDiagnostic to each entry of list.
func FormatDiagnostics(list diagnostic.List) []string {
	var lines []string
	for _, d := range list {
		lines = append(lines, FormatDiagnostic(d))
	}
	return lines
}

// FormatError returns the text of err. If err wraps a diagnostic.Diagnostic, the text also
// names the flag at fault and the flags that fix it.
func FormatError(err error) string {
	text := err.Error()
	d, found := errors.AsType[diagnostic.Diagnostic](err)
	if !found {
		return text
	}
	if d.Option != "" {
		text = strings.Replace(text, d.Message, formatFlag(d.Option, "")+" "+d.Message, 1)
	}
	var alternatives []string
	for _, fix := range d.Fixes {
		if fix.Effect == "" {
			alternatives = append(alternatives, formatFlag(fix.Option, fix.Value))
		} else {
			text += "; " + formatFlag(fix.Option, fix.Value) + " " + fix.Effect
		}
	}
	if alternatives != nil {
		text += "; use " + strings.Join(alternatives, " or ")
	}
	return text
}

func formatFlag(option diagnostic.Option, value string) string {
	return strings.TrimSpace("--" + string(option) + " " + value)
}

package export

import (
	"io"
	"strings"

	"elbow/tui/format"
)

// newMarkdownEscaper returns a function that keeps text from being read as markup or as a URL.
func newMarkdownEscaper() func(text string) string {
	replacements := []string{"://", `\://`, "www.", `www\.`}
	for _, r := range "\\|`*_[]<>&#~$" {
		replacements = append(replacements, string(r), `\`+string(r))
	}
	replacer := strings.NewReplacer(replacements...)
	return func(text string) string { return replacer.Replace(format.EscapeControls(text)) }
}

func (c Content) writeMarkdown(w io.Writer) error {
	escape := newMarkdownEscaper()
	if _, err := io.WriteString(w, "### "+escape(c.Title)+"\n"); err != nil {
		return err
	}
	if c.Summary != nil {
		if err := c.Summary().writeMarkdown(w, escape); err != nil {
			return err
		}
	}
	return c.Table().writeMarkdown(w, escape)
}

// writeMarkdown writes a blank line and then t.
func (t Table) writeMarkdown(w io.Writer, escape func(string) string) error {
	for i, cells := range t.formatRows(escape, formatRounded) {
		line := "| " + strings.Join(cells, " | ") + " |\n"
		if i == 0 {
			line = "\n" + line + strings.Repeat("| --- ", len(cells)) + "|\n"
		}
		if _, err := io.WriteString(w, line); err != nil {
			return err
		}
	}
	return nil
}

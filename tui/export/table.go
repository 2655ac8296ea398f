package export

import (
	"encoding/csv"
	"io"
	"iter"
	"math"
	"strconv"
	"strings"

	"elbow/tui/format"
)

// Table is a table whose rows are generated on demand.
type Table struct {
	Columns  []string
	RowCount int
	// Row returns row i. Each cell is a string, an int, a float64 or nil.
	Row func(i int) []any
}

// NewTable returns a Table backed by rows.
func NewTable(columns []string, rows [][]any) Table {
	return Table{columns, len(rows), func(i int) []any { return rows[i] }}
}

// formatRows yields the header at index 0 and then each row as strings, using formatText and
// formatFloat. NaN and nil become "". The yielded slice is reused.
func (t Table) formatRows(formatText func(string) string, formatFloat func(float64) string) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		cells := make([]string, len(t.Columns))
		for j, column := range t.Columns {
			cells[j] = formatText(column)
		}
		for i := 0; yield(i, cells) && i < t.RowCount; i++ {
			clear(cells)
			for j, value := range t.Row(i) {
				switch value := value.(type) {
				case string:
					cells[j] = formatText(value)
				case int:
					cells[j] = strconv.Itoa(value)
				case float64:
					if !math.IsNaN(value) {
						cells[j] = formatFloat(value)
					}
				}
			}
		}
	}
}

func (t Table) writeCSV(w io.Writer) error { return t.WriteCSVPart(w, true) }

// WriteCSVPart writes t as one part of a CSV file. Only the first part has the header.
func (t Table) WriteCSVPart(w io.Writer, isFirst bool) error {
	out := csv.NewWriter(w)
	for i, cells := range t.formatRows(escapeFormula, func(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }) {
		if i == 0 && !isFirst {
			continue
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// escapeFormula prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
// A numeric literal such as -1 is returned unchanged.
func escapeFormula(text string) string {
	trimmed := strings.TrimLeft(text, " ")
	if trimmed == "" || !strings.ContainsRune("=+-@\t\r\n", rune(trimmed[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil && strings.Trim(text, "+-.eE0123456789") == "" {
		return text
	}
	return "'" + text
}

func formatRounded(v float64) string { return format.Number(v, 6) }

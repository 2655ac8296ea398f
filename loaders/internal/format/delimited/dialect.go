package delimited

import (
	"bytes"
	"math"
	"slices"

	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Dialect defines how a line splits into fields.
type Dialect struct {
	// Delimiter is a space for runs of spaces and tabs, and a line feed for a single column.
	Delimiter byte
	Quote     byte
	// HasBackslashEscapes says that a quote inside quotes is written \" instead of "".
	HasBackslashEscapes bool

	decimalSeparator byte
	// literalColumns is frame.Layout.LiteralColumns.
	literalColumns []int
}

func (d *Dialect) isDelimiter(c byte) bool {
	return c == d.Delimiter || d.Delimiter == ' ' && c == '\t'
}

// SkipPadding returns the offset of the first byte from offset on that is not padding.
func (d *Dialect) SkipPadding(line []byte, offset int) int {
	for offset < len(line) && (line[offset] == ' ' || line[offset] == '\t' && d.Delimiter != '\t') {
		offset++
	}
	return offset
}

// findClosingQuote returns the offset of the quote that ends the field at start, or -1.
func (d *Dialect) findClosingQuote(line []byte, start int) int {
	for offset := start; offset < len(line); offset++ {
		c := line[offset]
		isDoubledQuote := c == d.Quote && offset+1 < len(line) && line[offset+1] == d.Quote
		if isDoubledQuote || c == '\\' && d.HasBackslashEscapes {
			offset++
		} else if c == d.Quote {
			return offset
		}
	}
	return -1
}

// isQuoteOpen implements source.Lines.IsQuoteOpen. A quote opens only at the start of a field.
func (d *Dialect) isQuoteOpen(line []byte, wasOpen bool) bool {
	for offset := 0; ; wasOpen = false {
		if !wasOpen {
			distance := bytes.IndexByte(line[offset:], d.Quote)
			if distance < 0 {
				return false
			}
			offset += distance + 1
			if !d.isFieldStart(line[:offset-1]) {
				continue
			}
		}
		closing := d.findClosingQuote(line, offset)
		if closing < 0 {
			return true
		}
		offset = closing + 1
	}
}

// isFieldStart reports whether prefix ends in a delimiter and optional spaces.
func (d *Dialect) isFieldStart(prefix []byte) bool {
	for offset := len(prefix) - 1; offset >= 0 && !d.isDelimiter(prefix[offset]); offset-- {
		if prefix[offset] != ' ' {
			return false
		}
	}
	return true
}

// CutField returns the unquoted field that starts at line[start], and the offset of its delimiter.
func (d *Dialect) CutField(line []byte, start int) (field []byte, end int) {
	start = d.SkipPadding(line, start)
	closing := -1
	if start < len(line) && line[start] == d.Quote {
		closing = d.findClosingQuote(line, start+1)
	}
	end = max(start, closing)
	for end < len(line) && !d.isDelimiter(line[end]) {
		end++
	}
	if closing < 0 || len(bytes.TrimSpace(line[closing+1:end])) > 0 {
		return line[start:end], end
	}
	field = line[start+1 : closing]
	if bytes.IndexByte(field, d.Quote) >= 0 {
		escape := d.Quote
		if d.HasBackslashEscapes {
			escape = '\\'
		}
		field = bytes.ReplaceAll(field, []byte{escape, d.Quote}, []byte{d.Quote})
	}
	return field, end
}

// parseLine appends the cells of line to record.
func (d *Dialect) parseLine(line []byte, record *frame.Record) {
	for offset := 0; offset <= len(line); offset++ {
		if d.Delimiter == ' ' {
			if offset = d.SkipPadding(line, offset); offset == len(line) {
				return
			}
		}
		rest := line[offset:]
		// Pixels, counts and one-hot columns are mostly single digits.
		if len(rest) > 1 && rest[1] == d.Delimiter && rest[0]-'0' <= 9 {
			record.AddNumber(float64(rest[0] - '0'))
			offset++
			continue
		}
		value, length := notation.ParseFloatPrefix(rest, d.decimalSeparator)
		if length > 0 && (length == len(rest) || rest[length] == d.Delimiter) && !notation.IsParsedDigitCode(rest[:length], value) {
			if d.literalColumns != nil && rest[length-1] == '0' && value != math.Trunc(value) && slices.Contains(d.literalColumns, len(record.Cells)) {
				record.AddText(rest[:length])
			} else {
				record.AddNumber(value)
			}
			offset += length
			continue
		}
		var field []byte
		field, offset = d.CutField(line, offset)
		record.AddUntyped(field, d.decimalSeparator)
	}
}

// maxSplitFields is the number of fields of a line that suffices to detect a format or a dialect.
const maxSplitFields = 1 << 16

// SplitFields appends up to maxSplitFields fields of line to fields. A space as delimiter means any run of blanks.
func SplitFields(fields [][]byte, line []byte, delimiter byte) [][]byte {
	dialect := Dialect{Delimiter: delimiter, Quote: '"'}
	return dialect.splitFields(fields, line)
}

// countFields counts the fields of line, up to one more than source.MaxTableColumns.
func (d *Dialect) countFields(line []byte) (count int) {
	for offset := 0; offset <= len(line) && count <= source.MaxTableColumns; offset++ {
		if d.Delimiter == ' ' && d.SkipPadding(line, offset) == len(line) {
			break
		}
		_, offset = d.CutField(line, offset)
		count++
	}
	return count
}

// checkFieldCounts rejects a line with too many fields before they are stored.
func (d *Dialect) checkFieldCounts(lines []source.Line) error {
	const minCheckedBytes = 1 << 20
	for _, line := range lines {
		if len(line.Text) < minCheckedBytes {
			continue
		}
		if err := source.CheckColumnCount(d.countFields(line.Text)); err != nil {
			return message.AtLine(line.Number, "%w", err)
		}
	}
	return nil
}

func (d *Dialect) splitFields(fields [][]byte, line []byte) [][]byte {
	for offset := 0; offset <= len(line) && len(fields) < maxSplitFields; offset++ {
		if d.Delimiter == ' ' && d.SkipPadding(line, offset) == len(line) {
			break
		}
		var field []byte
		field, offset = d.CutField(line, offset)
		fields = append(fields, bytes.TrimSpace(field))
	}
	return fields
}

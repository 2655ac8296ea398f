package frame

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"elbow/loaders/internal/notation"
)

// Record is one row as a format parses it. It refers to the caller's text without copying it,
// so that text must stay unchanged until a Builder has stored the record.
type Record struct {
	// Position is the line or the worksheet row, from 1, or else the data row, from 0.
	Position int
	Cells    []Cell
	// Keys, unless empty, names the column of each cell, for formats whose rows carry their
	// own keys. The Builder creates a column for each new key.
	Keys []string

	texts   [][]byte
	vectors []Vector
	// columnIndices has the column of each cell of a record with Keys, unless that is its position.
	columnIndices []int
}

// AddNumber appends a number, or a missing cell if value is NaN.
func (r *Record) AddNumber(value float64) { r.Cells = append(r.Cells, NumberCell(value)) }

// AddText appends text without parsing it, or a missing cell if text is empty.
func (r *Record) AddText(text []byte) {
	if len(text) == 0 {
		r.Cells = append(r.Cells, MissingCell)
		return
	}
	r.Cells = append(r.Cells, TextCell(len(r.texts)))
	r.texts = append(r.texts, text)
}

// AddVector appends a vector, whose slices the table keeps.
func (r *Record) AddVector(vector Vector) {
	r.Cells = append(r.Cells, vectorTag|Cell(len(r.vectors)))
	r.vectors = append(r.vectors, vector)
}

// AddUntyped appends the number, the bracketed list of numbers or the text in field.
func (r *Record) AddUntyped(field []byte, decimalSeparator byte) {
	field = bytes.TrimSpace(bytes.TrimRight(field, "\x00")) // fixed-width exports pad with NUL
	if value, ok := notation.ParsePlainNumber(field, decimalSeparator); ok {
		r.AddNumber(value)
	} else if values := notation.ParseList(field); values != nil {
		r.AddVector(Vector{Float64: values})
	} else {
		r.AddText(field)
	}
}

// Cell returns cell j, or MissingCell past the end of the record.
func (r *Record) Cell(j int) Cell {
	if j >= len(r.Cells) {
		return MissingCell
	}
	return r.Cells[j]
}

// Format returns cell j as text. It is "" for a missing cell or a vector.
func (r *Record) Format(j int) string {
	if cell := r.Cell(j); cell.IsText() {
		return NormalizeText(r.texts[cell.Index()])
	}
	return formatNumber(r.Cell(j))
}

// String joins the non-empty cells with spaces.
func (r *Record) String() string {
	var texts []string
	for j := range r.Cells {
		if text := r.Format(j); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, " ")
}

// TextCount returns the number of text cells.
func (r *Record) TextCount() int { return len(r.texts) }

// CountFilled counts the cells from index first on that are not missing.
func (r *Record) CountFilled(first int) int {
	count := 0
	for _, cell := range r.Cells[min(first, len(r.Cells)):] {
		if cell != MissingCell {
			count++
		}
	}
	return count
}

// Clear removes the cells and the keys.
func (r *Record) Clear() {
	r.Cells, r.Keys, r.texts, r.vectors, r.columnIndices = r.Cells[:0], r.Keys[:0], r.texts[:0], r.vectors[:0], nil
}

// NormalizeText sanitizes text, and folds full-width letters and digits to their usual form.
func NormalizeText(text []byte) string {
	const fullWidthLeadByte = 0xEF
	if bytes.IndexByte(text, fullWidthLeadByte) < 0 {
		return notation.Sanitize(text)
	}
	return width.Fold.String(notation.Sanitize(text))
}

func formatNumber(cell Cell) string {
	switch value := cell.Number(); {
	case !cell.IsNumber():
		return ""
	case value == float64(int32(value)):
		return strconv.Itoa(int(value))
	default:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
}

package xlsx

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// maxColumns is the width of a worksheet.
const maxColumns = 1 << 14

// cell is a cell with a value: text, or else number. column counts from 0.
type cell struct {
	text              []byte
	number            float64
	column            int32
	isDate, isFormula bool
}

// row is the cells with values in one row, by ascending column. number counts from 1.
type row struct {
	number int
	cells  []cell
}

// mergedRange is a cell that spans rows, as pandas writes a repeated index value. Only its first
// row stores the value.
type mergedRange struct{ column, firstRow, lastRow int }

// sheet is the rows of a worksheet that have values.
type sheet struct {
	name        string
	rows        []row
	numberCount int
	// uncachedFormulaCount counts the formulas whose result the file does not store.
	uncachedFormulaCount int
}

// sheetParser holds the state of the current row and cell.
type sheetParser struct {
	sheet
	book   *workbook
	memory source.MemoryTracker
	merges []mergedRange

	rowNumber int
	cells     []cell
	cell      cell
	cellType  string
	value     []byte
}

func (w *workbook) readSheet(ctx context.Context, entry sheetEntry) (*sheet, error) {
	p := &sheetParser{name: entry.Name, book: w}
	err := w.parts.visitElements(ctx, entry.partName, func(e element, isEnd bool) error {
		if isEnd {
			return p.endElement(e)
		}
		p.startElement(e)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if w.Calculation.IsPending {
		p.removePlaceholderResults()
	}
	return &p.sheet, p.fillMergedRanges()
}

// parseReference parses a cell reference such as "AB12". column counts from 0 and rowNumber from 1.
func parseReference(reference string) (column, rowNumber int, ok bool) {
	digits := strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range reference[:len(reference)-len(digits)] {
		column = min(26*column+int(letter-'A')+1, maxColumns+1)
	}
	rowNumber, err := strconv.Atoi(digits)
	return column - 1, rowNumber, err == nil && column > 0
}

func (p *sheetParser) startElement(e element) {
	switch e.Name.Local {
	case "row":
		// A row or a cell without a reference follows the previous one.
		number, _ := strconv.Atoi(e.getAttribute("r"))
		p.rowNumber = max(number, p.rowNumber+1)
		p.cells, p.cell.column = p.cells[:0], -1
	case "c":
		column, _, ok := parseReference(e.getAttribute("r"))
		if !ok {
			column = int(p.cell.column) + 1
		}
		style, _ := strconv.Atoi(cmp.Or(e.getAttribute("s"), "0"))
		p.cell = cell{column: int32(column), isDate: style >= 0 && style < len(p.book.isDateStyle) && p.book.isDateStyle[style]}
		p.cellType, p.value = e.getAttribute("t"), p.value[:0]
	case "f":
		p.cell.isFormula = true
	case "mergeCell":
		first, last, _ := strings.Cut(e.getAttribute("ref"), ":")
		column, firstRow, isFirstValid := parseReference(first)
		_, lastRow, isLastValid := parseReference(last)
		if isFirstValid && isLastValid && lastRow > firstRow {
			p.merges = append(p.merges, mergedRange{column, firstRow, lastRow})
		}
	}
}

func (p *sheetParser) endElement(e element) error {
	switch e.Name.Local {
	case "v", "t":
		p.value = append(p.value, e.text...)
	case "c":
		if err := p.addCell(); err != nil {
			return fmt.Errorf("row %d: the workbook is damaged: %w", p.rowNumber, err)
		}
	case "row":
		if len(p.cells) > 0 {
			slices.SortStableFunc(p.cells, compareColumns)
			p.rows = append(p.rows, row{p.rowNumber, slices.Clone(p.cells)})
		}
		return p.trackCells(len(p.cells) + 1)
	}
	return nil
}

func compareColumns(a, b cell) int { return cmp.Compare(a.column, b.column) }

func (p *sheetParser) trackCells(count int) error {
	if p.memory.Add(count*int(unsafe.Sizeof(cell{}))) != nil {
		return errTooLarge
	}
	return nil
}

// addCell decodes the current cell by its type, and keeps it unless it is blank.
func (p *sheetParser) addCell() error {
	c, value := p.cell, bytes.TrimSpace(p.value)
	number, isNumber := notation.ParseFloat(value)
	switch {
	case c.column >= maxColumns || len(p.cells) >= maxColumns:
		return fmt.Errorf("a row has more than %d columns", maxColumns)
	case len(value) == 0:
		if c.isFormula && p.cellType != "str" {
			p.uncachedFormulaCount++
		}
		return nil
	case p.cellType == "s":
		index, ok := notation.ParseNonNegativeInt(value)
		if !ok || index >= len(p.book.sharedStrings) {
			return fmt.Errorf("there is no shared string %s", message.Quote(value))
		}
		c.text, c.isDate = bytes.TrimSpace(p.book.sharedStrings[index]), false
		if len(c.text) == 0 {
			return nil
		}
	case p.cellType == "e":
		c.text, c.isDate = []byte("#N/A"), false
	case p.cellType == "str" || p.cellType == "inlineStr" || !isNumber || notation.IsDigitCode(value):
		c.text, c.isDate = unescapeString(value), p.cellType == "d"
	case c.isDate:
		c.text = p.book.formatDate(number)
	default:
		c.number = number
	}
	if c.text == nil || !c.isDate && isFormattedNumber(c.text) {
		p.numberCount++
	}
	p.cells = append(p.cells, c)
	return nil
}

func isFormattedNumber(text []byte) bool {
	_, ok := notation.ParseFormattedNumber(string(text), '.')
	return ok
}

// formatDate converts a serial number of days to ISO 8601.
func (w *workbook) formatDate(days float64) []byte {
	const secondsPerDay, unixEpochFrom1900, unixEpochFrom1904 = 86400, 25569, 24107
	unixEpochDay := float64(unixEpochFrom1900)
	if w.Properties.Uses1904 {
		unixEpochDay = unixEpochFrom1904
	}
	layout := time.DateTime
	if days == math.Trunc(days) && days != 0 {
		layout = time.DateOnly
	} else if days < 1 {
		layout = time.TimeOnly
	}
	return time.Unix(int64(math.Round((days-unixEpochDay)*secondsPerDay)), 0).UTC().AppendFormat(nil, layout)
}

// removePlaceholderResults removes the results of formulas if all are 0, which is what a library
// stores when it leaves the calculation to Excel.
func (s *sheet) removePlaceholderResults() {
	isCalculated := func(c cell) bool { return c.isFormula && (c.text != nil || c.number != 0) }
	if slices.ContainsFunc(s.rows, func(r row) bool { return slices.ContainsFunc(r.cells, isCalculated) }) {
		return
	}
	for i, r := range s.rows {
		s.rows[i].cells = slices.DeleteFunc(r.cells, func(c cell) bool { return c.isFormula })
		removedCount := len(r.cells) - len(s.rows[i].cells)
		s.uncachedFormulaCount += removedCount
		s.numberCount -= removedCount
	}
	s.rows = slices.DeleteFunc(s.rows, func(r row) bool { return len(r.cells) == 0 })
}

// fillMergedRanges copies the value of each merged range to its later rows.
func (p *sheetParser) fillMergedRanges() error {
	for _, merge := range p.merges {
		first, hasRow := slices.BinarySearchFunc(p.rows, merge.firstRow, func(r row, number int) int { return r.number - number })
		if !hasRow {
			continue
		}
		index, hasValue := slices.BinarySearchFunc(p.rows[first].cells, cell{column: int32(merge.column)}, compareColumns)
		for i := first + 1; hasValue && i < len(p.rows) && p.rows[i].number <= merge.lastRow; i++ {
			value := p.rows[first].cells[index]
			position, isFilled := slices.BinarySearchFunc(p.rows[i].cells, value, compareColumns)
			if isFilled {
				p.rows[i].cells[position] = value
			} else {
				p.rows[i].cells = slices.Insert(p.rows[i].cells, position, value)
			}
			if err := p.trackCells(1); err != nil {
				return err
			}
		}
	}
	return nil
}

package infer

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
)

// countFooterRows counts the trailing records of tail that are footers or totals. table holds
// the rows before tail. At least one row of the file is data.
func countFooterRows(layout *frame.Layout, table *frame.Table, tail []frame.Record) int {
	dataCount := len(tail)
	for dataCount > 0 && table.TotalCount+dataCount > 1 {
		last := &tail[dataCount-1]
		if !isFooter(layout, last) && !isTotal(last, table, tail[:dataCount-1]) {
			break
		}
		dataCount--
	}
	return len(tail) - dataCount
}

// isFooter reports whether record is free text. A single word is not, since it can be the start
// of a truncated row.
func isFooter(layout *frame.Layout, record *frame.Record) bool {
	counts := countNumericColumns(layout, record)
	if layout.Width == 1 || counts.numbers > counts.texts {
		return false
	}
	isSentence, isRagged := strings.ContainsAny(record.String(), " :"), len(record.Cells) != layout.Width
	isSingleTextCell := record.CountFilled(0) == 1 && (counts.numbers == 0 || isRagged) && (counts.texts > 0 || isSentence)
	return isSingleTextCell || isRagged && isSentence || isKeyValueLine(record)
}

// isTotal reports whether record summarizes the rows in table and above, by its name or its values.
func isTotal(record *frame.Record, table *frame.Table, above []frame.Record) bool {
	rowCount, width := table.RowCount()+len(above), min(len(record.Cells), len(table.Columns))
	getColumn := func(j int) []frame.Cell {
		cells := table.Columns[j].Cells // its spare capacity is not in use yet
		for i := range above {
			cells = append(cells, above[i].Cell(j))
		}
		return cells
	}
	for j := range width {
		text := record.Format(j)
		if isTotalName(text) && !recursIn(above, j, text) && !slices.Contains(table.Columns[j].Dictionary, text) {
			return rowCount > 1 && maySummarize(record.Cells[:width], getColumn)
		}
	}
	return areColumnSums(record.Cells[:width], rowCount, getColumn)
}

// maySummarize reports whether cells, of which one has a name such as Total, are unlike a sample
// with that name: one is missing or exceeds its whole column, or all are near their columns' means.
// A column may be a sample of the file, so exact sums are not required.
func maySummarize(cells []frame.Cell, getColumn func(j int) []frame.Cell) bool {
	const maxDeviations, roundingShare = 0.25, 0.01
	areMeans := true
	for j, cell := range cells {
		if cell == frame.MissingCell {
			return true
		} else if !cell.IsNumber() {
			continue
		}
		var numbers []float64
		for _, other := range getColumn(j) {
			if other.IsNumber() {
				numbers = append(numbers, other.Number())
			}
		}
		if math.Abs(cell.Number()) > floats.Norm(numbers, math.Inf(1)) {
			return true
		}
		mean, deviation := stat.PopMeanStdDev(numbers, nil)
		areMeans = areMeans && math.Abs(cell.Number()-mean) <= maxDeviations*deviation+roundingShare*math.Abs(mean)
	}
	return areMeans
}

// areColumnSums reports whether each number in cells is the sum of the rowCount cells of its
// column, up to rounding, and at least two exceed every summand.
func areColumnSums(cells []frame.Cell, rowCount int, getColumn func(j int) []frame.Cell) bool {
	const minRows, tolerance = 5, 1e-3
	sumCount := 0
	for j, cell := range cells {
		if !cell.IsNumber() {
			continue
		}
		sum, maxAbs := 0.0, 0.0
		for _, summand := range getColumn(j) {
			if summand.IsNumber() {
				sum += summand.Number()
			}
			if magnitude := math.Abs(summand.Number()); magnitude > maxAbs {
				maxAbs = magnitude
			}
		}
		if math.Abs(sum-cell.Number()) > tolerance*math.Abs(cell.Number()) {
			return false
		}
		if math.Abs(cell.Number()) > maxAbs {
			sumCount++
		}
	}
	return rowCount >= minRows && sumCount >= 2
}

// FindLeadingTotal returns the decision to skip the first row of table if it is the sum of the
// other rows, or is the only one with a name such as Total.
func FindLeadingTotal(table *frame.Table) (decision dataset.Decision, found bool) {
	first, isNamed := make([]frame.Cell, len(table.Columns)), false
	for j, column := range table.Columns {
		first[j] = column.Cells[0]
		isNamed = isNamed || first[j].IsText() && isOneOf(column.Format(first[j]), "total", "totals", "grandtotal") && !slices.Contains(column.Cells[1:], first[j])
	}
	getOtherRows := func(j int) []frame.Cell { return table.Columns[j].Cells[1:] }
	decision = dataset.Decision{Subject: table.Locate(0), Outcome: "skipped", Rule: "leading-total", Evidence: "it is the total of the other rows", IsSignificant: true}
	isPlain := !slices.ContainsFunc(first, frame.Cell.IsVector) // the first word of an embedding may be "total"
	return decision, isPlain && table.SourceRow(0) == 0 && table.RowCount() > 2 && (isNamed && maySummarize(first, getOtherRows) || areColumnSums(first, table.RowCount()-1, getOtherRows))
}

package infer

import (
	"math"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
)

// Column is a frame.Column with its inferred type and role.
type Column struct {
	*frame.Column
	// Key is unique in the table. It is the name, or the position from 0 of an unnamed column.
	Key string
	// Index is the position in the table.
	Index int
	Type  dataset.ColumnType
	// Role is empty until a rule assigns it.
	Role dataset.Role
	// NumberCount, Min, Max and HasFractions describe the cells that are numbers.
	NumberCount  int
	Min, Max     float64
	HasFractions bool
	// Sentinels lists the numbers that are read as missing.
	Sentinels []float64

	// decision is the one that assigned Role.
	decision               dataset.Decision
	textCount, vectorCount int
	// These have an entry for each entry of Dictionary: its number of rows, its numeric value
	// or NaN, and the cell that it is read as, which is another spelling or MissingCell.
	textFrequencies []int
	textValues      []float64
	canonicalCells  []frame.Cell
	// distinctCount is set for TypeCategorical and TypeText.
	distinctCount int
	// isNALiteral says that the text "NA" is a category.
	isNALiteral bool
	// isFreeText marks long texts, as opposed to names.
	isFreeText bool
	// isNumberedSibling says that an adjacent column has the same name with another number.
	isNumberedSibling bool
	// invalidCount counts the cells of a numeric column that are neither numbers nor missing.
	// firstInvalidRow is the first of them, and firstMalformedRow the first with digits, or -1.
	invalidCount, firstInvalidRow, firstMalformedRow int
	spellings                                        spellingMerges
}

// Title is the name of the column in a message.
func (c *Column) Title() string {
	if c.Name == "" {
		return "column " + strconv.Itoa(c.Index)
	}
	return c.Name
}

// Number returns the value in row of a numeric or boolean column, or NaN.
func (c *Column) Number(row int) float64 {
	cell := c.Cells[row]
	if cell.IsNumber() {
		return cell.Number()
	}
	if cell.IsText() && c.textValues != nil {
		return c.textValues[cell.Index()]
	}
	return math.NaN()
}

// Category returns the cell in row with missing values and alternative spellings resolved.
func (c *Column) Category(row int) frame.Cell {
	cell := c.Cells[row]
	if cell.IsText() {
		return c.canonicalCells[cell.Index()]
	} else if cell.IsVector() {
		return frame.MissingCell
	}
	return cell
}

func (c *Column) isPresent(row int) bool { return c.Category(row) != frame.MissingCell }

func (c *Column) hasMissingCells() bool {
	for row := range c.Cells {
		if !c.isPresent(row) {
			return true
		}
	}
	return false
}

func (c *Column) isNumericOrBoolean() bool {
	return c.Type == dataset.TypeNumeric || c.Type == dataset.TypeBoolean
}

func (c *Column) isInteger() bool { return c.Type == dataset.TypeNumeric && !c.HasFractions }

func (c *Column) isIndicator() bool {
	return c.isNumericOrBoolean() && !c.HasFractions && c.Min == 0 && c.Max == 1
}

func (c *Column) addNumber(value float64) {
	if c.NumberCount == 0 || value < c.Min {
		c.Min = value
	}
	if c.NumberCount == 0 || value > c.Max {
		c.Max = value
	}
	c.NumberCount++
	c.HasFractions = c.HasFractions || value != float64(int64(value))
}

// addLeadingNumbers is addNumber for each cell before the first that is not a number, with the
// statistics in registers. It returns the other cells.
func (c *Column) addLeadingNumbers() []frame.Cell {
	low, high, count := math.Inf(1), math.Inf(-1), len(c.Cells)
	for row, cell := range c.Cells {
		value := cell.Number()
		if value >= low && value <= high {
			continue
		} else if !cell.IsNumber() {
			count = row
			break
		}
		if value < low {
			low = value
		}
		if value > high {
			high = value
		}
	}
	if count > 0 {
		c.Min, c.Max, c.NumberCount = low, high, count
	}
	for row := 0; row < count && !c.HasFractions; row++ {
		value := c.Cells[row].Number()
		c.HasFractions = value != float64(int64(value))
	}
	return c.Cells[count:]
}

// countCells computes the statistics of c in one pass.
func (c *Column) countCells() {
	c.NumberCount, c.textCount, c.vectorCount = 0, 0, 0
	c.textFrequencies = make([]int, len(c.Dictionary))
	for _, cell := range c.addLeadingNumbers() {
		switch {
		case cell.IsNumber():
			c.addNumber(cell.Number())
		case cell.IsText():
			c.textCount++
			c.textFrequencies[cell.Index()]++
		case cell.IsVector():
			c.vectorCount++
		}
	}
	isLiteral := c.Declared.Type == dataset.TypeText || c.Declared.Type == dataset.TypeCategorical
	c.canonicalCells = make([]frame.Cell, len(c.Dictionary))
	for index, text := range c.Dictionary {
		c.canonicalCells[index] = frame.TextCell(index)
		if c.textFrequencies[index] == 0 || !isLiteral && notation.IsMissing(text) && (!c.isNALiteral || text != "NA") {
			c.canonicalCells[index] = frame.MissingCell
		}
	}
}

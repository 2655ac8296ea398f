package infer

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// maxNameLength is the greatest mean length of texts that are names and not free text.
const maxNameLength = 60

// inferType sets c.Type: from the declaration, else from the cells.
func (t *Table) inferType(ctx context.Context, c *Column) error {
	c.countCells()
	c.firstInvalidRow, c.firstMalformedRow = -1, -1
	declared := c.Declared.Type
	switch {
	case c.vectorCount > c.NumberCount+c.textCount || c.vectorCount > 0 && c.Declared.IsSparse:
		c.Type = c.classifyLists()
	case c.NumberCount+c.textCount == 0:
		c.Type = dataset.TypeEmpty
	case declared == dataset.TypeDatetime, declared == dataset.TypeBoolean:
		c.Type = declared
	case declared == dataset.TypeCategorical:
		c.convertToText(declared)
	case c.textCount == 0:
		c.Type = dataset.TypeNumeric
	case c.isPlainText():
		c.classifyText()
	default:
		return t.classifyMixed(ctx, c)
	}
	return nil
}

// classifyLists distinguishes vectors from lists of varying length, such as tags or tokens.
func (c *Column) classifyLists() dataset.ColumnType {
	if c.Declared.IsSparse || c.Declared.ChannelCount > 0 || isVectorColumnName(c.Name) {
		return dataset.TypeVector
	}
	// One deviating row, or up to 5%, is an error in a vector column, which assemble reports.
	_, frequency := c.FindVectorLength()
	if deviatingCount := len(c.Vectors) - frequency; deviatingCount > max(1, len(c.Vectors)/20) {
		return dataset.TypeText
	}
	return dataset.TypeVector
}

// FindVectorLength returns the most frequent length of the vectors in c, and its frequency.
func (c *Column) FindVectorLength() (length, frequency int) {
	return frame.FindMode(len(c.Vectors), func(i int) int { return c.Vectors[i].Len() })
}

// isPlainText reports whether c needs no numeric parsing: a declared string column with any
// non-numeric value, or a long column in which a sample of the texts has no number.
func (c *Column) isPlainText() bool {
	const sampleSize = 256
	if c.Declared.Type == dataset.TypeText {
		return slices.ContainsFunc(c.Dictionary, func(text string) bool {
			_, isNumber := notation.ParseFloat([]byte(text))
			return !isNumber && !notation.IsMissingNumber(text)
		})
	}
	if len(c.Dictionary) <= sampleSize || c.NumberCount > 0 {
		return false
	}
	for index := 0; index < len(c.Dictionary); index += len(c.Dictionary) / sampleSize {
		number, _, _ := strings.Cut(c.Dictionary[index], " ")
		if _, ok := notation.ParseFormattedNumber(number, '.'); ok {
			return false
		}
		if _, ok := notation.ParseFormattedNumber(c.Dictionary[index], '.'); ok {
			return false
		}
	}
	return true
}

// textParse summarizes the texts of a column, parsed as numbers.
type textParse struct {
	values []float64
	votes  notation.SeparatorVotes
	// These count cells.
	numberCount, booleanCount, invalidCount int
	// These count distinct invalid texts: all, those with digits, and codes such as "C85".
	distinctInvalid, distinctMalformed, distinctCodes int
}

func (c *Column) parseTexts(ctx context.Context, fileSeparator byte) (parse textParse, err error) {
	if err := work.SerialFor(ctx, len(c.Dictionary), func(index int) { parse.votes.Add(c.Dictionary[index]) }); err != nil {
		return parse, err
	}
	separator, unit := cmp.Or(parse.votes.Separator(), fileSeparator, '.'), findCommonUnit(c.Dictionary)
	parse.values = make([]float64, len(c.Dictionary))
	err = work.SerialFor(ctx, len(c.Dictionary), func(index int) {
		text, frequency := c.Dictionary[index], c.textFrequencies[index]
		value, ok := notation.ParseFormattedNumber(strings.TrimSuffix(text, unit), separator)
		if ok {
			parse.numberCount += frequency
		} else if value, ok = notation.ParseBool(text); ok {
			parse.booleanCount += frequency
		} else if frequency > 0 && !notation.IsMissingNumber(text) {
			parse.addInvalid(text, frequency)
		}
		parse.values[index] = value
	})
	return parse, err
}

func (p *textParse) addInvalid(text string, frequency int) {
	p.invalidCount += frequency
	p.distinctInvalid++
	if notation.HasDigit(text) {
		p.distinctMalformed++
		if unicode.IsLetter(rune(text[0])) {
			p.distinctCodes++
		}
	}
}

// findCommonUnit returns the suffix, such as " cm", that all texts share, or "".
func findCommonUnit(texts []string) (unit string) {
	for _, text := range texts {
		if notation.IsMissingNumber(text) {
			continue
		}
		start := strings.LastIndexByte(text, ' ')
		if start < 0 || notation.HasDigit(text[start:]) || unit != "" && unit != text[start:] {
			return ""
		}
		unit = text[start:]
	}
	return unit
}

// classifyMixed distinguishes formatted numbers, and numbers with a few invalid cells, from text.
func (t *Table) classifyMixed(ctx context.Context, c *Column) error {
	const maxCategories = 10
	parse, err := c.parseTexts(ctx, t.DecimalSeparator)
	if err != nil {
		return err
	}
	numberCount := c.NumberCount + parse.numberCount
	isMeasurement := c.HasFractions || c.countDistinct(maxCategories+parse.distinctInvalid+1) > maxCategories+parse.distinctInvalid
	// A recurring "3+" after 0, 1 and 2 is a category, and "C536" among 535 and 537 is a code.
	hasCategories := !isMeasurement && parse.distinctMalformed > 0 && parse.invalidCount > parse.distinctInvalid
	hasCodes := !c.HasFractions && parse.distinctCodes > maxCategories
	hasFewInvalid := 9*parse.invalidCount <= numberCount || isMeasurement && parse.invalidCount <= numberCount && parse.distinctInvalid <= maxCategories
	switch {
	case parse.booleanCount > 0 && parse.invalidCount+numberCount == 0:
		c.Type = dataset.TypeBoolean
	case parse.booleanCount == 0 && numberCount > 0 && hasFewInvalid && !hasCategories && !hasCodes:
		c.Type = dataset.TypeNumeric
	default:
		c.classifyText()
		return nil
	}
	c.textValues, c.invalidCount = parse.values, parse.invalidCount
	isAmbiguous := parse.votes.Ambiguous > 0 && parse.votes.Separator() == 0 && t.DecimalSeparator == 0 && !c.HasFractions
	return t.addParsedTexts(c, isAmbiguous)
}

// addParsedTexts adds the numbers among the texts of c to its statistics, and locates invalid texts.
func (t *Table) addParsedTexts(c *Column, isCommaAmbiguous bool) error {
	for row, cell := range c.Cells {
		if !cell.IsText() {
			continue
		}
		text, value := c.Format(cell), c.Number(row)
		switch {
		case !math.IsNaN(value) && isCommaAmbiguous && strings.Contains(text, ","):
			return fmt.Errorf("%s: the comma in %s, in %s, may separate decimals or thousands; use --decimal comma or --decimal point",
				t.Locate(row), message.Quote(text), c.Title())
		case !math.IsNaN(value):
			c.addNumber(value)
		case c.firstMalformedRow < 0 && !notation.IsMissingNumber(text):
			if c.firstInvalidRow < 0 {
				c.firstInvalidRow = row
			}
			if notation.HasDigit(text) {
				c.firstMalformedRow = row
			}
		}
	}
	return nil
}

// convertToText replaces the numbers in c with their texts, and sets c.Type.
func (c *Column) convertToText(columnType dataset.ColumnType) {
	if c.NumberCount > 0 {
		for row, cell := range c.Cells {
			if cell.IsNumber() {
				c.Cells[row] = c.InternText([]byte(c.Format(cell)))
			}
		}
		c.countCells()
	}
	c.Type, c.textValues, c.distinctCount = columnType, nil, len(c.listCategories())
}

// listCategories returns the dictionary indices of the categories of c.
func (c *Column) listCategories() (indices []int) {
	for index, cell := range c.canonicalCells {
		if cell == frame.TextCell(index) {
			indices = append(indices, index)
		}
	}
	return indices
}

// classifyText chooses among TypeEmpty, TypeDatetime, TypeText and TypeCategorical.
func (c *Column) classifyText() {
	const maxSmallCardinality, maxCardinality, sampleSize = 10, 50_000, 100
	c.convertToText(dataset.TypeCategorical)
	presentCount, totalLength := 0, 0
	for _, index := range c.listCategories() {
		presentCount += c.textFrequencies[index]
		totalLength += c.textFrequencies[index] * len(c.Dictionary[index])
	}
	sampledCount, datetimeCount := 0, 0
	for row := 0; row < len(c.Cells) && sampledCount < sampleSize; row++ {
		if c.isPresent(row) {
			sampledCount++
			if notation.IsDatetime(c.Format(c.Cells[row])) {
				datetimeCount++
			}
		}
	}
	c.isFreeText = totalLength > maxNameLength*presentCount || isFreeTextName(c.Name)
	isMostlyDistinct := c.distinctCount == presentCount || 2*c.distinctCount > presentCount && c.distinctCount > maxSmallCardinality
	switch {
	case presentCount == 0:
		c.Type = dataset.TypeEmpty
	case 2*datetimeCount > sampledCount:
		c.Type = dataset.TypeDatetime
	case isMostlyDistinct || c.distinctCount >= maxCardinality || c.isFreeText:
		c.Type = dataset.TypeText
	}
}

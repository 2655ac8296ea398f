package infer

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
)

// headerRule finds the header of a grid whose first full record of numbers is firstData.
type headerRule struct {
	name, evidence string
	isSignificant  bool
	// find returns the index of the header record, or -1.
	find func(g *grid, firstData int) int
}

// headerRules is in order of precedence.
var headerRules = []headerRule{
	{"header-of-names", "names above columns of numbers", false, findHeaderOfNames},
	{"header-of-series", "an empty name above a pandas index", false, findSeriesHeader},
	{"header-above-index", "names above a row counter", false, findHeaderAboveIndex},
	{"header-of-other-scale", "increasing numbers unlike the values below them", true, findHeaderOfOtherScale},
	{"header-of-numbers", "a sequence of numbers that no other row resembles", true, findHeaderOfNumbers},
}

func (g *grid) applyHeaderRules(firstData int, header config.Header) {
	for _, rule := range headerRules {
		if g.HeaderIndex = rule.find(g, firstData); g.HeaderIndex >= 0 {
			g.Decide(dataset.Decision{
				Subject: "header", Outcome: message.Quote(g.records[g.HeaderIndex].String()), Rule: rule.name,
				Evidence: rule.evidence, Flag: "--header no", IsSignificant: rule.isSignificant && header == "",
			})
			return
		}
	}
	if header == config.HeaderYes {
		g.HeaderIndex = firstData
	}
}

// findHeaderOfNames selects the record with the most distinct names, which excludes titles
// above it and units below it.
func findHeaderOfNames(g *grid, firstData int) int {
	header, maxNameCount := -1, 0
	for i := range firstData {
		record := &g.records[i]
		counts := countNumericColumns(g.Layout, record)
		namesNumericColumns := len(record.Cells) >= g.Width && counts.texts > 0 && counts.texts >= counts.numbers
		omitsRowNames := len(record.Cells) == g.Width-1 && record.TextCount() > 0
		if !g.isFull(record) || isKeyValueLine(record) || !namesNumericColumns && !omitsRowNames {
			continue
		}
		names := map[string]bool{}
		for j := range min(g.Width, len(record.Cells)) {
			names[record.Format(j)] = true
		}
		delete(names, "")
		if len(names) > maxNameCount || header >= 0 && len(names) == maxNameCount && record.Position > g.records[header].Position+1 {
			header, maxNameCount = i, len(names)
		}
	}
	return header
}

// findSeriesHeader recognizes the header of a pandas Series, ",kind" or ",0", in which no name
// is above a number.
func findSeriesHeader(g *grid, firstData int) int {
	if firstData == 0 {
		return -1
	}
	record, body := &g.records[firstData-1], g.records[firstData:]
	if len(record.Cells) != g.Width || record.Cell(0) != frame.MissingCell {
		return -1
	}
	for j := 1; j < g.Width; j++ {
		isName := record.Cell(j).IsText() && !recursIn(body, j, record.Format(j))
		if !isName && (g.Width > 2 || record.Cell(j).Number() != 0) {
			return -1
		}
	}
	isSeen := map[float64]bool{}
	for i := range body {
		index := body[i].Cell(0).Number()
		if isSeen[index] || !isInteger(index) {
			return -1
		}
		isSeen[index] = true
	}
	return firstData - 1
}

// findHeaderAboveIndex selects the first level if no level has names above numbers.
func findHeaderAboveIndex(g *grid, _ int) int { return min(g.levelCount, 1) - 1 }

// findHeaderOfOtherScale recognizes frequencies or doses as names: increasing numbers that are
// mostly far outside their columns, or integers above columns of fractions.
func findHeaderOfOtherScale(g *grid, firstData int) int {
	const minBodyRows, minNames = 10, 3
	record, body := &g.records[firstData], g.records[firstData+1:]
	header := findMonotonicSequence(record)
	if len(body) < minBodyRows || len(header.values) < minNames || !header.isIncreasing {
		return -1
	}
	outlierCount, fractionCount := 0, 0
	for j, cell := range record.Cells {
		low, high := math.Inf(1), math.Inf(-1)
		for i := 0; i < len(body) && cell.IsNumber(); i++ {
			if below := body[i].Cell(j); below.IsNumber() {
				low, high = min(low, below.Number()), max(high, below.Number())
			}
			if hasFraction(body[i].Cell(j)) {
				fractionCount++
			}
		}
		if low < high && (cell.Number() > 2*high-low || cell.Number() < 2*low-high) {
			outlierCount++
		}
	}
	count := len(header.values)
	areIntegersAboveFractions := count > minNames && !slices.ContainsFunc(record.Cells, hasFraction) && 5*fractionCount >= 4*count*len(body)
	if 2*outlierCount > count || areIntegersAboveFractions {
		return firstData
	}
	return -1
}

// findHeaderOfNumbers recognizes numbers as names: pandas' 0, 1, 2, years and wavelengths.
func findHeaderOfNumbers(g *grid, firstData int) int {
	record, body := &g.records[firstData], g.records[firstData+1:]
	if len(body) == 0 {
		return -1
	}
	for j := range g.Width {
		if name := record.Format(j); record.Cell(j).IsText() && (isLabelName(name) || isIDName(name)) && !recursIn(body, j, name) {
			return firstData
		}
	}
	header := findMonotonicSequence(record)
	isSimilar := func(other frame.Record) bool {
		sequence := findMonotonicSequence(&other)
		return len(sequence.values) >= len(header.values) && sequence.isIncreasing == header.isIncreasing && (sequence.isArithmetic || !header.isArithmetic)
	}
	if len(header.values) < 2 || slices.ContainsFunc(body, isSimilar) || !header.isAxis(record, body) {
		return -1
	}
	return firstData
}

// monotonicSequence is the numbers of a record, if they strictly increase or decrease.
type monotonicSequence struct {
	values       []float64
	isIncreasing bool
	// isArithmetic says that the values are integers with a constant step.
	isArithmetic bool
}

func findMonotonicSequence(record *frame.Record) monotonicSequence {
	sequence, firstStep := monotonicSequence{isArithmetic: true}, 0.0
	for _, cell := range record.Cells {
		if !cell.IsNumber() {
			continue
		}
		step := 0.0
		if count := len(sequence.values); count > 0 {
			step = cell.Number() - sequence.values[count-1]
			if count == 1 {
				firstStep = step
			}
			if step*firstStep <= 0 {
				return monotonicSequence{}
			}
		}
		sequence.isArithmetic = sequence.isArithmetic && isInteger(cell.Number()) && step == firstStep
		sequence.values = append(sequence.values, cell.Number())
	}
	sequence.isIncreasing = firstStep > 0
	return sequence
}

// isAxis reports whether the sequence in record is too long or too regular to be a sample.
func (s monotonicSequence) isAxis(record *frame.Record, body []frame.Record) bool {
	const minYear, minModernYear, minLongAxis, minShortAxis = 100, 1000, 10, 4
	count, minimum := len(s.values), slices.Min(s.values)
	bodyHasFractions := slices.ContainsFunc(body, func(other frame.Record) bool { return slices.ContainsFunc(other.Cells, hasFraction) })
	isLong := min(count, len(body)) >= minLongAxis
	hasIndexColumn := record.Cell(0) == frame.MissingCell
	switch {
	case !s.isIncreasing: // measurements often decrease, so this takes years or the even steps of a spectrum
		return count >= minShortAxis && s.isArithmetic && minimum >= minModernYear || isLong && s.hasEvenSteps()
	case s.isArithmetic && minimum == 0 && s.values[1] == 1:
		return count >= minShortAxis || hasIndexColumn || bodyHasFractions && (count == 3 || !isInteger(body[0].Cell(0).Number()))
	case s.isArithmetic && minimum == 1 && s.values[1] == 2 && count > minShortAxis && len(body) >= minLongAxis:
		return true
	case s.isArithmetic:
		return count >= minShortAxis && (bodyHasFractions || minimum >= minYear) || count >= 3 && hasIndexColumn
	}
	return isLong
}

// hasEvenSteps reports whether each step is within 25% of the mean step.
func (s monotonicSequence) hasEvenSteps() bool {
	meanStep := (s.values[len(s.values)-1] - s.values[0]) / float64(len(s.values)-1)
	for j := 1; j < len(s.values); j++ {
		if math.Abs(s.values[j]-s.values[j-1]-meanStep) > math.Abs(meanStep)/4 {
			return false
		}
	}
	return true
}

func isInteger(value float64) bool { return value == math.Trunc(value) }

func hasFraction(cell frame.Cell) bool { return cell.IsNumber() && !isInteger(cell.Number()) }

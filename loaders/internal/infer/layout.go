package infer

import (
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// grid is the first records of a text file or a worksheet, with their Layout so far.
type grid struct {
	*frame.Layout
	records []frame.Record
	// usedColumnCount counts the columns that have a value in the later records.
	usedColumnCount int
	// levelCount counts the leading records that name the levels of a pandas MultiIndex.
	levelCount int
}

// inferLayout finds the header and the first data row among records.
func inferLayout(records []frame.Record, opt config.Options) frame.Layout {
	g := grid{Layout: &frame.Layout{HeaderIndex: -1}, records: records}
	g.Width, _ = frame.FindMode(len(records), func(i int) int { return len(records[i].Cells) })
	g.classifyColumns()
	if opt.Header != config.HeaderNo {
		g.levelCount = g.countHeaderLevels()
	}
	firstData := slices.IndexFunc(records[g.levelCount:], func(record frame.Record) bool { return g.isFull(&record) && g.isData(&record) })
	if firstData < 0 {
		g.locateTextTable(opt.Header)
	} else {
		g.locateNumericTable(g.levelCount+firstData, opt.Header)
	}
	if opt.Transpose && g.HeaderIndex >= 0 {
		g.DataStart = g.HeaderIndex + 1 // a row of texts is a column of categories, not of units
	}
	g.Names = g.buildNames()
	g.LiteralColumns = g.findVersionColumns(opt)
	skipped := slices.Clone(records[:g.DataStart])
	if g.hasLevelNames() {
		skipped = nil
	} else if g.HeaderIndex >= 0 {
		skipped = slices.Delete(skipped, g.HeaderIndex, g.HeaderIndex+1)
	}
	if len(skipped) > 0 {
		g.Decide(dataset.Decision{
			Subject: message.Count(len(skipped), "row") + " above the data", Outcome: "skipped", Rule: "title-rows", IsSignificant: true,
			Evidence: "titles or units, starting with " + message.Quote(skipped[0].String()),
		})
	}
	return *g.Layout
}

// classifyColumns sets IsNumeric from the last two thirds of the records, which exclude titles.
func (g *grid) classifyColumns() {
	g.IsNumeric = make([]bool, g.Width)
	body := g.records[min(max(len(g.records)/3, 1), max(len(g.records)-1, 0)):]
	for j := range g.IsNumeric {
		var counts cellCounts
		for i := range body {
			counts.add(&body[i], j)
		}
		g.IsNumeric[j] = counts.numbers > counts.texts
		if counts.numbers+counts.texts > 0 {
			g.usedColumnCount++
		}
	}
}

// locateNumericTable sets HeaderIndex and DataStart, given the first full record of numbers.
func (g *grid) locateNumericTable(firstData int, header config.Header) {
	if header != config.HeaderNo {
		g.applyHeaderRules(firstData, header)
	}
	// Sparse or ragged records directly above the first full one are data too.
	for g.DataStart = max(firstData, g.HeaderIndex+1); g.DataStart > max(g.HeaderIndex+1, g.levelCount); g.DataStart-- {
		above := &g.records[g.DataStart-1]
		isForcedData := header == config.HeaderNo && g.isFull(above)
		if !g.isData(above) && !isForcedData && (g.HeaderIndex < 0 || g.isUnitRow(above)) {
			break
		}
	}
}

// locateTextTable takes the first full record as the header, unless one of its texts recurs.
func (g *grid) locateTextTable(header config.Header) {
	g.DataStart = max(0, slices.IndexFunc(g.records, func(record frame.Record) bool { return g.isFull(&record) && len(record.Cells) >= g.Width-1 }))
	if header == config.HeaderNo || len(g.records) == 0 {
		return
	}
	for j := 0; j < g.Width && header == ""; j++ {
		if text := g.records[g.DataStart].Format(j); text != "" && recursIn(g.records[g.DataStart+1:], j, text) {
			return
		}
	}
	g.HeaderIndex = g.DataStart
	g.DataStart++
}

func (g *grid) buildNames() []string {
	if g.HeaderIndex < 0 {
		return make([]string, g.Width)
	}
	if g.hasLevelNames() {
		return g.joinLevelNames()
	}
	var names []string
	header := &g.records[g.HeaderIndex]
	usesLastColumn := func(record frame.Record) bool { return record.Cell(g.Width-1) != frame.MissingCell }
	if len(header.Cells) == g.Width-1 && slices.ContainsFunc(g.records[g.DataStart:], usesLastColumn) {
		names = append(names, "") // R omits the name of the column of row names
	}
	for j := 0; j < len(header.Cells) || len(names) < g.Width; j++ {
		names = append(names, strings.Join(strings.Fields(header.Format(j)), " "))
	}
	for len(names) > g.Width && names[len(names)-1] == "" {
		names = names[:len(names)-1]
	}
	return names
}

// cellCounts counts numbers, which include vectors and formatted numbers, and other texts.
type cellCounts struct{ numbers, texts int }

func (c *cellCounts) add(record *frame.Record, j int) {
	cell := record.Cell(j)
	if !cell.IsText() {
		if cell != frame.MissingCell {
			c.numbers++
		}
		return
	}
	text := record.Format(j)
	if _, ok := notation.ParseFormattedNumber(text, '.'); ok {
		c.numbers++
	} else if !notation.IsMissingNumber(text) {
		c.texts++
	}
}

// countNumericColumns counts the cells that record has in the numeric columns of layout.
func countNumericColumns(layout *frame.Layout, record *frame.Record) (counts cellCounts) {
	for j, isNumeric := range layout.IsNumeric {
		if isNumeric {
			counts.add(record, j)
		}
	}
	return counts
}

// isFull reports whether record fills at least half of the used columns.
func (g *grid) isFull(record *frame.Record) bool {
	filledCount := record.CountFilled(0)
	return 2*filledCount >= g.usedColumnCount && filledCount >= min(2, g.usedColumnCount)
}

func (g *grid) isData(record *frame.Record) bool {
	counts := countNumericColumns(g.Layout, record)
	return counts.numbers > counts.texts && !isKeyValueLine(record)
}

// isUnitRow reports whether a record below the header has texts or dashes instead of numbers.
// A sample whose values are all missing differs in having a label or an explicit NA.
func (g *grid) isUnitRow(record *frame.Record) bool {
	if counts := countNumericColumns(g.Layout, record); counts != (cellCounts{}) {
		return counts.numbers == 0
	}
	for j, cell := range record.Cells {
		if text := record.Format(j); cell.IsText() && (notation.IsMissing(text) || !notation.IsMissingNumber(text)) {
			return record.CountFilled(0) < 2
		}
	}
	return true
}

// isKeyValueLine reports whether record is a line such as "Author:,Ann".
func isKeyValueLine(record *frame.Record) bool {
	return record.Cell(0).IsText() && strings.HasSuffix(record.Format(0), ":") && record.CountFilled(0) <= 2
}

// recursIn reports whether one of records has text in column j.
func recursIn(records []frame.Record, j int, text string) bool {
	return slices.ContainsFunc(records, func(record frame.Record) bool { return record.Format(j) == text })
}

// findVersionColumns returns the possible label columns with a few fractional values. In these,
// 3.1 and 3.10 may be different classes, so a trailing zero must be preserved.
func (g *grid) findVersionColumns(opt config.Options) (columns []int) {
	for j, name := range g.Names {
		if j != 0 && j != g.Width-1 && !isLabelName(name) && opt.Label != name && opt.Label != strconv.Itoa(j) {
			continue
		}
		isSeen, hasFractions := map[frame.Cell]bool{}, false
		for i := g.DataStart; i < len(g.records); i++ {
			cell := g.records[i].Cell(j)
			isSeen[cell] = true
			hasFractions = hasFractions || hasFraction(cell)
		}
		if hasFractions && len(isSeen) <= dataset.MaxClassCodes && 2*len(isSeen) <= len(g.records) {
			columns = append(columns, j)
		}
	}
	return columns
}

package infer

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/notation"
)

// findIDColumns finds the columns of categories or integers that name or count the rows.
func findIDColumns(t *Table) (decisions []dataset.Decision) {
	if t.opt.KeepsIDs() {
		return nil
	}
	for _, c := range t.listUnassigned(func(c *Column) bool { return c.isInteger() || c.isHash() || c.Type == dataset.TypeCategorical }) {
		if evidence := t.findIDEvidence(c); evidence != "" {
			decisions = append(decisions, decide(c, dataset.RoleID, "%s", evidence))
		}
	}
	return decisions
}

// findIDEvidence returns why c is an id, or "".
func (t *Table) findIDEvidence(c *Column) string {
	// No measurement is this large and still exact to the last digit.
	const minLongID, minLongIDCount = 1e15, 20
	switch {
	case isIDName(c.Name) || IsGroupName(c.Name) && !c.isIndicator():
		return "its name"
	case c.Index == 0 && c.Name == "" && t.HasNames():
		return "an unnamed first column"
	case c.isHash():
		return "integers that span 64 bits, as hashes do"
	case !c.isInteger():
		return ""
	case c.Min >= minLongID && c.textCount > 0 && c.countDistinct(minLongIDCount) >= min(t.RowCount(), minLongIDCount):
		return "distinct integers of 16 or more digits"
	case c.Index == 0 && mayBeIDName(c.Name) && c.isRestartingCounter():
		return "a row counter that restarts"
	case t.isRowNumber(c):
		return "distinct integers that number the rows"
	}
	return ""
}

// isHash reports whether c has integers of nearly 64 bits. The positive ones, which are half of
// signed hashes, are stored as digit strings.
func (c *Column) isHash() bool {
	const minHash, minTextShare = 1 << 60, 0.25
	return c.Type == dataset.TypeNumeric && c.Max >= minHash && float64(c.textCount) >= minTextShare*float64(len(c.Cells)) &&
		slices.ContainsFunc(c.Dictionary, func(text string) bool { return notation.IsDigitCode([]byte(text)) })
}

// isRowNumber reports whether the integers in c are too regular or too distinct for a measurement.
func (t *Table) isRowNumber(c *Column) bool {
	// A short column can count upward by chance, the more so among many columns.
	const minLeadingRows, minRows, minWideColumns, minLargeID, minExpectedCollisions = 5, 10, 100, 1e4, 10
	rowCount, span := t.RowCount(), c.Max-c.Min+1
	if c.NumberCount < rowCount || span < float64(rowCount) {
		return false
	}
	first := t.Columns[0]
	isLeading := c.Index == 0 || c.Index == 1 && first != t.Label && (first.Role != "" || t.findIDEvidence(first) != "")
	switch {
	case mayBeIDName(c.Name):
		return c.hasAtMostRepeats(0)
	case span == float64(rowCount) && c.isNamedRange():
		return false
	case isLeading && rowCount >= minLeadingRows && span == float64(rowCount) && c.isIncreasing():
		return len(t.Columns) > 2 || rowCount >= minRows && len(t.Columns) > 1
	case rowCount < minRows || len(t.Columns) == 1:
		return false
	case isLeading && c.Name == "" && c.isIncreasing(): // a named column may be the sort key
		return true
	case isLeading && c.Name == "" && c.Min >= minLargeID && len(t.listUnassigned(func(other *Column) bool { return other.Type == dataset.TypeNumeric && other.Min >= minLargeID })) <= 1:
		return c.hasAtMostRepeats(rowCount / 10) // some subjects occur twice
	}
	// Measurements collide about n² / (2 × span) times, and a sample of row numbers never does.
	isSampledIndex := isLeading && c.Min >= 0 && float64(rowCount)*float64(rowCount-1) >= 2*minExpectedCollisions*span
	isPlausiblePosition := isLeading || c.Index == len(t.Columns)-1 || len(t.Columns) < minWideColumns
	return (span <= float64(t.TotalCount) || isSampledIndex) && isPlausiblePosition && c.hasAtMostRepeats(0)
}

// isNamedRange reports whether the consecutive integers in c are the steps of a named quantity,
// such as a temperature from -50. Ids start at 0, at 1, at 101 or the like, or from 1,000.
func (c *Column) isNamedRange() bool {
	const maxSymbolLength, minLargeStart = 2, 1000
	return len(c.Name) > maxSymbolLength && c.Min != 0 && c.Min < minLargeStart && int(c.Min)%100 != 1
}

func (c *Column) hasAtMostRepeats(maxRepeats int) bool {
	if c.isIncreasing() {
		return true
	}
	levels := newLevelIndex(c)
	for row := range c.Cells {
		levels.lookup(row)
		if len(levels.firstRows)+maxRepeats <= row {
			return false
		}
	}
	return true
}

func (c *Column) isIncreasing() bool {
	for row := 1; row < len(c.Cells); row++ {
		if c.Number(row) <= c.Number(row-1) {
			return false
		}
	}
	return true
}

// isRestartingCounter reports whether c counts upward in long runs, like the index of
// concatenated tables.
func (c *Column) isRestartingCounter() bool {
	const minMeanRunLength = 10
	runCount := 1
	for row := 1; row < len(c.Cells) && runCount*minMeanRunLength <= len(c.Cells); row++ {
		if c.Number(row) != c.Number(row-1)+1 {
			runCount++
		}
	}
	return runCount*minMeanRunLength <= len(c.Cells)
}

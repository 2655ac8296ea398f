package infer

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// findLiteralNA makes "NA" a category of each column in which all other categories are two-letter
// codes, such as regions, unless the table also has "NA" in a column of another kind.
func (t *Table) findLiteralNA() {
	isCode := func(text string) bool {
		return len(text) == 2 && text == strings.ToUpper(text) && !notation.HasDigit(text)
	}
	columns := t.filterColumns(func(c *Column) bool {
		index := slices.Index(c.Dictionary, "NA")
		return index >= 0 && c.textFrequencies[index] > 0 && c.canonicalCells[index] == frame.MissingCell
	})
	for _, c := range columns {
		isOther := func(index int) bool { return !isCode(c.Dictionary[index]) }
		if c.distinctCount < 2 || slices.ContainsFunc(c.listCategories(), isOther) {
			return
		}
	}
	for _, c := range columns {
		c.isNALiteral = true
		c.countCells()
		c.distinctCount++
		t.Decide(dataset.Decision{
			Subject: "NA in " + c.Title(), Outcome: "a category", Rule: "literal-na", IsSignificant: true,
			Evidence: "the other values are two-letter codes too; leave a cell empty to make it missing",
		})
	}
}

// findSentinels replaces the codes for a missing value, such as -999, in the numeric features.
func (t *Table) findSentinels(ctx context.Context) error {
	columns := t.filterColumns(func(c *Column) bool {
		return c.Role == dataset.RoleFeature && c.Type == dataset.TypeNumeric && c.decision.Rule != flagRule
	})
	err := work.ParallelFor(ctx, len(columns), func(_ context.Context, _, i int) error {
		c := columns[i]
		for _, extreme := range []float64{c.Min, c.Max} {
			if c.isSentinel(extreme) {
				c.Sentinels = append(c.Sentinels, extreme)
			}
		}
		c.replaceSentinels()
		return nil
	})
	namesByValue := map[float64][]string{}
	for _, c := range columns {
		for _, value := range c.Sentinels {
			namesByValue[value] = append(namesByValue[value], c.Key)
		}
	}
	for _, value := range slices.Sorted(maps.Keys(namesByValue)) {
		t.Decide(dataset.Decision{
			Subject: fmt.Sprintf("%v in %s", value, message.List(namesByValue[value])), Outcome: "missing", Rule: "sentinel",
			Evidence: "far outside all other values", Flag: "--keep " + namesByValue[value][0], IsSignificant: true,
		})
	}
	return err
}

// isSentinel reports whether extreme, the minimum or the maximum of c, is in under half of the rows
// and is separated from the other values by several times their range. A number made of nines
// needs less evidence than another, which must also repeat and be negative or a huge fill value,
// since a price or a timeout can repeat far above the other values.
func (c *Column) isSentinel(extreme float64) bool {
	const minFillValue = 1e20
	minGapRatio, minDistinct, minCount := 10.0, 10, 3
	if strings.Trim(strconv.FormatFloat(extreme, 'f', -1, 64), "-9.") == "" && math.Abs(extreme) > 1 {
		minGapRatio, minDistinct, minCount = 3, 3, 1
	} else if extreme >= 0 && extreme < minFillValue {
		return false
	}
	count, low, high := 0, math.Inf(1), math.Inf(-1)
	for row := range c.Cells {
		value := c.Number(row)
		if value == extreme {
			count++
		} else if !math.IsNaN(value) {
			low, high = min(low, value), max(high, value)
		}
		if min(math.Abs(extreme-low), math.Abs(extreme-high)) < minGapRatio*(high-low) {
			return false
		}
	}
	return !math.IsInf(extreme, 0) && count >= minCount && 2*count < c.NumberCount && c.countDistinct(minDistinct+1) > minDistinct
}

// replaceSentinels makes the cells that hold one of c.Sentinels missing.
func (c *Column) replaceSentinels() {
	if c.Sentinels == nil {
		return
	}
	c.NumberCount, c.HasFractions = 0, false
	for row := range c.Cells {
		if value := c.Number(row); slices.Contains(c.Sentinels, value) {
			c.Cells[row] = frame.MissingCell
		} else if !math.IsNaN(value) {
			c.addNumber(value)
		}
	}
}

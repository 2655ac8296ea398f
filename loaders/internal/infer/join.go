package infer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
)

// joinKeyScore is the strength of the evidence that two columns hold the same ids.
type joinKeyScore int

const (
	unrelatedKeys joinKeyScore = iota // numbers under different names can match by chance
	indexKeys                         // either index may have been reset
	textKeys
	sameNameKeys
)

// keyPair is an id column of the samples and one of the label file.
type keyPair struct {
	samples, labels *Column
	// selection has the source rows of samples.
	selection frame.Selection
}

// JoinLabels returns, for each row of samples, the row of labels with the same id. It returns nil
// if the ids do not determine a join, and an error if they should and one is missing, since the
// two files need not be in the same order.
func JoinLabels(samples, labels *Table) ([]int32, error) {
	var pairs []keyPair
	for _, sampleIDs := range samples.RowNameColumns() {
		for _, labelIDs := range labels.RowNameColumns() {
			pairs = append(pairs, keyPair{sampleIDs, labelIDs, samples.Selection})
		}
	}
	if len(pairs) == 0 {
		return nil, nil
	}
	for score := sameNameKeys; score > unrelatedKeys; score-- {
		for _, pair := range pairs {
			if pair.score() != score {
				continue
			}
			if rows, err := pair.join(); rows != nil || err != nil && score == sameNameKeys {
				return rows, err
			}
		}
	}
	rows, err := pairs[0].join()
	if pairs[0].samples.isPandasIndex() != pairs[0].labels.isPandasIndex() {
		return rows, nil
	}
	return rows, err
}

func (p keyPair) score() joinKeyScore {
	switch {
	case p.samples.isPandasIndex() && p.labels.isPandasIndex():
		return indexKeys
	case !p.samples.isPandasIndex() && !p.labels.isPandasIndex() && JoinKey(p.samples.Name) == JoinKey(p.labels.Name):
		return sameNameKeys
	case !p.samples.startsWithInteger() && !p.labels.startsWithInteger():
		return textKeys
	}
	return unrelatedKeys
}

// Text returns the cell in row as it is spelled in the file.
func (c *Column) Text(row int) string { return c.Format(c.Cells[row]) }

func (c *Column) startsWithInteger() bool { return notation.StripDigits(c.Text(0)) == "" }

// isPandasIndex reports whether c holds pandas' row numbers, which are unrelated to real ids.
func (c *Column) isPandasIndex() bool {
	return (c.Name == "" || hasWord(c.Name, "unnamed")) && c.startsWithInteger()
}

// join returns neither rows nor an error if the ids do not determine a join.
func (p keyPair) join() ([]int32, error) {
	if p.isOffsetByOne() {
		return nil, nil
	}
	rows, missingID := matchIDs(p.samples, p.labels)
	if missingID == "" || p.samples.isRowCounter(p.selection) || p.labels.isRowCounter(frame.Selection{}) {
		return rows, nil
	}
	return nil, fmt.Errorf("the labels have no row for the id %s, and start with %s; use the same ids in both files, or give the labels without ids, in the order of the samples",
		message.Quote(missingID), message.Quote(p.labels.Text(0)))
}

// isOffsetByOne reports whether one file counts its rows from 0 and the other from 1. Under
// --max-rows every sampled id could then have a match that is off by one row.
func (p keyPair) isOffsetByOne() bool {
	if len(p.labels.Cells) != p.selection.TotalCount {
		return false
	}
	difference := func(row int) float64 { return p.samples.Number(row) - p.labels.Number(p.selection.SourceRow(row)) }
	for row := range p.samples.Cells {
		if difference(row) != difference(0) {
			return false
		}
	}
	return difference(0) == 1 || difference(0) == -1
}

// isRowCounter reports whether c equals the source row numbers of selection, from 0 or from 1.
func (c *Column) isRowCounter(selection frame.Selection) bool {
	start := 0
	if c.Text(0) != strconv.Itoa(selection.SourceRow(0)) {
		start = 1
	}
	for row := range c.Cells {
		if c.Text(row) != strconv.Itoa(start+selection.SourceRow(row)) {
			return false
		}
	}
	return true
}

// matchIDs returns the row of available for each row of requested, or else an id that has none.
// It returns neither if available has duplicates.
func matchIDs(requested, available *Column) (rows []int32, missingID string) {
	// The second attempt ignores spelling, since R writes "GSM-1" as "GSM.1".
	for _, normalize := range []func(string) string{strings.Clone, JoinKey} {
		rowByID := make(map[string]int32, len(available.Cells))
		for row := range available.Cells {
			rowByID[normalize(available.Text(row))] = int32(row)
		}
		if len(rowByID) != len(available.Cells) {
			break
		}
		rows = rows[:0]
		for row := range requested.Cells {
			match, found := rowByID[normalize(requested.Text(row))]
			if !found {
				missingID = requested.Text(row)
				break
			}
			rows = append(rows, match)
		}
		if len(rows) == len(requested.Cells) {
			return rows, ""
		}
	}
	return nil, missingID
}

// HasPlausibleLabelHeader reports whether the name of the first column of a label file is a
// heading: text that is not among its values, or pandas' 0.
func HasPlausibleLabelHeader(table *frame.Table) bool {
	first := table.Columns[0]
	_, isNumber := notation.ParseFormattedNumber(first.Name, '.')
	return first.Name == "0" || first.Name != "" && !isNumber && !slices.Contains(first.Dictionary, first.Name)
}

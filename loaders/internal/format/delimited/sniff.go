package delimited

import (
	"bytes"
	"slices"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// maxScoredFields is the number of fields per line that dialect detection examines.
const maxScoredFields = 200

// detectDialect selects the dialect that gives lines of one width with the most numbers.
func detectDialect(text []byte, decimal config.Decimal) Dialect {
	const margin = 0.01 // an earlier candidate wins a near tie
	best, bestScore := Dialect{Delimiter: '\n', Quote: '"'}, 0.0
	for _, delimiter := range []byte("\t;,| ") {
		if bytes.IndexByte(text, delimiter) < 0 {
			continue
		}
		candidates := []Dialect{{Delimiter: delimiter, Quote: '"'}}
		if bytes.Contains(text, []byte(`\"`)) {
			candidates = append(candidates, Dialect{Delimiter: delimiter, Quote: '"', HasBackslashEscapes: true})
		}
		if bytes.Contains(text, []byte{delimiter, '\''}) || bytes.Contains(text, []byte("\n'")) {
			candidates = append(candidates, Dialect{Delimiter: delimiter, Quote: '\''})
		}
		for _, candidate := range candidates {
			if score := candidate.score(text, decimal); score > bestScore+margin {
				best, bestScore = candidate, score
			}
		}
	}
	return best
}

// splitSample splits the first lines of text that are not comments.
func (d *Dialect) splitSample(text []byte) (rows [][][]byte) {
	const enoughFields = 2000
	lines := source.SplitLines(text, d.isQuoteOpen, source.PreviewLineCount)
	isComment := func(line source.Line) bool { return notation.CommentPrefixLength(line.Text) > 0 }
	if uncommented := slices.DeleteFunc(slices.Clone(lines), isComment); len(uncommented) > 1 {
		lines = uncommented
	}
	fieldCount := 0
	for _, line := range lines {
		if fieldCount > enoughFields && len(rows) > 30 || fieldCount > 10*enoughFields && len(rows) > 3 {
			break
		}
		fields := d.splitFields(nil, line.Text)
		fieldCount += len(fields)
		rows = append(rows, fields)
	}
	return rows
}

// score is the share of rows with the modal width plus the share of numeric fields, with a
// penalty for rows in which the delimiter splits a quoted or bracketed field.
func (d *Dialect) score(text []byte, decimal config.Decimal) float64 {
	rows := d.splitSample(text)
	width, regularCount := frame.FindMode(len(rows), func(i int) int { return len(rows[i]) })
	splitsDecimals := d.Delimiter == ',' && decimal == config.DecimalComma && !bytes.Contains(text, []byte(`"`))
	if width < 2 || 2*regularCount < len(rows) && regularCount < 3 || splitsDecimals {
		return 0
	}
	var fieldCount, numberCount, unbalancedRowCount float64
	for _, row := range rows {
		isUnbalanced := false
		for j, field := range row[:min(len(row), maxScoredFields)] {
			switch {
			case len(field) == 0:
				continue
			case len(field) > 1 && bytes.ContainsAny(field[:1], `["'`) != bytes.ContainsAny(field[len(field)-1:], `]"'`):
				isUnbalanced = isUnbalanced || j > 0
			case field[0] == '[':
				// A list counts as its elements, as it would if spaces split it.
				length := float64(len(notation.ParseList(field)))
				numberCount += length
				fieldCount += max(length-1, 0)
			case isNumeric(field):
				numberCount++
			}
			fieldCount++
		}
		if isUnbalanced {
			unbalancedRowCount++
		}
	}
	if d.Delimiter == ' ' && numberCount == 0 {
		return 0 // more likely the words of a single column
	}
	return (float64(regularCount)-unbalancedRowCount/2)/float64(len(rows)) + numberCount/max(fieldCount, 1)
}

func isNumeric(field []byte) bool {
	if _, ok := notation.ParseFloat(field); ok {
		return true
	}
	if last := field[len(field)-1]; last == ',' || last == ';' || field[0] == '\'' {
		return false
	}
	_, ok := notation.ParseFormattedNumber(string(field), '.')
	return ok || notation.ParseList(field) != nil
}

// detectDecimalSeparator returns the file's decimal separator, or 0 if text does not determine it.
func (d *Dialect) detectDecimalSeparator(text []byte, decimal config.Decimal) byte {
	switch {
	case decimal == config.DecimalComma:
		return ','
	case decimal == config.DecimalPoint:
		return '.'
	case d.Delimiter != ',' && bytes.IndexByte(text, ',') < 0:
		return 0
	}
	var votes notation.SeparatorVotes
	hasAmbiguousComma := false
	for _, row := range d.splitSample(text) {
		for _, field := range row[:min(len(row), maxScoredFields)] {
			ambiguousBefore := votes.Ambiguous
			votes.Add(string(field))
			hasAmbiguousComma = hasAmbiguousComma || votes.Ambiguous > ambiguousBefore && bytes.IndexByte(field, ',') >= 0
		}
	}
	switch {
	case votes.Separator() != 0:
		return votes.Separator()
	case d.Delimiter == ',':
		return '.'
	case d.Delimiter == ';' && hasAmbiguousComma:
		return ','
	}
	return 0
}

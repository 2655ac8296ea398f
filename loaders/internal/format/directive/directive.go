// Package directive holds what ARFF and .ts share: a header of @ directives, and series.
package directive

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Detect reports whether the first line that is not a comment has the directive first, or one of
// the first lines has the directive required. If there are only comments, extension decides.
func Detect(request *format.Request, first, required, extension string) bool {
	if request.Text == nil {
		return false
	}
	lines := slices.DeleteFunc(source.SplitLines(request.Text, nil, source.PreviewLineCount), source.IsComment)
	if len(lines) == 0 {
		return request.File.Ext() == extension
	}
	// A word vector may start with a keyword, but unlike a directive it ends in a number.
	hasKeyword := func(line source.Line, keyword string) bool {
		text := bytes.TrimSpace(line.Text)
		if len(text) < len(keyword) || !strings.EqualFold(string(text[:len(keyword)]), keyword) {
			return false
		}
		_, endsInNumber := notation.ParseFloat(text[bytes.LastIndexAny(text, " \t")+1:])
		return !endsInNumber && (len(text) == len(keyword) || text[len(keyword)] <= ' ')
	}
	return hasKeyword(lines[0], first) || slices.ContainsFunc(lines, func(line source.Line) bool { return hasKeyword(line, required) })
}

// ReadHeader passes the lower-case keyword and the arguments of each directive before @data to visit.
func ReadHeader(lines *source.Lines, visit func(keyword string, arguments []byte) error) error {
	hasData := false
	err := lines.VisitUntil(func(line source.Line) (bool, error) {
		token, arguments := notation.CutToken(line.Text)
		keyword, _, _ := strings.Cut(strings.ToLower(string(token)), "%")
		hasData = keyword == "@data"
		if hasData || !strings.HasPrefix(keyword, "@") {
			return hasData, nil
		}
		if err := visit(keyword, bytes.TrimSpace(arguments)); err != nil {
			return true, message.AtLine(line.Number, "%w", err)
		}
		return false, nil
	})
	if err == nil && !hasData {
		return errors.New("there is no @data line")
	}
	return err
}

// AddSeries appends a series to record. Each of channels is a comma-separated list of values.
func AddSeries(record *frame.Record, channels [][]byte) error {
	stepCount := bytes.Count(channels[0], []byte(",")) + 1
	for _, channel := range channels {
		if count := bytes.Count(channel, []byte(",")) + 1; count != stepCount {
			return fmt.Errorf("one channel has %d steps and another %d", stepCount, count)
		}
	}
	values := make([]float64, stepCount*len(channels))
	for index, channel := range channels {
		for token := range bytes.SplitSeq(channel, []byte(",")) {
			var err error
			if values[index], err = ParseSeriesValue(token); err != nil {
				return err
			}
			index += len(channels)
		}
	}
	record.AddVector(frame.Vector{Float64: values, ChannelCount: len(channels)})
	return nil
}

// ParseSeriesValue parses a finite number, or a missing value as NaN.
func ParseSeriesValue(token []byte) (float64, error) {
	token = bytes.TrimSpace(token)
	if value, ok := notation.ParseFloat(token); ok && !math.IsInf(value, 0) {
		return value, nil
	} else if notation.IsMissing(string(token)) {
		return math.NaN(), nil
	}
	return 0, fmt.Errorf("%s is not a finite number", message.Quote(token))
}

// TimestampWarning is the diagnostic for a file that has a timestamp for each step.
const TimestampWarning = "the timestamps are ignored, so the steps of each series are read as evenly spaced in time"

// DeclareSeries declares column j of table as series. It checks that all have the same number of
// channels, and with isEqualLength the same number of steps.
func DeclareSeries(table *frame.Table, j int, isEqualLength bool) error {
	column := table.Columns[j]
	first := column.Vector(0)
	for row := range column.Cells {
		series := column.Vector(row)
		if series.ChannelCount != first.ChannelCount {
			return fmt.Errorf("%s: the series has %d channels where the first has %d", table.Locate(row), series.ChannelCount, first.ChannelCount)
		}
		if isEqualLength && series.Len() != first.Len() {
			return fmt.Errorf("%s: the series has %d steps where the first has %d, and @equalLength is true",
				table.Locate(row), series.Len()/series.ChannelCount, first.Len()/series.ChannelCount)
		}
	}
	column.Declared = frame.Declaration{Type: dataset.TypeVector, ChannelCount: first.ChannelCount}
	return nil
}

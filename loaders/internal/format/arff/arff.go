// Package arff reads Weka's ARFF format, with dense or sparse rows. A relational attribute is a series.
package arff

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/directive"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/source"
)

// Format reads ARFF files.
var Format = format.Format{
	Name:       "ARFF",
	Extensions: []string{".arff"},
	Detect: func(_ context.Context, request *format.Request) bool {
		return directive.Detect(request, "@relation", "@attribute", ".arff")
	},
	Read: format.ReadLines(read),
}

func read(ctx context.Context, request *format.Request, lines *source.Lines) (*format.Content, error) {
	h := &header{}
	if err := directive.ReadHeader(lines, h.parseDirective); err != nil {
		return nil, err
	}
	if len(h.attributes) == 0 {
		return nil, errors.New("there is no @attribute line")
	}
	for j, a := range h.attributes {
		// By Weka's convention the class is the last attribute.
		isClass := j == len(h.attributes)-1 && a.columnType == dataset.TypeCategorical
		h.columns = append(h.columns, &frame.Column{Name: a.name, Declared: frame.Declaration{Type: a.columnType, IsDefaultLabel: isClass}})
	}
	isSparse, err := h.startsWithSparseRow(lines)
	if err != nil {
		return nil, err
	}
	builder, parseLine := request.NewBuilder(), h.parseLine
	builder.Columns = h.columns
	if layout := newVectorLayout(h, request); isSparse && layout != nil {
		builder.Columns, parseLine = layout.listColumns(), layout.parseLine
	}
	if err := builder.AddAllLines(ctx, lines, h.isComment, parseLine); err != nil {
		return nil, err
	}
	content, err := format.NewTableContent(builder)
	if j := slices.IndexFunc(h.attributes, attribute.isRelational); j >= 0 && err == nil {
		err = directive.DeclareSeries(content.Table, j, false)
	}
	if slices.ContainsFunc(h.nested, attribute.isDate) {
		content.Warnf(directive.TimestampWarning)
	}
	return content, err
}

// isComment reports whether line starts with %. Other comment markers count only where they cannot
// start a value, which is when the first attribute is numeric.
func (h *header) isComment(line source.Line) bool {
	return bytes.HasPrefix(bytes.TrimSpace(line.Text), []byte("%")) || h.attributes[0].columnType == "" && source.IsComment(line)
}

// trimLine removes the comment and the surrounding white space from a data line.
func (h *header) trimLine(text []byte) []byte {
	if start := indexUnquoted(text, '%'); start >= 0 && !h.hasUnquotedPercent {
		text = text[:start]
	}
	return bytes.TrimSpace(text)
}

func (h *header) parseLine(_ int, text []byte, record *frame.Record) error {
	values, err := h.splitRow(h.trimLine(text))
	if err != nil {
		return err
	}
	for j, value := range values {
		if a := &h.attributes[j]; !a.isRelational() {
			a.addValue(record, value)
		} else if err := h.addSeries(record, value); err != nil {
			return err
		}
	}
	return nil
}

// addValue appends a value of a, which must not be relational, to record.
func (a attribute) addValue(record *frame.Record, value []byte) {
	switch {
	case a.columnType == "":
		record.AddUntyped(value, '.')
	case a.isDate():
		addDate(record, value, a.dateLayout)
	default:
		record.AddText(value)
	}
}

// addDate appends value as Unix seconds, or as text if it does not fit layout.
func addDate(record *frame.Record, value []byte, layout string) {
	const millisecondsPerSecond = 1e3
	if date, err := time.Parse(layout, string(value)); err == nil {
		record.AddNumber(float64(date.UnixMilli()) / millisecondsPerSecond)
	} else {
		record.AddText(value)
	}
}

// addSeries appends the nested rows of a relational value. Each is a channel, as in the UEA
// archive, unless the rows have a date: then each is a step, with a channel for each number.
func (h *header) addSeries(record *frame.Record, value []byte) error {
	rows := bytes.Split(bytes.TrimSuffix(value, []byte(`\n`)), []byte(`\n`))
	if !slices.ContainsFunc(h.nested, attribute.isDate) {
		return directive.AddSeries(record, rows)
	}
	var values []float64
	for _, row := range rows {
		fields, err := splitDenseRow(row, len(h.nested))
		if err != nil {
			return err
		}
		for j, field := range fields {
			if h.nested[j].isDate() {
				continue
			}
			number, err := directive.ParseSeriesValue(field)
			if err != nil {
				return err
			}
			values = append(values, number)
		}
	}
	if len(values) == 0 {
		return errors.New("the relational attribute has only dates")
	}
	record.AddVector(frame.Vector{Float64: values, ChannelCount: len(values) / len(rows)})
	return nil
}

// splitRow returns a value for each attribute.
func (h *header) splitRow(text []byte) ([][]byte, error) {
	if !bytes.HasPrefix(text, []byte("{")) {
		return splitDenseRow(text, len(h.attributes))
	}
	values := make([][]byte, len(h.attributes))
	for j := range values {
		values[j] = h.attributes[j].sparseDefault
	}
	return values, h.visitSparseValues(text, func(attributeIndex int, value []byte) error {
		values[attributeIndex] = value
		return nil
	})
}

func splitDenseRow(text []byte, expectedCount int) ([][]byte, error) {
	delimiter := byte(',')
	if expectedCount > 1 && indexUnquoted(text, ',') < 0 {
		delimiter = ' '
	}
	values, actualCount := make([][]byte, 0, expectedCount), 0
	for hasMore := true; hasMore; {
		var value []byte
		value, text, hasMore = cutValue(text, delimiter)
		if len(values) < expectedCount {
			values = append(values, value)
		} else if len(value) == 0 || value[0] == '{' {
			continue // a row may end in a comma, or in an instance weight between braces
		}
		actualCount++
	}
	if actualCount != expectedCount {
		return nil, message.FieldCountError(actualCount, expectedCount)
	}
	return values, nil
}

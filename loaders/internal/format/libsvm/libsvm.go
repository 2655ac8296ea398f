// Package libsvm reads the LIBSVM and SVMlight format: a label and index:value pairs on each line.
package libsvm

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Format reads a label column and a sparse vector column, whose indices are those of the file.
// A query id, as in ranking data, is the group.
var Format = format.Format{Name: "LIBSVM", Extensions: []string{".libsvm", ".svm", ".svmlight"}, Detect: detect, Read: format.ReadLines(read)}

var linePattern = notation.LazyRegexp(`(?i)^(?:\s*[-+.,\w]+)?(?:\s+qid:\d+)?(?:\s+\d+:[-+]?(?:[-+.\de]+|nan|inf(?:inity)?))+\s*(?:#.*)?$`)

// detect reports whether most of the first lines with several fields match linePattern.
func detect(ctx context.Context, request *format.Request) bool {
	const maxLines, maxPrefixBytes = 20, 200
	lines := request.PreviewBody(ctx)
	matchCount, otherCount := 0, 0
	for _, line := range lines[:min(len(lines), maxLines)] {
		prefix := line.Text
		if len(prefix) > maxPrefixBytes {
			prefix = prefix[:max(0, bytes.LastIndexAny(prefix[:maxPrefixBytes], " \t"))]
		}
		if bytes.IndexByte(prefix, ':') >= 0 && linePattern().Match(prefix) && !notation.IsDatetime(string(prefix)) {
			matchCount++
		} else if !source.IsComment(line) && bytes.ContainsAny(bytes.TrimSpace(line.Text), " \t,;") {
			otherCount++
		}
	}
	return matchCount > otherCount
}

func read(ctx context.Context, request *format.Request, lines *source.Lines) (*format.Content, error) {
	builder := request.NewBuilder("", "", "qid")
	builder.Columns[0].Declared.Role = dataset.RoleLabel
	builder.Columns[1].Declared = frame.Declaration{Type: dataset.TypeVector, IsSparse: true}
	builder.Columns[2].Declared.Role = dataset.RoleGroup
	if err := builder.AddAllLines(ctx, lines, source.IsComment, parseLine); err != nil {
		return nil, err
	}
	content, err := format.NewTableContent(builder)
	if err != nil {
		return nil, err
	}
	labels, queryIDs := builder.Columns[0], builder.Columns[2]
	if !slices.ContainsFunc(queryIDs.Cells, func(cell frame.Cell) bool { return cell != frame.MissingCell }) {
		builder.Columns = builder.Columns[:2]
	}
	if slices.ContainsFunc(labels.Dictionary, func(label string) bool { return strings.Contains(label, ",") }) {
		labels.Declared = frame.Declaration{Type: dataset.TypeCategorical, Role: dataset.RoleIgnored}
		content.Warnf("the file is multilabel, so it is read without labels; --label 0 makes each combination a class")
	}
	return content, nil
}

func parseLine(_ int, line []byte, record *frame.Record) error {
	line, _, _ = bytes.Cut(line, []byte("#"))
	label, text := notation.CutToken(line)
	if bytes.IndexByte(label, ':') >= 0 {
		// A multilabel row without a label starts with a space.
		if bytes.HasPrefix(line, label) {
			return fmt.Errorf("it starts with %s and not a label", message.Quote(label))
		}
		label, text = nil, line
	}
	record.AddUntyped(label, '.')
	var queryID []byte
	pairCount := bytes.Count(text, []byte(":"))
	vector := frame.Vector{Float64: make([]float64, 0, pairCount), Indices: make([]int32, 0, pairCount)}
	for pair, rest := notation.CutToken(text); len(pair) > 0; pair, rest = notation.CutToken(rest) {
		indexText, valueText, _ := bytes.Cut(pair, []byte(":"))
		if string(indexText) == "qid" {
			queryID = valueText
			continue
		}
		index, isIndex := notation.ParseNonNegativeInt(indexText)
		value, isNumber := notation.ParseFloat(valueText)
		if !isIndex || !isNumber {
			return fmt.Errorf("%s is not index:value", message.Quote(pair))
		}
		if index >= source.MaxColumns {
			return fmt.Errorf("index %d is over the limit of %d", index, source.MaxColumns)
		}
		vector.Indices = append(vector.Indices, int32(index))
		vector.Float64 = append(vector.Float64, value)
	}
	record.AddVector(vector)
	record.AddUntyped(queryID, '.')
	return nil
}

// Package wordvec reads word vectors: the text formats of GloVe, word2vec and fastText, and
// word2vec's binary format.
package wordvec

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Format reads lines of a word and its numbers, with an optional header of two counts.
var Format = format.Format{Name: "word vectors", Extensions: []string{".vec"}, Detect: detectText, Read: format.ReadLines(readText)}

// parseCounts parses word2vec's header line.
func parseCounts(line []byte) (wordCount, width int, ok bool) {
	first, rest := notation.CutToken(line)
	second, rest := notation.CutToken(rest)
	wordCount, isWordCount := notation.ParseNonNegativeInt(first)
	width, isWidth := notation.ParseNonNegativeInt(second)
	return wordCount, width, isWordCount && isWidth && width > 0 && width <= source.MaxColumns && len(bytes.TrimSpace(rest)) == 0
}

// measureLine returns the first token of line, and the count of the numbers after it. width is 0
// if any of those tokens is not a number.
func measureLine(line []byte) (word []byte, width int) {
	word, rest := notation.CutToken(line)
	for token, rest := notation.CutToken(rest); len(token) > 0; token, rest = notation.CutToken(rest) {
		if !isNumber(token) {
			return word, 0
		}
		width++
	}
	return word, width
}

func isNumber(token []byte) bool {
	_, ok := notation.ParseFloat(token)
	return ok
}

// detectText accepts a header that matches the next line, or else lines that each have a distinct
// word and equally many fractions, separated by single spaces. An option for tables disables it.
func detectText(ctx context.Context, request *format.Request) bool {
	const minWidth = 3
	lines := request.PreviewBody(ctx)
	if len(lines) < 2 || request.Options.Header != "" || request.Options.RequestedColumn() != "" {
		return false
	}
	if _, declaredWidth, ok := parseCounts(lines[0].Text); ok && declaredWidth > 1 {
		word, width := measureLine(lines[1].Text)
		return width == declaredWidth && (width >= minWidth || !isNumber(word))
	}
	_, firstWidth := measureLine(lines[0].Text)
	if firstWidth < minWidth || bytes.Count(lines[0].Text, []byte(".")) < firstWidth {
		return false
	}
	isSeen := map[string]bool{}
	numericCount, irregularCount := 0, 0
	for _, line := range lines {
		word, width := measureLine(line.Text)
		if isNumber(word) {
			numericCount++
		}
		if width != firstWidth || isSeen[string(word)] || bytes.IndexByte(line.Text, '\t') >= 0 || bytes.Contains(line.Text, []byte("  ")) {
			irregularCount++
		}
		isSeen[string(word)] = true
	}
	return 2*numericCount < len(lines) && 20*irregularCount <= len(lines)
}

func newBuilder(request *format.Request) *frame.Builder {
	builder := request.NewBuilder("", "vector")
	builder.Columns[0].Declared = frame.Declaration{Type: dataset.TypeText, Role: dataset.RoleID}
	builder.Columns[1].Declared.Type = dataset.TypeVector
	return builder
}

func readText(ctx context.Context, request *format.Request, lines *source.Lines) (*format.Content, error) {
	batch, err := lines.ReadBatch()
	if len(batch) == 0 {
		return nil, cmp.Or(err, frame.ErrNoRows)
	}
	wordCount, width, hasHeader := parseCounts(batch[0].Text)
	if hasHeader {
		batch = batch[1:]
	} else {
		_, width = measureLine(batch[0].Text)
	}
	lines.Unread(batch)
	builder := newBuilder(request)
	parse := func(_ int, text []byte, record *frame.Record) error { return parseLine(text, width, record) }
	if err := builder.AddAllLines(ctx, lines, nil, parse); err != nil {
		return nil, err
	}
	if hasHeader && builder.TotalCount < wordCount {
		return nil, newTruncatedError(wordCount, builder.TotalCount)
	}
	return format.NewTableContent(builder)
}

func newTruncatedError(declaredCount, actualCount int) error {
	return fmt.Errorf("the file is truncated: its header declares %d words and %d are complete", declaredCount, actualCount)
}

// parseLine parses from the right, because some GloVe words contain spaces.
func parseLine(text []byte, width int, record *frame.Record) error {
	const widthError = "the vector has %d values where the others have %d"
	text = bytes.TrimRight(text, " \t")
	values := make([]float32, min(width, len(text)))
	for k := range width {
		separator := bytes.LastIndexAny(text, " \t")
		value, ok := notation.ParseFloat(text[separator+1:])
		if separator < 0 || !ok {
			return fmt.Errorf(widthError, k, width)
		}
		values[len(values)-1-k] = float32(value)
		text = bytes.TrimRight(text[:separator], " \t")
	}
	if _, extraCount := measureLine(text); extraCount > 0 && bytes.IndexByte(text, '.') >= 0 {
		return fmt.Errorf(widthError, width+extraCount, width)
	}
	record.AddText(text)
	record.AddVector(frame.Vector{Float32: values})
	return nil
}

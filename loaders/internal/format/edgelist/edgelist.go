// Package edgelist reads text files and tables that have an edge in each row.
package edgelist

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"unicode"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/format/delimited"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

var extensions = []string{".edgelist", ".edges", ".el", ".ncol"}

// Format produces Content.Graph, or format.ErrMismatch if the rows read better as a table. It
// directly precedes delimited.Format in the list of formats.
var Format = format.Format{
	Name:       "edge list",
	Extensions: extensions,
	Detect: func(ctx context.Context, request *format.Request) bool {
		return newTextReader(ctx, request).IsCandidate
	},
	Describe: describe,
	Read:     read,
}

// textReader is a reader for lines of text.
type textReader struct {
	reader
	firstLineNumber int
}

// konectHeaderPattern matches the first line of a KONECT file: its type, and the type of its weights.
var konectHeaderPattern = notation.LazyRegexp(`^%\s*(sym|asym|bip)\s+\w+\s*$`)

// newTextReader detects the delimiter and the layout from the first lines.
func newTextReader(ctx context.Context, request *format.Request) *textReader {
	const maxLineBytes = 4 << 10
	r := &textReader{rules: request.Rules, options: request.Options}
	preview := graph.EdgePreview{FileName: request.File.Name}
	var lines []source.Line
	for _, line := range request.PreviewLines(ctx) {
		if !isComment(line.Text) && !isBlank(line.Text) {
			lines = append(lines, line)
		} else if len(lines) == 0 {
			preview.Comments = append(preview.Comments, string(line.Text))
		}
	}
	typicalIndex := len(lines) * 3 / 4 // neither a title nor a footer
	if len(lines) == 0 || len(lines[typicalIndex].Text) > maxLineBytes {
		return r
	}
	r.delimiter = detectDelimiter(lines[typicalIndex].Text)
	if len(preview.Comments) > 0 {
		if match := konectHeaderPattern().FindStringSubmatch(preview.Comments[0]); match != nil {
			preview.KONECTType, r.delimiter, r.isBipartite = match[1], ' ', match[1] == "bip"
		}
	}
	preview.RowCount = len(lines)
	preview.SplitRow = func(fields [][]byte, i int) [][]byte { return r.splitLine(fields, lines[i].Text) }
	r.EdgeLayout = request.Rules.InferEdgeLayout(preview, request.Options)
	if r.DataStart > 0 {
		r.firstLineNumber = lines[r.DataStart-1].Number + 1
	}
	return r
}

func detectDelimiter(line []byte) byte {
	line, _, _ = bytes.Cut(bytes.TrimSpace(line), []byte("{"))
	for _, delimiter := range []byte("\t;,") {
		if bytes.IndexByte(line, delimiter) >= 0 {
			return delimiter
		}
	}
	return ' '
}

func isComment(line []byte) bool { return line[0] == '#' || line[0] == '%' }

// isBlank reports whether line has only delimiters, like an empty row of a spreadsheet.
func isBlank(line []byte) bool { return line[0]-'0' > 9 && len(bytes.Trim(line, ",;\t ")) == 0 }

// isSkipped reports whether line holds no edge. Below a header, "#tag" can be the id of a node.
func (r *textReader) isSkipped(line source.Line) bool {
	text := line.Text
	if line.Number >= r.firstLineNumber && isComment(text) && r.Header != nil && r.delimiter != ' ' {
		return len(text) < 2 || !unicode.IsLetter(rune(text[1])) || len(r.splitLine(nil, text)) != len(r.Header)
	}
	return line.Number < r.firstLineNumber || isComment(text) || isBlank(text)
}

// splitLine appends the fields of line to fields. NetworkX's {'weight': 3} is one field.
func (r *textReader) splitLine(fields [][]byte, line []byte) [][]byte {
	line = bytes.TrimRight(line, " \t")
	if bytes.HasSuffix(line, []byte("}")) {
		if start := bytes.IndexByte(line, '{'); start > 0 {
			return append(delimited.SplitFields(fields, line[:start-1], r.delimiter), line[start:])
		}
	}
	return trimEmptyFields(delimited.SplitFields(fields, line, r.delimiter))
}

// trimEmptyFields removes the trailing empty fields of a row, apart from the first two.
func trimEmptyFields(fields [][]byte) [][]byte {
	for len(fields) > 2 && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	r := newTextReader(ctx, request)
	if err := r.selectWeightColumn(); err != nil {
		return nil, err
	}
	hasPlainColumns := !r.isBipartite && r.SourceColumn == 0 && r.TargetColumn == 1 && (r.FieldCount == 2 && r.weightColumn < 0 || r.FieldCount == 3 && r.weightColumn == 2)
	var fields [][]byte
	err := request.File.VisitLines(ctx, func(line source.Line) error {
		if r.isSkipped(line) {
			return nil
		}
		sourceID, targetID, weight, ok := graph.ParseNumericEdge(line.Text, r.delimiter, r.FieldCount)
		if ok && hasPlainColumns {
			return r.builder.AddEdge(r.builder.InternNumberedNode(sourceID), r.builder.InternNumberedNode(targetID), weight)
		}
		fields = r.splitLine(fields[:0], line.Text)
		return r.addRow(fields)
	})
	switch {
	case err == nil:
		return r.finish(ctx)
	case !r.IsCertain && ctx.Err() == nil:
		return nil, format.ErrMismatch
	}
	return nil, err
}

// describe lists a file as a graph if its start proves that, or if it is short and reads as one.
func describe(ctx context.Context, request *format.Request) (format.Description, error) {
	extension := request.File.Ext()
	isGraph := extension == "" || slices.Contains(extensions, extension) || slices.Contains(delimited.Format.Extensions, extension)
	if isGraph && !newTextReader(ctx, request).IsCertain {
		err := format.ErrMismatch
		if request.File.IsFullyBuffered() {
			_, err = read(ctx, request)
		}
		isGraph = !errors.Is(err, format.ErrMismatch)
	}
	if !isGraph {
		return delimited.Format.Describe(ctx, request)
	}
	return format.Description{Kind: dataset.Graphs}, nil
}

// Package json reads tables from JSON documents and from JSON Lines.
package json

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Format reads a file that is one JSON value, in any orientation that pandas writes.
var Format = format.Format{Name: "JSON", Extensions: []string{".json"}, Detect: detectDocument, Describe: describe, Read: readDocument}

// LinesFormat reads a JSON value from each line.
var LinesFormat = format.Format{
	Name: "JSON Lines", Extensions: []string{".jsonl", ".ndjson"}, Detect: detectLines, Describe: describe, Read: format.ReadLines(readLines),
}

// isSingleLineDocument reports whether a .json file starts with a line that may exceed the line limit.
func isSingleLineDocument(request *format.Request) bool {
	return request.File.Ext() == ".json" && bytes.IndexAny(request.Text, "[{") == 0 && !bytes.ContainsAny(request.Text, "\r\n")
}

// detectDocument reports whether the first line starts an object or a list, unlike "[mm];[kg]".
func detectDocument(ctx context.Context, request *format.Request) bool {
	const maxPrefixBytes = 64
	// A Markdown code fence is detected so that it is reported as invalid JSON, and not as a table.
	if isSingleLineDocument(request) || bytes.HasPrefix(request.Text, []byte("```json")) {
		return true
	}
	lines := request.PreviewBody(ctx)
	if len(lines) == 0 {
		return false
	}
	text := bytes.TrimSpace(lines[0].Text)
	line := string(text[:min(len(text), maxPrefixBytes)])
	rest := strings.TrimLeft(line, "{[ \t")
	brackets := line[:len(line)-len(rest)]
	return brackets != "" && (rest == "" || brackets[0] == '{' || strings.Count(brackets, "[") > 1 || strings.ContainsAny(rest[:1], `"]}`) ||
		strings.HasSuffix(line, "]") && strings.ContainsAny(rest[:1], "-0123456789"))
}

// detectLines reports whether the first line is a complete object or list, and more lines follow.
func detectLines(ctx context.Context, request *format.Request) bool {
	if isSingleLineDocument(request) {
		return false
	}
	lines := request.PreviewBody(ctx)
	if len(lines) < 2 || bytes.IndexAny(bytes.TrimSpace(lines[0].Text), "[{") != 0 {
		return false
	}
	_, _, err := parseValue(lines[0].Text)
	return err == nil
}

// numericRowPattern distinguishes rows of numbers from a configuration file.
var numericRowPattern = notation.LazyRegexp(`[\]}]\s*[,\n]\s*[\[{][^\]}]*[:,]\s*-?\d|\[\s*(?:-?[\d.]+\s*,\s*){8}|"0":\s*-?[\d.]+,\s*"1":`)

func describe(_ context.Context, request *format.Request) (format.Description, error) {
	const maxPrefixBytes = 16 << 10
	return format.Description{IsNotData: !numericRowPattern().Match(request.Text[:min(len(request.Text), maxPrefixBytes)])}, nil
}

func readLines(ctx context.Context, request *format.Request, lines *source.Lines) (*format.Content, error) {
	preview := slices.DeleteFunc(slices.Clone(request.PreviewBody(ctx)), source.IsComment)
	var firstRows []value
	for _, line := range preview[:min(len(preview), 2)] {
		row, _, _ := parseValue(line.Text) // an error is reported below, with its line number
		firstRows = append(firstRows, row)
	}
	schema, err := newRowSchema(firstRows)
	if err != nil {
		return nil, err
	}
	isSkipped := func(line source.Line) bool {
		return source.IsComment(line) || schema.hasHeader && line.Number == preview[0].Number
	}
	builder := request.NewBuilder(schema.names...)
	request.EnableBatches(builder)
	builder.Preallocate(int(request.File.Size) * bytes.Count(request.Text, []byte("\n")) / len(request.Text))
	err = builder.AddAllLines(ctx, lines, isSkipped, func(_ int, text []byte, record *frame.Record) error {
		if schema.names == nil && parseFlatObject(text, record) {
			return nil
		}
		row, _, err := parseValue(text)
		if err != nil {
			return err
		}
		return schema.parseRow(row, record)
	})
	if err != nil {
		return nil, err
	}
	return finishTable(builder)
}

func readDocument(ctx context.Context, request *format.Request) (*format.Content, error) {
	const bytesPerValue = 32
	text, err := request.File.ReadAllText(ctx)
	if err != nil {
		return nil, err
	}
	if source.CheckMemory(float64(bytesPerValue*bytes.Count(text, []byte(",")))) != nil {
		return nil, errors.New("the JSON does not fit in the memory available; save it as JSON Lines and use --max-rows")
	}
	root, errorLine, err := parseValue(text)
	if err != nil {
		return nil, message.AtLine(errorLine, "%w", err)
	}
	rows, err := findRows(root, request)
	if err != nil {
		return nil, err
	}
	builder := request.NewBuilder(rows.names...)
	if err := builder.AddRecords(ctx, rows.count, nil, func(_, i int, record *frame.Record) error { return rows.parse(i, record) }); err != nil {
		return nil, err
	}
	content, err := finishTable(builder)
	if err != nil {
		return nil, err
	}
	if rows.hasKeyColumn {
		content.Table.Columns[0].Declared.Role = dataset.RoleID
	}
	content.Log, content.UsesArray, content.UsesLayout = rows.Log, rows.usesArray, rows.usesLayout
	return content, nil
}

func finishTable(builder *frame.Builder) (*format.Content, error) {
	if len(builder.Columns) == 0 && builder.TotalCount > 0 {
		return nil, errNoTable
	}
	return format.NewTableContent(builder)
}

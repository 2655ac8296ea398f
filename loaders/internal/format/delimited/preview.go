package delimited

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// Preview is the dialect and the layout of a text table, detected from its first lines.
type Preview struct {
	Layout frame.Layout

	request *format.Request
	text    []byte
	dialect Dialect
	// decimalSeparator is 0 if the first lines do not determine it.
	decimalSeparator byte
	records          []frame.Record
	// headerLine is the text of a header with names, so that repeats of it can be skipped.
	headerLine []byte
	// dataHasCommentPrefix says that a data row may start like a comment, such as "#12".
	dataHasCommentPrefix bool
	meanLineBytes        float64
	// declarations has an entry for each column of a file in Orange's format.
	declarations []frame.Declaration
}

// ReadPreview detects the delimiter, the decimal separator and the header.
func ReadPreview(ctx context.Context, request *format.Request) (*Preview, error) {
	text, err := request.File.ReadPreview(ctx)
	if err != nil {
		return nil, err
	}
	p := &Preview{request: request, text: text, dialect: detectDialect(text, request.Options.Decimal)}
	p.decimalSeparator = p.dialect.detectDecimalSeparator(text, request.Options.Decimal)
	p.dialect.decimalSeparator = cmp.Or(p.decimalSeparator, '.')

	lines := source.SplitLines(text, p.dialect.isQuoteOpen, source.PreviewLineCount)
	if err := p.dialect.checkFieldCounts(lines); err != nil {
		return nil, err
	}
	lines = slices.DeleteFunc(lines, func(line source.Line) bool { return p.isBlank(line.Text) })
	laterLines := lines[len(lines)/2:]
	for _, line := range laterLines {
		p.meanLineBytes += float64(len(line.Text)+1) / float64(len(laterLines))
	}
	p.parseSampleLines(lines)
	if len(p.records) < 2 || !p.Layout.IsNumeric[0] {
		p.dataHasCommentPrefix = true
		p.parseSampleLines(lines)
	}
	switch {
	case len(p.records) > 0:
		p.resolveHeaderLine(lines)
		p.readOrangeHeader()
		p.dialect.literalColumns = p.Layout.LiteralColumns
		return p, nil
	case p.dialect.isQuoteOpen(text, false):
		return nil, message.AtLine(source.LineNumberAt(text, bytes.IndexByte(text, '"')), "a quote opens and never closes")
	}
	return nil, errors.New("the file has no rows")
}

func (p *Preview) parseSampleLines(lines []source.Line) {
	p.records = nil
	for _, line := range lines {
		if !p.isComment(line.Text) {
			p.records = append(p.records, p.parseRecord(line))
		}
	}
	p.Layout = p.request.Rules.InferLayout(p.records, p.request.Options)
}

func (p *Preview) parseRecord(line source.Line) frame.Record {
	record := frame.Record{Position: line.Number}
	p.dialect.parseLine(line.Text, &record)
	return record
}

// resolveHeaderLine handles the headers that the dialect alone does not parse: one in a comment
// directly above the data, as NumPy writes it, and one whose names contain single spaces.
func (p *Preview) resolveHeaderLine(lines []source.Line) {
	headerOption, width, headerIndex := p.request.Options.Header, p.Layout.Width, p.Layout.HeaderIndex
	position := p.records[max(headerIndex, 0)].Position
	lineIndex := slices.IndexFunc(lines, func(line source.Line) bool { return line.Number == position })
	switch {
	case headerIndex < 0 && (lineIndex == 0 || p.Layout.DataStart > 0 || headerOption == config.HeaderNo):
		return
	case headerIndex < 0:
		comment := lines[lineIndex-1]
		comment.Text = comment.Text[notation.CommentPrefixLength(comment.Text):]
		header := p.parseRecord(comment)
		if len(header.Cells) != width || header.TextCount() != width {
			return
		}
		p.records = slices.Insert(p.records, 0, header)
	case p.dialect.Delimiter == ' ' && len(p.records[headerIndex].Cells) > width:
		p.records[headerIndex] = splitAtWideGaps(lines[lineIndex], p.dialect.decimalSeparator)
		if count := len(p.records[headerIndex].Cells); count > width || count < max(2, width-1) {
			p.records[headerIndex] = frame.Record{Position: position}
			p.records[headerIndex].AddText(lines[lineIndex].Text) // a title
		}
		p.headerLine = lines[lineIndex].Text
	default:
		if p.records[headerIndex].TextCount() > 0 {
			p.headerLine = lines[lineIndex].Text
		}
		return
	}
	p.Layout = p.request.Rules.InferLayout(p.records, p.request.Options)
}

// splitAtWideGaps splits line at tabs and at runs of two or more spaces.
func splitAtWideGaps(line source.Line, decimalSeparator byte) frame.Record {
	record := frame.Record{Position: line.Number}
	for name := range bytes.SplitSeq(bytes.ReplaceAll(line.Text, []byte("\t"), []byte("  ")), []byte("  ")) {
		if len(bytes.TrimSpace(name)) > 0 {
			record.AddUntyped(name, decimalSeparator)
		}
	}
	return record
}

func (p *Preview) isBlank(line []byte) bool {
	return !slices.ContainsFunc(line, func(c byte) bool { return c > ' ' && c != p.dialect.Delimiter && c != '"' })
}

func (p *Preview) isComment(line []byte) bool {
	prefixLength := notation.CommentPrefixLength(line)
	if prefixLength == 0 || !p.dataHasCommentPrefix || len(line) == prefixLength || line[prefixLength] == ' ' && p.dialect.Delimiter == ' ' {
		return prefixLength > 0
	}
	fieldCount := p.dialect.countFields(line)
	return fieldCount < 2 || len(p.records) > 1 && fieldCount != p.Layout.Width
}

// isSkipped reports whether line is above the data, blank, a comment or a repeat of the header.
func (p *Preview) isSkipped(line source.Line) bool {
	text := bytes.TrimPrefix(line.Text, []byte("\uFEFF"))
	isAboveData := p.Layout.DataStart > 0 && line.Number <= p.records[p.Layout.DataStart-1].Position
	return isAboveData || p.isBlank(text) || p.isComment(text) || bytes.Equal(text, p.headerLine)
}

// EstimateRowCount extrapolates the row count from the file size. It is 0 for a compressed file.
func (p *Preview) EstimateRowCount() int {
	return int(float64(max(0, p.request.File.Size))/p.meanLineBytes + 0.5)
}

func (p *Preview) formatName() string {
	switch p.dialect.Delimiter {
	case '\t':
		return "TSV"
	case ' ', '\n':
		return "text table"
	}
	return "CSV"
}

// Package delimited reads CSV, TSV and whitespace-aligned text tables.
package delimited

import (
	"bytes"
	"context"
	"math"
	"slices"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/source"
)

var extensions = []string{".csv", ".tsv", ".tab", ".data", ".dat", ".ssv", ".mat", ".txt", ".adj"}

// Format accepts any text, so it comes last in the list of formats.
var Format = format.Format{
	Name:       "text table",
	Extensions: extensions,
	Detect:     func(_ context.Context, request *format.Request) bool { return request.Text != nil },
	Describe:   describe,
	Read:       read,
}

func read(ctx context.Context, request *format.Request) (*format.Content, error) {
	preview, err := ReadPreview(ctx, request)
	if err != nil {
		return nil, err
	}
	lines, err := request.File.Lines(ctx)
	if err != nil {
		return nil, err
	}
	defer source.Close(lines)
	lines.IsQuoteOpen = preview.dialect.isQuoteOpen
	builder := format.NewGridBuilder(request, &preview.Layout, preview.records)
	builder.DecimalSeparator, builder.PositionUnit = preview.decimalSeparator, "line"
	request.EnableBatches(builder.Builder)
	builder.Preallocate(preview.EstimateRowCount())
	parse := func(_ int, text []byte, record *frame.Record) error {
		preview.dialect.parseLine(text, record)
		return builder.CheckWidth(record)
	}
	// The last lines read so far are withheld, because they may turn out to be footers.
	var pending []source.Line
	err = lines.VisitBatches(ctx, preview.isSkipped, func(batch []source.Line) error {
		if err := preview.dialect.checkFieldCounts(batch); err != nil {
			return err
		}
		pending = append(pending, batch...)
		readyCount := max(0, len(pending)-format.MaxFooterRows)
		err := builder.AddLines(ctx, pending[:readyCount], parse)
		pending = append(pending[:0], pending[readyCount:]...)
		for i := range pending {
			pending[i].Text = bytes.Clone(pending[i].Text)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	tail := make([]frame.Record, len(pending))
	for i, line := range pending {
		tail[i] = preview.parseRecord(line)
	}
	content, err := builder.Finish(ctx, tail)
	if err == nil {
		content.Format = preview.formatName()
		applyDeclarations(content.Table, preview.declarations)
	}
	return content, err
}

func describe(ctx context.Context, request *format.Request) (format.Description, error) {
	extension := request.File.Ext()
	preview, err := ReadPreview(ctx, request)
	if err != nil {
		return format.Description{}, err
	}
	rowCount := 0
	if request.File.IsFullyBuffered() {
		rowCount = len(slices.DeleteFunc(source.SplitLines(preview.text, preview.dialect.isQuoteOpen, math.MaxInt), preview.isSkipped))
	}
	// Source code and markup also use extensions of other formats, such as .ts and .xml.
	isTable := extension == ".csv" || extension == ".tsv" || (extension == "" || slices.Contains(extensions, extension)) && preview.isRegular()
	return format.Description{Format: preview.formatName(), Shape: []int{rowCount, preview.Layout.Width}, IsNotData: !isTable || preview.Layout.Width < 2}, nil
}

// isRegular reports whether 90% of the previewed rows have one width and half the columns are numeric.
func (p *Preview) isRegular() bool {
	body := p.records[p.Layout.DataStart:]
	_, regularCount := frame.FindMode(len(body), func(i int) int { return len(body[i].Cells) })
	numericCount := len(slices.DeleteFunc(slices.Clone(p.Layout.IsNumeric), func(isNumeric bool) bool { return !isNumeric }))
	return len(body) > 1 && 10*regularCount >= 9*len(body) && 2*numericCount >= p.Layout.Width
}

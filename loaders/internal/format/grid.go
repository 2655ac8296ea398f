package format

import (
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
)

// MaxFooterRows is the number of trailing records that a grid format withholds for Finish.
const MaxFooterRows = 10

// GridBuilder builds the table of a format whose rows are a plain grid, in which titles, a
// header and footers look like any other row: delimited text and worksheets.
type GridBuilder struct {
	*frame.Builder
	layout   *frame.Layout
	rules    Rules
	minWidth int
}

// NewGridBuilder starts the table that layout locates in preview.
func NewGridBuilder(request *Request, layout *frame.Layout, preview []frame.Record) *GridBuilder {
	b := &GridBuilder{Builder: request.NewBuilder(layout.Names...), layout: layout, rules: request.Rules, minWidth: len(layout.Names)}
	// A trailing delimiter makes an unnamed, empty column, which a row may omit.
	last := len(layout.Names) - 1
	usesLast := func(record frame.Record) bool { return record.Cell(last) != frame.MissingCell }
	if last >= 0 && layout.Names[last] == "" && !slices.ContainsFunc(preview[layout.DataStart:], usesLast) {
		b.minWidth--
	}
	return b
}

// CheckWidth returns an error if record has too few cells, or a value beyond the last column.
func (b *GridBuilder) CheckWidth(record *frame.Record) error {
	width := len(b.layout.Names)
	if len(record.Cells) < b.minWidth || len(record.Cells) > width && record.CountFilled(width) > 0 {
		return message.FieldCountError(len(record.Cells), width)
	}
	return nil
}

// Finish adds the records of tail, except for footers and totals, and returns the content.
func (b *GridBuilder) Finish(ctx context.Context, tail []frame.Record) (*Content, error) {
	content := &Content{Log: b.layout.Log, IsGrid: true}
	dataCount := len(tail) - b.rules.CountFooterRows(b.layout, b.Table, tail)
	for i := range tail {
		location := fmt.Sprintf("%s %d", b.PositionUnit, tail[i].Position)
		if i >= dataCount {
			content.Decide(dataset.Decision{
				Subject: location, Outcome: "skipped", Rule: "footer", IsSignificant: true,
				Evidence: "a footer or total below the data: " + message.Quote(tail[i].String()),
			})
		} else if err := b.CheckWidth(&tail[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", location, err)
		}
	}
	err := b.AddParsed(ctx, tail[:dataCount])
	if err == nil {
		content.Table, err = b.Builder.Finish()
	}
	return content, err
}

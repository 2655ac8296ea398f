package xlsx

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

// grid is the range of columns that the first rows of a sheet use.
type grid struct {
	firstColumn, endColumn int32
	// decimalSeparator applies to numbers that are stored as text.
	decimalSeparator byte
}

// buildTable finds the table in s by the rules for delimited text.
func (s *sheet) buildTable(ctx context.Context, request *format.Request) (*format.Content, error) {
	content, err := s.buildGrid(ctx, request)
	if s.uncachedFormulaCount == 0 {
		return content, err
	}
	advice := fmt.Sprintf("the result of %s is not stored in the file; open and save it in a spreadsheet program", message.Count(s.uncachedFormulaCount, "formula"))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, advice)
	}
	content.Warnf("%s", advice)
	return content, nil
}

func (s *sheet) buildGrid(ctx context.Context, request *format.Request) (*format.Content, error) {
	if len(s.rows) == 0 {
		return nil, errEmpty
	}
	previewRows := s.rows[:min(len(s.rows), source.PreviewLineCount)]
	g := newGrid(previewRows, request.Options.Decimal)
	preview := g.parseRows(previewRows)
	layout := request.Rules.InferLayout(preview, request.Options)
	rows := s.rows[layout.DataStart:]
	if layout.HeaderIndex >= 0 {
		header := s.rows[layout.HeaderIndex]
		rows = slices.DeleteFunc(rows, func(r row) bool { return slices.EqualFunc(r.cells, header.cells, areEqual) })
	}
	outsideCount := 0
	for i, r := range rows {
		rows[i].cells = slices.DeleteFunc(r.cells, func(c cell) bool { return c.column < g.firstColumn || c.column >= g.endColumn })
		outsideCount += len(r.cells) - len(rows[i].cells)
	}
	rows = slices.DeleteFunc(rows, func(r row) bool { return len(r.cells) == 0 })

	builder := format.NewGridBuilder(request, &layout, preview)
	builder.DecimalSeparator = g.decimalSeparator
	g.declareDates(rows, builder.Columns)
	bodyCount := max(0, len(rows)-format.MaxFooterRows)
	err := builder.AddRecords(ctx, bodyCount, func(i int) int { return rows[i].number }, func(_, i int, record *frame.Record) error {
		g.parseRow(rows[i], record)
		return nil
	})
	if err != nil {
		return nil, err
	}
	content, err := builder.Finish(ctx, g.parseRows(rows[bodyCount:]))
	if err == nil && outsideCount > 0 {
		content.Warnf("skipped %s beside the table", message.Count(outsideCount, "cell"))
	}
	return content, err
}

func areEqual(a, b cell) bool {
	return a.column == b.column && a.number == b.number && slices.Equal(a.text, b.text)
}

func newGrid(rows []row, requested config.Decimal) grid {
	g := grid{firstColumn: maxColumns}
	var votes notation.SeparatorVotes
	for _, r := range rows {
		g.firstColumn = min(g.firstColumn, r.cells[0].column)
		g.endColumn = max(g.endColumn, r.cells[len(r.cells)-1].column+1)
		for _, c := range r.cells {
			votes.Add(string(c.text))
		}
	}
	separatorByOption := map[config.Decimal]byte{config.DecimalPoint: '.', config.DecimalComma: ','}
	g.decimalSeparator = cmp.Or(separatorByOption[requested], votes.Separator(), '.')
	return g
}

func (g grid) parseRows(rows []row) []frame.Record {
	records := make([]frame.Record, len(rows))
	for i, r := range rows {
		records[i].Position = r.number
		g.parseRow(r, &records[i])
	}
	return records
}

// parseRow appends a cell for each column of g to record.
func (g grid) parseRow(r row, record *frame.Record) {
	cells := r.cells
	for column := g.firstColumn; column < g.endColumn; column++ {
		for len(cells) > 0 && cells[0].column < column {
			cells = cells[1:]
		}
		switch {
		case len(cells) == 0 || cells[0].column > column:
			record.AddText(nil)
		case cells[0].text != nil:
			record.AddUntyped(cells[0].text, g.decimalSeparator)
		default:
			record.AddNumber(cells[0].number)
		}
	}
}

// declareDates declares the columns in which at least half of the cells have a date format.
func (g grid) declareDates(rows []row, columns []*frame.Column) {
	dateCounts, cellCounts := make([]int, g.endColumn-g.firstColumn), make([]int, g.endColumn-g.firstColumn)
	for _, r := range rows {
		for _, c := range r.cells {
			cellCounts[c.column-g.firstColumn]++
			if c.isDate {
				dateCounts[c.column-g.firstColumn]++
			}
		}
	}
	for j, count := range dateCounts {
		if count > 0 && 2*count >= cellCounts[j] && j < len(columns) {
			columns[j].Declared.Type = dataset.TypeDatetime
		}
	}
}

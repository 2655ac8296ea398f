package edgelist

import (
	"context"
	"fmt"
	"slices"

	"elbow/loaders/internal/format"
	"elbow/loaders/internal/frame"
	"elbow/loaders/internal/frame/graph"
	"elbow/loaders/internal/source"
)

// InferTableLayout decides whether a table that another format has parsed lists edges.
func InferTableLayout(request *format.Request, table *frame.Table) graph.EdgeLayout {
	const maxColumns = 32
	if len(table.Columns) > maxColumns {
		return graph.EdgeLayout{}
	}
	return request.Rules.InferEdgeLayout(graph.EdgePreview{
		FileName: request.File.Name,
		IsTable:  true,
		RowCount: min(countHeaderRows(table)+table.RowCount(), source.PreviewLineCount),
		SplitRow: func(fields [][]byte, i int) [][]byte { return formatRow(fields, table, i-countHeaderRows(table)) },
	}, request.Options)
}

// ReadTable reads the rows of table as edges. layout is the result of InferTableLayout.
// If they read better as a table, it returns format.ErrMismatch with a Content that says why.
func ReadTable(ctx context.Context, request *format.Request, table *frame.Table, layout graph.EdgeLayout) (*format.Content, error) {
	r := &reader{EdgeLayout: layout, rules: request.Rules, options: request.Options, delimiter: ','}
	if err := r.selectWeightColumn(); err != nil {
		return nil, err
	}
	var fields [][]byte
	firstRow := max(0, layout.DataStart-countHeaderRows(table))
	for row := firstRow; row < table.RowCount(); row++ {
		if row%graph.CancelCheckInterval == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		fields = formatRow(fields[:0], table, row)
		if !slices.ContainsFunc(fields, func(field []byte) bool { return len(field) > 0 }) {
			continue
		}
		if err := r.addRow(fields); err != nil && !r.IsCertain {
			return &r.content, format.ErrMismatch
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", table.Locate(row), err)
		}
	}
	return r.finish(ctx)
}

func countHeaderRows(table *frame.Table) int {
	if table.HasNames() {
		return 1
	}
	return 0
}

// formatRow appends the cells of row to fields as text. Row -1 is the header.
func formatRow(fields [][]byte, table *frame.Table, row int) [][]byte {
	for _, column := range table.Columns {
		text := column.Name
		if row >= 0 {
			text = column.Format(column.Cells[row])
		}
		fields = append(fields, []byte(text))
	}
	return trimEmptyFields(fields)
}

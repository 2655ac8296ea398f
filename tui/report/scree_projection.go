package report

import (
	"context"
	"io"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/export"
)

const renumberedRowsNote = "the projection omits rows of the file; a --projection that ends in .csv has their row numbers"

// selectProjectionFormat returns export.CSV if path has that extension, and otherwise export.NPY.
func selectProjectionFormat(path string) export.Format {
	if _, err := export.DetectFormat(path, export.CSV); err == nil {
		return export.CSV
	}
	return export.NPY
}

// ProjectionAttachment saves the samples of s on their first dimCount components. fileFormat is
// export.NPY, or export.CSV, which adds the source row numbers.
func ProjectionAttachment(s *app.Spectrum, dimCount int, fileFormat export.Format) *Attachment {
	return &Attachment{
		Name: "projection", Description: "the samples on " + strconv.Itoa(dimCount) + " components", Format: fileFormat,
		Write: func(ctx context.Context, w io.Writer) error {
			projected, err := s.Project(ctx, dimCount)
			if err != nil {
				return err
			}
			if fileFormat == export.NPY {
				return loaders.WriteNPY(w, projected)
			}
			return export.Content{Table: func() export.Table { return exportProjection(s, projected) }}.Write(w, fileFormat)
		},
	}
}

func exportProjection(s *app.Spectrum, projected dataset.Matrix) export.Table {
	columns := []string{"row"}
	for component := range projected.Cols() {
		columns = append(columns, "component "+strconv.Itoa(component+1))
	}
	buffer := make([]float64, projected.Cols())
	return export.Table{Columns: columns, RowCount: projected.Rows(), Row: func(i int) []any {
		cells := []any{s.GetSourceRow(i)}
		for _, coordinate := range projected.Row(i, buffer) {
			cells = append(cells, coordinate)
		}
		return cells
	}}
}

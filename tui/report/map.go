package report

import (
	"context"
	"io"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/analysis/layout"
	"elbow/loaders"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
)

// NewMap returns the output of elbow map. Its attachment has the coordinates of every row.
func NewMap(result *layout.Layout, colors *app.MapColors, settings *option.Settings) Report {
	pointMap := NewPointMap(result, colors)
	text := chart.VStack{MapHeadline(result), MapSettingsLine(result), pointMap, chart.MapLegend{Coloring: colors.Coloring}}
	projectionFormat := selectProjectionFormat(settings.Projection)
	if settings.Projection != "" {
		text = append(text, chart.MutedParagraphs(listProjectionNotes(result.Space, projectionFormat)))
	}
	return Report{Text: text, Content: MapContent(result, colors, pointMap), Attachment: MapAttachment(result, projectionFormat)}
}

func listProjectionNotes(space *layout.Space, fileFormat export.Format) (notes []string) {
	if space.IsSampled() {
		notes = append(notes, "the projection has all "+format.CountWithNoun(space.TotalRowCount, nameMapRow(space))+": those outside the sample are added to its layout")
	}
	for row := 0; row < space.TotalRowCount && fileFormat == export.NPY; row++ {
		if GetMapSourceRow(space, row) != row {
			return append(notes, renumberedRowsNote)
		}
	}
	return notes
}

// GetMapSourceRow returns the source row of the row of space.Dataset at index, or index itself for a node.
func GetMapSourceRow(space *layout.Space, index int) int {
	if space.HasNodeRows {
		return index
	}
	return space.Dataset.SourceRow(index)
}

// nameMapRow returns the noun for one point.
func nameMapRow(space *layout.Space) string {
	switch {
	case space.HasNodeRows:
		return "node"
	case space.Dataset.Kind == dataset.Images:
		return "image"
	case space.Dataset.Kind == dataset.Graphs:
		return "graph"
	}
	return "row"
}

// NewPointMap draws result without a cursor.
func NewPointMap(result *layout.Layout, colors *app.MapColors) chart.PointMap {
	pointMap := chart.PointMap{Points: result.Points, Coloring: colors.Coloring, IsAnimated: result.Stage != layout.Final && result.Options.Method == layout.UMAP}
	if result.Options.Method == layout.PCA || result.Stage == layout.Initialized {
		for axis, component := range result.Options.GetComponents() {
			pointMap.AxisNames[axis] = "component " + strconv.Itoa(component)
			if share := result.VarianceShares[axis]; share > 0 {
				pointMap.AxisNames[axis] += ": " + format.Percent(share, 1) + " of variance"
			}
		}
	}
	return pointMap
}

func nameMapMethod(result *layout.Layout) string {
	return format.SelectText(result.Options.Method == layout.PCA, "PCA", "UMAP")
}

// MapHeadline states how many neighbors result preserves, or what is still being computed.
func MapHeadline(result *layout.Layout) chart.Text {
	method := nameMapMethod(result)
	switch {
	case result.Stage == layout.Optimizing:
		return chart.Text{chart.Accent(method), chart.Plain(" is drawing neighbours together…")}
	case result.Stage == layout.Initialized && result.Options.Method == layout.UMAP:
		return chart.Text{chart.Accent("PCA"), chart.Plain(" for now, while UMAP finds the neighbours…")}
	case result.Stage == layout.Initialized:
		return chart.Text{chart.Accent(method)}
	}
	return chart.Text{chart.Accent(method + " keeps " + format.Percent(result.Recall.Share, 0)), chart.Plain(describeRecallBasis(result))}
}

func describeRecallBasis(result *layout.Layout) string {
	return " of each " + nameMapRow(result.Space) + "'s " + format.CountWithNoun(result.Recall.NeighborCount, "nearest neighbour")
}

func describeMapRows(space *layout.Space) string {
	rows := format.CountWithNoun(space.TotalRowCount, nameMapRow(space))
	if space.IsSampled() {
		return "a sample of " + format.Count(space.Len()) + " of " + rows + " (seed " + strconv.FormatUint(space.Seed, 10) + ")"
	}
	return rows
}

// MapSettingsLine lists the rows of result and what was done to them.
func MapSettingsLine(result *layout.Layout) chart.Widget {
	space := result.Space
	rows := describeMapRows(space) + format.SelectText(space.Dataset.Test != nil, ", without the test part", "")
	features := formatFeatureSteps(space.Preprocessing.FeatureSteps)
	if space.HasNodeRows {
		features = "spectral embedding"
	}
	return chart.SettingsLine(rows, features, format.SelectText(space.Preprocessing.IsStandardized, "standardised", ""), string(space.Metric),
		format.SelectText(result.Options.Method == layout.UMAP, "gaps and sizes are not to scale", ""))
}

// MapContent exports the points of result, pointMap and the JSON document of elbow map.
func MapContent(result *layout.Layout, colors *app.MapColors, pointMap chart.PointMap) *export.Content {
	space := result.Space
	title := space.Dataset.Name + ", " + describeMapRows(space) + ": " + nameMapMethod(result) + " keeps " + format.Percent(result.Recall.Share, 0) + describeRecallBasis(result)
	return &export.Content{
		Title: title, Figure: pointMap,
		Document: func(w io.Writer) error { return export.WriteJSON(w, newMapJSON(result, colors)) },
		Table: func() export.Table {
			table := export.Table{Columns: []string{"row", "x", "y"}, RowCount: space.Len()}
			if colors.Coloring != nil {
				table.Columns = append(table.Columns, colors.Coloring.Name)
			}
			table.Row = func(i int) []any {
				cells := []any{GetMapSourceRow(space, int(space.Rows[i])), result.Points[i][0], result.Points[i][1]}
				if colors.Coloring != nil {
					cells = append(cells, colors.FormatCell(i))
				}
				return cells
			}
			return table
		},
	}
}

// MapAttachment saves the coordinates of every row, in row order. fileFormat is export.NPY, or
// export.CSV, which adds the source row numbers.
func MapAttachment(result *layout.Layout, fileFormat export.Format) *Attachment {
	return &Attachment{
		Name: "projection", Description: "the coordinates of every " + nameMapRow(result.Space), Format: fileFormat,
		Write: func(ctx context.Context, w io.Writer) error {
			points, err := result.ExtendToAllRows(ctx)
			if err != nil {
				return err
			}
			if fileFormat == export.NPY {
				return loaders.WriteNPY(w, layout.ToMatrix(points))
			}
			table := export.Table{Columns: []string{"row", "x", "y"}, RowCount: len(points), Row: func(i int) []any {
				return []any{GetMapSourceRow(result.Space, i), points[i][0], points[i][1]}
			}}
			return export.Content{Table: func() export.Table { return table }}.Write(w, fileFormat)
		},
	}
}

package scree

import (
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/report"
	"elbow/tui/sample"
	"elbow/tui/theme"
)

// buildSamplePanel shows the sample at the cursor beside its true nearest neighbors.
func (v *mapView) buildSamplePanel() chart.Widget {
	neighborhood := v.neighborhood.Value
	if neighborhood == nil {
		neighborhood = &app.MapNeighborhood{Index: v.pointIndex}
	}
	space := v.space
	row := int(space.Rows[neighborhood.Index])
	title := chart.TruncatedText{{Text: chart.CursorGlyph, Style: theme.Highlight}, chart.Strong(" " + sample.FormatRow(report.GetMapSourceRow(space.Space, row)))}
	if space.HasNodeRows {
		title[1] = chart.Strong(" node " + space.Dataset.Graphs[0].IDs[row])
	}
	if coloring := v.colors.Coloring; coloring != nil && (space.Dataset.Labels == nil || coloring.Name != space.Dataset.Labels.Name) {
		title = append(title, chart.Muted("  "+coloring.Name+" "), chart.Plain(v.colors.FormatCell(neighborhood.Index)))
	}
	subtitle := chart.TruncatedText{chart.Muted("finding its neighbours…")}
	if count := len(neighborhood.Neighbors); count > 0 {
		subtitle = chart.TruncatedText{chart.Strong(chart.NeighborGlyph), chart.Muted(" its " + format.CountWithNoun(count, "true nearest neighbour"))}
		subtitle = append(subtitle, chart.Muted(format.SelectText(space.IsSampled(), " in the sample", "")))
	}
	if space.HasNodeRows {
		return chart.VStack{title, subtitle, v.buildNodeTable(neighborhood)}
	}
	widget := sample.Neighborhood{Subject: sample.Member{Dataset: space.Dataset, Row: row}, HighlightsOtherLabels: !space.Dataset.Labels.IsContinuous()}
	widget.Offset = min(v.sampleOffset, max(0, sample.ScrollWidth(space.Dataset)-1))
	for i, index := range neighborhood.Neighbors {
		widget.Neighbors = append(widget.Neighbors, sample.Member{Dataset: space.Dataset, Row: int(space.Rows[index]), Distance: neighborhood.Distances[i]})
	}
	return chart.VStack{title, subtitle, chart.Optional{Widget: chart.FixedHeight{Widget: chart.VStack{}, Height: 1}}, widget}
}

func (v *mapView) buildNodeTable(neighborhood *app.MapNeighborhood) chart.Table {
	graph := v.space.Dataset.Graphs[0]
	columns := []chart.Column{{Title: "node", AlignLeft: true, Shrinkable: true}, {Title: "distance"}, {Title: "edges"}}
	return chart.Table{Columns: columns, RowCount: len(neighborhood.Neighbors), Row: func(i int) []chart.Span {
		node := int(v.space.Rows[neighborhood.Neighbors[i]])
		targets, _ := graph.Row(node)
		return []chart.Span{chart.Plain(graph.IDs[node]), chart.Muted(sample.FormatDistance(neighborhood.Distances[i])), chart.Plain(format.Count(len(targets)))}
	}}
}

package scree

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/spectrum"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
	"elbow/tui/sample"
)

// graphColumn is a numeric column of the graph table.
type graphColumn struct {
	title    string
	getValue func(*spectrum.Graph) float64
}

func (c graphColumn) formatValue(graph *spectrum.Graph) string {
	const digits = 3
	if c.title == similarityTitle {
		return format.Fixed(c.getValue(graph), digits)
	}
	return format.Number(c.getValue(graph), digits)
}

const similarityTitle = "similarity"

func listGraphColumns(elbowCount int) []graphColumn {
	columns := []graphColumn{
		{"nodes", func(g *spectrum.Graph) float64 { return float64(g.Nodes) }},
		{"isolated", func(g *spectrum.Graph) float64 { return float64(g.Isolated) }},
		{similarityTitle, func(g *spectrum.Graph) float64 {
			if g.MedianSimilarity == nil {
				return math.NaN()
			}
			return *g.MedianSimilarity
		}},
		{"edges", func(g *spectrum.Graph) float64 { return float64(g.Edges) }},
		{"max degree", func(g *spectrum.Graph) float64 { return float64(g.MaxDegree) }},
		{"density", func(g *spectrum.Graph) float64 { return g.Density }},
	}
	for i := range elbowCount {
		columns = append(columns, graphColumn{"elbow " + strconv.Itoa(i+1), func(g *spectrum.Graph) float64 {
			if i < len(g.Elbows) {
				return float64(g.Elbows[i])
			}
			return math.NaN()
		}})
	}
	return columns
}

type sortOrder struct {
	// column is 0 for file order, or the index of a graphColumn plus 1.
	column     int
	isReversed bool
}

// isAscendingByDefault holds for the files, and for the similarity, whose outliers are low.
func (o sortOrder) isAscendingByDefault(columns []graphColumn) bool {
	return o.column == 0 || columns[o.column-1].title == similarityTitle
}

// graphsView is the sortable table of the graphs of a population.
type graphsView struct {
	*state
	selectedRow int
	order       sortOrder

	// sorted has the graphs of sortedPopulation in sortedOrder.
	sorted           []*spectrum.Graph
	sortedPopulation *spectrum.Population
	sortedOrder      sortOrder
	formatName       func(file string) string
}

func (*graphsView) Name() string { return "graphs" }

func (*graphsView) Description() string {
	return "Each graph of the population, with the chosen one drawn over the mean. Isolated nodes have no edge. " +
		"Similarity is the cosine between a graph's edge weights and the median graph's. Sort by a column to bring an outlier to the top."
}

// Sync sorts the graphs if the population or the order has changed.
func (v *graphsView) Sync(*app.Executor) {
	focused := v.getFocused()
	columns := listGraphColumns(len(focused.Elbows))
	v.order.column = pane.ClampIndex(v.order.column, len(columns)+1)
	if v.sortedPopulation == focused.Population && v.sortedOrder == v.order {
		return
	}
	v.sortedPopulation, v.sortedOrder = focused.Population, v.order
	graphs := focused.Population.Graphs
	v.formatName = newGraphNameFormatter(graphs)
	v.sorted = make([]*spectrum.Graph, len(graphs))
	for i := range graphs {
		v.sorted[i] = &graphs[i]
	}
	if v.order.column > 0 {
		getValue := columns[v.order.column-1].getValue
		slices.SortStableFunc(v.sorted, func(a, b *spectrum.Graph) int { return cmp.Compare(getValue(b), getValue(a)) })
		if v.order.isAscendingByDefault(columns) {
			slices.Reverse(v.sorted)
		}
	}
	if v.order.isReversed {
		slices.Reverse(v.sorted)
	}
	v.selectedRow = pane.ClampIndex(v.selectedRow, len(graphs))
}

// newGraphNameFormatter shortens file names, and labels the graphs of a stack by their rows.
func newGraphNameFormatter(graphs []spectrum.Graph) func(file string) string {
	rowLabels := map[string]string{}
	for row, graph := range graphs {
		if !sample.IsPositionalName(graph.File, row) {
			return format.NewAffixTrimmer(len(graphs), func(i int) string { return graphs[i].File })
		}
		rowLabels[graph.File] = sample.FormatRow(row)
	}
	return func(file string) string { return rowLabels[file] }
}

func (v *graphsView) Page() pane.Page {
	focused, sorted := v.getFocused(), v.sorted
	columns := listGraphColumns(len(focused.Elbows))
	plot := v.buildPlot(focused, sorted[v.selectedRow])
	return pane.Page{
		Main: chart.VStack{report.ScreeHeadline([]*app.Spectrum{focused}), chart.VSplit{Top: v.buildTable(columns), Bottom: plot}},
		Side: chart.VStack{chart.Heading("Elbows over the graphs"), report.ElbowTable(focused), chart.Text{}, report.RejectionList(&focused.Population.Report)},
		Bindings: []pane.Binding{
			pane.BindVertical("graph", pane.CursorMover(&v.selectedRow, len(sorted))),
			pane.BindHorizontal("sort by", func(delta int) {
				v.order.column = pane.ClampIndex(v.order.column+delta, len(columns)+1)
				v.selectedRow = 0
			}),
			pane.BindKey("s", "reverse", func() {
				v.order.isReversed = !v.order.isReversed
				v.selectedRow = 0
			}),
		},
		Content: &export.Content{
			Title: "Graphs of " + focused.Name, Figure: plot, Document: report.ScreeDocument(v.spectra),
			Table: func() export.Table { return exportGraphs(sorted, columns) },
		},
	}
}

func (v *graphsView) buildTable(columns []graphColumn) chart.Table {
	table := chart.Table{
		Columns:  []chart.Column{{Title: "graph", AlignLeft: true, Shrinkable: true}},
		RowCount: len(v.sorted), Cursor: &v.selectedRow, FrozenColumns: 1,
		Row: func(i int) []chart.Span {
			cells := []chart.Span{chart.Plain(v.formatName(v.sorted[i].File))}
			for _, column := range columns {
				cells = append(cells, chart.Plain(column.formatValue(v.sorted[i])))
			}
			return cells
		},
	}
	for _, column := range columns {
		table.Columns = append(table.Columns, chart.Column{Title: column.title})
	}
	table.Columns[v.order.column].MarkSorted(v.order.isAscendingByDefault(columns) != v.order.isReversed)
	return table
}

// buildPlot draws the curve of graph over the mean of its population.
func (v *graphsView) buildPlot(population *app.Spectrum, graph *spectrum.Graph) chart.Plot {
	const seriesIndex, maxLegendWidth, height = 2, 44, 9
	plotter := v.newPlotter()
	plot := plotter.Plot([]*app.Spectrum{population})
	plot.Curves[0].Name = "mean"
	curve, markers := plotter.BuildCurve(population, graph.AxisValues(plotter.Axis), graph.Elbows, seriesIndex)
	curve.Name = v.formatName(graph.File)
	if strings.Contains(graph.File, curve.Name) {
		curve.Name = chart.TruncateMiddle(graph.File, maxLegendWidth) // the table has only part of a file name
	}
	plot.Curves = slices.Insert(plot.Curves, 0, curve)
	plot.Markers, plot.HollowMarkerName = markers, ""
	plot.PreferredHeight = height
	return plot
}

func exportGraphs(graphs []*spectrum.Graph, columns []graphColumn) export.Table {
	titles := []string{"file"}
	for _, column := range columns {
		titles = append(titles, column.title)
	}
	return export.Table{Columns: titles, RowCount: len(graphs), Row: func(i int) []any {
		cells := []any{graphs[i].File}
		for _, column := range columns {
			cells = append(cells, column.getValue(graphs[i]))
		}
		return cells
	}}
}

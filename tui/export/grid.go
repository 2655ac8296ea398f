package export

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// maxGridSize is the maximum number of rows and of columns in a grid.
const maxGridSize = 200

// grid renders a heat map or a table as text cells. It implements plot.Plotter.
type grid struct {
	text [][]string
	// heat returns a cell's intensity in [0, 1], or NaN for no shading. It is nil for a table.
	heat func(row, column int) float64
	// isTruncated reports that rows or columns beyond maxGridSize were omitted.
	isTruncated bool
}

func newHeatMapGrid(heatMap chart.HeatMap) grid {
	rows, columns := min(len(heatMap.Rows), maxGridSize), min(len(heatMap.Columns), maxGridSize)
	g := grid{isTruncated: rows < len(heatMap.Rows) || columns < len(heatMap.Columns)}
	g.text = append(g.text, append([]string{heatMap.RowName + ` \ ` + heatMap.ColumnName}, heatMap.Columns[:columns]...))
	for row, name := range heatMap.Rows[:rows] {
		cells := []string{name}
		for column := range columns {
			text, _ := heatMap.Cell(row, column)
			cells = append(cells, text)
		}
		g.text = append(g.text, cells)
	}
	g.heat = func(row, column int) float64 {
		if row == 0 || column == 0 {
			return math.NaN()
		}
		_, heat := heatMap.Cell(row-1, column-1)
		return heat
	}
	return g
}

func newTableGrid(table Table) grid {
	g := grid{isTruncated: table.RowCount > maxGridSize || len(table.Columns) > maxGridSize}
	table.RowCount = min(table.RowCount, maxGridSize)
	for _, cells := range table.formatRows(format.EscapeControls, formatRounded) {
		g.text = append(g.text, slices.Clone(cells[:min(len(cells), maxGridSize)]))
	}
	return g
}

// addTo adds g to figure, and returns the figure size that g requires.
func (g grid) addTo(figure *plot.Plot) (width, height vg.Length) {
	const rowHeight, margins = 16, 48
	if g.isTruncated {
		figure.Title.Text += " (truncated to " + format.Count(maxGridSize) + " rows and columns)"
	}
	figure.HideAxes()
	figure.Add(g)
	edges := g.computeColumnEdges(figure)
	width = max(edges[len(edges)-1], figure.Title.TextStyle.Width(figure.Title.Text))
	height = vg.Length(len(g.text)) * rowHeight
	return width + margins, height + margins
}

// computeColumnEdges returns the left offset of each column, followed by the total width.
func (g grid) computeColumnEdges(figure *plot.Plot) []vg.Length {
	const padding = 10
	edges := make([]vg.Length, len(g.text[0])+1)
	for column := range g.text[0] {
		var width vg.Length
		for _, row := range g.text {
			width = max(width, figure.X.Tick.Label.Width(format.EscapeControls(row[column])))
		}
		edges[column+1] = edges[column] + width + padding
	}
	return edges
}

// Plot implements plot.Plotter.
func (g grid) Plot(c draw.Canvas, figure *plot.Plot) {
	const gradientSteps, whiteTextThreshold, rightPadding = 33, 0.55, 5
	gradient := theme.FigureGradient(gradientSteps)
	edges := g.computeColumnEdges(figure)
	height := c.Size().Y / vg.Length(len(g.text))
	for row, cells := range g.text {
		top := c.Max.Y - vg.Length(row)*height
		for column, text := range cells {
			style := figure.X.Tick.Label
			style.XAlign, style.YAlign = draw.XRight, draw.YCenter
			left, right := c.Min.X+edges[column], c.Min.X+edges[column+1]
			if g.heat != nil && !math.IsNaN(g.heat(row, column)) {
				heat := max(0, min(g.heat(row, column), 1))
				corners := []vg.Point{{X: left, Y: top}, {X: right, Y: top}, {X: right, Y: top - height}, {X: left, Y: top - height}}
				c.FillPolygon(gradient[int(heat*float64(len(gradient)-1))], corners)
				if heat > whiteTextThreshold {
					style.Color = color.White
				}
			}
			c.FillText(style, vg.Point{X: right - rightPadding, Y: top - height/2}, format.EscapeControls(text))
		}
	}
}

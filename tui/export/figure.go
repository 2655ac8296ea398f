package export

import (
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/theme"
)

const (
	figureWidth, figureHeight = 7 * vg.Inch, 4.5 * vg.Inch
	markerRadius              = 3
)

func (c Content) writeSVG(w io.Writer) error {
	if pointMap, ok := c.Figure.(chart.PointMap); ok {
		_, err := io.WriteString(w, renderMapSVG(pointMap, c.Title))
		return err
	}
	return c.drawSVG(w, plot.New(), figureWidth, figureHeight)
}

// RenderInlineSVG returns widget, a chart.Plot or a chart.HeatMap, as a small svg element for an
// HTML page. Its text is escaped.
func RenderInlineSVG(widget chart.Widget) (string, error) {
	const width, height = 4.4 * vg.Inch, 2.6 * vg.Inch
	figure := plot.New()
	for _, style := range []*draw.TextStyle{
		&figure.X.Label.TextStyle, &figure.X.Tick.Label, &figure.Y.Label.TextStyle, &figure.Y.Tick.Label, &figure.Legend.TextStyle,
	} {
		style.Font.Variant, style.Font.Size = "Sans", 9
	}
	var document strings.Builder
	err := Content{Figure: widget}.drawSVG(&document, figure, width, height)
	_, element, _ := strings.Cut(document.String(), "<svg")
	return "<svg" + element, err
}

// drawSVG draws c on figure. width and height apply only to a chart.Plot.
func (c Content) drawSVG(w io.Writer, figure *plot.Plot, width, height vg.Length) error {
	figure.Title.Text = format.EscapeControls(c.Title)
	switch widget := c.Figure.(type) {
	case chart.Plot:
		addPlot(figure, widget)
	case chart.HeatMap:
		width, height = newHeatMapGrid(widget).addTo(figure)
	default:
		width, height = newTableGrid(c.Table()).addTo(figure)
	}
	canvas := vgsvg.New(width, height)
	figure.Draw(draw.Crop(draw.New(canvas), 4, -12, 4, -4))
	_, err := canvas.WriteTo(w)
	return err
}

// plotFigure adds the elements of a chart.Plot to a figure.
type plotFigure struct {
	*plot.Plot
	x, y chart.Axis
}

func addPlot(figure *plot.Plot, p chart.Plot) {
	f := plotFigure{figure, p.X, p.Y}
	for _, curve := range slices.Backward(p.Curves) {
		f.addCurve(curve)
	}
	if p.Scatter != nil {
		f.addScatter(p.Scatter)
	}
	for _, marker := range p.Markers {
		f.addMarker(marker)
	}
	f.addHighlight(p.XHighlight)
	if p.HollowMarkerName != "" {
		f.addLegendEntry(p.HollowMarkerName, &plotter.Scatter{Color: color.Black, Radius: markerRadius, Shape: draw.RingGlyph{}})
	}
	configureAxis(&figure.X, p.X)
	configureAxis(&figure.Y, p.Y)
	figure.Legend.Top = true
}

func configureAxis(axis *plot.Axis, config chart.Axis) {
	axis.Label.Text = format.EscapeControls(config.Name)
	if config.Percent {
		axis.Label.Text += " (%)"
	}
	switch {
	case config.Log && axis.Min < axis.Max:
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	case config.IncludeZero:
		axis.Min = min(axis.Min, 0)
	}
}

// isPlottable reports whether value is finite and within the domain and the range of axis.
func isPlottable(axis chart.Axis, value float64) bool {
	isFinite := !math.IsNaN(value) && !math.IsInf(value, 0)
	isInRange := axis.From == axis.To || value >= axis.From && value <= axis.To
	return isFinite && isInRange && (!axis.Log || value > 0)
}

// collectPoints returns getPoint(i) for each i in [0, count) that is plottable on both axes.
func (f plotFigure) collectPoints(count int, getPoint func(i int) (x, y float64)) plotter.XYs {
	var points plotter.XYs
	for i := range count {
		if x, y := getPoint(i); isPlottable(f.x, x) && isPlottable(f.y, y) {
			if f.y.Percent {
				y *= 100
			}
			points = append(points, plotter.XY{X: x, Y: y})
		}
	}
	return points
}

func (f plotFigure) addCurve(curve chart.Curve) {
	toPoints := func(values []float64) plotter.XYs {
		return f.collectPoints(len(values), func(i int) (x, y float64) { return curve.XAt(i), values[i] })
	}
	if low, high := toPoints(curve.Low), toPoints(curve.High); len(low) > 1 && len(high) > 1 {
		slices.Reverse(high)
		f.Add(&plotter.Polygon{XYs: []plotter.XYs{append(low, high...)}, Color: color.NRGBA{A: 20}})
	}
	line := &plotter.Line{XYs: toPoints(curve.Y), Color: theme.FigureColor(curve.SeriesIndex), Width: 1.5, Dashes: plotutil.Dashes(curve.SeriesIndex)}
	if curve.IsMuted {
		line.LineStyle = draw.LineStyle{Color: color.NRGBA{A: 50}, Width: 0.5}
	}
	if curve.IsThreshold {
		line.Width, line.Dashes = 0.75, []vg.Length{1, 2}
	}
	if len(line.XYs) > 0 {
		f.Add(line)
		f.addLegendEntry(curve.Name, line)
	}
}

// addHighlight draws highlight along the bottom of the data that f has so far.
func (f plotFigure) addHighlight(highlight chart.Highlight) {
	const width, halfStep = 4, 0.25
	for i, bounds := range highlight.Ranges {
		points := plotter.XYs{{X: bounds[0] - halfStep, Y: f.Y.Min}, {X: bounds[1] + halfStep, Y: f.Y.Min}}
		line := &plotter.Line{XYs: points, Color: theme.FigureColor(0), Width: width}
		f.Add(line)
		if i == 0 {
			f.addLegendEntry(highlight.Name, line)
		}
	}
}

func (f plotFigure) addLegendEntry(name string, thumbnail plot.Thumbnailer) {
	if name != "" {
		f.Legend.Add(format.EscapeControls(name), thumbnail)
	}
}

func (f plotFigure) addScatter(data *chart.Scatter) {
	const maxLegendEntries = 20
	rowsByClass := make([][]int, len(data.Names)+1) // index 0 holds the unlabeled points
	for i := range data.X {
		class := 0
		if data.Class != nil {
			class = int(data.Class[i]) + 1
		}
		rowsByClass[class] = append(rowsByClass[class], i)
	}
	for class, rows := range rowsByClass {
		seriesIndex := max(class-1, 0)
		points := f.collectPoints(len(rows), func(i int) (x, y float64) { return data.X[rows[i]], data.Y[rows[i]] })
		if len(points) == 0 {
			continue
		}
		scatter := &plotter.Scatter{XYs: points, Color: theme.FigureColor(seriesIndex), Radius: 2, Shape: plotutil.Shape(seriesIndex)}
		f.Add(scatter)
		if class > 0 && len(data.Names) <= maxLegendEntries {
			f.addLegendEntry(data.Names[seriesIndex], scatter)
		}
	}
}

func (f plotFigure) addMarker(marker chart.Marker) {
	point := f.collectPoints(1, func(int) (x, y float64) { return marker.X, marker.Y })
	label, err := plotter.NewLabels(plotter.XYLabels{XYs: point, Labels: []string{format.EscapeControls(marker.Label)}})
	if err != nil {
		return // the marker is outside the axes
	}
	label.Offset = vg.Point{X: 4, Y: 4}
	var shape draw.GlyphDrawer = draw.CircleGlyph{}
	if marker.IsHollow {
		shape = draw.RingGlyph{}
	}
	f.Add(label, &plotter.Scatter{XYs: point, Color: theme.FigureColor(marker.SeriesIndex), Radius: markerRadius, Shape: shape})
}

package metrics

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/metrics"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// buildTitledPlot draws source under its title: as bars if its x values are categories, and
// otherwise as curves.
func buildTitledPlot(source metrics.Plot) chart.Widget {
	if source.Ticks != nil {
		return chart.VStack{chart.Heading(source.Title), buildBarTable(source)}
	}
	return chart.VStack{chart.Heading(source.Title), buildCurvePlot(source)}
}

func buildCurvePlot(source metrics.Plot) chart.Plot {
	const height = 12
	plot := chart.Plot{X: chart.Axis{Name: source.XName}, Y: chart.Axis{Name: source.YName}, PreferredHeight: height}
	plot.X.IntegerTicks = !slices.ContainsFunc(source.X, func(x float64) bool { return x != float64(int(x)) })
	seriesIndices := assignSeriesIndices(source.Lines)
	if source.XName == string(metrics.PerFeature) {
		plot.Scatter = buildPoints(source, seriesIndices)
		return plot
	}
	for i, line := range source.Lines {
		curve := chart.Curve{Name: line.Name, X: source.X, Y: line.Y, SeriesIndex: seriesIndices[i]}
		// Curves that share a style share one legend entry.
		if first := slices.Index(seriesIndices, curve.SeriesIndex); first < i {
			curve.Name = ""
			plot.Curves[first].Name = format.SelectText(curve.SeriesIndex == report.RealSeries, "real", "synthetic")
		}
		plot.Curves = append(plot.Curves, curve)
	}
	return plot
}

// assignSeriesIndices gives the lines whose names mention only real data or only synthetic data
// the series index of that set, and every other line an index of its own.
func assignSeriesIndices(lines []metrics.Line) []int {
	indices := make([]int, len(lines))
	nextIndex := report.SyntheticSeries + 1
	for i, line := range lines {
		isReal, isSynthetic := strings.Contains(line.Name, "real"), strings.Contains(line.Name, "synthetic")
		switch {
		case isReal == isSynthetic:
			indices[i] = nextIndex
			nextIndex++
		case isReal:
			indices[i] = report.RealSeries
		default:
			indices[i] = report.SyntheticSeries
		}
	}
	return indices
}

// buildPoints returns the lines of source as unconnected points, for x values without an order.
func buildPoints(source metrics.Plot, seriesIndices []int) *chart.Scatter {
	points := &chart.Scatter{Names: make([]string, slices.Max(seriesIndices)+1)}
	for i, line := range source.Lines {
		points.Names[seriesIndices[i]] = line.Name
		points.X = append(points.X, source.X...)
		points.Y = append(points.Y, line.Y...)
		points.Class = append(points.Class, slices.Repeat([]int32{int32(seriesIndices[i])}, len(line.Y))...)
	}
	return points
}

func buildBarTable(source metrics.Plot) chart.Table {
	const barWidth, minFixedMagnitude, maxFixedMagnitude = 20, 0.01, 1e7
	seriesIndices := assignSeriesIndices(source.Lines)
	maxMagnitude := 0.0
	for _, line := range source.Lines {
		for _, y := range line.Y {
			if math.Abs(y) > maxMagnitude { // false for NaN
				maxMagnitude = math.Abs(y)
			}
		}
	}
	formatValue := report.FormatMetric
	if maxMagnitude < minFixedMagnitude || maxMagnitude > maxFixedMagnitude {
		formatValue = func(value float64) string { return strconv.FormatFloat(value, 'e', 2, 64) }
	}
	return chart.Table{
		Columns: []chart.Column{
			{Title: source.XName, AlignLeft: true, Shrinkable: true}, {AlignLeft: true, Shrinkable: true}, {Title: source.YName}, {AlignLeft: true},
		},
		RowCount: len(source.Ticks) * len(source.Lines),
		Row: func(i int) []chart.Span {
			tickIndex, lineIndex := i/len(source.Lines), i%len(source.Lines)
			line := source.Lines[lineIndex]
			return []chart.Span{
				chart.Plain(format.SelectText(lineIndex == 0, source.Ticks[tickIndex], "")),
				chart.Muted(line.Name),
				chart.Plain(formatValue(line.Y[tickIndex])),
				{Text: chart.FormatBar(math.Abs(line.Y[tickIndex])/maxMagnitude, barWidth), Style: theme.Series(seriesIndices[lineIndex])},
			}
		},
	}
}

func newPlotContent(source metrics.Plot) *export.Content {
	content := &export.Content{Title: source.Title, Table: func() export.Table { return exportPlot(source) }}
	if source.Ticks == nil {
		content.Figure = buildCurvePlot(source)
	}
	return content
}

func exportPlot(source metrics.Plot) export.Table {
	columns := []string{source.XName}
	for _, line := range source.Lines {
		columns = append(columns, cmp.Or(line.Name, source.YName))
	}
	return export.Table{Columns: columns, RowCount: len(source.X), Row: func(i int) []any {
		cells := []any{source.X[i]}
		if source.Ticks != nil {
			cells[0] = source.Ticks[i]
		}
		for _, line := range source.Lines {
			cells = append(cells, line.Y[i])
		}
		return cells
	}}
}

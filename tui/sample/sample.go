// Package sample draws samples of any kind: images and graphs as images, series as curves, and
// table rows as a table.
package sample

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// Sample is one row of a data set, with its caption.
type Sample struct {
	Dataset *dataset.Dataset
	Row     int
	Caption chart.Span
}

// selectRow returns a view that has only the row of s.
func (s Sample) selectRow() *dataset.Dataset { return s.Dataset.Select([]int32{int32(s.Row)}) }

const (
	// maxCurves is the number of distinguishable line styles in one plot.
	maxCurves = 6
	// maxImageSize is the maximum width and height of a rendered image, in pixels.
	maxImageSize = 96
	// maxCaptionWidth and maxTitleWidth are the widths at which captions and column titles are truncated.
	maxCaptionWidth, maxTitleWidth = 24, 20
)

// NewWidget returns a widget for samples, which must be of one kind. offset is the first column of a
// table, or the channel of a series.
func NewWidget(samples []Sample, offset int) chart.Widget {
	if len(samples) == 0 {
		return chart.VStack{}
	}
	switch samples[0].Dataset.Kind {
	case dataset.Images:
		return buildGallery(samples, renderImage)
	case dataset.Graphs:
		return buildGallery(samples, renderAdjacency)
	case dataset.Series:
		return buildSeriesPlot(samples[:min(len(samples), maxCurves)], offset)
	default:
		return NewTable(len(samples), func(i int) Sample { return samples[i] }, offset)
	}
}

// ScrollWidth returns the number of valid values of Draw's offset for data.
func ScrollWidth(data *dataset.Dataset) int {
	switch data.Kind {
	case dataset.Series:
		return data.Shape.Channels
	case dataset.Table:
		return countTableColumns(data)
	default:
		return 1
	}
}

// FormatRow labels sourceRow, which counts the data rows of the source file from 0.
func FormatRow(sourceRow int) string { return "row " + strconv.Itoa(sourceRow) }

// RowName returns the name of row in data, or its labeled source row if it has no name.
func RowName(data *dataset.Dataset, row int) string {
	return cmp.Or(getDisplayedName(data, row), FormatRow(data.SourceRow(row)))
}

// DescribeRow returns the labeled source row of row in data, followed by its name if it has one.
func DescribeRow(data *dataset.Dataset, row int) string {
	const maxNameWidth = 40
	description := FormatRow(data.SourceRow(row))
	if name := getDisplayedName(data, row); name != "" {
		description += " (" + chart.TruncateMiddle(name, maxNameWidth) + ")"
	}
	return description
}

// IsPositionalName reports whether name only numbers the graph at sourceRow from 1, as in a stack.
// Views show its row instead, so that a graph has one number.
func IsPositionalName(name string, sourceRow int) bool { return name == strconv.Itoa(sourceRow+1) }

// getDisplayedName is GetName without the positional names of graphs.
func getDisplayedName(data *dataset.Dataset, row int) string {
	name := GetName(data, row)
	if data.Kind == dataset.Graphs && IsPositionalName(name, data.SourceRow(row)) {
		return ""
	}
	return name
}

// GetName returns the id of row in data or the name of its graph, or "" if it has neither.
func GetName(data *dataset.Dataset, row int) string {
	switch {
	case data.Kind == dataset.Graphs:
		return data.Graphs[row].Name
	case data.RowNames != nil:
		return data.RowNames[row]
	}
	return ""
}

// FormatShape formats the sample count of data and the shape of one sample.
func FormatShape(data *dataset.Dataset) string {
	rowCount := format.Count(data.Len())
	switch data.Kind {
	case dataset.Graphs:
		minNodes, maxNodes := math.MaxInt, 0
		for _, graph := range data.Graphs {
			minNodes, maxNodes = min(minNodes, graph.NodeCount()), max(maxNodes, graph.NodeCount())
		}
		nodes := format.CountWithNoun(maxNodes, "node")
		if minNodes < maxNodes {
			nodes = format.Count(minNodes) + " to " + nodes
		}
		return format.CountWithNoun(data.Len(), "graph") + " of " + nodes
	case dataset.Images:
		return rowCount + " × " + FormatAxes(data.Shape.Height, data.Shape.Width, data.Shape.Channels)
	case dataset.Series:
		return rowCount + " × " + FormatAxes(data.Shape.Steps, data.Shape.Channels)
	default:
		return rowCount + " × " + format.Count(countFeatureColumns(data))
	}
}

// countFeatureColumns counts the features of data, with one for each categorical source column.
func countFeatureColumns(data *dataset.Dataset) int {
	count := data.X.Cols()
	if data.Schema != nil {
		for _, column := range data.Schema.Columns {
			if column.Type == dataset.TypeCategorical && column.FeatureCount > 0 {
				count -= column.FeatureCount - 1
			}
		}
	}
	return count
}

// FormatAxes formats the dimensions of an array, omitting a trailing 1. A size of 0 is shown as "?".
func FormatAxes(dimensions ...int) string {
	if last := len(dimensions) - 1; last > 0 && dimensions[last] == 1 {
		dimensions = dimensions[:last]
	}
	texts := make([]string, len(dimensions))
	for i, size := range dimensions {
		texts[i] = "?"
		if size > 0 {
			texts[i] = format.Count(size)
		}
	}
	return strings.Join(texts, " × ")
}

func buildSeriesPlot(samples []Sample, channel int) chart.Plot {
	plot := chart.Plot{X: chart.Axis{Name: "step", IntegerTicks: true}, PreferredHeight: 10}
	channels := samples[0].Dataset.Shape.Channels
	if channels > 1 {
		plot.Y.Name = samples[0].Dataset.ListChannelNames()[channel] + " (" + format.CountWithNoun(channels, "channel") + ")"
	}
	for i, s := range samples {
		var values []float64
		if s.Dataset.Ragged != nil {
			values = s.Dataset.Ragged[s.Row]
		} else {
			values = s.Dataset.X.Row(s.Row, make([]float64, s.Dataset.X.Cols()))
		}
		steps := make([]float64, len(values)/channels)
		for step := range steps {
			steps[step] = values[step*channels+channel]
		}
		// If all series are constant, the axis includes 0 so that it does not magnify their differences.
		plot.Y.IncludeZero = (i == 0 || plot.Y.IncludeZero) && slices.Min(steps) == slices.Max(steps)
		plot.Curves = append(plot.Curves, chart.Curve{Name: chart.TruncateMiddle(s.Caption.Text, maxCaptionWidth), Y: steps, SeriesIndex: i})
	}
	return plot
}

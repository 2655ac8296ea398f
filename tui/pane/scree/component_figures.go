package scree

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/sample"
)

// newFeatureNamer returns a function that names a column of data.X: by its source name, or else
// by its position in an image or a series. Steps count from 1, as on the axis of a plot.
func newFeatureNamer(data *dataset.Dataset) func(feature int) string {
	channelCount := max(data.Shape.Channels, 1)
	switch {
	case data.FeatureNames != nil || data.Kind == dataset.Table:
		return data.FeatureName
	case data.Kind == dataset.Images:
		return func(feature int) string {
			pixel := feature / channelCount
			name := fmt.Sprintf("x=%d y=%d", pixel%data.Shape.Width, pixel/data.Shape.Width)
			if channelCount > 1 {
				name += " channel " + strconv.Itoa(feature%channelCount)
			}
			return name
		}
	case channelCount == 1:
		return func(feature int) string { return "step " + strconv.Itoa(feature+1) }
	}
	channelNames := data.ListChannelNames()
	return func(feature int) string {
		return channelNames[feature%channelCount] + " at step " + strconv.Itoa(feature/channelCount+1)
	}
}

// drawComponentImage draws the positive and the negative loadings as two images, because a
// terminal has too few shades to show the sign in one.
func drawComponentImage(shape dataset.Shape, loadings []float64) chart.Widget {
	cells := make([]float64, 2*len(loadings))
	for j, loading := range loadings {
		cells[j], cells[len(loadings)+j] = max(loading, 0), max(-loading, 0)
	}
	parts := &dataset.Dataset{Kind: dataset.Images, Shape: shape, X: dataset.NewMatrix(2, len(loadings), cells)}
	return sample.NewWidget([]sample.Sample{{Dataset: parts, Row: 0, Caption: chart.Accent("positive")}, {Dataset: parts, Row: 1, Caption: chart.Muted("negative")}}, 0)
}

// buildComponentCurves plots the loadings of the channels that contribute most.
func buildComponentCurves(data *dataset.Dataset, loadings []float64) chart.Plot {
	const maxCurves, preferredHeight = 6, 14
	channelNames := data.ListChannelNames()
	curves := make([]chart.Curve, len(channelNames))
	for feature, loading := range loadings {
		channel := feature % len(curves)
		curves[channel].Name, curves[channel].Y = channelNames[channel], append(curves[channel].Y, loading)
	}
	if len(curves) > maxCurves {
		slices.SortStableFunc(curves, func(a, b chart.Curve) int { return cmp.Compare(floats.Norm(b.Y, 2), floats.Norm(a.Y, 2)) })
		curves = curves[:maxCurves]
	}
	for i := range curves {
		curves[i].SeriesIndex = i
	}
	return chart.Plot{
		X: chart.Axis{Name: "step", IntegerTicks: true}, Y: chart.Axis{Name: "loading", IncludeZero: true},
		Curves: curves, PreferredHeight: preferredHeight,
	}
}

// buildComponentHeatMap returns the loading of each pixel, summed over its channels, for export.
func buildComponentHeatMap(shape dataset.Shape, loadings []float64) chart.HeatMap {
	channelCount := max(shape.Channels, 1)
	maxMagnitude := float64(channelCount) * floats.Norm(loadings, math.Inf(1))
	formatIndices := func(count int) []string {
		labels := make([]string, count)
		for i := range labels {
			labels[i] = strconv.Itoa(i)
		}
		return labels
	}
	return chart.HeatMap{
		RowName: "y", ColumnName: "x", Rows: formatIndices(shape.Height), Columns: formatIndices(shape.Width), CellWidth: len("-0.00"),
		Cell: func(y, x int) (string, float64) {
			sum := dataset.Sum(loadings[(y*shape.Width+x)*channelCount:][:channelCount])
			return format.Fixed(sum, 2), (1 + sum/maxMagnitude) / 2
		},
	}
}

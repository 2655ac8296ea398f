package metrics

import (
	"fmt"
	"math"
	"slices"
)

// maxPlotPoints is the maximum length of a Line.
const maxPlotPoints = 256

func newComparisonLines(realValues, syntheticValues []float64) []Line {
	return []Line{{"real", realValues}, {"synthetic", syntheticValues}}
}

// newLinePlot plots lines of equal length against firstX, firstX+1 and so on. Lines longer than
// maxPlotPoints are downsampled to the means of equal chunks.
func newLinePlot(title, xName, yName string, firstX float64, lines ...Line) Plot {
	length := len(lines[0].Y)
	chunkSize := max(1, (length+maxPlotPoints-1)/maxPlotPoints)
	plot := Plot{Title: title, XName: xName, YName: yName}
	for index := 0; index < length; index += chunkSize {
		plot.X = append(plot.X, firstX+float64(index))
	}
	for _, line := range lines {
		reduced := Line{Name: line.Name}
		for values := range slices.Chunk(line.Y, chunkSize) {
			reduced.Y = append(reduced.Y, computeMean(values))
		}
		plot.Lines = append(plot.Lines, reduced)
	}
	return plot
}

// newCategoryPlot plots one value per name. It omits the ticks if there are more than
// maxPlotPoints names.
func newCategoryPlot(title, xName, yName string, names []string, lines ...Line) Plot {
	plot := newLinePlot(title, xName, yName, 1, lines...)
	if len(names) <= maxPlotPoints {
		plot.Ticks = names
	}
	return plot
}

// newHistogram plots the distribution of each of samples over shared bins. At least one sample
// must be nonempty.
func newHistogram(title, xName string, samples ...Line) Plot {
	const minBins, maxBins = 8, 48
	minimum, maximum := math.Inf(1), math.Inf(-1)
	size := 0
	for _, sample := range samples {
		size = max(size, len(sample.Y))
		if len(sample.Y) > 0 {
			minimum, maximum = min(minimum, slices.Min(sample.Y)), max(maximum, slices.Max(sample.Y))
		}
	}
	bins := min(max(int(2*math.Sqrt(float64(size))), minBins), maxBins)
	binWidth := (maximum - minimum) / float64(bins)
	if binWidth <= 1e-12*math.Abs(maximum) {
		binWidth = max(1, 1e-9*math.Abs(maximum))
		minimum -= binWidth / 2
	}
	plot := Plot{Title: title, XName: xName, YName: "share"}
	for bin := range bins {
		plot.X = append(plot.X, minimum+(float64(bin)+0.5)*binWidth)
	}
	for _, sample := range samples {
		shares := make([]float64, bins)
		for _, v := range sample.Y {
			shares[min(int((v-minimum)/binWidth), bins-1)] += 1 / float64(len(sample.Y))
		}
		plot.Lines = append(plot.Lines, Line{sample.Name, shares})
	}
	return plot
}

// plotSampleSeries plots feature for two real and two synthetic series. It returns nil if the rows
// are not series.
func (l layout) plotSampleSeries(training, other *alignedDataset, feature int) []Plot {
	if l.steps == 1 {
		return nil
	}
	var lines []Line
	row := make([]float64, training.x.Cols())
	addLines := func(name string, s *alignedDataset) {
		for i := range s.rowCount() {
			lines = append(lines, Line{fmt.Sprint(name, " row ", s.rows[i]), l.copyChannel(make([]float64, l.steps), s.x.Row(i, row), feature)})
		}
	}
	addLines("real", training.sample(2))
	addLines("synthetic", other.sample(2))
	return []Plot{newLinePlot("Sample series, "+l.featureName(feature), "step", "value", 0, lines...)}
}

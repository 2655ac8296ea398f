package report

import (
	"cmp"
	"slices"
	"strconv"

	"elbow/analysis/spectrum"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
)

// maxGraphCurves limits the curves behind the mean of a population. More would cover the same cells.
const maxGraphCurves = 400

// ScreePlotter builds plots of spectra.
type ScreePlotter struct {
	Axis spectrum.Axis
	Log  option.LogAxes
	// IsRelative divides dimensions by their count, and singular values by the largest.
	IsRelative bool
	// isNormalized divides singular values by the largest, also without IsRelative.
	isNormalized bool
	// ShowsEachGraph draws a curve for each graph of a population instead of the range band.
	ShowsEachGraph bool
}

// NewScreePlotter returns the plotter for the axes in settings. Unless settings.Log is set, the
// x axis is logarithmic and the y axis normalized if they would otherwise compress the signal of
// one of spectra.
func NewScreePlotter(settings *option.Settings, spectra []*app.Spectrum) ScreePlotter {
	plotter := ScreePlotter{Axis: cmp.Or(settings.Axis, spectrum.AxisValue), Log: settings.Log, IsRelative: settings.Relative}
	if plotter.Log != "" {
		return plotter
	}
	if plotter.compressesSignal(spectra) {
		plotter.Log = option.LogX
	}
	plotter.isNormalized = plotter.flattensCurve(spectra)
	return plotter
}

// flattensCurve reports whether the largest singular values of spectra differ too much for one
// linear y axis.
func (p ScreePlotter) flattensCurve(spectra []*app.Spectrum) bool {
	const maxRatio = 10
	var largestValues []float64
	for _, s := range spectra {
		if s.Rank() > 0 {
			largestValues = append(largestValues, s.Values[0])
		}
	}
	return len(largestValues) > 1 && slices.Max(largestValues) > maxRatio*slices.Min(largestValues)
}

// compressesSignal reports whether a suggested dimension is near the start of a linear x axis.
func (p ScreePlotter) compressesSignal(spectra []*app.Spectrum) bool {
	const minValueCount, minSignalFraction = 50, 1.0 / 12
	maxX, maxValueCount := 0.0, 0
	for _, s := range spectra {
		maxX = max(maxX, p.ComputeX(s, s.DisplayedCount()))
		maxValueCount = max(maxValueCount, s.DisplayedCount())
	}
	return maxValueCount >= minValueCount && slices.ContainsFunc(spectra, func(s *app.Spectrum) bool {
		return s.SuggestedDims() > 0 && p.ComputeX(s, s.SuggestedDims()) < minSignalFraction*maxX
	})
}

// Plot has a curve for each spectrum, at the same index, with its noise level and with markers at
// its elbows and its suggested dimension.
func (p ScreePlotter) Plot(spectra []*app.Spectrum) chart.Plot {
	const maxLegendWidth = 30
	plot := chart.Plot{HasExternalLegend: len(spectra) > 1}
	plot.X, plot.Y = p.buildAxes()
	for i, s := range spectra {
		markedDims := s.Elbows
		if s.SuggestedDims() > 0 && s.SuggestedDims() != s.Elbows[0] {
			markedDims = append([]int{s.SuggestedDims()}, s.Elbows...)
		}
		curve, markers := p.BuildCurve(s, s.AxisValues(p.Axis), markedDims, i)
		if len(spectra) > 1 {
			curve.Name = chart.TruncateMiddle(s.Name, maxLegendWidth)
		}
		for j := range markers {
			if markers[j].X > p.ComputeX(s, s.SignalCount()) {
				markers[j].IsHollow = true
				markers[j].Label = format.SelectText(len(spectra) == 1, markers[j].Label, "") // the headline table has them
				plot.HollowMarkerName = "elbow in the noise"
			}
		}
		plot.Curves = append(plot.Curves, curve)
		plot.Markers = append(plot.Markers, markers...)
	}
	p.addNoiseLevels(&plot, spectra)
	if len(spectra) == 1 && spectra[0].HasMultipleGraphs() {
		p.addPopulationSpread(&plot, spectra[0])
	}
	return plot
}

func (p ScreePlotter) buildAxes() (x, y chart.Axis) {
	names := map[spectrum.Axis]string{
		spectrum.AxisValue:              "singular value",
		spectrum.AxisVariance:           "share of variance",
		spectrum.AxisCumulativeVariance: "cumulative variance",
		spectrum.AxisCumulativeValue:    "cumulative share of σ",
	}
	x = chart.Axis{Name: "dimension", IntegerTicks: true, Log: p.Log == option.LogX || p.Log == option.LogBoth}
	y = chart.Axis{Name: names[p.Axis], IncludeZero: true, Percent: p.Axis != spectrum.AxisValue, Log: p.Log == option.LogY || p.Log == option.LogBoth}
	if p.IsRelative {
		x = chart.Axis{Name: "of all dimensions", Percent: true, Log: x.Log}
	}
	if p.dividesByLargest() {
		y.Name = "singular value over the largest"
		y.Percent = true
	}
	if x.Log {
		x.Name += " (log)"
	}
	if y.Log {
		y.Name += " (log)"
	}
	return x, y
}

// addNoiseLevels adds a horizontal line for each of spectra, unless the axis is cumulative. With
// several spectra, each line ends where its curve crosses it.
func (p ScreePlotter) addNoiseLevels(plot *chart.Plot, spectra []*app.Spectrum) {
	// minValueCount is the spectrum length below which the median value may be signal.
	const minValueCount = 10
	if p.Axis != spectrum.AxisValue && p.Axis != spectrum.AxisVariance {
		return
	}
	name := "noise level"
	if len(spectra) == 1 && spectra[0].TotalCount < minValueCount {
		name = "noise level, at most"
	}
	for i, s := range spectra {
		if s.Rank() == 0 {
			continue
		}
		levelCurve := spectrum.Curve{Values: []float64{s.Estimates.NoiseLevel}, Norm: s.Norm}
		y := p.computeY(s, levelCurve.AxisValues(p.Axis))[0]
		lastDimension := s.DisplayedCount()
		seriesIndex := 1 // contrasts with a single curve
		if len(spectra) > 1 {
			lastDimension = min(lastDimension, s.SignalCount()+1)
			seriesIndex = i
		}
		plot.Curves = append(plot.Curves, chart.Curve{
			Name: name, X: []float64{p.ComputeX(s, 1), p.ComputeX(s, lastDimension)}, Y: []float64{y, y}, SeriesIndex: seriesIndex, IsThreshold: true,
		})
		name = "" // one legend entry serves all lines
	}
}

// ComputeX returns the x coordinate of a dimension of s.
func (p ScreePlotter) ComputeX(s *app.Spectrum, dimension int) float64 {
	if p.IsRelative {
		return float64(dimension) / float64(s.TotalCount)
	}
	return float64(dimension)
}

func (p ScreePlotter) dividesByLargest() bool {
	return (p.IsRelative || p.isNormalized) && p.Axis == spectrum.AxisValue
}

// computeY truncates values to the displayed count of s and applies the relative scale.
func (p ScreePlotter) computeY(s *app.Spectrum, values []float64) []float64 {
	values = values[:min(len(values), s.DisplayedCount())]
	if !p.dividesByLargest() {
		return values
	}
	scaled := make([]float64, len(values))
	for i, value := range values {
		scaled[i] = value / s.Values[0]
	}
	return scaled
}

// BuildCurve returns the curve of values on the scale of s, and a marker for each of elbows.
// values belong to s or to one of its graphs.
func (p ScreePlotter) BuildCurve(s *app.Spectrum, values []float64, elbows []int, seriesIndex int) (chart.Curve, []chart.Marker) {
	curve := chart.Curve{Y: p.computeY(s, values), SeriesIndex: seriesIndex}
	for i := range curve.Y {
		curve.X = append(curve.X, p.ComputeX(s, i+1))
	}
	var markers []chart.Marker
	for _, elbow := range elbows {
		if elbow <= len(curve.Y) {
			markers = append(markers, chart.Marker{X: p.ComputeX(s, elbow), Y: curve.Y[elbow-1], Label: strconv.Itoa(elbow), SeriesIndex: seriesIndex})
		}
	}
	return curve, markers
}

func (p ScreePlotter) addPopulationSpread(plot *chart.Plot, s *app.Spectrum) {
	mean := &plot.Curves[0]
	if !p.ShowsEachGraph {
		band := s.Population.Band(p.Axis)
		mean.Name = "mean and range"
		mean.Low, mean.High = p.computeY(s, band.Min), p.computeY(s, band.Max)
		return
	}
	graphs := s.Population.Graphs
	mean.Name = format.SelectText(len(graphs) > maxGraphCurves, "mean, over "+format.Count(maxGraphCurves)+" of the graphs", "mean, over every graph")
	curveCount := min(len(graphs), maxGraphCurves)
	for i := range curveCount {
		curve, _ := p.BuildCurve(s, graphs[i*len(graphs)/curveCount].AxisValues(p.Axis), nil, 0)
		curve.IsMuted = true
		plot.Curves = append(plot.Curves, curve)
	}
}

package report

import (
	"cmp"
	"slices"
	"strconv"

	"elbow/analysis/dataset"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// ScreeHeadline shows the suggested dimensions and the elbows of a single spectrum with its
// settings. For several spectra it is a table, which is also the legend of their plot.
func ScreeHeadline(spectra []*app.Spectrum) chart.VStack {
	const variancePercent = 90
	if len(spectra) > 1 {
		headline := chart.VStack{ScreeHeadlineTable(spectra)}
		for _, s := range spectra {
			if s.SampledRows > 0 {
				headline = append(headline, append(chart.Text{chart.Strong(s.Name + ": ")}, estimateText(s)...))
			}
			if s.Collapse != nil {
				headline = append(headline, append(chart.Text{chart.Strong(s.Name + " has ")}, collapseText(s.Collapse)...))
			}
		}
		return headline
	}
	s := spectra[0]
	if s.SampledRows > 0 {
		return chart.VStack{chart.Flow{estimateText(s), {chart.Plain("about " + format.CountWithNoun(s.SuggestedDims(), "dimension"))}}, ScreeSettingsLine(s, "")}
	}
	if len(s.Elbows) == 0 {
		reason := format.SelectText(s.Rows == 1, "there is only one row", "all rows are identical")
		return chart.VStack{chart.Text{chart.Warn(format.SelectText(s.Collapse != nil, "collapsed, ", "") + "no dimensions: " + reason)}, ScreeSettingsLine(s, "")}
	}
	if s.Collapse != nil {
		return chart.VStack{chart.Flow{collapseText(s.Collapse), elbowText(s)}, ScreeSettingsLine(s, "")}
	}
	answer := chart.Accent(format.CountWithNoun(s.SuggestedDims(), "dimension"))
	if s.SuggestedDims() == 0 {
		answer = chart.Warn("no clear low-rank structure")
	}
	line := chart.Flow{{answer}, elbowText(s)}
	if dimCount := s.DimsForVariance(variancePercent); dimCount > 0 {
		line = append(line, chart.Text{chart.Plain(
			strconv.Itoa(variancePercent) + "% of variance in " + format.Count(dimCount),
		)})
	}
	return chart.VStack{line, ScreeSettingsLine(s, "")}
}

// estimateText marks the spectrum of a sample.
func estimateText(s *app.Spectrum) chart.Text {
	return chart.Text{chart.Warn("estimate from " + format.Count(s.SampledRows) + " of " + format.Count(s.Rows) + " rows")}
}

// elbowText lists the elbows of s, which has at least one, and states which are noise.
func elbowText(s *app.Spectrum) chart.Text {
	text := chart.Text{chart.Plain(format.SelectText(len(s.Elbows) == 1, "elbow ", "elbows ") + formatElbows(s))}
	firstNoise := slices.IndexFunc(s.Elbows, func(elbow int) bool { return elbow > s.SignalCount() })
	switch {
	case firstNoise == 0:
		return append(text, chart.Muted(" (in the noise)"))
	case firstNoise > 0:
		return append(text, chart.Muted(" (noise after "+format.Count(s.SignalCount())+")"))
	}
	return text
}

func formatElbows(s *app.Spectrum) string {
	if s.IsPartial() {
		return format.List(s.Elbows) + " within the top " + format.Count(len(s.Values))
	}
	return format.List(s.Elbows)
}

// ScreeHeadlineTable is the ScreeHeadline of several spectra.
func ScreeHeadlineTable(spectra []*app.Spectrum) chart.Table {
	columns := []chart.Column{
		{AlignLeft: true}, {Title: "data set", AlignLeft: true, Shrinkable: true}, {Title: "dims"}, {Title: "elbows", AlignLeft: true},
		{Title: "noise after"}, {Title: "size"}, {AlignLeft: true},
	}
	return chart.Table{Columns: columns, RowCount: len(spectra), FrozenColumns: 2, Row: func(i int) []chart.Span {
		s := spectra[i]
		answer := chart.Accent(format.Count(s.SuggestedDims()))
		if s.SuggestedDims() == 0 {
			answer = chart.Warn("none")
		}
		return []chart.Span{
			chart.Curve{SeriesIndex: i}.LegendKey(), chart.Strong(s.Name), answer, chart.Plain(formatElbows(s)),
			chart.Plain(format.Count(s.SignalCount())), chart.Muted(formatSpectrumShape(s)),
			chart.Muted(format.Join(formatFeatureSteps(s.Preprocessing.FeatureSteps), format.SelectText(s.Preprocessing.IsStandardized, "standardised", ""))),
		}
	}}
}

func formatSpectrumShape(s *app.Spectrum) string {
	if s.Population != nil {
		return format.CountWithNoun(s.Rows, "graph")
	}
	return format.Count(s.Rows) + " × " + format.Count(s.Features)
}

// ScreeSettingsLine shows how s was computed, after title, which may be empty.
func ScreeSettingsLine(s *app.Spectrum, title string) chart.Widget {
	truncation := ""
	if s.DisplayedCount() < s.TotalCount {
		truncation = "top " + format.Count(s.DisplayedCount()) + " of " + format.Count(s.TotalCount)
	}
	if s.Population != nil {
		adjacency := s.Options.Adjacency
		triangle := format.SelectText(adjacency.Triangle == dataset.TriangleUpper, "upper triangle", "whole matrix")
		return chart.SettingsLine(title, formatLoadReport(&s.Population.Report), string(adjacency.Edges)+" edges", triangle, truncation)
	}
	rank := ""
	if s.Rank() < min(cmp.Or(s.SampledRows, s.Rows)-1, len(s.Values)) { // centering alone lowers the rank to Rows-1
		rank = "rank " + format.Count(s.Rank())
	}
	centering := format.SelectText(s.Options.NoCenter, "not centred", "centred")
	scaling := cmp.Or(formatScaling(s.Preprocessing.IsStandardized, s.Preprocessing.Reason), "not scaled")
	return chart.SettingsLine(title, formatSpectrumShape(s), rank, formatFeatureSteps(s.Preprocessing.FeatureSteps), centering, scaling, truncation)
}

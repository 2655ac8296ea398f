package report

import (
	"cmp"
	"io"
	"math"

	"elbow/analysis/spectrum"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/report/saved"
)

// NewScree returns the output of elbow scree. Its attachment is the projection of spectra[0], by
// default on the suggested dimensions, or on those of the first elbow if none are suggested.
func NewScree(spectra []*app.Spectrum, settings *option.Settings) Report {
	plot := NewScreePlotter(settings, spectra).Plot(spectra)
	text := chart.VStack{ScreeHeadline(spectra), chart.Text{}, plot}
	for _, s := range spectra {
		text = append(text, chart.Text{})
		if len(spectra) > 1 {
			text = append(text, chart.Heading(s.Name), ScreeSettingsLine(s, ""))
		}
		text = append(text, ElbowTable(s), DiagnosticList(s.Diagnostics))
		if s.Population != nil {
			text = append(text, RejectionList(&s.Population.Report))
		}
	}
	text = append(text, chart.Text{}, EstimateTable(spectra, len(spectra) == 1))
	first := spectra[0]
	dimCount := cmp.Or(settings.Search.Dims, first.SuggestedDims(), getFirstElbow(first), 1)
	projectionFormat := selectProjectionFormat(settings.Projection)
	if settings.Projection != "" && projectionFormat == export.NPY && first.HasRenumberedRows() {
		text = append(text, chart.Text{}, chart.MutedParagraphs([]string{renumberedRowsNote}))
	}
	result := Report{Text: text, Content: ScreeContent(spectra, plot), Attachment: ProjectionAttachment(first, dimCount, projectionFormat)}
	if settings.Moments != "" {
		result.WriteMoments = first.Moments.Write
	}
	return result
}

// getFirstElbow returns the first elbow of s, or 0 if it has none.
func getFirstElbow(s *app.Spectrum) int {
	if len(s.Elbows) == 0 {
		return 0
	}
	return s.Elbows[0]
}

// ElbowTable has a row for each elbow, with its spread over the graphs of a population. An
// elbow in the noise has the glyph of its marker.
func ElbowTable(s *app.Spectrum) chart.Table {
	columns := []chart.Column{{Title: "elbow"}, {Title: "σ"}, {Title: "variance"}}
	if s.HasMultipleGraphs() {
		columns = append(columns, chart.Column{Title: "mean ± sd"}, chart.Column{Title: "range"})
	}
	cumulativeVariance := s.AxisValues(spectrum.AxisCumulativeVariance)
	return chart.Table{Columns: columns, RowCount: len(s.Elbows), Row: func(i int) []chart.Span {
		dimension := s.Elbows[i]
		value, share := math.NaN(), math.NaN()
		if dimension <= len(s.Values) {
			value, share = s.Values[dimension-1], cumulativeVariance[dimension-1]
		}
		cells := []chart.Span{chart.Strong(format.Count(dimension)), chart.Plain(format.Number(value, 5)), chart.Plain(format.Percent(share, 1))}
		if dimension > s.SignalCount() {
			cells[0] = chart.Muted(chart.HollowMarkerGlyph + " " + format.Count(dimension))
		}
		if s.HasMultipleGraphs() {
			spread := s.Population.ElbowSpread[i]
			cells = append(cells,
				chart.Plain(format.Fixed(spread.Mean, 1)+" ± "+format.Fixed(spread.Deviation, 1)),
				chart.Plain(format.Fixed(spread.Min, 0)+" to "+format.Fixed(spread.Max, 0)))
		}
		return cells
	}}
}

// ScreeContent exports the singular values, plot and the JSON document of elbow scree.
func ScreeContent(spectra []*app.Spectrum, plot chart.Plot) *export.Content {
	title := "Scree plot"
	if len(spectra) == 1 {
		title += " of " + spectra[0].Name
	}
	return &export.Content{
		Title: title, Figure: plot, Document: ScreeDocument(spectra),
		Table: func() export.Table { return exportSingularValues(spectra) },
	}
}

// exportSingularValues has a row for each displayed dimension of each spectrum.
func exportSingularValues(spectra []*app.Spectrum) export.Table {
	columns := []string{"dataset", "dimension", "singular_value", "variance_share", "cumulative_variance", "cumulative_sigma_share", "elbow", "noise_level"}
	var rows [][]any
	for _, s := range spectra {
		variance := s.AxisValues(spectrum.AxisVariance)
		cumulativeVariance := s.AxisValues(spectrum.AxisCumulativeVariance)
		cumulativeValue := s.AxisValues(spectrum.AxisCumulativeValue)
		elbowNumbers := map[int]any{}
		for i, dimension := range s.Elbows {
			elbowNumbers[dimension] = i + 1
		}
		for i, value := range s.Values[:s.DisplayedCount()] {
			rows = append(rows, []any{s.Name, i + 1, value, variance[i], cumulativeVariance[i], cumulativeValue[i], elbowNumbers[i+1], s.Estimates.NoiseLevel})
		}
	}
	return export.NewTable(columns, rows)
}

// ScreeDocument returns the writer of the JSON document of elbow scree.
func ScreeDocument(spectra []*app.Spectrum) func(io.Writer) error {
	results := make([]saved.Spectrum, len(spectra))
	for i, s := range spectra {
		results[i] = s.Spectrum
	}
	return func(w io.Writer) error { return saved.Encode(w, results) }
}

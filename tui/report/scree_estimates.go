package report

import (
	"math"
	"strconv"

	"elbow/analysis/health"
	"elbow/analysis/spectrum"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// Estimator is one estimate of the number of dimensions.
type Estimator struct {
	Name, Description string
	// GetValue returns NaN if the estimate is undefined or not computed.
	GetValue func(*app.Spectrum) float64
}

// ListEstimators returns the estimators in display order.
func ListEstimators() []Estimator {
	estimators := []Estimator{
		{"first elbow", "the best split into large and small values", func(s *app.Spectrum) float64 { return nanIfZero(getFirstElbow(s)) }},
	}
	for _, percent := range spectrum.VariancePercents() {
		share := strconv.Itoa(percent) + "%"
		estimators = append(estimators, Estimator{share + " of variance", "the fewest that keep " + share + " of the variance", func(s *app.Spectrum) float64 {
			return nanIfZero(s.DimsForVariance(percent))
		}})
	}
	return append(estimators,
		Estimator{"Gavish-Donoho", "how many values stand above white noise", func(s *app.Spectrum) float64 { return s.Estimates.GavishDonoho }},
		Estimator{"participation ratio", "as many equal components spread this evenly", func(s *app.Spectrum) float64 { return s.Estimates.ParticipationRatio }},
		Estimator{"effective rank", "the same by entropy; small values count more", getEffectiveRank},
		Estimator{"TwoNN", "of the manifold, from 2 neighbours", func(s *app.Spectrum) float64 { return s.Estimates.TwoNN }},
		Estimator{"Levina-Bickel", "of the manifold, from up to 20 neighbours", func(s *app.Spectrum) float64 { return s.Estimates.MLE }},
	)
}

// getEffectiveRank returns the rank without centering for parallel rows, whose centered spectrum
// has only their noise.
func getEffectiveRank(s *app.Spectrum) float64 {
	if s.Collapse != nil && s.Collapse.Cause == health.ParallelRows && !s.Options.NoCenter {
		return s.Collapse.EffectiveRank
	}
	return s.Estimates.EffectiveRank
}

func nanIfZero(dimCount int) float64 {
	if dimCount == 0 {
		return math.NaN()
	}
	return float64(dimCount)
}

// EstimateTable has a row for each estimator and a column for each spectrum.
func EstimateTable(spectra []*app.Spectrum, withDescriptions bool) chart.Table {
	estimators := ListEstimators()
	columns := []chart.Column{{Title: "estimate", AlignLeft: true}}
	for _, s := range spectra {
		columns = append(columns, chart.Column{Title: format.SelectText(len(spectra) > 1, s.Name, "dims"), Shrinkable: true})
	}
	if withDescriptions {
		columns = append(columns, chart.Column{AlignLeft: true})
	}
	return chart.Table{Columns: columns, RowCount: len(estimators), FrozenColumns: 1, Row: func(i int) []chart.Span {
		cells := []chart.Span{chart.Plain(estimators[i].Name)}
		for _, s := range spectra {
			cells = append(cells, chart.Strong(format.Number(estimators[i].GetValue(s), 3)))
		}
		if withDescriptions {
			cells = append(cells, chart.Muted(estimators[i].Description))
		}
		return cells
	}}
}

package report

import (
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics"
	"elbow/tui/export"
	"elbow/tui/option"
	"elbow/tui/report/saved"
)

type metricValues map[metrics.Key]float64

type candidateJSON struct {
	Name      string                 `json:"name"`
	Rows      int                    `json:"rows"`
	Verdict   metrics.Verdict        `json:"verdict"`
	Reason    string                 `json:"reason"`
	Rank      int                    `json:"rank"`
	Metrics   metricValues           `json:"metrics"`
	Spread    metricValues           `json:"spread"`
	Best      []metrics.Key          `json:"best"`
	Skipped   map[metrics.Key]string `json:"skipped"`
	Decisions []dataset.Decision     `json:"decisions"`
	findingsJSON
}

type compareJSON struct {
	Format         int      `json:"format"`
	Real           string   `json:"real"`
	Holdout        *string  `json:"holdout"`
	DriftedColumns []string `json:"drifted_columns"`
	saved.FeatureStepsJSON
	Baseline       metricValues       `json:"baseline"`
	BaselineSpread metricValues       `json:"baseline_spread"`
	Candidates     []candidateJSON    `json:"candidates"`
	Notes          []string           `json:"notes"`
	Decisions      []dataset.Decision `json:"decisions"`
}

func newCompareJSON(table *metrics.Table) compareJSON {
	document := compareJSON{
		Format: export.JSONFormat, Real: table.Real, Holdout: export.NilIfZero(table.Holdout), DriftedColumns: table.DriftedColumns,
		FeatureStepsJSON: saved.NewFeatureStepsJSON(table.FeatureSteps),
		Baseline:         metricValues{}, BaselineSpread: metricValues{},
		Notes: option.FormatDiagnostics(table.Diagnostics), Decisions: table.RealDataset.LoadInfo.Decisions,
	}
	for _, row := range table.Rows {
		recordCell(document.Baseline, document.BaselineSpread, row.Key, row.Baseline)
	}
	for i := range table.Candidates {
		document.Candidates = append(document.Candidates, newCandidateJSON(table, i))
	}
	return document
}

func newCandidateJSON(table *metrics.Table, index int) candidateJSON {
	candidate := &table.Candidates[index]
	document := candidateJSON{
		Name: candidate.Name, Rows: candidate.Rows, Verdict: candidate.Verdict, Reason: option.FormatDiagnostic(candidate.Reason),
		Metrics: metricValues{}, Spread: metricValues{}, Skipped: map[metrics.Key]string{},
		Rank: candidate.Rank, Decisions: candidate.Dataset.LoadInfo.Decisions, findingsJSON: newFindingsJSON(candidate),
	}
	for _, row := range table.Rows {
		cell := row.Cells[index]
		recordCell(document.Metrics, document.Spread, row.Key, cell)
		if cell.State == metrics.Skipped {
			document.Skipped[row.Key] = option.FormatDiagnostic(cell.Reason)
		}
		if cell.Best {
			document.Best = append(document.Best, row.Key)
		}
	}
	return document
}

// recordCell stores the value of a measured cell in values, and its spread, if any, in spreads.
func recordCell(values, spreads metricValues, key metrics.Key, cell metrics.Cell) {
	if cell.State != metrics.Measured {
		return
	}
	values[key] = cell.Value
	if !math.IsNaN(cell.Spread) {
		spreads[key] = cell.Spread
	}
}

package saved

import (
	"elbow/analysis/health"
	"elbow/tui/export"
)

// HealthJSON is the health object of info, scree and rank.
type HealthJSON struct {
	ConstantColumns   int           `json:"constant_columns"`
	DuplicateRows     int           `json:"duplicate_rows"`
	MeanCosine        *float64      `json:"mean_cosine"`
	EffectiveRank     *float64      `json:"effective_rank"`
	EffectiveRankRows int           `json:"effective_rank_rows"`
	IsCollapsed       bool          `json:"collapsed"`
	Cause             *health.Cause `json:"cause"`
}

// NewHealthJSON encodes report. It returns nil if report is nil.
func NewHealthJSON(report *health.Report) *HealthJSON {
	if report == nil {
		return nil
	}
	return &HealthJSON{
		ConstantColumns: report.ConstantColumnCount, DuplicateRows: report.DuplicateRowCount, MeanCosine: nullIfNaN(report.MeanCosine),
		EffectiveRank: nullIfNaN(report.EffectiveRank), EffectiveRankRows: report.EffectiveRankRows,
		IsCollapsed: report.IsCollapsed(), Cause: export.NilIfZero(report.Cause),
	}
}

// decodeCollapse returns the report of collapsed data with that shape, or nil. encoded may be nil.
func (encoded *HealthJSON) decodeCollapse(rowCount, columnCount int) *health.Report {
	if encoded == nil || encoded.Cause == nil {
		return nil
	}
	return &health.Report{
		RowCount: rowCount, ColumnCount: columnCount, ConstantColumnCount: encoded.ConstantColumns, DuplicateRowCount: encoded.DuplicateRows,
		MeanCosine: nanIfNull(encoded.MeanCosine), EffectiveRank: nanIfNull(encoded.EffectiveRank), EffectiveRankRows: encoded.EffectiveRankRows,
		Cause: *encoded.Cause,
	}
}

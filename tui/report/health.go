package report

import (
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/health"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// describeCollapse states the cause of a collapsed report in plain words.
func describeCollapse(report *health.Report) string {
	switch report.Cause {
	case health.IdenticalRows:
		return "all " + format.Count(report.RowCount) + " rows are identical"
	case health.ConstantColumns:
		return format.Count(report.ConstantColumnCount) + " of " + format.Count(report.ColumnCount) + " columns are constant"
	case health.DuplicateRows:
		return format.Count(report.DuplicateRowCount) + " of " + format.Count(report.RowCount) + " rows are duplicates"
	}
	return "rows are nearly parallel, effective rank " + format.Fixed(report.EffectiveRank, 1) + " of " + format.Count(report.ColumnCount)
}

// collapseText states that the data of report has collapsed, and how.
func collapseText(report *health.Report) chart.Text {
	return chart.Text{{Text: "collapsed: " + describeCollapse(report), Style: theme.Error}}
}

// formatHealthCounts lists the measurements of report, except the one that describeCollapse states.
func formatHealthCounts(report *health.Report) string {
	cosine := report.MeanCosine
	if math.Abs(cosine) < 0.005 {
		cosine = 0 // prevents -0.00
	}
	var counts string
	if report.Cause != health.ConstantColumns {
		counts += format.CountWithNoun(report.ConstantColumnCount, "constant column") + ", "
	}
	if report.Cause != health.DuplicateRows {
		counts += format.CountWithNoun(report.DuplicateRowCount, "duplicate") + ", "
	}
	return counts + "mean cosine " + format.Fixed(cosine, 2)
}

// healthText shows the verdict of report, and then its measurements.
func healthText(report *health.Report) chart.Text {
	verdict := chart.Text{chart.Plain("not collapsed")}
	if report.IsCollapsed() {
		verdict = collapseText(report)
	}
	return append(verdict, chart.Muted(" ("+formatHealthCounts(report)+")"))
}

// HealthProperty is the entry for report in the properties of data. It is empty if report is nil
// or data cannot collapse.
func HealthProperty(data *dataset.Dataset, report *health.Report) chart.KeyValueList {
	if report == nil || !health.Applies(data) {
		return nil
	}
	return chart.KeyValueList{{Name: "health", Value: healthText(report)}}
}

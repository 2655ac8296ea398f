package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
)

// DirectionLegend explains the symbols before the titles in MetricTable.
const DirectionLegend = "↑ higher is better   ↓ lower   ≈ nearest the baseline"

const (
	// MetricDecimals is the precision of every number in a table of metrics, columns or pairs.
	MetricDecimals = 3
	// exactDigits is the number of significant digits that TSGM's tutorial quotes.
	exactDigits = 5
)

// FormatExactCell returns the value of cell with exactDigits significant digits or with its spread, or its state.
func FormatExactCell(cell metrics.Cell) string {
	switch {
	case cell.State == metrics.Pending:
		return "…"
	case cell.Spread > 0:
		// The mean of several runs is known to the second digit of their spread at best.
		decimals := max(0, 1-int(math.Floor(math.Log10(cell.Spread))))
		return format.Fixed(cell.Value, decimals) + " ±" + format.Fixed(cell.Spread, decimals)
	}
	return format.Number(cell.Value, exactDigits)
}

// ListShownRows returns the rows of table that are not skipped for every candidate, or all rows
// if none would remain.
func ListShownRows(table *metrics.Table) []metrics.Row {
	rows := slices.DeleteFunc(slices.Clone(table.Rows), func(row metrics.Row) bool {
		return !slices.ContainsFunc(row.Cells, func(cell metrics.Cell) bool { return cell.State != metrics.Skipped })
	})
	if len(rows) == 0 {
		return table.Rows
	}
	return rows
}

// selectExponent returns the power of ten in which the cells of row are shown. It is 0 unless
// they would otherwise all be near zero, or too long.
func selectExponent(row *metrics.Row) int {
	const minPlain, maxPlain = 0.01, 1e4
	magnitude := 0.0
	for _, cell := range append([]metrics.Cell{row.Baseline}, row.Cells...) {
		if cell.State == metrics.Measured {
			magnitude = max(magnitude, math.Abs(cell.Value))
		}
	}
	hasArbitraryScale := row.Key == metrics.Distance || row.Key == metrics.Wasserstein || row.Key == metrics.MMD2
	if magnitude >= maxPlain || hasArbitraryScale && magnitude > 0 && magnitude < minPlain {
		return int(math.Floor(math.Log10(magnitude)))
	}
	return 0
}

// FormatMetric formats value with MetricDecimals decimals, and without the sign of a zero.
func FormatMetric(value float64) string {
	if roundsToZero(value) {
		value = 0
	}
	return format.Fixed(value, MetricDecimals)
}

func roundsToZero(value float64) bool { return math.Abs(value) < math.Pow10(-MetricDecimals)/2 }

// formatMetricColumn formats getCell of each of rows, padded so that the decimal points align.
func formatMetricColumn(rows []metrics.Row, getCell func(*metrics.Row) metrics.Cell) []string {
	texts, spreads := make([]string, len(rows)), make([]string, len(rows))
	spreadWidth := 0
	for i := range rows {
		cell, unit := getCell(&rows[i]), math.Pow10(selectExponent(&rows[i]))
		texts[i] = format.SelectText(cell.State == metrics.Pending, "…", FormatMetric(cell.Value/unit))
		if cell.Spread > 0 {
			spreads[i] = " ±" + FormatMetric(cell.Spread/unit)
		}
		spreadWidth = max(spreadWidth, chart.TextWidth(spreads[i]))
	}
	for i := range texts {
		texts[i] += fmt.Sprintf("%-*s", spreadWidth, spreads[i])
	}
	return texts
}

func formatMetricTitle(row *metrics.Row) string {
	symbols := map[metrics.Direction]string{metrics.Higher: "↑", metrics.Lower: "↓", metrics.NearBaseline: "≈"}
	title := symbols[row.Better] + " " + row.Title
	if exponent := selectExponent(row); exponent != 0 {
		title += fmt.Sprintf(" ×1e%d", exponent)
	}
	return title
}

// MetricTable has a line for each of ListShownRows, and after its frozen columns a column for
// each candidate index in order. keys has the metric of each line, or "" for a heading.
func MetricTable(table *metrics.Table, order []int) (widget chart.Table, keys []metrics.Key) {
	const maxNameWidth = 16
	rows, labels := ListShownRows(table), LabelCandidates(table, maxNameWidth)
	widget = chart.Table{Columns: []chart.Column{{AlignLeft: true}, {Title: "baseline"}}, FrozenColumns: 2}
	baselines := formatMetricColumn(rows, func(row *metrics.Row) metrics.Cell { return row.Baseline })
	var columns [][]string
	for _, i := range order {
		widget.Columns = append(widget.Columns, chart.Column{Title: labels[i]})
		columns = append(columns, formatMetricColumn(rows, func(row *metrics.Row) metrics.Cell { return row.Cells[i] }))
	}
	var lines [][]chart.Span
	for i, row := range rows {
		if i == 0 || row.Group != rows[i-1].Group {
			lines = append(lines, []chart.Span{chart.Strong(string(row.Group))})
			keys = append(keys, "")
		}
		cells := []chart.Span{chart.Plain(formatMetricTitle(&row)), chart.Muted(baselines[i])}
		for _, column := range columns {
			cells = append(cells, chart.Plain(column[i]))
		}
		lines = append(lines, cells)
		keys = append(keys, row.Key)
	}
	widget.RowCount = len(lines)
	widget.Row = func(line int) []chart.Span { return slices.Clone(lines[line]) }
	return widget, keys
}

// formatSmallDistances returns a line for each Distance that MetricTable rounds to zero.
func formatSmallDistances(table *metrics.Table) (lines []string) {
	row := table.Row(metrics.Distance)
	if row == nil {
		return nil
	}
	for i, cell := range row.Cells {
		if cell.Value > 0 && roundsToZero(cell.Value/math.Pow10(selectExponent(row))) {
			lines = append(lines, "the distance of "+table.Candidates[i].Name+" is "+FormatExactCell(cell))
		}
	}
	return lines
}

// canApply reports whether reference has the order in time or the labels that key measures.
func canApply(key metrics.Key, reference *dataset.Dataset) bool {
	switch key {
	case metrics.ACFGap, metrics.SpectralEntropy:
		return reference.Kind == dataset.Series
	case metrics.LabelEntropy:
		return reference.Labels != nil
	default:
		return true
	}
}

// formatSkipReasons returns a line for each distinct reason, with the metrics that it applies to.
// It omits those that no option could make apply.
func formatSkipReasons(table *metrics.Table) []string {
	var reasons []string
	titlesByReason := map[string][]string{}
	for _, row := range table.Rows {
		if !canApply(row.Key, table.RealDataset) {
			continue
		}
		for _, cell := range row.Cells {
			reason := option.FormatDiagnostic(cell.Reason)
			titles := titlesByReason[reason]
			if cell.State != metrics.Skipped || slices.Contains(titles, row.Title) {
				continue
			}
			if titles == nil {
				reasons = append(reasons, reason)
			}
			titlesByReason[reason] = append(titles, row.Title)
		}
	}
	lines := make([]string, len(reasons))
	for i, reason := range reasons {
		lines[i] = "skipped " + strings.Join(titlesByReason[reason], ", ") + ": " + reason
	}
	return lines
}

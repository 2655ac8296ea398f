package report

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/metrics"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/theme"
)

// NewCompare returns the output of elbow compare.
func NewCompare(table *metrics.Table) Report {
	order := ListCandidatesByRank(table)
	var verdicts chart.KeyValueList
	for position, verdict := range VerdictList(table, order) {
		verdicts = append(append(verdicts, verdict), listWorstFindings(&table.Candidates[order[position]])...)
	}
	metricTable, _ := MetricTable(table, order)
	return Report{
		Text: chart.VStack{
			verdicts, ComparisonWarnings(table), chart.Text{}, metricTable, chart.Text{},
			chart.Text{chart.Muted(DirectionLegend)}, ComparisonNotes(table),
		},
		Content: CompareContent(table),
	}
}

// listWorstFindings returns a line for the first columns of candidate and one for its first pairs.
func listWorstFindings(candidate *metrics.Candidate) (lines chart.KeyValueList) {
	const maxColumns, maxPairs = 3, 2
	var columnTexts, pairTexts []string
	for _, column := range candidate.Columns[:min(len(candidate.Columns), maxColumns)] {
		columnTexts = append(columnTexts, column.Name+" "+format.Fixed(column.Distance, 2))
	}
	if columnTexts != nil {
		lines = append(lines, chart.KeyValue{Value: chart.Text{chart.Muted("worst columns: " + strings.Join(columnTexts, ", "))}})
	}
	if candidate.Pairs != nil {
		for _, pair := range candidate.Pairs.Ranked[:min(len(candidate.Pairs.Ranked), maxPairs)] {
			pairTexts = append(pairTexts, FormatPairNames(pair)+" "+format.Fixed(pair.Distance, 2))
		}
		lines = append(lines, chart.KeyValue{Value: chart.Text{chart.Muted("worst pairs: " + strings.Join(pairTexts, ", "))}})
	}
	return lines
}

// ListCandidatesByRank returns the indices of table.Candidates from best to worst, or in argument
// order until they are ranked.
func ListCandidatesByRank(table *metrics.Table) []int {
	indices := make([]int, len(table.Candidates))
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(table.Candidates[a].Rank, table.Candidates[b].Rank) })
	return indices
}

// LabelCandidates returns each candidate's name without the prefix and suffix that all share,
// truncated to maxWidth. If there are several, the rank precedes it.
func LabelCandidates(table *metrics.Table, maxWidth int) []string {
	trimAffixes := format.NewAffixTrimmer(len(table.Candidates), func(i int) string { return table.Candidates[i].Name })
	labels := make([]string, len(table.Candidates))
	for i, candidate := range table.Candidates {
		labels[i] = chart.TruncateMiddle(trimAffixes(candidate.Name), maxWidth)
		if candidate.Rank > 0 && len(labels) > 1 {
			labels[i] = "#" + strconv.Itoa(candidate.Rank) + " " + labels[i]
		}
	}
	return labels
}

// VerdictSpan shows verdict in the style of its severity, or an ellipsis if it is empty.
func VerdictSpan(verdict metrics.Verdict) chart.Span {
	styles := map[metrics.Verdict]theme.Style{metrics.Good: theme.Success, metrics.Leak: theme.Error, metrics.Unfaithful: theme.Error, "": theme.Muted}
	return chart.Span{Text: cmp.Or(string(verdict), "…"), Style: cmp.Or(styles[verdict], theme.Warn)}
}

// VerdictList shows the verdict and the reason of each candidate index in order.
func VerdictList(table *metrics.Table, order []int) chart.KeyValueList {
	const maxNameWidth = 20
	var verdicts chart.KeyValueList
	labels := LabelCandidates(table, maxNameWidth)
	for _, i := range order {
		candidate := table.Candidates[i]
		text := chart.Text{VerdictSpan(candidate.Verdict)}
		if candidate.Reason.Message != "" {
			text = append(text, chart.Plain(": "+option.FormatDiagnostic(candidate.Reason)))
		}
		verdicts = append(verdicts, chart.KeyValue{Name: labels[i], Value: text})
	}
	return verdicts
}

// FormatComparisonWarnings returns a sentence for each problem of the inputs that the verdicts
// depend on: a drifted holdout, and min-max scaled candidates.
func FormatComparisonWarnings(table *metrics.Table) []string {
	const maxNames = 3
	var warnings, scaledNames []string
	if names := table.DriftedColumns; len(names) > 0 {
		warnings = append(warnings, "The holdout has drifted from the real data in "+JoinFirst(names, maxNames)+".")
	}
	for _, candidate := range table.Candidates {
		if candidate.IsMinMaxScaled {
			scaledNames = append(scaledNames, candidate.Name)
		}
	}
	if scaledNames != nil {
		warnings = append(warnings, "Undo the min-max scaling of "+JoinFirst(scaledNames, maxNames)+": the real data is not scaled.")
	}
	return warnings
}

// JoinFirst lists at most limit of names, and counts the others.
func JoinFirst(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return strings.Join(names[:limit], ", ") + " and " + format.Count(len(names)-limit) + " more"
}

// ComparisonWarnings shows FormatComparisonWarnings.
func ComparisonWarnings(table *metrics.Table) (lines chart.VStack) {
	for _, warning := range FormatComparisonWarnings(table) {
		lines = append(lines, chart.Text{chart.Warn(warning)})
	}
	return lines
}

// FormatComparisonNotes says what was compared, how, and which metrics were skipped.
func FormatComparisonNotes(table *metrics.Table) []string {
	datasets := format.Join("real: "+table.Real, "holdout: "+cmp.Or(table.Holdout, "none"))
	return slices.Concat([]string{datasets}, formatSmallDistances(table), formatSkipReasons(table), option.FormatDiagnostics(table.Diagnostics))
}

// ComparisonNotes shows FormatComparisonNotes.
func ComparisonNotes(table *metrics.Table) chart.VStack {
	return chart.MutedParagraphs(FormatComparisonNotes(table))
}

// CompareContent exports the verdicts, the metric table and the JSON document of elbow compare.
func CompareContent(table *metrics.Table) *export.Content {
	return &export.Content{
		Title:    "Synthetic data against " + table.Real,
		Document: func(w io.Writer) error { return export.WriteJSON(w, newCompareJSON(table)) },
		Summary:  func() export.Table { return exportVerdicts(table) },
		Table:    func() export.Table { return exportMetrics(table) },
	}
}

func exportVerdicts(table *metrics.Table) export.Table {
	var rows [][]any
	for _, i := range ListCandidatesByRank(table) {
		candidate := table.Candidates[i]
		rows = append(rows, []any{candidate.Rank, candidate.Name, string(candidate.Verdict), option.FormatDiagnostic(candidate.Reason)})
	}
	return export.NewTable([]string{"rank", "candidate", "verdict", "reason"}, rows)
}

func exportMetrics(table *metrics.Table) export.Table {
	columns := []string{"metric", "group", "better", "baseline"}
	verdicts := []any{"verdict", nil, nil, nil}
	for _, candidate := range table.Candidates {
		columns = append(columns, candidate.Name)
		verdicts = append(verdicts, string(candidate.Verdict))
	}
	var rows [][]any
	for _, row := range table.Rows {
		cells := []any{string(row.Key), string(row.Group), string(row.Better), row.Baseline.Value}
		for _, cell := range row.Cells {
			if math.IsNaN(cell.Value) {
				cells = append(cells, "skipped: "+option.FormatDiagnostic(cell.Reason))
			} else {
				cells = append(cells, cell.Value)
			}
		}
		rows = append(rows, cells)
	}
	return export.NewTable(columns, append(rows, verdicts))
}

// Package htmlreport writes a comparison as one self-contained HTML page. The page has no script
// and loads nothing. By default it shows no real row, identifier or rare category.
package htmlreport

import (
	"cmp"
	"context"
	_ "embed"
	"html/template"
	"io"
	"strings"

	"elbow/analysis/metrics"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/report"
)

//go:embed report.html
var pageTemplate string

// page is the data of pageTemplate.
type page struct {
	Real       string
	ShowRows   bool
	Candidates []section
	Warnings   []string
	// MetricTitles and MetricRows are the metric table. A row with one cell is a heading.
	MetricTitles []string
	MetricRows   [][]string
	MetricLegend string
	Notes        []string
}

// NewAttachment returns the report of table. showRows adds the copied rows, the real rows'
// points, rare categories and extremes.
func NewAttachment(table *metrics.Table, showRows bool) *report.Attachment {
	return &report.Attachment{
		Name: "report", Description: "one page to share, without real rows", Format: export.HTML,
		Write: func(ctx context.Context, w io.Writer) error { return writePage(ctx, w, table, showRows) },
	}
}

func writePage(ctx context.Context, w io.Writer, table *metrics.Table, showRows bool) error {
	var privacy *redactor
	if !showRows {
		privacy = newRedactor(table)
	}
	data := page{Real: table.Real, ShowRows: showRows, Warnings: report.FormatComparisonWarnings(table), MetricLegend: report.DirectionLegend}
	order := report.ListCandidatesByRank(table)
	for _, i := range order {
		if err := ctx.Err(); err != nil {
			return err
		}
		candidate := &table.Candidates[i]
		current := section{Candidate: candidate, Reason: privacy.redactText(option.FormatDiagnostic(candidate.Reason))}
		if err := cmp.Or(current.addFindings(table, privacy), current.addMap(ctx, privacy)); err != nil {
			return err
		}
		data.Candidates = append(data.Candidates, current)
	}
	data.addMetrics(table, order)
	for _, note := range report.FormatComparisonNotes(table) {
		data.Notes = append(data.Notes, privacy.redactText(note))
	}
	parsed, err := template.New("report").Funcs(template.FuncMap{
		"text": format.EscapeControls, "number": report.FormatMetric, "count": format.Count[int],
		"percent":     func(share float64) string { return format.Percent(share, 1) },
		"pairNames":   report.FormatPairNames,
		"pairProblem": report.DescribePairProblem,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(w, data)
}

func (p *page) addMetrics(table *metrics.Table, order []int) {
	widget, _ := report.MetricTable(table, order)
	for _, column := range widget.Columns {
		p.MetricTitles = append(p.MetricTitles, column.Title)
	}
	for line := range widget.RowCount {
		var cells []string
		for _, span := range widget.Row(line) {
			// A figure space is as wide as a digit, and HTML does not collapse it.
			text := strings.TrimRight(span.Text, " ")
			cells = append(cells, text+strings.Repeat("\u2007", len(span.Text)-len(text)))
		}
		p.MetricRows = append(p.MetricRows, cells)
	}
}

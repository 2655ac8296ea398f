package htmlreport

import (
	"html/template"

	"elbow/analysis/metrics"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/pairs"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/report"
)

// The limits of a section.
const (
	maxColumns, maxColumnFigures = 8, 3
	maxPairs, maxHeatMapColumns  = 5, 16
	maxCopies                    = 20
)

// section is the part of the page about one candidate.
type section struct {
	*metrics.Candidate
	// Reason replaces that of Candidate with its redacted text.
	Reason       string
	WorstColumns []columnRow
	Figures      []figure
	WorstPairs   []*pairs.Pair
	// PairHeatMap and OverlayPlot are empty if they are not shown.
	PairHeatMap, OverlayPlot template.HTML
	// Map is nil if it is not shown.
	Map *mapFigure
	// LeakCount is the number of copies that chance does not explain.
	LeakCount int
	// CopyTitles and CopyRows are nil unless real rows are shown.
	CopyTitles []string
	CopyRows   [][]any
}

type columnRow struct {
	*columns.Result
	// Problem has the redacted messages of Result.Problems.
	Problem string
}

// figure is the distribution of a column, as either Plot or Bars.
type figure struct {
	Title string
	Plot  template.HTML
	Bars  []report.HistogramBar
	// MaxShare is the share that a bar of full width stands for.
	MaxShare float64
}

// ComputeWidth returns the width of the bar for share, as a percentage.
func (f figure) ComputeWidth(share float64) int { return int(100*share/f.MaxShare + 0.5) }

// addFindings sets the columns, pairs and copies of s. privacy is nil if real rows are shown.
func (s *section) addFindings(table *metrics.Table, privacy *redactor) (err error) {
	for _, column := range s.Columns[:min(len(s.Columns), maxColumns)] {
		s.WorstColumns = append(s.WorstColumns, columnRow{Result: &column, Problem: privacy.redactText(report.FormatProblems(&column))})
		if len(s.Figures) < maxColumnFigures && len(column.Histogram.Labels) > 0 && !privacy.isIdentifier(&column) {
			if err := s.addFigure(&column, privacy); err != nil {
				return err
			}
		}
	}
	if s.Pairs != nil {
		s.WorstPairs = s.Pairs.Ranked[:min(len(s.Pairs.Ranked), maxPairs)]
	}
	if s.Pairs != nil && s.Pairs.Ranked[0].IsProblem && len(s.Pairs.Names) <= maxHeatMapColumns {
		if s.PairHeatMap, err = renderSVG(report.PairHeatMap(s.Pairs)); err != nil {
			return err
		}
	}
	s.LeakCount = report.CountLeaks(s.Copies)
	if privacy != nil {
		return nil
	}
	return s.addRealRows(table)
}

func (s *section) addFigure(column *columns.Result, privacy *redactor) (err error) {
	distribution := figure{Title: column.Name}
	if plot, ok := report.HistogramPlot(column); ok {
		// The caption has the name and the legend, which would cover the curves.
		plot.X.Name = ""
		for i := range plot.Curves {
			plot.Curves[i].Name = ""
		}
		distribution.Plot, err = renderSVG(plot)
	} else {
		distribution.Bars = privacy.listBars(s.Candidate, column)
		distribution.MaxShare = report.FindMaxShare(distribution.Bars)
	}
	s.Figures = append(s.Figures, distribution)
	return err
}

func (s *section) addRealRows(table *metrics.Table) (err error) {
	copies := report.ExportCopies(table, s.Candidate, s.Copies[:min(len(s.Copies), maxCopies)])
	s.CopyTitles = copies.Columns
	for i := range copies.RowCount {
		cells := copies.Row(i)
		for j, cell := range cells {
			if number, isNumber := cell.(float64); isNumber {
				cells[j] = report.FormatMetric(number)
			}
		}
		s.CopyRows = append(s.CopyRows, cells)
	}
	if s.Overlay != nil {
		plot := report.OverlayPlot(s.Overlay)
		clear(plot.Scatter.Names) // the caption has the legend
		s.OverlayPlot, err = renderSVG(plot)
	}
	return err
}

// renderSVG marks the figure as safe, because the SVG canvas escapes all text.
func renderSVG(widget chart.Widget) (template.HTML, error) {
	element, err := export.RenderInlineSVG(widget)
	return template.HTML(element), err
}

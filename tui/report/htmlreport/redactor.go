package htmlreport

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics"
	"elbow/analysis/metrics/columns"
	"elbow/tui/report"
)

const (
	// minCategoryRows is the number of rows that a category needs to be named.
	minCategoryRows = 10
	hiddenCategory  = "a rare category"
)

// redactor removes the values that can identify a real row: rare categories, identifiers, and
// the extremes of a column. A nil redactor removes nothing.
type redactor struct {
	table *metrics.Table
	// minRows is minCategoryRows, or more so that a category spans at least two groups.
	minRows int
	// quoted matches the categories in a message, which are Go string literals.
	quoted *regexp.Regexp
	// isPublic has the literals of the categories that may be named.
	isPublic map[string]bool
	extremes *strings.Replacer
}

func newRedactor(table *metrics.Table) *redactor {
	r := &redactor{table: table, minRows: minCategoryRows, quoted: regexp.MustCompile(`"(\\.|[^"\\])*"`), isPublic: map[string]bool{}}
	if groups := table.RealDataset.Groups; groups != nil {
		for _, rowCount := range groups.CountClasses() {
			r.minRows = max(r.minRows, rowCount+1)
		}
	}
	names := append([]string{table.Real, table.Holdout}, table.RealDataset.Schema.Names()...)
	var replacements []string
	for _, candidate := range table.Candidates {
		names = append(names, candidate.Name)
		for _, column := range candidate.Columns {
			names = append(names, column.Name)
			replacements = append(replacements, listExtremeReplacements(&column)...)
			for _, bar := range report.ListHistogramBars(&column) {
				if column.Kind == columns.Categorical && r.isPublicCategory(&candidate, &column, bar) {
					r.isPublic[strconv.Quote(bar.Label)] = true
				}
			}
		}
	}
	if strings.Contains(strings.Join(names, ""), `"`) {
		// A quote in a name would pair with that of a category, so the longest span is removed.
		r.quoted = regexp.MustCompile(`(?s)".*"`)
	}
	r.extremes = strings.NewReplacer(replacements...)
	return r
}

// listExtremeReplacements returns each phrase with which a problem can quote the real minimum or
// maximum of column, followed by its replacement.
func listExtremeReplacements(column *columns.Result) (replacements []string) {
	if column.Kind != columns.Numeric && column.Kind != columns.Datetime {
		return nil
	}
	for _, relation := range []string{"below ", "above ", "at most ", "equal to "} {
		replacements = append(replacements,
			relation+columns.FormatValue(column.Kind, column.RealRange.Min)+" (", relation+"the real minimum (",
			relation+columns.FormatValue(column.Kind, column.RealRange.Max)+" (", relation+"the real maximum (")
	}
	return replacements
}

// isIdentifier reports whether the values of column name rows or their owners.
func (r *redactor) isIdentifier(column *columns.Result) bool {
	if r == nil {
		return false
	}
	schema := r.table.RealDataset.Schema
	index := schema.Find(column.Name)
	if index < 0 {
		return false
	}
	source := &schema.Columns[index]
	return source.Role == dataset.RoleID || source.Role == dataset.RoleGroup || source.Type == dataset.TypeText
}

// isPublicCategory reports whether bar has r.minRows real rows, or none and that many
// synthetic rows.
func (r *redactor) isPublicCategory(candidate *metrics.Candidate, column *columns.Result, bar report.HistogramBar) bool {
	rowCount := bar.Real * (1 - column.RealMissingRate) * float64(r.table.RealDataset.Len())
	if bar.Real == 0 {
		rowCount = bar.Synthetic * (1 - column.MissingRate) * float64(candidate.Rows)
	}
	return int(math.Round(rowCount)) >= r.minRows && !r.isIdentifier(column)
}

// redactText redacts a reason, a problem or a diagnostic.
func (r *redactor) redactText(text string) string {
	if r == nil {
		return text
	}
	return r.quoted.ReplaceAllStringFunc(r.extremes.Replace(text), func(literal string) string {
		if r.isPublic[literal] {
			return literal
		}
		return hiddenCategory
	})
}

// listBars returns the bins of column, with its rare categories merged into the last one.
func (r *redactor) listBars(candidate *metrics.Candidate, column *columns.Result) []report.HistogramBar {
	bars := report.ListHistogramBars(column)
	if r == nil || column.Kind != columns.Categorical {
		return bars
	}
	var public []report.HistogramBar
	rare := report.HistogramBar{Label: "rare categories"}
	for _, bar := range bars {
		if r.isPublicCategory(candidate, column, bar) {
			public = append(public, bar)
		} else {
			rare.Real += bar.Real
			rare.Synthetic += bar.Synthetic
		}
	}
	if len(public) < len(bars) {
		public = append(public, rare)
	}
	return public
}

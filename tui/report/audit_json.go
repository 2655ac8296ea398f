package report

import (
	"io"

	"elbow/analysis/audit"
	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/tui/app"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/report/saved"
	"elbow/tui/sample"
)

// auditRowJSON identifies a row. Its other fields are strings, or nil where the row has none.
type auditRowJSON struct {
	Row  int `json:"row"`
	Part any `json:"part"`
	Name any `json:"name"`
	// Label is a number for regression.
	Label any `json:"label"`
}

func omitEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func newAuditRowJSON(result *app.Audit, row int32) auditRowJSON {
	member := locateMember(result.Result, row)
	data := member.Dataset
	encoded := auditRowJSON{
		Row: data.SourceRow(member.Row), Part: omitEmpty(member.Part), Name: omitEmpty(sample.GetName(data, member.Row)), Label: omitEmpty(member.GetLabel()),
	}
	if result.Task == knn.Regress && encoded.Label != nil {
		encoded.Label = data.Labels.Values[data.Labels.ClassIndices[member.Row]]
	}
	return encoded
}

// export returns a cell for each of listAuditColumns. details are the first ones after isFlagged.
func (r auditRowJSON) export(issue string, isFlagged bool, details ...any) []any {
	cells := make([]any, len(listAuditColumns()))
	copy(cells, append([]any{issue, r.Row, r.Part, r.Name, r.Label, format.SelectText(isFlagged, "yes", "no")}, details...))
	return cells
}

type labelIssueJSON struct {
	auditRowJSON
	// Suggested has the type of Label.
	Suggested       any     `json:"suggested"`
	Score           float64 `json:"score"`
	IsProbablyWrong bool    `json:"probably_wrong"`
}

func newLabelIssueJSON(result *app.Audit, issue audit.LabelIssue) labelIssueJSON {
	encoded := labelIssueJSON{auditRowJSON: newAuditRowJSON(result, issue.Row), Suggested: issue.SuggestedValue, Score: issue.Score, IsProbablyWrong: issue.IsProbablyWrong}
	if result.Task != knn.Regress {
		encoded.Suggested = formatSuggestion(result, issue)
	}
	return encoded
}

type duplicateJSON struct {
	auditRowJSON
	OtherRow      int     `json:"other_row"`
	OtherPart     any     `json:"other_part"`
	OtherName     any     `json:"other_name"`
	OtherLabel    any     `json:"other_label"`
	Distance      float64 `json:"distance"`
	IsExact       bool    `json:"exact"`
	IsAcrossSplit bool    `json:"across_split"`
}

func newDuplicateJSON(result *app.Audit, duplicate audit.Duplicate) duplicateJSON {
	other := newAuditRowJSON(result, duplicate.Original)
	return duplicateJSON{
		auditRowJSON: newAuditRowJSON(result, duplicate.Row), OtherRow: other.Row, OtherPart: other.Part, OtherName: other.Name, OtherLabel: other.Label,
		Distance: duplicate.Distance, IsExact: duplicate.IsExact, IsAcrossSplit: duplicate.IsAcrossSplit,
	}
}

type duplicateCounts struct {
	Total       int `json:"total"`
	Exact       int `json:"exact"`
	AcrossSplit int `json:"across_split"`
	OtherLabel  int `json:"other_label"`
}

func countDuplicates(duplicates []audit.Duplicate) duplicateCounts {
	counts := duplicateCounts{Total: len(duplicates)}
	for _, duplicate := range duplicates {
		if duplicate.IsExact {
			counts.Exact++
		}
		if duplicate.IsAcrossSplit {
			counts.AcrossSplit++
		}
		if duplicate.HasOtherLabel {
			counts.OtherLabel++
		}
	}
	return counts
}

type outlierJSON struct {
	auditRowJSON
	Score     float64 `json:"score"`
	IsOutlier bool    `json:"outlier"`
}

type auditJSON struct {
	Format int              `json:"format"`
	Rows   int              `json:"rows"`
	Task   *knn.Task        `json:"task"`
	Label  *string          `json:"label"`
	Group  *string          `json:"group"`
	Metric neighbors.Metric `json:"metric"`
	Dims   int              `json:"dims"`
	saved.FeatureStepsJSON
	Standardized       bool               `json:"standardised"`
	ProbablyWrongCount *int               `json:"probably_wrong"`
	ContradictedCount  *int               `json:"contradicted"`
	DuplicateCounts    duplicateCounts    `json:"duplicate_counts"`
	OutlierCount       int                `json:"outlier_count"`
	Discriminability   *float64           `json:"discriminability"`
	LabelIssues        []labelIssueJSON   `json:"label_issues"`
	Duplicates         []duplicateJSON    `json:"duplicates"`
	Outliers           []outlierJSON      `json:"outliers"`
	Notes              []string           `json:"notes"`
	Decisions          []dataset.Decision `json:"decisions"`
}

// newAuditDocument returns the writer of the JSON document of elbow audit, with at most top entries in each list.
func newAuditDocument(result *app.Audit, top int) func(io.Writer) error {
	return func(w io.Writer) error {
		document := auditJSON{
			Format: export.JSONFormat, Rows: result.RowCount(), Task: export.NilIfZero(result.Task), Label: export.NilIfZero(result.Label),
			Group: export.NilIfZero(result.Group), Metric: result.Metric, Dims: result.Dims,
			FeatureStepsJSON: saved.NewFeatureStepsJSON(result.FeatureSteps), Standardized: result.Standardized,
			DuplicateCounts: countDuplicates(result.Duplicates), OutlierCount: result.CountOutliers(),
			Notes: option.FormatDiagnostics(result.Diagnostics), Decisions: result.Input.LoadInfo.Decisions,
		}
		if labels := result.Labels; labels != nil {
			document.ProbablyWrongCount, document.ContradictedCount = &labels.ProbablyWrongCount, &labels.ContradictedCount
			for _, issue := range labels.Issues[:min(top, len(labels.Issues))] {
				document.LabelIssues = append(document.LabelIssues, newLabelIssueJSON(result, issue))
			}
		}
		if result.Discriminability != nil {
			document.Discriminability = &result.Discriminability.Value
		}
		for _, duplicate := range result.Duplicates[:min(top, len(result.Duplicates))] {
			document.Duplicates = append(document.Duplicates, newDuplicateJSON(result, duplicate))
		}
		for _, outlier := range result.Outliers[:min(top, len(result.Outliers))] {
			document.Outliers = append(document.Outliers, outlierJSON{newAuditRowJSON(result, outlier.Row), outlier.Score, outlier.IsOutlier})
		}
		return export.WriteJSON(w, document)
	}
}

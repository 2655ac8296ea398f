package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/split"
)

// LabelIssue is the vote of a row's neighbors on its label.
type LabelIssue struct {
	Row int32
	// SuggestedClass indexes Labels.Classes. It is the row's own class if the neighbors agree with
	// that. For regression it is dataset.Unlabeled, and SuggestedValue is set.
	SuggestedClass int32
	SuggestedValue float64
	// Score is from 0 to 1. Above 0.5 the neighbors contradict the label.
	Score           float64
	IsProbablyWrong bool
}

// LabelAudit ranks the labeled rows.
type LabelAudit struct {
	// Issues has every audited row, in descending order of Score.
	Issues []LabelIssue
	// ContradictedCount counts the Issues with a Score above 0.5, and ProbablyWrongCount those of
	// them that the overlap of the classes does not explain.
	ContradictedCount, ProbablyWrongCount int

	voters *neighborTable
}

// ListVoters returns the nearest labeled rows outside the group of row, nearest first. The caller
// must not modify them.
func (l *LabelAudit) ListVoters(row int32) (rows []int32, distances []float64) {
	return l.voters.getNeighbors(row)
}

// neutralScore is the Score of a label that the neighbors neither support nor contradict.
const neutralScore = 0.5

// labeledRows selects the rows whose labels are audited.
type labeledRows struct {
	rows []int32
	// classes and groupIDs have an entry for every row of the audit.
	classes, groupIDs []int32
	// needsOwnSearch reports that some rows are excluded, or that some group has several rows.
	needsOwnSearch bool
}

// selectLabeledRows returns nil, and adds a diagnostic, if the labels cannot be audited.
func (a *auditor) selectLabeledRows(ctx context.Context) (*labeledRows, error) {
	data := a.parts[0]
	if data.Labels == nil {
		return nil, a.reportMissingLabels()
	}
	task, err := knn.SelectTask(data.Labels, a.options.Task)
	if err != nil {
		return nil, err
	}
	parts := slices.DeleteFunc(slices.Clone(a.parts), func(part *dataset.Dataset) bool { return part.Labels == nil })
	groupIDs, groupName, err := split.AssignGroups(ctx, parts, split.Options{AllowCopies: a.options.AllowCopies})
	if err != nil {
		return nil, err
	}
	labeled := &labeledRows{classes: slices.Repeat([]int32{dataset.Unlabeled}, a.RowCount()), groupIDs: make([]int32, a.RowCount())}
	copy(labeled.groupIDs, groupIDs)
	offset := 0
	for _, part := range parts {
		offset += copy(labeled.classes[offset:], part.Labels.ClassIndices)
	}
	for row, class := range labeled.classes {
		if class != dataset.Unlabeled && groupIDs[row] != split.Purged {
			labeled.rows = append(labeled.rows, int32(row))
		}
	}
	groupCount := countDistinct(labeled.groupIDs, labeled.rows)
	labeled.needsOwnSearch = groupCount < a.RowCount()
	if !a.checkLabeledRows(labeled, groupCount) {
		return nil, nil
	}
	a.Task, a.Label, a.Group = task, data.Labels.Name, groupName
	return labeled, nil
}

func countDistinct(values, rows []int32) int {
	selected := dataset.Gather(values, rows)
	slices.Sort(selected)
	return len(slices.Compact(selected))
}

// reportMissingLabels adds a diagnostic. It returns an error if an option needs labels.
func (a *auditor) reportMissingLabels() error {
	if a.options.Task != "" || a.options.TestSize != 0 {
		option := diagnostic.Task
		if a.options.Task == "" {
			option = diagnostic.TestSize
		}
		return diagnostic.ForOption(option, "needs a label, and none is selected").WithFix(diagnostic.Label, "COLUMN", "selects one")
	}
	note := diagnostic.New("there are no labels to audit")
	if choices := a.parts[0].LoadInfo.LabelChoices; len(choices) > 0 {
		note = diagnostic.New("no labels are audited, because the label could be %s", strings.Join(choices, ", "))
	}
	a.Diagnostics.Add(note.WithFix(diagnostic.Label, "COLUMN", "selects them"))
	return nil
}

// reportExcludedRows adds a diagnostic for each reason that the label of a row is not audited.
func (a *auditor) reportExcludedRows(labeled *labeledRows) {
	unlabeledCount := 0
	for _, class := range labeled.classes {
		if class == dataset.Unlabeled {
			unlabeledCount++
		}
	}
	if unlabeledCount > 0 {
		a.Diagnostics.Addf("rows without a label, checked only as duplicates and outliers: %d", unlabeledCount)
	}
	if purgedCount := a.RowCount() - unlabeledCount - len(labeled.rows); purgedCount > 0 {
		a.Diagnostics.Addf("rows that overlap two groups, checked only as duplicates and outliers: %d", purgedCount)
	}
}

// checkLabeledRows reports whether labeled can be audited, and adds a diagnostic for what is not.
func (a *auditor) checkLabeledRows(labeled *labeledRows, groupCount int) bool {
	switch {
	case len(labeled.rows) < minRowCount:
		a.Diagnostics.Addf("no labels are audited: only %d rows have one", len(labeled.rows))
	case groupCount < 2:
		a.Diagnostics.Add(diagnostic.New("no labels are audited: all rows are in one group, and a row's own group does not vote").
			WithFix(diagnostic.Group, "none", "lets it vote"))
	case countDistinct(labeled.classes, labeled.rows) < 2:
		a.Diagnostics.Addf("no labels are audited: all rows have the same label")
	default:
		a.reportExcludedRows(labeled)
		return true
	}
	return false
}

func (a *auditor) auditLabels(ctx context.Context, labeled *labeledRows) (err error) {
	result := &LabelAudit{voters: a.nearest}
	if labeled.needsOwnSearch {
		if result.voters, err = a.space.findNeighbors(ctx, labeled.rows, labeled.groupIDs); err != nil {
			return err
		}
	}
	graph, err := newVoteGraph(ctx, result.voters)
	if err != nil {
		return err
	}
	if labels := a.parts[0].Labels; a.Task == knn.Regress {
		result.Issues, err = auditValues(ctx, graph, labeled, labels.Values)
	} else {
		result.Issues, err = a.auditClasses(ctx, graph, labeled, labels.Classes)
	}
	slices.SortStableFunc(result.Issues, func(a, b LabelIssue) int { return cmp.Compare(b.Score, a.Score) })
	for _, issue := range result.Issues {
		if issue.Score > neutralScore {
			result.ContradictedCount++
		}
		if issue.IsProbablyWrong {
			result.ProbablyWrongCount++
		}
	}
	a.Labels = result
	return err
}

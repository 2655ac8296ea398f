package report

import (
	"slices"

	"elbow/analysis/audit"
	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/sample"
)

// ListLabelIssues ranks the labels of result, which must have audited them.
func ListLabelIssues(result *app.Audit) AuditList {
	labels := result.Labels
	getMember := func(i int) sample.Member { return locateMember(result.Result, labels.Issues[i].Row) }
	return AuditList{
		Title: "Labels", NotableCount: labels.ContradictedCount,
		Headline: summarizeLabels(labels),
		Table: sample.NewMemberTable(len(labels.Issues), getMember,
			[]chart.Column{{Title: "label", AlignLeft: true, Shrinkable: true}, {Title: "suggested", AlignLeft: true, Shrinkable: true}, {Title: "score"}, {AlignLeft: true}},
			func(i int) []chart.Span {
				issue := labels.Issues[i]
				return []chart.Span{
					chart.Plain(getMember(i).GetLabel()), chart.Plain(formatSuggestion(result, issue)),
					chart.Plain(format.Fixed(issue.Score, 2)), chart.Warn(format.SelectText(issue.IsProbablyWrong, "wrong?", "")),
				}
			}),
		Explanation: explainLabelCounts(result),
		Describe:    func(i int) chart.Text { return describeLabelIssue(result, labels.Issues[i]) },
		BuildNeighborhood: func(i int) sample.Neighborhood {
			row := labels.Issues[i].Row
			voters, distances := labels.ListVoters(row)
			return buildAuditNeighborhood(result.Result, row, voters, distances)
		},
		exportEntry: func(i int) []any {
			entry := newLabelIssueJSON(result, labels.Issues[i])
			return entry.export("label", entry.IsProbablyWrong, entry.Score, entry.Suggested)
		},
	}
}

func summarizeLabels(labels *audit.LabelAudit) chart.Text {
	// minOverlapShare is the share of contradicted labels from which wrong ones can hide among them.
	const minOverlapShare = 0.1
	count, total := labels.ProbablyWrongCount, len(labels.Issues)
	if count > 0 {
		return chart.Text{
			chart.Accent(format.Count(count) + " of " + format.Count(total) + " labels " + format.SelectText(count == 1, "is", "are") + " probably wrong"),
			chart.Plain(" (" + format.Percent(float64(count)/float64(total), 1) + ")"),
		}
	}
	text := chart.Text{chart.Accent("No label is clearly wrong"), chart.Plain(" among " + format.Count(total))}
	if float64(labels.ContradictedCount) >= minOverlapShare*float64(total) {
		text = append(text, chart.Plain(", but class overlap can hide some"))
	}
	return text
}

func explainLabelCounts(result *app.Audit) chart.Text {
	labels := result.Labels
	unexplainedCount := labels.ContradictedCount - labels.ProbablyWrongCount
	explanation := "A score above 0.5 means that the neighbours prefer another label."
	switch {
	case result.Task == knn.Regress:
		explanation = "A score above 0.5 means that the value is far outside its neighbours' range."
	case unexplainedCount > 0:
		explanation = "Neighbours prefer another label for " + format.Count(unexplainedCount) + format.SelectText(labels.ProbablyWrongCount > 0, " more", "") +
			" (score above 0.5), but overlapping classes can explain that."
	}
	return chart.Text{chart.Muted(explanation)}
}

func formatSuggestion(result *app.Audit, issue audit.LabelIssue) string {
	if result.Task == knn.Regress {
		return sample.FormatNumber(issue.SuggestedValue)
	}
	return result.Input.Labels.Classes[issue.SuggestedClass]
}

func describeLabelIssue(result *app.Audit, issue audit.LabelIssue) chart.Text {
	member := locateMember(result.Result, issue.Row)
	suggestion := formatSuggestion(result, issue)
	text := chart.Text{chart.Plain(member.Describe() + " is labelled "), chart.Strong(member.GetLabel())}
	switch {
	case result.Task == knn.Regress:
		text = append(text, chart.Plain(", and its neighbours suggest "), chart.Strong(suggestion))
	case suggestion == member.GetLabel():
		return append(text, chart.Plain(", and its neighbours do not contradict that"))
	default:
		text = append(text, chart.Plain(", but its neighbours suggest "), chart.Warn(suggestion))
	}
	return append(text, chart.Plain(format.SelectText(issue.IsProbablyWrong, ": probably a wrong label", "")))
}

// ListDuplicates lists the duplicates of result.
func ListDuplicates(result *app.Audit) AuditList {
	duplicates := result.Duplicates
	getMember := func(i int) sample.Member { return locateMember(result.Result, duplicates[i].Row) }
	return AuditList{
		Title: "Duplicates", NotableCount: len(duplicates), Headline: summarizeDuplicates(duplicates),
		Explanation: chart.Text{chart.Muted(format.SelectText(len(duplicates) > 0 && duplicates[0].IsAcrossSplit,
			"A pair across the split has one row in training and one scored, which inflates the score.",
			"A near-duplicate is far closer to another row than chance explains."))},
		Table: sample.NewMemberTable(len(duplicates), getMember,
			[]chart.Column{{Title: "repeats", AlignLeft: true}, {Title: "distance"}, {AlignLeft: true}},
			func(i int) []chart.Span {
				duplicate := duplicates[i]
				return []chart.Span{
					chart.Plain(locateMember(result.Result, duplicate.Original).FormatRow()),
					chart.Plain(format.SelectText(duplicate.IsExact, "exact", sample.FormatDistance(duplicate.Distance))),
					chart.Warn(format.Join(format.SelectText(duplicate.IsAcrossSplit, "across split", ""), format.SelectText(duplicate.HasOtherLabel, "other label", ""))),
				}
			}),
		Describe: func(i int) chart.Text {
			duplicate := duplicates[i]
			return chart.Text{
				chart.Plain(getMember(i).Describe() + format.SelectText(duplicate.IsExact, " has the same features as ", " nearly repeats ")),
				chart.Plain(locateMember(result.Result, duplicate.Original).Describe()),
				chart.Warn(format.SelectText(duplicate.IsAcrossSplit, ", across the split", "") + format.SelectText(duplicate.HasOtherLabel, ", with another label", "")),
			}
		},
		BuildNeighborhood: func(i int) sample.Neighborhood { return buildDuplicateNeighborhood(result.Result, duplicates[i]) },
		exportEntry: func(i int) []any {
			entry := newDuplicateJSON(result, duplicates[i])
			return entry.export("duplicate", entry.IsAcrossSplit, nil, nil, entry.OtherRow, entry.OtherPart, entry.OtherLabel, entry.Distance)
		},
	}
}

func summarizeDuplicates(duplicates []audit.Duplicate) chart.Text {
	if len(duplicates) == 0 {
		return chart.Text{chart.Accent("No duplicates")}
	}
	counts := countDuplicates(duplicates)
	text := chart.Text{
		chart.Accent(format.CountWithNoun(len(duplicates), "duplicate")),
		chart.Plain(": " + format.Count(counts.Exact) + " exact, " + format.Count(len(duplicates)-counts.Exact) + " near"),
	}
	if counts.AcrossSplit > 0 {
		text = append(text, chart.Plain("; "), chart.Warn(format.Count(counts.AcrossSplit)+" across the split"))
	}
	if counts.OtherLabel > 0 {
		text = append(text, chart.Plain("; "), chart.Warn(format.Count(counts.OtherLabel)+" with another label"))
	}
	return text
}

// buildDuplicateNeighborhood shows the original first, then the other neighbors.
func buildDuplicateNeighborhood(result *audit.Result, duplicate audit.Duplicate) sample.Neighborhood {
	nearestRows, nearestDistances := result.ListNeighbors(duplicate.Row)
	rows, distances := []int32{duplicate.Original}, []float64{duplicate.Distance}
	for rank, row := range nearestRows {
		if !slices.Contains(rows, row) {
			rows, distances = append(rows, row), append(distances, nearestDistances[rank])
		}
	}
	return buildAuditNeighborhood(result, duplicate.Row, rows, distances)
}

// ListOutliers ranks the rows of result by how isolated they are.
func ListOutliers(result *app.Audit) AuditList {
	outliers, count := result.Outliers, result.CountOutliers()
	getMember := func(i int) sample.Member { return locateMember(result.Result, outliers[i].Row) }
	return AuditList{
		Title: "Outliers", NotableCount: count,
		Headline: chart.Text{
			chart.Accent(format.SelectText(count == 0, "No outliers", format.CountWithNoun(count, "outlier"))),
			chart.Plain(" among " + format.CountWithNoun(len(outliers), "row")),
		},
		Explanation: chart.Text{chart.Muted("The score is a row's distance to its neighbours, where a typical row has 1.")},
		Table: sample.NewMemberTable(len(outliers), getMember, []chart.Column{{Title: "score"}, {AlignLeft: true}}, func(i int) []chart.Span {
			return []chart.Span{chart.Plain(formatOutlierScore(outliers[i])), chart.Warn(format.SelectText(outliers[i].IsOutlier, "outlier", ""))}
		}),
		Describe: func(i int) chart.Text {
			return chart.Text{
				chart.Plain(getMember(i).Describe() + " is "), chart.Strong(formatOutlierScore(outliers[i]) + " times"),
				chart.Plain(" as far from its neighbours as a typical row"),
			}
		},
		BuildNeighborhood: func(i int) sample.Neighborhood {
			rows, distances := result.ListNeighbors(outliers[i].Row)
			return buildAuditNeighborhood(result.Result, outliers[i].Row, rows, distances)
		},
		exportEntry: func(i int) []any {
			return newAuditRowJSON(result, outliers[i].Row).export("outlier", outliers[i].IsOutlier, outliers[i].Score)
		},
	}
}

func formatOutlierScore(outlier audit.Outlier) string {
	const maxFixedScore = 1e4
	return format.SelectText(outlier.Score < maxFixedScore, format.Fixed(outlier.Score, 2), format.Number(outlier.Score, 3))
}

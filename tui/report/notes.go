package report

import (
	"slices"
	"strings"
	"unicode"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
)

// maxRepeatedNotes is the number of similar notes above which they are merged into one.
const maxRepeatedNotes = 3

// FormatLoadNotes returns the significant decisions in info as sentences, then its diagnostics.
// Repeated notes are merged.
func FormatLoadNotes(info *dataset.LoadInfo) []string {
	return append(formatDecisions(info.Decisions), mergeRepeatedNotes(option.FormatDiagnostics(info.Diagnostics))...)
}

// FormatDatasetNotes returns each distinct load note of datasets, prefixed with the names of
// the data sets that have it.
func FormatDatasetNotes(datasets []*dataset.Dataset) []string {
	const maxNames = 3
	var notes []string
	namesByNote := map[string][]string{}
	for _, data := range datasets {
		for _, note := range FormatLoadNotes(&data.LoadInfo) {
			if namesByNote[note] == nil {
				notes = append(notes, note)
			}
			namesByNote[note] = append(namesByNote[note], data.Name)
		}
	}
	for i, note := range notes {
		notes[i] = joinNames(namesByNote[note], maxNames) + ": " + note
	}
	return notes
}

// DiagnosticList shows each entry of list as a paragraph. Repeated entries are merged.
func DiagnosticList(list diagnostic.List) chart.VStack {
	return chart.MutedParagraphs(mergeRepeatedNotes(option.FormatDiagnostics(list)))
}

// mergeRepeatedNotes replaces each set of more than maxRepeatedNotes similar notes with the
// first one and a count.
func mergeRepeatedNotes(notes []string) []string {
	if len(notes) <= maxRepeatedNotes {
		return notes
	}
	var merged []string
	for _, group := range groupSimilar(notes, haveSameTemplate) {
		if len(group) > maxRepeatedNotes {
			group = []string{group[0] + " (and " + format.Count(len(group)-1) + " similar notes)"}
		}
		merged = append(merged, group...)
	}
	return merged
}

// haveSameTemplate reports whether a and b share at least two thirds of their words, as two
// messages do that differ only in names and values. Numbers are not words.
func haveSameTemplate(a, b string) bool {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) }
	wordsA, wordsB := strings.FieldsFunc(a, isSeparator), strings.FieldsFunc(b, isSeparator)
	sharedCount := 0
	for _, word := range wordsA {
		if slices.Contains(wordsB, word) {
			sharedCount++
		}
	}
	return 3*sharedCount >= 2*max(len(wordsA), len(wordsB))
}

// groupSimilar adds each of items to the first group whose first item is similar to it, or to a
// new group. Only the last groups are searched, which keeps the cost linear.
func groupSimilar[T any](items []T, isSimilar func(a, b T) bool) [][]T {
	const maxSearchedGroups = 32
	var groups [][]T
	for _, item := range items {
		recent := groups[max(0, len(groups)-maxSearchedGroups):]
		if index := slices.IndexFunc(recent, func(group []T) bool { return isSimilar(group[0], item) }); index >= 0 {
			recent[index] = append(recent[index], item)
		} else {
			groups = append(groups, []T{item})
		}
	}
	return groups
}

// formatLoadReport summarizes the load report of a graph population in one line.
func formatLoadReport(report *dataset.LoadReport) string {
	text := format.Count(report.Found) + " found, " + format.Count(report.Failed) + " failed"
	if report.WrongSize > 0 {
		text += ", " + format.Count(report.WrongSize) + " of the wrong size"
	}
	if report.TooSmall > 0 {
		text += ", " + format.Count(report.TooSmall) + " too small"
	}
	if report.Remaining != report.Found {
		text += ", " + format.Count(report.Remaining) + " remaining"
	}
	return text
}

// RejectionList shows each rejected graph file with the reason.
func RejectionList(report *dataset.LoadReport) chart.VStack {
	const maxListed = 500
	var lines chart.VStack
	for _, rejection := range report.Rejected[:min(len(report.Rejected), maxListed)] {
		lines = append(lines, chart.Text{chart.Plain(rejection.File), chart.Muted(": " + rejection.Reason)})
	}
	if omittedCount := len(report.Rejected) - maxListed; omittedCount > 0 {
		lines = append(lines, omittedCountLine(omittedCount))
	}
	return lines
}

func omittedCountLine(omittedCount int) chart.Text {
	return chart.Text{chart.Muted("and " + format.Count(omittedCount) + " more, which --json lists")}
}

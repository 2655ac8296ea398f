package report

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// DecisionLine summarizes the significant decisions of datasets, or is nil if there are none.
// The explorer shows it below every result, and a command prints it after its report. A decision
// that the first data set does not share has the name of its data set as a prefix.
func DecisionLine(datasets []*dataset.Dataset) chart.Text {
	const maxSubjects = 2
	var decisions []dataset.Decision
	isListed := map[[2]string]bool{}
	for i, data := range datasets {
		for _, decision := range filterSignificant(data.LoadInfo.Decisions) {
			key := [2]string{decision.Subject, decision.Outcome}
			if isListed[key] {
				continue
			}
			isListed[key] = true
			if i > 0 {
				decision.Subject = data.Name + ": " + decision.Subject
			}
			decisions = append(decisions, decision)
		}
	}
	if decisions == nil {
		return nil
	}
	var phrases []string
	for _, group := range groupSimilar(decisions, func(a, b dataset.Decision) bool { return a.Outcome == b.Outcome }) {
		phrases = append(phrases, joinSubjects(group, maxSubjects)+" → "+group[0].Outcome)
	}
	return chart.Text{chart.Warn("inferred: "), chart.Plain(format.Join(phrases...))}
}

func filterSignificant(decisions []dataset.Decision) []dataset.Decision {
	var significant []dataset.Decision
	for _, decision := range decisions {
		if decision.IsSignificant {
			significant = append(significant, decision)
		}
	}
	return significant
}

// formatDecisions returns a sentence for each significant decision. Decisions that differ only
// in their subject share one, and so do more than maxRepeatedNotes decisions of one rule.
func formatDecisions(decisions []dataset.Decision) []string {
	const maxSubjects = 6
	var notes []string
	for _, sameRule := range groupSimilar(filterSignificant(decisions), func(a, b dataset.Decision) bool { return a.Rule == b.Rule }) {
		groups := groupSimilar(sameRule, func(a, b dataset.Decision) bool { return a.Outcome == b.Outcome && a.Evidence == b.Evidence })
		var suffix string
		if len(groups) > maxRepeatedNotes {
			suffix = "; likewise " + joinSubjects(slices.Concat(groups[1:]...), maxSubjects)
			groups = groups[:1]
		}
		for _, group := range groups {
			notes = append(notes, formatDecision(joinSubjects(group, maxSubjects), group[0])+suffix)
		}
	}
	return notes
}

func formatDecision(subject string, decision dataset.Decision) string {
	text := subject + ": " + decision.Outcome
	if decision.Evidence != "" {
		text += " (" + decision.Evidence + ")"
	}
	if decision.Flag != "" {
		text += "; " + decision.Flag + " overrides this"
	}
	return text
}

func joinSubjects(decisions []dataset.Decision, maxCount int) string {
	subjects := make([]string, len(decisions))
	for i, decision := range decisions {
		subjects[i] = cmp.Or(decision.Subject, "an unnamed column")
	}
	return joinNames(subjects, maxCount)
}

// IndexEvidence maps the subject of each decision in info to its evidence. If a subject has
// several decisions, the last one applies.
func IndexEvidence(info *dataset.LoadInfo) map[string]string {
	evidence := make(map[string]string, len(info.Decisions))
	for _, decision := range info.Decisions {
		evidence[decision.Subject] = decision.Evidence
	}
	return evidence
}

package frame

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// Log collects the decisions and diagnostics of one stage of loading.
type Log struct {
	Decisions   []dataset.Decision
	Diagnostics diagnostic.List
}

// Decide records decisions.
func (l *Log) Decide(decisions ...dataset.Decision) { l.Decisions = append(l.Decisions, decisions...) }

// Warnf records a diagnostic.
func (l *Log) Warnf(format string, args ...any) { l.Diagnostics.Addf(format, args...) }

// Merge adds the entries of other that l does not contain.
func (l *Log) Merge(other Log) {
	isKnown := make(map[dataset.Decision]bool, len(l.Decisions))
	for _, decision := range l.Decisions {
		isKnown[decision] = true
	}
	added := slices.DeleteFunc(slices.Clone(other.Decisions), func(decision dataset.Decision) bool { return isKnown[decision] })
	l.Decisions = slices.Concat(l.Decisions, added)
	l.Diagnostics.Add(other.Diagnostics...)
}

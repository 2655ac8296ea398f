package metrics

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
)

// CopyKind says how a synthetic row resembles a real row.
type CopyKind string

// The kinds of copy.
const (
	// ExactCopy has the features of the real row.
	ExactCopy CopyKind = "exact"
	// NearCopy is within copyRatio of the distance from the real row to its nearest neighbor.
	NearCopy CopyKind = "near"
	// JitteredCopy is much nearer to the real row than to any other real row.
	JitteredCopy CopyKind = "jittered"
	// ShiftedCopy is a series that repeats part of the real series at other steps.
	ShiftedCopy CopyKind = "shifted"
	// VerbatimValue has the real row's value in an identifier or text column.
	VerbatimValue CopyKind = "verbatim"
)

// Copy is a synthetic row that resembles a real row.
type Copy struct {
	Kind CopyKind
	// Index and RealIndex are the samples in Candidate.Dataset and in Table.RealDataset.
	Index, RealIndex int
	// Row and RealRow are their data rows in the source files, from 0.
	Row, RealRow int
	// Distance is the Euclidean distance between the scaled rows. It is over the matching steps
	// for a ShiftedCopy, and 0 for a VerbatimValue.
	Distance float64
	// Column names the column of a VerbatimValue.
	Column string
	// Shift is set for a ShiftedCopy: synthetic step t matches real step t+Shift.
	Shift int
	// IsLeak reports that a test found more such copies than chance explains. Otherwise the row
	// may be a coincidence, as is common with few or discrete columns.
	IsLeak bool
}

// copyList collects the suspect rows of one candidate.
type copyList struct {
	training, candidate *dataset.Dataset
	copies              []Copy
}

// add sets the source rows of entry and appends it.
func (l *copyList) add(entry Copy) {
	entry.Row, entry.RealRow = l.candidate.SourceRow(entry.Index), l.training.SourceRow(entry.RealIndex)
	l.copies = append(l.copies, entry)
}

// listWorstFirst returns the worst entry of each synthetic row: leaks first, then by kind and
// by distance.
func (l *copyList) listWorstFirst() []Copy {
	kinds := []CopyKind{ExactCopy, NearCopy, ShiftedCopy, JitteredCopy, VerbatimValue}
	priority := func(entry Copy) int {
		if entry.IsLeak {
			return slices.Index(kinds, entry.Kind)
		}
		return len(kinds) + slices.Index(kinds, entry.Kind)
	}
	slices.SortStableFunc(l.copies, func(a, b Copy) int {
		return cmp.Or(cmp.Compare(priority(a), priority(b)), cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Index, b.Index))
	})
	isListed := map[int]bool{}
	return slices.DeleteFunc(l.copies, func(entry Copy) bool {
		wasListed := isListed[entry.Index]
		isListed[entry.Index] = true
		return wasListed
	})
}

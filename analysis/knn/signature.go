package knn

import (
	"hash/maphash"

	"elbow/analysis/split"
)

// Signature identifies the rows that an outcome scores, and their labels. Outcomes with equal
// signatures can be compared row by row, even if their features come from different files.
type Signature struct {
	Task Task
	// RowHash covers the source rows, and LabelHash their labels. Both are valid within one process.
	RowHash, LabelHash uint64
}

var signatureSeed = maphash.MakeSeed()

// ComputeSignature returns the signature of outcome, which must be from r.
func (r *SearchResult) ComputeSignature(outcome *Outcome) Signature {
	var rows, labels maphash.Hash
	rows.SetSeed(signatureSeed)
	labels.SetSeed(signatureSeed)
	test := r.plan.split.TestSet
	maphash.WriteComparable(&rows, r.Split == split.Official)
	for i := range outcome.Predictions {
		row := int(outcome.Predictions[i].Row)
		maphash.WriteComparable(&rows, [2]int{row, test.SourceRow(row)})
		maphash.WriteComparable(&labels, test.Labels.Text(row))
	}
	return Signature{Task: r.Task, RowHash: rows.Sum64(), LabelHash: labels.Sum64()}
}

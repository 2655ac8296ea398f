// Package detector trains boosted trees to tell synthetic rows from real ones, and reports
// their cross-validated AUC.
package detector

// Result is the outcome of the classifier two-sample test.
type Result struct {
	// AUC is the mean over the folds. 0.5 is chance, and 1 is perfect separation.
	AUC float64
	// PValue is the one-sided probability of that AUC if both sets have one distribution.
	PValue float64
	// IsProblem reports an AUC that is significant and large enough to matter.
	IsProblem bool
	// RowCount is the number of rows that were used from each set.
	RowCount int
	// Columns lists the source columns that the trees split on, the most important first.
	// Unless IsProblem, the trees fit noise and the order is arbitrary.
	Columns []Importance
}

// Importance is the contribution of one source column.
type Importance struct {
	Name string
	// Share is the column's share of the gain of all splits.
	Share float64
}

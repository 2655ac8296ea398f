// Package pairs compares the association of each pair of columns in a synthetic table with that
// in the real table.
package pairs

import "math"

// Measure is a measure of association.
type Measure string

// The measures.
const (
	// RankCorrelation is Spearman's correlation over quantile bins, from -1 to 1. It applies if
	// each column is numeric or has two categories.
	RankCorrelation Measure = "rank correlation"
	// CramersV is the bias-corrected Cramér's V, from 0 to 1.
	CramersV Measure = "Cramér's V"
)

// Result is the comparison of the pairs of columns. All its numbers are finite.
type Result struct {
	// Ranked has the tested pairs, worst first: problems, and then by Distance.
	Ranked []*Pair
	// Names and Matrix are the association matrix. Matrix[i][j] and Matrix[j][i] are the pair of
	// Names[i] and Names[j]. The diagonal is nil, except for a channel of a series, where it
	// pairs each step with the previous one. If IsScreened, Names has only the columns of the
	// worst pairs.
	Names  []string
	Matrix [][]*Pair
	// PairCount is the number of pairs of columns, for which the tests are corrected.
	PairCount int
	// IsScreened reports that there are more than MaxUnscreenedColumns columns, so that only
	// the pairs whose rank correlation changed most are in Ranked.
	IsScreened bool
}

// Pair is the comparison of one pair of columns.
type Pair struct {
	// Names are the two columns. If IsLagged, both are one channel, and the second name ends in
	// "(previous step)".
	Names    [2]string
	IsLagged bool
	Measure  Measure
	// Real and Synthetic are the associations.
	Real, Synthetic float64
	// Distance is the absolute difference of the associations. If the pair is a problem because
	// its dependence changed in form, it is Cohen's w where that is larger.
	Distance float64
	// PValue is not corrected for the number of pairs.
	PValue float64
	// IsProblem reports a change that is significant after that correction, and large enough
	// to matter.
	IsProblem bool
	// Grid is the data to draw the pair.
	Grid Grid
}

// HasChangedForm reports whether p is a problem that the difference of its associations understates.
func (p *Pair) HasChangedForm() bool { return p.Distance > 2*math.Abs(p.Real-p.Synthetic) }

// Grid is the joint distribution of two columns, over quantile bins or categories. It has at
// most maxBins+1 rows and columns, and no individual data row.
type Grid struct {
	// RowLabels describes the bins of Names[0] and ColumnLabels those of Names[1], in source
	// units: "≤ 35", "north", "missing".
	RowLabels, ColumnLabels []string
	// Real[i][j] and Synthetic[i][j] are the shares of each set in row bin i and column bin j.
	Real, Synthetic [][]float64
}

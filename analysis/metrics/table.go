package metrics

import (
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/detector"
	"elbow/analysis/metrics/pairs"
	"elbow/analysis/preprocess"
)

// Table is the result of Compare. A Table is immutable once it is returned or published.
type Table struct {
	// Real and Holdout name the real sets. Holdout is empty without one.
	Real, Holdout string
	// RealDataset is the real set as it was passed to Compare.
	RealDataset *dataset.Dataset
	// DriftedColumns names the columns in which the holdout differs from the real set, worst
	// first. If there are any, the fidelity baselines and the copy tests do not use the holdout,
	// and Diagnostics says so.
	DriftedColumns []string
	// Candidates are in the order of the arguments.
	Candidates []Candidate
	// Rows are in the order of Catalog.
	Rows []Row
	// FeatureSteps are the transform and the feature selection that were fitted on the real set.
	preprocess.FeatureSteps
	// Diagnostics report the scaling, sampling and alignment of the data.
	Diagnostics diagnostic.List
	// Training has the loss curves while Conv-LSTMs are being fitted, and is otherwise nil.
	Training *Plot
}

// Candidate is a column of the table.
type Candidate struct {
	Name string
	Rows int
	// Verdict is empty until the metrics that it depends on are computed.
	Verdict Verdict
	// Reason is one line with the values that determined Verdict.
	Reason diagnostic.Diagnostic
	// Rank is the position among the candidates, from 1 for the best. It is set with Verdict.
	Rank int
	// Dataset is the candidate as it was passed to Compare.
	Dataset *dataset.Dataset

	// Columns, Pairs, Detector and Overlay are computed if Options.Only includes Detection. Each
	// is nil until then, and stays nil if the data is too small for it.

	// Columns has every source column or channel, worst first.
	Columns  []columns.Result
	Pairs    *pairs.Result
	Detector *detector.Result
	Overlay  *Overlay
	// IsMinMaxScaled reports that the candidate's numbers fill [0, 1] or [-1, 1] while the real
	// ones do not. Table.Diagnostics then says so.
	IsMinMaxScaled bool
	// Copies is computed with CopyShare. It has at most one entry for a synthetic row. Those
	// with IsLeak are first.
	Copies []Copy

	// isEligibleForBest reports whether the candidate passed the Leak and Unfaithful checks.
	isEligibleForBest bool
}

// Row is one metric.
type Row struct {
	Metric
	// Baseline is the score of real data. It has no evidence.
	Baseline Cell
	// Cells has an entry for each candidate.
	Cells []Cell
}

// State is the computation status of a Cell.
type State int

// The states of a cell.
const (
	Pending State = iota
	Measured
	Skipped
)

// Cell is one metric of one set.
type Cell struct {
	State State
	// Value is finite if State is Measured, and otherwise NaN.
	Value float64
	// Spread is the standard deviation over seeds or samples, or NaN for a single value.
	Spread float64
	// Reason is set if State is Skipped.
	Reason   diagnostic.Diagnostic
	Evidence Evidence
	// Best marks the best value of the row, by the rules of Row.markBest. It is never set in a
	// table with one candidate.
	Best bool
}

// Evidence is the data behind a cell, downsampled for display.
type Evidence struct {
	// Plots is ordered by relevance.
	Plots []Plot
	// Pair is the closest real and synthetic pair, for the metrics that look for copies.
	Pair *Pair
}

// Plot is a set of named lines over at most maxPlotPoints ascending X values.
type Plot struct {
	Title        string
	XName, YName string
	X            []float64
	// Ticks names each x when they are categories, such as classes or models. X is then 1, 2, 3…
	Ticks []string
	Lines []Line
}

// Line has a value for each x of its plot, NaN where there is none.
type Line struct {
	Name string
	Y    []float64
}

// Pair identifies a real and a synthetic sample in the inputs of Compare.
type Pair struct {
	Real, Synthetic       *dataset.Dataset
	RealRow, SyntheticRow int
	// Distance is Euclidean, after any scaling.
	Distance float64
}

// Row returns the row for key, or nil if Options.Only excludes it.
func (t *Table) Row(key Key) *Row {
	if i := slices.IndexFunc(t.Rows, func(row Row) bool { return row.Key == key }); i >= 0 {
		return &t.Rows[i]
	}
	return nil
}

// RankScore returns a sort key for the cell of candidate, where lower is better for every
// Direction. It is NaN if the cell has no value.
func (r *Row) RankScore(candidate int) float64 {
	value := r.Cells[candidate].Value
	switch r.Better {
	case Higher:
		return -value
	case NearBaseline:
		return math.Abs(value - r.Baseline.Value)
	default:
		return value
	}
}

func newTable(opt Options, candidates []*dataset.Dataset) *Table {
	table := &Table{}
	for _, set := range candidates {
		table.Candidates = append(table.Candidates, Candidate{Name: set.Name, Rows: set.Len(), Dataset: set})
	}
	pending := Cell{Value: math.NaN(), Spread: math.NaN()}
	for _, metric := range Catalog() {
		if opt.includes(metric.Key) {
			table.Rows = append(table.Rows, Row{metric, pending, slices.Repeat([]Cell{pending}, len(candidates))})
		}
	}
	return table
}

// snapshot returns a copy of t that later updates do not affect, with Cell.Best set.
func (t *Table) snapshot() *Table {
	copied := *t
	copied.Candidates, copied.Rows = slices.Clone(t.Candidates), slices.Clone(t.Rows)
	for i := range copied.Rows {
		row := &copied.Rows[i]
		row.Cells = slices.Clone(row.Cells)
		row.markBest(t.Candidates)
	}
	return &copied
}

// newMeasuredCell returns a cell with value, or a Skipped cell if value is not finite.
func newMeasuredCell(value float64) Cell {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return newSkippedCell(diagnostic.New("the result is not a finite number"))
	}
	return Cell{State: Measured, Value: value, Spread: math.NaN()}
}

func newSkippedCell(reason diagnostic.Diagnostic) Cell {
	return Cell{State: Skipped, Value: math.NaN(), Spread: math.NaN(), Reason: reason}
}

// withPlots returns c with plots appended to its evidence.
func (c Cell) withPlots(plots ...Plot) Cell {
	c.Evidence.Plots = append(slices.Clip(c.Evidence.Plots), plots...)
	return c
}

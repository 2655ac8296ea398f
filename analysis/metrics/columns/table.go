package columns

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/metrics/internal/radix"
	"elbow/analysis/work"
)

// Table holds a data set by source column. Tables that are read with one Reader have the same
// columns in the same order.
type Table struct {
	Columns []Column
	// A column has Steps consecutive observations for each of RowCount rows. Steps is 1 unless
	// the rows are series.
	RowCount, Steps int
	// Structure is nil if the rows are independent.
	Structure *dependence.Structure
}

// Column holds the observations of one column. It has none if the data set lacks the column.
type Column struct {
	Name string
	Kind Kind
	// IsLabel marks the label, which is constant over the steps of a row.
	IsLabel bool
	// Numbers is set unless Kind is Categorical. NaN is a missing cell.
	Numbers []float64
	// Codes indexes Categories, or is dataset.MissingCode. A code has the same meaning in the
	// real table and in any other, whose Categories may be longer.
	Codes      []int32
	Categories []string
	// sorted has the Numbers that are not missing, in ascending order.
	sorted []float64
	// designEffect caches the design effect of Numbers. It is 0 until it is estimated.
	designEffect float64
}

// Len returns the number of observations.
func (c *Column) Len() int { return max(len(c.Numbers), len(c.Codes)) }

func (c *Column) isMissing(i int) bool {
	if c.Kind == Categorical {
		return c.Codes[i] == dataset.MissingCode
	}
	return math.IsNaN(c.Numbers[i])
}

// sortNumbers sets the sorted values of each column, which the column tests need.
func (t *Table) sortNumbers(ctx context.Context) error {
	return work.ParallelFor(ctx, len(t.Columns), func(_ context.Context, _, i int) error {
		column := &t.Columns[i]
		if column.sorted == nil {
			column.sorted = slices.DeleteFunc(slices.Clone(column.Numbers), math.IsNaN)
			radix.Sort(column.sorted)
		}
		return nil
	})
}

// Select returns a table of the given rows, which must be ascending. It returns t if they are
// all of its rows.
func (t *Table) Select(rows []int32) *Table {
	if len(rows) == t.RowCount {
		return t
	}
	observations := make([]int32, 0, len(rows)*t.Steps)
	for _, row := range rows {
		for step := range int32(t.Steps) {
			observations = append(observations, row*int32(t.Steps)+step)
		}
	}
	selected := &Table{Columns: slices.Clone(t.Columns), RowCount: len(rows), Steps: t.Steps, Structure: t.Structure.Select(rows)}
	for i := range selected.Columns {
		column := &selected.Columns[i]
		column.Numbers = dataset.Gather(column.Numbers, observations)
		column.Codes = dataset.Gather(column.Codes, observations)
		column.sorted, column.designEffect = nil, 0
	}
	return selected
}

// Sample returns a seeded random sample of at most maxRows rows.
func (t *Table) Sample(maxRows int, seed uint64) *Table {
	if t.RowCount <= maxRows {
		return t
	}
	rows := make([]int32, maxRows)
	for i, row := range work.NewRandom(seed, "column sample").Perm(t.RowCount)[:maxRows] {
		rows[i] = int32(row)
	}
	slices.Sort(rows)
	return t.Select(rows)
}

// EstimateDesignEffect returns the design effect of the mean of score over t's observations.
func (t *Table) EstimateDesignEffect(score dependence.ScoreFunc) dependence.DesignEffect {
	return t.Structure.EstimateDesignEffect(t.RowCount, t.Steps, score)
}

// ListSharedColumns returns the indices of the columns that have observations in both a and b.
// ListSharedColumns returns the indices of the columns that have observations in both a and b.
// If there are more than maxCount, it returns evenly spaced ones.
func ListSharedColumns(a, b *Table, maxCount int) (indices []int) {
	for i := range a.Columns {
		if a.Columns[i].Len() > 0 && b.Columns[i].Len() > 0 {
			indices = append(indices, i)
		}
	}
	return selectEvenlySpaced(indices, maxCount)
}

// selectEvenlySpaced returns at most maxCount of items, including the first and the last.
func selectEvenlySpaced[T any](items []T, maxCount int) []T {
	if len(items) <= maxCount {
		return items
	}
	spaced := make([]T, maxCount)
	for i := range spaced {
		spaced[i] = items[i*(len(items)-1)/(maxCount-1)]
	}
	return spaced
}

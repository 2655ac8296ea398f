package metrics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// Summary is a statistic that Distance can compare.
type Summary string

// The summaries. Std is the population standard deviation, and Power is the mean square.
const (
	Max    Summary = "max"
	Min    Summary = "min"
	Mean   Summary = "mean"
	Std    Summary = "std"
	Median Summary = "median"
	Power  Summary = "power"
)

// Axis specifies the groups of values that a Summary is computed for.
type Axis string

// The axes.
const (
	Overall    Axis = ""
	PerFeature Axis = "feature"
	PerStep    Axis = "step"
)

// Stat is a Summary along an Axis.
type Stat struct {
	Summary Summary
	Axis    Axis
}

func (s Stat) String() string {
	if s.Axis == Overall {
		return string(s.Summary)
	}
	return string(s.Summary) + ":" + string(s.Axis)
}

func (s Stat) validate() error {
	if err := validateChoice(diagnostic.Stats, "statistic", s.Summary, Max, Min, Mean, Std, Median, Power); err != nil || s.Axis == Overall {
		return err
	}
	return validateChoice(diagnostic.Stats, "axis", s.Axis, PerFeature, PerStep)
}

// summaryStatistics holds the values of each of Options.Stats for one data set.
type summaryStatistics struct {
	*alignedDataset
	values [][]float64
}

func (c *comparison) measureDistance(ctx context.Context) error {
	if slices.ContainsFunc(c.opt.Stats, func(s Stat) bool { return s.Summary == Median }) {
		c.reportSampling("medians", c.layout.maxSortedRows())
	}
	return fidelityMeasure[summaryStatistics]{math.MaxInt, c.computeStatistics, c.compareStatistics}.run(ctx, c)
}

func (c *comparison) computeStatistics(ctx context.Context, s *alignedDataset) (summaryStatistics, error) {
	columns, err := summarizeColumns(ctx, s.x)
	if err != nil {
		return summaryStatistics{}, err
	}
	result := summaryStatistics{s, make([][]float64, len(c.opt.Stats))}
	for i, stat := range c.opt.Stats {
		if stat.Summary == Median {
			if result.values[i], err = c.layout.computeMedians(ctx, s, stat.Axis); err != nil {
				return summaryStatistics{}, err
			}
			continue
		}
		for _, group := range c.layout.groupColumns(stat.Axis) {
			result.values[i] = append(result.values[i], columns.computePooled(stat.Summary, group))
		}
	}
	return result, nil
}

func (c *comparison) compareStatistics(_ context.Context, training, other summaryStatistics) (cellsByKey, error) {
	norm := map[Discrepancy]float64{L2: 2, L1: 1, LInf: math.Inf(1)}[c.opt.Discrepancy]
	cell := newMeasuredCell(floats.Distance(slices.Concat(training.values...), slices.Concat(other.values...), norm))

	var names []string
	var realValues, syntheticValues []float64
	for i, stat := range c.opt.Stats {
		a, b := training.values[i], other.values[i]
		if len(a) == 1 {
			names = append(names, stat.String())
			realValues = append(realValues, a[0])
			syntheticValues = append(syntheticValues, b[0])
			continue
		}
		title := string(stat.Summary) + " of each " + string(stat.Axis)
		cell = cell.withPlots(newLinePlot(title, string(stat.Axis), string(stat.Summary), 0, newComparisonLines(a, b)...))
	}
	if names != nil {
		lines := newComparisonLines(realValues, syntheticValues)
		cell = cell.withPlots(newCategoryPlot("Overall statistics", "statistic", "value", names, lines...))
	}
	return cellsByKey{Distance: cell.withPlots(c.layout.plotSampleSeries(training.alignedDataset, other.alignedDataset, 0)...)}, nil
}

// groupColumns returns the column indices of each group along axis.
func (l layout) groupColumns(axis Axis) (groups [][]int) {
	for column := range l.steps * l.features {
		group := 0
		switch axis {
		case PerFeature:
			group = column % l.features
		case PerStep:
			group = column / l.features
		}
		if group == len(groups) {
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], column)
	}
	return groups
}

// columnSummary holds the statistics of each column of a matrix.
type columnSummary struct{ minimum, maximum, mean, deviation []float64 }

func summarizeColumns(ctx context.Context, x dataset.Matrix) (c columnSummary, err error) {
	if c.mean, c.deviation, err = dataset.ComputeMoments(ctx, x); err != nil {
		return c, err
	}
	if x.IsSparse() {
		c.minimum, c.maximum, err = dataset.ComputeSparseRanges(ctx, x)
		return c, err
	}
	row := x.Row(0, make([]float64, x.Cols()))
	minimum, maximum := slices.Clone(row), slices.Clone(row)
	for i := 1; i < x.Rows() && ctx.Err() == nil; i++ {
		for j, v := range x.Row(i, row) {
			if v < minimum[j] {
				minimum[j] = v
			}
			if v > maximum[j] {
				maximum[j] = v
			}
		}
	}
	c.minimum, c.maximum = minimum, maximum
	return c, ctx.Err()
}

// computePooled returns summary over all values of the columns in group.
func (c columnSummary) computePooled(summary Summary, group []int) float64 {
	mean, variance := c.poolMoments(group)
	minimum, maximum := math.Inf(1), math.Inf(-1)
	for _, j := range group {
		minimum, maximum = min(minimum, c.minimum[j]), max(maximum, c.maximum[j])
	}
	switch summary {
	case Max:
		return maximum
	case Min:
		return minimum
	case Std:
		return math.Sqrt(variance)
	case Power:
		return variance + mean*mean
	default:
		return mean
	}
}

// poolMoments returns the mean and the population variance of all values of the columns in group.
func (c columnSummary) poolMoments(group []int) (mean, variance float64) {
	for i, j := range group {
		mean += (c.mean[j] - mean) / float64(i+1)
	}
	for _, j := range group {
		variance += (c.deviation[j]*c.deviation[j] + (c.mean[j]-mean)*(c.mean[j]-mean)) / float64(len(group))
	}
	return mean, variance
}

func (l layout) computeMedians(ctx context.Context, s *alignedDataset, axis Axis) ([]float64, error) {
	groups, err := l.poolValues(ctx, s.sample(l.maxSortedRows()), axis)
	if err != nil {
		return nil, err
	}
	medians := make([]float64, len(groups))
	return medians, work.ParallelFor(ctx, len(groups), func(_ context.Context, _, g int) error {
		medians[g] = computeMedian(groups[g])
		return nil
	})
}

// poolValues returns the values of s for each group of columns along axis.
func (l layout) poolValues(ctx context.Context, s *alignedDataset, axis Axis) ([][]float64, error) {
	groups := l.groupColumns(axis)
	pooled := make([][]float64, len(groups))
	row := make([]float64, s.x.Cols())
	for g, group := range groups {
		pooled[g] = make([]float64, 0, len(group)*s.rowCount())
	}
	for i := 0; i < s.rowCount() && ctx.Err() == nil; i++ {
		s.x.Row(i, row)
		for g, group := range groups {
			for _, j := range group {
				pooled[g] = append(pooled[g], row[j])
			}
		}
	}
	return pooled, ctx.Err()
}

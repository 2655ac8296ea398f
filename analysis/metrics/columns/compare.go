package columns

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/metrics/internal/hypothesis"
	"elbow/analysis/work"
)

const (
	// significanceLevel is the false positive rate of all tests of all columns together.
	significanceLevel = 2e-3
	// minEffectSize is the smallest Cohen's h that is a problem: 50% against 55%, or 0% against
	// 0.25%.
	minEffectSize = 0.1
	// minShareDifference is the smallest difference in a share that is a problem of shape or of
	// missing rate.
	minShareDifference = 0.02
	// minInvalidShare is the smallest share of values that is a problem if they are out of range,
	// or in lost or invented categories.
	minInvalidShare = 0.005
)

// Compare returns a result for each column that both tables have, in column order, with a
// Baseline of NaN. Calls that share a table must not overlap.
func Compare(ctx context.Context, realTable, synthetic *Table) ([]Result, error) {
	if err := cmp.Or(realTable.sortNumbers(ctx), synthetic.sortNumbers(ctx)); err != nil {
		return nil, err
	}
	indices := ListSharedColumns(realTable, synthetic, math.MaxInt)
	results := make([]Result, len(indices))
	return results, work.ParallelFor(ctx, len(indices), func(_ context.Context, _, i int) error {
		c := comparison{
			tables:  [2]*Table{realTable, synthetic},
			columns: [2]*Column{&realTable.Columns[indices[i]], &synthetic.Columns[indices[i]]},
		}
		results[i] = c.run(len(indices))
		return nil
	})
}

// SortWorstFirst orders results by the effect size of their problems, and then by distance.
func SortWorstFirst(results []Result) {
	slices.SortStableFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.EffectSize(), a.EffectSize()), cmp.Compare(b.Distance, a.Distance))
	})
}

// The indices of the two sets in the arrays of a comparison.
const realSide, syntheticSide = 0, 1

// comparison tests one column.
type comparison struct {
	tables  [2]*Table
	columns [2]*Column
	// minDesignEffect is the design effect of the real values. It bounds that of an event on
	// the values, which cannot be estimated if the event is rare.
	minDesignEffect float64
	result          Result
	tests           []test
}

// test is the outcome of one kind of test. Its problem applies if logP is significant.
type test struct {
	logP    float64
	isLarge bool
	problem Problem
	// isConclusive makes the problem apply without the correction for the number of tests.
	isConclusive bool
}

// event is a property of an observation, with its frequency in both sets.
type event struct {
	real, synthetic hypothesis.Proportion
	// indicate scores the observations of a column: 1 with the property, 0 without it, and NaN
	// if an observation is not a trial.
	indicate func(*Column) dependence.ScoreFunc
	// description completes "40% ...".
	description string
}

func (e event) difference() float64 { return math.Abs(e.real.Share() - e.synthetic.Share()) }

func (e event) squaredZ() float64 { return hypothesis.ComputeSquaredZ(e.real, e.synthetic) }

func (c *comparison) run(columnCount int) Result {
	c.result = Result{Name: c.columns[realSide].Name, Kind: c.columns[realSide].Kind, Baseline: math.NaN(), PValue: 1}
	realCount, syntheticCount := c.testMissingRate()
	switch {
	case realCount == 0 && syntheticCount == 0:
	case realCount == 0 || syntheticCount == 0:
		c.result.Distance = 1
	case c.result.Kind == Categorical:
		c.compareCategories()
	default:
		c.compareNumbers()
	}
	for _, t := range c.tests {
		logP := hypothesis.CorrectBonferroni(t.logP, len(c.tests))
		c.result.PValue = min(c.result.PValue, math.Exp(logP))
		if t.isLarge && (t.isConclusive || hypothesis.CorrectBonferroni(logP, columnCount) < math.Log(significanceLevel)) {
			c.result.Problems = append(c.result.Problems, t.problem)
		}
	}
	return c.result
}

// testMissingRate returns the number of observations that are not missing in each set.
func (c *comparison) testMissingRate() (realCount, syntheticCount int) {
	var missing [2]hypothesis.Proportion
	for side, column := range c.columns {
		missing[side].Total = float64(column.Len())
		for i := range column.Len() {
			missing[side].Count += toIndicator(column.isMissing(i))
		}
	}
	e := event{real: missing[realSide], synthetic: missing[syntheticSide], description: "missing"}
	e.indicate = func(column *Column) dependence.ScoreFunc {
		return func(scores []float64, first int) {
			for i := range scores {
				scores[i] = toIndicator(column.isMissing(first + i))
			}
		}
	}
	c.result.RealMissingRate, c.result.MissingRate = e.real.Share(), e.synthetic.Share()
	if e.real.Count+e.synthetic.Count > 0 {
		minDifference := minShareDifference
		if e.real.Count == 0 {
			minDifference = minInvalidShare
		}
		c.tests = append(c.tests, c.testEvent(MissingRate, e, 2, minDifference))
	}
	return int(e.real.Total - e.real.Count), int(e.synthetic.Total - e.synthetic.Count)
}

// testEvent applies Fisher's exact test to the effective sample sizes. e is the most extreme of
// tailCount one-sided comparisons.
func (c *comparison) testEvent(kind ProblemKind, e event, tailCount int, minDifference float64) test {
	if e.difference() == 0 {
		return test{}
	}
	correction := c.estimateCorrection(e)
	logP := hypothesis.LogFisherTail(e.real.Scale(1/correction.Real), e.synthetic.Scale(1/correction.Synthetic))
	effectSize := hypothesis.ComputeCohenH(e.real, e.synthetic)
	message := fmt.Sprintf("%s %s (real data: %s)", FormatShare(e.synthetic.Share()), e.description, FormatShare(e.real.Share()))
	return test{
		logP:    hypothesis.CorrectBonferroni(correction.AdjustLogP(logP), tailCount),
		isLarge: effectSize >= minEffectSize && e.difference() >= minDifference,
		problem: Problem{Kind: kind, Message: message, EffectSize: effectSize},
	}
}

func (c *comparison) estimateCorrection(e event) dependence.Correction {
	var effects [2]dependence.DesignEffect
	for side, column := range c.columns {
		effects[side] = c.tables[side].EstimateDesignEffect(e.indicate(column))
	}
	return dependence.NewCorrection(effects[realSide].AtLeast(c.minDesignEffect), effects[syntheticSide])
}

func toIndicator(condition bool) float64 {
	var indicator int // an integer compiles without a branch
	if condition {
		indicator = 1
	}
	return float64(indicator)
}

// FormatShare formats a share as a percentage, with a decimal if it would round to 0 or 100.
func FormatShare(share float64) string {
	if share > 0 && share < 0.001 {
		return "<0.1%"
	}
	if share > 0 && share < 0.01 || share > 0.99 && share < 1 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

package columns

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/dependence"
	"elbow/analysis/metrics/internal/hypothesis"
)

// minCategoryCount is the pooled count from which a category has a test of its own.
const minCategoryCount = 10

// categoryCounts holds the frequency of each category in both sets.
type categoryCounts struct {
	names  []string
	counts [2][]float64
	totals [2]float64
	// order lists the codes that occur, the most frequent in both sets together first.
	order []int32
}

func countCategories(realColumn, synthetic *Column) categoryCounts {
	c := categoryCounts{names: synthetic.Categories}
	if len(realColumn.Categories) > len(c.names) {
		c.names = realColumn.Categories
	}
	for side, column := range []*Column{realColumn, synthetic} {
		c.counts[side] = make([]float64, len(c.names))
		for _, code := range column.Codes {
			if code != dataset.MissingCode {
				c.counts[side][code]++
				c.totals[side]++
			}
		}
	}
	c.order = slices.DeleteFunc(dataset.IndexRange(0, len(c.names)), func(code int32) bool { return c.pooledCount(code) == 0 })
	slices.SortFunc(c.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(c.pooledCount(b), c.pooledCount(a)), cmp.Compare(c.names[a], c.names[b]))
	})
	return c
}

func (c *categoryCounts) pooledCount(code int32) float64 {
	return c.counts[realSide][code] + c.counts[syntheticSide][code]
}

func (c *categoryCounts) share(side int, code int32) float64 {
	return c.counts[side][code] / c.totals[side]
}

// listWhere returns the codes that satisfy predicate, the most frequent first.
func (c *categoryCounts) listWhere(predicate func(code int32) bool) []int32 {
	return slices.DeleteFunc(slices.Clone(c.order), func(code int32) bool { return !predicate(code) })
}

// newEvent returns the event that an observation has one of codes.
func (c *categoryCounts) newEvent(codes []int32) event {
	e := event{real: hypothesis.Proportion{Total: c.totals[realSide]}, synthetic: hypothesis.Proportion{Total: c.totals[syntheticSide]}}
	indicators := make([]float64, len(c.names))
	for _, code := range codes {
		e.real.Count += c.counts[realSide][code]
		e.synthetic.Count += c.counts[syntheticSide][code]
		indicators[code] = 1
	}
	e.indicate = func(column *Column) dependence.ScoreFunc {
		return func(scores []float64, first int) {
			for i, code := range column.Codes[first:][:len(scores)] {
				scores[i] = math.NaN()
				if code != dataset.MissingCode {
					scores[i] = indicators[code]
				}
			}
		}
	}
	switch len(codes) {
	case 0:
	case 1:
		e.description = fmt.Sprintf("%q", c.names[codes[0]])
	case 2:
		e.description = fmt.Sprintf("%q or %q", c.names[codes[0]], c.names[codes[1]])
	default:
		e.description = fmt.Sprintf("%q or one of %d other categories", c.names[codes[0]], len(codes)-1)
	}
	return e
}

func (c *comparison) compareCategories() {
	counts := countCategories(c.columns[realSide], c.columns[syntheticSide])
	for _, code := range counts.order {
		c.result.Distance += math.Abs(counts.share(realSide, code)-counts.share(syntheticSide, code)) / 2
	}
	c.result.Histogram = newCategoryHistogram(&counts)
	lost := counts.listWhere(func(code int32) bool { return counts.counts[syntheticSide][code] == 0 })
	invented := counts.listWhere(func(code int32) bool { return counts.counts[realSide][code] == 0 })
	if len(lost) > 0 {
		c.result.LostCategories = dataset.Gather(counts.names, lost)
	}
	if len(invented) > 0 {
		c.result.InventedCategories = dataset.Gather(counts.names, invented)
	}

	// Alternate categories split the observations about evenly, whatever their number.
	var alternate []int32
	for i := 0; i < len(counts.order); i += 2 {
		alternate = append(alternate, counts.order[i])
	}
	c.minDesignEffect = c.estimateCorrection(counts.newEvent(alternate)).Real

	realUnseen, syntheticUnseen := c.estimateUnseenShare(realSide, &counts), c.estimateUnseenShare(syntheticSide, &counts)
	c.testExclusiveCategories(InventedCategories, counts.newEvent(invented), realUnseen)
	c.testExclusiveCategories(LostCategories, counts.newEvent(lost), max(realUnseen, syntheticUnseen))
	c.testCategoryShares(&counts)
}

// estimateUnseenShare returns the Good-Turing estimate of the share of a new sample whose
// categories are absent from one set: the share of its categories that occur in one cluster.
func (c *comparison) estimateUnseenShare(side int, counts *categoryCounts) float64 {
	const unseen, shared = -1, -2
	table := c.tables[side]
	onlyCluster := slices.Repeat([]int{unseen}, len(counts.names))
	for i, code := range c.columns[side].Codes {
		cluster := table.Structure.ClusterOf(i / table.Steps)
		switch {
		case code == dataset.MissingCode:
		case onlyCluster[code] == unseen:
			onlyCluster[code] = cluster
		case onlyCluster[code] != cluster:
			onlyCluster[code] = shared
		}
	}
	share := 0.0
	for code, cluster := range onlyCluster {
		if cluster >= 0 {
			share += counts.share(side, int32(code))
		}
	}
	return min(share, 1)
}

// testExclusiveCategories tests whether the categories of e, which occur in only one set, have
// a larger share of it than expectedShare.
func (c *comparison) testExclusiveCategories(kind ProblemKind, e event, expectedShare float64) {
	if e.difference() <= expectedShare {
		c.tests = append(c.tests, test{})
		return
	}
	message := fmt.Sprintf("%s are %s, which no real row is", FormatShare(e.synthetic.Share()), e.description)
	absent := &e.real
	if kind == LostCategories {
		message = fmt.Sprintf("no row is %s (real data: %s)", e.description, FormatShare(e.real.Share()))
		absent = &e.synthetic
	}
	absent.Count = expectedShare * absent.Total
	// The estimate of expectedShare varies more than a binomial share does.
	const overdispersion = 2
	if expectedShare > 0 {
		e.real, e.synthetic = e.real.Scale(1.0/overdispersion), e.synthetic.Scale(1.0/overdispersion)
	}
	t := c.testEvent(kind, e, 1, minInvalidShare)
	t.problem.Message = message
	c.tests = append(c.tests, t)
}

// testCategoryShares tests the most deviant category, and all categories together.
func (c *comparison) testCategoryShares(counts *categoryCounts) {
	frequent := counts.listWhere(func(code int32) bool { return counts.pooledCount(code) >= minCategoryCount })
	if len(frequent) == 0 {
		return
	}
	squaredZ := func(code int32) float64 {
		return hypothesis.ComputeSquaredZ(
			hypothesis.Proportion{Count: counts.counts[realSide][code], Total: counts.totals[realSide]},
			hypothesis.Proportion{Count: counts.counts[syntheticSide][code], Total: counts.totals[syntheticSide]})
	}
	worst := slices.MaxFunc(frequent, func(a, b int32) int { return cmp.Compare(squaredZ(a), squaredZ(b)) })
	e := counts.newEvent([]int32{worst})
	e.description = "are " + e.description
	best := c.testEvent(Shape, e, 2*len(frequent), minShareDifference)
	if overall, applies := c.testHomogeneity(counts, frequent); applies {
		if overall.isLarge && (!best.isLarge || overall.logP < best.logP) {
			best = overall
		}
		best.logP = hypothesis.CorrectBonferroni(best.logP, 2)
	}
	c.tests = append(c.tests, best)
}

// testHomogeneity is the chi-squared test of the categories in codes that are frequent enough
// for it. It does not apply to fewer than three.
func (c *comparison) testHomogeneity(counts *categoryCounts, codes []int32) (result test, applies bool) {
	const minExpectedCount, minCategories, minCohenW = 5, 3, 0.15
	realTotal, syntheticTotal := counts.totals[realSide], counts.totals[syntheticSide]
	inverseSize := 1/realTotal + 1/syntheticTotal
	var statistic, categoryCount float64
	var overrepresented []int32
	for _, code := range codes {
		pooledShare := counts.pooledCount(code) / (realTotal + syntheticTotal)
		if pooledShare*min(realTotal, syntheticTotal) < minExpectedCount {
			continue
		}
		difference := counts.share(syntheticSide, code) - counts.share(realSide, code)
		statistic += difference * difference / (pooledShare * inverseSize)
		categoryCount++
		if difference > 0 {
			overrepresented = append(overrepresented, code)
		}
	}
	if categoryCount < minCategories {
		return test{}, false
	}
	correction := c.estimateCorrection(counts.newEvent(overrepresented))
	effectSize := math.Sqrt(max(0, statistic-categoryCount*correction.Pooled) * inverseSize)
	message := fmt.Sprintf("its category shares differ by a total variation of %.2f", c.result.Distance)
	return test{
		logP:    correction.AdjustLogP(hypothesis.LogChiSquaredTail(statistic/correction.Pooled, categoryCount)),
		isLarge: effectSize >= minCohenW,
		problem: Problem{Kind: Shape, Message: message, EffectSize: effectSize},
	}, true
}

package pairs

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/internal/hypothesis"
	"elbow/analysis/work"
)

const (
	// MaxUnscreenedColumns is the largest number of columns for which every pair is tested.
	MaxUnscreenedColumns = 50
	// MaxColumns is the largest number of columns that are screened. Wider tables contribute
	// evenly spaced columns.
	MaxColumns = 2048
	// MaxObservations is the sampling limit per set, in rows times steps.
	MaxObservations = 50_000

	// maxBins is the number of bins per column, without the bin of missing cells.
	maxBins = 16
	// screenedMatrixSize is the number of columns in the Matrix of a screened Result.
	screenedMatrixSize = 24
	// significanceLevel is the false positive rate of the tests of all pairs together.
	significanceLevel = 1e-3
	// The smallest changes that are a problem: in rank correlation, and in Cohen's w.
	minCorrelationChange, minCohenW = 0.1, 0.15
)

// The indices of the two sets in arrays.
const realSide, syntheticSide = 0, 1

// columnPair has two indices of comparison.binned, in ascending order. If they are equal, the
// pair is a channel and its previous step.
type columnPair [2]int

type comparison struct {
	tables    [2]*columns.Table
	binned    []columns.Binned
	pairCount int
	results   map[columnPair]*Pair
}

// Compare tests the pairs of columns that both tables have. It returns nil if there is no pair.
func Compare(ctx context.Context, realTable, synthetic *columns.Table, seed uint64) (*Result, error) {
	const minRows = 100
	maxRows := max(minRows, MaxObservations/realTable.Steps)
	c := &comparison{
		tables:  [2]*columns.Table{realTable.Sample(maxRows, seed), synthetic.Sample(maxRows, seed)},
		results: map[columnPair]*Pair{},
	}
	indices := columns.ListSharedColumns(realTable, synthetic, MaxColumns)
	var err error
	if c.binned, err = columns.Discretize(ctx, c.tables[realSide], c.tables[syntheticSide], indices, maxBins); err != nil {
		return nil, err
	}
	var selected []columnPair
	for i, index := range indices {
		if realTable.Steps > 1 && !realTable.Columns[index].IsLabel {
			selected = append(selected, columnPair{i, i})
		}
	}
	c.pairCount = len(selected) + len(indices)*(len(indices)-1)/2
	if c.pairCount == 0 {
		return nil, nil
	}
	result := &Result{PairCount: c.pairCount, IsScreened: len(indices) > MaxUnscreenedColumns}
	matrixColumns := make([]int, len(indices))
	for i := range matrixColumns {
		matrixColumns[i] = i
	}
	if result.IsScreened {
		screened, err := c.screenPairs(ctx)
		if err != nil {
			return nil, err
		}
		selected = append(selected, screened...)
		if err := c.testPairs(ctx, selected); err != nil {
			return nil, err
		}
		matrixColumns = c.listWorstColumns(selected)
	}
	selected = append(selected, listPairs(matrixColumns)...)
	if err := c.testPairs(ctx, selected); err != nil {
		return nil, err
	}
	for _, key := range slices.Compact(c.sortWorstFirst(selected)) {
		result.Ranked = append(result.Ranked, c.results[key])
	}
	for _, first := range matrixColumns {
		row := make([]*Pair, len(matrixColumns))
		for j, second := range matrixColumns {
			row[j] = c.results[columnPair{min(first, second), max(first, second)}]
		}
		result.Names = append(result.Names, c.binned[first].Name)
		result.Matrix = append(result.Matrix, row)
	}
	return result, nil
}

// listPairs returns all pairs of the ascending indices.
func listPairs(indices []int) (keys []columnPair) {
	for i, first := range indices {
		for _, second := range indices[i+1:] {
			keys = append(keys, columnPair{first, second})
		}
	}
	return keys
}

// testPairs adds the pairs in keys that c.results lacks.
func (c *comparison) testPairs(ctx context.Context, keys []columnPair) error {
	keys = slices.DeleteFunc(slices.Clone(keys), func(key columnPair) bool { return c.results[key] != nil })
	results := make([]*Pair, len(keys))
	err := work.ParallelFor(ctx, len(keys), func(_ context.Context, _, i int) error {
		results[i] = c.testPair(keys[i])
		return nil
	})
	for i, key := range keys {
		c.results[key] = results[i]
	}
	return err
}

func (c *comparison) sortWorstFirst(keys []columnPair) []columnPair {
	priority := func(key columnPair) float64 {
		const maxDistance = 4
		if pair := c.results[key]; pair.IsProblem {
			return maxDistance + pair.Distance
		}
		return c.results[key].Distance
	}
	slices.SortFunc(keys, func(a, b columnPair) int {
		return cmp.Or(cmp.Compare(priority(b), priority(a)), slices.Compare(a[:], b[:]))
	})
	return keys
}

// listWorstColumns returns the columns of the worst pairs in keys, in ascending order.
func (c *comparison) listWorstColumns(keys []columnPair) (indices []int) {
	for _, key := range c.sortWorstFirst(keys) {
		for _, index := range key {
			if len(indices) < screenedMatrixSize && !slices.Contains(indices, index) {
				indices = append(indices, index)
			}
		}
	}
	slices.Sort(indices)
	return indices
}

// outcome is the result of one test of a pair.
type outcome struct{ logP, effectSize float64 }

func (c *comparison) testPair(key columnPair) *Pair {
	table := newContingencyTable(c.tables, &c.binned[key[0]], &c.binned[key[1]])
	pair := &Pair{Names: table.listNames(), IsLagged: table.lag > 0, Grid: table.newGrid()}
	levels := table.mergeBins()
	homogeneity := levels.testHomogeneity()
	var correlation outcome
	testCount := 1
	if table.hasOrderedBins() {
		pair.Measure = RankCorrelation
		pair.Real, pair.Synthetic, correlation = table.testCorrelation()
		testCount++
	} else {
		pair.Measure = CramersV
		pair.Real, pair.Synthetic = levels.computeCramersV(realSide), levels.computeCramersV(syntheticSide)
	}
	isProblem := func(o outcome, minEffectSize float64) bool {
		return o.effectSize >= minEffectSize && hypothesis.CorrectBonferroni(o.logP, testCount*c.pairCount) < math.Log(significanceLevel)
	}
	pair.Distance = math.Abs(pair.Real - pair.Synthetic)
	pair.PValue = math.Exp(hypothesis.CorrectBonferroni(min(homogeneity.logP, correlation.logP), testCount))
	pair.IsProblem = isProblem(correlation, minCorrelationChange)
	if !pair.IsProblem && isProblem(homogeneity, minCohenW) {
		pair.IsProblem = true
		pair.Distance = max(pair.Distance, min(homogeneity.effectSize, 1))
	}
	return pair
}

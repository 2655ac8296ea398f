package spectrum

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const (
	// A query that has too few valid neighbors is searched again with searchGrowthFactor times as
	// many candidates, up to maxCandidateCount.
	searchGrowthFactor = 4
	maxCandidateCount  = 64 * (1 + mleNeighborCount)

	// minGapRatio is the minimum ratio between the distance to a distinct row and to a near-duplicate.
	minGapRatio = 10
	// falseDuplicateRate is the probability that a row of clean data has a near-duplicate by chance.
	falseDuplicateRate = 1e-4
	// maxRoundingDistance is the distance up to which rows differ only by rounding errors, relative
	// to the median distance between two rows.
	maxRoundingDistance = 1e-5
)

// neighborFilter selects the neighbors that are independent samples. A repeated measurement of the
// query makes the first distance too small, and one of a neighbor makes two distances equal.
type neighborFilter struct {
	x dataset.Matrix
	// neighborCount is the number of neighbors to select for each query.
	neighborCount int
	// groups has the group ID of each row, or is nil.
	groups []int32
	// countsGroupOnce is set if the rows of a group are repeated measurements of one sample.
	countsGroupOnce bool

	// A row is a near-duplicate of the query if it is within roundingDistance, or if it is among the
	// first maxCopyCount rows and precedes an increase in distance by a factor of gapRatio.
	roundingDistance, gapRatio float64
	maxCopyCount               int
	// hasNearDuplicates is set if any query has one. Otherwise neighbors are not compared in pairs.
	hasNearDuplicates bool
}

// findNeighborDistances returns, for each row of x in queries, the ascending distances to at most
// mleNeighborCount rows that are neither near-duplicates nor in its group. groups may be nil.
func findNeighborDistances(ctx context.Context, x dataset.Matrix, groups, queries []int32) ([][]float64, error) {
	index, err := neighbors.NewSearcher(work.WithProgressRange(ctx, "", 0, 0.2), neighbors.Points{X: x, Groups: groups}, neighbors.Options{})
	if err != nil {
		return nil, err
	}
	candidateCount := 1 + mleNeighborCount // the nearest row is the query itself
	lists, err := index.Search(work.WithProgressRange(ctx, "", 0.2, 1), neighbors.Points{X: x.Select(queries)}, candidateCount)
	if err != nil {
		return nil, err
	}
	filter := newNeighborFilter(x, groups, queries, lists)

	ctx = work.WithoutProgress(ctx)
	distances := make([][]float64, len(queries))
	pending := dataset.IndexRange(0, len(queries))
	for {
		rows := dataset.Gather(queries, pending)
		if groups != nil || candidateCount > 1+mleNeighborCount {
			lists, err = index.Search(ctx, neighbors.Points{X: x.Select(rows), Groups: dataset.Gather(groups, rows)}, candidateCount)
			if err != nil {
				return nil, err
			}
		}
		err = work.ParallelFor(ctx, len(pending), func(_ context.Context, _, i int) error {
			distances[pending[i]] = filter.selectDistances(lists.Neighbors(i))
			return nil
		})
		pending = slices.DeleteFunc(pending, func(query int32) bool { return len(distances[query]) == filter.neighborCount })
		if err != nil || len(pending) == 0 || candidateCount >= min(maxCandidateCount, x.Rows()) {
			return distances, err
		}
		candidateCount *= searchGrowthFactor
	}
}

// newNeighborFilter calibrates a filter on lists, the unfiltered neighbors of the rows in queries.
func newNeighborFilter(x dataset.Matrix, groups, queries []int32, lists *neighbors.Lists) *neighborFilter {
	const minSamplesWithCopies = 10 // fewer, larger sets of close rows are clusters
	// Rows on a curve are about 1/Rows of the median distance apart, and must not count as copies.
	roundingDistance := min(maxRoundingDistance, 0.01/float64(x.Rows())) * estimateMedianDistance(x, queries)
	filter := &neighborFilter{
		x: x, groups: groups, neighborCount: mleNeighborCount,
		roundingDistance: roundingDistance,
		gapRatio:         chooseGapRatio(lists, roundingDistance),
		maxCopyCount:     max(1, min(mleNeighborCount, x.Rows()/minSamplesWithCopies)),
	}
	groupSizes := map[int32]int{}
	for _, group := range groups {
		groupSizes[group]++
	}
	if groups != nil && filter.areGroupsRepeatedMeasurements(groupSizes, queries, lists) {
		filter.countsGroupOnce = true
		// With few groups, the last neighbor would be the most distant outlier.
		filter.neighborCount = min(mleNeighborCount, max(2, len(groupSizes)/2))
	}
	for query := range lists.Len() {
		_, distances := lists.Neighbors(query)
		if filter.countNearDuplicates(distances) > 1 {
			filter.hasNearDuplicates = true
		}
	}
	return filter
}

// estimateMedianDistance returns the median distance between consecutive rows in queries, which
// are in random order.
func estimateMedianDistance(x dataset.Matrix, queries []int32) float64 {
	const maxPairCount = 100
	distances := make([]float64, min(maxPairCount, len(queries)-1))
	a, b := make([]float64, x.Cols()), make([]float64, x.Cols())
	for i := range distances {
		distances[i] = neighbors.Distance(x.Row(int(queries[i]), a), x.Row(int(queries[i+1]), b), 0, neighbors.Options{})
	}
	slices.Sort(distances)
	return computeSortedMedian(distances)
}

// chooseGapRatio returns the ratio of consecutive neighbor distances that clean data exceeds with
// probability falseDuplicateRate, or minGapRatio if that is larger. In d dimensions, j·ln(rⱼ₊₁/rⱼ)
// is exponential with rate d, and its median estimates d regardless of a few gaps.
func chooseGapRatio(lists *neighbors.Lists, roundingDistance float64) float64 {
	var increments []float64
	for query := range lists.Len() {
		_, distances := lists.Neighbors(query)
		distances = slices.CompactFunc(slices.Clone(distances), func(a, b float64) bool { return math.Abs(a-b) <= roundingDistance })
		for j := 1; j+1 < len(distances); j++ {
			increments = append(increments, float64(j)*math.Log(distances[j+1]/distances[j]))
		}
	}
	if len(increments) == 0 {
		return minGapRatio
	}
	slices.Sort(increments)
	inverseDimension := min(1, computeSortedMedian(increments)/math.Ln2)
	return max(minGapRatio, math.Pow(falseDuplicateRate, -inverseDimension))
}

// areGroupsRepeatedMeasurements reports whether the groups are small, and a query's nearest row is
// in its own group with a frequency that is closer to 1 than to chance.
func (f *neighborFilter) areGroupsRepeatedMeasurements(groupSizes map[int32]int, queries []int32, lists *neighbors.Lists) bool {
	groups := f.groups
	if len(groups)/len(groupSizes) > maxCandidateCount/mleNeighborCount {
		return false
	}
	matchCount, threshold := 0.0, 0.0
	for i, query := range queries {
		otherRowCount := groupSizes[groups[query]] - 1
		if otherRowCount == 0 {
			continue
		}
		threshold += (1 + float64(otherRowCount)/float64(len(groups)-1)) / 2
		if rows, _ := lists.Neighbors(i); groups[rows[1]] == groups[query] {
			matchCount++
		}
	}
	return matchCount > threshold
}

// countNearDuplicates returns the number of leading distances that belong to the query itself or
// to its near-duplicates.
func (f *neighborFilter) countNearDuplicates(distances []float64) int {
	roundingCount := len(distances) - countAbove(distances, f.roundingDistance)
	for count := min(roundingCount+f.maxCopyCount, len(distances)-1); count > roundingCount; count-- {
		if distances[count] > f.gapRatio*distances[count-1] {
			return count
		}
	}
	return roundingCount
}

// selectDistances returns the distances of the first neighborCount candidates in rows that
// repeat neither the query nor an earlier candidate.
func (f *neighborFilter) selectDistances(rows []int32, distances []float64) []float64 {
	var selectedDistances []float64
	var selectedGroups []int32
	var selectedRows [][]float64
	for i := f.countNearDuplicates(distances); i < len(rows) && len(selectedDistances) < f.neighborCount; i++ {
		if f.countsGroupOnce {
			if slices.Contains(selectedGroups, f.groups[rows[i]]) {
				continue
			}
			selectedGroups = append(selectedGroups, f.groups[rows[i]])
		}
		if f.hasNearDuplicates {
			row := f.x.Row(int(rows[i]), make([]float64, f.x.Cols()))
			radius := max(f.roundingDistance, distances[i]/f.gapRatio)
			if slices.ContainsFunc(selectedRows, func(other []float64) bool { return isWithinDistance(row, other, radius) }) {
				continue
			}
			selectedRows = append(selectedRows, row)
		}
		selectedDistances = append(selectedDistances, distances[i])
	}
	return selectedDistances
}

// isWithinDistance reports whether the Euclidean distance between a and b is at most radius. It
// stops at the first column that exceeds it.
func isWithinDistance(a, b []float64, radius float64) bool {
	sumSquares := 0.0
	for j := range a {
		difference := (a[j] - b[j]) / radius
		sumSquares += difference * difference
		if sumSquares > 1 {
			return false
		}
	}
	return true
}

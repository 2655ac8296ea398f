package infer

import (
	"cmp"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/frame"
)

// sortLevels returns the level of each row of c, and the levels in order of their label and then
// of their value. byLabel false orders them by value alone.
func (t *Table) sortLevels(c *Column, byLabel bool) (levelByRow, order, firstRows []int32) {
	levels := newLevelIndex(c)
	levelByRow = make([]int32, len(c.Cells))
	for row := range levelByRow {
		levelByRow[row] = levels.lookup(row)
	}
	firstRows, order = levels.firstRows, dataset.IndexRange(0, len(levels.firstRows))
	slices.SortStableFunc(order, func(a, b int32) int {
		rowA, rowB, labelOrder := int(firstRows[a]), int(firstRows[b]), 0
		if byLabel {
			labelOrder = cmp.Compare(t.Label.Category(rowA), t.Label.Category(rowB))
		}
		return cmp.Or(labelOrder, cmp.Compare(c.Number(rowA), c.Number(rowB)))
	})
	return levelByRow, order, firstRows
}

// isLabelUnordered reports whether the label, of which each value of c has one, changes between
// consecutive values about as often as at random. A label that is derived from a measurement by
// thresholds changes only a few times.
func (t *Table) isLabelUnordered(c *Column) bool {
	_, order, firstRows := t.sortLevels(c, false)
	frequencies, changeCount := map[frame.Cell]int{}, 0
	for i, level := range order {
		label := t.Label.Category(int(firstRows[level]))
		frequencies[label]++
		if i > 0 && label != t.Label.Category(int(firstRows[order[i-1]])) {
			changeCount++
		}
	}
	expectedChanges := float64(len(order))
	for _, frequency := range frequencies {
		expectedChanges -= float64(frequency*frequency) / float64(len(order))
	}
	return 2*changeCount >= 2*len(frequencies)+1 && float64(changeCount) >= expectedChanges/2
}

// computeIntraclassCorrelation returns the share of variance that the values of c explain as
// nominal labels, averaged over up to 32 measurement columns. The variance between groups is
// estimated from the differences between adjacent ones, so that a smooth dependence on c, or on
// the label, does not count.
func (t *Table) computeIntraclassCorrelation(c *Column) float64 {
	const maxColumns = 32
	measurements := t.listUnassigned(func(other *Column) bool {
		return other != c && other.Type == dataset.TypeNumeric && other.Min < other.Max
	})
	levelByRow, order, _ := t.sortLevels(c, t.countLabelDeterminingValues(c, maxLabelNoise) > 0)
	sum, count := 0.0, 0
	for i := 0; i < len(measurements); i += len(measurements)/maxColumns + 1 {
		sum += computeGroupVarianceShare(measurements[i], levelByRow, order)
		count++
	}
	return sum / float64(max(count, 1))
}

func computeGroupVarianceShare(measurement *Column, levelByRow, order []int32) float64 {
	sums, counts := make([]float64, len(order)), make([]float64, len(order))
	var totalCount, totalSum, totalSquares float64
	for row, level := range levelByRow {
		if value := measurement.Number(row) - measurement.Min; level != dataset.MissingCode && !math.IsNaN(0*value) {
			sums[level] += value
			counts[level]++
			totalCount++
			totalSum += value
			totalSquares += value * value
		}
	}
	order = slices.DeleteFunc(slices.Clone(order), func(level int32) bool { return counts[level] == 0 })
	withinSquares := totalSquares
	for _, level := range order {
		withinSquares -= sums[level] * sums[level] / counts[level]
	}
	withinVariance, betweenVariance := withinSquares/(totalCount-float64(len(order))), 0.0
	for i := 1; i < len(order); i++ {
		a, b := order[i-1], order[i]
		difference := sums[a]/counts[a] - sums[b]/counts[b]
		betweenVariance += (difference*difference - withinVariance*(1/counts[a]+1/counts[b])) / 2 / float64(len(order)-1)
	}
	totalVariance := (totalSquares - totalSum*totalSum/totalCount) / (totalCount - 1)
	if share := betweenVariance / totalVariance; share > 0 {
		return min(share, 1)
	}
	return 0
}

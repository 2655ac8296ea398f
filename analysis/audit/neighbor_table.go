package audit

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/dataset"
)

// neighborTable has up to neighborCount neighbors for each row, nearest first.
type neighborTable struct {
	counts    []uint8
	rows      []int32
	distances []float64
}

func newNeighborTable(rowCount int) *neighborTable {
	return &neighborTable{counts: make([]uint8, rowCount), rows: make([]int32, rowCount*neighborCount), distances: make([]float64, rowCount*neighborCount)}
}

func (t *neighborTable) countRows() int { return len(t.counts) }

func (t *neighborTable) setNeighbors(row int32, list []neighbor) {
	t.counts[row] = uint8(len(list))
	rows, distances := t.getNeighbors(row)
	for rank, entry := range list {
		rows[rank], distances[rank] = entry.row, entry.distance
	}
}

func (t *neighborTable) getNeighbors(row int32) (rows []int32, distances []float64) {
	start := int(row) * neighborCount
	end := start + int(t.counts[row])
	return t.rows[start:end], t.distances[start:end]
}

// computeRadii returns the mean distance from each row to its radiusNeighborCount nearest
// neighbors, or 0 for a row without any.
func (t *neighborTable) computeRadii() []float64 {
	radii := make([]float64, t.countRows())
	for row := range radii {
		_, distances := t.getNeighbors(int32(row))
		distances = distances[:min(len(distances), radiusNeighborCount)]
		radii[row] = dataset.Sum(distances) / float64(max(1, len(distances)))
	}
	return radii
}

// sortByDistance retains the order of equidistant neighbors.
func sortByDistance(list []neighbor) {
	slices.SortStableFunc(list, func(a, b neighbor) int { return cmp.Compare(a.distance, b.distance) })
}

// computePositiveQuantiles returns the quantiles of the positive values at each of probabilities.
// They are 0 if no value is positive.
func computePositiveQuantiles(values []float64, probabilities ...float64) []float64 {
	sorted := slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !(value > 0) })
	slices.Sort(sorted)
	quantiles := make([]float64, len(probabilities))
	for i := 0; i < len(quantiles) && len(sorted) > 0; i++ {
		quantiles[i] = stat.Quantile(probabilities[i], stat.Empirical, sorted, nil)
	}
	return quantiles
}

// computePositiveMedian returns the median of the positive values, or 0 if there are none.
func computePositiveMedian(values []float64) float64 { return computePositiveQuantiles(values, 0.5)[0] }

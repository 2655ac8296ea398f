package pairs

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
)

// ScreenedPairCount is the number of pairs that screening selects for the full tests.
const ScreenedPairCount = 500

// screenPairs returns the ScreenedPairCount pairs whose rank correlations differ most between
// the sets. Categories are ranked by frequency, and a missing cell has the mean rank.
func (c *comparison) screenPairs(ctx context.Context) ([]columnPair, error) {
	columnCount := len(c.binned)
	differences := kernel.NewDense(columnCount, columnCount, make([]float32, columnCount*columnCount))
	for side, sign := range []float32{1, -1} {
		scores := c.computeRankScores(side)
		_, observationCount := scores.Dims()
		if err := kernel.Syrk(ctx, sign/float32(observationCount), scores, 1, differences); err != nil {
			return nil, err
		}
	}
	change := func(key columnPair) float64 { return math.Abs(float64(differences.Row(key[0])[key[1]])) }
	var selected []columnPair
	threshold := 0.0
	for first := range columnCount {
		for second := first + 1; second < columnCount; second++ {
			if key := (columnPair{first, second}); change(key) >= threshold {
				selected = append(selected, key)
			}
		}
		if len(selected) > 2*ScreenedPairCount || first == columnCount-1 {
			slices.SortStableFunc(selected, func(a, b columnPair) int { return cmp.Compare(change(b), change(a)) })
			selected = selected[:min(len(selected), ScreenedPairCount)]
			threshold = math.Nextafter(change(selected[len(selected)-1]), math.Inf(1))
		}
	}
	return selected, nil
}

// computeRankScores returns a matrix with the standardized ranks of one set's columns as rows.
func (c *comparison) computeRankScores(side int) kernel.Dense[float32] {
	observationCount := c.tables[side].RowCount * c.tables[side].Steps
	matrix := kernel.NewDense(len(c.binned), observationCount, make([]float32, len(c.binned)*observationCount))
	for i := range c.binned {
		bins := c.binned[i].Real
		if side == syntheticSide {
			bins = c.binned[i].Synthetic
		}
		var counts binScores
		for _, bin := range bins {
			counts[bin]++
		}
		counts[c.binned[i].MissingBin()] = 0
		scores := standardize(new(computeMidranks(&counts)), &counts)
		scores[c.binned[i].MissingBin()] = 0
		row := matrix.Row(i)
		for j, bin := range bins {
			row[j] = float32(scores[bin])
		}
	}
	return matrix
}

package spectrum

import (
	"testing"

	"elbow/analysis/work"
)

func TestGavishDonohoRecoversRank(t *testing.T) {
	random := work.NewRandom(0, "ranks")
	for _, shape := range []struct{ rows, cols int }{{500, 40}, {80, 80}, {30, 900}} {
		for _, rank := range []int{0, 1, 4, 9} {
			for _, noiseDeviation := range []float64{0, 0.3} {
				cell := newLowRankCells(random, shape.rows, shape.cols, rank, noiseDeviation)
				// Constant columns add singular values of 0, which must not lower the median.
				for _, constantCount := range []int{0, 2 * shape.cols} {
					x := buildMatrix[float64](shape.rows, shape.cols+constantCount, func(i, j int) float64 {
						if j < constantCount {
							return 7
						}
						return 100 + cell(i, j-constantCount)
					})
					actual := analyzeSingle(t, newTableDataset(x), unscaled).Estimates.GavishDonoho
					if actual != float64(rank) {
						t.Errorf("shape %v, noise %v, %d constant columns: GavishDonoho = %v, expected %d",
							shape, noiseDeviation, constantCount, actual, rank)
					}
				}
			}
		}
	}
}

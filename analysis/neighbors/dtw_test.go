package neighbors

import (
	"testing"

	"elbow/analysis/work"
)

func TestDTWSearchMatchesNaiveSearch(t *testing.T) {
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		random := work.NewRandom(1, dist.name)
		for seed := range uint64(8) {
			channels, steps := 1+random.IntN(3), 1+random.IntN(16)
			rows := Points{X: generate(dist, seed, 1+random.IntN(70), steps*channels), Channels: channels}
			queries := Points{X: generate(dist, seed+1, 3, steps*channels), Channels: channels}
			for _, points := range []*Points{&rows, &queries}[:seed%3] {
				var ragged [][]float64
				for i := range points.X.Rows() {
					ragged = append(ragged, readPoint(*points, i)[:channels*(1+random.IntN(steps))])
				}
				points.Ragged = ragged
			}
			requireExactSearch(t, rows, queries, 1+random.IntN(4), Options{Metric: DTW, Window: random.IntN(4)})
		}
	})
}

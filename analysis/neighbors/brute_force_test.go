package neighbors

import "testing"

func TestBruteForceSearchMatchesNaiveSearch(t *testing.T) {
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		rows := Points{X: generate(dist, 1, 300, 70), Groups: makeIndexRange(300)}
		queries := Points{X: generate(dist, 1, 5, 70), Groups: makeIndexRange(5)}
		for _, metric := range listVectorMetrics() {
			requireExactSearch(t, rows, queries, 7, Options{Metric: metric, BruteForce: true})
		}
	})
}

package neighbors

import "testing"

func TestHintsDoNotChangeResults(t *testing.T) {
	const k = 5
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		rows := Points{X: generate(dist, 1, 300, 40), Groups: makeIndexRange(300)}
		queries := Points{X: generate(dist, 1, 12, 40), Groups: makeIndexRange(12)}
		for _, metric := range []Metric{Euclidean, Cosine} {
			options := Options{Metric: metric}
			queries.Hints = nil
			for queryIndex, list := range searchNaively(rows, queries, k, options) {
				var exact []int32
				for _, n := range list {
					exact = append(exact, n.row)
				}
				hintLists := [][]int32{
					exact,                   // the true neighbors
					exact[:k-1],             // fewer than k
					makeIndexRange(40)[30:], // arbitrary rows
					makeIndexRange(k),       // may include the query's group
					{-1, 300, exact[0], exact[0], exact[0], exact[0], exact[0]}, // out of range and repeated
				}
				queries.Hints = append(queries.Hints, hintLists[queryIndex%len(hintLists)])
			}
			requireExactSearch(t, rows, queries, k, options)
		}
	})
}

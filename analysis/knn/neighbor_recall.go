package knn

import "slices"

// NeighborRecall is the share of the K nearest rows by all features that a search in fewer dimensions finds.
type NeighborRecall struct {
	K     int
	Value float64
}

// MeasureRecall compares the neighbors of a sample of the scored rows with those of full, a complete
// search of the same split without reduction. It needs no further search. A row counts if the list of
// full has it no farther than the k-th. K is 10, or the length of the lists if that is less.
func (r *SearchResult) MeasureRecall(full *SearchResult) NeighborRecall {
	const defaultK, maxQueryCount = 10, 2000
	k := min(defaultK, r.NeighborCount())
	var hitCount, expectedCount int
	for query := range min(r.ScoredRowCount(), full.ScoredRowCount(), maxQueryCount) { // they are in random order
		trueRows, distances := full.scored.getNeighbors(query)
		relevantCount := min(k, len(trueRows))
		expectedCount += relevantCount
		for relevantCount < len(trueRows) && distances[relevantCount] == distances[relevantCount-1] {
			relevantCount++
		}
		rows, _ := r.scored.getNeighbors(query)
		for _, row := range rows[:min(k, len(rows))] {
			if slices.Contains(trueRows[:relevantCount], row) {
				hitCount++
			}
		}
	}
	return NeighborRecall{K: k, Value: float64(hitCount) / float64(max(expectedCount, 1))}
}

package neighbors

import (
	"cmp"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"elbow/analysis/dataset"
)

func TestSpeculativeRankRarelyFails(t *testing.T) {
	const maxFailureProbability = 0.002
	for _, k := range []int{1, 3, 10, 25, 100, 1000} {
		for fraction := 1e-4; fraction < 1; fraction *= 1.2 {
			rank := computeSpeculativeRank(k, fraction)
			failureProbability := distuv.Binomial{N: float64(k), P: fraction}.Survival(float64(rank - 1))
			if rank < 1 || rank > k || rank < k && failureProbability > maxFailureProbability {
				t.Errorf("k = %d, fraction %g: rank %d fails with probability %g", k, fraction, rank, failureProbability)
			}
		}
	}
}

// If the nearest rows are scanned first, every speculative threshold is too low.
func TestFailedSpeculationIsRescanned(t *testing.T) {
	const rowCount, cols, k = 2000, 12, 40
	rows := Points{X: generateMatrix[float32](findDistribution("normal"), 1, rowCount, cols)}
	queries := Points{X: rows.X.Select([]int32{0, 0, 1})}
	index, err := NewIndex(t.Context(), rows, Options{})
	requireNoError(t, err)
	nearestFirst, query := dataset.IndexRange(0, rowCount), readPoint(queries, 0)
	slices.SortFunc(nearestFirst, func(a, b int32) int {
		return cmp.Compare(euclideanDistance(query, readPoint(rows, int(a))), euclideanDistance(query, readPoint(rows, int(b))))
	})
	// The farthest rows follow the nearest few, so that a threshold is set before the other neighbors arrive.
	slices.Reverse(nearestFirst[k/2:])
	index.method, err = index.buildFilter(t.Context(), nearestFirst)
	requireNoError(t, err)
	actual, err := index.Search(t.Context(), queries, k)
	requireNoError(t, err)
	requireEqualLists(t, "nearest rows first", actual, searchNaively(rows, queries, k, Options{}))
}

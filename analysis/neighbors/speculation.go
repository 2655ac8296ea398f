package neighbors

import (
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
)

// Rows are scanned in a shuffled order, so the first tenth of them holds about a tenth of a query's
// k nearest rows. A neighbor of much lower rank than k among those rows is then almost always
// farther than the final k-th neighbor, and its distance can serve as the pruning threshold. The
// search verifies that at the end, and scans again for the queries where it was false.

// computeSpeculativeRank returns a rank r <= k such that the scanned fraction of the rows holds r
// or more of the k nearest with a probability of about 1 in 1,000 at most.
func computeSpeculativeRank(k int, scannedFraction float64) int {
	const deviationCount, skewAllowance = 3.3, 2.5
	mean := float64(k) * min(scannedFraction, 1)
	deviation := math.Sqrt(mean * max(1-scannedFraction, 0))
	return min(int(mean+deviationCount*deviation+skewAllowance), k)
}

// findDistanceAtRank returns the distance of the given 1-based rank, or +Inf if h has fewer entries.
// It resizes and overwrites buffer.
func (h *neighborHeap) findDistanceAtRank(rank int, buffer *[]float64) float64 {
	if rank == cap(h.rows) || rank > len(h.rows) {
		return h.maxDistance()
	}
	*buffer = kernel.Resize(*buffer, len(h.distances))
	copy(*buffer, h.distances)
	slices.Sort(*buffer)
	return (*buffer)[rank-1]
}

// resetToPlaceholders replaces the entries of a full heap by placeholders at its k-th distance, and
// empties any other heap. That distance is an upper bound for the true k nearest rows, so they
// replace every placeholder, and a scan starts with a tight pruning threshold.
func (h *neighborHeap) resetToPlaceholders() {
	const placeholder = math.MaxInt32 // orders after every row index at an equal distance
	maxDistance := h.maxDistance()
	if math.IsInf(maxDistance, 1) {
		h.rows, h.distances = h.rows[:0], h.distances[:0]
	}
	for i := range h.rows {
		h.rows[i], h.distances[i] = placeholder, maxDistance
	}
}

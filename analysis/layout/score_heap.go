package layout

import (
	"math"
	"slices"
)

// scoreHeap is a min-heap of fixed size that retains the indices with the highest scores.
type scoreHeap []scoredIndex

type scoredIndex struct {
	score float32
	index int32
}

// noIndex marks an entry of a scoreHeap that nothing has replaced.
const noIndex = -1

func newScoreHeap(size int) scoreHeap {
	return slices.Repeat(scoreHeap{{score: float32(math.Inf(-1)), index: noIndex}}, size)
}

func (h scoreHeap) insertAll(indices []int32, scores []float32) {
	threshold := h[0].score
	for i, score := range scores {
		if score > threshold {
			h.replaceRoot(scoredIndex{score, indices[i]})
			threshold = h[0].score
		}
	}
}

func (h scoreHeap) replaceRoot(entry scoredIndex) {
	parent := 0
	for child := 1; child < len(h); child = 2*parent + 1 {
		if child+1 < len(h) {
			// The sign bit of the difference selects the lower child without an unpredictable branch.
			child += int(math.Float32bits(h[child+1].score-h[child].score) >> 31)
		}
		if h[child].score >= entry.score {
			break
		}
		h[parent], parent = h[child], child
	}
	h[parent] = entry
}

// listIndices returns len(h) distinct indices in no order. If fewer were inserted, it adds the lowest other indices.
func (h scoreHeap) listIndices() []int32 {
	indices := make([]int32, 0, len(h))
	for _, entry := range h {
		if entry.index != noIndex {
			indices = append(indices, entry.index)
		}
	}
	for index := int32(0); len(indices) < len(h); index++ {
		if !slices.Contains(indices, index) {
			indices = append(indices, index)
		}
	}
	return indices
}

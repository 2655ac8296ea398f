package neighbors

import (
	"math"
	"slices"
)

// Lists holds the k nearest rows of each query and their distances.
type Lists struct {
	k         int
	counts    []int32
	rows      []int32
	distances []float64
	// positions maps each query to the index of its list. Nil is the identity.
	positions []int32
}

func newLists(queryCount, k int) *Lists {
	return &Lists{k, make([]int32, queryCount), make([]int32, queryCount*k), make([]float64, queryCount*k), nil}
}

// Len returns the number of queries.
func (l *Lists) Len() int { return len(l.counts) }

// Neighbors returns the row indices and distances for query, ordered by distance and then by row
// index. There are fewer than k only if fewer than k rows are eligible. The caller must not modify
// the slices.
func (l *Lists) Neighbors(query int) (rows []int32, distances []float64) {
	if l.positions != nil {
		query = int(l.positions[query])
	}
	start := query * l.k
	end := start + int(l.counts[query])
	return l.rows[start:end:end], l.distances[start:end:end]
}

// neighborHeap is a bounded max-heap, ordered by distance and then by row index, that retains the k
// nearest rows inserted.
type neighborHeap struct {
	rows      []int32 // the capacity is k
	distances []float64
}

// newHeap returns an empty heap backed by the storage of query's list.
func (l *Lists) newHeap(query int) neighborHeap {
	start := query * l.k
	return neighborHeap{l.rows[start : start : start+l.k], l.distances[start : start : start+l.k]}
}

// finalizeHeap heapsorts heap in place, which makes it the neighbor list of query.
func (l *Lists) finalizeHeap(query int, heap *neighborHeap) {
	l.counts[query] = int32(len(heap.rows))
	for last := len(heap.rows) - 1; last > 0; last-- {
		row, distance := heap.rows[last], heap.distances[last]
		heap.rows[last], heap.distances[last] = heap.rows[0], heap.distances[0]
		heap.replaceRoot(last, row, distance)
	}
}

// maxDistance returns the k-th smallest distance so far, or +Inf if the heap is not full.
func (h *neighborHeap) maxDistance() float64 {
	if len(h.rows) < cap(h.rows) {
		return math.Inf(1)
	}
	return h.distances[0]
}

// hasTieAtMaxDistance reports whether the two largest distances are equal, or the heap has exactly
// one entry.
func (h *neighborHeap) hasTieAtMaxDistance() bool {
	return len(h.rows) == 1 || len(h.rows) > 1 && slices.Contains(h.distances[1:min(3, len(h.rows))], h.distances[0])
}

// insert adds row if it ranks among the k nearest so far, and reports whether it was added.
func (h *neighborHeap) insert(row int32, distance float64) bool {
	index := len(h.rows)
	if index == cap(h.rows) {
		if !h.ranksAfter(0, row, distance) {
			return false
		}
		h.replaceRoot(index, row, distance)
		return true
	}
	h.rows, h.distances = h.rows[:index+1], h.distances[:index+1]
	for index > 0 && !h.ranksAfter((index-1)/2, row, distance) {
		parent := (index - 1) / 2
		h.rows[index], h.distances[index] = h.rows[parent], h.distances[parent]
		index = parent
	}
	h.rows[index], h.distances[index] = row, distance
	return true
}

// ranksAfter reports whether the entry at index orders after (distance, row).
func (h *neighborHeap) ranksAfter(index int, row int32, distance float64) bool {
	return h.distances[index] > distance || h.distances[index] == distance && h.rows[index] > row
}

// replaceRoot replaces the root with (distance, row) and sifts it down within the first size
// entries.
func (h *neighborHeap) replaceRoot(size int, row int32, distance float64) {
	index := 0
	for child := 1; child < size; child = 2*index + 1 {
		if child+1 < size && h.ranksAfter(child+1, h.rows[child], h.distances[child]) {
			child++
		}
		if !h.ranksAfter(child, row, distance) {
			break
		}
		h.rows[index], h.distances[index] = h.rows[child], h.distances[child]
		index = child
	}
	h.rows[index], h.distances[index] = row, distance
}

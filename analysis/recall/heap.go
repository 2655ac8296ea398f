package recall

import "math"

// candidate has the bits of a non-negative float32 distance above a row index, so that integers
// order candidates by distance and then by row.
type candidate uint64

// noCandidate has an infinite distance and the row −1.
const noCandidate candidate = 0x7f800000_ffffffff

func newCandidate(distance float32, row int) candidate {
	return candidate(math.Float32bits(distance))<<32 | candidate(row)
}

func (c candidate) getRow() int32 { return int32(uint32(c)) }

func (c candidate) getDistance() float32 { return math.Float32frombits(uint32(c >> 32)) }

// candidateHeap is a max-heap of the nearest rows so far. Its free slots hold noCandidate.
type candidateHeap []candidate

// insert replaces the farthest candidate by c, if c is nearer.
func (h candidateHeap) insert(c candidate) {
	if c >= h[0] {
		return
	}
	index := 0
	for child := 1; child < len(h); child = 2*index + 1 {
		// This form compiles without a branch, which would be mispredicted half of the time.
		left, right := h[child], h[min(child+1, len(h)-1)]
		increment := 0
		if right > left {
			increment = 1
		}
		farther := max(left, right)
		if farther <= c {
			break
		}
		h[index], index = farther, child+increment
	}
	h[index] = c
}

package neighbors

import "math"

// sortKey packs a rank into the high 32 bits and a row index into the low 32 bits, so the keys of
// distinct rows are distinct.
type sortKey uint64

func newSortKey(rank uint32, row int32) sortKey { return sortKey(rank)<<32 | sortKey(uint32(row)) }

// newBoundKey returns a key that ranks row by bound, clamped at 0. Non-negative floats have the
// same order as their bit patterns.
func newBoundKey(bound float32, row int32) sortKey {
	return newSortKey(uint32(max(int32(math.Float32bits(bound)), 0)), row)
}

// newValueKey returns a key that ranks row by value, which may be negative.
func newValueKey(value float32, row int32) sortKey {
	pattern := math.Float32bits(value)
	return newSortKey(pattern^(uint32(int32(pattern)>>31)|1<<31), row)
}

func (k sortKey) row() int32 { return int32(uint32(k)) }

func (k sortKey) bound() float32 { return math.Float32frombits(uint32(k >> 32)) }

// partition moves the keys <= pivot to the front and returns their count. The loop is branchless,
// because a branch on the keys would be mispredicted half of the time.
func partition(keys []sortKey, pivot sortKey) (count int) {
	for i, key := range keys {
		keys[i] = keys[count]
		keys[count] = key
		increment := 0
		if key <= pivot {
			increment = 1
		}
		count += increment
	}
	return count
}

// selectSmallest moves the count smallest keys to the front, unordered, using quickselect.
func selectSmallest(keys []sortKey, count int) {
	for count > 0 && count < len(keys) {
		a, b, c := keys[0], keys[len(keys)/2], keys[len(keys)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		if len(keys) == 2 || count < len(keys)/8 {
			pivot = min(a, b, c)
		}
		if lowerCount := partition(keys, pivot); lowerCount <= count {
			keys, count = keys[lowerCount:], count-lowerCount
		} else {
			keys = keys[:lowerCount]
		}
	}
}

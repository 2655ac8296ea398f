package work

import (
	"math/bits"
	"math/rand/v2"
)

// SampleIndices returns min(count, n) distinct indices of [0, n), drawn uniformly by Floyd's
// algorithm, in ascending order.
func SampleIndices(random *rand.Rand, n, count int) []int32 {
	const wordBits = 64
	count = min(count, n)
	selected := make([]uint64, n/wordBits+1)
	for limit := n - count; limit < n; limit++ {
		index := random.IntN(limit + 1)
		if selected[index/wordBits]>>(index%wordBits)&1 != 0 {
			index = limit
		}
		selected[index/wordBits] |= 1 << (index % wordBits)
	}
	indices := make([]int32, 0, count)
	for i, word := range selected {
		for ; word != 0; word &= word - 1 {
			indices = append(indices, int32(i*wordBits+bits.TrailingZeros64(word)))
		}
	}
	return indices
}

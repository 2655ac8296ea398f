package dataset

import (
	"math"
	"math/bits"
	"slices"
)

// distinctCounter counts distinct float64 values in a reusable hash set. Its slots hold row
// indices, 16 bits wide if possible, so that the set stays in the cache.
type distinctCounter struct {
	narrowSlots []uint16
	wideSlots   []uint32
	partitioned []float64
}

// summarize divides many numbers into partitions by a hash, so that the set of each fits the cache.
func (c *distinctCounter) summarize(numbers []float64) (total ColumnSummary) {
	if len(numbers) < math.MaxUint16 {
		return c.summarizePartition(numbers)
	}
	var offsets [math.MaxUint8 + 1]int
	for _, number := range numbers {
		offsets[selectPartition(number)]++
	}
	start := 0
	for partition, count := range offsets {
		offsets[partition], start = start, start+count
	}
	partitioned := slices.Grow(c.partitioned[:0], len(numbers))[:len(numbers)]
	for _, number := range numbers {
		partition := selectPartition(number)
		partitioned[offsets[partition]] = number
		offsets[partition]++
	}
	c.partitioned, start = partitioned, 0
	for _, end := range offsets {
		summary := c.summarizePartition(partitioned[start:end])
		total.MissingCount += summary.MissingCount
		total.DistinctCount += summary.DistinctCount
		start = end
	}
	return total
}

// selectPartition is independent of the hash of countDistinct. It drops the sign, so that -0 is with 0.
func selectPartition(number float64) uint8 {
	const multiplier = 0xD6E8FEB86659FD93
	return uint8(math.Float64bits(number) << 1 * multiplier >> 56)
}

func (c *distinctCounter) summarizePartition(numbers []float64) ColumnSummary {
	// A narrow set gets a low load factor, because each collision is a branch misprediction.
	const narrowSlotsPerValue, wideSlotsPerValue = 8, 2
	if len(numbers) < math.MaxUint16 {
		return countDistinct(&c.narrowSlots, narrowSlotsPerValue*len(numbers), numbers)
	}
	return countDistinct(&c.wideSlots, wideSlotsPerValue*len(numbers), numbers)
}

// countDistinct inserts numbers into a set with open addressing and linear probing. It resizes
// *storage to a power of two above minSlotCount. A slot is 0 if empty, and otherwise an index
// of numbers plus 1.
func countDistinct[Slot uint16 | uint32](storage *[]Slot, minSlotCount int, numbers []float64) ColumnSummary {
	const fibonacciMultiplier = 0x9E3779B97F4A7C15
	indexBits := bits.Len(uint(minSlotCount))
	slots := slices.Grow((*storage)[:0], 1<<indexBits)[:1<<indexBits]
	*storage = slots
	clear(slots)
	mask, shift := uint64(len(slots)-1), uint(64-indexBits)%64
	missingCount, distinctCount := 0, 0
	for row, number := range numbers {
		if math.IsNaN(number) {
			missingCount++
			continue
		}
		key := math.Float64bits(number + 0) // adding 0 turns -0 into 0
		index := (key ^ key>>32) * fibonacciMultiplier >> shift
		for {
			// An empty slot is compared as if it held row, so that new and repeated values take
			// the same branch. emptyMask is -1 for an empty slot and 0 otherwise.
			storedRow := int(slots[index]) - 1
			emptyMask := storedRow >> (bits.UintSize - 1)
			if numbers[storedRow+(row+1)&emptyMask] == number {
				slots[index] = Slot(row + 1)
				distinctCount -= emptyMask
				break
			}
			index = (index + 1) & mask
		}
	}
	return ColumnSummary{MissingCount: missingCount, DistinctCount: distinctCount}
}

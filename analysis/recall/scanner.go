package recall

import (
	"math"
	"math/bits"

	"elbow/analysis/internal/kernel"
)

// A squared distance is computed as |q|² + |x|² − 2 q·x in float32, with an error below
// maxErrorRatio × |q|² for a near row. Below minAccurateRatio × |q|², that error could change the
// ranking, so the distance is computed again from the differences.
const minAccurateRatio, maxErrorRatio = 0x1p-8, 0x1p-17

// chunkScanner is the state of one goroutine's scan of the encoded rows of a chunk.
type chunkScanner struct {
	*reducedSearch
	scratch kernel.PrefixScratch
	rows    matrix32
	// firstRow is the index of the chunk among all rows, and blockStart that of the block in the chunk.
	firstRow, blockStart int
}

// insertHits is a kernel.PrefixVisitor.
func (c *chunkScanner) insertHits(query, prefix, maskStart int, hits uint64, scores *[kernel.HitMaskRows]float32) {
	heap, squaredNorm, threshold := c.getHeap(query, prefix), c.squaredNorms[prefix][query], &c.thresholds[prefix][query]
	for ; hits != 0; hits &= hits - 1 {
		lane := bits.TrailingZeros64(hits)
		row := c.blockStart + maskStart + lane
		if scores[lane] >= *threshold || c.isExcluded(query, row) {
			continue
		}
		distance := scores[lane] + squaredNorm
		if distance <= minAccurateRatio*squaredNorm {
			distance = computeSquaredDistance(c.queries.Row(query)[:c.dimCounts[prefix]], c.rows.Row(row))
		}
		heap.insert(newCandidate(distance, c.firstRow+row))
		*threshold = computeThreshold(heap[0].getDistance(), squaredNorm)
	}
}

// insertBitHits is the kernel.PrefixVisitor of a kernel.BitBlock.
func (c *chunkScanner) insertBitHits(query, prefix, maskStart int, hits uint64, scores *[kernel.HitMaskRows]float32) {
	heap := c.getHeap(query, prefix)
	for ; hits != 0; hits &= hits - 1 {
		lane := bits.TrailingZeros64(hits)
		if row := c.blockStart + maskStart + lane; row < c.rows.Rows && !c.isExcluded(query, row) {
			heap.insert(newCandidate(scores[lane], c.firstRow+row))
		}
	}
	c.thresholds[prefix][query] = heap[0].getDistance()
}

// isExcluded reports whether a row of the chunk is in the group of query.
func (c *chunkScanner) isExcluded(query, row int) bool {
	groups := c.problem.rows.Groups
	return groups != nil && groups[c.firstRow+row] == c.problem.queries.Groups[query]
}

// computeThreshold returns the score below which a later row can be nearer than maxDistance to a
// query of squaredNorm. It excludes ties where it can, because codes have many.
func computeThreshold(maxDistance, squaredNorm float32) float32 {
	const belowOne = 1 - 0x1p-22
	switch {
	case maxDistance == 0:
		return float32(math.Inf(-1))
	case maxDistance <= minAccurateRatio*squaredNorm:
		return maxDistance - squaredNorm*(1-maxErrorRatio)
	}
	return float32(float64(maxDistance)*belowOne - float64(squaredNorm))
}

func computeSquaredDistance(a, b []float32) float32 {
	b = b[:len(a)]
	sum := 0.0
	for j, value := range a {
		difference := float64(value - b[j])
		sum += difference * difference
	}
	return float32(sum)
}

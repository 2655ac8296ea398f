package metrics

import (
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/metrics/internal/radix"
)

func computeMean(values []float64) float64 { return dataset.Sum(values) / float64(len(values)) }

// computeMedian returns the median of values, which must not be empty.
func computeMedian(values []float64) float64 {
	low, high := selectOrderStatistics((len(values)-1)/2, len(values)/2, [][]float64{values})
	return (low + high) / 2
}

// selectOrderStatistics returns the values with the zero-based ranks first ≤ last in the union of
// lists, which it does not modify. For large inputs it buckets the values by their leading bits
// and sorts only the buckets that contain the ranks.
func selectOrderStatistics(first, last int, lists [][]float64) (low, high float64) {
	const bucketBits, maxDirectSortRank = 20, 1 << 14
	var candidates []float64
	if last < maxDirectSortRank {
		candidates = slices.Concat(lists...)
		slices.Sort(candidates)
		return candidates[first], candidates[last]
	}
	bucket := func(v float64) uint64 { return radix.ToOrderedBits(v) >> (64 - bucketBits) }
	counts := make([]int32, 1<<bucketBits)
	for _, list := range lists {
		for _, v := range list {
			counts[bucket(v)]++
		}
	}
	firstBucket, countBelow := uint64(0), 0
	for ; countBelow+int(counts[firstBucket]) <= first; firstBucket++ {
		countBelow += int(counts[firstBucket])
	}
	lastBucket := firstBucket
	for cumulativeCount := countBelow + int(counts[firstBucket]); cumulativeCount <= last; cumulativeCount += int(counts[lastBucket]) {
		lastBucket++
	}
	for _, list := range lists {
		for _, v := range list {
			if bucket(v)-firstBucket <= lastBucket-firstBucket {
				candidates = append(candidates, v)
			}
		}
	}
	slices.Sort(candidates)
	return candidates[first-countBelow], candidates[last-countBelow]
}

package neighbors

import (
	"context"
	"math"
	"math/bits"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
)

const bitsPerWord = 64

// hammingDistance returns Σ min(|a − b|, 1), which on integers is the number of columns that differ.
// An imputed mean of a 0/1 column contributes its probability of a mismatch.
func hammingDistance(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for j, v := range a {
		sum += min(math.Abs(v-b[j]), 1)
	}
	return sum
}

// hammingSearch computes the Hamming distance of every pair.
type hammingSearch struct {
	rowIndices []int32
	// words has the bits of each of rowIndices, wordCount words each. It is nil unless the rows are
	// dense and binary.
	words     []uint64
	wordCount int
	// manhattan is set instead of words if the rows are within [0, 1], where the two metrics are equal.
	manhattan *Index
}

func (index *Index) newHammingSearch(ctx context.Context, rowIndices []int32) (*hammingSearch, error) {
	x := index.rows.matrix
	s := &hammingSearch{rowIndices: rowIndices, wordCount: kernel.CeilDiv(x.Cols(), bitsPerWord)}
	values, err := dataset.ComputeValueRange(ctx, x)
	switch {
	case err != nil:
	case values.IsBinary() && !x.IsSparse():
		s.words = make([]uint64, len(rowIndices)*s.wordCount)
		err = forEachChunk(ctx, len(rowIndices), computeChunkRows(x.Cols()), func(_ context.Context, buffers *scratch, start, end int) error {
			for i := start; i < end; i++ {
				packBits(s.words[i*s.wordCount:][:s.wordCount], index.rows.row(rowIndices[i], &buffers.queryBuffer))
			}
			return nil
		})
	case values.IsWithin(0, 1):
		s.manhattan, err = NewIndex(ctx, Points{X: x, Groups: index.groups}, Options{Metric: Manhattan, BruteForce: index.options.BruteForce})
	}
	return s, err
}

// findManhattanIndex returns the index that gives the Hamming neighbors of queries under the
// Manhattan distance, which has faster methods, or nil if there is none.
func (index *Index) findManhattanIndex(ctx context.Context, queries dataset.Matrix) *Index {
	s, isHamming := index.method.(*hammingSearch)
	if !isHamming || s.manhattan == nil {
		return nil
	}
	if values, err := dataset.ComputeValueRange(ctx, queries); err != nil || !values.IsWithin(0, 1) {
		return nil
	}
	return s.manhattan
}

// packBits sets a bit of words for each of values that is 1, and reports whether all others are 0.
func packBits(words []uint64, values []float64) (isBinary bool) {
	isBinary = true
	for j, value := range values {
		bit := int64(value) & 1
		words[j/bitsPerWord] |= uint64(bit) << (j % bitsPerWord)
		isBinary = isBinary && float64(bit) == value
	}
	return isBinary
}

func (*hammingSearch) batchSize() int { return defaultBatchSize }

func (s *hammingSearch) search(ctx context.Context, b *queryBatch) error {
	queries, isBinary := make([]uint64, len(b.heaps)*s.wordCount), s.words != nil
	for queryIndex := 0; queryIndex < len(b.heaps) && isBinary; queryIndex++ {
		isBinary = packBits(queries[queryIndex*s.wordCount:], b.loadQuery(queryIndex))
	}
	if !isBinary {
		readRow := func(source *rowSource, row int32) []float64 { return source.row(row, &b.queryBuffer) }
		return b.computeAllDistances(ctx, s.rowIndices, b.rows.cols, readRow, computeHammingPanel)
	}
	const blockWords = 1 << 12 // stays in the L1 cache across all queries
	blockRows := kernel.CeilDiv(blockWords, s.wordCount)
	for start := 0; start < len(s.rowIndices) && b.yielder.advance(ctx, len(b.heaps)*blockWords); start += blockRows {
		rows := s.rowIndices[start:min(start+blockRows, len(s.rowIndices))]
		for queryIndex := range b.heaps {
			b.scanBits(queryIndex, queries[queryIndex*s.wordCount:][:s.wordCount], rows, s.words[start*s.wordCount:])
		}
	}
	return ctx.Err()
}

// scanBits inserts rows, whose bits are consecutive in words, into the heap of a query.
func (b *queryBatch) scanBits(queryIndex int, query []uint64, rows []int32, words []uint64) {
	maxDistance := b.heaps[queryIndex].maxDistance()
	for i, row := range rows {
		if distance := float64(countDifferentBits(query, words[i*len(query):])); distance <= maxDistance {
			b.insert(queryIndex, row, distance)
			maxDistance = b.heaps[queryIndex].maxDistance()
		}
	}
}

func countDifferentBits(a, b []uint64) (count int) {
	b = b[:len(a)]
	for j, word := range a {
		count += bits.OnesCount64(word ^ b[j])
	}
	return count
}

// computeHammingPanel is kernel.Routines.ManhattanDistances for hammingDistance.
func computeHammingPanel(sums *[2 * kernel.Lanes]float64, first, second, panel []float64) {
	clear(sums[:])
	for j := range first {
		for lane, value := range (*[kernel.Lanes]float64)(panel[j*kernel.Lanes:]) {
			sums[lane] += min(math.Abs(first[j]-value), 1)
			sums[kernel.Lanes+lane] += min(math.Abs(second[j]-value), 1)
		}
	}
}

package kernel

import (
	"context"
	"math"
)

// MaxPrefixBits is the longest prefix of a BitBlock. It keeps 16-bit accumulators from overflowing.
const MaxPrefixBits = math.MaxInt16

const bytesPerWord = 4

// NewBitQueries is NewPrefixQueries for a BitBlock. For each segment, a query q of 0 and 1 is stored
// as a bias word with Σq, followed by the bytes 1 − 2q.
func NewBitQueries(queries Dense[float32], lengths []int) PrefixQueries {
	terms := NewDense[float32](RoundUp(queries.Rows, TileRows), countBitWords(lengths)+len(lengths), nil)
	for i := range queries.Rows {
		words, start := viewAs[int32](terms.Row(i)), 0
		for _, end := range lengths {
			signs := viewAs[int8](words[1:])
			for j, bit := range queries.Row(i)[start:end] {
				words[0] += int32(bit)
				signs[j] = 1 - 2*int8(bit)
			}
			words, start = words[1+CeilDiv(end-start, bytesPerWord):], end
		}
	}
	return PrefixQueries{terms}
}

// countBitWords returns the number of words in a row whose segments are each padded to whole words.
func countBitWords(lengths []int) (count int) {
	start := 0
	for _, end := range lengths {
		count, start = count+CeilDiv(end-start, bytesPerWord), end
	}
	return count
}

// BitBlock is a PrefixBlock for rows of 0 and 1, which uses the faster 8-bit micro-kernel. A score
// is the Hamming distance, and a threshold a number of bits, each as an integer in the bit pattern
// of a float32. Non-negative integers and those floats have the same order. The padding rows are 0.
type BitBlock struct {
	prefixPanels[int32]
}

// Pack is PrefixBlock.Pack.
func (b *BitBlock) Pack(ctx context.Context, rows Dense[float32], lengths []int) {
	kernels := selectKernels(ctx)
	b.allocate(kernels, kernels.int8Params.tiler, rows.Rows, countBitWords(lengths))
	b.biasWordCount = 1
	start, panels := 0, b.panels
	for _, end := range lengths {
		depth := CeilDiv(end-start, bytesPerWord)
		for firstRow := 0; firstRow < rows.Rows; firstRow += b.width {
			for lane := range min(b.width, rows.Rows-firstRow) {
				packBitWords(panels[firstRow*depth+lane:], b.width, viewAs[int32](rows.Row(firstRow + lane)[start:end]))
			}
		}
		b.segmentDepths = append(b.segmentDepths, depth)
		start, panels = end, panels[depth*b.paddedRows:]
	}
}

// packBitWords packs values, the bit patterns of the floats 0 and 1, as bytes into every stride-th word of dst.
func packBitWords(dst []int32, stride int, values []int32) {
	const oneShift = 29 // 1.0 shifted right by this is 1
	offset := 0
	for ; len(values) >= bytesPerWord; offset, values = offset+stride, values[bytesPerWord:] {
		dst[offset] = values[0]>>oneShift | values[1]>>oneShift<<8 | values[2]>>oneShift<<16 | values[3]>>oneShift<<24
	}
	if len(values) > 0 {
		dst[offset] = 0
		for j, value := range values {
			dst[offset] |= value >> oneShift << (8 * j)
		}
	}
}

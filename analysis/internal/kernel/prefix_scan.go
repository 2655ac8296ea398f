package kernel

import (
	"context"
	"math"
)

// The size limits of a PrefixBlock, which stays in the L2 cache across all queries.
const (
	maxPrefixBlockBytes = 208 << 10
	maxPrefixBlockRows  = 512
)

// ChoosePrefixBlockRows returns the row count of a PrefixBlock or a BitBlock whose rows have rowBytes bytes.
func ChoosePrefixBlockRows(rowBytes int) int {
	return min(max(maxPrefixBlockBytes/(rowBytes*HitMaskRows), 1)*HitMaskRows, maxPrefixBlockRows)
}

// PrefixQueries holds queries for PrefixBlock.Scan. For each segment between two prefix lengths, a
// query q is stored as −2q followed by 1.
type PrefixQueries struct{ terms Dense[float32] }

// NewPrefixQueries copies the rows of queries. lengths are the ascending column counts of the prefixes.
func NewPrefixQueries(queries Dense[float32], lengths []int) PrefixQueries {
	terms := NewDense[float32](RoundUp(queries.Rows, TileRows), lengths[len(lengths)-1]+len(lengths), nil)
	for i := range queries.Rows {
		dst, start := terms.Row(i), 0
		for segment, end := range lengths {
			for j := start; j < end; j++ {
				dst[j+segment] = -2 * queries.Row(i)[j]
			}
			dst[end+segment], start = 1, end
		}
	}
	return PrefixQueries{terms}
}

// PrefixBlock holds rows whose distances are needed for several prefixes of their columns. Each
// segment of a row is stored before its squared norm, so that the running dot product with a query
// of PrefixQueries is the score |x|² − 2 q·x of each prefix in turn. All prefixes together cost
// little more than the longest. The zero value is ready for Pack.
type PrefixBlock struct {
	prefixPanels[float32]
}

// prefixPanels holds a block of rows in the layout of a micro-kernel. All panels of a segment are
// contiguous, so that a scan reads them in order.
type prefixPanels[T float32 | int32] struct {
	tiler[T]
	kernels    *kernelSet
	paddedRows int
	// segmentDepths has the number of words of a row in each segment. In a query, biasWordCount words precede them.
	segmentDepths []int
	biasWordCount int
	panels        []T
}

// allocate resizes p for rowCount rows of depth words in all, zeroes any padding rows and removes the segments.
func (p *prefixPanels[T]) allocate(kernels *kernelSet, tiler tiler[T], rowCount, depth int) {
	p.kernels, p.tiler, p.paddedRows = kernels, tiler, RoundUp(rowCount, HitMaskRows)
	p.panels, p.segmentDepths = Resize(p.panels, p.paddedRows*depth), p.segmentDepths[:0]
	if rowCount < p.paddedRows {
		clear(p.panels)
	}
}

// Pack copies at most maxPrefixBlockRows rows, reusing the buffer of the previous call.
func (b *PrefixBlock) Pack(ctx context.Context, rows Dense[float32], lengths []int) {
	kernels := selectKernels(ctx)
	b.allocate(kernels, kernels.float32, rows.Rows, lengths[len(lengths)-1]+len(lengths))
	start := 0
	for segment, end := range lengths {
		for firstRow := 0; firstRow < b.paddedRows; firstRow += b.width {
			rowCount := max(0, min(b.width, rows.Rows-firstRow))
			values := b.panels[(start+segment)*b.paddedRows+firstRow*(end-start+1):][:(end-start+1)*b.width]
			if rowCount > 0 {
				packColumns(values, rows.Data[firstRow*rows.Stride+start:], rows.Stride, end-start, rowCount, b.width)
			}
			norms := values[(end-start)*b.width:]
			for lane := range norms {
				norms[lane] = float32(math.Inf(1)) // a padding row is never a hit
				if lane < rowCount {
					norms[lane] = sumSquares(rows.Row(firstRow + lane)[start:end])
				}
			}
		}
		b.segmentDepths, start = append(b.segmentDepths, end-start+1), end
	}
}

func sumSquares(values []float32) float32 {
	var s0, s1, s2, s3 float32
	for ; len(values) >= 4; values = values[4:] {
		s0, s1, s2, s3 = s0+values[0]*values[0], s1+values[1]*values[1], s2+values[2]*values[2], s3+values[3]*values[3]
	}
	for _, v := range values {
		s0 += v * v
	}
	return (s0 + s1) + (s2 + s3)
}

// PrefixVisitor receives the hits of one query and one prefix among HitMaskRows rows: bit i of hits
// is set if scores[i], the score of row firstRow+i, is below the threshold.
type PrefixVisitor func(query, prefix, firstRow int, hits uint64, scores *[HitMaskRows]float32)

// PrefixScratch holds one goroutine's buffers for PrefixBlock.Scan.
type PrefixScratch struct {
	scores [TileRows * maxPrefixBlockRows]float32
	hits   [TileRows * maxPrefixBlockRows / HitMaskRows]uint64
}

// Scan scores the TileRows queries that start at firstQuery, a multiple of TileRows, against each
// row of p. thresholds is indexed by prefix and then by query, and visit may decrease it. A query
// beyond the last needs a threshold of −Inf.
func (p *prefixPanels[T]) Scan(scratch *PrefixScratch, queries PrefixQueries, firstQuery int, thresholds [][]float32, visit PrefixVisitor) {
	maskCount := p.paddedRows / HitMaskRows
	scores, hits := scratch.scores[:TileRows*p.paddedRows], scratch.hits[:TileRows*maskCount]
	sums, terms, panels := viewAs[T](scores), viewAs[T](queries.terms.SliceRows(firstQuery, firstQuery+TileRows).Data), p.panels
	for prefix, depth := range p.segmentDepths {
		p.run(sums, terms, panels, p.paddedRows, queries.terms.Stride, 1, p.width*depth, depth, p.paddedRows/p.width, 1, prefix > 0)
		terms, panels = terms[p.biasWordCount+depth:], panels[depth*p.paddedRows:]
		if p.kernels.findBelow(hits, scores, thresholds[prefix][firstQuery:][:TileRows], maskCount) == 0 {
			continue
		}
		for i := range TileRows {
			for j, mask := range hits[i*maskCount:][:maskCount] {
				if mask != 0 {
					visit(firstQuery+i, prefix, j*HitMaskRows, mask, (*[HitMaskRows]float32)(scores[(i*maskCount+j)*HitMaskRows:]))
				}
			}
		}
	}
}

// findBelowGo sets the bit of hits for each of values that is below its threshold. Each threshold
// applies to masksPerThreshold consecutive masks. It returns the bitwise OR of all masks.
func findBelowGo(hits []uint64, values, thresholds []float32, masksPerThreshold int) (union uint64) {
	for i := range hits {
		var mask uint64
		threshold := thresholds[i/masksPerThreshold]
		for j, value := range (*[HitMaskRows]float32)(values[i*HitMaskRows:]) {
			if value < threshold {
				mask |= 1 << j
			}
		}
		hits[i] = mask
		union |= mask
	}
	return union
}

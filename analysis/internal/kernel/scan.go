package kernel

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/work"
)

// The size limits of a block of rows, which stays in the L2 cache across all queries.
const (
	maxScanBytes = 192 << 10
	maxScanRows  = 512
)

// HitVisitor receives the result of scanning one block of rows for one query. bounds[i] is the
// lower bound for row firstRow+i, and bit i%HitMaskRows of hits[i/HitMaskRows] is set if that bound
// is at most the query's threshold. Returning an error aborts the scan.
type HitVisitor func(query, firstRow int, hits []uint64, bounds []float32) error

// BlockFilter reports whether no row of a block can be a hit for query. A block has BlockRows rows.
type BlockFilter func(query, block int) bool

// BlockRows returns the number of rows that a Scan of m alone multiplies by all queries before it continues.
func (m *QuantizedMatrix) BlockRows() int { return chooseBlockRows(m.rows, m.depth) }

func chooseBlockRows(rowCount, depth int) int {
	return min(max(maxScanBytes/(4*depth*HitMaskRows), 1)*HitMaskRows, maxScanRows, RoundUp(rowCount, HitMaskRows))
}

// ScanLayer is a matrix with the queries that were added for it.
type ScanLayer struct {
	Queries *Quantizer
	Matrix  *QuantizedMatrix
	// Thresholds has one value per query, which Visit may decrease.
	Thresholds []float32
	Visit      HitVisitor
}

// Scan computes a lower bound on the squared distance from each added query to each row, then clears
// the added queries. Several layers hold consecutive ranges of the columns of the same rows and
// queries, and the bounds of each include those before it. Scan omits the blocks that canSkip, unless
// that is nil, reports for a query.
func Scan(ctx context.Context, canSkip BlockFilter, layers ...ScanLayer) error {
	q, rowCount := layers[0].Queries, layers[0].Matrix.rows
	queryCount, depth := len(q.queryTerms), 0
	for _, layer := range layers {
		defer layer.Queries.clearQueries()
		depth += layer.Matrix.depth
	}
	if queryCount == 0 {
		return ctx.Err()
	}
	paddedRows, blockRows := RoundUp(rowCount, HitMaskRows), chooseBlockRows(rowCount, depth)
	q.dots = Resize(q.dots, TileRows*blockRows)
	q.bounds = Resize(q.bounds, TileRows*blockRows)
	q.hits = Resize(q.hits, blockRows/HitMaskRows)
	wordsSinceYield := 0
	for firstRow := 0; firstRow < paddedRows; firstRow += blockRows {
		rows := min(blockRows, paddedRows-firstRow)
		q.activeQueries = q.activeQueries[:0]
		for query := range queryCount {
			if canSkip == nil || !canSkip(query, firstRow/blockRows) {
				q.activeQueries = append(q.activeQueries, query)
			}
		}
		for tileQueries := range slices.Chunk(q.activeQueries, TileRows) {
			if err := cmp.Or(q.scanTile(layers, tileQueries, firstRow, rows), ctx.Err()); err != nil {
				return err
			}
		}
		const boundCostInWords = 8
		wordsSinceYield += len(q.activeQueries) * rows * (depth + len(layers)*boundCostInWords)
		if wordsSinceYield >= yieldWords {
			wordsSinceYield = 0
			work.Yield(ctx)
		}
	}
	return nil
}

func (q *Quantizer) clearQueries() { q.queries, q.queryTerms = q.queries[:0], q.queryTerms[:0] }

// scanTile visits rows [firstRow, firstRow+rows) for at most TileRows queries, in the buffers of q.
func (q *Quantizer) scanTile(layers []ScanLayer, queries []int, firstRow, rows int) error {
	hits := q.hits[:rows/HitMaskRows]
	// With one layer the queries share their bounds, which saves space in the L1 cache.
	boundsStride := min(len(layers)-1, 1) * rows
	computeBounds := layers[0].Matrix.kernels.computeBounds
	for i := range layers {
		layer := &layers[i]
		terms := layer.Matrix.rowTerms[4*firstRow:][:4*rows]
		layer.Matrix.computeDots(q.dots, layer.Queries.gatherTile(queries), firstRow, rows)
		for j, query := range queries {
			// A finite threshold excludes the padding rows, whose bound is +Inf.
			threshold := min(layer.Thresholds[query], math.MaxFloat32)
			bounds := q.bounds[j*boundsStride:][:rows]
			computeBounds(hits, bounds, q.dots[j*rows:], terms, &layer.Queries.queryTerms[query], threshold)
			if err := layer.Visit(query, firstRow, hits, bounds); err != nil {
				return err
			}
		}
		computeBounds = layer.Matrix.kernels.accumulateBounds
	}
	return nil
}

// gatherTile returns TileRows packed queries that start with queries, which are in ascending order.
func (q *Quantizer) gatherTile(queries []int) []int32 {
	stride := len(q.queries) / len(q.queryTerms)
	if len(queries) == TileRows && queries[TileRows-1]-queries[0] == TileRows-1 {
		return q.queries[queries[0]*stride:][:TileRows*stride]
	}
	q.tile = Resize(q.tile, TileRows*stride)
	for i, query := range queries {
		copy(q.tile[i*stride:], q.queries[query*stride:][:stride])
	}
	return q.tile
}

// yieldWords is the number of words scanned in about 1 ms, after which Scan yields.
const yieldWords = 1 << 25

// computeDots sets dots to the dot products of a tile of queries with rows [firstRow,
// firstRow+rows).
func (m *QuantizedMatrix) computeDots(dots, queries []int32, firstRow, rows int) {
	stride := len(queries) / TileRows
	segmentWords := m.segmentValueCount() / m.valuesPerWord()
	panels := m.words[firstRow*m.depth:][:rows*m.depth]
	for p, offset := 0, 0; p < m.depth; p, offset = p+segmentWords, offset+segmentWords+m.biasWordCount() {
		m.run(dots, queries[offset:], panels[p*m.width:], rows, stride, 1, m.width*m.depth,
			min(segmentWords, m.depth-p), rows/m.width, 1, p > 0)
	}
}

// computeBoundsGo converts one query's dots to lower bounds, and sets the bits of hits whose bound
// is at most threshold. terms has the layout of QuantizedMatrix.rowTerms.
func computeBoundsGo(hits []uint64, bounds []float32, dots []int32, terms []float32, query *[4]float32, threshold float32) {
	clear(bounds[:len(hits)*HitMaskRows])
	accumulateBoundsGo(hits, bounds, dots, terms, query, threshold)
}

// accumulateBoundsGo is computeBoundsGo, with each bound added to the value in bounds.
func accumulateBoundsGo(hits []uint64, bounds []float32, dots []int32, terms []float32, query *[4]float32, threshold float32) {
	for maskIndex := range hits {
		t, out := (*[4 * HitMaskRows]float32)(terms[4*maskIndex*HitMaskRows:]), (*[HitMaskRows]float32)(bounds[maskIndex*HitMaskRows:])
		var mask uint64
		for j, dot := range (*[HitMaskRows]int32)(dots[maskIndex*HitMaskRows:]) {
			out[j] += t[j] + query[0] - t[2*HitMaskRows+j]*query[2] - t[3*HitMaskRows+j]*query[3] - float32(dot)*t[HitMaskRows+j]*query[1]
			if out[j] <= threshold {
				mask |= 1 << j
			}
		}
		hits[maskIndex] = mask
	}
}

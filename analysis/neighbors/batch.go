package neighbors

import (
	"context"
	"sync"
	"sync/atomic"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// defaultBatchSize is the batch size of the methods that share no setup cost between queries.
const defaultBatchSize = 48

// queryBatch is a range of consecutive queries processed by one goroutine. A queryIndex parameter
// is relative to firstQuery.
type queryBatch struct {
	*Index
	*scratch
	queries         *rowSource
	firstQuery      int32
	queryGroups     []int32 // nil if group exclusion is disabled
	duplicateChains []int32 // Index.nextDuplicate, or nil to insert rows without their duplicates
	heaps           []neighborHeap
	yielder         yielder
	// rerankExcess sums computeRerankExcess over the completed batches of a search.
	rerankExcess *atomic.Int64
}

// scratch holds the buffers that a goroutine reuses across tasks.
type scratch struct {
	routines    kernel.Routines
	vectors     kernel.Vectors
	queryBuffer []float64
	rowBuffers  [distanceBatchSize][]float64
	zeros       []uint8
	byteRows    [][]uint8
	sketchBatch sketchBatch
	quantizer   kernel.Quantizer
	keys        []sortKey
	distances   []float64
}

var scratchPool = sync.Pool{New: func() any { return new(scratch) }}

func acquireScratch(ctx context.Context) *scratch {
	s := scratchPool.Get().(*scratch)
	s.routines, s.vectors = kernel.RoutinesOf(ctx), kernel.VectorsOf(ctx)
	return s
}

// forEachChunk runs task in parallel on each chunk [start, end) of [0, count), with at most
// chunkSize indices per chunk.
func forEachChunk(ctx context.Context, count, chunkSize int, task func(ctx context.Context, s *scratch, start, end int) error) error {
	return work.ParallelForChunks(ctx, count, chunkSize, func(ctx context.Context, _, start, end int) error {
		s := acquireScratch(ctx)
		defer scratchPool.Put(s)
		return task(ctx, s, start, end)
	})
}

// chunkRowCount returns the number of rows per chunk: a multiple of kernel.TileRows that decreases
// as cols increases.
func computeChunkRows(cols int) int {
	const maxRows, maxValues = 192, 1 << 20
	return min(max(maxValues/max(cols, 1)/kernel.TileRows, 1)*kernel.TileRows, maxRows)
}

func (index *Index) newBatch(ctx context.Context, queries *rowSource, groups []int32, lists *Lists, start, end int) *queryBatch {
	b := &queryBatch{
		Index:           index,
		scratch:         acquireScratch(ctx),
		queries:         queries,
		firstQuery:      int32(start),
		duplicateChains: index.nextDuplicate,
		heaps:           make([]neighborHeap, end-start),
	}
	if groups != nil {
		b.queryGroups = groups[start:end]
	}
	for queryIndex := range b.heaps {
		b.heaps[queryIndex] = lists.newHeap(start + queryIndex)
	}
	return b
}

func (b *queryBatch) release() { scratchPool.Put(b.scratch) }

// loadQuery returns the float64 values of a query. They are valid until the next call.
func (b *queryBatch) loadQuery(queryIndex int) []float64 {
	return b.queries.row(b.firstQuery+int32(queryIndex), &b.queryBuffer)
}

func (b *queryBatch) isSameGroup(queryIndex int, row int32) bool {
	return b.queryGroups != nil && b.queryGroups[queryIndex] == b.groups[row]
}

// isExcluded reports whether row is in the query's group and has no further duplicate that could be
// a neighbor.
func (b *queryBatch) isExcluded(queryIndex int, row int32) bool {
	return b.isSameGroup(queryIndex, row) && (b.duplicateChains == nil || b.duplicateChains[row] == noDuplicate)
}

// insert adds row and its duplicates to the query's heap, skipping those in the query's group. It
// stops at the first row that the heap rejects.
func (b *queryBatch) insert(queryIndex int, row int32, distance float64) {
	for row != noDuplicate {
		if !b.isSameGroup(queryIndex, row) && !b.heaps[queryIndex].insert(row, distance) {
			return
		}
		if b.duplicateChains == nil {
			return
		}
		row = b.duplicateChains[row]
	}
}

// yielder makes a long loop yield to other goroutines periodically and observe cancellation.
type yielder struct{ valuesSinceYield int }

// advance records valueCount comparisons, yields about once per millisecond, and reports whether
// ctx is still active.
func (y *yielder) advance(ctx context.Context, valueCount int) bool {
	const valuesPerMillisecond = 1 << 21
	y.valuesSinceYield += valueCount
	if y.valuesSinceYield >= valuesPerMillisecond {
		y.valuesSinceYield = 0
		work.Yield(ctx)
	}
	return ctx.Err() == nil
}

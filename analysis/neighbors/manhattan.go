package neighbors

import (
	"context"
	"encoding/binary"

	"elbow/analysis/internal/kernel"
)

// manhattanSearch computes the Manhattan distance of every pair, for one panel of kernel.Lanes rows
// and two queries per kernel call.
type manhattanSearch struct {
	rowIndices []int32
	cols       int
}

// batchSize returns the number of queries that fit in cache. Large batches amortize the packing of
// the panels, which each batch repeats.
func (m manhattanSearch) batchSize() int {
	const cacheValueCount = 1 << 16
	return max(computeChunkRows(m.cols), min(cacheValueCount/max(m.cols, 1), 1024))
}

func (m manhattanSearch) search(ctx context.Context, b *queryBatch) error {
	if b.rows.byteRow == nil || b.queries.byteRow == nil {
		readRow := func(source *rowSource, row int32) []float64 { return source.row(row, &b.queryBuffer) }
		return b.computeAllDistances(ctx, m.rowIndices, m.cols, readRow, b.routines.ManhattanDistances)
	}
	words := make([]uint64, kernel.CeilDiv(m.cols, 8))
	padded := make([]uint8, m.cols+7)
	return b.computeAllDistances(ctx, m.rowIndices, len(words), func(source *rowSource, row int32) []uint64 {
		copy(padded, source.byteRow(int(row)))
		for j := range words {
			words[j] = binary.LittleEndian.Uint64(padded[8*j:])
		}
		return words
	}, b.routines.ManhattanByteDistances)
}

// computeAllDistances inserts each of rowIndices into each query's heap. readRow returns a row as
// depth elements, which are valid until its next call.
func (b *queryBatch) computeAllDistances[T uint64 | float64](ctx context.Context, rowIndices []int32, depth int,
	readRow func(source *rowSource, row int32) []T, computeDistances func(sums *[2 * kernel.Lanes]T, first, second, panel []T),
) error {
	queries := make([]T, (len(b.heaps)+1)*depth)
	for queryIndex := range b.heaps {
		copy(queries[queryIndex*depth:], readRow(b.queries, b.firstQuery+int32(queryIndex)))
	}
	panel := make([]T, kernel.Lanes*depth)
	sums := new([2 * kernel.Lanes]T)
	for start := 0; start < len(rowIndices) && b.yielder.advance(ctx, len(queries)*kernel.Lanes); start += kernel.Lanes {
		rows := rowIndices[start:min(start+kernel.Lanes, len(rowIndices))]
		for lane, row := range rows {
			b.rows.prefetch(b.routines, rowIndices[min(start+lane+distanceBatchSize, len(rowIndices)-1)])
			packLane(panel, lane, readRow(&b.rows, row))
		}
		for queryIndex := range b.heaps {
			if queryIndex%2 == 0 {
				computeDistances(sums, queries[queryIndex*depth:][:depth], queries[(queryIndex+1)*depth:], panel)
			}
			maxDistance := b.heaps[queryIndex].maxDistance()
			for lane, sum := range sums[queryIndex%2*kernel.Lanes:][:len(rows)] {
				if float64(sum) <= maxDistance {
					b.insert(queryIndex, rows[lane], float64(sum))
				}
			}
		}
	}
	return ctx.Err()
}

func packLane[T any](panel []T, lane int, values []T) {
	for j, v := range values {
		panel[j*kernel.Lanes+lane] = v
	}
}

package neighbors

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// quantizedFilter is a filter-and-refine search over a subset of the rows, under Euclidean or
// Cosine. A scan of the quantized rows yields a lower bound on each distance, and exact distances
// are computed only for rows whose bound is within the k-th distance so far.
type quantizedFilter struct {
	sketcher
	rowIndices []int32
	quantized  *kernel.QuantizedMatrix
	radius     float64 // maximum norm of a normalized row
	// rerankBudget is the number of exact distances per query above which the fallback filter is
	// faster. It is 0, meaning unlimited, for a filter of full width and maximum precision.
	rerankBudget float64
	// boxes has an element for each block of quantized, or is nil if the rows are not sorted. If
	// they are, the stages start after unsortedCount rows.
	boxes         []blockBox
	unsortedCount int
	stageEnds     []int
}

func (index *Index) newQuantizedFilter(ctx context.Context, sketcher sketcher, precision kernel.Precision, rowIndices []int32) (*quantizedFilter, error) {
	if err := work.CheckMemory(ctx, precision.ComputeSizeBytes(len(rowIndices), sketcher.width())); err != nil {
		return nil, err
	}
	f := &quantizedFilter{
		sketcher:   sketcher,
		rowIndices: rowIndices,
		quantized:  kernel.NewQuantizedMatrix(ctx, precision, len(rowIndices), sketcher.width()),
	}
	chunkSize := computeChunkRows(index.rows.cols)
	chunkMaxima := make([]float64, kernel.CeilDiv(len(rowIndices), chunkSize)+1)
	var points []leadingPoint
	if len(rowIndices) >= minSortedRows {
		points = make([]leadingPoint, len(rowIndices))
	}
	chunkShares := make([]float64, len(chunkMaxima))
	err := forEachChunk(ctx, len(rowIndices), chunkSize, func(ctx context.Context, scratch *scratch, start, end int) error {
		rows, err := sketcher.computeSketches(ctx, scratch, &index.rows, rowIndices[start:end])
		if err != nil {
			return err
		}
		chunkMaxima[start/chunkSize] = slices.Max(rows.squaredNorms)
		for i, squaredNorm := range rows.squaredNorms {
			if points != nil {
				points[start+i] = sketcher.newLeadingPoint(rows, i)
				chunkShares[start/chunkSize] += computeLeadingShare(&points[start+i], squaredNorm)
			}
			if math.IsInf(squaredNorm, 1) {
				squaredNorm = minOutlierSquaredDistance
			}
			scratch.quantizer.SetRow(f.quantized, start+i, rows.vector(i), squaredNorm*(1-sketcher.relativeErrorBound()))
		}
		return nil
	})
	f.radius = math.Sqrt(slices.Max(chunkMaxima))
	if err == nil && floats.Sum(chunkShares) > minLeadingShare*float64(len(rowIndices)) {
		err = f.sortRows(ctx, points)
	}
	return f, err
}

// A row whose normalized squared norm overflows is at a squared distance of at least
// minOutlierSquaredDistance from any query whose squared norm is at most maxQuerySquaredNorm.
// Filtering is disabled for queries with a larger norm.
const (
	maxQuerySquaredNorm       = kernel.MaxSquaredNorm / 16
	minOutlierSquaredDistance = kernel.MaxSquaredNorm / 4
)

// scan calls visit with the rows that pass each query's pruning threshold. It skips queries that
// are too far from the origin to match any row, and calls register for each other query, in the
// order that defines visit's query parameter.
func (f *quantizedFilter) scan(ctx context.Context, b *queryBatch, queries []int32,
	register func(queryIndex int, threshold *float32), visit kernel.HitVisitor,
) error {
	sketched, err := f.computeSketches(ctx, b.scratch, b.queries, queries)
	if err != nil {
		return err
	}
	thresholds, points := make([]float32, 0, len(queries)), make([]leadingPoint, 0, len(queries))
	for i, squaredNorm := range sketched.squaredNorms {
		queryIndex := int(queries[i] - b.firstQuery)
		threshold := f.pruneThreshold(b.heaps[queryIndex].maxDistance())
		point := f.newLeadingPoint(sketched, i)
		if squaredNorm > maxQuerySquaredNorm {
			clear(sketched.vector(i))
			squaredNorm = -2 * kernel.MaxSquaredNorm
		} else if math.Sqrt(squaredNorm) > (f.radius+math.Sqrt(float64(threshold)))*(1+0x1p-20) {
			continue
		}
		b.quantizer.AddQuery(f.quantized, sketched.vector(i), squaredNorm*(1-f.relativeErrorBound()))
		thresholds, points = append(thresholds, threshold), append(points, point)
		register(queryIndex, &thresholds[len(thresholds)-1])
	}
	var canSkip kernel.BlockFilter
	if f.boxes != nil {
		canSkip = func(query, block int) bool { return f.boxes[block].isBeyond(&points[query], thresholds[query]) }
	}
	return kernel.Scan(ctx, canSkip, kernel.ScanLayer{Queries: &b.quantizer, Matrix: f.quantized, Thresholds: thresholds, Visit: visit})
}

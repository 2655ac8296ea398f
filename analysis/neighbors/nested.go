package neighbors

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Rotation returns the coordinates of the rows of x in an orthonormal basis of all their columns,
// around any fixed origin.
type Rotation func(ctx context.Context, x dataset.Matrix) (dataset.Matrix, error)

// NestedIndex finds Euclidean neighbors in several numbers of dimensions with one scan. Each layer
// quantizes only the rotated coordinates that it adds to the previous one, and adds their bound to
// the bound of that one. The lists equal those of a separate Index for each layer.
type NestedIndex struct {
	layers  []*Index
	filters []*quantizedFilter
	rotate  Rotation
}

// rotationMargin is the fraction of a squared norm that covers the rounding errors of a Rotation,
// and of the sum of the layers' bounds.
const rotationMargin = 0x1p-16

// NewNestedIndex indexes layers, which describe the same rows in ascending numbers of columns. The
// last has the rows themselves, and each other one their first coordinates under rotate. The result
// is nil if the rows have a structure that makes separate indexes faster.
func NewNestedIndex(ctx context.Context, layers []Points, rotate Rotation) (*NestedIndex, error) {
	n := &NestedIndex{rotate: rotate}
	for _, layer := range layers {
		rows, err := newRowSource(layer, Euclidean)
		if err != nil {
			return nil, err
		}
		n.layers = append(n.layers, &Index{rows: rows, groups: layer.Groups, options: Options{Metric: Euclidean}})
	}
	full := n.layers[len(layers)-1]
	rowIndices, err := shuffleRowIndices(ctx, full.rows.rowCount)
	if err == nil {
		rowIndices, err = full.deduplicateRows(ctx, rowIndices)
	}
	if err != nil || len(rowIndices) < minAutotuneRows {
		return nil, err
	}
	base := filterConfig{normalizer: full.fitNormalizer(rowIndices), precision: full.maxPrecision()}
	tuner, err := full.runAutotuner(ctx, base, rowIndices)
	if err != nil || tuner.centers != nil || tuner.bestConfig.width() < full.rows.cols {
		return nil, err
	}
	if err := work.CheckMemory(ctx, tuner.bestConfig.precision.ComputeSizeBytes(len(rowIndices), full.rows.cols)); err != nil {
		return nil, err
	}
	start := 0
	for _, layer := range n.layers {
		layer.nextDuplicate = full.nextDuplicate
		n.filters = append(n.filters, &quantizedFilter{
			origin: make([]float64, layer.rows.cols), preScale: base.preScale, postScale: base.postScale,
			rowIndices: rowIndices,
			quantized:  kernel.NewQuantizedMatrix(ctx, tuner.bestConfig.precision, len(rowIndices), layer.rows.cols-start),
		})
		start = layer.rows.cols
	}
	return n, forEachChunk(ctx, len(rowIndices), computeChunkRows(full.rows.cols), func(ctx context.Context, s *scratch, start, end int) error {
		return n.forEachIncrement(ctx, s, full.rows.matrix.Select(rowIndices[start:end]), func(row, layer int, vector []float32, squaredNorm float64) {
			s.quantizer.SetRow(n.filters[layer].quantized, start+row, vector, squaredNorm)
		})
	})
}

// forEachIncrement calls visit with the normalized coordinates that each layer adds to each row of
// x, and a lower bound on their squared norm. Coordinates that are too large to quantize are
// replaced by a vector that is never pruned.
func (n *NestedIndex) forEachIncrement(ctx context.Context, s *scratch, x dataset.Matrix, visit func(row, layer int, vector []float32, squaredNorm float64)) error {
	rotated, err := n.rotate(ctx, x)
	if err != nil {
		return err
	}
	values, vector := make([]float64, x.Cols()), make([]float32, x.Cols())
	full := n.filters[len(n.filters)-1]
	for row := range x.Rows() {
		totalSquaredNorm := s.routines.Recenter(vector, rotated.Row(row, values), full.origin, full.preScale, full.postScale)
		isOutlier := !(totalSquaredNorm <= maxQuerySquaredNorm)
		if isOutlier {
			clear(vector)
		}
		start := 0
		for layer, filter := range n.filters {
			increment := vector[start:len(filter.origin)]
			squaredNorm := -rotationMargin * totalSquaredNorm
			for _, value := range increment {
				squaredNorm += float64(value) * float64(value)
			}
			if isOutlier {
				squaredNorm = -2 * kernel.MaxSquaredNorm
			}
			visit(row, layer, increment, squaredNorm)
			start = len(filter.origin)
		}
	}
	return nil
}

// Search returns the k nearest rows in each layer. queries has an element for each layer.
func (n *NestedIndex) Search(ctx context.Context, queries []Points, k int) ([]*Lists, error) {
	last := len(n.layers) - 1
	full := n.layers[last]
	k = min(k, full.rows.rowCount)
	search := nestedSearch{NestedIndex: n}
	if full.groups != nil {
		search.groups = queries[last].Groups
	}
	for i, layerQueries := range queries {
		source, err := newRowSource(layerQueries, Euclidean)
		if err != nil {
			return nil, err
		}
		search.queries = append(search.queries, source)
		if i < last {
			search.reducedLists = append(search.reducedLists, newLists(source.rowCount, k))
		}
	}
	fullLists, err := full.searchInBatches(ctx, search, &search.queries[last], search.groups, k)
	return append(search.reducedLists, fullLists), err
}

// nestedSearch is the searchMethod of the last layer. It also fills the lists of the others.
type nestedSearch struct {
	*NestedIndex
	queries      []rowSource
	groups       []int32
	reducedLists []*Lists
}

func (n nestedSearch) batchSize() int { return computeChunkRows(n.queries[len(n.queries)-1].cols) }

func (n nestedSearch) search(ctx context.Context, fullBatch *queryBatch) error {
	start := int(fullBatch.firstQuery)
	end := start + len(fullBatch.heaps)
	var batches []*queryBatch
	for layer, lists := range n.reducedLists {
		b := n.layers[layer].newBatch(ctx, &n.queries[layer], n.groups, lists, start, end)
		defer b.release()
		b.rerankExcess = fullBatch.rerankExcess
		batches = append(batches, b)
	}
	batches = append(batches, fullBatch)
	failedQueries, err := n.scanLayers(ctx, batches, dataset.IndexRange(start, end), fullBatch.duplicateChains == nil)
	if err == nil && len(failedQueries) > 0 {
		_, err = n.scanLayers(ctx, batches, failedQueries, false)
	}
	for layer, lists := range n.reducedLists {
		for queryIndex := range batches[layer].heaps {
			lists.finalizeHeap(start+queryIndex, &batches[layer].heaps[queryIndex])
		}
	}
	return err
}

// scanLayers fills the heaps of queries in each of batches. It returns the queries whose speculation
// failed in some layer.
func (n nestedSearch) scanLayers(ctx context.Context, batches []*queryBatch, queries []int32, isSpeculative bool) (failedQueries []int32, err error) {
	searches, scanLayers := make([]*filterSearch, len(batches)), make([]kernel.ScanLayer, len(batches))
	for layer, b := range batches {
		search := n.filters[layer].newSearch(b, len(queries), isSpeculative)
		thresholds := make([]float32, len(queries))
		for i, query := range queries {
			queryIndex := int(query - b.firstQuery)
			b.heaps[queryIndex].resetToPlaceholders()
			thresholds[i] = search.pruneThreshold(b.heaps[queryIndex].maxDistance())
			search.addList(queryIndex, &thresholds[i])
		}
		searches[layer] = search
		scanLayers[layer] = kernel.ScanLayer{Queries: &b.quantizer, Matrix: search.quantized, Thresholds: thresholds, Visit: search.newHitVisitor(ctx)}
	}
	fullBatch := batches[len(batches)-1]
	err = n.forEachIncrement(ctx, fullBatch.scratch, fullBatch.queries.matrix.Select(queries), func(_, layer int, vector []float32, squaredNorm float64) {
		batches[layer].quantizer.AddQuery(n.filters[layer].quantized, vector, squaredNorm)
	})
	if err == nil {
		err = kernel.Scan(ctx, nil, scanLayers...)
	}
	if err != nil {
		return nil, err
	}
	for _, search := range searches {
		failedQueries = append(failedQueries, search.finish(ctx)...)
	}
	slices.Sort(failedQueries)
	return slices.Compact(failedQueries), ctx.Err()
}

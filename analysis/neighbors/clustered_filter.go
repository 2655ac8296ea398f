package neighbors

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/internal/kernel"
)

// clusteredFilter is the search method for Euclidean and Cosine. It has a single filter, unless the
// rows form clusters so compact that quantization around a common origin cannot distinguish the
// rows within a cluster. In that case each cluster has its own filter and origin.
type clusteredFilter struct {
	filters []*quantizedFilter
	centers *clusterCenters // nil for a single filter
}

// batchSize is large, because each batch reads all quantized rows from memory.
func (c clusteredFilter) batchSize() int { return 2 * computeChunkRows(len(c.filters[0].origin)) }

func (c clusteredFilter) search(ctx context.Context, b *queryBatch) error {
	var queries []int32
	for queryIndex := range b.heaps {
		if b.options.Metric == Cosine && maxAbs(b.loadQuery(queryIndex)) == 0 {
			b.insertEquidistantRows(queryIndex, 1)
		} else {
			queries = append(queries, b.firstQuery+int32(queryIndex))
		}
	}
	if c.centers == nil || len(queries) == 0 {
		// A row and its duplicates are scanned together, which speculation does not model.
		return c.filters[0].search(ctx, b, queries, b.duplicateChains == nil)
	}
	assignments := make([]int, len(queries))
	if err := c.centers.assignRows(ctx, b.scratch, b.queries, queries, assignments); err != nil {
		return err
	}
	// Searching a query's own cluster first yields a threshold that prunes most other clusters.
	for _, ownClusterPass := range []bool{true, false} {
		for clusterIndex, filter := range c.filters {
			var selected []int32
			for i, assignment := range assignments {
				if (assignment == clusterIndex) == ownClusterPass {
					selected = append(selected, queries[i])
				}
			}
			if err := filter.search(ctx, b, selected, false); err != nil {
				return err
			}
		}
	}
	return nil
}

// insertEquidistantRows fills the heap of a query whose distance to every row is distance.
func (b *queryBatch) insertEquidistantRows(queryIndex int, distance float64) {
	for row := range int32(b.rows.rowCount) {
		if !b.isSameGroup(queryIndex, row) && !b.heaps[queryIndex].insert(row, distance) {
			return
		}
	}
}

// clusterCenters holds one normalized row per cluster, and its squared norm.
type clusterCenters struct {
	normalizer
	vectors      matrix32
	squaredNorms []float32
}

// assignRows sets assignments[i] to the index of the center nearest to rows[i].
func (c *clusterCenters) assignRows(ctx context.Context, buffers *scratch, source *rowSource, rows []int32, assignments []int) error {
	products := c.normalizeRows(buffers, source, rows)
	if err := products.project(ctx, c.vectors.T()); err != nil {
		return err
	}
	for i := range rows {
		minDistance := float32(math.Inf(1))
		for centerIndex, product := range products.vector(i) {
			if distance := c.squaredNorms[centerIndex] - 2*product; distance < minDistance {
				minDistance, assignments[i] = distance, centerIndex
			}
		}
	}
	return nil
}

// findClusterCenters selects up to maxCount rows of sample by farthest-first traversal, and keeps
// the shortest prefix whose cluster radius is near the minimum. It returns nil if sample has no
// compact clusters.
func findClusterCenters(ctx context.Context, rowNormalizer normalizer, sample matrix32, maxCount int) (*clusterCenters, error) {
	const (
		minRadiusRatio  = 4    // required ratio of the overall to the within-cluster squared radius
		radiusTolerance = 1.3  // accepted ratio of a prefix's squared radius to the minimum
		relativeError   = 1e-5 // relative error of a squared distance from float32 dot products
	)
	sampleSize := sample.Rows
	gram := kernel.NewDense[float32](sampleSize, sampleSize, nil)
	if err := kernel.Gemm(ctx, 1, sample, sample.T(), 0, gram); err != nil {
		return nil, err
	}
	squaredNorms := make([]float32, sampleSize)
	minDistances := slices.Repeat([]float32{math.MaxFloat32}, sampleSize)
	for i := range squaredNorms {
		squaredNorms[i] = gram.Data[i*sampleSize+i]
	}
	overallSquaredRadius := computeQuantile(squaredNorms, 0, 0.5)
	var centerIndices []int
	var squaredRadii []float32
	for range maxCount {
		centerIndex := slices.Index(minDistances, slices.Max(minDistances))
		for i, product := range gram.Row(centerIndex) {
			minDistances[i] = min(minDistances[i], squaredNorms[i]+squaredNorms[centerIndex]-2*product)
		}
		centerIndices = append(centerIndices, centerIndex)
		squaredRadii = append(squaredRadii, max(computeQuantile(minDistances, len(centerIndices), 0.99), relativeError*overallSquaredRadius))
	}
	if computeQuantile(minDistances, maxCount, 0.75)*minRadiusRatio >= overallSquaredRadius {
		return nil, nil
	}
	maxSquaredRadius := radiusTolerance * squaredRadii[maxCount-1]
	centerCount := 1 + slices.IndexFunc(squaredRadii, func(r float32) bool { return r <= maxSquaredRadius })
	centers := &clusterCenters{normalizer: rowNormalizer}
	var values []float32
	for _, centerIndex := range centerIndices[:centerCount] {
		values = append(values, sample.Row(centerIndex)...)
		centers.squaredNorms = append(centers.squaredNorms, squaredNorms[centerIndex])
	}
	centers.vectors = kernel.NewDense(len(centers.squaredNorms), sample.Cols, values)
	return centers, nil
}

// quantile returns the quantile at probability of values, excluding the skipCount smallest.
func computeQuantile(values []float32, skipCount int, probability float64) float32 {
	remaining := slices.Sorted(slices.Values(values))[skipCount:]
	return remaining[int(probability*float64(len(remaining)))]
}

// buildClusterFilters assigns rowIndices to centers and builds one filter per cluster.
func (index *Index) buildClusterFilters(ctx context.Context, centers *clusterCenters, rowIndices []int32) (clusteredFilter, error) {
	assignments := make([]int, len(rowIndices))
	err := forEachChunk(ctx, len(rowIndices), computeChunkRows(index.rows.cols), func(ctx context.Context, buffers *scratch, start, end int) error {
		return centers.assignRows(ctx, buffers, &index.rows, rowIndices[start:end], assignments[start:end])
	})
	members := make([][]int32, len(centers.squaredNorms))
	for i, assignment := range assignments {
		members[assignment] = append(members[assignment], rowIndices[i])
	}
	clustered := clusteredFilter{filters: make([]*quantizedFilter, len(members)), centers: centers}
	for clusterIndex := 0; clusterIndex < len(members) && err == nil; clusterIndex++ {
		clusterRows := members[clusterIndex]
		clusterSketcher := sketcher{normalizer: index.fitNormalizer(clusterRows)}
		clustered.filters[clusterIndex], err = index.newQuantizedFilter(ctx, clusterSketcher, index.maxPrecision(), clusterRows)
	}
	return clustered, err
}

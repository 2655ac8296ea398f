package neighbors

import (
	"context"
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
)

// leadingCols is the number of sketch coordinates by which rows and queries are sorted.
const leadingCols = 8

// leadingPoint holds the first coordinates of a sketch. The distance between two of them is at most
// that between the normalized rows plus both margins.
type leadingPoint struct {
	coordinates [leadingCols]float32
	margin      float32
}

// newLeadingPoint returns the leadingPoint of sketch i of sketches.
func (sk *sketcher) newLeadingPoint(sketches *sketchBatch, i int) (point leadingPoint) {
	const float32Error = 0x1p-20
	copy(point.coordinates[:], sketches.vector(i))
	point.margin = float32(math.Sqrt(sketches.squaredNorms[i]) * (sk.relativeErrorBound() + float32Error))
	return point
}

// sortSpatially permutes order, a list of indices into points, so that each run of leafSize indices
// is a leaf of a k-d tree.
func sortSpatially(ctx context.Context, points []leadingPoint, order []int32, leafSize int) error {
	keys := make([]sortKey, len(order))
	for i, index := range order {
		keys[i] = newSortKey(0, index)
	}
	err := splitRecursively(ctx, points, keys, leafSize)
	for i, key := range keys {
		order[i] = key.row()
	}
	return err
}

func splitRecursively(ctx context.Context, points []leadingPoint, keys []sortKey, leafSize int) error {
	if len(keys) <= leafSize {
		return nil
	}
	column := findWidestColumn(points, keys)
	for i, key := range keys {
		keys[i] = newValueKey(points[key.row()].coordinates[column], key.row())
	}
	middle := kernel.RoundUp(len(keys)/2, leafSize)
	selectSmallest(keys, middle)
	halves := [2][]sortKey{keys[:middle], keys[middle:]}
	return buildSubtrees(ctx, len(keys), func(ctx context.Context, _, i int) error {
		return splitRecursively(ctx, points, halves[i], leafSize)
	})
}

// findWidestColumn returns the coordinate with the largest variance in a sample of the points of keys.
func findWidestColumn(points []leadingPoint, keys []sortKey) (widest int) {
	const sampleSize = 64
	var sums, squaredSums [leadingCols]float64
	count := 0.0
	for i := 0; i < len(keys); i += kernel.CeilDiv(len(keys), sampleSize) {
		for j, value := range points[keys[i].row()].coordinates {
			sums[j] += float64(value)
			squaredSums[j] += float64(value) * float64(value)
		}
		count++
	}
	maxDeviationSum := 0.0
	for j, sum := range sums {
		if deviationSum := squaredSums[j] - sum*sum/count; deviationSum > maxDeviationSum {
			widest, maxDeviationSum = j, deviationSum
		}
	}
	return widest
}

// sortQueries returns queries in an order in which consecutive ones are close to each other, and
// the new index of each query. They then skip the same blocks, and rerank rows that are in cache.
func (f *quantizedFilter) sortQueries(ctx context.Context, queries Points, source *rowSource) (sorted Points, positions []int32, err error) {
	leading := f.sketcher
	if leading.projection.Cols > 0 {
		leading.projection = leading.projection.SliceCols(0, minSketchWidth)
	}
	order, points := dataset.IndexRange(0, source.rowCount), make([]leadingPoint, source.rowCount)
	err = forEachChunk(ctx, len(order), computeChunkRows(source.cols), func(ctx context.Context, s *scratch, start, end int) error {
		sketches, err := leading.computeSketches(ctx, s, source, order[start:end])
		for i := start; i < end && err == nil; i++ {
			points[i] = leading.newLeadingPoint(sketches, i-start)
		}
		return err
	})
	if err == nil {
		err = sortSpatially(ctx, points, order, kernel.TileRows)
	}
	positions = make([]int32, len(order))
	for position, query := range order {
		positions[query] = int32(position)
	}
	return queries.Select(order), positions, err
}

package neighbors

import (
	"context"
	"math"
	"math/bits"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

const (
	maxLeafRows = 32
	maxTreeCols = 8
)

// ShouldUseTree reports whether a k-d tree is faster than a linear scan. The number of rows that a
// tree query visits grows exponentially with cols, and the cost of a scan linearly with rows.
func ShouldUseTree(rows, cols int) bool {
	return cols <= maxTreeCols && rows >= 4*maxLeafRows<<(cols*3/2)
}

// kdTree is a k-d tree for Euclidean and Manhattan in low dimensions. The root is node 1, and node
// n splits its rows at the median between nodes 2n and 2n+1.
type kdTree[T kernel.Float] struct {
	cols, depth   int
	isManhattan   bool
	rowIndices    []int32
	points        []T // row values, in the order of rowIndices
	boundingBoxes []T // bounding box of each node: column minima, then column maxima
}

// newKDTree copies the rows into a tree, as float32 if that conversion is lossless.
func newKDTree(ctx context.Context, index *Index, rowIndices []int32) (searchMethod, error) {
	if index.rows.byteRow != nil || index.rows.float32Row != nil {
		return index.buildKDTree[float32](ctx, rowIndices)
	}
	return index.buildKDTree[float64](ctx, rowIndices)
}

func (index *Index) buildKDTree[T kernel.Float](ctx context.Context, rowIndices []int32) (*kdTree[T], error) {
	t := &kdTree[T]{
		cols:        index.rows.cols,
		depth:       bits.Len(uint((len(rowIndices) - 1) / maxLeafRows)),
		isManhattan: index.options.Metric == Manhattan,
		rowIndices:  rowIndices,
	}
	t.points = make([]T, len(rowIndices)*t.cols)
	t.boundingBoxes = make([]T, 4*t.cols<<t.depth)
	err := forEachChunk(ctx, len(rowIndices), treeTaskRows, func(_ context.Context, s *scratch, start, end int) error {
		for i := start; i < end; i++ {
			point := t.point(i)
			for j, v := range index.rows.row(rowIndices[i], &s.queryBuffer) {
				point[j] = T(v)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t, t.buildNode(ctx, make([]sortKey, len(rowIndices)), 1, 0, len(rowIndices))
}

// treeTaskRows is the row count of a build task that takes about 1 ms.
const treeTaskRows = 1 << 13

func (t *kdTree[T]) point(i int) []T { return t.points[i*t.cols:][:t.cols] }

func (t *kdTree[T]) boundingBox(node int) (low, high []T) {
	boundingBox := t.boundingBoxes[2*node*t.cols:]
	return boundingBox[:t.cols], boundingBox[t.cols:][:t.cols]
}

func (t *kdTree[T]) isLeaf(node int) bool { return node>>t.depth > 0 }

func (t *kdTree[T]) buildNode(ctx context.Context, keys []sortKey, node, start, end int) error {
	low, high := t.boundingBox(node)
	widestColumn := 0
	for j := range low {
		if end-start > treeTaskRows && ctx.Err() != nil {
			return ctx.Err()
		}
		minValue, maxValue := T(math.Inf(1)), T(math.Inf(-1))
		for offset := start*t.cols + j; offset < end*t.cols; offset += t.cols {
			v := t.points[offset]
			if v < minValue {
				minValue = v
			}
			if v > maxValue {
				maxValue = v
			}
		}
		low[j], high[j] = minValue, maxValue
		if maxValue-minValue > high[widestColumn]-low[widestColumn] {
			widestColumn = j
		}
	}
	if t.isLeaf(node) {
		return nil
	}
	boundaries := [3]int{start, (start + end) / 2, end}
	t.partitionAtMedian(keys[start:end], start, boundaries[1], widestColumn)
	return buildSubtrees(ctx, end-start, func(ctx context.Context, _, i int) error {
		return t.buildNode(ctx, keys, 2*node+i, boundaries[i], boundaries[i+1])
	})
}

// buildSubtrees calls buildChild for both children of a node of rowCount rows, in parallel if that
// is large.
func buildSubtrees(ctx context.Context, rowCount int, buildChild func(ctx context.Context, worker, i int) error) error {
	if rowCount > treeTaskRows {
		return work.ParallelFor(ctx, 2, buildChild)
	}
	if err := buildChild(ctx, 0, 0); err != nil {
		return err
	}
	return buildChild(ctx, 0, 1)
}

// partitionAtMedian moves the rows with the smallest values in column to [start, middle). It
// compares float32 offsets from one of the values; an inexact split affects only the running time.
func (t *kdTree[T]) partitionAtMedian(keys []sortKey, start, middle, column int) {
	origin := float64(t.point(start)[column])
	scale := kernel.UnitScale(float64(t.point(middle)[column]) - origin)
	for i := range keys {
		keys[i] = newValueKey(float32((float64(t.points[(start+i)*t.cols+column])-origin)*scale), int32(start+i))
	}
	selectSmallest(keys, middle-start)
	// Swap each selected row of the upper half with an unselected row of the lower half.
	unselected := keys[middle-start:]
	for _, selected := range keys[:middle-start] {
		if i := int(selected.row()); i >= middle {
			for int(unselected[0].row()) >= middle {
				unselected = unselected[1:]
			}
			t.swapRows(i, int(unselected[0].row()))
			unselected = unselected[1:]
		}
	}
}

func (t *kdTree[T]) swapRows(i, j int) {
	t.rowIndices[i], t.rowIndices[j] = t.rowIndices[j], t.rowIndices[i]
	a, b := t.point(i), t.point(j)
	for c := range a {
		a[c], b[c] = b[c], a[c]
	}
}

func (*kdTree[T]) batchSize() int { return defaultBatchSize }

func (t *kdTree[T]) search(ctx context.Context, b *queryBatch) error {
	traversal := treeTraversal[T]{kdTree: t, batch: b}
	for queryIndex := range b.heaps {
		if !b.yielder.advance(ctx, traversal.visitedRows*t.cols) {
			break
		}
		traversal.queryIndex = queryIndex
		traversal.queryValues = b.loadQuery(queryIndex)
		traversal.cutoff = math.Inf(1)
		traversal.visitedRows = 0
		traversal.visitNode(1, 0, len(t.rowIndices))
	}
	return ctx.Err()
}

// treeTraversal is the state of one query's depth-first search. It compares sums over the columns:
// of squared differences, or of absolute differences under Manhattan.
type treeTraversal[T kernel.Float] struct {
	*kdTree[T]
	batch                   *queryBatch
	queryIndex, visitedRows int
	queryValues             []float64
	cutoff                  float64 // rows with a larger sum are pruned
}

func (t *treeTraversal[T]) visitNode(node, start, end int) {
	if t.isLeaf(node) {
		t.scanLeaf(start, end)
		return
	}
	boundaries := [3]int{start, (start + end) / 2, end}
	lowerBounds := [2]float64{t.computeBoxLowerBound(2 * node), t.computeBoxLowerBound(2*node + 1)}
	nearerChild := 0
	if lowerBounds[1] < lowerBounds[0] {
		nearerChild = 1
	}
	for _, i := range [2]int{nearerChild, 1 - nearerChild} {
		if lowerBounds[i] <= t.cutoff {
			t.visitNode(2*node+i, boundaries[i], boundaries[i+1])
		}
	}
}

// boxLowerBound returns the sum for the nearest point of node's bounding box. Rounding is
// monotonic, so no row in the box has a smaller sum.
func (t *treeTraversal[T]) computeBoxLowerBound(node int) (sum float64) {
	low, high := t.boundingBox(node)
	for j, v := range t.queryValues {
		difference := distanceToInterval(v, float64(low[j]), float64(high[j]))
		if !t.isManhattan {
			difference = float64(difference * difference)
		}
		sum += difference
	}
	return sum
}

// distanceToInterval returns the distance from v to [low, high]. It compares bit patterns to avoid
// branches.
func distanceToInterval(v, low, high float64) float64 {
	return math.Float64frombits(uint64(max(int64(math.Float64bits(low-v)), int64(math.Float64bits(v-high)), 0)))
}

func (t *treeTraversal[T]) scanLeaf(start, end int) {
	t.visitedRows += end - start
	for i := start; i < end; i++ {
		if t.isManhattan {
			if sum := manhattanDistance(t.queryValues, t.point(i)); sum <= t.cutoff {
				t.batch.insert(t.queryIndex, t.rowIndices[i], sum)
				t.cutoff = t.batch.heaps[t.queryIndex].maxDistance()
			}
		} else if squaredDistance(t.queryValues, t.point(i), 1) <= t.cutoff {
			t.batch.insert(t.queryIndex, t.rowIndices[i], euclideanDistance(t.queryValues, t.point(i)))
			t.cutoff = computeSquaredCutoff(t.batch.heaps[t.queryIndex].maxDistance())
		}
	}
}

package neighbors

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
)

// If the leading coordinates explain much of the distances, the rows of a filter are sorted into
// compact blocks, and a query skips the blocks that are too far. Speculation needs a random sample
// at the start of the scan, so the shuffled rows are divided into stages, each stageGrowth times as far
// into the scan as the previous one, and only sorted within a stage.
const (
	minSortedRows = 8192
	// minLeadingShare is the required mean share of the leading coordinates in a row's squared norm.
	minLeadingShare = 1.0 / 3
	stageGrowth     = 3
)

// blockBox bounds the leadingPoints of a block of rows.
type blockBox struct {
	centers, halfWidths [leadingCols]float64
	margin              float64
}

// computeLeadingShare returns the share of point in squaredNorm, or 0 if that is 0.
func computeLeadingShare(point *leadingPoint, squaredNorm float64) (share float64) {
	for _, value := range point.coordinates {
		share += float64(value) * float64(value)
	}
	return share / max(squaredNorm, math.SmallestNonzeroFloat64)
}

// sortRows sorts the rows of f, whose leadingPoints are points, and sets f.stageEnds and f.boxes.
func (f *quantizedFilter) sortRows(ctx context.Context, points []leadingPoint) error {
	blockRows := f.quantized.BlockRows()
	order := dataset.IndexRange(0, len(points))
	for end := len(order); end > stageGrowth*blockRows; {
		start := end / stageGrowth / blockRows * blockRows
		if err := sortSpatially(ctx, points, order[start:end], blockRows); err != nil {
			return err
		}
		f.stageEnds, end = append(f.stageEnds, end), start
		f.unsortedCount = start
	}
	slices.Reverse(f.stageEnds)
	for block := range slices.Chunk(order, blockRows) {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.boxes = append(f.boxes, newBlockBox(points, block))
	}
	f.rowIndices = dataset.Gather(f.rowIndices, order)
	return f.quantized.PermuteRows(ctx, order)
}

// computeSampleFraction returns the fraction of the rows in the smallest random sample that
// contains the first scannedCount.
func (f *quantizedFilter) computeSampleFraction(scannedCount int) float64 {
	if stage, _ := slices.BinarySearch(f.stageEnds, scannedCount); stage < len(f.stageEnds) && scannedCount > f.unsortedCount {
		scannedCount = f.stageEnds[stage]
	}
	return float64(scannedCount) / float64(len(f.rowIndices))
}

func newBlockBox(points []leadingPoint, indices []int32) (box blockBox) {
	low, high := points[indices[0]].coordinates, points[indices[0]].coordinates
	for _, index := range indices {
		for j, value := range &points[index].coordinates {
			if value < low[j] {
				low[j] = value
			}
			if value > high[j] {
				high[j] = value
			}
		}
		box.margin = max(box.margin, float64(points[index].margin))
	}
	for j := range leadingCols {
		box.centers[j], box.halfWidths[j] = (float64(high[j])+float64(low[j]))/2, (float64(high[j])-float64(low[j]))/2
	}
	return box
}

// isBeyond reports whether the squared distance from query to every row of the block exceeds threshold.
func (box *blockBox) isBeyond(query *leadingPoint, threshold float32) bool {
	squaredDistance := 0.0
	for j, value := range &query.coordinates {
		distance := math.Abs(float64(value)-box.centers[j]) - box.halfWidths[j]
		squaredDistance += distance * (distance + math.Abs(distance)) / 2 // 0 inside the box, without a branch
	}
	radius := math.Sqrt(float64(threshold)) + box.margin + float64(query.margin)
	return squaredDistance > radius*radius
}

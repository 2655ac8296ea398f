package dataset

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/work"
)

// ColumnSummary has the value counts of one source column.
type ColumnSummary struct {
	// MissingCount is the number of missing cells. A TypeVector cell counts if any element is missing.
	MissingCount int
	// DistinctCount is the number of distinct values among the other cells. It is 0 for a
	// TypeVector column.
	DistinctCount int
}

// SummarizeColumns returns a summary for each of d.Schema.Columns, without the test part. It
// returns nil if d has no Schema.
func SummarizeColumns(ctx context.Context, d *Dataset) ([]ColumnSummary, error) {
	return mapColumns(ctx, d, func() func(*Column, Values) ColumnSummary {
		var counter distinctCounter
		return func(column *Column, values Values) ColumnSummary {
			switch {
			case column.Type == TypeVector:
				return ColumnSummary{MissingCount: countIncompleteVectors(d.X.Scaled(nil), column)}
			case values.Codes != nil:
				return summarizeCodes(values)
			case values.Numbers != nil:
				return counter.summarize(values.Numbers)
			}
			return ColumnSummary{MissingCount: d.Len()}
		}
	})
}

// mapColumns applies a function to the cells of each source column of d, in parallel. Each
// worker calls newFunction once, so that function can own scratch memory. It must not retain
// the Values.
func mapColumns[T any](ctx context.Context, d *Dataset, newFunction func() func(*Column, Values) T) ([]T, error) {
	// A block of adjacent columns is transposed in one pass over X, so that each cache line of X
	// is read once. maxBlockCells limits the buffer of each worker.
	const maxBlockWidth, maxBlockCells = 32, 1 << 22
	if d.Schema == nil {
		return nil, nil
	}
	type workerState struct {
		apply  func(*Column, Values) T
		buffer []float64
	}
	columns, rowCount := d.Schema.Columns, d.Len()
	blocks := splitColumnBlocks(columns, max(1, min(maxBlockCells/max(rowCount, 1), maxBlockWidth)))
	results := make([]T, len(columns))
	workers := make([]workerState, work.ThreadCount(ctx))
	err := work.ParallelForWithProgress(ctx, len(blocks), func(_ context.Context, workerIndex, blockIndex int) error {
		worker, block := &workers[workerIndex], blocks[blockIndex]
		if worker.apply == nil {
			worker.apply = newFunction()
		}
		first := &columns[block.start]
		if !first.isStoredInX() {
			results[block.start] = worker.apply(first, d.ColumnValues(block.start))
			return nil
		}
		worker.buffer = slices.Grow(worker.buffer[:0], block.width*rowCount)[:block.width*rowCount]
		transposeBlock(worker.buffer, d.X.Scaled(nil), first.FirstFeature, block.width)
		for j := range block.width {
			results[block.start+j] = worker.apply(&columns[block.start+j], Values{Numbers: worker.buffer[j*rowCount:][:rowCount]})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// isStoredInX reports whether the cells of c are exactly one column of X.
func (c *Column) isStoredInX() bool {
	return c.Type != TypeVector && c.Stored.Len() == 0 && c.FeatureCount == 1
}

// columnBlock is a range of source columns. If width exceeds 1, they are adjacent columns of X.
type columnBlock struct{ start, width int }

func splitColumnBlocks(columns []Column, maxWidth int) []columnBlock {
	var blocks []columnBlock
	for i := range columns {
		isAdjacent := i > 0 && columns[i].isStoredInX() && columns[i-1].isStoredInX() && columns[i].FirstFeature == columns[i-1].FirstFeature+1
		if isAdjacent && blocks[len(blocks)-1].width < maxWidth {
			blocks[len(blocks)-1].width++
		} else {
			blocks = append(blocks, columnBlock{start: i, width: 1})
		}
	}
	return blocks
}

// transposeBlock writes width columns of x, from firstColumn, to dst in column-major order.
func transposeBlock(dst []float64, x Matrix, firstColumn, width int) {
	// A bulk copy overlaps the cache misses of a wide segment, and is only overhead for a narrow one.
	const maxUncopiedWidth = 8
	segment := make([]float64, width)
	rowCount := x.Rows()
	storedRow, isFloat64 := x.StoredRows[float64]()
	for row := range rowCount {
		if isFloat64 && width <= maxUncopiedWidth {
			segment = storedRow(row)[firstColumn:][:width]
		} else {
			x.RowSegment(row, firstColumn, segment)
		}
		for j, value := range segment {
			dst[j*rowCount+row] = value
		}
	}
}

func countIncompleteVectors(x Matrix, column *Column) int {
	if !x.HasMissing() {
		return 0
	}
	count := 0
	vector := make([]float64, column.FeatureCount)
	for row := range x.Rows() {
		if slices.ContainsFunc(x.RowSegment(row, column.FirstFeature, vector), math.IsNaN) {
			count++
		}
	}
	return count
}

func summarizeCodes(values Values) ColumnSummary {
	var summary ColumnSummary
	isSeen := make([]bool, len(values.Dictionary))
	for _, code := range values.Codes {
		switch {
		case code == MissingCode:
			summary.MissingCount++
		case !isSeen[code]:
			isSeen[code] = true
			summary.DistinctCount++
		}
	}
	return summary
}

package array

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/source"
)

// Compressed locates a matrix in compressed sparse row (CSR) or column (CSC) form. A line is a
// row of the first and a column of the second.
type Compressed struct {
	RowCount, ColumnCount int
	IsByColumn            bool
	// Line i has the entries from Offsets[i] to Offsets[i+1] of Indices and Values. All three are
	// one-dimensional. The indices of a line may be in any order, and repeated ones are summed.
	Offsets, Indices, Values *Array
}

// NewSparse returns the array of c, whose ReadMatrix gives a sparse matrix.
func NewSparse(c Compressed) *Array {
	a := NewLazyMatrix(c.RowCount, c.ColumnCount, func(ctx context.Context, rows []int32) (dataset.Matrix, error) {
		if c.Values.FitsFloat32() {
			return c.readMatrix[float32](ctx, rows)
		}
		return c.readMatrix[float64](ctx, rows)
	})
	a.readError = cmp.Or(a.readError, c.validate())
	return a
}

func (c *Compressed) validate() error {
	if c.Offsets == nil || c.Indices == nil || c.Values == nil {
		return errors.New("the sparse matrix lacks its offsets, indices or values")
	}
	for _, part := range []*Array{c.Offsets, c.Indices, c.Values} {
		if part.readError != nil {
			return part.readError
		} else if len(part.Shape) != 1 || !part.IsNumeric() || part.IsLazyMatrix() {
			return errors.New("the offsets, indices and values of a sparse matrix must be lists of real numbers")
		}
	}
	if lineCount, _ := c.lineShape(); c.Offsets.RowCount() != lineCount+1 {
		return fmt.Errorf("the sparse matrix has %d offsets where %d are expected", c.Offsets.RowCount(), lineCount+1)
	}
	if c.IsByColumn {
		return CheckSparseRowCount(c.RowCount, c.Values.RowCount())
	}
	return nil
}

// CheckSparseRowCount fails if a header declares many more rows than entryCount entries can use,
// since an empty row costs memory too.
func CheckSparseRowCount(rowCount, entryCount int) error {
	const freeRowCount, maxRowsPerEntry = 1 << 24, 16
	if rowCount > freeRowCount+maxRowsPerEntry*entryCount {
		return fmt.Errorf("the header declares %d rows for %d entries, which is over the limit", rowCount, entryCount)
	}
	return nil
}

func (c *Compressed) lineShape() (lineCount, lineLength int) {
	if c.IsByColumn {
		return c.ColumnCount, c.RowCount
	}
	return c.RowCount, c.ColumnCount
}

// sparseLines holds compressed lines in memory.
type sparseLines[T dataset.Float] struct {
	offsets []int
	indices []int32
	values  []T
}

func (c *Compressed) readMatrix[T dataset.Float](ctx context.Context, rows []int32) (dataset.Matrix, error) {
	offsets, err := c.Offsets.readIndices[int](work.WithoutProgress(ctx), []RowRange{{0, c.Offsets.RowCount()}}, min(c.Indices.RowCount(), c.Values.RowCount())+1)
	if err != nil {
		return dataset.Matrix{}, err
	} else if !slices.IsSorted(offsets) {
		return dataset.Matrix{}, errors.New("the offsets of the sparse matrix are not ascending")
	}
	if !c.IsByColumn {
		lines, err := c.readLines[T](ctx, offsets, selectRanges(rows, 0, c.RowCount))
		if err != nil {
			return dataset.Matrix{}, err
		}
		return dataset.NewCSRMatrix(len(lines.offsets)-1, c.ColumnCount, lines.offsets, lines.indices, lines.values)
	}
	columns, err := c.readColumns[T](ctx, offsets, rows)
	// The conversion to CSR makes a copy.
	if err := cmp.Or(err, checkEntryMemory[T](len(columns.values))); err != nil {
		return dataset.Matrix{}, err
	}
	return dataset.NewCSCMatrix(cmp.Or(len(rows), c.RowCount), c.ColumnCount, columns.offsets, columns.indices, columns.values)
}

func checkEntryMemory[T dataset.Float](entryCount int) error {
	return source.CheckMemory(float64(entryCount) * float64(unsafe.Sizeof(int32(0))+unsafe.Sizeof(T(0))))
}

// readLines reads only the entries of the lines in ranges.
func (c *Compressed) readLines[T dataset.Float](ctx context.Context, offsets []int, ranges []RowRange) (lines sparseLines[T], err error) {
	lines.offsets = make([]int, 1, CountRows(ranges)+1)
	var entryRanges []RowRange
	entryCount := 0
	for _, r := range ranges {
		entryRanges = appendRange(entryRanges, RowRange{offsets[r.Start], offsets[r.End]})
		for line := r.Start; line < r.End; line++ {
			entryCount += offsets[line+1] - offsets[line]
			lines.offsets = append(lines.offsets, entryCount)
		}
	}
	if err := checkEntryMemory[T](entryCount); err != nil {
		return lines, err
	}
	_, lineLength := c.lineShape()
	if lines.indices, err = c.Indices.readIndices[int32](work.WithSubtask(ctx, 0, 2), entryRanges, lineLength); err != nil {
		return lines, err
	}
	lines.values = source.Allocate[T](entryCount)
	return lines, c.Values.segments[0].readNumbers(work.WithSubtask(ctx, 1, 2), nil, entryRanges, lines.values)
}

// readColumns returns the given rows of each column, renumbered from 0. With a selection of
// rows, it holds one block of columns at a time.
func (c *Compressed) readColumns[T dataset.Float](ctx context.Context, offsets []int, rows []int32) (sparseLines[T], error) {
	const blockEntries = 8 << 20
	if rows == nil {
		return c.readLines[T](ctx, offsets, []RowRange{{0, c.ColumnCount}})
	}
	positions := slices.Repeat([]int32{-1}, c.RowCount)
	for position, row := range rows {
		positions[row] = int32(position)
	}
	kept := sparseLines[T]{offsets: []int{0}}
	for start := 0; start < c.ColumnCount; {
		end, _ := slices.BinarySearch(offsets[:c.ColumnCount], offsets[start]+blockEntries)
		block, err := c.readLines[T](work.WithItemRange(ctx, "", start, end, c.ColumnCount), offsets, []RowRange{{start, end}})
		if err != nil {
			return kept, err
		}
		for column := range end - start {
			for entry := block.offsets[column]; entry < block.offsets[column+1]; entry++ {
				if position := positions[block.indices[entry]]; position >= 0 {
					kept.indices = append(kept.indices, position)
					kept.values = append(kept.values, block.values[entry])
				}
			}
			kept.offsets = append(kept.offsets, len(kept.indices))
		}
		start = end
	}
	return kept, nil
}

// readIndices returns the elements in ranges of a one-dimensional array, which must be integers
// in [0, limit).
func (a *Array) readIndices[T int32 | int](ctx context.Context, ranges []RowRange, limit int) ([]T, error) {
	s, count := &a.segments[0], CountRows(ranges)
	if err := source.CheckMemory(float64(count) * float64(unsafe.Sizeof(T(0)))); err != nil {
		return nil, err
	}
	indices := make([]T, count)
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(indices))), count*int(unsafe.Sizeof(T(0))))
	isNative := s.DType == DType{Class: Int, Size: int(unsafe.Sizeof(T(0)))}
	var err error
	if isNative {
		err = s.readRanges(ctx, nil, ranges, raw)
	} else {
		raw, err = s.readBytes(ctx, nil, ranges)
	}
	if err != nil {
		return nil, err
	}
	var isInvalid atomic.Bool
	err = forEachBlock(ctx, count, func(start, end int) {
		for i := start; i < end && !isNative; i++ {
			indices[i] = -1
			if value := s.DType.decodeNumber(raw[i*s.DType.Size:]); value >= 0 && value < float64(limit) && value == math.Trunc(value) {
				indices[i] = T(value)
			}
		}
		if slices.ContainsFunc(indices[start:end], func(index T) bool { return index < 0 || int(index) >= limit }) {
			isInvalid.Store(true)
		}
	})
	if isInvalid.Load() {
		err = fmt.Errorf("the sparse matrix has an index or an offset outside the range from 0 to %d", limit-1)
	}
	return indices, err
}

package assemble

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/config"
	"elbow/loaders/internal/infer"
	"elbow/loaders/internal/message"
	"elbow/loaders/internal/notation"
	"elbow/loaders/internal/source"
)

var errNoCompleteRows = errors.New("every row has a missing cell, so --missing drop leaves none; use --missing mean or --ignore")

// checkValues counts or drops missing cells, rejects infinite ones, and stores integers from 0
// to 255 as bytes.
func checkValues(ctx context.Context, d *dataset.Dataset, missing config.Missing) (*dataset.Dataset, error) {
	if storedRow, ok := d.X.StoredRows[float32](); ok {
		return checkFloats(ctx, d, storedRow, missing)
	}
	if storedRow, ok := d.X.StoredRows[float64](); ok {
		return checkFloats(ctx, d, storedRow, missing)
	}
	if sparseRow, ok := d.X.StoredSparseRows[float32](); ok {
		return checkSparseFloats(ctx, d, sparseRow, missing)
	}
	if sparseRow, ok := d.X.StoredSparseRows[float64](); ok {
		return checkSparseFloats(ctx, d, sparseRow, missing)
	}
	if _, isUint8 := d.X.StoredRows[uint8](); !isUint8 && d.X.IsMapped() {
		x := d.X
		return checkFloats(ctx, d, func(i int) []float64 { return x.Row(i, make([]float64, x.Cols())) }, missing)
	}
	return d, nil
}

// checkFloats is checkValues for rows whose stored values storedRow returns.
func checkFloats[T float32 | float64](ctx context.Context, d *dataset.Dataset, storedRow func(i int) []T, missing config.Missing) (*dataset.Dataset, error) {
	isIncomplete := make([]bool, d.X.Rows())
	err := forEachRowBlock(ctx, 0, d.X.Rows(), d.X.Cols(), func(from, to int) {
		for i := from; i < to; i++ {
			isIncomplete[i] = !notation.AllFinite(storedRow(i))
		}
	})
	if err != nil {
		return nil, err
	} else if !slices.Contains(isIncomplete, true) {
		d.X, err = narrowToUint8(ctx, d.X, storedRow)
		return d, err
	}
	completeRows, startsCell := []int32{}, markSourceCells(d)
	for i := range isIncomplete {
		if !isIncomplete[i] {
			completeRows = append(completeRows, int32(i))
			continue
		}
		for j, value := range storedRow(i) {
			if d.X.IsSparse() {
				j = int(d.X.SparseIndices(i)[j])
			}
			if math.IsInf(float64(value), 0) && missing != config.MissingDrop {
				return nil, infer.InfiniteValueError(fmt.Sprintf("row %d", d.SourceRow(i)), d.FeatureName(j))
			}
			if math.IsNaN(float64(0*value)) && startsCell[j] {
				d.LoadInfo.MissingCells++
			}
		}
	}
	return handleMissing(d, completeRows, missing)
}

// markSourceCells marks the features that start a source cell: all but the later one-hot columns.
func markSourceCells(d *dataset.Dataset) []bool {
	startsCell := slices.Repeat([]bool{true}, d.X.Cols())
	for _, column := range d.Schema.Columns {
		if len(column.Categories) > 0 {
			clear(startsCell[column.FirstFeature+1:][:column.FeatureCount-1])
		}
	}
	return startsCell
}

func handleMissing(d *dataset.Dataset, completeRows []int32, missing config.Missing) (*dataset.Dataset, error) {
	cells, rows := message.Count(d.LoadInfo.MissingCells, "missing cell"), message.Count(d.Len()-len(completeRows), "row")
	switch {
	case missing != config.MissingDrop && d.LoadInfo.MissingCells == d.X.Rows()*d.X.Cols():
		return nil, errors.New("every cell is missing")
	case missing != config.MissingDrop:
		d.X = d.X.WithMissing()
		d.LoadInfo.Diagnostics.Addf("%s in %s: each is imputed with its column's mean; --missing drop excludes such rows", cells, rows)
		return d, nil
	case len(completeRows) == 0:
		return nil, errNoCompleteRows
	}
	d.LoadInfo.Diagnostics.Addf("dropped %s with %s", rows, cells)
	d.LoadInfo.MissingCells, d.LoadInfo.DroppedRows = 0, d.Len()-len(completeRows)
	return d.Select(completeRows), nil
}

// isOutsideUint8 reports whether value is not an integer from 0 to 255.
func isOutsideUint8[T dataset.Float](value T) bool { return T(uint8(int32(value))) != value }

// narrowToUint8 stores a dense x as bytes if that is lossless, which enables the integer kernels.
// A mapped x stays mapped if the bytes do not fit in memory.
func narrowToUint8[T float32 | float64](ctx context.Context, x dataset.Matrix, storedRow func(i int) []T) (dataset.Matrix, error) {
	if x.IsSparse() {
		return x, nil
	}
	var isLossy atomic.Bool
	err := forEachRowBlock(ctx, 0, x.Rows(), x.Cols(), func(from, to int) {
		for i := from; i < to && !isLossy.Load(); i++ {
			if slices.ContainsFunc(storedRow(i), isOutsideUint8) {
				isLossy.Store(true)
			}
		}
	})
	if err != nil || isLossy.Load() || x.IsMapped() && source.CheckMemory(float64(x.Rows())*float64(x.Cols())) != nil {
		return x, err
	}
	narrowed := source.Allocate[uint8](x.Rows() * x.Cols())
	return dataset.NewMatrix(x.Rows(), x.Cols(), narrowed), forEachRowBlock(ctx, 0, x.Rows(), x.Cols(), func(from, to int) {
		for i := from; i < to; i++ {
			destination := narrowed[i*x.Cols():]
			for j, value := range storedRow(i) {
				destination[j] = uint8(value)
			}
		}
	})
}

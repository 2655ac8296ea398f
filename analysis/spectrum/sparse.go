package spectrum

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/internal/linalg"
	"elbow/analysis/work"
)

// minCellsPerEntry is the sparsity from which the sparse products are faster than the dense kernels.
const minCellsPerEntry = 8

// sparseCentering centers a sparse matrix without filling it: a centered row is its entries minus
// a vector of shifts. That subtraction loses accuracy if a column's mean exceeds its deviation,
// which needs entries in over half of its cells. Such a column is centered explicitly instead.
type sparseCentering struct {
	dataset.Centering
	// explicitColumns is in ascending order.
	explicitColumns []int32
}

// sparseOperand is a centeredMatrix in the orientation of its panels, maxSize × minSize.
type sparseOperand struct {
	centering          sparseCentering
	matrix, transposed linalg.ShiftedSparse
}

// newSparseOperand returns nil if m is dense, or has too many entries.
func newSparseOperand(ctx context.Context, m *centeredMatrix) (*sparseOperand, error) {
	if !m.x.IsSparse() {
		return nil, nil
	}
	entryCounts, err := dataset.CountColumnEntries(ctx, m.x)
	centering := sparseCentering{Centering: m.Centering}
	totalCount := 0
	for column, count := range entryCounts {
		if 2*count > m.x.Rows() {
			centering.explicitColumns = append(centering.explicitColumns, int32(column))
			count = m.x.Rows()
		}
		totalCount += count
	}
	if err != nil || minCellsPerEntry*totalCount > m.x.Rows()*m.x.Cols() {
		return nil, err
	}
	centered, err := centering.apply(ctx, m.x)
	if err != nil {
		return nil, err
	}
	if m.isWide() {
		return &sparseOperand{centering, centered.Transpose(), centered}, nil
	}
	return &sparseOperand{centering, centered, centered.Transpose()}, nil
}

func (c sparseCentering) centerCell(value float64, column int32) float64 {
	return (value - c.Origin[column] - c.Shift[column]) * c.Scale
}

// apply returns the centered rows of a sparse x.
func (c sparseCentering) apply(ctx context.Context, x dataset.Matrix) (linalg.ShiftedSparse, error) {
	fill := x.FillValues()
	shifts := make([]float64, x.Cols())
	for column, value := range fill {
		shifts[column] = -c.centerCell(value, int32(column))
	}
	capacity := x.EntryCount() + x.Rows()*len(c.explicitColumns)/2
	a := kernel.CSR[float64]{Cols: x.Cols(), Offsets: make([]int, x.Rows()+1), Indices: make([]int32, 0, capacity), Values: make([]float64, 0, capacity)}
	appendEntry := func(column int32, value float64) {
		a.Indices, a.Values = append(a.Indices, column), append(a.Values, value)
	}
	var buffer []float64
	err := work.SerialFor(ctx, x.Rows(), func(i int) {
		indices, values := x.SparseRow(i, &buffer)
		explicit := c.explicitColumns
		for e, column := range indices {
			for ; len(explicit) > 0 && explicit[0] < column; explicit = explicit[1:] {
				appendEntry(explicit[0], -shifts[explicit[0]])
			}
			if len(explicit) > 0 && explicit[0] == column {
				appendEntry(column, c.centerCell(values[e], column))
				explicit = explicit[1:]
			} else {
				appendEntry(column, (values[e]-fill[column])*c.Scale)
			}
		}
		for _, column := range explicit {
			appendEntry(column, -shifts[column])
		}
		a.Offsets[i+1] = len(a.Indices)
	})
	for _, column := range c.explicitColumns {
		shifts[column] = 0
	}
	return linalg.ShiftedSparse{A: linalg.Sparse{CSR: a}, Left: slices.Repeat([]float64{1}, x.Rows()), Right: shifts}, err
}

// project sets scores to the coordinates of the rows of a sparse x on components.
func (c sparseCentering) project(ctx context.Context, scores denseMatrix, x dataset.Matrix, components denseMatrix) error {
	centered, err := c.apply(ctx, x)
	if err == nil {
		err = centered.MultiplyRows(ctx, scores, components)
	}
	divideInPlace(scores.Data, c.Scale)
	return err
}

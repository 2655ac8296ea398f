package scipy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
	"elbow/loaders/internal/frame/array"
	"elbow/loaders/internal/source"
)

// entryVisitor receives a stored entry, whose row and column are not yet validated.
type entryVisitor func(row, column, value float64)

// layoutVisitor passes each entry of a layout to visit. parts has the values and then the index arrays.
type layoutVisitor func(parts [][]float64, visit entryVisitor) error

var errPartLengths = errors.New("the arrays of the sparse matrix have inconsistent lengths")

// isIndex reports whether value is an integer in [0, limit).
func isIndex(value float64, limit int) bool {
	return value >= 0 && value < float64(limit) && value == math.Trunc(value)
}

// convertEntries returns the matrix whose entries visitLayout finds in the values and the named arrays.
func (m *storedMatrix) convertEntries(visitLayout layoutVisitor, indexNames ...string) (*array.Array, error) {
	if !m.hasParts(indexNames...) {
		return nil, errors.New("the sparse matrix lacks its indices")
	}
	data := m.partByName["data"]
	return array.NewLazyMatrix(m.rowCount, m.columnCount, func(ctx context.Context, rows []int32) (x dataset.Matrix, err error) {
		names := append([]string{"data"}, indexNames...)
		parts := make([][]float64, len(names))
		for i, name := range names {
			if parts[i], err = m.readPart(work.WithSubtask(ctx, i, len(names)), name); err != nil {
				return x, err
			}
		}
		if err := array.CheckSparseRowCount(m.rowCount, len(parts[0])); err != nil {
			return x, err
		}
		visitEntries := func(visit entryVisitor) error { return visitLayout(parts, visit) }
		if data.FitsFloat32() {
			x, err = m.buildMatrix[float32](visitEntries)
		} else {
			x, err = m.buildMatrix[float64](visitEntries)
		}
		if err == nil && rows != nil {
			x = x.Select(rows)
		}
		return x, err
	}), nil
}

// buildMatrix counts the non-zero entries of each row in one pass, and stores them in a second.
func (m *storedMatrix) buildMatrix[T dataset.Float](visitEntries func(entryVisitor) error) (dataset.Matrix, error) {
	const bytesPerEntry = 12
	offsets, isValid := make([]int, m.rowCount+1), true
	err := visitEntries(func(row, column, value float64) {
		if !isIndex(row, m.rowCount) || !isIndex(column, m.columnCount) {
			isValid = false
		} else if value != 0 {
			offsets[int(row)+1]++
		}
	})
	if err != nil {
		return dataset.Matrix{}, err
	} else if !isValid {
		return dataset.Matrix{}, fmt.Errorf("the sparse matrix has an entry outside its shape of %d × %d", m.rowCount, m.columnCount)
	}
	for row := range m.rowCount {
		offsets[row+1] += offsets[row]
	}
	entryCount := offsets[m.rowCount]
	if err := source.CheckMemory(bytesPerEntry * float64(entryCount)); err != nil {
		return dataset.Matrix{}, err
	}
	next, indices, values := slices.Clone(offsets), make([]int32, entryCount), make([]T, entryCount)
	_ = visitEntries(func(row, column, value float64) { // the first pass has reported any error
		if value != 0 {
			entry := next[int(row)]
			indices[entry], values[entry] = int32(column), T(value)
			next[int(row)]++
		}
	})
	return dataset.NewCSRMatrix(m.rowCount, m.columnCount, offsets, indices, values)
}

func (*storedMatrix) visitCoordinates(parts [][]float64, visit entryVisitor) error {
	values, rows, columns := parts[0], parts[1], parts[2]
	if len(rows) != len(values) || len(columns) != len(values) {
		return errPartLengths
	}
	for i, value := range values {
		visit(rows[i], columns[i], value)
	}
	return nil
}

// visitStackedCoordinates reads coordinates that are one array of 2 × entries.
func (m *storedMatrix) visitStackedCoordinates(parts [][]float64, visit entryVisitor) error {
	coordinates := parts[1]
	return m.visitCoordinates([][]float64{parts[0], coordinates[:len(coordinates)/2], coordinates[len(coordinates)/2:]}, visit)
}

// visitDiagonals reads a row of values for each diagonal, indexed by column and padded at both ends.
func (m *storedMatrix) visitDiagonals(parts [][]float64, visit entryVisitor) error {
	values, offsets, length := parts[0], parts[1], m.partByName["data"].RowWidth()
	if len(values) != len(offsets)*length {
		return errPartLengths
	}
	for diagonal, offset := range offsets {
		for column := range min(length, m.columnCount) {
			if row := float64(column) - offset; row >= 0 && row < float64(m.rowCount) {
				visit(row, float64(column), values[diagonal*length+column])
			}
		}
	}
	return nil
}

// visitBlocks reads dense blocks, which are indexed as the entries of a CSR matrix are.
func (m *storedMatrix) visitBlocks(parts [][]float64, visit entryVisitor) error {
	values, offsets, indices, shape := parts[0], parts[1], parts[2], m.partByName["data"].Shape
	isInvalidOffset := func(offset float64) bool { return !isIndex(offset, len(indices)+1) }
	if len(shape) != 3 || shape[0] != len(indices) || slices.ContainsFunc(offsets, isInvalidOffset) || !slices.IsSorted(offsets) {
		return errPartLengths
	}
	height, width := shape[1], shape[2]
	for blockRow := range len(offsets) - 1 {
		for block := int(offsets[blockRow]); block < int(offsets[blockRow+1]); block++ {
			for k, value := range values[block*height*width:][:height*width] {
				visit(float64(blockRow*height+k/width), indices[block]*float64(width)+float64(k%width), value)
			}
		}
	}
	return nil
}

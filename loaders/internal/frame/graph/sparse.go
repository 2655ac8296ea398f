package graph

import (
	"cmp"
	"slices"

	"elbow/analysis/dataset"
	"elbow/loaders/internal/source"
)

// SparseMatrix is a matrix in coordinate form.
type SparseMatrix struct {
	Rows, Cols int
	// IsSymmetric says that Entries holds one triangle, which implies the other.
	IsSymmetric bool
	// Entries has an edge from the row to the column of each entry. Repeated entries are summed,
	// and NaN is a missing value.
	Entries Builder
}

// Transpose exchanges the rows and the columns of m.
func (m *SparseMatrix) Transpose() {
	m.Rows, m.Cols = m.Cols, m.Rows
	for i, entry := range m.Entries.Edges {
		m.Entries.Edges[i].Source, m.Entries.Edges[i].Target = entry.Target, entry.Source
	}
}

// ToMatrix returns the given rows, which must be ascending, or all rows for nil, in CSR storage.
func (m *SparseMatrix) ToMatrix(rows []int32) (dataset.Matrix, error) {
	const bytesPerRow, bytesPerEntry = 16, 12
	rowCount := cmp.Or(len(rows), m.Rows)
	if err := source.CheckMemory(bytesPerRow*float64(rowCount) + bytesPerEntry*float64(len(m.Entries.Edges))); err != nil {
		return dataset.Matrix{}, err
	}
	offsets := make([]int, rowCount+1)
	m.visitEntries(rows, func(index int, _ int32, _ float64) { offsets[index+1]++ })
	for index := range rowCount {
		offsets[index+1] += offsets[index]
	}
	columns, values := make([]int32, offsets[rowCount]), make([]float64, offsets[rowCount])
	nextOffsets := slices.Clone(offsets)
	m.visitEntries(rows, func(index int, column int32, value float64) {
		columns[nextOffsets[index]], values[nextOffsets[index]] = column, value
		nextOffsets[index]++
	})
	return dataset.NewCSRMatrix(rowCount, m.Cols, offsets, columns, values)
}

// visitEntries calls visit with each entry, implied ones too, whose row is at index in rows.
func (m *SparseMatrix) visitEntries(rows []int32, visit func(index int, column int32, value float64)) {
	visitIfSelected := func(row, column int32, value float64) {
		index, isSelected := int(row), true
		if rows != nil {
			index, isSelected = slices.BinarySearch(rows, row)
		}
		if isSelected {
			visit(index, column, value)
		}
	}
	for _, entry := range m.Entries.Edges {
		visitIfSelected(entry.Source, entry.Target, entry.Weight)
		if m.IsSymmetric && entry.Source != entry.Target {
			visitIfSelected(entry.Target, entry.Source, entry.Weight)
		}
	}
}

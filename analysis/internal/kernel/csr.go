package kernel

import "slices"

// CSR is a matrix in compressed sparse row format: row i has Values[e] in column Indices[e] for e
// in [Offsets[i], Offsets[i+1]), and 0 in the other columns.
type CSR[T Float] struct {
	Cols    int
	Offsets []int
	Indices []int32
	Values  []T
}

// Rows returns the number of rows.
func (a CSR[T]) Rows() int { return len(a.Offsets) - 1 }

// Row returns the column indices and the values of the entries of row i, without copying them.
func (a CSR[T]) Row(i int) (indices []int32, values []T) {
	start, end := a.Offsets[i], a.Offsets[i+1]
	return a.Indices[start:end:end], a.Values[start:end:end]
}

// Transpose returns a copy of the transpose of a. The indices of each row are in ascending order.
func (a CSR[T]) Transpose() CSR[T] {
	entryCounts := make([]int, a.Cols)
	for _, j := range a.Indices {
		entryCounts[j]++
	}
	transposed := NewCSRBuilder[T](a.Rows(), entryCounts)
	for i := range a.Rows() {
		indices, values := a.Row(i)
		for e, j := range indices {
			transposed.Append(j, int32(i), values[e])
		}
	}
	return transposed.CSR
}

// CSRBuilder fills a CSR whose entries arrive in any order of rows.
type CSRBuilder[T Float] struct {
	CSR[T]
	nextOffsets []int
}

// NewCSRBuilder allocates a matrix whose row i has entryCounts[i] entries.
func NewCSRBuilder[T Float](cols int, entryCounts []int) *CSRBuilder[T] {
	offsets := make([]int, len(entryCounts)+1)
	for i, count := range entryCounts {
		offsets[i+1] = offsets[i] + count
	}
	total := offsets[len(entryCounts)]
	return &CSRBuilder[T]{CSR[T]{cols, offsets, make([]int32, total), make([]T, total)}, slices.Clone(offsets)}
}

// Append sets the next entry of row.
func (b *CSRBuilder[T]) Append(row, column int32, value T) {
	e := b.nextOffsets[row]
	b.Indices[e], b.Values[e] = column, value
	b.nextOffsets[row]++
}

package dataset

import (
	"context"
	"slices"

	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// IsSparse reports whether m stores only some cells of each row, its entries. Every method works
// on a sparse Matrix, but Row costs time in proportion to Cols, and SparseRow to the entry count.
func (m Matrix) IsSparse() bool {
	if m.view == nil {
		return false
	}
	_, isSparse := m.view.storage.(sparseStorage)
	return isSparse
}

// EntryCount returns the number of cells that the rows of m store.
func (m Matrix) EntryCount() int {
	if !m.IsSparse() {
		return m.rows * m.cols
	}
	count := 0
	for i := range m.rows {
		count += len(m.SparseIndices(i))
	}
	return count
}

// SparseIndices returns the ascending column indices of the entries of row i. m must be sparse,
// and the caller must not modify the result.
func (m Matrix) SparseIndices(i int) []int32 {
	return m.view.storage.(sparseStorage).getIndices(resolveIndex(m.view.storedRows, i))
}

// SparseRow returns SparseIndices(i) and the values that Row has in those columns. It writes the
// values to buffer, which it resizes. The other columns of the row have their FillValues.
func (m Matrix) SparseRow(i int, buffer *[]float64) (indices []int32, values []float64) {
	sparse, row := m.view.storage.(sparseStorage), resolveIndex(m.view.storedRows, i)
	indices = sparse.getIndices(row)
	*buffer = kernel.Resize(*buffer, len(indices))
	sparse.readEntries(*buffer, row, m.view.scaling)
	return indices, *buffer
}

// ReadStoredValues returns the values of SparseRow if m is sparse, and otherwise those of Row. It
// writes them to buffer, which it resizes.
func (m Matrix) ReadStoredValues(i int, buffer *[]float64) []float64 {
	if m.IsSparse() {
		_, values := m.SparseRow(i, buffer)
		return values
	}
	*buffer = kernel.Resize(*buffer, m.cols)
	return m.Row(i, *buffer)
}

// FillValues returns, for each column, the value that Row has where the stored value is 0. It is
// 0 unless m is standardized.
func (m Matrix) FillValues() []float64 {
	fill := make([]float64, m.cols)
	if m.view != nil {
		m.view.scaling.fillUnstored(fill, 0)
	}
	return fill
}

// StoredSparseRows returns a zero-copy accessor for the entries of each row of m. ok is false unless
// m is unscaled and sparse with element type T. The caller must not modify the slices.
func (m Matrix) StoredSparseRows[T Float]() (row func(i int) (indices []int32, values []T), ok bool) {
	if m.view == nil || m.view.scaling != nil {
		return nil, false
	}
	csr, ok := m.view.storage.(*csrStorage[T])
	if !ok {
		return nil, false
	}
	storedRows := m.view.storedRows
	return func(i int) ([]int32, []T) { return csr.Row(resolveIndex(storedRows, i)) }, true
}

// CountColumnEntries returns the number of entries in each column of a sparse x.
func CountColumnEntries(ctx context.Context, x Matrix) ([]int, error) {
	counts := make([]int, x.Cols())
	return counts, work.SerialFor(ctx, x.Rows(), func(i int) {
		for _, j := range x.SparseIndices(i) {
			counts[j]++
		}
	})
}

// BuildPostings returns the inverted index of a sparse x. It has a row for each column of x, with
// the rows that have an entry there, and the differences of those entries from the fill value.
func BuildPostings(ctx context.Context, x Matrix) (kernel.CSR[float64], error) {
	entryCounts, err := CountColumnEntries(ctx, x)
	if err != nil {
		return kernel.CSR[float64]{}, err
	}
	builder := kernel.NewCSRBuilder[float64](x.Rows(), entryCounts)
	fill := x.FillValues()
	// Each task reads every row and writes the postings of its own range of columns.
	const maxTaskCount = 4
	taskCount := min(work.ThreadCount(ctx), maxTaskCount)
	return builder.CSR, work.ParallelFor(ctx, taskCount, func(ctx context.Context, _, task int) error {
		from, to := int32(task*x.Cols()/taskCount), int32((task+1)*x.Cols()/taskCount)
		var buffer []float64
		return work.SerialFor(ctx, x.Rows(), func(i int) {
			indices, values := x.SparseRow(i, &buffer)
			first, _ := slices.BinarySearch(indices, from)
			for e := first; e < len(indices) && indices[e] < to; e++ {
				builder.Append(indices[e], int32(i), values[e]-fill[indices[e]])
			}
		})
	})
}

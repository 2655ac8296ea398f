package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"elbow/analysis/internal/kernel"
)

// Float is a type in which a sparse Matrix stores its values.
type Float = kernel.Float

// NewCSRMatrix wraps a matrix in compressed sparse row format, without copying it: row i has
// values[e] in column indices[e] for e in [offsets[i], offsets[i+1]), and 0 in the other columns.
// It returns an error if the slices are inconsistent, so they can come from a file. It takes
// ownership of them: it sorts each row by column and sums duplicate entries, as SciPy does.
func NewCSRMatrix[T Float](rows, cols int, offsets []int, indices []int32, values []T) (Matrix, error) {
	csr, err := newCanonicalCSR(rows, cols, offsets, indices, values)
	if err != nil {
		return Matrix{}, err
	}
	return wrapCSR(csr), nil
}

// NewCSCMatrix is NewCSRMatrix for compressed sparse column format, where offsets delimit the
// columns and indices are rows. It converts to CSR, and allocates an offset for each of the rows.
func NewCSCMatrix[T Float](rows, cols int, offsets []int, indices []int32, values []T) (Matrix, error) {
	transposed, err := newCanonicalCSR(cols, rows, offsets, indices, values)
	if err != nil {
		return Matrix{}, err
	}
	return wrapCSR(transposed.Transpose()), nil
}

func wrapCSR[T Float](csr kernel.CSR[T]) Matrix {
	return Matrix{rows: csr.Rows(), cols: csr.Cols, view: &storageView{storage: &csrStorage[T]{csr}}}
}

// newCanonicalCSR validates its arguments, and makes the indices of each row strictly ascending.
func newCanonicalCSR[T Float](rows, cols int, offsets []int, indices []int32, values []T) (kernel.CSR[T], error) {
	var err error
	switch {
	case min(rows, cols) < 0 || max(rows, cols) > math.MaxInt32:
		err = fmt.Errorf("sparse matrix dimensions %d and %d are outside the range 0 to %d", rows, cols, math.MaxInt32)
	case len(offsets) != rows+1:
		err = fmt.Errorf("sparse matrix has %d offsets, expected %d", len(offsets), rows+1)
	case offsets[0] != 0 || !slices.IsSorted(offsets):
		err = fmt.Errorf("sparse matrix offsets must ascend from 0 to the entry count %d", len(values))
	case offsets[rows] > min(len(indices), len(values)):
		err = fmt.Errorf("sparse matrix declares %d entries, but has %d indices and %d values", offsets[rows], len(indices), len(values))
	}
	if err != nil {
		return kernel.CSR[T]{}, err
	}
	csr := kernel.CSR[T]{Cols: cols, Offsets: offsets, Indices: indices[:offsets[rows]], Values: values[:offsets[rows]]}
	isCanonical := true
	for i := range rows {
		rowIndices, _ := csr.Row(i)
		previous := int32(-1)
		for _, index := range rowIndices {
			if index < 0 || int(index) >= cols {
				return kernel.CSR[T]{}, fmt.Errorf("sparse matrix index %d is outside the range 0 to %d", index, cols-1)
			}
			isCanonical = isCanonical && index > previous
			previous = index
		}
	}
	if !isCanonical {
		sortAndMergeEntries(&csr)
	}
	return csr, nil
}

// sortAndMergeEntries sorts each row of csr by column and sums the entries of equal columns.
func sortAndMergeEntries[T Float](csr *kernel.CSR[T]) {
	type entry struct {
		index int32
		value T
	}
	var entries []entry
	count := 0
	for i := range csr.Rows() {
		indices, values := csr.Row(i)
		entries = entries[:0]
		for e, index := range indices {
			entries = append(entries, entry{index, values[e]})
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.index, b.index) })
		csr.Offsets[i] = count
		for e, entry := range entries {
			if e > 0 && entry.index == entries[e-1].index {
				csr.Values[count-1] += entry.value
				continue
			}
			csr.Indices[count], csr.Values[count] = entry.index, entry.value
			count++
		}
	}
	csr.Offsets[csr.Rows()] = count
	csr.Indices, csr.Values = csr.Indices[:count], csr.Values[:count]
}

// sparseStorage is a storage that holds only some cells of each row, its entries. The others are 0.
type sparseStorage interface {
	storage
	// getIndices returns the columns of the entries of row, in ascending order.
	getIndices(row int) []int32
	// readEntries writes the values of the entries of row to dst. It applies scaling unless that is nil.
	readEntries(dst []float64, row int, scaling *Scaling)
}

// csrStorage is a sparseStorage with strictly ascending indices in each row.
type csrStorage[T Float] struct{ kernel.CSR[T] }

func (c *csrStorage[T]) readSegment(dst []float64, row, from int, scaling *Scaling) {
	scaling.fillUnstored(dst, from)
	indices, values := c.Row(row)
	first, _ := slices.BinarySearch(indices, int32(from))
	for e := first; e < len(indices) && int(indices[e])-from < len(dst); e++ {
		dst[int(indices[e])-from] = scaling.scaleCell(float64(values[e]), indices[e])
	}
}

func (c *csrStorage[T]) getIndices(row int) []int32 {
	indices, _ := c.Row(row)
	return indices
}

func (c *csrStorage[T]) readEntries(dst []float64, row int, scaling *Scaling) {
	indices, values := c.Row(row)
	if scaling == nil {
		for e, value := range values {
			dst[e] = float64(value)
		}
		return
	}
	for e, value := range values {
		dst[e] = scaling.scaleCell(float64(value), indices[e])
	}
}

func (c *csrStorage[T]) sizeBytes() int {
	const bytesPerOffset, bytesPerIndex = 8, 4
	return bytesPerOffset*len(c.Offsets) + (bytesPerIndex+int(unsafe.Sizeof(T(0))))*len(c.Values)
}

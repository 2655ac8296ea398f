package dataset

import "elbow/analysis/internal/kernel"

// Element is a type in which a Matrix stores its values.
type Element = kernel.Element

// Matrix is a read-only numeric matrix with one sample in each row. It is a small value that
// shares its storage: Select and Scaled return views and copy no cells. The zero Matrix is empty.
type Matrix struct {
	rows, cols int
	// view is a pointer so that a Matrix fits in registers, which matters for Row on narrow data.
	view *storageView
}

// storageView is a storage with a row selection and a Scaling. It is immutable once a Matrix has it.
type storageView struct {
	storage storage
	// storedRows maps each row to its row in storage. Nil is the identity.
	storedRows []int32
	scaling    *Scaling
	hasMissing bool
}

// cloneView returns a modifiable copy of m.view, or an empty view if m is the zero Matrix.
func (m Matrix) cloneView() *storageView {
	if m.view == nil {
		return &storageView{storage: &denseStorage[float64]{}}
	}
	return new(*m.view)
}

// NewMatrix wraps rows × cols finite values in row-major order, without copying them.
func NewMatrix[T Element](rows, cols int, values []T) Matrix {
	dense := &denseStorage[T]{values: values[:rows*cols], cols: cols}
	return Matrix{rows: rows, cols: cols, view: &storageView{storage: dense}}
}

// WithMissing returns a view of m in which NaN marks a missing cell. A Scaling imputes them.
func (m Matrix) WithMissing() Matrix {
	m.view = m.cloneView()
	m.view.hasMissing = true
	return m
}

// HasMissing reports whether Row can return NaN.
func (m Matrix) HasMissing() bool { return m.view != nil && m.view.hasMissing && m.view.scaling == nil }

// Rows returns the number of samples.
func (m Matrix) Rows() int { return m.rows }

// Cols returns the number of values in a sample.
func (m Matrix) Cols() int { return m.cols }

// SizeBytes returns the size of the storage of m, including rows that m does not select.
func (m Matrix) SizeBytes() int {
	if m.view == nil {
		return 0
	}
	return m.view.storage.sizeBytes()
}

// Select returns a view of the given rows, in that order. The view may retain rows.
func (m Matrix) Select(rows []int32) Matrix {
	m.rows = len(rows)
	m.view = m.cloneView()
	m.view.storedRows = composeIndices(m.view.storedRows, rows)
	return m
}

// TruncateColumns returns a view of the first count columns of m, or m if it has no more. m must not be sparse.
func (m Matrix) TruncateColumns(count int) Matrix {
	m.cols = min(m.cols, count)
	return m
}

// Scaled returns a view that applies scaling to the stored values, replacing any earlier
// Scaling. If scaling is nil, the view returns the stored values.
func (m Matrix) Scaled(scaling *Scaling) Matrix {
	m.view = m.cloneView()
	m.view.scaling = scaling
	return m
}

// Row writes row i, imputed and scaled, to dst[:Cols()] and returns that slice. Every analysis
// is defined on these float64 values. dst escapes to the heap, so reuse it across calls.
func (m Matrix) Row(i int, dst []float64) []float64 {
	return m.RowSegment(i, 0, dst[:m.cols])
}

// RowSegment is Row for the len(dst) columns that start at column from.
func (m Matrix) RowSegment(i, from int, dst []float64) []float64 {
	if view := m.view; view != nil {
		view.storage.readSegment(dst, resolveIndex(view.storedRows, i), from, view.scaling)
	}
	return dst
}

// StoredRows returns a zero-copy accessor for the rows of m. ok is false unless m is unscaled
// and its storage is dense with element type T, so a caller needs Row as a fallback. The caller
// must not modify the rows.
func (m Matrix) StoredRows[T Element]() (row func(i int) []T, ok bool) {
	if m.view == nil || m.view.scaling != nil {
		return nil, false
	}
	storedRows, cols := m.view.storedRows, m.cols
	switch stored := m.view.storage.(type) {
	case *denseStorage[T]:
		values, stride := stored.values, stored.cols
		return func(i int) []T {
			start := resolveIndex(storedRows, i) * stride
			return values[start : start+cols : start+cols]
		}, true
	case *mappedStorage[T]:
		return func(i int) []T {
			_, values := stored.locateRow(resolveIndex(storedRows, i))
			return values[:cols:cols]
		}, true
	}
	return nil, false
}

// CopyValues returns the cells of parts as float64, row after row.
func CopyValues(parts ...Matrix) []float64 {
	cellCount := 0
	for _, x := range parts {
		cellCount += x.rows * x.cols
	}
	values := make([]float64, cellCount)
	remaining := values
	for _, x := range parts {
		for i := range x.rows {
			x.Row(i, remaining)
			remaining = remaining[x.cols:]
		}
	}
	return values
}

package kernel

// Float is an element type of a Dense matrix.
type Float interface{ float32 | float64 }

// Dense is a view of a row-major matrix. Rows, Cols and Stride describe the storage, whose element
// (i, j) is Data[i*Stride+j]. If Transposed is true, the view is the transpose of the storage.
type Dense[T word] struct {
	Rows, Cols, Stride int
	Data               []T
	Transposed         bool
}

// NewDense returns a rows × cols view of data in row-major order. If data is nil, it allocates a
// zero matrix.
func NewDense[T word](rows, cols int, data []T) Dense[T] {
	if data == nil {
		data = make([]T, rows*cols)
	}
	return Dense[T]{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// T returns the transposed view of the same storage.
func (d Dense[T]) T() Dense[T] {
	d.Transposed = !d.Transposed
	return d
}

// Dims returns the dimensions of the view, after any transposition.
func (d Dense[T]) Dims() (rows, cols int) {
	if d.Transposed {
		return d.Cols, d.Rows
	}
	return d.Rows, d.Cols
}

// subMatrix returns the rows × cols block of the view that starts at (i, j).
func (d Dense[T]) subMatrix(i, j, rows, cols int) Dense[T] {
	if d.Transposed {
		i, j, rows, cols = j, i, cols, rows
	}
	start := i*d.Stride + j
	d.Rows, d.Cols, d.Data = rows, cols, d.Data[start:start+(rows-1)*d.Stride+cols]
	return d
}

// isInBounds reports whether Data is long enough for Rows, Cols and Stride.
func (d Dense[T]) isInBounds() bool {
	return d.Rows == 0 || d.Cols == 0 || d.Stride >= 0 && len(d.Data) >= (d.Rows-1)*d.Stride+d.Cols
}

// Row returns row i of the storage, ignoring Transposed.
func (d Dense[T]) Row(i int) []T { return d.Data[i*d.Stride:][:d.Cols] }

// SliceRows returns the view of storage rows [start, end).
func (d Dense[T]) SliceRows(start, end int) Dense[T] {
	d.Rows, d.Data = end-start, d.Data[start*d.Stride:min(end*d.Stride, len(d.Data))]
	return d
}

// SliceCols returns the view of storage columns [start, end).
func (d Dense[T]) SliceCols(start, end int) Dense[T] {
	d.Cols, d.Data = end-start, d.Data[start:]
	return d
}

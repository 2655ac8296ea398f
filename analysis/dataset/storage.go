package dataset

import "unsafe"

// storage holds the cells of a Matrix. Row indices are physical: Matrix applies its row
// selection first. An implementation is immutable and safe for concurrent use.
type storage interface {
	// readSegment writes the len(dst) cells of row that start at column from to dst. It applies
	// scaling unless that is nil.
	readSegment(dst []float64, row, from int, scaling *Scaling)
	// sizeBytes returns the memory that the cells occupy.
	sizeBytes() int
}

// denseStorage holds every cell in row-major order.
type denseStorage[T Element] struct {
	values []T
	cols   int
}

func (d *denseStorage[T]) readSegment(dst []float64, row, from int, scaling *Scaling) {
	convertSegment(dst, d.values[row*d.cols+from:], from, scaling)
}

// convertSegment is readSegment for the cells at the start of src.
func convertSegment[T Element](dst []float64, src []T, from int, scaling *Scaling) {
	src = src[:len(dst)]
	switch {
	case scaling == nil:
		if float64s, ok := any(&src).(*[]float64); ok {
			copy(dst, *float64s)
			return
		}
		for j, value := range src {
			dst[j] = float64(value)
		}
	case scaling.Factor == nil:
		impute(dst, src, scaling.Mean[from:][:len(src)])
	default:
		standardize(dst, src, scaling.Mean[from:][:len(src)], scaling.Factor[from:][:len(src)])
	}
}

func (d *denseStorage[T]) sizeBytes() int { return len(d.values) * int(unsafe.Sizeof(T(0))) }

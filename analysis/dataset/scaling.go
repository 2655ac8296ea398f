package dataset

import "math"

// Scaling is the per-column transform that a Matrix.Scaled view applies when rows are read.
// Package preprocess fits it.
type Scaling struct {
	// Mean is the imputed value of each column's missing cells.
	Mean []float64
	// Factor, unless nil, maps a value v of column j to (v - Mean[j]) × Factor[j].
	Factor []float64
}

// impute writes src to dst, replacing each NaN by the corresponding element of mean.
func impute[T Element](dst []float64, src []T, mean []float64) {
	for j, value := range src {
		dst[j] = float64(value)
		if math.IsNaN(float64(value)) {
			dst[j] = mean[j]
		}
	}
}

// standardize writes (src[j] - mean[j]) × factor[j] to dst[j], or 0 if src[j] is NaN.
func standardize[T Element](dst []float64, src []T, mean, factor []float64) {
	for j, value := range src {
		dst[j] = (float64(value) - mean[j]) * factor[j]
		if math.IsNaN(float64(value)) {
			dst[j] = 0
		}
	}
}

// scaleCell is impute or standardize for one value of the given column. s may be nil.
func (s *Scaling) scaleCell(value float64, column int32) float64 {
	switch {
	case s == nil:
		return value
	case s.Factor == nil && math.IsNaN(value):
		return s.Mean[column]
	case s.Factor == nil:
		return value
	case math.IsNaN(value):
		return 0
	}
	return (value - s.Mean[column]) * s.Factor[column]
}

// fillUnstored writes the scaled value of 0 for the len(dst) columns that start at column from.
// s may be nil.
func (s *Scaling) fillUnstored(dst []float64, from int) {
	clear(dst)
	if s != nil && s.Factor != nil {
		standardize(dst, dst, s.Mean[from:][:len(dst)], s.Factor[from:][:len(dst)])
	}
}

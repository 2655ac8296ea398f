package kernel

import (
	"context"
	"math"
)

// Vectors provides the float64 vector routines of one Level. Each method takes the vector length
// from its first slice parameter. The other slices may be longer.
type Vectors struct{ useAVX2 bool }

// VectorsOf returns the Vectors for the level of ctx. AVX512 uses the AVX2 routines, because they
// are memory-bound.
func VectorsOf(ctx context.Context) Vectors {
	level := LevelOf(ctx)
	return Vectors{useAVX2: level == AVX2 || level == AVX512}
}

// Dot returns the dot product of x and y.
func (k Vectors) Dot(x, y []float64) float64 {
	y = y[:len(x)]
	if k.useAVX2 {
		return dotAVX2(x, y)
	}
	var a, b, c, d float64
	for ; len(x) >= 4 && len(y) >= 4; x, y = x[4:], y[4:] {
		a, b, c, d = a+x[0]*y[0], b+x[1]*y[1], c+x[2]*y[2], d+x[3]*y[3]
	}
	for i, v := range x {
		a += v * y[i]
	}
	return (a + b) + (c + d)
}

// Axpy sets y += alpha × x.
func (k Vectors) Axpy(y []float64, alpha float64, x []float64) {
	x = x[:len(y)]
	if k.useAVX2 {
		axpyAVX2(y, alpha, x)
		return
	}
	for i, v := range x {
		y[i] += alpha * v
	}
}

// AccumulateStats sets sum += x, sumOfSquares += x² and maxAbs = max(maxAbs, abs(x)), elementwise.
// The result is identical at every level.
func (k Vectors) AccumulateStats(x, sum, sumOfSquares, maxAbs []float64) {
	sum, sumOfSquares, maxAbs = sum[:len(x)], sumOfSquares[:len(x)], maxAbs[:len(x)]
	if k.useAVX2 {
		accumulateStatsAVX2(x, sum, sumOfSquares, maxAbs)
	}
	for i := k.vectorizedLength(len(x)); i < len(x); i++ {
		sum[i] += x[i]
		sumOfSquares[i] += float64(x[i] * x[i])
		maxAbs[i] = max(maxAbs[i], math.Abs(x[i]))
	}
}

// MaxByteStatsRows is the number of rows that AccumulateByteStats can add without overflow.
const MaxByteStatsRows = math.MaxInt32 / (math.MaxUint8 * math.MaxUint8)

// AccumulateByteStats is AccumulateStats for row - origin, where origin is in the range of a byte.
func (k Vectors) AccumulateByteStats(row []uint8, origin, sum, sumOfSquares, maxAbs []int32) {
	origin, sum, sumOfSquares, maxAbs = origin[:len(row)], sum[:len(row)], sumOfSquares[:len(row)], maxAbs[:len(row)]
	vectorLength := 0
	if k.useAVX2 {
		vectorLength = roundDownToBlock(len(row))
		accumulateByteStatsAVX2(row[:vectorLength], origin, sum, sumOfSquares, maxAbs)
	}
	for j := vectorLength; j < len(row); j++ {
		value := int32(row[j]) - origin[j]
		sum[j] += value
		sumOfSquares[j] += value * value
		maxAbs[j] = max(maxAbs[j], value, -value)
	}
}

// Center sets dst = (src - origin - shift) × scale. dst may alias src.
func (k Vectors) Center[T Element](dst []float64, src []T, origin, shift []float64, scale float64) {
	src, origin, shift = src[:len(dst)], origin[:len(dst)], shift[:len(dst)]
	if k.useAVX2 {
		switch src := any(src).(type) {
		case []uint8:
			centerBytesAVX2(dst, src, origin, shift, scale)
		case []float32:
			centerFloat32AVX2(dst, src, origin, shift, scale)
		case []float64:
			centerFloat64AVX2(dst, src, origin, shift, scale)
		}
	}
	for i := k.vectorizedLength(len(dst)); i < len(dst); i++ {
		dst[i] = (float64(src[i]) - origin[i] - shift[i]) * scale
	}
}

// vectorizedLength returns the number of values, out of n, that an AVX2 routine without a scalar
// remainder loop processes. Go code processes the rest.
func (k Vectors) vectorizedLength(n int) int {
	if k.useAVX2 {
		return n &^ 3
	}
	return 0
}

// UpdateBlockRows is the row block size of UpdateSymmetricRows, UpdateDots and UpdateSum.
const UpdateBlockRows = 4

// UpdateSymmetricRows subtracts v wᵀ + w vᵀ from rows [start, end) of the symmetric matrix a, and
// adds the contribution of those updated rows to y += a x. start and end must be multiples of
// UpdateBlockRows. It accesses only the lower triangle of a and the full diagonal blocks of that
// size.
func (k Vectors) UpdateSymmetricRows(a Dense[float64], start, end int, v, w, x, y []float64) {
	if k.useAVX2 {
		for i := start; i < end; i += UpdateBlockRows {
			rows := a.Data[i*a.Stride:][:(UpdateBlockRows-1)*a.Stride+i+UpdateBlockRows]
			updateSymmetricRowsAVX2(rows, a.Stride, i, v[:end], w[:end], x[:end], y[:end])
		}
		return
	}
	for i := start; i < end; i++ {
		blockStart := i - i%UpdateBlockRows
		row := a.Data[i*a.Stride:][:blockStart+UpdateBlockRows]
		vi, wi, xi := v[i], w[i], x[i]
		sum := 0.0
		v, w, x := v[:len(row)], w[:len(row)], x[:len(row)]
		for j, value := range row {
			value -= vi*w[j] + wi*v[j]
			row[j], sum = value, sum+value*x[j]
			if j < blockStart {
				y[j] += value * xi
			}
		}
		y[i] += sum
	}
}

// UpdateDots subtracts u vᵀ from UpdateBlockRows rows of a, which start stride elements apart, and
// sets y to the dot products of the updated rows with x. len(v) must be a multiple of
// UpdateBlockRows.
func (k Vectors) UpdateDots(a []float64, stride int, u, v, x, y []float64) {
	if k.useAVX2 {
		updateDotsAVX2(a[:(UpdateBlockRows-1)*stride+len(v)], stride, u[:UpdateBlockRows], v, x[:len(v)], y[:UpdateBlockRows])
		return
	}
	for r := range UpdateBlockRows {
		row := a[r*stride:][:len(v)]
		k.Axpy(row, -u[r], v)
		y[r] = k.Dot(row, x)
	}
}

// UpdateSum is UpdateDots for the transposed product: it adds x[r] times updated row r to y.
func (k Vectors) UpdateSum(a []float64, stride int, u, v, x, y []float64) {
	if k.useAVX2 {
		updateSumAVX2(a[:(UpdateBlockRows-1)*stride+len(v)], stride, u[:UpdateBlockRows], v, x[:UpdateBlockRows], y[:len(v)])
		return
	}
	for r := range UpdateBlockRows {
		row := a[r*stride:][:len(v)]
		k.Axpy(row, -u[r], v)
		k.Axpy(y[:len(v)], x[r], row)
	}
}

// SparseProductWidth is the column count of the dense operands of MultiplySparseRows. A row of that
// width fills one cache line.
const SparseProductWidth = 8

// MultiplySparseRows sets dst to the product of rows of a CSR matrix with src. Row i has values[e]
// in column columnIndices[e] for e in [rowOffsets[i], rowOffsets[i+1]). src must have a row for
// each such column.
func (k Vectors) MultiplySparseRows(dst, src []float64, rowOffsets []int, columnIndices []int32, values []float64) {
	rows := len(rowOffsets) - 1
	if k.useAVX2 && rows > 0 {
		multiplySparseRowsAVX2(dst[:rows*SparseProductWidth], src, rowOffsets, columnIndices[:rowOffsets[rows]], values[:rowOffsets[rows]])
		return
	}
	for i := range rows {
		var sum [SparseProductWidth]float64
		for e := rowOffsets[i]; e < rowOffsets[i+1]; e++ {
			weight := values[e]
			for j, v := range (*[SparseProductWidth]float64)(src[int(columnIndices[e])*SparseProductWidth:]) {
				sum[j] += weight * v
			}
		}
		copy(dst[i*SparseProductWidth:], sum[:])
	}
}

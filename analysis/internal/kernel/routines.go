package kernel

import (
	"context"
	"math"
)

// Routines provides the distance and normalization routines of one Level. It avoids a context
// lookup on each short call.
type Routines struct{ kernels *kernelSet }

// RoutinesOf returns the Routines for the level of ctx.
func RoutinesOf(ctx context.Context) Routines { return Routines{selectKernels(ctx)} }

// Element is the set of data storage types.
type Element interface{ uint8 | Float }

type recenterFunc[T Element] func(dst []float32, src []T, origin []float64, preScale, postScale float64) float64

// Recenter sets dst = (src × preScale − origin) × postScale, computed in float64. It returns the
// sum of squares of the result before the conversion to float32.
func (r Routines) Recenter[T Element](dst []float32, src []T, origin []float64, preScale, postScale float64) float64 {
	dst, origin = dst[:len(src)], origin[:len(src)]
	n := roundDownToBlock(len(src))
	sum := recenterGo(dst[n:], src[n:], origin[n:], preScale, postScale)
	if n == 0 {
		return sum
	}
	switch src := any(src[:n]).(type) {
	case []uint8:
		sum += r.kernels.recenterBytes(dst, src, origin, preScale, postScale)
	case []float32:
		sum += r.kernels.recenterFloat32(dst, src, origin, preScale, postScale)
	case []float64:
		sum += r.kernels.recenterFloat64(dst, src, origin, preScale, postScale)
	}
	return sum
}

func recenterGo[T Element](dst []float32, src []T, origin []float64, preScale, postScale float64) (sum float64) {
	dst, origin = dst[:len(src)], origin[:len(src)]
	for j, v := range src {
		z := (float64(v)*preScale - origin[j]) * postScale
		dst[j] = float32(z)
		sum += z * z
	}
	return sum
}

// Prefetch issues cache prefetches for the first bytes of row.
func (r Routines) Prefetch[T any](row []T) {
	const maxPrefetchBytes = 2048 // the hardware prefetcher handles the remainder
	memory := bytesOf(row)
	r.kernels.prefetch(memory[:min(len(memory), maxPrefetchBytes)])
}

// SquaredDistance returns the squared Euclidean distance between a and b.
func (r Routines) SquaredDistance(a, b []uint8) (sum int64) {
	const maxChunkLength = 1 << 16 // the sum of this many squared byte differences fits in a uint32
	b = b[:len(a)]
	for len(a) >= blockLength {
		n := min(roundDownToBlock(len(a)), maxChunkLength)
		sum += int64(r.kernels.byteSquaredDistance(a[:n], b))
		a, b = a[n:], b[n:]
	}
	return sum + int64(byteSquaredDistanceGo(a, b))
}

func byteSquaredDistanceGo(a, b []uint8) (sum uint32) {
	b = b[:len(a)]
	for j, v := range a {
		difference := int32(v) - int32(b[j])
		sum += uint32(difference * difference)
	}
	return sum
}

// Lanes is the number of rows in a panel: value j of row i is at panel[j*Lanes+i]. With one row per
// SIMD lane, each sum is accumulated in column order and is bit-identical to a scalar loop.
const Lanes = 16

// ManhattanDistances sets sums[:Lanes] to the Manhattan distances from first to the rows of panel,
// and sums[Lanes:] to those from second. first must not be empty.
func (r Routines) ManhattanDistances(sums *[2 * Lanes]float64, first, second, panel []float64) {
	_ = first[0]
	r.kernels.manhattanFloat64(sums, first, second[:len(first)], panel[:len(first)*Lanes])
}

// ManhattanByteDistances is ManhattanDistances for rows of bytes packed eight per uint64.
func (r Routines) ManhattanByteDistances(sums *[2 * Lanes]uint64, first, second, panel []uint64) {
	_ = first[0]
	r.kernels.manhattanBytes(sums, first, second[:len(first)], panel[:len(first)*Lanes])
}

func manhattanFloat64Go(sums *[2 * Lanes]float64, first, second, panel []float64) {
	clear(sums[:])
	for j, x := range first {
		y := second[j]
		for i, v := range (*[Lanes]float64)(panel[j*Lanes:]) {
			sums[i] += math.Abs(x - v)
			sums[Lanes+i] += math.Abs(y - v)
		}
	}
}

func manhattanBytesGo(sums *[2 * Lanes]uint64, first, second, panel []uint64) {
	clear(sums[:])
	for j, x := range first {
		y := second[j]
		for i, v := range (*[Lanes]uint64)(panel[j*Lanes:]) {
			sums[i] += sumAbsByteDifferences(x, v)
			sums[Lanes+i] += sumAbsByteDifferences(y, v)
		}
	}
}

// sumAbsByteDifferences returns the sum of the absolute differences between the eight bytes of a
// and b. It processes four bytes at a time in 16-bit fields.
func sumAbsByteDifferences(a, b uint64) uint64 {
	const ones = 0x0001_0001_0001_0001
	absDifferences := func(a, b uint64) uint64 {
		differences := (a&(0xff*ones) | 0x100*ones) - b&(0xff*ones)
		negative := ^differences >> 8 & ones
		return (differences&(0xff*ones) ^ negative*0xff) + negative
	}
	return (absDifferences(a, b) + absDifferences(a>>8, b>>8)) * ones >> 48
}

// ComputeDTWRow computes a range of one row of the DTW cost matrix for each series in panel, and
// sets rowMinima to the minimum per lane. step holds the query's values at that row's time step.
// panel starts at the column of the first cell, and previousRow one column earlier. row must not be
// empty. The cell before row[0] is treated as +Inf.
func (r Routines) ComputeDTWRow(row, previousRow, panel, step []float64, rowMinima *[Lanes]float64) {
	_, _ = row[Lanes-1], step[0]
	for i := range rowMinima {
		rowMinima[i] = math.Inf(1)
	}
	r.kernels.computeDTWRow(row, previousRow[:len(row)+Lanes], panel[:len(row)*len(step)], step, rowMinima)
}

// computeDTWRowGo compares costs by their bit patterns, which is faster and is equivalent for
// non-negative values.
func computeDTWRowGo(row, previousRow, panel, step []float64, rowMinima *[Lanes]float64) {
	left := *rowMinima
	minimaBits, previousBits := viewAs[uint64](rowMinima[:]), viewAs[uint64](previousRow)
	for offset := 0; offset < len(row); offset += Lanes {
		var costs [Lanes]float64
		for _, x := range step {
			for i, v := range (*[Lanes]float64)(panel) {
				costs[i] += float64((x - v) * (x - v)) // the conversion prevents fused multiply-add
			}
			panel = panel[Lanes:]
		}
		predecessors := (*[2 * Lanes]uint64)(previousBits[offset:])
		for i, cost := range costs {
			left[i] = cost + math.Float64frombits(min(predecessors[i], predecessors[Lanes+i], math.Float64bits(left[i])))
			minimaBits[i] = min(minimaBits[i], math.Float64bits(left[i]))
		}
		copy(row[offset:], left[:])
	}
}

package kernel

import "context"

// kernelSet holds the micro-kernels of one Level. Each is documented on its portable implementation
// in goKernels.
type kernelSet struct {
	float32                 tiler[float32]
	float64                 tiler[float64]
	int16Params, int8Params quantizationParams
	// byteTiler multiplies words of four unsigned bytes, subtracting 128 from each byte of a. Its
	// run is nil if the level has no such instruction.
	byteTiler tiler[int32]

	packPanels       func(dst, src []byte, size, rows, srcRowStride, panels, dstPanelStride int)
	computeBounds    func(hits []uint64, bounds []float32, dots []int32, terms []float32, query *[4]float32, threshold float32)
	accumulateBounds func(hits []uint64, bounds []float32, dots []int32, terms []float32, query *[4]float32, threshold float32)
	findBelow        func(hits []uint64, values, thresholds []float32, masksPerThreshold int) uint64
	prefetch         func(memory []byte)
	manhattanBytes   func(sums *[2 * Lanes]uint64, first, second, panel []uint64)
	manhattanFloat64 func(sums *[2 * Lanes]float64, first, second, panel []float64)
	computeDTWRow    func(row, previousRow, panel, step []float64, rowMinima *[Lanes]float64)

	// These functions require a length that is a positive multiple of blockLength.
	interleave          func(dst []int32, low, high []uint8)
	recenterBytes       recenterFunc[uint8]
	recenterFloat32     recenterFunc[float32]
	recenterFloat64     recenterFunc[float64]
	computeRangeStats   func(values []float32) (maxAbs, lowSum, highSum float32)
	roundToInt16        func(dst []int16, values []float32, factor float32) float32
	byteSquaredDistance func(a, b []uint8) uint32
}

const blockLength = 16

// roundDownToBlock returns the number of values, out of n, that an assembly routine processes. Go
// code processes the remainder.
func roundDownToBlock(n int) int { return n - n%blockLength }

func selectKernels(ctx context.Context) *kernelSet { return LevelOf(ctx).kernelSet() }

// withOverrides returns a copy of k modified by override.
func (k kernelSet) withOverrides(override func(*kernelSet)) kernelSet {
	override(&k)
	return k
}

var goKernels = kernelSet{
	float32:     newGoTiler(computeFloatDots[float32]),
	float64:     newGoTiler(computeFloatDots[float64]),
	int16Params: newInt16Params(newGoTiler(computeInt16Dots), 1.5),
	int8Params:  newInt8Params(newGoTiler(computeInt8Dots), 0.7),

	packPanels:       packPanelsGo,
	computeBounds:    computeBoundsGo,
	accumulateBounds: accumulateBoundsGo,
	findBelow:        findBelowGo,
	prefetch:         func([]byte) {},
	manhattanBytes:   manhattanBytesGo,
	manhattanFloat64: manhattanFloat64Go,
	computeDTWRow:    computeDTWRowGo,

	interleave:          interleaveGo,
	recenterBytes:       recenterGo[uint8],
	recenterFloat32:     recenterGo[float32],
	recenterFloat64:     recenterGo[float64],
	computeRangeStats:   computeRangeStatsGo,
	roundToInt16:        roundToInt16Go,
	byteSquaredDistance: byteSquaredDistanceGo,
}

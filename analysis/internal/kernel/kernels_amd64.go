package kernel

import "golang.org/x/sys/cpu"

func detectCPULevels() []Level {
	features := &cpu.X86
	switch {
	case !features.HasAVX2 || !features.HasFMA:
		return []Level{Go}
	case !features.HasAVX512F || !features.HasAVX512DQ || !features.HasAVX512BW || !features.HasAVX512VL || !features.HasAVX512VNNI:
		return []Level{Go, AVX2}
	default:
		return []Level{Go, AVX2, AVX512}
	}
}

func (l Level) kernelSet() *kernelSet {
	switch l {
	case AVX512:
		return &avx512Kernels
	case AVX2:
		return &avx2Kernels
	default:
		return &goKernels
	}
}

var avx2Kernels = kernelSet{
	float32:     tiler[float32]{width: 16, run: tileFloat32AVX2, runShort: tileShortFloat32AVX2},
	float64:     tiler[float64]{width: 8, run: tileFloat64AVX2},
	int16Params: newInt16Params(tiler[int32]{width: 16, run: tileInt16AVX2}, 28),
	int8Params:  newInt8Params(tiler[int32]{width: 16, run: tileInt8AVX2}, 50).with16BitAccumulators(),

	packPanels:       packPanelsAVX2,
	computeBounds:    computeBoundsAVX2,
	accumulateBounds: accumulateBoundsAVX2,
	findBelow:        findBelowAVX2,
	prefetch:         prefetchAVX2,
	manhattanBytes:   manhattanBytesAVX2,
	manhattanFloat64: manhattanFloat64AVX2,
	computeDTWRow:    computeDTWRowAVX2,

	interleave:          interleaveAVX2,
	recenterBytes:       recenterBytesAVX2,
	recenterFloat32:     recenterFloat32AVX2,
	recenterFloat64:     recenterFloat64AVX2,
	computeRangeStats:   computeRangeStatsAVX2,
	roundToInt16:        roundToInt16AVX2,
	byteSquaredDistance: byteSquaredDistanceAVX2,
}

var avx512Kernels = avx2Kernels.withOverrides(func(k *kernelSet) {
	k.float32 = tiler[float32]{width: 64, run: tileFloat32AVX512}
	k.float64 = tiler[float64]{width: 32, run: tileFloat64AVX512}
	k.int16Params = newInt16Params(tiler[int32]{width: 64, run: tileInt16AVX512}, 56)
	k.int8Params = newInt8Params(tiler[int32]{width: 64, run: tileInt8AVX512}, 112)
	k.byteTiler = tiler[int32]{width: 64, run: tileBytesAVX512}
	k.computeBounds = computeBoundsAVX512
	k.accumulateBounds = accumulateBoundsAVX512
	k.findBelow = findBelowAVX512
})

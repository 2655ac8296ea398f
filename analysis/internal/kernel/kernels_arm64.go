package kernel

import "golang.org/x/sys/cpu"

func detectCPULevels() []Level { return []Level{Go, NEON} }

func (l Level) kernelSet() *kernelSet {
	if l == NEON {
		return &neonKernels
	}
	return &goKernels
}

var neonKernels = goKernels.withOverrides(func(k *kernelSet) {
	k.float32 = tiler[float32]{width: 16, run: tileFloat32NEON}
	k.float64 = tiler[float64]{width: 8, run: tileFloat64NEON}
	k.int16Params = newInt16Params(tiler[int32]{width: 8, run: tileInt16NEON}, 10)
	if cpu.ARM64.HasASIMDDP {
		k.int8Params = newInt8Params(tiler[int32]{width: 16, run: tileInt8NEON}, 40)
		k.int8Params.bias = 0 // SDOT treats both operands as signed
	}
	k.computeBounds = computeBoundsNEON
	k.accumulateBounds = accumulateBoundsNEON
	k.manhattanBytes = manhattanBytesNEON
	k.manhattanFloat64 = manhattanFloat64NEON
	k.computeDTWRow = computeDTWRowNEON
	k.byteSquaredDistance = byteSquaredDistanceNEON
})

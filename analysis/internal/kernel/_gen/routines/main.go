// Routines generates the amd64 routines for packing, quantization, lower bounds and elementwise
// distances. Each is documented on its portable implementation in package kernel, whose name ends
// in Go instead of the instruction set.
package main

//go:generate go run . -out ../../routines_amd64.s -stubs ../../routines_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

var avx2 = x86.AVX2

func main() {
	emitPackPanels()
	emitInterleave()

	for _, storageType := range x86.StorageTypes() {
		emitRecenter(storageType)
	}
	emitRangeStats()
	emitRoundToInt16()
	emitComputeBounds(x86.AVX2, "computeBounds", false)
	emitComputeBounds(x86.AVX2, "accumulateBounds", true)
	emitComputeBounds(x86.AVX512, "computeBounds", false)
	emitComputeBounds(x86.AVX512, "accumulateBounds", true)

	emitPrefetch()
	emitByteSquaredDistance()
	emitManhattan("Bytes", "uint64", func(query Op, rows Mem, sum, difference Op) {
		VPSADBW(rows, query, difference)
		VPADDQ(difference, sum, sum)
	}, nil)
	var mask Op
	emitManhattan("Float64", "float64", func(query Op, rows Mem, sum, difference Op) {
		VSUBPD(rows, query, difference)
		VANDPD(mask, difference, difference)
		VADDPD(difference, sum, sum)
	}, func() { mask = newAbsMask(VPSRLQ) })
	emitComputeDTWRow()
	emitFindBelow(x86.AVX2)
	emitFindBelow(x86.AVX512)
	Generate()
}

// newAbsMask returns a mask that clears the sign bit of each lane. shift is the logical right shift
// for the lane size.
func newAbsMask(shift func(...Op)) Op {
	mask := YMM()
	VPCMPEQD(mask, mask, mask)
	shift(U8(1), mask, mask)
	return mask
}

// reduceHalves combines the two 128-bit halves of v, lane by lane.
func reduceHalves(v reg.VecVirtual, combine func(...Op)) reg.VecVirtual {
	half := XMM()
	VEXTRACTF128(U8(1), v, half)
	combine(v.AsX(), half, half)
	return half
}

// reduceLanes combines all lanes of v, of size bytes each, into lane 0 of the result.
func reduceLanes(v reg.VecVirtual, size int, combine func(...Op)) reg.VecVirtual {
	reduced, shifted := reduceHalves(v, combine), XMM()
	for shift := 8; shift >= size; shift /= 2 {
		VPSRLDQ(U8(shift), reduced, shifted)
		combine(shifted, reduced, reduced)
	}
	return reduced
}

// reduceVectors combines all lanes of all vectors into lane 0 of the result.
func reduceVectors(vectors []reg.VecVirtual, size int, combine func(...Op)) reg.VecVirtual {
	for _, v := range vectors[1:] {
		combine(v, vectors[0], vectors[0])
	}
	return reduceLanes(vectors[0], size, combine)
}

// emitReturn stores values as the return values and ends the function.
func emitReturn(values ...reg.Register) {
	VZEROUPPER()
	for i, v := range values {
		Store(v, ReturnIndex(i))
	}
	RET()
}

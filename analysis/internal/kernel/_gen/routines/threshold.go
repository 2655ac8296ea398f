package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

func emitFindBelow(isa x86.ISA) {
	const maskRows, float32Size = 64, 4
	x86.BeginFunction("findBelow"+isa.Name, "func(hits []uint64, values, thresholds []float32, masksPerThreshold int) uint64")
	hits, values, thresholds := x86.LoadSliceBase("hits"), x86.LoadSliceBase("values"), x86.LoadSliceBase("thresholds")
	union := GP64()
	XORQ(union, union)
	x86.EmitLoop("threshold", x86.LoadSliceLength("thresholds"), 1, func() {
		threshold := isa.Broadcast(thresholds, float32Size)
		x86.EmitLoop("mask", x86.LoadParam("masksPerThreshold"), 1, func() {
			mask := emitBelowMask(isa, values, threshold)
			for lane := isa.VectorBytes / float32Size; lane < maskRows; lane += isa.VectorBytes / float32Size {
				part := emitBelowMask(isa, values.Offset(float32Size*lane), threshold)
				SHLQ(U8(lane), part)
				ORQ(part, mask)
			}
			MOVQ(mask, hits)
			ORQ(mask, union)
			x86.AdvancePointer(hits, maskRows/8)
			x86.AdvancePointer(values, maskRows*float32Size)
		})
		x86.AdvancePointer(thresholds, float32Size)
	})
	emitReturn(union)
}

// emitBelowMask returns a register with a bit for each lane of the vector at values that is below threshold.
func emitBelowMask(isa x86.ISA, values Mem, threshold reg.VecVirtual) reg.GPVirtual {
	const greaterThan = 0x1e // VCMPPS predicate, false for NaN
	mask := GP64()
	if isa == x86.AVX512 {
		lanes := K()
		VCMPPS(U8(greaterThan), values, threshold, lanes)
		KMOVW(lanes, mask.As32())
	} else {
		lanes := isa.NewVector()
		VCMPPS(U8(greaterThan), values, threshold, lanes)
		VMOVMSKPS(lanes, mask.As32())
	}
	return mask
}

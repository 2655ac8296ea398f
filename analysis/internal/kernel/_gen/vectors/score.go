package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"elbow/analysis/internal/kernel/_gen/x86"
)

// emitFindScore emits a routine that requires a length that is a multiple of unroll × lanes.
func emitFindScore() {
	const unroll = 4
	const notLessThan = 5 // VCMPPD predicate, which is true for NaN
	x86.BeginFunction("findScoreAVX2", "func(values, weights []float64, constants *[4]float64) int")
	values, weights := x86.LoadSliceBase("values"), x86.LoadSliceBase("weights")
	constants := Mem{Base: x86.LoadParam("constants")}
	loadConstant := func(i int) Op { return isa.Broadcast(constants.Offset(i*elementSize), elementSize) }
	productFactor, valueFactor, weightFactor, minScore := loadConstant(0), loadConstant(1), loadConstant(2), loadConstant(3)
	c := newCursor(x86.LoadSliceLength("values"))
	hits := GP64()
	c.emitLoop("blocks", unroll*lanes, func() {
		XORL(hits.As32(), hits.As32())
		for k := range unroll {
			factor, score, mask := loadVector(c.address(weights, k)), YMM(), GP32()
			VMULPD(weightFactor, factor, score)
			VFMADD213PD(valueFactor, productFactor, factor)
			VFMADD231PD(c.address(values, k), factor, score)
			VCMPPD(U8(notLessThan), minScore, score, score)
			VMOVMSKPD(score, mask)
			SHLL(U8(uint8(k*lanes)), mask)
			ORL(mask, hits.As32())
		}
		JNE(LabelRef("found"))
	})
	JMP(LabelRef("done"))
	Label("found")
	BSFQ(hits, hits)
	ADDQ(hits, c.index)
	Label("done")
	VZEROUPPER()
	Store(c.index, ReturnIndex(0))
	RET()
}

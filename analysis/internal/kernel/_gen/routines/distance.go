package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"elbow/analysis/internal/kernel/_gen/x86"
)

func emitPrefetch() {
	x86.BeginFunction("prefetchAVX2", "func(memory []byte)")
	memory := x86.LoadSliceBase("memory")
	// length counts from the start of the first cache line, so that the loop reaches the last one.
	length := GP64()
	MOVQ(memory.Base, length)
	ANDQ(U8(63), length)
	ADDQ(x86.LoadSliceLength("memory"), length)
	x86.EmitLoop("loop", length, 64, func() {
		PREFETCHT0(memory)
		x86.AdvancePointer(memory, 64)
	})
	RET()
}

// emitByteSquaredDistance interleaves the bytes of a and b, so that multiplying each pair by 1 and
// -1 gives their difference in 16 bits.
func emitByteSquaredDistance() {
	x86.BeginFunction("byteSquaredDistanceAVX2", "func(a, b []uint8) uint32")
	a, b, length := x86.LoadSliceBase("a"), x86.LoadSliceBase("b"), x86.LoadSliceLength("a")
	signPair, signs, sum := GP32(), YMM(), avx2.NewZeroVector()
	MOVL(U32(0xff01), signPair)
	VMOVD(signPair, signs.AsX())
	VPBROADCASTW(signs.AsX(), signs)
	x, y := YMM(), YMM()
	emitStep := func(bytes int) {
		for _, interleave := range []func(...Op){VPUNPCKLBW, VPUNPCKHBW} {
			differences := YMM()
			interleave(y, x, differences)
			VPMADDUBSW(signs, differences, differences)
			VPMADDWD(differences, differences, differences)
			VPADDD(differences, sum, sum)
		}
		x86.AdvancePointer(a, bytes)
		x86.AdvancePointer(b, bytes)
	}
	TESTQ(U32(blockLength), length)
	JE(LabelRef("loop"))
	VMOVDQU(a, x.AsX())
	VMOVDQU(b, y.AsX())
	emitStep(blockLength)
	SUBQ(U8(blockLength), length)
	JE(LabelRef("done"))
	x86.EmitLoop("loop", length, 2*blockLength, func() {
		VMOVDQU(a, x)
		VMOVDQU(b, y)
		emitStep(2 * blockLength)
	})
	Label("done")
	total := GP32()
	VMOVD(reduceLanes(sum, 4, VPADDD), total)
	emitReturn(total)
}

// lanes is the number of rows in a panel. Each lane is 8 bytes wide.
const lanes = 16

func emitManhattan(name, goType string, emitAbsDifference func(query Op, rows Mem, sum, scratch Op), emitPrologue func()) {
	x86.BeginFunction("manhattan"+name+"AVX2", fmt.Sprintf("func(sums *[%d]%s, first, second, panel []%[2]s)", 2*lanes, goType))
	queries, panel := []Mem{x86.LoadSliceBase("first"), x86.LoadSliceBase("second")}, x86.LoadSliceBase("panel")
	if emitPrologue != nil {
		emitPrologue()
	}
	sums := avx2.NewZeroVectors(2 * lanes / 4)
	x86.EmitLoop("loop", x86.LoadSliceLength("first"), 1, func() {
		for q, query := range queries {
			value := avx2.Broadcast(query, 8)
			for i := range lanes / 4 {
				emitAbsDifference(value, panel.Offset(32*i), sums[q*lanes/4+i], YMM())
			}
			x86.AdvancePointer(query, 8)
		}
		x86.AdvancePointer(panel, 8*lanes)
	})
	out := Mem{Base: x86.LoadParam("sums")}
	for i, sum := range sums {
		VMOVUPS(sum, out.Offset(32*i))
	}
	x86.EndFunction()
}

func emitComputeDTWRow() {
	x86.BeginFunction("computeDTWRowAVX2", fmt.Sprintf("func(row, previousRow, panel, step []float64, rowMinima *[%d]float64)", lanes))
	row, previousRow, panel := x86.LoadSliceBase("row"), x86.LoadSliceBase("previousRow"), x86.LoadSliceBase("panel")
	out := Mem{Base: x86.LoadParam("rowMinima")}
	var left, rowMinima [lanes / 4]Op
	for i := range left {
		left[i], rowMinima[i] = YMM(), YMM()
		VMOVUPD(out.Offset(32*i), left[i])
		VMOVUPD(left[i], rowMinima[i])
	}
	x86.EmitLoop("column", x86.LoadSliceLength("row"), lanes, func() {
		costs, step := avx2.NewZeroVectors(len(left)), x86.LoadSliceBase("step")
		x86.EmitLoop("channel", x86.LoadSliceLength("step"), 1, func() {
			value := avx2.Broadcast(step, 8)
			for i, cost := range costs {
				difference := YMM()
				VSUBPD(panel.Offset(32*i), value, difference)
				VMULPD(difference, difference, difference)
				VADDPD(difference, cost, cost)
			}
			x86.AdvancePointer(step, 8)
			x86.AdvancePointer(panel, 8*lanes)
		})
		for i, cost := range costs {
			minPredecessor := YMM()
			VMOVUPD(previousRow.Offset(32*i), minPredecessor)
			VMINPD(previousRow.Offset(8*lanes+32*i), minPredecessor, minPredecessor)
			VMINPD(left[i], minPredecessor, minPredecessor)
			VADDPD(cost, minPredecessor, left[i])
			VMINPD(left[i], rowMinima[i], rowMinima[i])
			VMOVUPD(left[i], row.Offset(32*i))
		}
		x86.AdvancePointer(row, 8*lanes)
		x86.AdvancePointer(previousRow, 8*lanes)
	})
	for i, v := range rowMinima {
		VMOVUPD(v, out.Offset(32*i))
	}
	x86.EndFunction()
}

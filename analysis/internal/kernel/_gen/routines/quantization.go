package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"elbow/analysis/internal/kernel/_gen/x86"
)

// blockLength is the number of values per loop iteration. Go code processes the remainder.
const blockLength = 16

func emitRecenter(storageType x86.StorageType) {
	x86.BeginFunction("recenter"+storageType.Name+"AVX2", fmt.Sprintf("func(dst []float32, src []%s, origin []float64, preScale, postScale float64) float64", storageType.GoType))
	dst, src, origin := x86.LoadSliceBase("dst"), x86.LoadSliceBase("src"), x86.LoadSliceBase("origin")
	preScale, postScale := avx2.Broadcast(x86.ParamAddress("preScale"), 8), avx2.Broadcast(x86.ParamAddress("postScale"), 8)
	sums := avx2.NewZeroVectors(blockLength / 4)
	x86.EmitLoop("loop", x86.LoadSliceLength("src"), blockLength, func() {
		for i, sum := range sums {
			v := YMM()
			storageType.LoadAsFloat64(src.Offset(4*i*storageType.Size), v)
			VFMSUB213PD(origin.Offset(32*i), preScale, v)
			VMULPD(postScale, v, v)
			VFMADD231PD(v, v, sum)
			VCVTPD2PSY(v, v.AsX())
			VMOVUPS(v.AsX(), dst.Offset(16*i))
		}
		x86.AdvancePointer(src, blockLength*storageType.Size)
		x86.AdvancePointer(origin, blockLength*8)
		x86.AdvancePointer(dst, blockLength*4)
	})
	emitReturn(reduceVectors(sums, 8, VADDPD))
}

func emitRangeStats() {
	x86.BeginFunction("computeRangeStatsAVX2", "func(values []float32) (maxAbs, lowSum, highSum float32)")
	values, mask := x86.LoadSliceBase("values"), newAbsMask(VPSRLD)
	maxima, sums := avx2.NewZeroVectors(blockLength/8), avx2.NewZeroVectors(blockLength/8)
	x86.EmitLoop("loop", x86.LoadSliceLength("values"), blockLength, func() {
		for i := range sums {
			v := YMM()
			VANDPS(values.Offset(32*i), mask, v)
			VMAXPS(v, maxima[i], maxima[i])
			VFMADD231PS(v, v, sums[i])
		}
		x86.AdvancePointer(values, blockLength*4)
	})
	VADDPS(sums[1], sums[0], sums[0])
	lowSum, highSum := reduceHalves(sums[0], VADDPS), XMM()
	VHADDPS(lowSum, lowSum, lowSum)
	VMOVSHDUP(lowSum, highSum)
	emitReturn(reduceVectors(maxima, 4, VMAXPS), lowSum, highSum)
}

func emitRoundToInt16() {
	x86.BeginFunction("roundToInt16AVX2", "func(dst []int16, values []float32, factor float32) float32")
	dst, values := x86.LoadSliceBase("dst"), x86.LoadSliceBase("values")
	factor := avx2.Broadcast(x86.ParamAddress("factor"), 4)
	sums := avx2.NewZeroVectors(blockLength / 8)
	x86.EmitLoop("loop", x86.LoadSliceLength("values"), blockLength, func() {
		rounded := []Op{YMM(), YMM()}
		for i, sum := range sums {
			v, roundingError := YMM(), YMM()
			VMULPS(values.Offset(32*i), factor, v)
			VCVTPS2DQ(v, rounded[i])
			VCVTDQ2PS(rounded[i], roundingError)
			VSUBPS(v, roundingError, roundingError)
			VFMADD231PS(roundingError, roundingError, sum)
		}
		VPACKSSDW(rounded[1], rounded[0], rounded[0])
		VPERMQ(U8(0b11_01_10_00), rounded[0], rounded[0])
		VMOVDQU(rounded[0], dst)
		x86.AdvancePointer(values, blockLength*4)
		x86.AdvancePointer(dst, blockLength*2)
	})
	emitReturn(reduceVectors(sums, 4, VADDPS))
}

// emitPackedMask returns one bit for each lane of four comparison results. The pack instructions
// work within 128-bit halves, which the permutation packedOrder undoes.
func emitPackedMask(comparisons []Op, packedOrder Op) Op {
	packed, mask := comparisons[0], GP32()
	VPACKSSDW(comparisons[1], packed, packed)
	VPACKSSDW(comparisons[3], comparisons[2], comparisons[2])
	VPACKSSWB(comparisons[2], packed, packed)
	VPERMD(packed, packedOrder, packed)
	VPMOVMSKB(packed, mask)
	return mask
}

func emitComputeBounds(isa x86.ISA, name string, accumulates bool) {
	const maskRows = 64
	const lessOrEqual = 2 // VCMPPS predicate
	x86.BeginFunction(name+isa.Name, "func(hits []uint64, bounds []float32, dots []int32, terms []float32, query *[4]float32, threshold float32)")
	hits, bounds := x86.LoadSliceBase("hits"), x86.LoadSliceBase("bounds")
	dots, terms := x86.LoadSliceBase("dots"), x86.LoadSliceBase("terms")
	queryTerms := Mem{Base: x86.LoadParam("query")}
	threshold := isa.Broadcast(x86.ParamAddress("threshold"), 4)
	var query [4]Op
	for i := range query {
		query[i] = isa.Broadcast(queryTerms.Offset(4*i), 4)
	}
	packedOrder := YMM()
	if isa == x86.AVX2 {
		indices := GP64()
		MOVQ(U64(0x07_03_06_02_05_01_04_00), indices)
		VMOVQ(indices, packedOrder.AsX())
		VPMOVZXBD(packedOrder.AsX(), packedOrder)
	}
	x86.EmitLoop("loop", x86.LoadSliceLength("hits"), 1, func() {
		var comparisons []Op
		for offset := 0; offset < 4*maskRows; offset += isa.VectorBytes {
			termAddress := func(i int) Mem { return terms.Offset(4*maskRows*i + offset) }
			dot, bound := isa.NewVector(), isa.NewVector()
			VCVTDQ2PS(dots.Offset(offset), dot)
			VMULPS(termAddress(1), dot, dot)
			VADDPS(termAddress(0), query[0], bound)
			if accumulates {
				VADDPS(bounds.Offset(offset), bound, bound)
			}
			VFNMADD231PS(termAddress(2), query[2], bound)
			VFNMADD231PS(termAddress(3), query[3], bound)
			VFNMADD231PS(dot, query[1], bound)
			VMOVUPS(bound, bounds.Offset(offset))
			if isa == x86.AVX512 {
				mask := K()
				VCMPPS(U8(lessOrEqual), threshold, bound, mask)
				KMOVW(mask, hits.Offset(offset/32))
			} else {
				VCMPPS(U8(lessOrEqual), threshold, bound, bound)
				comparisons = append(comparisons, bound)
			}
			if len(comparisons) == 4 {
				MOVL(emitPackedMask(comparisons, packedOrder), hits.Offset(offset/32-3))
				comparisons = nil
			}
		}
		x86.AdvancePointer(hits, 8)
		x86.AdvancePointer(bounds, 4*maskRows)
		x86.AdvancePointer(dots, 4*maskRows)
		x86.AdvancePointer(terms, 4*4*maskRows)
	})
	x86.EndFunction()
}

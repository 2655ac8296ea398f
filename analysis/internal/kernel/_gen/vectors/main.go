// Vectors generates the AVX2 float64 vector routines. The methods of kernel.Vectors document each
// routine and check the bounds of its arguments.
package main

//go:generate go run . -out ../../vectors_amd64.s -stubs ../../vectors_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

const (
	lanes       = 4 // float64 values per vector register
	elementSize = 8
)

var isa = x86.AVX2

func main() {
	emitDot()
	emitAxpy()
	emitAccumulateStats()
	for _, storageType := range x86.StorageTypes() {
		emitCenter(storageType)
		emitDistanceBatch("squaredDistances", storageType, emitSquaredDifference)
		emitDistanceBatch("dotsAndSquaredNorms", storageType, emitProduct, emitSquare)
	}
	emitUpdateSymmetricRows()
	emitUpdateDots()
	emitUpdateSum()
	emitMultiplySparseRows()
	emitFindScore()
	emitAccumulateByteStats()
	Generate()
}

// cursor holds the loop index and the end index for slices of equal length.
type cursor struct{ index, end reg.Register }

func newCursor(end reg.Register) cursor {
	index := GP64()
	XORQ(index, index)
	return cursor{index, end}
}

// address returns the operand for the vector that is vectorOffset vectors after c.index in slice.
func (c cursor) address(slice Mem, vectorOffset int) Mem {
	return slice.Idx(c.index, elementSize).Offset(vectorOffset * lanes * elementSize)
}

// emitLoop emits a loop that runs body and advances c.index by step while at least step elements
// remain.
func (c cursor) emitLoop(label string, step int, body func()) {
	last := GP64()
	LEAQ(Mem{Base: c.end, Disp: -step}, last)
	JMP(LabelRef(label + "_test"))
	Label(label)
	body()
	ADDQ(U32(step), c.index)
	Label(label + "_test")
	CMPQ(c.index, last)
	JLE(LabelRef(label))
}

func loadVector(src Mem) reg.VecVirtual {
	v := YMM()
	VMOVUPD(src, v)
	return v
}

func emitDot() {
	const unroll = 4
	x86.BeginFunction("dotAVX2", "func(x, y []float64) float64")
	x, y := x86.LoadSliceBase("x"), x86.LoadSliceBase("y")
	c := newCursor(x86.LoadSliceLength("x"))
	sums := isa.NewZeroVectors(unroll)
	emitMultiplyAdd := func(k int) { VFMADD231PD(c.address(y, k), loadVector(c.address(x, k)), sums[k]) }
	c.emitLoop("unrolled", unroll*lanes, func() {
		for k := range unroll {
			emitMultiplyAdd(k)
		}
	})
	c.emitLoop("vectors", lanes, func() { emitMultiplyAdd(0) })
	VADDPD(sums[1], sums[0], sums[0])
	VADDPD(sums[3], sums[2], sums[2])
	VADDPD(sums[2], sums[0], sums[0])
	sum, element := XMM(), XMM()
	VEXTRACTF128(U8(1), sums[0], sum)
	VADDPD(sums[0].AsX(), sum, sum)
	VHADDPD(sum, sum, sum)
	c.emitLoop("tail", 1, func() {
		VMOVSD(c.address(x, 0), element)
		VFMADD231SD(c.address(y, 0), element, sum)
	})
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	RET()
}

func emitAxpy() {
	const unroll = 4
	x86.BeginFunction("axpyAVX2", "func(y []float64, alpha float64, x []float64)")
	x, y := x86.LoadSliceBase("x"), x86.LoadSliceBase("y")
	c := newCursor(x86.LoadSliceLength("y"))
	alpha := isa.Broadcast(x86.ParamAddress("alpha"), elementSize)
	emitMultiplyAdd := func(k int) {
		v := loadVector(c.address(y, k))
		VFMADD231PD(c.address(x, k), alpha, v)
		VMOVUPD(v, c.address(y, k))
	}
	c.emitLoop("unrolled", unroll*lanes, func() {
		for k := range unroll {
			emitMultiplyAdd(k)
		}
	})
	c.emitLoop("vectors", lanes, func() { emitMultiplyAdd(0) })
	c.emitLoop("tail", 1, func() {
		v := XMM()
		VMOVSD(c.address(y, 0), v)
		VFMADD231SD(c.address(x, 0), alpha.AsX(), v)
		VMOVSD(v, c.address(y, 0))
	})
	x86.EndFunction()
}

// emitAccumulateStats and emitCenter emit no scalar remainder loop.
func emitAccumulateStats() {
	x86.BeginFunction("accumulateStatsAVX2", "func(x, sum, sumOfSquares, maxAbs []float64)")
	x, sum := x86.LoadSliceBase("x"), x86.LoadSliceBase("sum")
	sumOfSquares, maxAbs := x86.LoadSliceBase("sumOfSquares"), x86.LoadSliceBase("maxAbs")
	c := newCursor(x86.LoadSliceLength("x"))
	absMask := YMM()
	VPCMPEQQ(absMask, absMask, absMask)
	VPSRLQ(U8(1), absMask, absMask)
	c.emitLoop("vectors", lanes, func() {
		v, total := loadVector(c.address(x, 0)), YMM()
		VADDPD(c.address(sum, 0), v, total)
		VMOVUPD(total, c.address(sum, 0))
		VMULPD(v, v, total)
		VADDPD(c.address(sumOfSquares, 0), total, total)
		VMOVUPD(total, c.address(sumOfSquares, 0))
		VANDPD(absMask, v, v)
		VMAXPD(c.address(maxAbs, 0), v, v)
		VMOVUPD(v, c.address(maxAbs, 0))
	})
	x86.EndFunction()
}

// emitAccumulateByteStats requires a length that is a multiple of 8.
func emitAccumulateByteStats() {
	const wordSize, wordLanes = 4, 8
	x86.BeginFunction("accumulateByteStatsAVX2", "func(row []uint8, origin, sum, sumOfSquares, maxAbs []int32)")
	c := newCursor(x86.LoadSliceLength("row"))
	loadWords := func(name string) Mem { return x86.LoadSliceBase(name).Idx(c.index, wordSize) }
	row, origin := x86.LoadSliceBase("row").Idx(c.index, 1), loadWords("origin")
	sum, sumOfSquares, maxAbs := loadWords("sum"), loadWords("sumOfSquares"), loadWords("maxAbs")
	c.emitLoop("vectors", wordLanes, func() {
		v := YMM()
		accumulate := func(combine func(...Op), total Mem) {
			result := YMM()
			combine(total, v, result)
			VMOVDQU(result, total)
		}
		VPMOVZXBD(row, v)
		VPSUBD(origin, v, v)
		accumulate(VPADDD, sum)
		VPABSD(v, v)
		accumulate(VPMAXSD, maxAbs)
		VPMADDWD(v, v, v)
		accumulate(VPADDD, sumOfSquares)
	})
	x86.EndFunction()
}

func emitCenter(storageType x86.StorageType) {
	x86.BeginFunction("center"+storageType.Name+"AVX2", "func(dst []float64, src []"+storageType.GoType+", origin, shift []float64, scale float64)")
	dst, src := x86.LoadSliceBase("dst"), x86.LoadSliceBase("src")
	origin, shift := x86.LoadSliceBase("origin"), x86.LoadSliceBase("shift")
	c := newCursor(x86.LoadSliceLength("dst"))
	scale := isa.Broadcast(x86.ParamAddress("scale"), elementSize)
	c.emitLoop("vectors", lanes, func() {
		v := YMM()
		storageType.LoadAsFloat64(src.Idx(c.index, uint8(storageType.Size)), v)
		VSUBPD(c.address(origin, 0), v, v)
		VSUBPD(c.address(shift, 0), v, v)
		VMULPD(scale, v, v)
		VMOVUPD(v, c.address(dst, 0))
	})
	x86.EndFunction()
}

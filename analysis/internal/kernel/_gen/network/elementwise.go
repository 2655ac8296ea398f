package main

import (
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

// emitElementwise emits a loop over the float32 slices of the given names, whose first one sets the
// length. body gets their current vectors in the same order, and a vector of ones.
func emitElementwise(name string, sliceNames []string, body func(slices []Mem, one Op)) {
	x86.BeginFunction(name, fmt.Sprintf("func(%s []float32)", strings.Join(sliceNames, ", ")))
	const oneBits = 0x3f800000
	one, index := YMM(), GP64()
	MOVL(U32(oneBits), index.As32())
	VMOVD(index.As32(), one.AsX())
	VPBROADCASTD(one.AsX(), one)
	XORQ(index, index)
	var slices []Mem
	for _, sliceName := range sliceNames {
		slices = append(slices, x86.LoadSliceBase(sliceName).Idx(index, 4))
	}
	x86.EmitLoop("loop", x86.LoadSliceLength(sliceNames[0]), lanes, func() {
		body(slices, one)
		ADDQ(U8(lanes), index)
	})
	x86.EndFunction()
}

// emitProduct multiplies first, a register, by factors from left to right, into a new register.
func emitProduct(first Op, factors ...Op) reg.VecVirtual {
	product := YMM()
	for _, factor := range factors {
		VMULPS(factor, first, product)
		first = product
	}
	return product
}

func emitDifference(minuend, subtrahend Op) reg.VecVirtual {
	difference := YMM()
	VSUBPS(subtrahend, minuend, difference)
	return difference
}

func emitArithmetic() {
	emitElementwise("multiplyAVX2", []string{"dst", "a", "b"}, func(slices []Mem, _ Op) {
		VMOVUPS(emitProduct(loadVector(slices[1]), slices[2]), slices[0])
	})
	emitElementwise("addProductsAVX2", []string{"dst", "a", "b", "c", "d"}, func(slices []Mem, _ Op) {
		sum := emitProduct(loadVector(slices[1]), slices[2])
		VADDPS(emitProduct(loadVector(slices[3]), slices[4]), sum, sum)
		VMOVUPS(sum, slices[0])
	})
	emitElementwise("tanhDerivativeAVX2", []string{"values"}, func(slices []Mem, one Op) {
		value := loadVector(slices[0])
		VMOVUPS(emitDifference(one, emitProduct(value, value)), slices[0])
	})
}

func emitMaskedReLU() {
	const greaterThan = 0x1e // VCMPPS predicate
	emitElementwise("maskedReLUAVX2", []string{"values", "mask"}, func(slices []Mem, _ Op) {
		value, mask := loadVector(slices[0]), x86.AVX2.NewZeroVector()
		VCMPPS(U8(greaterThan), mask, value, mask)
		VANDPS(slices[1], mask, mask)
		VMOVUPS(mask, slices[1])
		VMOVUPS(emitProduct(value, mask), slices[0])
	})
}

func emitDropoutMask() {
	x86.BeginFunction("dropoutMaskAVX2", "func(mask []float32, draws []uint16, threshold int32, scale float32)")
	mask, draws := x86.LoadSliceBase("mask"), x86.LoadSliceBase("draws")
	threshold, scale := x86.AVX2.Broadcast(x86.ParamAddress("threshold"), 4), x86.AVX2.Broadcast(x86.ParamAddress("scale"), 4)
	x86.EmitLoop("loop", x86.LoadSliceLength("mask"), lanes, func() {
		v := YMM()
		VPMOVZXWD(draws, v)
		VPCMPGTD(v, threshold, v)
		VPANDN(scale, v, v)
		VMOVUPS(v, mask)
		x86.AdvancePointer(mask, 4*lanes)
		x86.AdvancePointer(draws, 2*lanes)
	})
	x86.EndFunction()
}

func emitLSTMGradients() {
	names := []string{"output", "dCell", "activatedCell", "cellDerivative", "dNextHidden", "dDroppedOutput", "mask"}
	emitElementwise("backpropagateOutputGateAVX2", names, func(slices []Mem, one Op) {
		output, dCell, activatedCell, cellDerivative := slices[0], slices[1], slices[2], slices[3]
		dNextHidden, dDroppedOutput, mask := slices[4], slices[5], slices[6]
		gate, dHidden := loadVector(output), emitProduct(loadVector(dDroppedOutput), mask)
		VADDPS(dNextHidden, dHidden, dHidden)
		dActivatedCell := emitProduct(dHidden, gate)
		sum := emitProduct(dActivatedCell, cellDerivative)
		VADDPS(dCell, sum, sum)
		VMOVUPS(sum, dCell)
		VMOVUPS(emitProduct(dActivatedCell, activatedCell, emitDifference(one, gate)), output)
	})
	names = []string{"dCell", "input", "forget", "candidate", "previousCell", "candidateDerivative"}
	emitElementwise("backpropagateCellStateAVX2", names, func(slices []Mem, one Op) {
		dCell, input, forget, candidate, previousCell, candidateDerivative := slices[0], slices[1], slices[2], slices[3], slices[4], slices[5]
		dCellState, inputGate, forgetGate := loadVector(dCell), loadVector(input), loadVector(forget)
		dCandidate, dPreviousCell := emitProduct(dCellState, inputGate), emitProduct(dCellState, forgetGate)
		VMOVUPS(emitProduct(dCandidate, candidate, emitDifference(one, inputGate)), input)
		VMOVUPS(emitProduct(dPreviousCell, previousCell, emitDifference(one, forgetGate)), forget)
		VMOVUPS(emitProduct(dCandidate, candidateDerivative), candidate)
		VMOVUPS(dPreviousCell, dCell)
	})
}

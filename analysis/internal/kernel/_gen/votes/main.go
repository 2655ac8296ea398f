// Votes generates the amd64 routines that count votes in 32 byte lanes. Each is documented on its
// caller in package kernel, and requires a positive length.
package main

//go:generate go run . -out ../../votes_amd64.s -stubs ../../votes_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"elbow/analysis/internal/kernel/_gen/x86"
)

const (
	laneCountLog2 = 5
	laneCount     = 1 << laneCountLog2
	rowIndexBytes = 4
)

func main() {
	emitCountVotes()
	emitCountMatches()
	Generate()
}

// emitCountVotes compares each neighbor's class with those of the nearer ones. That gives its vote
// count and the rank of its first occurrence, at a cost that is independent of the class count.
func emitCountVotes() {
	x86.BeginFunction("countVotesAVX2", "func(winners, classes, labels [][32]uint8, rows []int32, lowestMask int8)")
	winners, classes := x86.LoadSliceBase("winners"), x86.LoadSliceBase("classes")
	labels, rows := x86.LoadSliceBase("labels"), x86.LoadSliceBase("rows")
	lowestMask, minusOne, maxInt8 := YMM(), YMM(), YMM()
	VPBROADCASTB(x86.ParamAddress("lowestMask"), lowestMask)
	VPCMPEQB(lowestMask, lowestMask, minusOne)
	VPSRLW(U8(9), minusOne, maxInt8)
	VPACKUSWB(maxInt8, maxInt8, maxInt8)
	state := x86.AVX2.NewZeroVectors(4)
	bestClass, bestCount, bestPriority, negatedLength := state[0], state[1], state[2], state[3]
	classesEnd := Mem{Base: GP64()}
	MOVQ(classes.Base, classesEnd.Base)

	x86.EmitLoop("rank", x86.LoadSliceLength("rows"), 1, func() {
		offset, class, priority := GP64(), YMM(), YMM()
		MOVLQSX(rows, offset)
		SHLQ(U8(laneCountLog2), offset)
		VMOVDQU(labels.Idx(offset, 1), class)
		VMOVDQU(class, classesEnd)
		x86.AdvancePointer(classesEnd, laneCount)
		VPADDB(minusOne, negatedLength, negatedLength)

		// priority becomes the negated rank of the first occurrence of class.
		VMOVDQA(negatedLength, priority)
		count, isSeen, isEqual := x86.AVX2.NewZeroVector(), x86.AVX2.NewZeroVector(), YMM()
		nearer := Mem{Base: GP64()}
		MOVQ(classes.Base, nearer.Base)
		Label("nearer")
		VPCMPEQB(nearer, class, isEqual)
		VPSUBB(isEqual, count, count)
		VPOR(isEqual, isSeen, isSeen)
		VPSUBB(isSeen, priority, priority)
		x86.AdvancePointer(nearer, laneCount)
		CMPQ(nearer.Base, classesEnd.Base)
		JB(LabelRef("nearer"))

		// As a signed byte, class ^ 127 decreases with class. A higher priority counts as one more vote.
		lowestPriority, isBetter := YMM(), YMM()
		VPXOR(class, maxInt8, lowestPriority)
		VPBLENDVB(lowestMask, lowestPriority, priority, priority)
		VPCMPGTB(bestPriority, priority, isBetter)
		VPSUBB(isBetter, count, isBetter)
		VPCMPGTB(bestCount, isBetter, isBetter)
		VPBLENDVB(isBetter, class, bestClass, bestClass)
		VPBLENDVB(isBetter, priority, bestPriority, bestPriority)
		VPMAXSB(count, bestCount, bestCount)
		VMOVDQU(bestClass, winners)
		x86.AdvancePointer(winners, laneCount)
		x86.AdvancePointer(rows, rowIndexBytes)
	})
	x86.EndFunction()
}

func emitCountMatches() {
	x86.BeginFunction("countMatchesAVX2", "func(counts, values [][32]uint8, expected *[32]uint8)")
	counts, values := x86.LoadSliceBase("counts"), x86.LoadSliceBase("values")
	expected := YMM()
	VMOVDQU(Mem{Base: x86.LoadParam("expected")}, expected)
	x86.EmitLoop("loop", x86.LoadSliceLength("counts"), 1, func() {
		count, isEqual := YMM(), YMM()
		VPCMPEQB(values, expected, isEqual)
		VMOVDQU(counts, count)
		VPSUBB(isEqual, count, count)
		VMOVDQU(count, counts)
		x86.AdvancePointer(counts, laneCount)
		x86.AdvancePointer(values, laneCount)
	})
	x86.EndFunction()
}

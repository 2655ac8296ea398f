package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"elbow/analysis/internal/kernel/_gen/x86"
)

// emitPackPanels emits one specialized loop for each possible byte size of a panel row.
func emitPackPanels() {
	x86.BeginFunction("packPanelsAVX2", "func(dst, src []byte, size, rows, srcRowStride, panels, dstPanelStride int)")
	dst, src := x86.LoadSliceBase("dst"), x86.LoadSliceBase("src")
	size, srcRowStride := x86.LoadParam("size"), x86.LoadParam("srcRowStride")
	panels, prefetchOffset := x86.LoadParam("panels"), x86.LoadParam("rows")
	IMULQ(srcRowStride, prefetchOffset)
	for _, bytes := range []int{24, 48, 64, 256} {
		formatLabel := func(label string) string { return fmt.Sprint(label, bytes) }
		CMPQ(size, U32(bytes))
		JNE(LabelRef(formatLabel("skipSize")))
		x86.EmitLoop(formatLabel("panel"), panels, 1, func() {
			dstRowPointer, srcRowPointer := Mem{Base: GP64()}, Mem{Base: GP64()}
			MOVQ(dst.Base, dstRowPointer.Base)
			MOVQ(src.Base, srcRowPointer.Base)
			x86.EmitLoop(formatLabel("row"), x86.LoadParam("rows"), 1, func() {
				for lineOffset := 0; lineOffset < bytes; lineOffset += 64 {
					PREFETCHT0(srcRowPointer.Idx(prefetchOffset, 1).Offset(lineOffset))
				}
				emitCopy(dstRowPointer, srcRowPointer, bytes)
				x86.AdvancePointer(dstRowPointer, bytes)
				ADDQ(srcRowStride, srcRowPointer.Base)
			})
			x86.AdvancePointer(src, bytes)
			ADDQ(x86.ParamAddress("dstPanelStride"), dst.Base)
		})
		Label(formatLabel("skipSize"))
	}
	x86.EndFunction()
}

// emitCopy copies bytes bytes from src to dst with full-vector moves. The last move may overlap the
// previous one.
func emitCopy(dst, src Mem, bytes int) {
	v := YMM()
	if bytes < 32 {
		v = XMM()
	}
	size := int(v.Size())
	for offset := 0; offset < bytes; offset += size {
		VMOVUPS(src.Offset(min(offset, bytes-size)), v)
		VMOVUPS(v, dst.Offset(min(offset, bytes-size)))
	}
}

func emitInterleave() {
	x86.BeginFunction("interleaveAVX2", "func(dst []int32, low, high []uint8)")
	dst, low, high := x86.LoadSliceBase("dst"), x86.LoadSliceBase("low"), x86.LoadSliceBase("high")
	x86.EmitLoop("loop", x86.LoadSliceLength("dst"), 8, func() {
		a, b := YMM(), YMM()
		VPMOVZXBD(low, a)
		VPMOVZXBD(high, b)
		VPSLLD(U8(16), b, b)
		VPOR(a, b, a)
		VMOVDQU(dst, b)
		VPSLLD(U8(8), b, b)
		VPOR(a, b, a)
		VMOVDQU(a, dst)
		x86.AdvancePointer(low, 8)
		x86.AdvancePointer(high, 8)
		x86.AdvancePointer(dst, 32)
	})
	x86.EndFunction()
}

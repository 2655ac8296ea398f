package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

// emitUpdateSymmetricRows emits a routine that processes rows [firstRow, firstRow+4) of a, up to
// the end of their diagonal block.
func emitUpdateSymmetricRows() {
	x86.BeginFunction("updateSymmetricRowsAVX2", "func(a []float64, stride, firstRow int, v, w, x, y []float64)")
	v, w, x, y := x86.LoadSliceBase("v"), x86.LoadSliceBase("w"), x86.LoadSliceBase("x"), x86.LoadSliceBase("y")
	rows := loadRowPointers()
	c := newCursor(x86.LoadParam("firstRow"))
	// There are too few registers for the elements of v, w and x at the four row indices, so only
	// those of v stay in registers.
	broadcastRowElement := func(slice Mem, r int) reg.VecVirtual {
		return isa.Broadcast(slice.Idx(c.end, elementSize).Offset(r*elementSize), elementSize)
	}
	var rowV [lanes]reg.VecVirtual
	for r := range rowV {
		rowV[r] = broadcastRowElement(v, r)
	}
	sums := isa.NewZeroVectors(lanes)
	emitUpdate := func(consume func(r int, entries reg.VecVirtual)) {
		vj, wj, xj := loadVector(c.address(v, 0)), loadVector(c.address(w, 0)), loadVector(c.address(x, 0))
		for r, row := range rows {
			entries := loadVector(c.address(row, 0))
			VFNMADD231PD(rowV[r], wj, entries)
			VFNMADD231PD(broadcastRowElement(w, r), vj, entries)
			VMOVUPD(entries, c.address(row, 0))
			VFMADD231PD(xj, entries, sums[r])
			consume(r, entries)
		}
	}
	c.emitLoop("columns", lanes, func() {
		yj := loadVector(c.address(y, 0))
		emitUpdate(func(r int, entries reg.VecVirtual) { VFMADD231PD(broadcastRowElement(x, r), entries, yj) })
		VMOVUPD(yj, c.address(y, 0))
	})
	emitUpdate(func(int, reg.VecVirtual) {})

	totals := sumLanes(sums)
	VADDPD(c.address(y, 0), totals, totals)
	VMOVUPD(totals, c.address(y, 0))
	x86.EndFunction()
}

// loadRowPointers returns the addresses of the first four rows of the parameter a.
func loadRowPointers() []Mem {
	rows, stride := []Mem{x86.LoadSliceBase("a")}, x86.LoadParam("stride")
	for r := 1; r < lanes; r++ {
		rows = append(rows, Mem{Base: GP64()})
		LEAQ(rows[r-1].Idx(stride, elementSize), rows[r].Base)
	}
	return rows
}

// sumLanes emits the horizontal sums of four vectors, with the sum of sums[i] in lane i of the
// result.
func sumLanes(sums []reg.VecVirtual) reg.VecVirtual {
	low, high := YMM(), YMM()
	VHADDPD(sums[1], sums[0], sums[0])
	VHADDPD(sums[3], sums[2], sums[2])
	VPERM2F128(U8(0x20), sums[2], sums[0], low)
	VPERM2F128(U8(0x31), sums[2], sums[0], high)
	VADDPD(high, low, low)
	return low
}

// broadcastElements broadcasts each of the first four elements of the slice parameter name to a
// vector.
func broadcastElements(name string) (vectors [lanes]reg.VecVirtual) {
	slice := x86.LoadSliceBase(name)
	for r := range vectors {
		vectors[r] = isa.Broadcast(slice.Offset(r*elementSize), elementSize)
	}
	return vectors
}

// emitRowUpdates subtracts u vᵀ from the columns of rows at c, and passes each row's updated
// entries to consume.
func emitRowUpdates(c cursor, rows []Mem, u [lanes]reg.VecVirtual, v Mem, consume func(r int, entries reg.VecVirtual)) {
	vj := loadVector(c.address(v, 0))
	for r, row := range rows {
		entries := loadVector(c.address(row, 0))
		VFNMADD231PD(u[r], vj, entries)
		VMOVUPD(entries, c.address(row, 0))
		consume(r, entries)
	}
}

func emitUpdateDots() {
	x86.BeginFunction("updateDotsAVX2", "func(a []float64, stride int, u, v, x, y []float64)")
	rows := loadRowPointers()
	u := broadcastElements("u")
	v, x := x86.LoadSliceBase("v"), x86.LoadSliceBase("x")
	c := newCursor(x86.LoadSliceLength("v"))
	sums := isa.NewZeroVectors(lanes)
	c.emitLoop("columns", lanes, func() {
		xj := loadVector(c.address(x, 0))
		emitRowUpdates(c, rows, u, v, func(r int, entries reg.VecVirtual) { VFMADD231PD(xj, entries, sums[r]) })
	})
	VMOVUPD(sumLanes(sums), x86.LoadSliceBase("y"))
	x86.EndFunction()
}

func emitUpdateSum() {
	x86.BeginFunction("updateSumAVX2", "func(a []float64, stride int, u, v, x, y []float64)")
	rows := loadRowPointers()
	u, v := broadcastElements("u"), x86.LoadSliceBase("v")
	x, y := broadcastElements("x"), x86.LoadSliceBase("y")
	c := newCursor(x86.LoadSliceLength("v"))
	c.emitLoop("columns", lanes, func() {
		yj := loadVector(c.address(y, 0))
		emitRowUpdates(c, rows, u, v, func(r int, entries reg.VecVirtual) { VFMADD231PD(x[r], entries, yj) })
		VMOVUPD(yj, c.address(y, 0))
	})
	x86.EndFunction()
}

// emitMultiplySparseRows emits a routine that requires at least one row. Its reads of src are
// random accesses, so it prefetches prefetchDistance entries ahead.
func emitMultiplySparseRows() {
	const vectorsPerRow, rowShift = 2, 6 // a row of src is 2 vectors, or 1<<6 bytes
	const prefetchDistance = 48
	x86.BeginFunction("multiplySparseRowsAVX2", "func(dst, src []float64, rowOffsets []int, columnIndices []int32, values []float64)")
	dst, src, rowOffsets := x86.LoadSliceBase("dst"), x86.LoadSliceBase("src"), x86.LoadSliceBase("rowOffsets")
	columnIndices, values := x86.LoadSliceBase("columnIndices"), x86.LoadSliceBase("values")
	rows, lastEntry := x86.LoadSliceLength("rowOffsets"), x86.LoadSliceLength("columnIndices")
	DECQ(rows)
	DECQ(lastEntry)
	srcRowAddress := func(entry reg.Register) Mem {
		offset := GP64()
		MOVLQSX(columnIndices.Idx(entry, 4), offset)
		SHLQ(U8(rowShift), offset)
		return src.Idx(offset, 1)
	}
	c := cursor{GP64(), GP64()}
	MOVQ(rowOffsets, c.index)
	x86.EmitLoop("rows", rows, 1, func() {
		x86.AdvancePointer(rowOffsets, elementSize)
		MOVQ(rowOffsets, c.end)
		sums := isa.NewZeroVectors(vectorsPerRow)
		c.emitLoop("entries", 1, func() {
			prefetchEntry := GP64()
			LEAQ(Mem{Base: c.index, Disp: prefetchDistance}, prefetchEntry)
			CMPQ(prefetchEntry, lastEntry)
			CMOVQGT(lastEntry, prefetchEntry)
			PREFETCHT0(srcRowAddress(prefetchEntry))
			row, weight := srcRowAddress(c.index), isa.Broadcast(c.address(values, 0), elementSize)
			for k, sum := range sums {
				VFMADD231PD(row.Offset(k*isa.VectorBytes), weight, sum)
			}
		})
		for k, sum := range sums {
			VMOVUPD(sum, dst.Offset(k*isa.VectorBytes))
		}
		x86.AdvancePointer(dst, vectorsPerRow*isa.VectorBytes)
	})
	x86.EndFunction()
}

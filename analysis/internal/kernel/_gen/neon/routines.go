package main

import "fmt"

func (g *generator) emitComputeBounds(name string, accumulates bool) {
	const dots, bounds, terms, maskBits, query, threshold = 0, 4, 8, 20, 24, 28
	g.beginFunction(name, "(hits []uint64, bounds []float32, dots []int32, terms []float32, query *[4]float32, threshold float32)", 108,
		"hits_base+0", "hits_len+8", "bounds_base+24", "dots_base+48", "terms_base+72", "query+96")
	g.emitLine("VLD4R (R5), [V24.S4, V25.S4, V26.S4, V27.S4]")
	g.emitLine("MOVWU threshold+104(FP), R5")
	g.emitLine("VDUP R5, V%d.S4", threshold)
	for i := range 4 { // one mask bit for each of 16 rows
		g.emitLine("VMOVQ $%#x, $%#x, V%d", uint64(2<<32|1)<<(4*i), uint64(8<<32|4)<<(4*i), maskBits+i)
	}
	forEachVector := func(emit func(i int)) {
		for i := range 4 {
			emit(i)
		}
	}
	loadTermAndEmit := func(term int, emit func(i int)) {
		g.emitLine("ADD $%d, R4, R5", 256*term)
		g.loadRegisters("R5", terms, 4)
		forEachVector(emit)
	}
	g.emitLoop("group", "R1", 1, func() {
		g.emitLine("MOVD $4, R6")
		g.emitLoop("block", "R6", 1, func() {
			g.loadRegisters("R3", dots, 4)
			forEachVector(func(i int) { g.emitVectorOp(scvtfS, dots+i, dots+i) })
			loadTermAndEmit(0, func(i int) { g.emitVectorOp(faddS, bounds+i, terms+i, query) })
			loadTermAndEmit(1, func(i int) { g.emitVectorOp(fmulS, dots+i, dots+i, terms+i) })
			loadTermAndEmit(2, func(i int) { g.emitVectorOp(fmlsS, bounds+i, terms+i, query+2) })
			loadTermAndEmit(3, func(i int) { g.emitVectorOp(fmlsS, bounds+i, terms+i, query+3) })
			forEachVector(func(i int) { g.emitVectorOp(fmlsS, bounds+i, dots+i, query+1) })
			if accumulates {
				g.emitLine("MOVD R2, R5")
				g.loadRegisters("R5", terms, 4)
				forEachVector(func(i int) { g.emitVectorOp(faddS, bounds+i, bounds+i, terms+i) })
			}
			g.storeRegisters("R2", bounds, 4)
			g.zeroRegisters(dots, 1)
			forEachVector(func(i int) {
				g.emitVectorOp(fcmgeS, bounds+i, threshold, bounds+i)
				g.emitVectorOp(and, bounds+i, bounds+i, maskBits+i)
				g.emitVectorOp(orr, dots, dots, bounds+i)
			})
			g.emitLine("VADDV V0.S4, V0")
			g.emitLine("VMOV V0.S[0], R5")
			g.emitLine("MOVH.P R5, 2(R0)")
			g.emitLine("ADD $64, R4")
		})
		g.emitLine("ADD $768, R4")
	})
	g.emitLine("RET")
}

func (g *generator) emitByteSquaredDistance() {
	g.beginFunction("byteSquaredDistance", "(a, b []uint8) uint32", 52, "a_base+0", "a_len+8", "b_base+24")
	g.zeroRegisters(0, 2)
	g.emitLoop("loop", "R1", 16, func() {
		g.loadRegisters("R0", 2, 1)
		g.loadRegisters("R2", 3, 1)
		g.emitVectorOp(uabd, 2, 2, 3)
		g.emitVectorOp(umull, 3, 2, 2)
		g.emitVectorOp(umull2, 4, 2, 2)
		g.emitVectorOp(uadalpH, 0, 3)
		g.emitVectorOp(uadalpH, 1, 4)
	})
	g.emitVectorOp(addS, 0, 0, 1)
	g.emitLine("VADDV V0.S4, V0")
	g.emitLine("VMOV V0.S[0], R0")
	g.emitLine("MOVW R0, ret+48(FP)")
	g.emitLine("RET")
}

// panelVectors is the number of vector registers per panel row of 16 lanes of 8 bytes.
const panelVectors = 8

func (g *generator) loadPanelRow(pointer string, first int) {
	g.loadRegisters(pointer, first, 4)
	g.loadRegisters(pointer, first+4, 4)
}

func (g *generator) storePanelRow(pointer string, first int) {
	g.storeRegisters(pointer, first, 4)
	g.storeRegisters(pointer, first+4, 4)
}

// emitManhattan emits a Manhattan distance routine. emitAbsDifference adds abs(query - rows) to sum
// and may overwrite rows.
func (g *generator) emitManhattan(name, goType string, emitAbsDifference func(sum, query, rows int)) {
	const rows, query = 16, 24
	g.beginFunction("manhattan"+name, fmt.Sprintf("(sums *[32]%s, first, second, panel []%[1]s)", goType), 80,
		"sums+0", "first_base+8", "second_base+32", "panel_base+56", "panel_base+56", "first_len+16")
	g.zeroRegisters(0, 2*panelVectors)
	g.emitLoop("loop", "R5", 1, func() {
		for q := range 2 {
			g.emitLine("VLD1R.P 8(R%d), [V%d.D2]", 1+q, query)
			g.loadPanelRow(fmt.Sprint("R", 3+q), rows)
			for i := range panelVectors {
				emitAbsDifference(q*panelVectors+i, query, rows+i)
			}
		}
	})
	g.storePanelRow("R0", 0)
	g.storePanelRow("R0", panelVectors)
	g.emitLine("RET")
}

func (g *generator) emitComputeDTWRow() {
	const left, rowMinima, costs, loaded, value = 0, 8, 16, 24, 28
	g.beginFunction("computeDTWRow", "(row, previousRow, panel, step []float64, rowMinima *[16]float64)", 104,
		"row_base+0", "row_len+8", "previousRow_base+24", "panel_base+48", "step_base+72", "step_len+80", "rowMinima+96")
	for _, first := range []int{left, rowMinima} {
		g.emitLine("MOVD R6, R7")
		g.loadPanelRow("R7", first)
	}
	// forEachPanelVector loads a panel row, four registers at a time, and calls emit for each.
	forEachPanelVector := func(pointer string, emit func(i, v int)) {
		for i := range panelVectors {
			if i%4 == 0 {
				g.loadRegisters(pointer, loaded, 4)
			}
			emit(i, loaded+i%4)
		}
	}
	g.emitLoop("column", "R1", 16, func() {
		g.zeroRegisters(costs, panelVectors)
		g.emitLine("MOVD R4, R7")
		g.emitLine("MOVD R5, R8")
		g.emitLoop("channel", "R8", 1, func() {
			g.emitLine("VLD1R.P 8(R7), [V%d.D2]", value)
			forEachPanelVector("R3", func(i, v int) {
				g.emitVectorOp(fabdD, v, value, v)
				g.emitVectorOp(fmulD, v, v, v)
				g.emitVectorOp(faddD, costs+i, costs+i, v)
			})
		})
		forEachPanelVector("R2", func(i, v int) { g.emitVectorOp(fminD, left+i, left+i, v) })
		g.emitLine("MOVD R2, R7")
		forEachPanelVector("R7", func(i, v int) {
			g.emitVectorOp(fminD, left+i, left+i, v)
			g.emitVectorOp(faddD, left+i, left+i, costs+i)
			g.emitVectorOp(fminD, rowMinima+i, rowMinima+i, left+i)
		})
		g.storePanelRow("R0", left)
	})
	g.storePanelRow("R6", rowMinima)
	g.emitLine("RET")
}

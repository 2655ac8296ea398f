package main

import "fmt"

// Row i of a tile is accumulated in registers V(4i) to V(4i+3).
const (
	tileRows       = 6
	firstBRegister = 24 // first register for b
	firstARegister = 28 // first register for a
)

// tileSpec holds the parts of a micro-kernel that depend on the element type.
type tileSpec struct {
	name, goType string
	size         int
	vectors      int // vector registers per tile row
	// hasBiasWord initializes each row's accumulators from the first word of that row of a.
	hasBiasWord bool
	multiplyAdd func(row, a, j int)
	finalize    func(row int)
	add         opcode
}

func (g *generator) emitTiles() {
	newMultiplyAdd := func(op opcode) func(row, a, j int) {
		return func(row, a, j int) { g.emitVectorOp(op, row+j, a, firstBRegister+j) }
	}
	newScaler := func(multiply opcode) func(int) {
		return func(row int) {
			for v := row; v < row+4; v++ {
				g.emitVectorOp(multiply, v, v, firstARegister)
			}
		}
	}
	g.emitTile(tileSpec{"Float32", "float32", 4, 4, false, newMultiplyAdd(fmlaS), newScaler(fmulS), faddS})
	g.emitTile(tileSpec{"Float64", "float64", 8, 4, false, newMultiplyAdd(fmlaD), newScaler(fmulD), faddD})
	g.emitTile(tileSpec{"Int8", "int32", 4, 4, true, newMultiplyAdd(sdot), func(int) {}, addS})
	// Each 16-bit half of a word has its own accumulator. finalize adds the two.
	g.emitTile(tileSpec{"Int16", "int32", 4, 2, false, func(row, a, j int) {
		g.emitVectorOp(smlal, row+2*j, a, firstBRegister+j)
		g.emitVectorOp(smlal2, row+2*j+1, a, firstBRegister+j)
	}, func(row int) {
		g.emitVectorOp(addpS, row, row, row+1)
		g.emitVectorOp(addpS, row+1, row+2, row+3)
	}, addS})
}

func (g *generator) emitTile(spec tileSpec) {
	signature := fmt.Sprintf("(c, a, b []%s, cRowStride, aRowStride, aColStride, bPanelStride, depth, panels int, alpha %[1]s, accumulate bool)", spec.goType)
	g.beginFunction("tile"+spec.name, signature, 121+spec.size,
		"c_base+0", "a_base+24", "b_base+48", "cRowStride+72", "aRowStride+80", "aColStride+88", "bPanelStride+96", "depth+104", "panels+112")
	shift, lanes := 2, "S4"
	if spec.size == 8 {
		shift, lanes = 3, "D2"
	}
	for stride := 3; stride <= 6; stride++ {
		g.emitLine("LSL $%d, R%d", shift, stride)
	}
	g.emitLine("MOVD $alpha+120(FP), R20")
	g.emitLine("MOVBU accumulate+%d(FP), R21", 120+spec.size)
	g.emitLoop("panel", "R8", 1, func() {
		g.emitLine("MOVD R2, R9")
		g.emitLine("MOVD R1, R10")
		for i := 1; i < tileRows; i++ {
			g.emitLine("ADD R4, R%d, R%d", 9+i, 10+i)
		}
		g.initializeTile(spec)
		g.emitLine("MOVD R7, R19")
		g.emitLoop("step", "R19", 1, func() {
			g.loadRegisters("R9", firstBRegister, spec.vectors)
			for i := range tileRows {
				g.emitLine("VLD1R.P (R%d)(R5), [V%d.%s]", 10+i, firstARegister+i%4, lanes)
				for j := range spec.vectors {
					spec.multiplyAdd(4*i, firstARegister+i%4, j)
				}
			}
		})
		g.emitLine("VLD1R (R20), [V%d.%s]", firstARegister, lanes)
		g.storeTile(spec)
		g.emitLine("ADD $%d, R0", 16*spec.vectors)
		g.emitLine("ADD R6, R2")
	})
	g.emitLine("RET")
}

// initializeTile sets the accumulators to 0, or to the bias words, which it advances the row pointers past.
func (g *generator) initializeTile(spec tileSpec) {
	if !spec.hasBiasWord {
		g.zeroRegisters(0, 4*tileRows)
		return
	}
	for i := range tileRows {
		for j := range spec.vectors {
			g.emitLine("VLD1R (R%d), [V%d.S4]", 10+i, 4*i+j)
		}
		g.emitLine("ADD R5, R%d", 10+i)
	}
}

func (g *generator) storeTile(spec tileSpec) {
	forEachRow := func(emit func(row int)) {
		g.emitLine("MOVD R0, R9")
		for i := range tileRows {
			emit(4 * i)
			g.emitLine("ADD R3, R9")
		}
	}
	for i := range tileRows {
		spec.finalize(4 * i)
	}
	g.emitLine("CBZ R21, store")
	forEachRow(func(row int) {
		g.emitLine("VLD1 (R9), %s", formatRegisterList(firstBRegister, spec.vectors))
		for j := range spec.vectors {
			g.emitVectorOp(spec.add, row+j, row+j, firstBRegister+j)
		}
	})
	g.emitLabel("store")
	forEachRow(func(row int) { g.emitLine("VST1 %s, (R9)", formatRegisterList(row, spec.vectors)) })
}

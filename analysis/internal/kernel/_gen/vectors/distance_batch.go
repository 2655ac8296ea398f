package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

// termEmitter emits the terms of a sum for four columns, given those columns of query and row.
type termEmitter func(query, row reg.VecVirtual) reg.VecVirtual

func emitSquaredDifference(query, row reg.VecVirtual) reg.VecVirtual {
	difference := YMM()
	VSUBPD(query, row, difference)
	VMULPD(difference, difference, difference)
	return difference
}

func emitProduct(query, row reg.VecVirtual) reg.VecVirtual {
	p := YMM()
	VMULPD(query, row, p)
	return p
}

func emitSquare(_, row reg.VecVirtual) reg.VecVirtual { return emitProduct(row, row) }

// emitDistanceBatch emits a routine that accumulates one sum per entry of terms, with one row per
// lane. It emits no scalar remainder loop.
func emitDistanceBatch(name string, storageType x86.StorageType, terms ...termEmitter) {
	x86.BeginFunction(name+storageType.Name+"AVX2", fmt.Sprintf("func(sums *[%d][4]float64, query []float64, rows, nextRows *[4][]%s)", len(terms), storageType.GoType))
	query := x86.LoadSliceBase("query")
	c := newCursor(x86.LoadSliceLength("query"))
	rows, nextRows := loadRowBases("rows"), loadRowBases("nextRows")
	sums := isa.NewZeroVectors(len(terms))
	c.emitLoop("columns", lanes, func() {
		queryValues := loadVector(c.address(query, 0))
		termsByRow := make([][lanes]reg.VecVirtual, len(terms))
		for r, row := range rows {
			PREFETCHT0(nextRows[r].Idx(c.index, uint8(storageType.Size)))
			values := YMM()
			storageType.LoadAsFloat64(row.Idx(c.index, uint8(storageType.Size)), values)
			for t, emitTerm := range terms {
				termsByRow[t][r] = emitTerm(queryValues, values)
			}
		}
		for t, sum := range sums {
			for _, column := range emitTranspose(termsByRow[t]) {
				VADDPD(column, sum, sum)
			}
		}
	})
	out := Mem{Base: x86.LoadParam("sums")}
	for t, sum := range sums {
		VMOVUPD(sum, out.Offset(t*lanes*elementSize))
	}
	x86.EndFunction()
}

// loadRowBases loads the base pointers of the array of slices that the parameter name points to.
func loadRowBases(name string) (rows [lanes]Mem) {
	const sliceHeaderBytes = 3 * elementSize
	sliceHeaders := Mem{Base: x86.LoadParam(name)}
	for r := range rows {
		rows[r].Base = GP64()
		MOVQ(sliceHeaders.Offset(r*sliceHeaderBytes), rows[r].Base)
	}
	return rows
}

func emitTranspose(rows [lanes]reg.VecVirtual) (columns [lanes]reg.VecVirtual) {
	for parity, unpack := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
		upperRows, lowerRows := YMM(), YMM()
		unpack(rows[1], rows[0], upperRows)
		unpack(rows[3], rows[2], lowerRows)
		columns[parity], columns[2+parity] = YMM(), YMM()
		VPERM2F128(U8(0x20), lowerRows, upperRows, columns[parity])
		VPERM2F128(U8(0x31), lowerRows, upperRows, columns[2+parity])
	}
	return columns
}

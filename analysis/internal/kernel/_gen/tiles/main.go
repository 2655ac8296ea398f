// Tiles generates the amd64 micro-kernels of the tiled matrix product. All have the signature and
// contract of tileFunc in package kernel.
package main

//go:generate go run . -out ../../tile_amd64.s -stubs ../../tile_amd64.go -pkg kernel

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

const tileRows, shortTileRows = 6, 4

// tileSpec holds the parts of a micro-kernel that depend on the element type.
type tileSpec struct {
	name, goType string
	size         int
	// isShort computes shortTileRows rows in place of tileRows.
	isShort bool
	// hasBiasWord initializes each row's accumulators from the first word of that row of a.
	hasBiasWord bool
	// multiplyAdd is nil if the ISA has no fused instruction. multiply and accumulate then replace it.
	multiplyAdd          func(a, b, sum Op)
	multiply, accumulate func(...Op)
	// newPreprocessor, if not nil, returns the emitter that transforms each word loaded from a.
	newPreprocessor func() func(a Op)
	// newFinalizer returns the emitter that converts an accumulator to an element of c.
	newFinalizer func() func(sum Op)
	add          func(...Op)
}

func main() {
	for _, isa := range []x86.ISA{x86.AVX2, x86.AVX512} {
		emitTile(isa, newFloatSpec(isa, "Float32", "float32", 4, VFMADD231PS, VMULPS, VADDPS))
		emitTile(isa, newFloatSpec(isa, "Float64", "float64", 8, VFMADD231PD, VMULPD, VADDPD))
		emitTile(isa, newInt16Spec(isa))
		emitTile(isa, newInt8Spec(isa))
	}
	short := newFloatSpec(x86.AVX2, "ShortFloat32", "float32", 4, VFMADD231PS, VMULPS, VADDPS)
	short.isShort = true
	emitTile(x86.AVX2, short)
	emitTile(x86.AVX512, newByteSpec())
	Generate()
}

func newFloatSpec(isa x86.ISA, name, goType string, size int, fma, multiply, add func(...Op)) tileSpec {
	return tileSpec{
		name: name, goType: goType, size: size, add: add,
		multiplyAdd: func(a, b, sum Op) { fma(a, b, sum) },
		newFinalizer: func() func(Op) {
			alpha := isa.Broadcast(x86.ParamAddress("alpha"), size)
			return func(sum Op) { multiply(alpha, sum, sum) }
		},
	}
}

func newIntegerSpec(name string, multiplyAdd func(a, b, sum Op)) tileSpec {
	return tileSpec{
		name: name, goType: "int32", size: 4, add: VPADDD, multiplyAdd: multiplyAdd,
		newFinalizer: func() func(Op) { return func(Op) {} },
	}
}

// newInt16Spec returns the tileSpec for words of two int16 values.
func newInt16Spec(isa x86.ISA) tileSpec {
	if isa == x86.AVX512 {
		return newIntegerSpec("Int16", func(a, b, sum Op) { VPDPWSSD(a, b, sum) })
	}
	spec := newIntegerSpec("Int16", nil)
	spec.multiply, spec.accumulate = VPMADDWD, VPADDD
	return spec
}

// newInt8Spec returns the tileSpec for words of four bytes, signed in a and unsigned in b. AVX2
// accumulates each half of a word in 16 bits, and widens to 32 bits after the loop.
func newInt8Spec(isa x86.ISA) tileSpec {
	spec := newIntegerSpec("Int8", func(a, b, sum Op) { VPDPBUSD(a, b, sum) })
	spec.hasBiasWord = true
	if isa == x86.AVX2 {
		spec.multiplyAdd, spec.multiply, spec.accumulate = nil, VPMADDUBSW, VPADDW
		spec.newFinalizer = func() func(Op) {
			ones := YMM()
			VPCMPEQW(ones, ones, ones)
			VPABSW(ones, ones)
			return func(sum Op) { VPMADDWD(ones, sum, sum) }
		}
	}
	return spec
}

// newByteSpec returns the tileSpec for words of four unsigned bytes. It subtracts 128 from each
// byte of a to make it signed.
func newByteSpec() tileSpec {
	spec := newIntegerSpec("Bytes", func(a, b, sum Op) { VPDPBUSD(a, b, sum) })
	spec.newPreprocessor = func() func(Op) {
		signBits, signMask := GP32(), ZMM()
		MOVL(U32(0x80808080), signBits)
		VPBROADCASTD(signBits, signMask)
		return func(a Op) { VPXORD(signMask, a, a) }
	}
	return spec
}

// strideMultiples holds 1, 3 and 5 times a row stride, which suffice to address six rows with
// scaled indexing.
type strideMultiples struct{ times1, times3, times5 reg.Register }

func newStrideMultiples(stride reg.Register) strideMultiples {
	r := strideMultiples{stride, GP64(), GP64()}
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, r.times3)
	LEAQ(Mem{Base: stride, Index: stride, Scale: 4}, r.times5)
	return r
}

func (r strideMultiples) rowAddress(first Mem, i int) Mem {
	return [tileRows]Mem{
		first, first.Idx(r.times1, 1), first.Idx(r.times1, 2),
		first.Idx(r.times3, 1), first.Idx(r.times1, 4), first.Idx(r.times5, 1),
	}[i]
}

// accumulators holds the registers of one tile.
type accumulators [][]reg.VecVirtual

func emitTile(isa x86.ISA, spec tileSpec) {
	x86.BeginFunction("tile"+spec.name+isa.Name, fmt.Sprintf(
		"func(c, a, b []%s, cRowStride, aRowStride, aColStride, bPanelStride, depth, panels int, alpha %[1]s, accumulate bool)", spec.goType))
	loadByteStride := func(name string) reg.Register {
		r := x86.LoadParam(name)
		SHLQ(U8(bits.TrailingZeros(uint(spec.size))), r)
		return r
	}
	vectorsPerRow := isa.VectorBytes / 16 // the accumulators use three quarters of the vector registers
	rowCount := tileRows
	if spec.isShort {
		rowCount = shortTileRows
	}
	c, panel := x86.LoadSliceBase("c"), x86.LoadSliceBase("b")
	cRowStride := loadByteStride("cRowStride")
	aRowStrides := newStrideMultiples(loadByteStride("aRowStride"))
	aColStride := loadByteStride("aColStride")

	x86.EmitLoop("panel", x86.LoadParam("panels"), 1, func() {
		forEachRow(c, cRowStride, rowCount, func(_ int, row Mem) {
			for lineOffset := 0; lineOffset < vectorsPerRow*isa.VectorBytes; lineOffset += 64 {
				PREFETCHT0(row.Offset(lineOffset))
			}
		})
		a, b := x86.LoadSliceBase("a"), Mem{Base: GP64()}
		MOVQ(panel.Base, b.Base)
		tile := make(accumulators, rowCount)
		for i := range tile {
			for range vectorsPerRow {
				if spec.hasBiasWord {
					tile[i] = append(tile[i], isa.Broadcast(aRowStrides.rowAddress(a, i), spec.size))
				} else {
					tile[i] = append(tile[i], isa.NewZeroVector())
				}
			}
		}
		if spec.hasBiasWord {
			ADDQ(aColStride, a.Base)
		}
		preprocess := func(Op) {}
		if spec.newPreprocessor != nil {
			preprocess = spec.newPreprocessor()
		}
		depth := x86.LoadParam("depth")
		Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []Op{U8(64)}})
		x86.EmitLoop("step", depth, 1, func() {
			emitOuterProduct(isa, spec, tile, a, aRowStrides, b, preprocess)
			ADDQ(aColStride, a.Base)
			x86.AdvancePointer(b, vectorsPerRow*isa.VectorBytes)
		})
		emitStore(isa, spec, tile, c, cRowStride)
		x86.AdvancePointer(c, vectorsPerRow*isa.VectorBytes)
		ADDQ(loadByteStride("bPanelStride"), panel.Base)
	})
	x86.EndFunction()
}

// emitOuterProduct adds the outer product of one column of a and one row of b to tile.
func emitOuterProduct(isa x86.ISA, spec tileSpec, tile accumulators, a Mem, aRowStrides strideMultiples, b Mem, preprocess func(a Op)) {
	columns := make([]reg.VecVirtual, len(tile[0]))
	for j := range columns {
		columns[j] = isa.NewVector()
		VMOVUPS(b.Offset(j*isa.VectorBytes), columns[j])
	}
	loadValue := func(i int) reg.VecVirtual {
		value := isa.Broadcast(aRowStrides.rowAddress(a, i), spec.size)
		preprocess(value)
		return value
	}
	if spec.multiplyAdd == nil {
		emitUnfusedProducts(spec, tile, columns, loadValue)
		return
	}
	for i, row := range tile {
		value := loadValue(i)
		for j, sum := range row {
			spec.multiplyAdd(value, columns[j], sum)
		}
	}
}

// emitUnfusedProducts is emitOuterProduct for two columns and separate multiply and add
// instructions. On Zen 3, this order is a tenth faster than alternating the two.
func emitUnfusedProducts(spec tileSpec, tile accumulators, columns []reg.VecVirtual, loadValue func(i int) reg.VecVirtual) {
	value := loadValue(0)
	for i, row := range tile {
		first, second := YMM(), value
		spec.multiply(value, columns[0], first)
		spec.multiply(value, columns[1], second)
		spec.accumulate(first, row[0], row[0])
		if i+1 < len(tile) {
			value = loadValue(i + 1)
		}
		spec.accumulate(second, row[1], row[1])
	}
}

func emitStore(isa x86.ISA, spec tileSpec, tile accumulators, c Mem, cRowStride reg.Register) {
	forEachAccumulator := func(emit func(sum Op, address Mem)) {
		forEachRow(c, cRowStride, len(tile), func(i int, row Mem) {
			for j, sum := range tile[i] {
				emit(sum, row.Offset(j*isa.VectorBytes))
			}
		})
	}
	finalize := spec.newFinalizer()
	for _, row := range tile {
		for _, sum := range row {
			finalize(sum)
		}
	}
	CMPB(x86.ParamAddress("accumulate"), U8(0))
	JE(LabelRef("store"))
	forEachAccumulator(func(sum Op, address Mem) { spec.add(address, sum, sum) })
	Label("store")
	forEachAccumulator(func(sum Op, address Mem) { VMOVUPS(sum, address) })
}

func forEachRow(first Mem, stride reg.Register, rowCount int, emit func(i int, row Mem)) {
	row := Mem{Base: GP64()}
	MOVQ(first.Base, row.Base)
	for i := range rowCount {
		if i > 0 {
			ADDQ(stride, row.Base)
		}
		emit(i, row)
	}
}

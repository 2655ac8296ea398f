// Package x86 provides the helpers that the amd64 generators share.
package x86

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// ISA identifies a SIMD instruction set.
type ISA struct {
	Name        string
	VectorBytes int
}

// The supported instruction sets.
var (
	AVX2   = ISA{"AVX2", 32}
	AVX512 = ISA{"AVX512", 64}
)

// NewVector allocates a vector register.
func (isa ISA) NewVector() reg.VecVirtual {
	if isa == AVX512 {
		return ZMM()
	}
	return YMM()
}

// NewZeroVector allocates a vector register and zeroes it.
func (isa ISA) NewZeroVector() reg.VecVirtual {
	v := isa.NewVector()
	VXORPS(v, v, v)
	return v
}

// NewZeroVectors allocates n zeroed vector registers.
func (isa ISA) NewZeroVectors(n int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = isa.NewZeroVector()
	}
	return vectors
}

// Broadcast allocates a vector register and fills each lane with the element at src. size is 4 or 8
// bytes.
func (isa ISA) Broadcast(src Mem, size int) reg.VecVirtual {
	v := isa.NewVector()
	if size == 8 {
		VBROADCASTSD(src, v)
	} else {
		VBROADCASTSS(src, v)
	}
	return v
}

// BeginFunction starts a function with the noescape pragma.
func BeginFunction(name, signature string) {
	TEXT(name, NOSPLIT, signature)
	Pragma("noescape")
}

// EndFunction emits VZEROUPPER and RET.
func EndFunction() {
	VZEROUPPER()
	RET()
}

// LoadSliceBase loads the base pointer of the slice parameter name into a new register.
func LoadSliceBase(name string) Mem { return Mem{Base: Load(Param(name).Base(), GP64())} }

// LoadSliceLength loads the length of the slice parameter name into a new register.
func LoadSliceLength(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// LoadParam loads the integer or pointer parameter name into a new register.
func LoadParam(name string) reg.Register { return Load(Param(name), GP64()) }

// ParamAddress returns the stack address of the scalar parameter name.
func ParamAddress(name string) Mem {
	basic, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// AdvancePointer adds bytes to the base register of pointer.
func AdvancePointer(pointer Mem, bytes int) { ADDQ(U32(bytes), pointer.Base) }

// EmitLoop emits a do-while loop that runs body, subtracts step from count, and repeats while count
// is positive.
func EmitLoop(label string, count reg.Register, step int, body func()) {
	Label(label)
	body()
	SUBQ(U32(step), count)
	JG(LabelRef(label))
}

// StorageType describes an element type of kernel.Element.
type StorageType struct {
	Name, GoType string
	Size         int
	// LoadAsFloat64 emits a load of four elements from src, converted to float64.
	LoadAsFloat64 func(src Mem, dst reg.VecVirtual)
}

// StorageTypes returns the descriptions of uint8, float32 and float64.
func StorageTypes() []StorageType {
	return []StorageType{
		{"Bytes", "uint8", 1, func(src Mem, dst reg.VecVirtual) {
			VPMOVZXBD(src, dst.AsX())
			VCVTDQ2PD(dst.AsX(), dst)
		}},
		{"Float32", "float32", 4, func(src Mem, dst reg.VecVirtual) { VCVTPS2PD(src, dst) }},
		{"Float64", "float64", 8, func(src Mem, dst reg.VecVirtual) { VMOVUPD(src, dst) }},
	}
}

// Network generates the amd64 routines for the Conv-LSTM and for Gaussian kernels. Each is
// documented on its caller in package kernel, and requires a length that is a positive multiple of
// the block length.
package main

//go:generate go run . -out ../../network_amd64.s -stubs ../../network_amd64.go -pkg kernel

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"elbow/analysis/internal/kernel/_gen/x86"
)

const lanes = 8

func main() {
	emitScaledTanh()
	emitAdam()
	emitScaledExp()
	emitArithmetic()
	emitMaskedReLU()
	emitDropoutMask()
	emitLSTMGradients()
	Generate()
}

// newConstantLoader returns a function that broadcasts element i, of size bytes, of the constants
// parameter.
func newConstantLoader(size int) func(i int) reg.VecVirtual {
	constants := Mem{Base: x86.LoadParam("constants")}
	return func(i int) reg.VecVirtual { return x86.AVX2.Broadcast(constants.Offset(size*i), size) }
}

func loadVector(src Mem) reg.VecVirtual {
	v := YMM()
	VMOVUPS(src, v)
	return v
}

func emitScaledTanh() {
	x86.BeginFunction("scaledTanhAVX2", "func(values []float32, constants *[19]float32)")
	values := x86.LoadSliceBase("values")
	loadConstant := newConstantLoader(4)
	scale, offset, low, high := loadConstant(0), loadConstant(1), loadConstant(2), loadConstant(3)
	x86.EmitLoop("loop", x86.LoadSliceLength("values"), lanes, func() {
		x, square := YMM(), YMM()
		VMULPS(values, scale, x)
		VMAXPS(x, low, x) // this operand order propagates NaN
		VMINPS(x, high, x)
		VMULPS(x, x, square)
		emitPolynomial := func(start, end int) reg.VecVirtual {
			sum := loadConstant(start)
			for i := start + 1; i < end; i++ {
				VFMADD213PS(loadConstant(i), square, sum)
			}
			return sum
		}
		VMULPS(emitPolynomial(4, 11), x, x)
		VDIVPS(emitPolynomial(11, 19), x, x)
		VFMADD213PS(offset, scale, x)
		VMOVUPS(x, values)
		x86.AdvancePointer(values, 4*lanes)
	})
	x86.EndFunction()
}

func emitAdam() {
	x86.BeginFunction("adamAVX2", "func(weights, firstMoment, secondMoment, gradientA, gradientB []float32, constants *[5]float32)")
	weights := x86.LoadSliceBase("weights")
	firstMoment, secondMoment := x86.LoadSliceBase("firstMoment"), x86.LoadSliceBase("secondMoment")
	gradientA, gradientB := x86.LoadSliceBase("gradientA"), x86.LoadSliceBase("gradientB")
	loadConstant := newConstantLoader(4)
	learningRate, oneMinusBeta1, oneMinusBeta2 := loadConstant(0), loadConstant(1), loadConstant(2)
	epsilon, momentFloor := loadConstant(3), loadConstant(4)
	x86.EmitLoop("loop", x86.LoadSliceLength("weights"), lanes, func() {
		gradient, squaredGradient := loadVector(gradientA), YMM()
		VADDPS(gradientB, gradient, gradient)
		VMULPS(gradient, gradient, squaredGradient)
		updateMoment := func(moment Mem, target, weight reg.VecVirtual) {
			VSUBPS(moment, target, target)
			VADDPS(momentFloor, target, target)
			VFMADD213PS(moment, weight, target)
			VMOVUPS(target, moment)
		}
		updateMoment(firstMoment, gradient, oneMinusBeta1)
		updateMoment(secondMoment, squaredGradient, oneMinusBeta2)
		VSQRTPS(squaredGradient, squaredGradient)
		VADDPS(epsilon, squaredGradient, squaredGradient)
		VDIVPS(squaredGradient, gradient, gradient)
		VFNMADD213PS(weights, learningRate, gradient)
		VMOVUPS(gradient, weights)
		for _, slice := range []Mem{weights, firstMoment, secondMoment, gradientA, gradientB} {
			x86.AdvancePointer(slice, 4*lanes)
		}
	})
	x86.EndFunction()
}

// emitScaledExp reduces exp(x) to 2^k exp(r) with |r| <= ln(2)/2, and evaluates the Taylor series
// of exp(r).
func emitScaledExp() {
	x86.BeginFunction("scaledExpAVX2", "func(values []float64, rate float64, constants *[18]float64)")
	values := x86.LoadSliceBase("values")
	rate := x86.AVX2.Broadcast(x86.ParamAddress("rate"), 8)
	loadConstant := newConstantLoader(8)
	minExponent, log2e, roundingBias := loadConstant(0), loadConstant(1), loadConstant(2)
	ln2High, ln2Low := loadConstant(3), loadConstant(4)
	x86.EmitLoop("loop", x86.LoadSliceLength("values"), lanes/2, func() {
		x, k, exponent, inRangeMask := YMM(), YMM(), YMM(), YMM()
		VMULPD(values, rate, x)
		VCMPPD(U8(0x1e), minExponent, x, inRangeMask) // x > minExponent
		VMAXPD(minExponent, x, x)
		VMOVAPD(x, exponent)
		VFMADD213PD(roundingBias, log2e, exponent) // the low mantissa bits now hold k
		VSUBPD(roundingBias, exponent, k)
		VFNMADD231PD(ln2High, k, x)
		VFNMADD231PD(ln2Low, k, x)
		sum := loadConstant(5)
		for i := 6; i < 18; i++ {
			VFMADD213PD(loadConstant(i), x, sum)
		}
		VPSLLQ(U8(52), exponent, exponent)
		VPADDQ(exponent, sum, sum)
		VANDPD(inRangeMask, sum, sum)
		VMOVUPD(sum, values)
		x86.AdvancePointer(values, 4*lanes)
	})
	x86.EndFunction()
}

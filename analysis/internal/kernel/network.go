package kernel

import "math"

// tanhSaturation is the argument at which the rational approximation reaches 1 within float32
// rounding error.
const tanhSaturation = 8.5

// computeTanhCoefficients returns the polynomials of tanh(x) ≈ x p(x²)/q(x²), highest degree first.
// They are Lambert's continued fraction truncated to 14 terms.
func computeTanhCoefficients() (p [7]float64, q [8]float64) {
	p0, p1, q0, q1 := [8]float64{0}, [8]float64{1}, [8]float64{1}, [8]float64{1}
	for term := 3.0; term <= 27; term += 2 {
		p2, q2 := [8]float64{term * p1[0]}, [8]float64{term * q1[0]}
		for i := 1; i < len(p2); i++ {
			p2[i], q2[i] = term*p1[i]+p0[i-1], term*q1[i]+q0[i-1]
		}
		p0, p1, q0, q1 = p1, p2, q1, q2
	}
	for i := range p {
		p[i] = p1[len(p)-1-i] / q1[0]
	}
	for i := range q {
		q[i] = q1[len(q)-1-i] / q1[0]
	}
	return p, q
}

// ScaledTanh is the function y = scale × tanh(scale × x) + offset in float32, with an absolute
// error of at most 5e-7.
type ScaledTanh struct {
	useAVX2   bool
	constants tanhConstants
}

// tanhConstants has the layout that the assembly reads: scale, offset, the lower and upper clamp
// limits, and the coefficients of p and q.
type tanhConstants = [4 + 7 + 8]float32

// Tanh returns the hyperbolic tangent function.
func (k Vectors) Tanh() *ScaledTanh { return k.newScaledTanh(1, 0) }

// Logistic returns the function 1/(1 + exp(-x)).
func (k Vectors) Logistic() *ScaledTanh { return k.newScaledTanh(0.5, 0.5) }

func (k Vectors) newScaledTanh(scale, offset float32) *ScaledTanh {
	s := &ScaledTanh{k.useAVX2, tanhConstants{scale, offset, -tanhSaturation, tanhSaturation}}
	p, q := computeTanhCoefficients()
	for i, coefficient := range append(p[:], q[:]...) {
		s.constants[4+i] = float32(coefficient)
	}
	return s
}

// Apply replaces each element x of values by the function's value at x.
func (s *ScaledTanh) Apply(values []float32) {
	if vectorLength := roundDownToBlock(len(values)); s.useAVX2 && vectorLength > 0 {
		scaledTanhAVX2(values[:vectorLength], &s.constants)
		values = values[vectorLength:]
	}
	t := &s.constants
	for i, v := range values {
		x := min(max(t[0]*v, t[2]), t[3])
		u := x * x
		p := (((((t[4]*u+t[5])*u+t[6])*u+t[7])*u+t[8])*u+t[9])*u + t[10]
		q := ((((((t[11]*u+t[12])*u+t[13])*u+t[14])*u+t[15])*u+t[16])*u+t[17])*u + t[18]
		values[i] = x*p/q*t[0] + t[1]
	}
}

// Adam holds the parameters of one step of the Adam optimizer. LearningRate includes the bias
// correction.
type Adam[T Float] struct{ LearningRate, OneMinusBeta1, OneMinusBeta2, Epsilon T }

// Update applies one step to weights, firstMoment and secondMoment. The gradient is the sum of
// gradientA and gradientB.
func (a Adam[T]) Update(k Vectors, weights, firstMoment, secondMoment, gradientA, gradientB []T) {
	// momentFloor keeps the moments of a weight with zero gradient from decaying to subnormal
	// numbers, which are slow.
	const momentFloor = 1e-30
	n := len(weights)
	firstMoment, secondMoment, gradientA, gradientB = firstMoment[:n], secondMoment[:n], gradientA[:n], gradientB[:n]
	vectorLength := k.float32VectorLength[T](n)
	if vectorLength > 0 {
		constants := [5]float32{float32(a.LearningRate), float32(a.OneMinusBeta1), float32(a.OneMinusBeta2), float32(a.Epsilon), momentFloor}
		adamAVX2(asFloat32(weights, vectorLength), asFloat32(firstMoment, n), asFloat32(secondMoment, n),
			asFloat32(gradientA, n), asFloat32(gradientB, n), &constants)
	}
	for i := vectorLength; i < n; i++ {
		gradient := gradientA[i] + gradientB[i]
		firstMoment[i] += a.OneMinusBeta1 * (gradient - firstMoment[i] + momentFloor)
		secondMoment[i] += a.OneMinusBeta2 * (gradient*gradient - secondMoment[i] + momentFloor)
		weights[i] -= a.LearningRate * firstMoment[i] / (T(math.Sqrt(float64(secondMoment[i]))) + a.Epsilon)
	}
}

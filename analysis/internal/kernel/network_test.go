package kernel

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/work"
)

func TestTanhAndLogisticMatchMathPackage(t *testing.T) {
	inputs := []float32{-math.MaxFloat32, 1e30, 0, 1e-20}
	for x := float32(-25); x < 25; x += 0.003 {
		inputs = append(inputs, x)
	}
	for _, level := range Levels() {
		vectors := VectorsOf(WithLevel(t.Context(), level))
		tanh, logistic := slices.Clone(inputs), slices.Clone(inputs)
		vectors.Tanh().Apply(tanh)
		vectors.Logistic().Apply(logistic)
		for i, v := range inputs {
			x := float64(v)
			if !(math.Abs(float64(tanh[i])-math.Tanh(x)) <= 5e-7 && math.Abs(float64(logistic[i])-1/(1+math.Exp(-x))) <= 5e-7) {
				t.Fatalf("%s at %g: tanh %.8f, logistic %.8f", level, x, tanh[i], logistic[i])
			}
		}
	}
}

func TestAdamFirstStepEqualsLearningRate(t *testing.T) {
	const n = 2*blockLength + 5
	for _, level := range Levels() {
		// With zero initial moments, each step is -LearningRate × sign(gradient).
		weights := make([]float32, n+1)
		firstMoment, secondMoment := make([]float32, n), make([]float32, n)
		gradientA, gradientB := make([]float32, n), make([]float32, n)
		for i := range gradientA {
			gradientA[i], gradientB[i] = float32(i), -10.5
		}
		adam := Adam[float32]{LearningRate: 0.25, OneMinusBeta1: 0.5, OneMinusBeta2: 0.25}
		adam.Update(VectorsOf(WithLevel(t.Context(), level)), weights[:n], firstMoment, secondMoment, gradientA, gradientB)
		for i := range gradientA {
			gradient := gradientA[i] + gradientB[i]
			expectedWeight := float32(math.Copysign(0.25, float64(-gradient)))
			if firstMoment[i] != gradient/2 || secondMoment[i] != gradient*gradient/4 || weights[i] != expectedWeight || weights[n] != 0 {
				t.Fatalf("%s, weight %d: %g, moments %g and %g", level, i, weights[i], firstMoment[i], secondMoment[i])
			}
		}
	}
}

func TestPackedMatchesGemm(t *testing.T) {
	random := work.NewRandom(0, "packed")
	generateMatrix := func(rows, cols int) Dense[float32] {
		d := NewDense[float32](rows, cols, nil)
		for i := range d.Data {
			d.Data[i] = float32(random.IntN(9) - 4)
		}
		return d
	}
	var packed Packed[float32]
	for _, level := range Levels() {
		ctx := WithLevel(t.Context(), level)
		for range 30 {
			m, depth, n := 1+random.IntN(20), 1+random.IntN(2*blockDepth), 1+random.IntN(100)
			a, b := generateMatrix(m, depth), generateMatrix(depth, n)
			actual, expected := generateMatrix(m, n), generateMatrix(m, n)
			if m%2 == 0 {
				b = generateMatrix(n, depth).T()
			}
			packed.Pack(ctx, b)
			packed.Multiply(a, actual)
			if err := Gemm(ctx, 1, a, b, 0, expected); err != nil || !slices.Equal(actual.Data, expected.Data) {
				t.Fatalf("%s, %d × %d × %d: the products differ (%v)", level, m, depth, n, err)
			}
		}
	}
}

func TestScaledExpMatchesMathPackage(t *testing.T) {
	inputs := []float64{0, 1e-300, 1e300, math.Inf(1)}
	for x := 1e-3; x < 1000; x *= 1.01 {
		inputs = append(inputs, x)
	}
	for _, level := range Levels() {
		actual := slices.Clone(inputs)
		VectorsOf(WithLevel(t.Context(), level)).ScaledExp(actual, -2)
		for i, x := range inputs {
			if expected := math.Exp(-2 * x); !(math.Abs(actual[i]-expected) <= 1e-15*expected+1e-300) {
				t.Fatalf("%s at %g: actual %g, expected %g", level, x, actual[i], expected)
			}
		}
	}
}

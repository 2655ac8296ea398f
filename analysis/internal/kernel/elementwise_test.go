package kernel

import (
	"context"
	"slices"
	"testing"

	"elbow/analysis/work"
)

// Each routine operates on subslices of one buffer, which is compared in full to detect
// out-of-bounds writes. The values are small integers, so all levels must agree exactly.
func TestElementwiseRoutinesMatchGoImplementation(t *testing.T) {
	const maxLength, operandCount = 50, 7
	randomWords := make([]uint64, maxLength)
	for i := range randomWords {
		randomWords[i] = work.NewRandom(uint64(i), "draws").Uint64()
	}
	routines := map[string]func(k Vectors, x [operandCount][]float32){
		"Multiply":            func(k Vectors, x [operandCount][]float32) { k.Multiply(x[0], x[0], x[1]) },
		"AddProducts":         func(k Vectors, x [operandCount][]float32) { k.AddProducts(x[0], x[1], x[2], x[3], x[4]) },
		"ApplyTanhDerivative": func(k Vectors, x [operandCount][]float32) { k.ApplyTanhDerivative(x[0]) },
		"ApplyMaskedReLU":     func(k Vectors, x [operandCount][]float32) { k.ApplyMaskedReLU(x[0], x[1]) },
		"FillDropoutMask": func(k Vectors, x [operandCount][]float32) {
			k.FillDropoutMask(x[0], randomWords, int32(uint16(randomWords[0])), 1.25)
		},
		"BackpropagateOutputGate": func(k Vectors, x [operandCount][]float32) {
			k.BackpropagateOutputGate(x[0], x[1], x[2], x[3], x[4], x[5], x[6])
		},
		"BackpropagateCellState": func(k Vectors, x [operandCount][]float32) {
			k.BackpropagateCellState(x[0], x[1], x[2], x[3], x[4], x[5])
		},
	}
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		for name, routine := range routines {
			for n := range maxLength {
				run := func(k Vectors) []float32 {
					random, buffer := work.NewRandom(uint64(n), name), make([]float32, operandCount*maxLength)
					for i := range buffer {
						buffer[i] = float32(random.IntN(15) - 7)
					}
					var operands [operandCount][]float32
					for i := range operands {
						operands[i] = buffer[i*maxLength:][:n]
					}
					routine(k, operands)
					return buffer
				}
				if actual, expected := run(VectorsOf(ctx)), run(Vectors{}); !slices.Equal(actual, expected) {
					t.Fatalf("%s of length %d: actual %v, expected %v", name, n, actual, expected)
				}
			}
		}
	})
}

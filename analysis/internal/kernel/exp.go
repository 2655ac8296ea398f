package kernel

import "math"

// minExponent is the argument at or below which ScaledExp returns 0, which avoids subnormal
// results.
const minExponent = -700

// ScaledExp replaces each element v of values by exp(rate × v), accurate to a few ULPs. rate × v
// must be at most 0.
func (k Vectors) ScaledExp(values []float64, rate float64) {
	if vectorLength := roundDownToBlock(len(values)); k.useAVX2 && vectorLength > 0 {
		const ln2High = 0x1.62e42feep-1 // has trailing zero bits, so that its integer multiples are exact
		scaledExpAVX2(values[:vectorLength], rate, &[18]float64{
			minExponent, math.Log2E, 0x1.8p52, ln2High, math.Ln2 - ln2High,
			1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1,
		})
		values = values[vectorLength:]
	}
	for i, v := range values {
		values[i] = 0
		if rate*v > minExponent {
			values[i] = math.Exp(rate * v)
		}
	}
}

package kernel

import (
	"math"
	"slices"
)

// CeilDiv returns n / divisor, rounded up.
func CeilDiv(n, divisor int) int { return (n + divisor - 1) / divisor }

// RoundUp rounds n up to a multiple of multiple.
func RoundUp(n, multiple int) int { return CeilDiv(n, multiple) * multiple }

// Resize returns a slice of length n with unspecified contents. It reuses buffer if its capacity is
// at least n.
func Resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// UnitScale returns the power of two that scales magnitude into [0.5, 1), clamped to the normal
// range. Multiplication by it is exact.
func UnitScale(magnitude float64) float64 {
	const maxExponent = 1022
	_, exponent := math.Frexp(magnitude)
	return math.Ldexp(1, min(max(-exponent, -maxExponent), maxExponent))
}

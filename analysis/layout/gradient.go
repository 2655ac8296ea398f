package layout

import (
	"math"
)

// similarityCurve is the similarity 1 / (1 + a d^2b) of two points at distance d.
type similarityCurve struct{ a, b float64 }

// fitSimilarityCurve fits, by least squares, the curve that is 1 up to minDistance and then decays
// as exp(minDistance - d) (definition 11 of the paper). It uses the Gauss-Newton method.
func fitSimilarityCurve(minDistance float64) similarityCurve {
	const sampleCount, maxDistance, iterationCount, damping = 300, 3.0, 60, 0.5
	logA, b := 0.0, 1.0
	for range iterationCount {
		var normal [3]float64 // the upper triangle of JᵀJ
		var gradient [2]float64
		for i := 1; i < sampleCount; i++ {
			distance := maxDistance * float64(i) / (sampleCount - 1)
			logSquare := 2 * math.Log(distance)
			similarity := 1 / (1 + math.Exp(logA+b*logSquare))
			residual := min(1, math.Exp(minDistance-distance)) - similarity
			byLogA := -similarity * (1 - similarity)
			byB := byLogA * logSquare
			normal = [3]float64{normal[0] + byLogA*byLogA, normal[1] + byLogA*byB, normal[2] + byB*byB}
			gradient = [2]float64{gradient[0] + byLogA*residual, gradient[1] + byB*residual}
		}
		determinant := normal[0]*normal[2] - normal[1]*normal[1]
		logA += damping * (normal[2]*gradient[0] - normal[1]*gradient[1]) / determinant
		b += damping * (normal[0]*gradient[1] - normal[1]*gradient[0]) / determinant
	}
	// Rounding removes the differences between the math routines of CPUs.
	const resolution = 1 << 16
	return similarityCurve{math.Round(math.Exp(logA)*resolution) / resolution, math.Round(b*resolution) / resolution}
}

// A gradientTable is indexed by the exponent and the leading mantissa bits of a float32.
const (
	tableMantissaBits = 4
	tableShift        = 23 - tableMantissaBits
	tableSize         = 1 << (8 + tableMantissaBits)
)

// gradientTable maps the squared distance between two points to the factor that converts their
// difference to a gradient. It replaces a power and a division, with an error of at most 6%.
type gradientTable [tableSize]float32

func (t *gradientTable) getFactor(squaredDistance float32) float32 {
	return t[math.Float32bits(squaredDistance)>>tableShift%tableSize]
}

// newGradientTable tabulates computeFactor, and limits the length of each gradient.
func newGradientTable(computeFactor func(squaredDistance float64) float64) *gradientTable {
	const maxGradient, maxSquaredDistance = 4, 1e12
	table := new(gradientTable)
	for i := range table {
		squaredDistance := float64(math.Float32frombits(uint32(i)<<tableShift | 1<<(tableShift-1)))
		if squaredDistance < maxSquaredDistance {
			limit := maxGradient / math.Sqrt(squaredDistance)
			table[i] = float32(max(-limit, min(computeFactor(squaredDistance), limit)))
		}
	}
	return table
}

// tabulateAttraction returns the gradient of log(similarity).
func (c similarityCurve) tabulateAttraction() *gradientTable {
	return newGradientTable(func(squaredDistance float64) float64 {
		power := c.a * math.Pow(squaredDistance, c.b)
		return -2 * c.b * power / (squaredDistance * (1 + power))
	})
}

// tabulateRepulsion returns the gradient of log(1 - similarity).
func (c similarityCurve) tabulateRepulsion() *gradientTable {
	const epsilon = 0.001
	return newGradientTable(func(squaredDistance float64) float64 {
		return 2 * c.b / ((epsilon + squaredDistance) * (1 + c.a*math.Pow(squaredDistance, c.b)))
	})
}

package hypothesis

import (
	"math"
	"testing"
)

// The expected values are from SciPy, or in closed form.
func TestTailsMatchReferenceValues(t *testing.T) {
	for _, c := range []struct {
		name             string
		actual, expected float64
	}{
		{"Fisher, small", math.Exp(LogFisherTail(Proportion{8, 10}, Proportion{1, 6})), 0.024475524475524483},
		{"Fisher, swapped", math.Exp(LogFisherTail(Proportion{20, 1000}, Proportion{60, 1500})), 0.003134978515600152},
		{"Fisher, equal shares", LogFisherTail(Proportion{5, 10}, Proportion{10, 20}), 0},
		{"chi-squared", LogChiSquaredTail(30, 4), -12.227411277760218},
		{"chi-squared past underflow", LogChiSquaredTail(5000, 2), -2500},
		{"beta-binomial", ComputeBetaBinomialTail(5, 50, 1.5, 40), 0.09494105418884113},
		{"Cohen's h", ComputeCohenH(Proportion{0, 4}, Proportion{2, 4}), math.Pi / 2},
		{"z-score", ComputeSquaredZ(Proportion{60, 100}, Proportion{40, 100}), 8},
		{"AUC with a tie", ComputeAUC([]float64{1, 3}, []float64{3, 4}), 0.875},
	} {
		if !(math.Abs(c.actual-c.expected) <= 1e-9*math.Abs(c.expected)) {
			t.Errorf("%s: %v, expected %v", c.name, c.actual, c.expected)
		}
	}
}

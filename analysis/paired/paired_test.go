package paired

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

func makeDifferences(fixCount, breakCount int) []float64 {
	return slices.Concat(slices.Repeat([]float64{1}, fixCount), []float64{0, 0}, slices.Repeat([]float64{-1}, breakCount))
}

// The expected values are from scipy.stats.binomtest.
func TestPValueMatchesMcNemar(t *testing.T) {
	cases := []struct {
		name                 string
		fixCount, breakCount int
		expected             float64
	}{
		{"no discordant rows", 0, 0, 1},
		{"balanced", 7, 7, 1},
		{"one row", 1, 0, 1},
		{"six fixes", 6, 0, 0.03125},
		{"more breaks", 3, 12, 0.03515625},
		{"large", 5100, 4900, 0.04658552770494645},
	}
	for _, testCase := range cases {
		actual := ComputePValue(makeDifferences(testCase.fixCount, testCase.breakCount), nil)
		if !scalar.EqualWithinRel(actual, testCase.expected, 1e-9) {
			t.Errorf("%s: p = %v, expected %v", testCase.name, actual, testCase.expected)
		}
	}
}

func TestGroupsCountOnce(t *testing.T) {
	differences := slices.Repeat([]float64{1}, 60)
	groupIDs := slices.Concat(slices.Repeat([]int32{0}, 10), slices.Repeat([]int32{4}, 20), slices.Repeat([]int32{9}, 30))
	if actual, expected := ComputePValue(differences, groupIDs), 0.25; actual != expected {
		t.Errorf("p = %v for three groups, expected %v", actual, expected)
	}
}

func TestConvolutionMatchesEnumeration(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		var differences, magnitudes []float64
		for _, value := range rapid.SliceOfN(rapid.IntRange(-9, 9), 17, 17).Draw(t, "differences") {
			differences = append(differences, float64(value))
			magnitudes = append(magnitudes, math.Abs(float64(value)))
		}
		expected := enumerateSigns(magnitudes, math.Abs(floats.Sum(differences)))
		if actual := ComputePValue(differences, nil); math.Abs(actual-expected) > 1e-12 {
			t.Fatalf("p = %v, expected %v", actual, expected)
		}
	})
}

func TestApproximationIsCloseToExactValue(t *testing.T) {
	integers, fractions := make([]float64, 300), make([]float64, 300)
	for i := range integers {
		integers[i] = float64(i*7%23) - 10.0
		fractions[i] = integers[i] / 3
	}
	if actual, expected := ComputePValue(fractions, nil), ComputePValue(integers, nil); math.Abs(actual-expected) > 0.002 {
		t.Errorf("p = %v, expected about %v", actual, expected)
	}
}

func TestCorrectHolm(t *testing.T) {
	actual := CorrectHolm([]float64{0.04, 0.01, 0.6, 0.03, 0.9})
	if expected := []float64{0.12, 0.05, 1, 0.12, 1}; !floats.EqualApprox(actual, expected, 1e-15) {
		t.Errorf("adjusted = %v, expected %v", actual, expected)
	}
}

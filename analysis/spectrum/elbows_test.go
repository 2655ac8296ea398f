package spectrum

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/reference"
	"elbow/analysis/work"
)

func TestFindElbowsMatchesGetElbows(t *testing.T) {
	fixture := reference.LoadExpected[struct {
		Cases []struct {
			Name      string
			Values    []float64
			GetElbows json.RawMessage
			Threshold *float64
		}
	}](t, "elbows.json")
	for _, test := range fixture.Cases {
		var expected []int
		if test.Threshold != nil || json.Unmarshal(test.GetElbows, &expected) != nil {
			continue
		}
		if actual := must(FindElbows(test.Values, 3)); !slices.Equal(actual, expected) {
			t.Errorf("%s: elbows = %v, expected %v", test.Name, actual, expected)
		}
	}
}

func TestFindElbowsEdgeCases(t *testing.T) {
	for _, test := range []struct {
		name     string
		values   []float64
		expected []int
	}{
		{"one value", []float64{5}, []int{1}},
		{"two values", []float64{10, 1}, []int{2}},
		{"unsorted", []float64{1, 3, 2}, []int{1, 3}},
		{"squares overflow", []float64{1e300, 9e299, 2e299, 1e299}, []int{2, 4}},
		{"squares underflow", []float64{1e-300, 9e-301, 2e-301, 1e-301}, []int{2, 4}},
		{"equal values", slices.Repeat([]float64{1e6 + 0.1}, 200_000), []int{1, 2, 3}},
	} {
		if actual := must(FindElbows(test.values, 3)); !slices.Equal(actual, test.expected) {
			t.Errorf("%s: elbows = %v, expected %v", test.name, actual, test.expected)
		}
	}
}

func TestFindElbowsRejectsInvalidValues(t *testing.T) {
	for name, values := range map[string][]float64{"empty": nil, "NaN": {1, math.NaN()}, "infinity": {math.Inf(1), 1}} {
		if _, err := FindElbows(values, 3); err == nil {
			t.Errorf("%s: expected an error", name)
		}
	}
}

func TestFindFirstElbowMaximizesProfileLikelihood(t *testing.T) {
	random := work.NewRandom(0, "elbows")
	computeSumSquares := func(values []float64) float64 {
		if len(values) == 0 {
			return 0
		}
		return stat.PopVariance(values, nil) * float64(len(values))
	}
	for range 500 {
		values := make([]float64, 3+random.IntN(40))
		exponent := 4 * random.Float64()
		for i := range values {
			values[i] = math.Pow(random.ExpFloat64(), exponent)
		}
		sortDescending(values)
		count := float64(len(values))
		expected, maxLikelihood := 0, math.Inf(-1)
		for size := 1; size <= len(values); size++ {
			degreesOfFreedom := count - 2
			if size == len(values) {
				degreesOfFreedom = count - 1
			}
			variance := (computeSumSquares(values[:size]) + computeSumSquares(values[size:])) / degreesOfFreedom
			likelihood := -count/2*math.Log(2*math.Pi*variance) - degreesOfFreedom/2
			if likelihood > maxLikelihood {
				expected, maxLikelihood = size, likelihood
			}
		}
		if actual := findFirstElbow(values); actual != expected {
			t.Fatalf("first elbow of %v = %d, expected %d", values, actual, expected)
		}
	}
}

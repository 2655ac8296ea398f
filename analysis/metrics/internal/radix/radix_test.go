package radix

import (
	"math"
	"slices"
	"testing"

	"elbow/analysis/work"
)

func TestSortMatchesComparisonSort(t *testing.T) {
	random := work.NewRandom(0, "radix")
	for name, sample := range map[string]func() float64{
		"both signs":     random.NormFloat64,
		"shared prefix":  func() float64 { return -1e9 + random.Float64() },
		"ties and zeros": func() float64 { return math.Round(random.NormFloat64()) },
		"all magnitudes": func() float64 { return math.Exp(300 * random.NormFloat64()) },
	} {
		for _, length := range []int{0, minLength - 1, minLength, 5000} {
			actual := make([]float64, length)
			for i := range actual {
				actual[i] = sample()
			}
			expected := slices.Sorted(slices.Values(actual))
			Sort(actual)
			if !slices.Equal(actual, expected) {
				t.Errorf("%s, %d values: not sorted", name, length)
			}
		}
	}
}

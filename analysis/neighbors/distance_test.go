package neighbors

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"elbow/analysis/reference"
)

func requireApproxEqual(t rapid.TB, description string, actual, expected float64) {
	t.Helper()
	if actual != expected && !(math.Abs(actual-expected) <= 1e-12*math.Abs(expected)) {
		t.Fatalf("%s: actual %v, expected %v", description, actual, expected)
	}
}

func TestDistanceKnownValues(t *testing.T) {
	type vector = []float64
	for _, testCase := range []struct {
		name     string
		a, b     vector
		options  Options
		expected float64
	}{
		{"squares overflow", vector{3e300, 0}, vector{0, 4e300}, Options{}, 5e300},
		{"squares underflow", vector{3e-300, 1}, vector{0, 1}, Options{}, 3e-300},
		{"cosine with overflow and underflow", vector{1e300, 0}, vector{-1e-300, 0}, Options{Metric: Cosine}, 2},
		{"one zero vector", vector{0, 0}, vector{1, 2}, Options{Metric: Cosine}, 1},
		{"two zero vectors", vector{0, 0}, vector{0, 0}, Options{Metric: Cosine}, 1},
		{"parallel", vector{3, 7, 11}, vector{9, 21, 33}, Options{Metric: Cosine}, 0},
		{"repeated time steps", vector{1, 2, 3}, vector{1, 1, 2, 2, 2, 3}, Options{Metric: DTW, Window: 1}, 0},
		{"shifted within the window", vector{0, 5, 0, 0, 0}, vector{0, 0, 0, 5, 0}, Options{Metric: DTW, Window: 2}, 0},
		{"shifted beyond the window", vector{0, 5, 0, 0, 0}, vector{0, 0, 0, 5, 0}, Options{Metric: DTW, Window: 1}, math.Sqrt(50)},
		{"DTW squares overflow", vector{3e300, 0}, vector{0, 4e300}, Options{Metric: DTW}, 5e300},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			requireApproxEqual(t, "distance", Distance(testCase.a, testCase.b, 1, testCase.options), testCase.expected)
		})
	}
}

func newDyadicSliceGenerator(length int) *rapid.Generator[[]float64] {
	return rapid.SliceOfN(rapid.Map(rapid.IntRange(-99, 99), func(n int) float64 { return float64(n) / 8 }), length, length)
}

func TestDistanceMatchesGonum(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		values := newDyadicSliceGenerator(rapid.IntRange(1, 20).Draw(t, "length"))
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		requireApproxEqual(t, "euclidean", Distance(a, b, 0, Options{}), floats.Distance(a, b, 2))
		requireApproxEqual(t, "manhattan", Distance(a, b, 0, Options{Metric: Manhattan}), floats.Distance(a, b, 1))
		if norms := floats.Norm(a, 2) * floats.Norm(b, 2); norms > 0 {
			requireApproxEqual(t, "cosine", 1+Distance(a, b, 0, Options{Metric: Cosine}), 2-floats.Dot(a, b)/norms)
		}
	})
}

func TestDTWEqualsMinimumOverAllPaths(t *testing.T) {
	reference.CheckProperty(t, func(t *rapid.T) {
		channels, window := rapid.IntRange(1, 2).Draw(t, "channels"), rapid.IntRange(0, 3).Draw(t, "window")
		n, m := rapid.IntRange(1, 6).Draw(t, "n"), rapid.IntRange(1, 6).Draw(t, "m")
		a, b := newDyadicSliceGenerator(n*channels).Draw(t, "a"), newDyadicSliceGenerator(m*channels).Draw(t, "b")
		var computeMinPathCost func(i, j int) float64
		computeMinPathCost = func(i, j int) float64 {
			if i == n || j == m || window > 0 && (j-i > window+max(m-n, 0) || i-j > window+max(n-m, 0)) {
				return math.Inf(1)
			}
			stepDistance := floats.Distance(a[i*channels:][:channels], b[j*channels:][:channels], 2)
			if i == n-1 && j == m-1 {
				return stepDistance * stepDistance
			}
			return stepDistance*stepDistance + min(computeMinPathCost(i+1, j), computeMinPathCost(i, j+1), computeMinPathCost(i+1, j+1))
		}
		requireApproxEqual(t, "dtw", Distance(a, b, channels, Options{Metric: DTW, Window: window}), math.Sqrt(computeMinPathCost(0, 0)))
	})
}

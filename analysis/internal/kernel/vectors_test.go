package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// generateIntegers returns n small integers. Their sums are exact, so all levels must give
// identical results.
func generateIntegers[T uint8 | Float](random *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(random.IntN(200)) - 50
	}
	return values
}

// Each routine operates on subslices of one buffer, which is compared in full to detect
// out-of-bounds writes.
func TestVectorsMatchGoImplementation(t *testing.T) {
	const maxLength = 80
	routines := map[string]func(vectors Vectors, random *rand.Rand, n int, a, b, c, d []float64){
		"Dot":  func(vectors Vectors, _ *rand.Rand, n int, a, b, c, _ []float64) { c[0] = vectors.Dot(a[:n], b) },
		"Axpy": func(vectors Vectors, _ *rand.Rand, n int, a, b, _, _ []float64) { vectors.Axpy(a[:n], -3, b) },
		"FindScore": func(vectors Vectors, random *rand.Rand, n int, a, b, c, _ []float64) {
			score := BilinearScore{ProductFactor: 1, ValueFactor: 2, WeightFactor: -3}
			c[0] = float64(vectors.FindScore(a[:n], b, score, float64(random.IntN(25_000))))
			c[1] = float64(vectors.FindScore(a[:n], b, score, score.Evaluate(a[n/2], b[n/2])))
			weights := slices.Clone(b)
			weights[n/2] = math.NaN()
			c[2] = float64(vectors.FindScore(a[:n], weights, score, math.Inf(1)))
		},
		"AccumulateStats": func(vectors Vectors, _ *rand.Rand, n int, a, b, c, d []float64) {
			vectors.AccumulateStats(a[:n], b, c, d)
		},
		"Center": func(vectors Vectors, random *rand.Rand, n int, a, b, c, d []float64) {
			vectors.Center(a[:n], generateIntegers[uint8](random, n), c, d, 0.5)
			vectors.Center(b[:n], generateIntegers[float32](random, n), c, d, 2)
			vectors.Center(c[:n], c, a, d, 4)
		},
		"UpdateSymmetricRows": func(vectors Vectors, random *rand.Rand, n int, a, b, c, d []float64) {
			m := NewDense(maxLength, maxLength, generateIntegers[float64](random, maxLength*maxLength))
			vectors.UpdateSymmetricRows(m, n/8*UpdateBlockRows, n/UpdateBlockRows*UpdateBlockRows, a, b, c, d)
			a[0] = Vectors{}.Dot(m.Data, generateIntegers[float64](random, maxLength*maxLength))
		},
		"UpdateDots": func(vectors Vectors, _ *rand.Rand, n int, a, b, c, d []float64) {
			vectors.UpdateDots(a, 19, b, b[4:][:n%5*UpdateBlockRows], c, d)
		},
		"UpdateSum": func(vectors Vectors, _ *rand.Rand, n int, a, b, c, d []float64) {
			vectors.UpdateSum(a, 19, b, b[4:][:n%5*UpdateBlockRows], c, d)
		},
		"MultiplySparseRows": func(vectors Vectors, random *rand.Rand, n int, a, b, c, _ []float64) {
			columnIndices := make([]int32, n)
			for e := range columnIndices {
				columnIndices[e] = random.Int32N(maxLength / SparseProductWidth)
			}
			vectors.MultiplySparseRows(a, b, []int{n / 9, n / 3, n / 3, n / 2, n}[:1+n%5], columnIndices, c)
		},
	}
	for name, routine := range routines {
		for n := range 70 {
			var expected []float64
			for _, level := range Levels() {
				random := rand.New(rand.NewPCG(1, uint64(n)))
				actual := generateIntegers[float64](random, 1+4*maxLength)
				vectors := VectorsOf(WithLevel(t.Context(), level))
				routine(vectors, random, n, actual[1:], actual[1+maxLength:], actual[1+2*maxLength:], actual[1+3*maxLength:])
				if level == Go {
					expected = actual
				} else if !slices.Equal(actual, expected) {
					t.Errorf("%s of %d values differs at level %s", name, n, level)
				}
			}
		}
	}
}

func TestDistanceBatchIsBitIdenticalToScalarLoops(t *testing.T) {
	for _, level := range Levels() {
		vectors := VectorsOf(WithLevel(t.Context(), level))
		for n := range 40 {
			checkDistanceBatch[uint8](t, vectors, n)
			checkDistanceBatch[float32](t, vectors, n)
			checkDistanceBatch[float64](t, vectors, n)
		}
	}
}

func checkDistanceBatch[T Element](t *testing.T, vectors Vectors, n int) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, uint64(n)))
	query := make([]float64, n)
	for j := range query {
		query[j] = 100 * random.NormFloat64()
	}
	var rows [DistanceBatchSize][]T
	type batchSums struct{ squaredDistances, dots, squaredNorms [DistanceBatchSize]float64 }
	var expected batchSums
	for r := range rows {
		for _, x := range query {
			v := T(255 * random.Float64())
			y := float64(v)
			rows[r] = append(rows[r], v)
			expected.squaredDistances[r] += float64((y - x) * (y - x))
			expected.dots[r] += float64(x * y)
			expected.squaredNorms[r] += float64(y * y)
		}
	}
	dots, squaredNorms := vectors.DotsAndSquaredNorms(query, &rows, &rows)
	actual := batchSums{vectors.SquaredDistances(query, &rows, &rows), dots, squaredNorms}
	if actual != expected {
		t.Errorf("%d values of %T: actual %v, expected %v", n, T(0), actual, expected)
	}
}

package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func buildSymmetric(n int, elementAt func(i, j int) float64) (Symmetric, *mat.SymDense) {
	matrix, reference := NewSymmetric(n), mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			matrix.Row(i)[j] = elementAt(i, j)
			reference.SetSym(i, j, matrix.Row(i)[j])
		}
	}
	return matrix, reference
}

// scaleTestSize returns n, or n/3 with -short, which is used with the race detector.
func scaleTestSize(n int) int {
	if testing.Short() {
		return n / 3
	}
	return n
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// newTestMatrices returns element functions, by name, of matrices with repeated, clustered
// and graded eigenvalues.
func newTestMatrices() map[string]func(i, j int) float64 {
	random := work.NewRandom(1, "matrices")
	return map[string]func(i, j int) float64{
		"random":   func(_, _ int) float64 { return random.NormFloat64() },
		"zero":     func(_, _ int) float64 { return 0 },
		"identity": func(i, j int) float64 { return indicator(i == j) },
		"complete": func(i, j int) float64 { return indicator(i != j) },
		"star":     func(i, j int) float64 { return indicator(i == 0 && j > 0) },
		"path":     func(i, j int) float64 { return indicator(j == i+1) },
		"cliques":  func(i, j int) float64 { return indicator(i != j && i%7 == j%7) },
		"sparse":   func(_, _ int) float64 { return indicator(random.IntN(60) == 0) },
		"hilbert":  func(i, j int) float64 { return 1 / float64(i+j+1) },
		"graded":   func(i, j int) float64 { return random.NormFloat64() * math.Pow(0.7, float64(i+j)) },
		"glued wilkinson": func(i, j int) float64 {
			if j == i+1 && j%21 == 0 {
				return 1e-13
			}
			return indicator(j == i+1) + indicator(i == j)*math.Abs(float64(i%21-10))
		},
	}
}

func TestEigensystem(t *testing.T) {
	for _, level := range kernel.Levels() {
		ctx := kernel.WithLevel(t.Context(), level)
		for name, elementAt := range newTestMatrices() {
			for _, n := range []int{1, 2, 3, 4, 5, 8, 9, 31, scaleTestSize(147)} {
				t.Run(fmt.Sprint(level, "/", name, "/", n), func(t *testing.T) {
					a, reference := buildSymmetric(n, elementAt)
					checkEigensystem(ctx, t, must(Decompose(ctx, a)), reference)
				})
			}
		}
	}
}

func checkEigensystem(ctx context.Context, t *testing.T, system *Eigensystem, a *mat.SymDense) {
	t.Helper()
	var eigen mat.EigenSym
	if !eigen.Factorize(a, false) {
		t.Fatal("gonum did not converge")
	}
	expected := eigen.Values(nil)
	slices.Reverse(expected)
	n, norm := len(expected), floats.Norm(expected, math.Inf(1))
	if maxError := floats.Distance(system.Values, expected, math.Inf(1)); !(maxError <= 1e-13*norm) {
		t.Errorf("maximum eigenvalue error is %g at norm %g", maxError, norm)
	}
	vectors := mat.NewDense(n, n, must(system.Vectors(ctx, dataset.IndexRange(0, n))).Data)
	var gram, scaled, transformed mat.Dense
	gram.Mul(vectors, vectors.T())
	if !mat.EqualApprox(&gram, mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)), 1e-10) {
		t.Error("the vectors are not orthonormal")
	}
	transformed.Mul(vectors, a)
	scaled.Mul(mat.NewDiagDense(n, expected), vectors)
	if maxError := floats.Distance(transformed.RawMatrix().Data, scaled.RawMatrix().Data, math.Inf(1)); !(maxError <= 1e-12*norm) {
		t.Errorf("maximum residual is %g at norm %g", maxError, norm)
	}
}

func buildGeneral(rows, cols int, elementAt func(i, j int) float64) General {
	a := NewGeneral(rows, cols)
	for i := range rows {
		for j := range cols {
			a.Row(i)[j] = elementAt(i, j)
		}
	}
	return a
}

func TestSingularValues(t *testing.T) {
	for _, level := range kernel.Levels() {
		for name, elementAt := range newTestMatrices() {
			for _, shape := range []struct{ rows, cols int }{{1, 1}, {1, 6}, {2, 2}, {3, 3}, {7, 40}, {33, 33}, {scaleTestSize(130), scaleTestSize(131)}} {
				t.Run(fmt.Sprintf("%s/%s/%dx%d", level, name, shape.rows, shape.cols), func(t *testing.T) {
					a := buildGeneral(shape.rows, shape.cols, elementAt)
					var svd mat.SVD
					if !svd.Factorize(mat.NewDense(a.Rows, a.Stride, a.Data[:a.Rows*a.Stride]), mat.SVDNone) {
						t.Fatal("gonum did not converge")
					}
					actual, expected := must(SingularValues(kernel.WithLevel(t.Context(), level), a)), svd.Values(nil)
					if maxError := floats.Distance(actual, expected, math.Inf(1)); !(maxError <= 1e-13*expected[0]) {
						t.Errorf("maximum error is %g at norm %g", maxError, expected[0])
					}
				})
			}
		}
	}
}

// Tridiagonalization and bidiagonalization share only the kernels, so each verifies the parallel
// path of the other.
func TestParallelReductionsAgreeAndAreIndependentOfThreadCount(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	const n = 1201
	elementAt := func(i, j int) float64 { return math.Sin(float64((i + 1) * (j + 1) % 1009)) }
	decompose := func(threadCount int) (eigenvalues, singularValues []float64) {
		ctx := work.WithThreads(t.Context(), threadCount)
		a, _ := buildSymmetric(n, elementAt)
		return must(Decompose(ctx, a)).Values, must(SingularValues(ctx, buildGeneral(n, n, elementAt)))
	}
	eigenvalues, singularValues := decompose(1)
	parallelEigenvalues, parallelSingularValues := decompose(3)
	if !slices.Equal(eigenvalues, parallelEigenvalues) || !slices.Equal(singularValues, parallelSingularValues) {
		t.Error("results with 1 and 3 threads differ")
	}
	for i, v := range eigenvalues {
		eigenvalues[i] = math.Abs(v)
	}
	slices.Sort(eigenvalues)
	slices.Reverse(eigenvalues)
	if maxError := floats.Distance(eigenvalues, singularValues, math.Inf(1)); !(maxError <= 1e-12*singularValues[0]) {
		t.Errorf("absolute eigenvalues and singular values differ by %g", maxError)
	}
}

func convertToSparse(a General) Sparse {
	s := Sparse{Cols: a.Cols, Offsets: []int{0}}
	for i := range a.Rows {
		for j, v := range a.Row(i) {
			if v != 0 {
				s.Indices = append(s.Indices, int32(j))
				s.Values = append(s.Values, v)
			}
		}
		s.Offsets = append(s.Offsets, len(s.Values))
	}
	return s
}

// operatorCosts select subspace iteration alone, Lanczos on a filter, and Lanczos on the operator,
// respectively.
var operatorCosts = []float64{1, 75, 1e6}

func TestFindLeadingEigenpairs(t *testing.T) {
	const count = 12
	n := scaleTestSize(300)
	random := work.NewRandom(2, "graphs")
	for name, elementAt := range map[string]func(i, j int) float64{
		"random":                           func(_, _ int) float64 { return indicator(random.IntN(12) == 0) },
		"ring":                             func(i, j int) float64 { return indicator((i+1)%n == j || (j+1)%n == i) },
		"star":                             func(i, j int) float64 { return indicator((i == 0) != (j == 0)) },
		"one edge":                         func(i, j int) float64 { return indicator(i == 0 && j == 1) },
		"multiplicity above subspace size": func(i, j int) float64 { return indicator(i/5 == j/5 && (i == j+1 || j == i+1)) },
		"multiplicity 10":                  func(i, j int) float64 { return indicator(i/30 == j/30 && (i*j+i+j)%30 < 9 && i != j) },
		"permutation":                      func(i, j int) float64 { return indicator((i+1)%n == j) },
		"lognormal weights":                func(_, _ int) float64 { return indicator(random.IntN(40) == 0) * math.Exp(5*random.NormFloat64()) },
		"one dominant edge":                func(i, j int) float64 { return indicator(random.IntN(40) == 0) + 1e8*indicator(i+j == 1) },
		"clustered eigenvalues":            func(i, j int) float64 { return indicator(i == j && i < 60) * (1 + 1e-6*random.Float64()) },
		"geometric":                        func(i, j int) float64 { return indicator(i == j) * math.Pow(0.2, float64(i)) },
	} {
		t.Run(name, func(t *testing.T) {
			a := buildGeneral(n, n, elementAt)
			sparse := convertToSparse(a)
			expected := must(SingularValues(t.Context(), a))[:count]
			operator := sparse.Gram(false)
			for _, operator.Cost = range operatorCosts {
				_, vectors, err := FindLeadingEigenpairs(t.Context(), operator, count, 1e-10)
				if err != nil {
					t.Fatal(err)
				}
				actual := must(SingularValues(t.Context(), must(sparse.ApplyToRows(t.Context(), vectors))))
				if maxError := floats.Distance(actual, expected, math.Inf(1)); !(maxError <= 1e-9*expected[0]) {
					t.Errorf("cost %g: maximum error is %g at norm %g", operator.Cost, maxError, expected[0])
				}
			}
		})
	}
}

func TestFindLeadingEigenpairsWithMultiplicityAboveBlockSize(t *testing.T) {
	const n, count = 2000, 30
	for _, perturbation := range []float64{0, 1e-9, 1e-7, 1e-5, 1e-3} {
		random := work.NewRandom(0, "multiplicity")
		diagonal := Sparse{Cols: n, Offsets: []int{0}}
		for i := range n {
			value := 1 / (1 + float64(i)/10)
			if i >= 3 && i < 23 {
				value = 0.7 * (1 + perturbation*random.Float64())
			}
			diagonal.Offsets = append(diagonal.Offsets, i+1)
			diagonal.Indices = append(diagonal.Indices, int32(i))
			diagonal.Values = append(diagonal.Values, value)
		}
		expected := slices.Sorted(slices.Values(diagonal.Values))
		slices.Reverse(expected)
		operator := diagonal.Gram(true)
		for _, operator.Cost = range operatorCosts {
			eigenvalues, _, err := FindLeadingEigenpairs(t.Context(), operator, count, 1e-10)
			if err != nil {
				t.Fatal(err)
			}
			for i, eigenvalue := range eigenvalues {
				if math.Abs(math.Sqrt(eigenvalue)-expected[i]) > 1e-9 {
					t.Fatalf("perturbation %g, cost %g: singular value %d is %v, expected %v", perturbation, operator.Cost, i, math.Sqrt(eigenvalue), expected[i])
				}
			}
		}
	}
}

func TestDecompositionsReturnContextError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	elementAt := newTestMatrices()["random"]
	a, _ := buildSymmetric(20, elementAt)
	_, decomposeErr := Decompose(ctx, a)
	_, singularErr := SingularValues(ctx, buildGeneral(20, 20, elementAt))
	_, _, leadingErr := FindLeadingEigenpairs(ctx, convertToSparse(buildGeneral(50, 50, elementAt)).Gram(false), 3, 1e-9)
	for name, err := range map[string]error{
		"Decompose":             decomposeErr,
		"SingularValues":        singularErr,
		"FindLeadingEigenpairs": leadingErr,
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s returned %v, expected context.Canceled", name, err)
		}
	}
}

func BenchmarkDense(b *testing.B) {
	ctx := work.WithThreads(b.Context(), 1)
	for _, n := range []int{70, 221, 1000} {
		source, _ := buildSymmetric(n, newTestMatrices()["random"])
		decompose := func() *Eigensystem {
			a := NewSymmetric(n)
			copy(a.Data, source.Data)
			return must(Decompose(ctx, a))
		}
		b.Run(fmt.Sprint("eigenvalues/", n), func(b *testing.B) {
			for b.Loop() {
				decompose()
			}
		})
		b.Run(fmt.Sprint("all vectors/", n), func(b *testing.B) {
			system := decompose()
			for b.Loop() {
				must(system.Vectors(ctx, dataset.IndexRange(0, n)))
			}
		})
		b.Run(fmt.Sprint("singular values/", n), func(b *testing.B) {
			a := buildGeneral(n, n, newTestMatrices()["random"])
			for b.Loop() {
				clone := a
				clone.Data = slices.Clone(a.Data)
				must(SingularValues(ctx, clone))
			}
		})
	}
}

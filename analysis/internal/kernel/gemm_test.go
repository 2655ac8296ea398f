package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"elbow/analysis/work"
)

// forEachLevel runs test as a subtest at each level in Levels.
func forEachLevel(t *testing.T, test func(ctx context.Context, t *testing.T)) {
	t.Helper()
	for _, level := range Levels() {
		t.Run(string(level), func(t *testing.T) { test(WithLevel(t.Context(), level), t) })
	}
}

// sentinel fills the padding of test matrices, to detect out-of-bounds writes.
const sentinel = 1 << 20

// generateIntegerMatrix returns a strided matrix of small integers, whose products and sums are
// exact in T.
func generateIntegerMatrix[T Float](random *rand.Rand, rows, cols int, transposed bool) Dense[T] {
	if transposed {
		return generateIntegerMatrix[T](random, cols, rows, false).T()
	}
	stride := cols + random.IntN(3)
	d := Dense[T]{Rows: rows, Cols: cols, Stride: stride, Data: slices.Repeat([]T{sentinel}, rows*stride+maxTileCols)}
	for i := range rows {
		for j := range cols {
			d.Data[i*stride+j] = T(random.IntN(17) - 8)
		}
	}
	return d
}

func elementAt[T Float](d Dense[T], i, j int) *T {
	if d.Transposed {
		i, j = j, i
	}
	return &d.Data[i*d.Stride+j]
}

func checkProduct[T Float](ctx context.Context, t *testing.T, random *rand.Rand, m, n, depth int, upperOnly bool) {
	t.Helper()
	randomBool := func() bool { return random.IntN(2) == 0 }
	a, b := generateIntegerMatrix[T](random, m, depth, randomBool()), generateIntegerMatrix[T](random, depth, n, randomBool())
	if upperOnly {
		b, n = a.T(), m
	}
	c := generateIntegerMatrix[T](random, m, n, !upperOnly && randomBool())
	alpha, beta := T(random.IntN(4)-1), T(random.IntN(3))
	expected := c
	expected.Data = slices.Clone(c.Data)
	for i := range m {
		for j := range n {
			if upperOnly && j < i {
				continue
			}
			var sum T
			for p := range depth {
				sum += *elementAt(a, i, p) * *elementAt(b, p, j)
			}
			*elementAt(expected, i, j) = alpha*sum + beta**elementAt(c, i, j)
			if beta == 0 {
				*elementAt(c, i, j) = T(math.NaN())
			}
		}
	}
	var err error
	if upperOnly {
		err = Syrk(ctx, alpha, a, beta, c)
	} else {
		err = Gemm(ctx, alpha, a, b, beta, c)
	}
	if err != nil || !slices.Equal(c.Data, expected.Data) {
		t.Fatalf("%T, %d × %d × %d, upper %v, alpha %v, beta %v: result differs from the naive product (error %v)", alpha, m, n, depth, upperOnly, alpha, beta, err)
	}
}

func TestGemmAndSyrkMatchNaiveLoops(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		random := work.NewRandom(1, "products")
		type productCase struct {
			name        string
			m, n, depth int
		}
		testCases := []productCase{
			{"zero rows", 0, 3, 3},
			{"zero columns", 3, 0, 3},
			{"zero depth", 3, 3, 0},
			{"single element", 1, 1, 1},
			{"multiple column and depth blocks", 13, 270, 300},
			{"multiple strips", 290, 70, 9},
			{"parallel", 140, 131, 260},
		}
		for i := range 40 {
			name := fmt.Sprintf("random shape %d", i)
			testCases = append(testCases, productCase{name, random.IntN(80), random.IntN(80), random.IntN(20)})
		}
		for _, testCase := range testCases {
			t.Run(testCase.name, func(t *testing.T) {
				for _, upperOnly := range []bool{false, true} {
					checkProduct[float32](ctx, t, random, testCase.m, testCase.n, testCase.depth, upperOnly)
					checkProduct[float64](ctx, t, random, testCase.m, testCase.n, testCase.depth, upperOnly)
				}
			})
		}
		checkProduct[float32](ctx, t, random, maxTaskRows+7, 20, 3, false)
	})
}

func generateNormalMatrix[T Float](rows, cols int) Dense[T] {
	random := work.NewRandom(2, "normal")
	d := NewDense[T](rows, cols, nil)
	for i := range d.Data {
		d.Data[i] = T(random.NormFloat64())
	}
	return d
}

func TestGemmIsIndependentOfThreadCount(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		a := generateNormalMatrix[float32](125, 300)
		serial, parallel := generateNormalMatrix[float32](125, 125), generateNormalMatrix[float32](125, 125)
		err := errors.Join(
			Gemm(work.WithThreads(ctx, 1), 0.3, a, a.T(), 0.7, serial),
			Gemm(work.WithThreads(ctx, 5), 0.3, a, a.T(), 0.7, parallel),
		)
		if err != nil || !slices.Equal(serial.Data, parallel.Data) {
			t.Fatalf("results with 1 and 5 threads differ (error %v)", err)
		}
	})
}

func TestProductRejectsInvalidOperands(t *testing.T) {
	a := generateNormalMatrix[float64](4, 3)
	if Gemm(t.Context(), 1, a, a, 0, generateNormalMatrix[float64](4, 3)) == nil {
		t.Error("Gemm accepted operands of 4 × 3 and 4 × 3, expected an error")
	}
	truncated := Dense[float64]{Rows: 4, Cols: 4, Stride: 4, Data: make([]float64, 15)}
	if Syrk(t.Context(), 1, a, 0, truncated) == nil {
		t.Error("Syrk accepted a 4 × 4 result with 15 elements, expected an error")
	}
}

func TestSyrkReturnsContextError(t *testing.T) {
	a := generateNormalMatrix[float64](4, 3)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Syrk(ctx, 1, a, 0, generateNormalMatrix[float64](4, 4)); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, expected context.Canceled", err)
	}
}

func generateRandomBytes(random *rand.Rand, n int) []uint8 {
	values := make([]uint8, n)
	for i := range values {
		values[i] = uint8(random.Uint32())
	}
	return values
}

// computeBiasedByteDots has the contract of kernelSet.byteTiler, so that its driver is tested on every CPU.
func computeBiasedByteDots(a []int32, aRowStride, aColStride int, b []int32) (sums [2][goTileCols]int32) {
	for r := range sums {
		for offset, word := range b {
			for shift := 0; shift < 32; shift += 8 {
				value := a[r*aRowStride+offset/goTileCols*aColStride]
				sums[r][offset%goTileCols] += (int32(uint8(value>>shift)) - 128) * int32(uint8(word>>shift))
			}
		}
	}
	return sums
}

func TestGramBytesIsExact(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		for _, testCase := range []struct {
			name       string
			rows, cols int
		}{
			{"zero rows", 0, 2},
			{"single element", 1, 1},
			{"multiple column blocks", 7, 270},
			{"partial word", 515, 67},
			{"sums above int32", 40001, 3},
		} {
			t.Run(testCase.name, func(t *testing.T) {
				rows, cols := testCase.rows, testCase.cols
				x := generateRandomBytes(work.NewRandom(3, "gram"), rows*cols)
				expected := make([]int64, cols*cols)
				for r := range rows {
					x[r*cols] = 255 // overflows int32 at the largest row count
					for offset := range expected {
						expected[offset] += int64(x[r*cols+offset/cols]) * int64(x[r*cols+offset%cols])
					}
				}
				readRow := func(i int) []uint8 { return x[i*cols:][:cols] }
				for _, threadCount := range []int{1, 3} {
					actual, err := GramBytes(work.WithThreads(ctx, threadCount), rows, cols, readRow)
					if err != nil || !slices.Equal(actual, expected) {
						t.Fatalf("%d threads: result differs from the naive Gram matrix (error %v)", threadCount, err)
					}
				}
				biased := byteGram{microKernel: newGoTiler(computeBiasedByteDots), valuesPerWord: 4, zeroCols: 1, readRow: readRow, cols: cols}
				if actual, err := biased.compute(WithLevel(ctx, Go), rows); err != nil || !slices.Equal(actual, expected) {
					t.Fatalf("biased micro-kernel: result differs from the naive Gram matrix (error %v)", err)
				}
			})
		}
	})
}

func reportThroughput(b *testing.B, multiplyAdds int) {
	b.ReportMetric(float64(multiplyAdds)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gmadd/s")
}

func benchmarkProducts[T Float](b *testing.B) {
	ctx := work.WithThreads(b.Context(), 1)
	for _, n := range []int{32, 128, 1000} {
		x, c := generateNormalMatrix[T](n, n), NewDense[T](n, n, nil)
		for name, operands := range map[string][2]Dense[T]{"ab": {x, x}, "abT": {x, x.T()}, "aTb": {x.T(), x}} {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					_ = Gemm(ctx, 1, operands[0], operands[1], 0, c)
				}
				reportThroughput(b, n*n*n)
			})
		}
	}
	x, c := generateNormalMatrix[T](2048, 768), NewDense[T](768, 768, nil)
	b.Run("syrk", func(b *testing.B) {
		for b.Loop() {
			_ = Syrk(ctx, 1, x.T(), 1, c)
		}
		reportThroughput(b, 2048*768*768/2)
	})
}

func BenchmarkFloat32(b *testing.B) { benchmarkProducts[float32](b) }
func BenchmarkFloat64(b *testing.B) { benchmarkProducts[float64](b) }

func BenchmarkGramBytes(b *testing.B) {
	const rows, cols = 16384, 784
	x := generateRandomBytes(work.NewRandom(3, "gram"), rows*cols)
	for b.Loop() {
		_, _ = GramBytes(work.WithThreads(b.Context(), 1), rows, cols, func(i int) []uint8 { return x[i*cols:][:cols] })
	}
	reportThroughput(b, rows*cols*cols/2)
}

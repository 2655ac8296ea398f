package kernel

import (
	"context"
	"math"
	"slices"
	"testing"

	"elbow/analysis/work"
)

func checkRecenter[T Element](t *testing.T, routines Routines, src []T) {
	t.Helper()
	origin := generateNormalMatrix[float64](1, len(src)).Data
	dst := slices.Repeat([]float32{sentinel}, len(src)+1)
	actual := routines.Recenter(dst, src, origin, 0.5, 4)
	expected := 0.0
	for j, v := range src {
		z := (float64(v)*0.5 - origin[j]) * 4
		expected += z * z
		if dst[j] != float32(z) {
			t.Fatalf("%T, value %d of %d: actual %v, expected %v", v, j, len(src), dst[j], z)
		}
	}
	if math.Abs(actual-expected) > 1e-12*expected || dst[len(src)] != sentinel {
		t.Fatalf("%T: sum %v, expected %v; sentinel element %v", src, actual, expected, dst[len(src)])
	}
}

func TestRecenter(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		for n := range 50 {
			checkRecenter(t, RoutinesOf(ctx), generateRandomBytes(work.NewRandom(1, "bytes"), n))
			checkRecenter(t, RoutinesOf(ctx), generateNormalMatrix[float32](1, n).Data)
			checkRecenter(t, RoutinesOf(ctx), generateNormalMatrix[float64](1, n).Data)
		}
	})
}

func TestSquaredDistance(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		random := work.NewRandom(1, "squared distance")
		for n := range 70 {
			a, b := generateRandomBytes(random, n), generateRandomBytes(random, n)
			var expected int64
			for j := range a {
				expected += (int64(a[j]) - int64(b[j])) * (int64(a[j]) - int64(b[j]))
			}
			if actual := RoutinesOf(ctx).SquaredDistance(a, b); actual != expected {
				t.Fatalf("%d values: actual %d, expected %d", n, actual, expected)
			}
		}
		const maxLength = 140_001
		actual := RoutinesOf(ctx).SquaredDistance(make([]uint8, maxLength), slices.Repeat([]uint8{255}, maxLength))
		if actual != maxLength*255*255 {
			t.Fatalf("sum above uint32: actual %d, expected %d", actual, int64(maxLength*255*255))
		}
	})
}

func TestManhattanDistances(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		for _, n := range []int{1, 2, 41} {
			floats := generateNormalMatrix[float64](2+Lanes, n).Data
			bytes := generateRandomBytes(work.NewRandom(1, "manhattan"), 8*n*(2+Lanes))
			var actual, expected [2 * Lanes]float64
			var actualBytes, expectedBytes [2 * Lanes]uint64
			for i := range expected {
				for j := range n {
					query, row := i/Lanes*n+j, 2*n+j*Lanes+i%Lanes
					expected[i] += math.Abs(floats[query] - floats[row])
					for k := range 8 {
						a, b := bytes[8*query+k], bytes[8*row+k]
						expectedBytes[i] += uint64(max(a, b) - min(a, b))
					}
				}
			}
			words := viewAs[uint64](bytes)
			RoutinesOf(ctx).ManhattanDistances(&actual, floats[:n], floats[n:], floats[2*n:])
			RoutinesOf(ctx).ManhattanByteDistances(&actualBytes, words[:n], words[n:], words[2*n:])
			if actual != expected || actualBytes != expectedBytes {
				t.Fatalf("%d words: actual %v and %v, expected %v and %v", n, actual, actualBytes, expected, expectedBytes)
			}
		}
	})
}

func TestComputeDTWRowMatchesGoImplementation(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		for channels := 1; channels <= 3; channels++ {
			const cells = 5 * Lanes
			previousRow, panel := generateNormalMatrix[float64](1, cells+Lanes).Data, generateNormalMatrix[float64](channels, cells).Data
			for i, v := range previousRow {
				previousRow[i] = []float64{v * v, v * v, math.Inf(1)}[i%3]
			}
			computeRow := func(routines Routines) []float64 {
				row, rowMinima := slices.Repeat([]float64{sentinel}, cells+1), [Lanes]float64{}
				routines.ComputeDTWRow(row[:cells], previousRow, panel, panel[7:][:channels], &rowMinima)
				return append(row, rowMinima[:]...)
			}
			if actual, expected := computeRow(RoutinesOf(ctx)), computeRow(Routines{&goKernels}); !slices.Equal(actual, expected) {
				t.Fatalf("%d channels: actual %v, expected %v", channels, actual, expected)
			}
		}
	})
}

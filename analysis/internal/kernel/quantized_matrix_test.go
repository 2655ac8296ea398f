package kernel

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"elbow/analysis/work"
)

// generateExtremeVectors returns count vectors that drive the accumulators to their positive and
// negative limits.
func generateExtremeVectors(random *rand.Rand, count, cols int) (vectors [][]float32) {
	generators := []func(j int) float64{
		func(int) float64 { return random.NormFloat64() },
		func(int) float64 { return 1 },
		func(int) float64 { return -1 },
		func(j int) float64 { return float64(j % 4 / 2) },
		func(j int) float64 { return float64(max(min(2-j, 1), 0)) },
		func(j int) float64 { return -float64(max(min(2-j, 1), 0)) },
		func(int) float64 { return random.NormFloat64() / random.NormFloat64() },
		func(int) float64 { return 0 },
		func(int) float64 { return 1e-25 * random.NormFloat64() },
		func(int) float64 { return 1e12 * random.NormFloat64() },
	}
	for i := range count {
		vector := make([]float32, cols)
		for j := range vector {
			vector[j] = float32(generators[i%len(generators)](j))
		}
		vectors = append(vectors, vector)
	}
	return vectors
}

func squaredDistance(a, b []float32) (sum float64) {
	for j := range a {
		difference := float64(a[j]) - float64(b[j])
		sum += difference * difference
	}
	return sum
}

// checkBounds verifies that each bound is at most the exact squared distance, and within
// relativeTolerance times the sum of the two squared norms.
func checkBounds(ctx context.Context, t *testing.T, precision Precision, rowCount, cols int, relativeTolerance float64) {
	t.Helper()
	random := work.NewRandom(1, "bounds")
	zeros := make([]float32, cols)
	rows, queries := generateExtremeVectors(random, rowCount, cols), generateExtremeVectors(random, 10, cols)
	matrix := NewQuantizedMatrix(ctx, precision, rowCount, cols)
	thresholds := make([]float32, len(queries))
	var quantizer Quantizer
	for i, row := range rows {
		quantizer.SetRow(matrix, i, row, squaredDistance(row, zeros))
	}
	for q, query := range queries {
		quantizer.AddQuery(matrix, query, squaredDistance(query, zeros))
		thresholds[q] = []float32{1.5 * float32(cols), float32(math.Inf(1))}[q%2]
	}
	pairCount := 0
	visit := func(q, firstRow int, hits []uint64, bounds []float32) error {
		for offset, bound := range bounds[:len(hits)*HitMaskRows] {
			i := firstRow + offset
			if hit := hits[offset/HitMaskRows]>>(offset%HitMaskRows)&1 == 1; hit != (i < rowCount && bound <= thresholds[q]) {
				t.Fatalf("query %d, row %d: hit is %v with bound %v and threshold %v", q, i, hit, bound, thresholds[q])
			}
			if i >= rowCount {
				continue
			}
			pairCount++
			exact := squaredDistance(queries[q], rows[i])
			squaredNormSum := squaredDistance(queries[q], zeros) + squaredDistance(rows[i], zeros)
			if difference := exact - float64(bound); !(difference >= 0 && difference <= relativeTolerance*squaredNormSum+1e-20) {
				t.Fatalf("%d bits, %d columns, query %d, row %d: bound %v, exact squared distance %v", precision, cols, q, i, bound, exact)
			}
		}
		return nil
	}
	err := Scan(ctx, nil, ScanLayer{Queries: &quantizer, Matrix: matrix, Thresholds: thresholds, Visit: visit})
	if err != nil || pairCount != rowCount*len(queries) {
		t.Fatalf("visited %d pairs, expected %d (error %v)", pairCount, rowCount*len(queries), err)
	}
}

func TestScanReturnsTightLowerBounds(t *testing.T) {
	forEachLevel(t, func(ctx context.Context, t *testing.T) {
		for _, testCase := range []struct {
			name       string
			rows, cols int
		}{
			{"single value", 1, 1},
			{"multiple scan blocks", maxScanRows + 70, 3},
			{"one full hit mask", 64, 16},
			{"partial hit mask and partial segment", 65, 127},
			{"one full segment", 30, 128},
			{"multiple segments", 70, 389},
		} {
			t.Run(testCase.name, func(t *testing.T) {
				checkBounds(ctx, t, Int8, testCase.rows, testCase.cols, 0.25)
				checkBounds(ctx, t, Int16, testCase.rows, testCase.cols, 0.001)
			})
		}
		t.Run("column count that could overflow int32", func(t *testing.T) { checkBounds(ctx, t, Int8, 3, 140_000, 2) })
	})
}

package spectrum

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
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

type matrixShape struct{ rows, cols int }

func TestTableValuesMatchSVD(t *testing.T) {
	random := work.NewRandom(0, "tables")
	gaussian := newGaussianCells(random)
	for _, shape := range []matrixShape{{1, 1}, {1, 5}, {2, 2}, {40, 1}, {30, 30}, {300, 21}, {13, 2500}, {9000, 9}} {
		rows, cols := shape.rows, shape.cols
		lowRank := newLowRankCells(random, rows, cols, 3, 0)
		for name, x := range map[string]dataset.Matrix{
			"bytes":           buildMatrix[uint8](rows, cols, func(_, _ int) float64 { return float64(random.IntN(256)) }),
			"saturated bytes": buildMatrix[uint8](rows, cols, func(i, j int) float64 { return 255 - float64(min(1, (i+j)%29)^1) }),
			"float32":         buildMatrix[float32](rows, cols, gaussian),
			"float32 offset":  buildMatrix[float32](rows, cols, func(i, j int) float64 { return 1e6 + lowRank(i, j) }),
			"offset":          buildMatrix[float64](rows, cols, func(i, j int) float64 { return 1e6 + 1e-4*lowRank(i, j) }),
			"graded":          buildMatrix[float64](rows, cols, func(i, j int) float64 { return lowRank(i, j) + gaussian(i, j)*math.Pow(0.1, float64(j%12)) }),
			"low noise":       buildMatrix[float64](rows, cols, newLowRankCells(random, rows, cols, 2, 1e-7)),
			"one-hot":         buildMatrix[float64](rows, cols, func(i, j int) float64 { return 0.1 * float64(min(1, (i+j)%3)) }),
			"constant":        buildMatrix[float64](rows, cols, func(_, _ int) float64 { return 0.1 }),
			"near overflow":   buildMatrix[float64](rows, cols, func(i, j int) float64 { return 1e300 * gaussian(i, j) }),
			"near underflow":  buildMatrix[float64](rows, cols, func(i, j int) float64 { return 1e-300 * gaussian(i, j) }),
		} {
			t.Run(fmt.Sprintf("%s %dx%d", name, rows, cols), func(t *testing.T) {
				expected := computeSingularValues(centerColumns(x))
				if name == "constant" {
					clear(expected)
				}
				for _, level := range kernel.Levels() {
					ctx := kernel.WithLevel(t.Context(), level)
					assertClose(t, must(Analyze(ctx, newTableDataset(x), unscaled))[0].Values, expected, 2e-9)
				}
				uncentered := analyzeSingle(t, newTableDataset(x), Options{Scale: preprocess.ScaleNone, NoCenter: true})
				assertClose(t, uncentered.Values, computeSingularValues(toGonum(x)), 2e-9)
			})
		}
	}
}

// Sums of a few repeated values accumulate rounding errors of one sign, which is the worst case
// for a Gram matrix.
func TestTallOneHotTableHasExactRank(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	const rows, cols = 600_000, 24
	for _, classCount := range []int{2, 3, 7} {
		x := buildMatrix[float32](rows, cols, func(i, j int) float64 {
			return float64(j/classCount+1) * float64(1-min(1, (i*classCount/rows+j)%classCount))
		})
		values := analyzeSingle(t, newTableDataset(x), unscaled).Values
		if values[classCount-2] < values[0]/10 || values[classCount-1] > 1e-9*values[0] {
			t.Errorf("singular values = %v, expected rank %d", values, classCount-1)
		}
	}
}

func TestTableResultsAreIndependentOfThreadCount(t *testing.T) {
	random := work.NewRandom(0, "threads")
	serialCtx, parallelCtx := work.WithThreads(t.Context(), 1), work.WithThreads(t.Context(), 5)
	for _, shape := range []matrixShape{{40_000, 30}, {30, 40_000}} {
		data := newTableDataset(buildMatrix[float32](shape.rows, shape.cols, newLowRankCells(random, shape.rows, shape.cols, 4, 1)))
		if !slices.Equal(must(Analyze(serialCtx, data, Options{}))[0].Values, must(Analyze(parallelCtx, data, Options{}))[0].Values) {
			t.Errorf("shape %v: the singular values differ between 1 and 5 threads", shape)
		}
		if !mat.Equal(toGonum(must(Embed(serialCtx, data, Options{}, 3))), toGonum(must(Embed(parallelCtx, data, Options{}, 3)))) {
			t.Errorf("shape %v: the embeddings differ between 1 and 5 threads", shape)
		}
	}
}

func TestDecomposeLeadingMatchesSVD(t *testing.T) {
	random := work.NewRandom(0, "leading")
	for _, shape := range []matrixShape{{400, 150}, {150, 400}} {
		for _, noiseDeviation := range []float64{0, 1} {
			x := buildMatrix[float64](shape.rows, shape.cols, newLowRankCells(random, shape.rows, shape.cols, 4, noiseDeviation))
			curve, _, err := must(newCenteredMatrix(t.Context(), x, nil)).decomposeLeading(t.Context(), 10)
			if err != nil || !curve.IsPartial() || curve.TotalCount != 150 {
				t.Fatalf("curve = %+v with error %v, expected 10 of 150 values", curve, err)
			}
			expected := computeSingularValues(centerColumns(x))
			assertClose(t, curve.Values, expected[:10], matrixTolerance)
			assertClose(t, []float64{curve.Norm}, []float64{floats.Norm(expected, 2)}, 1e-12)
		}
	}
}

func TestAnalyzeAppliesPreprocessing(t *testing.T) {
	const rows, cols = 50, 4
	random := work.NewRandom(0, "scaling")
	deviations := [cols]float64{1, 1, 1, 100}
	x := buildMatrix[float64](rows, cols, func(_, j int) float64 { return 5 + random.NormFloat64()*deviations[j] })
	data := newTableDataset(x)
	data.FeatureNames = []string{"a", "b", "c", "dominant"}
	result := analyzeSingle(t, data, Options{})
	if !result.Preprocessing.IsStandardized || result.Preprocessing.DominantColumn != "dominant" {
		t.Errorf("scaling = %+v, expected standardization because of the last column", result.Preprocessing)
	}
	assertClose(t, []float64{result.Norm * result.Norm}, []float64{rows * cols}, 1e-12)

	scaled, centered := toGonum(x), centerColumns(x)
	scaled.Apply(func(_, j int, value float64) float64 {
		return value * math.Sqrt(rows) / mat.Norm(centered.ColView(j), 2)
	}, scaled)
	assertClose(t, analyzeSingle(t, data, Options{NoCenter: true}).Values, computeSingularValues(scaled), 1e-10)

	withMissing := dataset.NewMatrix(3, 1, []float64{1, math.NaN(), 3}).WithMissing()
	assertClose(t, analyzeSingle(t, newTableDataset(withMissing), Options{}).Values, []float64{math.Sqrt2}, 1e-15)
}

func TestResultOfDiagonalMatrix(t *testing.T) {
	x := dataset.NewMatrix(2, 2, []float64{3, 0, 0, 4})
	result := analyzeSingle(t, newTableDataset(x), Options{NoCenter: true, Top: 1})
	for axis, expected := range map[Axis][]float64{
		AxisValue: {4, 3}, AxisVariance: {0.64, 0.36}, AxisCumulativeVariance: {0.64, 1}, AxisCumulativeValue: {4.0 / 7, 1},
	} {
		assertClose(t, result.AxisValues(axis), expected, 1e-15)
	}
	if result.DisplayedCount() != 1 || result.IsPartial() {
		t.Errorf("DisplayedCount = %d and IsPartial = %t, expected 1 and false", result.DisplayedCount(), result.IsPartial())
	}
	for percent, expected := range map[int]int{64: 1, 65: 2} {
		if actual := result.DimsForVariance(percent); actual != expected {
			t.Errorf("DimsForVariance(%d) = %d, expected %d", percent, actual, expected)
		}
	}
	assertClose(t, []float64{result.Estimates.ParticipationRatio, result.Estimates.EffectiveRank},
		[]float64{625.0 / 337, math.Pow(7.0/4, 4.0/7) * math.Pow(7.0/3, 3.0/7)}, 1e-14)
}

func TestAnalyzeErrors(t *testing.T) {
	canceledCtx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, test := range []struct {
		name     string
		ctx      context.Context
		x        dataset.Matrix
		expected error
	}{
		{"no rows", t.Context(), dataset.NewMatrix(0, 3, []float64{}), errEmpty},
		{"no columns", t.Context(), dataset.NewMatrix(3, 0, []float64{}), errEmpty},
		{"overflow", t.Context(), dataset.NewMatrix(2, 1, []float64{1.7e308, -1.7e308}), errOverflow},
		{"canceled", canceledCtx, dataset.NewMatrix(2, 1, []float64{1, 2}), context.Canceled},
	} {
		if _, err := Analyze(test.ctx, newTableDataset(test.x), unscaled); !errors.Is(err, test.expected) {
			t.Errorf("%s: error = %v, expected %v", test.name, err, test.expected)
		}
	}
}

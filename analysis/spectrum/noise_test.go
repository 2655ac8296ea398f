package spectrum

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

func TestSuggestedDims(t *testing.T) {
	for _, test := range []struct {
		name             string
		rows, cols, rank int
		noiseDeviation   float64
		expected         int
	}{
		{"strong signal", 300, 100, 4, 0.1, 4},
		{"first elbow inside the noise", 300, 300, 3, 4, 3},
		{"no noise", 300, 100, 4, 0, 4},
		{"only noise", 300, 100, 0, 1, 0},
		{"identical rows", 50, 10, 0, 0, 0},
		{"one row", 1, 10, 2, 1, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			cell := newLowRankCells(work.NewRandom(0, "suggested"), test.rows, test.cols, test.rank, test.noiseDeviation)
			result := analyzeSingle(t, newTableDataset(buildMatrix[float64](test.rows, test.cols, cell)), unscaled)
			if actual := result.SuggestedDims(); actual != test.expected {
				t.Errorf("SuggestedDims = %d with elbows %v, expected %d", actual, result.Elbows, test.expected)
			}
			if hasElbows := len(result.Elbows) > 0; hasElbows != (result.Norm > 0) {
				t.Errorf("elbows = %v for norm %v", result.Elbows, result.Norm)
			}
		})
	}
}

// Both estimates approximate (4/√3)·√n·σ for a square matrix, and λ(β)·√n·σ in general.
func TestNoiseLevelOfFullAndPartialSpectrum(t *testing.T) {
	const noiseDeviation = 2
	for _, test := range []struct {
		name       string
		rows, cols int
		lambda     float64
	}{
		{"square", 300, 300, 4 / math.Sqrt(3)},
		{"tall", 800, 200, 1.758},
	} {
		t.Run(test.name, func(t *testing.T) {
			cell := newLowRankCells(work.NewRandom(0, "partial"), test.rows, test.cols, 3, noiseDeviation)
			full := analyzeSingle(t, newTableDataset(buildMatrix[float64](test.rows, test.cols, cell)), unscaled)
			partial := Curve{Values: full.Values[:10], TotalCount: full.TotalCount, Norm: full.Norm}
			actual := []float64{full.Estimates.NoiseLevel, computeNoiseLevel(partial, test.rows-1, test.cols)}
			expected := test.lambda * math.Sqrt(float64(test.rows)) * noiseDeviation
			assertClose(t, actual, []float64{expected, expected}, 0.04)
		})
	}
}

func TestRecoverNoiseLevelPreservesSignalCount(t *testing.T) {
	random := work.NewRandom(0, "recover")
	for range 200 {
		rows, cols, constantCount := 1+random.IntN(30), 1+random.IntN(30), random.IntN(20)
		noiseDeviation := float64(random.IntN(2))
		cell := newLowRankCells(random, rows, cols, random.IntN(8), noiseDeviation)
		result := analyzeSingle(t, newTableDataset(buildMatrix[float64](rows, cols+constantCount, func(i, j int) float64 {
			if j >= cols {
				return 1
			}
			return cell(i, j)
		})), unscaled)
		level := result.RecoverNoiseLevel()
		if actual := countAbove(result.Values, level); actual != result.SignalCount() {
			t.Fatalf("%d values above the recovered level, expected %d", actual, result.SignalCount())
		}
		if noiseDeviation > 0 && rows > cols+constantCount {
			assertClose(t, []float64{level}, []float64{result.Estimates.NoiseLevel}, 1e-12)
		}
	}
}

func TestUnequalNoiseEdgeOfEqualColumnsIsTheWhiteNoiseEdge(t *testing.T) {
	const rowCount, columnCount, deviation = 400, 100, 3.0
	actual := computeUnequalNoiseEdge(slices.Repeat([]float64{deviation}, columnCount), rowCount)
	if expected := deviation * (math.Sqrt(rowCount) + math.Sqrt(columnCount)); math.Abs(actual-expected) > 1e-9 {
		t.Errorf("edge = %v, expected %v", actual, expected)
	}
}

func TestSingleCellNoiseGrowsWithExpression(t *testing.T) {
	const cellCount, geneCount, typeCount, markersPerType = 300, 400, 4, 10
	random := work.NewRandom(0, "counts")
	counts := make([]float64, cellCount*geneCount)
	for gene := range geneCount {
		baseRate := math.Exp(2*random.NormFloat64() - 3)
		for cell := range cellCount {
			rate := baseRate
			if gene/markersPerType == cell%typeCount {
				rate += 4
			}
			counts[cell*geneCount+gene] = distuv.Poisson{Lambda: rate, Src: random}.Rand()
		}
	}
	data := newTableDataset(dataset.NewMatrix(cellCount, geneCount, counts))
	data.IsSingleCell = true
	result := analyzeSingle(t, data, Options{})
	if actual := result.SuggestedDims(); actual != typeCount-1 || result.Estimates.GavishDonoho < 3*typeCount {
		t.Errorf("SuggestedDims = %d and GavishDonoho = %v, expected %d and far more", actual, result.Estimates.GavishDonoho, typeCount-1)
	}
}

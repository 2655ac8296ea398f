package spectrum

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// sampleSphere returns pointCount random points on a sphere of the given dimension, embedded
// nonlinearly in 16 columns. Each point occurs copyCount times.
func sampleSphere(pointCount, dimension, copyCount int) dataset.Matrix {
	const cols = 16
	random := work.NewRandom(uint64(dimension), "sphere")
	points := toGonum(buildMatrix[float64](pointCount, dimension+1, newGaussianCells(random)))
	return buildMatrix[float64](pointCount*copyCount, cols, func(i, j int) float64 {
		point := points.RawRowView(i % pointCount)
		return math.Sin(point[j%len(point)]/floats.Norm(point, 2) + float64(j))
	})
}

func estimateTableDims(t *testing.T, x dataset.Matrix) IntrinsicDims {
	t.Helper()
	return must(EstimateIntrinsicDims(t.Context(), newTableDataset(x), Options{}))[0]
}

func TestIntrinsicDimsRecoverManifoldDimension(t *testing.T) {
	pointCount := 2500
	if testing.Short() {
		pointCount = 900
	}
	for _, dimension := range []int{1, 2, 5} {
		actual := estimateTableDims(t, sampleSphere(pointCount, dimension, 1))
		assertClose(t, []float64{actual.TwoNN, actual.MLE}, []float64{float64(dimension), float64(dimension)}, 0.12)
		if withDuplicates := estimateTableDims(t, sampleSphere(pointCount, dimension, 3)); withDuplicates != actual {
			t.Errorf("dimension %d: estimates with duplicates = %+v, expected %+v", dimension, withDuplicates, actual)
		}
	}
}

func TestIntrinsicDimsIgnoreRepeatedMeasurements(t *testing.T) {
	const pointCount = 300
	for _, test := range []struct {
		name                string
		dimension, rowCount int
		jitter              float64
		// groupCount is 0 for no groups. Row i is in group i % groupCount.
		groupCount int
	}{
		{"a tenth repeated with rounding", 5, 330, 1e-8, 0},
		{"all repeated with rounding", 5, 600, 1e-8, 0},
		{"all repeated with noise", 5, 600, 2e-3, 0},
		{"15 copies with noise", 5, 4500, 1e-3, 0},
		{"30 copies with rounding", 5, 9000, 1e-8, 0},
		{"curve repeated with rounding", 1, 600, 1e-8, 0},
		{"surface repeated with noise", 2, 900, 1e-4, 0},
		{"two scans of each subject", 5, 600, 0.02, pointCount},
		{"ten scans of each subject", 5, 3000, 0.01, pointCount},
		{"four sites", 5, pointCount, 0, 4},
		{"groups unrelated to position", 5, pointCount, 0, 25},
	} {
		t.Run(test.name, func(t *testing.T) {
			if testing.Short() && test.rowCount > 1000 {
				t.Skip("slow under the race detector")
			}
			clean := sampleSphere(pointCount, test.dimension, 1)
			points := toGonum(clean)
			random := work.NewRandom(0, "jitter")
			data := newTableDataset(buildMatrix[float64](test.rowCount, clean.Cols(), func(i, j int) float64 {
				return points.At(i%pointCount, j) + test.jitter*random.NormFloat64()
			}))
			if test.groupCount > 0 {
				groups := make([]string, test.rowCount)
				for i := range groups {
					groups[i] = strconv.Itoa(i % test.groupCount)
				}
				data.Groups = dataset.NewLabels("group", groups)
			}
			actual := must(EstimateIntrinsicDims(t.Context(), data, unscaled))[0]
			expected := must(EstimateIntrinsicDims(t.Context(), newTableDataset(clean), unscaled))[0]
			assertClose(t, []float64{actual.TwoNN, actual.MLE}, []float64{expected.TwoNN, expected.MLE}, 0.15)
		})
	}
}

func TestIntrinsicDimsMatchDefinitionOnCleanData(t *testing.T) {
	const rowCount = 200
	points := sampleSphere(rowCount, 4, 1)
	rows := toGonum(points)
	var logRatios []float64
	inverseSum := 0.0
	for query := range rowCount {
		distances := make([]float64, rowCount)
		for row := range distances {
			distances[row] = floats.Distance(rows.RawRowView(query), rows.RawRowView(row), 2)
		}
		slices.Sort(distances)
		logRatios = append(logRatios, math.Log(distances[2]/distances[1]))
		for j := 1; j < 20; j++ {
			inverseSum += math.Log(distances[20]/distances[j]) / 19
		}
	}
	slices.Sort(logRatios)
	expectedTwoNN := 180 / (floats.Sum(logRatios[:180]) + 20*logRatios[179])
	actual := must(EstimateIntrinsicDims(t.Context(), newTableDataset(points), unscaled))[0]
	assertClose(t, []float64{actual.TwoNN, actual.MLE}, []float64{expectedTwoNN, rowCount / inverseSum}, 1e-9)
}

func TestIntrinsicDimsAreInvariantToRepeatedColumns(t *testing.T) {
	narrow := sampleSphere(40, 3, 1)
	cells := toGonum(narrow)
	wide := buildMatrix[float64](40, 100*narrow.Cols(), func(i, j int) float64 { return cells.At(i, j%narrow.Cols()) })
	actual, expected := estimateTableDims(t, wide), estimateTableDims(t, narrow)
	assertClose(t, []float64{actual.TwoNN, actual.MLE}, []float64{expected.TwoNN, expected.MLE}, 1e-9)
}

func TestIntrinsicDimsAreUndefinedWithoutManifold(t *testing.T) {
	random := work.NewRandom(0, "molecules")
	molecules := newGraphDataset(buildRandomGraph(random, 5, 6, false), buildRandomGraph(random, 6, 6, false), buildRandomGraph(random, 7, 6, false))
	molecules.IsSinglePopulation = true
	for name, data := range map[string]*dataset.Dataset{
		"two distinct rows": newTableDataset(buildMatrix[uint8](50, 3, func(i, _ int) float64 { return float64(i % 2) })),
		"equidistant rows":  newTableDataset(buildMatrix[uint8](30, 30, func(i, j int) float64 { return float64(min(1, i^j)) })),
		"one graph":         newGraphDataset(molecules.Graphs[0]),
		"molecules":         molecules,
	} {
		actual := must(EstimateIntrinsicDims(t.Context(), data, Options{}))
		if len(actual) != 1 || !math.IsNaN(actual[0].TwoNN) || !math.IsNaN(actual[0].MLE) {
			t.Errorf("%s: estimates = %+v, expected one pair of NaN", name, actual)
		}
	}
}

package spectrum

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

func TestProjectMatchesSVD(t *testing.T) {
	const dims, testRowCount = 5, 7
	random := work.NewRandom(0, "pca")
	for _, shape := range []matrixShape{{500, 12}, {40, 1500}} {
		rowCount := shape.rows + testRowCount
		x := buildMatrix[float64](rowCount, shape.cols, newLowRankCells(random, rowCount, shape.cols, 3, 0.5))
		train := x.Select(dataset.IndexRange(0, shape.rows))

		var rightVectors, expected mat.Dense
		computeSVD(centerColumns(train), mat.SVDThinV).VTo(&rightVectors)
		components := mat.DenseCopyOf(rightVectors.T())
		normalizeRowSigns(kernel.NewDense(dims, shape.cols, components.RawMatrix().Data))
		centered := toGonum(x)
		trainMeans := floats.SubTo(make([]float64, shape.cols), centered.RawRowView(0), centerColumns(train).RawRowView(0))
		centered.Apply(func(_, j int, value float64) float64 { return value - trainMeans[j] }, centered)
		expected.Mul(centered, components.Slice(0, dims, 0, shape.cols).T())

		pca := must(FitPCA(t.Context(), train, dims+1))
		assertClose(t, toGonum(must(pca.Project(t.Context(), x, dims))).RawMatrix().Data, expected.RawMatrix().Data, 1e-9)
		if _, err := pca.Project(t.Context(), dataset.NewMatrix(1, 2, []uint8{0, 0}), 1); err == nil {
			t.Errorf("expected an error for 2 columns instead of %d", shape.cols)
		}
	}
}

func TestEmbedOnAllComponentsPreservesInnerProducts(t *testing.T) {
	random := work.NewRandom(0, "distances")
	for _, test := range []struct {
		name             string
		rows, cols, rank int
	}{
		{"tall", 20, 6, 2},
		{"wide", 6, 20, 2},
		{"wide with full rank", 6, 20, 9},
		{"zero", 5, 5, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			x := buildMatrix[float64](test.rows, test.cols, newLowRankCells(random, test.rows, test.cols, test.rank, 0))
			embedding := toGonum(must(Embed(t.Context(), newTableDataset(x), unscaled, 100)))
			var actual, expected mat.Dense
			actual.Mul(embedding, embedding.T())
			expected.Mul(centerColumns(x), centerColumns(x).T())
			assertClose(t, actual.RawMatrix().Data, expected.RawMatrix().Data, 1e-10)
		})
	}
}

func BenchmarkFitPCA(b *testing.B) {
	random := work.NewRandom(0, "benchmark")
	for _, shape := range []matrixShape{{187, 378}, {221, 2415}, {20_000, 768}, {100, 500_000}} {
		b.Run(fmt.Sprintf("%dx%d", shape.rows, shape.cols), func(b *testing.B) {
			x := buildMatrix[float32](shape.rows, shape.cols, newLowRankCells(random, shape.rows, shape.cols, 4, 1))
			for b.Loop() {
				must(FitPCA(b.Context(), x, 50))
			}
		})
	}
}

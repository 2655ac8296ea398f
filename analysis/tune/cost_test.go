package tune

import (
	"slices"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
)

func TestSlowMetricsAreOmittedUnlessRequested(t *testing.T) {
	const euclidean, manhattan, cosine, dtw = neighbors.Euclidean, neighbors.Manhattan, neighbors.Cosine, neighbors.DTW
	type metrics = []neighbors.Metric
	for _, testCase := range []struct {
		name                      string
		kind                      dataset.Kind
		requested                 neighbors.Metric
		trainRows, testRows, dims int
		expected                  metrics
		expectedDiagnosticCount   int
	}{
		{"small table", dataset.Table, "", 1347, 450, 64, metrics{euclidean, manhattan, cosine}, 0},
		{"large table", dataset.Table, "", 100_000, 10_000, 384, metrics{euclidean, cosine}, 1},
		{"large table with a requested metric", dataset.Table, manhattan, 100_000, 10_000, 384, metrics{manhattan}, 0},
		{"tall table that a k-d tree searches", dataset.Table, "", 1_000_000, 250_000, 4, metrics{euclidean, manhattan, cosine}, 0},
		{"few series", dataset.Series, "", 100, 100, 150, metrics{euclidean, manhattan, cosine, dtw}, 0},
		{"many series", dataset.Series, "", 2000, 2000, 150, metrics{euclidean, manhattan, cosine}, 1},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			data := &dataset.Dataset{Kind: testCase.kind, X: dataset.NewMatrix(1, testCase.dims, make([]float64, testCase.dims))}
			data.Shape.Steps = testCase.dims
			setup := knn.Setup{TrainRows: testCase.trainRows, TestRows: testCase.testRows, Dims: testCase.dims, FeatureCount: testCase.dims}
			searches, diagnostics := omitSlowSearches(listSearches(data, knn.Options{Metric: testCase.requested}), data, setup)
			var actual metrics
			for _, search := range searches {
				actual = append(actual, search.Metric)
			}
			if actual = slices.Compact(actual); !slices.Equal(actual, testCase.expected) || len(diagnostics) != testCase.expectedDiagnosticCount {
				t.Errorf("metrics = %v with diagnostics %v, expected %v with %d", actual, diagnostics, testCase.expected, testCase.expectedDiagnosticCount)
			}
		})
	}
}

package neighbors

import (
	"context"
	"fmt"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/internal/kernel"
	"elbow/analysis/work"
)

// Every configuration that the autotuner can select must be exact, including for
// out-of-distribution queries.
func TestEveryFilterConfigIsExact(t *testing.T) {
	forEachDistribution(t, func(t *testing.T, dist distribution, generate matrixGenerator) {
		const rowCount, cols, k = 200, 141, 3
		rows := Points{X: generate(dist, 1, rowCount, cols)}
		for i, queries := range []Points{{X: generate(dist, 2, 7, cols)}, {X: generate(findDistribution("uniform-bytes"), 3, 2, cols)}} {
			options := Options{Metric: listVectorMetrics()[(i+len(dist.name))%2]}
			expected := searchNaively(rows, queries, k, options)
			for _, level := range kernel.Levels() {
				ctx := kernel.WithLevel(t.Context(), level)
				index, err := NewIndex(ctx, rows, options)
				requireNoError(t, err)
				for name, filter := range buildAllFilters(ctx, t, index) {
					index.method = filter
					actual, err := index.Search(ctx, queries, k)
					requireNoError(t, err)
					requireEqualLists(t, fmt.Sprint(level, " ", options, " ", name), actual, expected)
				}
			}
		}
	})
}

func buildAllFilters(ctx context.Context, t *testing.T, index *Index) map[string]clusteredFilter {
	t.Helper()
	rowIndices := makeIndexRange(index.rows.rowCount)
	rowNormalizer := index.fitNormalizer(rowIndices)
	normalized := rowNormalizer.normalizeRows(acquireScratch(ctx), &index.rows, rowIndices[:40]).vectors
	directions, err := findPrincipalDirections(ctx, normalized, 16)
	requireNoError(t, err)
	filtersByName := map[string]clusteredFilter{}
	for _, candidate := range []sketcher{{normalizer: rowNormalizer}, {rowNormalizer, newProjectionMatrix(directions, 16)}} {
		for _, precision := range []kernel.Precision{kernel.Int8, kernel.Int16} {
			filter, err := index.newQuantizedFilter(ctx, candidate, precision, rowIndices)
			requireNoError(t, err)
			name := fmt.Sprintf("width %d, %d bits", candidate.width(), precision)
			filtersByName[name] = clusteredFilter{filters: []*quantizedFilter{filter}}
		}
	}
	centers := &clusterCenters{rowNormalizer, kernel.NewDense(5, normalized.Cols, normalized.Data), make([]float32, 5)}
	filtersByName["clustered"], err = index.buildClusterFilters(ctx, centers, rowIndices)
	requireNoError(t, err)
	return filtersByName
}

func TestAutotunerSelectsConfigForDistribution(t *testing.T) {
	if kernel.LevelOf(t.Context()) == kernel.Go || testing.Short() {
		t.Skip("the expected configurations require SIMD kernels and a full test run")
	}
	selectFilter := func(name string) clusteredFilter {
		index, err := NewIndex(t.Context(), Points{X: generateMatrix[float32](findDistribution(name), 1, 16000, 128)}, Options{})
		requireNoError(t, err)
		return index.method.(clusteredFilter)
	}
	if filter := selectFilter("normal"); len(filter.filters) != 1 || filter.filters[0].width() != 128 {
		t.Errorf("normal data: %d filters of width %d, expected 1 of width 128", len(filter.filters), filter.filters[0].width())
	}
	if width := selectFilter("rank-2").filters[0].width(); width != 16 {
		t.Errorf("data of rank 2: width %d, expected 16", width)
	}
	if filterCount := len(selectFilter("large-binary-column").filters); filterCount != 2 {
		t.Errorf("two clusters: %d filters, expected 2", filterCount)
	}
	if rowCount := len(selectFilter("duplicates").filters[0].rowIndices); rowCount != 20 {
		t.Errorf("20 distinct rows: %d rows indexed, expected 20", rowCount)
	}
}

func TestExceededRerankBudgetTriggersFallbackFilter(t *testing.T) {
	rows := Points{X: generateMatrix[float32](findDistribution("rank-2"), 1, minAutotuneRows, 64)}
	index, err := NewIndex(t.Context(), rows, Options{})
	requireNoError(t, err)
	for _, testCase := range []struct {
		name             string
		queries          dataset.Matrix
		expectedFallback bool
	}{
		{"in-distribution queries", rows.X.Select(makeIndexRange(80)), false},
		{"out-of-distribution queries", generateMatrix[float32](distribution{"large-variance", newNormalSampler(1e4, 0)}, 2, 80, 64), true},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			actual, err := index.Search(work.WithThreads(t.Context(), 1), Points{X: testCase.queries}, 3)
			requireNoError(t, err)
			requireEqualLists(t, "rank-2", actual, searchNaively(rows, Points{X: testCase.queries}, 3, Options{}))
			if usedFallback := index.fallbackFilter.Load() != nil; usedFallback != testCase.expectedFallback {
				t.Errorf("fallback filter built: %v, expected %v", usedFallback, testCase.expectedFallback)
			}
		})
	}
}

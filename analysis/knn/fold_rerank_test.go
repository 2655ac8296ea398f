package knn

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"testing"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
)

// newHeavyTailedTable has columns of unequal scales, in which single rows change the moments.
func newHeavyTailedTable(missingFraction float64) *dataset.Dataset {
	random := newRandom(2)
	return newTable(minRerankRows, 4, func(row, column int) float64 {
		if column > 1 && random.Float64() < missingFraction {
			return math.NaN()
		}
		return math.Pow(10, float64(column)) * (float64(row%2) + random.NormFloat64()/math.Sqrt(random.Float64()))
	}, func(row int) int { return row % 2 })
}

func TestRerankedNeighborsEqualThoseOfAFitPerFold(t *testing.T) {
	for _, test := range []struct {
		name            string
		metric          neighbors.Metric
		scale           preprocess.ScaleMode
		missingFraction float64
		groupSize       int
	}{
		{"euclidean", neighbors.Euclidean, preprocess.ScaleStandard, 0, 1},
		{"manhattan with missing cells", neighbors.Manhattan, preprocess.ScaleStandard, 0.2, 1},
		{"cosine with missing cells", neighbors.Cosine, preprocess.ScaleStandard, 0.2, 1},
		{"imputation alone", neighbors.Euclidean, preprocess.ScaleNone, 0.2, 1},
		{"groups", neighbors.Euclidean, preprocess.ScaleStandard, 0.1, 5},
	} {
		t.Run(test.name, func(t *testing.T) {
			set := newHeavyTailedTable(test.missingFraction)
			if test.groupSize > 1 {
				names := make([]string, set.Len())
				for row := range names {
					names[row] = strconv.Itoa(row / test.groupSize)
				}
				set.Groups = dataset.NewLabels("subject", names)
			}
			options := Options{CV: LeaveOneOut, MaxK: 5, NoSuggest: true, K: 5, Metric: test.metric, Scale: test.scale}
			result := mustSearch(t, set, options)
			naive := naivePipeline{set: set, split: result.plan.split, options: options, tieOrder: result.plan.split.Train}
			step := 3
			if testing.Short() {
				step = 50
			}
			for i := 0; i < len(result.scored.queries); i += step {
				query := result.scored.queries[i]
				expected := naive.listTrainRows(query)
				points := naive.transformRows(expected)
				distances := make([]float64, len(points))
				for _, row := range expected {
					distances[row] = neighbors.Distance(points[query], points[row], 1, neighbors.Options{Metric: test.metric})
				}
				slices.SortFunc(expected, func(a, b int32) int { return cmp.Compare(distances[a], distances[b]) })
				actual, actualDistances := result.scored.getNeighbors(i)
				if !slices.Equal(actual, expected[:options.K]) || !slices.EqualFunc(actualDistances, dataset.Gather(distances, actual), isClose) {
					t.Fatalf("row %d: neighbors %v at %v, expected %v", query, actual, actualDistances, expected[:options.K])
				}
			}
		})
	}
}

package metrics

import (
	"slices"
	"strings"
	"testing"

	"elbow/analysis/metrics"
)

func TestMergeBins(t *testing.T) {
	for _, tc := range []struct {
		name, labels, expectedLabels string
		expectedGroups               []int
	}{
		{"few bins", "≤ 1,> 1,missing", "≤ 1,> 1,missing", []int{0, 1, 2}},
		{
			"even count of quantiles", "≤ 1,≤ 2,≤ 3,≤ 4,≤ 5,≤ 6,≤ 7,≤ 8,≤ 9,> 9", "≤ 2,≤ 4,≤ 6,≤ 8,> 8",
			[]int{0, 0, 1, 1, 2, 2, 3, 3, 4, 4},
		},
		{
			"odd count of quantiles", "≤ 1,≤ 2,≤ 3,≤ 4,≤ 5,≤ 6,≤ 7,≤ 8,> 8,missing", "≤ 2,≤ 4,≤ 6,≤ 8,> 8,missing",
			[]int{0, 0, 1, 1, 2, 2, 3, 3, 4, 5},
		},
		{"categories", "a,b,c,d,e,f,g,h,i,j,missing", "a,b,c,d,e,f,g,others,missing", []int{0, 1, 2, 3, 4, 5, 6, 7, 7, 7, 8}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			groups, labels := mergeBins(strings.Split(tc.labels, ","))
			if !slices.Equal(groups, tc.expectedGroups) || !slices.Equal(labels, strings.Split(tc.expectedLabels, ",")) {
				t.Errorf("groups %v and labels %q, expected %v and %s", groups, labels, tc.expectedGroups, tc.expectedLabels)
			}
		})
	}
}

func TestOneSeriesIndexAlwaysMeansReal(t *testing.T) {
	lines := []metrics.Line{{Name: "synthetic"}, {Name: "real to synthetic"}, {Name: "trained on real"}, {Name: "holdout rows"}, {Name: "real row 3"}}
	if actual, expected := assignSeriesIndices(lines), []int{1, 2, 0, 3, 0}; !slices.Equal(actual, expected) {
		t.Errorf("indices %v, expected %v", actual, expected)
	}
}

func TestUnorderedFeaturesAreNotJoined(t *testing.T) {
	source := metrics.Plot{XName: string(metrics.PerFeature), X: []float64{0, 1}, Lines: []metrics.Line{{Name: "synthetic", Y: []float64{3, 4}}}}
	if plot := buildCurvePlot(source); plot.Curves != nil || !slices.Equal(plot.Scatter.Y, source.Lines[0].Y) {
		t.Errorf("expected only points, got %+v", plot)
	}
}

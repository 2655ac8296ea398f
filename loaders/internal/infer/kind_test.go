package infer

import (
	"testing"

	"elbow/analysis/dataset"
)

func TestKindRules(t *testing.T) {
	const sampleCount, side = 3, 4
	generate := func(getIndex func(i, j int) int) dataset.Matrix {
		values := make([]float64, sampleCount*side*side)
		for k := range values {
			values[k] = drawNormal("entry", k/(side*side)*side*side+getIndex(k/side%side, k%side))
		}
		return dataset.NewMatrix(sampleCount, side*side, values)
	}
	general, symmetric := generate(func(i, j int) int { return side*i + j }), generate(func(i, j int) int { return side*min(i, j) + max(i, j) })
	isTested := map[string]bool{}
	for _, test := range []struct {
		name         string
		samples      Samples
		expectedKind dataset.Kind
		expectedRule string
	}{
		{"declared", Samples{X: symmetric, Axes: []int{side, side}, IsSeries: true}, dataset.Series, "declared-series"},
		{"symmetric", Samples{X: symmetric, Axes: []int{side, side}}, dataset.Graphs, "symmetric-matrices"},
		{"three axes", Samples{X: general, Axes: []int{2, 2, 4}}, dataset.Images, "image-axes"},
		{"square", Samples{X: general, Axes: []int{side, side}}, dataset.Images, "square-planes"},
		{"steps and channels", Samples{X: general, Axes: []int{8, 2}}, dataset.Series, "series-axes"},
		{"pixel names", Samples{X: general, FeatureNames: []string{"pixel1", "pixel2"}}, dataset.Images, "pixel-columns"},
		{"other names", Samples{X: general, FeatureNames: []string{"gene1", "gene2"}}, dataset.Table, ""},
	} {
		isTested[test.expectedRule] = true
		t.Run(test.name, func(t *testing.T) {
			kind, decisions := DetectKind(test.samples)
			assertEqual(t, "kind", kind, test.expectedKind)
			for _, decision := range decisions {
				assertEqual(t, "rule", decision.Rule, test.expectedRule)
			}
		})
	}
	assertEveryRuleIsTested(t, kindRules, func(rule kindRule) string { return rule.name }, isTested)
}

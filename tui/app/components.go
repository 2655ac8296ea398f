package app

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
	"elbow/tui/job"
)

// maxRankedFeatures is the number of features that are listed for a component.
const maxRankedFeatures = 200

// Components holds the leading principal components of a Spectrum.
type Components struct {
	*spectrum.Loadings
	// Ranked has, for each component, its largest nonzero loadings by descending magnitude.
	Ranked [][]FeatureLoading
}

// FeatureLoading is the weight of one feature in a component.
type FeatureLoading struct {
	Feature int
	Loading float64
}

// HasComponents reports whether ComputeComponents applies to s.
func (s *Spectrum) HasComponents() bool { return s.Dataset != nil && s.Dataset.Kind != dataset.Graphs }

// ComputeComponents returns at most count components of source.
func ComputeComponents(e *Executor, source *Spectrum, count int) *Components {
	return e.Run(job.Spec[*Components]{
		Key: job.NewKey(source.Key, "components", count), Stage: "decomposing", SizeBytes: (*Components).SizeBytes,
		Run: func(ctx context.Context, _ func(*Components)) (*Components, error) {
			loadings, err := spectrum.ComputeLoadings(ctx, source.Dataset, source.Options, count)
			if err != nil {
				return nil, err
			}
			components := &Components{Loadings: loadings, Ranked: make([][]FeatureLoading, loadings.ComponentCount())}
			return components, work.ParallelFor(ctx, len(components.Ranked), func(_ context.Context, _, i int) error {
				components.Ranked[i] = rankLoadings(loadings.GetComponent(i))
				return nil
			})
		},
	}).Value
}

// rankLoadings returns the maxRankedFeatures largest elements of a unit vector. Elements that
// differ only by rounding errors, from each other or from 0, count as equal.
func rankLoadings(loadings []float64) []FeatureLoading {
	const resolution = 1e-9
	quantize := func(loading float64) float64 { return math.Round(math.Abs(loading) / resolution) }
	var ranked []FeatureLoading
	for feature, loading := range loadings {
		if quantize(loading) > 0 {
			ranked = append(ranked, FeatureLoading{feature, loading})
		}
	}
	slices.SortFunc(ranked, func(a, b FeatureLoading) int {
		return cmp.Or(cmp.Compare(quantize(b.Loading), quantize(a.Loading)), a.Feature-b.Feature)
	})
	return slices.Clone(ranked[:min(len(ranked), maxRankedFeatures)])
}

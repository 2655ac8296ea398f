package app

import (
	"cmp"
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/knn"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/tui/job"
	"elbow/tui/option"
)

// EncodeForMetric returns input with the columns that the metric of settings compares. That is
// input itself unless the metric is Hamming, for which packed bits are unpacked and a category counts once.
func EncodeForMetric(e *Executor, input *Input, settings *option.Settings) *Input {
	if input == nil {
		return nil
	}
	isHamming := cmp.Or(settings.Search.Metric, knn.SelectDefaultMetric(input.Dataset)) == neighbors.Hamming
	if !isHamming && settings.Packing == "" {
		return input
	}
	if err := checkHammingSettings(input.Dataset, settings, isHamming); err != nil {
		e.markIncomplete(input.wrapError(err))
		return nil
	}
	if input.Kind == dataset.Graphs {
		return input
	}
	key, packing := job.NewKey(input.Key, "hamming", settings.Packing), settings.Packing
	encoded := e.Run(job.Spec[*Input]{
		Key: key, Stage: "encoding", SizeBytes: (*Input).SizeBytes,
		Run: func(ctx context.Context, _ func(*Input)) (*Input, error) {
			encoder, decision, err := preprocess.NewHammingEncoder(ctx, input.Dataset, packing)
			if err != nil {
				return nil, input.wrapError(err)
			}
			data, err := encoder.Encode(ctx, input.Dataset)
			decision.Flag = "--packed " + string(preprocess.Packed)
			if data.X.IsPackedBits() {
				decision.Flag = "--packed " + string(preprocess.Unpacked)
			}
			data.LoadInfo.Decisions = append(slices.Clip(data.LoadInfo.Decisions), decision)
			return &Input{Dataset: data, Path: input.Path, Key: key, Encoder: encoder, Unencoded: input.Dataset}, input.wrapError(err)
		},
	}).Value
	// The encoded data set takes the position of its source, so that its decision is reported with the others.
	if index := slices.IndexFunc(e.datasets, func(data *dataset.Dataset) bool { return data.X == input.X }); encoded != nil && index >= 0 {
		e.datasets[index] = encoded.Dataset
	}
	return encoded
}

// checkHammingSettings returns an error if settings would make the values of data other than bits or categories.
func checkHammingSettings(data *dataset.Dataset, settings *option.Settings, isHamming bool) error {
	const needsIntegers = "makes fractions of the values, but the hamming metric compares bits or categories"
	hasFractionalWeight := func(graph *dataset.Graph) bool {
		return slices.ContainsFunc(graph.Transform(settings.Adjacency).Weights, func(weight float64) bool { return weight != math.Floor(weight) })
	}
	switch {
	case !isHamming:
		return diagnostic.ForOption(diagnostic.Packed, "applies only to the hamming metric").WithFix(diagnostic.Metric, string(neighbors.Hamming), "")
	case settings.Scale == preprocess.ScaleStandard:
		return diagnostic.ForOption(diagnostic.Scale, "%s %s", settings.Scale, needsIntegers)
	case settings.Transform.IsExplicit():
		return diagnostic.ForOption(diagnostic.Transform, "%s %s", settings.Transform, needsIntegers)
	case data.Kind != dataset.Graphs:
		return nil
	case settings.Packing != "":
		return diagnostic.ForOption(diagnostic.Packed, "does not apply to graphs")
	case cmp.Or(settings.Search.Features, knn.Adjacency) != knn.Adjacency:
		return diagnostic.ForOption(diagnostic.Features, "%s has no bits or categories for the hamming metric to compare", settings.Search.Features)
	case slices.ContainsFunc(data.Graphs, hasFractionalWeight):
		return diagnostic.ForOption(diagnostic.Metric, "hamming counts the edges that differ, but their weights are fractional").
			WithFix(diagnostic.Edges, string(dataset.EdgesBinary), "")
	}
	return nil
}

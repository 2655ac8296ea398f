package knn

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/split"
)

// ComputePoints returns every row of set, and of set.Test if it has one, in the space where Search
// measures distances. Preprocessing and PCA are fitted on the rows of set. It reads no labels and
// ignores the options of the split, so setup describes only the features and the metric.
func ComputePoints(ctx context.Context, set *dataset.Dataset, options Options) (parts []neighbors.Points, setup Setup, err error) {
	plan := evaluationPlan{
		set: set, options: options, setup: Setup{LargestK: set.Len()},
		split: &split.Split{Train: dataset.IndexRange(0, set.Len()), TestSet: set},
	}
	if set.Test != nil {
		plan.split.TestSet, plan.split.Test = set.Test, dataset.IndexRange(0, set.Test.Len())
	}
	if err := options.ValidateForKind(set.Kind); err != nil {
		return nil, setup, err
	}
	if err := plan.selectMetric(); err != nil {
		return nil, setup, err
	}
	evaluator, err := newEvaluatorFromPlan(ctx, plan)
	if err != nil {
		return nil, setup, err
	}
	if err := evaluator.ValidateDims(options.Dims); err != nil {
		return nil, setup, err
	}
	builder := searchRequest{Evaluator: evaluator}.newResultBuilder(0, options.Dims)
	s := searcher{features: evaluator.source.unreduced, builders: []*resultBuilder{builder}}
	if !evaluator.source.usesPCA() {
		if s.features, err = evaluator.source.computeFeatures(ctx, builder.Dims); err != nil {
			return nil, setup, err
		}
	}
	fold, err := evaluator.preprocessFold(ctx, s.features, plan.split.Train, plan.split.Test, builder.componentCount)
	if err != nil {
		return nil, setup, err
	}
	s.recordPreprocessing(fold.summary)
	points := fold.selectComponents(builder.componentCount)
	builder.Metric = points.resolveMetric(builder.Metric)
	if set.Test == nil {
		return []neighbors.Points{points.train}, builder.Setup, nil
	}
	return []neighbors.Points{points.train, points.test}, builder.Setup, nil
}

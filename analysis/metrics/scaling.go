package metrics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
)

// scaleFunc returns the preprocessed rows of a matrix.
type scaleFunc func(context.Context, dataset.Matrix) (dataset.Matrix, error)

// fitScaling fits the preprocessing on sets[0], the real set. It updates c.layout if that selects features.
func (c *comparison) fitScaling(ctx context.Context, sets []*dataset.Dataset) (scaleFunc, error) {
	training := *sets[0]
	training.Test = nil
	if i := slices.IndexFunc(sets, func(set *dataset.Dataset) bool { return set.X.HasMissing() }); i >= 0 {
		training.Test = sets[i]
		c.addDiagnosticf("missing cells are imputed with the column means of %s", training.Name)
	}
	isAuto := c.opt.Scale != preprocess.ScaleNone && c.opt.Scale != preprocess.ScaleStandard
	if c.opt.TopFeatures > 0 && training.Kind != dataset.Table {
		return nil, diagnostic.ForOption(diagnostic.TopFeatures, "applies only to tables in a comparison, but the kind of the data is %s", training.Kind)
	}
	if isAuto && !c.opt.Transform.IsExplicit() && training.Kind == dataset.Series && c.layout.features > 1 {
		if scale, err := c.fitChannelScaling(ctx, &training); scale != nil || err != nil {
			return scale, err
		}
	}
	pipeline, choice, err := preprocess.Fit(ctx, &training, c.opt.Config)
	if err != nil {
		return nil, err
	}
	c.table.FeatureSteps = choice.FeatureSteps
	if choice.IsTransformed() {
		c.addDiagnosticf("values get the %s transform, except in the tests of columns and pairs", choice.Transform)
	}
	if choice.SelectedCount > 0 {
		c.addDiagnosticf("the metrics use the %d of %d features that vary most in %s", choice.SelectedCount, choice.InputCount, training.Name)
		c.layout.features, c.layout.set = choice.SelectedCount, pipeline.DescribeOutput(&training, dataset.Matrix{})
	}
	switch {
	case !choice.IsStandardized && choice.IsTransformed():
	case !choice.IsStandardized && choice.Reason != "":
		c.addDiagnosticf("values are not rescaled: %s", choice.Reason)
	case !choice.IsStandardized:
		c.addDiagnosticf("values are not rescaled")
	case choice.DominantColumn != "":
		c.addDiagnosticf("columns are standardised on %s, because %s would dominate the distances", training.Name, choice.DominantColumn)
	default:
		c.addDiagnosticf("columns are standardised on %s", training.Name)
	}
	return pipeline.Apply, nil
}

// fitChannelScaling standardizes each channel over all of its steps, which keeps the shape of a
// series. It returns nil if the standard deviations of the channels are similar.
func (c *comparison) fitChannelScaling(ctx context.Context, training *dataset.Dataset) (scaleFunc, error) {
	const maxDeviationRatio, roundingError = 4, 1e-6
	var summary columnSummary
	var err error
	if summary.mean, summary.deviation, err = dataset.ComputeMoments(ctx, training.X.Scaled(nil)); err != nil {
		return nil, err
	}
	means, deviations, factors := make([]float64, c.layout.features), make([]float64, c.layout.features), make([]float64, c.layout.features)
	smallest := math.Inf(1)
	for channel, group := range c.layout.groupColumns(PerFeature) {
		mean, variance := summary.poolMoments(group)
		means[channel] = mean
		factors[channel] = 1 / max(1, math.Abs(mean))
		if deviation := math.Sqrt(variance); deviation > roundingError*math.Abs(mean) {
			deviations[channel] = deviation
			factors[channel] = 1 / deviation
			smallest = min(smallest, deviation)
		}
	}
	dominant := floats.MaxIdx(deviations)
	if deviations[dominant] <= maxDeviationRatio*smallest {
		return nil, nil
	}
	c.addDiagnosticf("channels are standardised on %s, because %s would dominate the distances",
		training.Name, training.ListChannelNames()[dominant])
	scaling := &dataset.Scaling{Mean: slices.Repeat(means, c.layout.steps), Factor: slices.Repeat(factors, c.layout.steps)}
	return func(_ context.Context, x dataset.Matrix) (dataset.Matrix, error) { return x.Scaled(scaling), nil }, nil
}

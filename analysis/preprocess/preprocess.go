// Package preprocess fits one pipeline on training rows and applies it to any rows. Its steps are,
// in order: impute, transform, select features, standardize.
package preprocess

import (
	"cmp"
	"context"
	"math"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
)

// ScaleMode selects when columns are standardized.
type ScaleMode string

// The scale modes. The zero value means ScaleAuto.
const (
	ScaleAuto     ScaleMode = "auto"
	ScaleNone     ScaleMode = "none"
	ScaleStandard ScaleMode = "standard"
)

// Config selects the steps of a Pipeline. The zero value selects the defaults.
type Config struct {
	Transform Transform
	// TopFeatures is the number of columns to keep, by their variance after Transform. Zero means all.
	TopFeatures int
	Scale       ScaleMode
}

// ListGraphProblems returns a diagnostic for each step of c that cannot apply to graphs.
func (c Config) ListGraphProblems() (problems diagnostic.List) {
	if c.Transform.IsExplicit() {
		problems.Add(diagnostic.ForOption(diagnostic.Transform, "%s does not apply to graphs", c.Transform).WithFix(diagnostic.Edges, "", "transforms their weights"))
	}
	if c.TopFeatures > 0 {
		problems.Add(diagnostic.ForOption(diagnostic.TopFeatures, "does not apply to graphs"))
	}
	return problems
}

// Validate returns an error if c has a step that does not apply to samples of the given kind.
func (c Config) Validate(kind dataset.Kind) error {
	if c.TopFeatures < 0 {
		return diagnostic.ForOption(diagnostic.TopFeatures, "must not be negative, but is %d", c.TopFeatures)
	}
	if problems := c.ListGraphProblems(); len(problems) > 0 && kind == dataset.Graphs {
		return problems[0]
	}
	return nil
}

// FeatureSteps records the transform and the selection of a Pipeline.
type FeatureSteps struct {
	// Transform is never TransformAuto. It is empty if no Pipeline was fitted.
	Transform Transform
	// SelectedCount of InputCount columns are kept. Both are 0 if all are kept.
	SelectedCount, InputCount int
}

// IsTransformed reports whether a transform changes the values.
func (s FeatureSteps) IsTransformed() bool { return s.Transform.IsExplicit() }

// Summary records the steps of a Pipeline.
type Summary struct {
	FeatureSteps
	ScaleChoice
}

// Pipeline is fitted preprocessing. A nil Pipeline is the identity.
type Pipeline struct {
	// imputation applies to the input. It is nil if no cell is missing.
	imputation *dataset.Scaling
	transform  rowTransform
	// selectedColumns is in ascending order. It is nil if all columns are kept.
	selectedColumns []int32
	// standardization applies to the selected columns. It is nil if they are not standardized.
	standardization *dataset.Scaling
}

// copiesRows reports whether p has a step that a view cannot apply.
func (p *Pipeline) copiesRows() bool {
	return p.transform.kind.IsExplicit() || p.selectedColumns != nil
}

// DependsOnTrainingRows reports whether p has a parameter that was estimated from its training rows.
func (p *Pipeline) DependsOnTrainingRows() bool {
	return p != nil && (p.imputation != nil || p.transform.kind == TransformCounts || p.selectedColumns != nil || p.standardization != nil)
}

// SelectedColumns returns the input column of each output column, or nil if all are kept.
func (p *Pipeline) SelectedColumns() []int32 {
	if p == nil {
		return nil
	}
	return p.selectedColumns
}

// GetStandardization returns the scaling of the selected columns, or nil if they are not standardized.
func (p *Pipeline) GetStandardization() *dataset.Scaling {
	if p == nil {
		return nil
	}
	return p.standardization
}

// Apply applies p, which may be nil, to the stored values of x. The result is sparse if x is. It is
// a view unless p transforms or selects, so select the rows first.
func (p *Pipeline) Apply(ctx context.Context, x dataset.Matrix) (dataset.Matrix, error) {
	if p == nil {
		return x.Scaled(nil), nil
	}
	if !p.copiesRows() {
		return x.Scaled(cmp.Or(p.standardization, p.imputation)), nil // standardization also imputes
	}
	copied, err := dataset.MapRows(ctx, x.Scaled(p.imputation), p.transform.apply, p.selectedColumns)
	return copied.Scaled(p.standardization), err
}

// Fit fits a Pipeline on the rows of train, excluding train.Test. The Pipeline is nil if no step
// changes the values.
func Fit(ctx context.Context, train *dataset.Dataset, config Config) (*Pipeline, Summary, error) {
	p := &Pipeline{}
	x := train.X.Scaled(nil)
	if x.HasMissing() || train.Test != nil && train.Test.X.HasMissing() {
		means, _, err := dataset.ComputeMoments(ctx, x)
		if err != nil {
			return nil, Summary{}, err
		}
		p.imputation = &dataset.Scaling{Mean: means}
	}
	var err error
	if p.transform, err = fitTransform(ctx, train, x.Scaled(p.imputation), config.Transform); err != nil {
		return nil, Summary{}, err
	}
	summary := Summary{Transform: p.transform.kind}
	if config.TopFeatures > 0 && config.TopFeatures < x.Cols() {
		if err := p.fitSelection(ctx, x, config.TopFeatures); err != nil {
			return nil, Summary{}, err
		}
		summary.SelectedCount, summary.InputCount = config.TopFeatures, x.Cols()
	}
	if summary.ScaleChoice, err = p.fitStandardization(ctx, train, config.Scale); err != nil {
		return nil, Summary{}, err
	}
	if !p.copiesRows() && !p.DependsOnTrainingRows() {
		return nil, summary, nil
	}
	return p, summary, nil
}

// fitSelection sets p.selectedColumns. The earlier steps must be fitted.
func (p *Pipeline) fitSelection(ctx context.Context, x dataset.Matrix, count int) error {
	transformed, err := p.Apply(ctx, x)
	if err == nil {
		p.selectedColumns, err = selectTopFeatures(ctx, transformed, count)
	}
	return err
}

// fitStandardization sets p.standardization if mode calls for it. The earlier steps must be fitted.
func (p *Pipeline) fitStandardization(ctx context.Context, train *dataset.Dataset, mode ScaleMode) (ScaleChoice, error) {
	choice, isDecided := chooseScaleWithoutValues(train, mode)
	if !choice.IsStandardized && (p.transform.kind == TransformL2 || p.transform.kind == TransformCounts) {
		return ScaleChoice{}, nil // these transforms give all columns one unit
	}
	if isDecided && !choice.IsStandardized {
		return choice, nil
	}
	input := train
	if p.copiesRows() {
		x, err := p.Apply(ctx, train.X)
		if err != nil {
			return ScaleChoice{}, err
		}
		input = p.DescribeOutput(train, x)
	}
	columns, err := computeColumnMoments(ctx, input.X.Scaled(nil))
	if err == nil && !isDecided {
		choice = chooseScaleFromValues(input, columns, func() (isSparse, isCounts bool) { return classifyCells(ctx, input.X.Scaled(nil)) })
		err = ctx.Err()
	}
	if err == nil && choice.IsStandardized {
		p.standardization = &dataset.Scaling{Mean: columns.means, Factor: columns.computeScaleFactors()}
	}
	return choice, err
}

// DescribeOutput returns a copy of data whose X is x, a result of Apply. If p selects columns, the
// copy is a table of those, with their names and without a Schema. p may be nil.
func (p *Pipeline) DescribeOutput(data *dataset.Dataset, x dataset.Matrix) *dataset.Dataset {
	output := *data
	output.X = x
	if columns := p.SelectedColumns(); columns != nil {
		output.Kind, output.Shape, output.Schema, output.Ragged = dataset.Table, dataset.Shape{}, nil, nil
		output.FeatureNames = make([]string, len(columns))
		for j, column := range columns {
			output.FeatureNames[j] = data.FeatureName(int(column))
		}
	}
	return &output
}

// columnMoments holds the mean and the population standard deviation of each column.
type columnMoments struct {
	means, deviations []float64
	// isRoundingNoise marks the columns that vary only by rounding errors. Their deviation is 0.
	isRoundingNoise []bool
}

func computeColumnMoments(ctx context.Context, x dataset.Matrix) (columnMoments, error) {
	means, deviations, err := dataset.ComputeMoments(ctx, x)
	if err != nil {
		return columnMoments{}, err
	}
	isRoundingNoise := make([]bool, len(means))
	for column := range means {
		if variesOnlyByRounding(ctx, x, column, means[column], deviations[column]) {
			isRoundingNoise[column] = true
			deviations[column] = 0
		}
	}
	return columnMoments{means, deviations, isRoundingNoise}, ctx.Err()
}

// computeScaleFactors returns the reciprocal of each standard deviation. The factor of a constant
// column is 1, or less if its rounding errors would otherwise be large.
func (c columnMoments) computeScaleFactors() []float64 {
	factors := make([]float64, len(c.deviations))
	for column, deviation := range c.deviations {
		switch {
		case deviation > 0:
			factors[column] = 1 / deviation
		case c.isRoundingNoise[column]:
			factors[column] = 1 / max(1, math.Abs(c.means[column]))
		default:
			factors[column] = 1
		}
	}
	return factors
}

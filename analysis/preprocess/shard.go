package preprocess

import (
	"context"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// ShardProfile holds what standardization needs to know about rows that are not in memory, apart
// from their means and deviations. The profiles of shards merge into that of their stacked rows.
type ShardProfile struct {
	Kind         dataset.Kind `json:"kind"`
	FeatureNames []string     `json:"feature_names"`
	// OneHotCount is the number of features that encode categorical columns.
	OneHotCount int `json:"one_hot_features"`
	// Transform is never TransformAuto.
	Transform Transform `json:"transform"`
	// NonzeroCount and NonCountCount are the cellCounts, if ScaleAuto can depend on them.
	NonzeroCount  int `json:"nonzero_cells"`
	NonCountCount int `json:"non_count_cells"`
	// RoundedColumns lists, in ascending order, the columns whose values could all be one number
	// with rounding errors.
	RoundedColumns []int32 `json:"rounded_columns"`
}

// TransformShard applies the transform of config to data, and returns the result with its missing
// cells unfilled. It is an error if a step of config depends on the rows of other shards in a way
// that moments cannot represent.
func TransformShard(ctx context.Context, data *dataset.Dataset, config Config) (dataset.Matrix, ShardProfile, error) {
	x := data.X.Scaled(nil)
	profile := ShardProfile{Kind: data.Kind, FeatureNames: data.FeatureNames, OneHotCount: countOneHotFeatures(data)}
	transform, err := fitTransform(ctx, data, x, config.Transform)
	switch {
	case err != nil:
	case config.TopFeatures > 0:
		err = diagnostic.ForOption(diagnostic.TopFeatures, "would select other columns in each shard, so their moments could not merge")
	case transform.kind == TransformCounts:
		err = diagnostic.ForOption(diagnostic.Transform, "counts needs the median total of all shards, so their moments could not merge").
			WithFix(diagnostic.Transform, string(TransformLog1p), "").WithFix(diagnostic.Transform, string(TransformNone), "")
	case transform.kind.IsExplicit() && x.HasMissing():
		err = diagnostic.ForOption(diagnostic.Transform, "%s needs missing cells filled with the means of all shards, so their moments could not merge", transform.kind).
			WithFix(diagnostic.Missing, "drop", "")
	case transform.kind.IsExplicit():
		x, err = dataset.MapRows(ctx, x, transform.apply, nil)
	}
	if err != nil {
		return x, profile, err
	}
	profile.Transform = transform.kind
	if _, isDecided := chooseScaleWithoutValues(data, ScaleAuto); !isDecided && x.Cols() >= minCountColumns {
		var cells cellCounts
		var buffer []float64
		err = work.SerialFor(ctx, x.Rows(), func(row int) { cells.addRow(x.ReadStoredValues(row, &buffer), 1) })
		profile.NonzeroCount, profile.NonCountCount = cells.nonzero, cells.nonCount
	}
	return x, profile, err
}

// FindRoundedColumns sets p.RoundedColumns for the result x of TransformShard, whose columns have
// the given moments.
func (p *ShardProfile) FindRoundedColumns(ctx context.Context, x dataset.Matrix, means, deviations []float64) {
	for column, mean := range means {
		isRounded := hasFloat32Precision(mean) || math.Abs(mean) < maxResidue && hasResidueMantissa(mean)
		if deviations[column] > 0 {
			isRounded = variesOnlyByRounding(ctx, x, column, mean, deviations[column])
		}
		if isRounded {
			p.RoundedColumns = append(p.RoundedColumns, int32(column))
		}
	}
}

// Merge adds the rows of other, which must have the same columns and transform, to p.
func (p *ShardProfile) Merge(other *ShardProfile) {
	p.NonzeroCount += other.NonzeroCount
	p.NonCountCount += other.NonCountCount
	p.RoundedColumns = slices.DeleteFunc(slices.Clone(p.RoundedColumns), func(column int32) bool { return !other.isRounded(column) })
}

func (p *ShardProfile) isRounded(column int32) bool {
	_, found := slices.BinarySearch(p.RoundedColumns, column)
	return found
}

// FitScale returns the Summary that Fit gives under mode for rowCount rows with the profile p and
// the given column moments, and the factor by which it multiplies each column.
func (p *ShardProfile) FitScale(mode ScaleMode, rowCount int, means, deviations []float64, hasMissing bool) (Summary, []float64) {
	// The rules read only the description of the columns from this data set.
	data := &dataset.Dataset{
		Kind: p.Kind, FeatureNames: p.FeatureNames, X: dataset.NewMatrix(0, len(means), []float64{}),
		Schema: &dataset.Schema{Columns: []dataset.Column{{Type: dataset.TypeCategorical, FeatureCount: p.OneHotCount}}},
	}
	if hasMissing {
		data.X = data.X.WithMissing()
	}
	columns := columnMoments{means, slices.Clone(deviations), make([]bool, len(means))}
	for column, deviation := range deviations {
		magnitude := math.Abs(means[column])
		isSmall := deviation <= maxFloat32Noise*magnitude || max(magnitude, deviation) < maxResidue
		if deviation > 0 && (deviation <= maxFloat64Noise*magnitude || isSmall && p.isRounded(int32(column))) {
			columns.isRoundingNoise[column], columns.deviations[column] = true, 0
		}
	}
	choice, isDecided := chooseScaleWithoutValues(data, mode)
	switch {
	case !choice.IsStandardized && p.Transform == TransformL2:
		choice = ScaleChoice{}
	case !isDecided:
		cells := cellCounts{p.NonzeroCount, p.NonCountCount}
		choice = chooseScaleFromValues(data, columns, func() (isSparse, isCounts bool) { return cells.classify(rowCount * len(means)) })
	}
	summary := Summary{Transform: p.Transform, ScaleChoice: choice}
	if choice.IsStandardized {
		return summary, columns.computeScaleFactors()
	}
	return summary, slices.Repeat([]float64{1}, len(means))
}

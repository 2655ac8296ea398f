// Package spectrum estimates the dimensionality of data. It computes the singular values of a
// matrix or of each graph in a population, their elbows, other dimension estimates, and
// projections on the leading components.
package spectrum

import (
	"cmp"
	"context"
	"errors"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

const (
	// maxDenseSize is the largest min(rows, columns) for which all singular values are computed.
	maxDenseSize = 5000
	// defaultLeadingCount and maxLeadingCount bound the number of values that are computed for a
	// matrix larger than maxDenseSize.
	defaultLeadingCount = 50
	maxLeadingCount     = 500

	defaultElbowCount = 3
)

var (
	errEmpty    = errors.New("cannot decompose a matrix with 0 rows or 0 columns")
	errOverflow = errors.New("the sum of the values overflows float64: divide them by a constant")
)

// Options configures Analyze. The zero value selects the defaults.
type Options struct {
	// Config does not apply to graphs.
	preprocess.Config
	Adjacency dataset.AdjacencyOptions
	// Elbows is the maximum number of elbows. Zero means defaultElbowCount.
	Elbows int
	// Top is the number of values to display, and to compute for a partial spectrum. Zero means all.
	Top      int
	NoCenter bool
	// Seed selects the queries of EstimateIntrinsicDims. No singular value depends on it.
	Seed uint64
}

func (o Options) withDefaults() Options {
	o.Transform = cmp.Or(o.Transform, preprocess.TransformAuto)
	o.Scale = cmp.Or(o.Scale, preprocess.ScaleAuto)
	o.Adjacency.Edges = cmp.Or(o.Adjacency.Edges, dataset.EdgesWeighted)
	o.Adjacency.Triangle = cmp.Or(o.Adjacency.Triangle, dataset.TriangleBoth)
	o.Elbows = cmp.Or(max(o.Elbows, 0), defaultElbowCount)
	o.Top = max(o.Top, 0)
	return o
}

// chooseLeadingCount returns the number of values to compute if the spectrum of a matrix with
// min(rows, columns) = size is partial.
func (o Options) chooseLeadingCount(size int) (int, error) {
	if size > maxDenseSize && o.Top > maxLeadingCount {
		return 0, diagnostic.ForOption(diagnostic.Top, "must be at most %d, not %d, for a matrix with over %d rows and columns",
			maxLeadingCount, o.Top, maxDenseSize)
	}
	return cmp.Or(o.Top, defaultLeadingCount), nil
}

// Analyze computes the spectrum of data, excluding data.Test. It returns one result, or for
// graphs one for each atlas in ascending order of node count.
func Analyze(ctx context.Context, data *dataset.Dataset, options Options) ([]*Result, error) {
	options = options.withDefaults()
	if data.Kind == dataset.Graphs {
		return analyzeGraphs(ctx, data, options)
	}
	matrix, samples, err := centerSamples(work.WithProgressRange(ctx, "centring", 0, 0.1), data, options)
	if err != nil {
		return nil, err
	}
	leadingCount, err := options.chooseLeadingCount(matrix.minSize())
	if err != nil {
		return nil, err
	}
	curve, _, err := matrix.decompose(work.WithProgressRange(ctx, "decomposing", 0.1, 1), leadingCount, 0)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Name: data.Name, Kind: data.Kind, Rows: data.X.Rows(), Features: data.X.Cols(), Options: options,
		Curve: curve, Estimates: computeEstimates(curve, matrix.effectiveRows, matrix.effectiveCols), Preprocessing: samples.preprocessing,
	}
	if (data.IsSingleCell || samples.preprocessing.Transform == preprocess.TransformCounts) && !options.NoCenter {
		_, deviations, err := dataset.ComputeMoments(work.WithoutProgress(ctx), samples.x)
		if err != nil {
			return nil, err
		}
		result.Estimates.NoiseLevel = max(result.Estimates.NoiseLevel, computeUnequalNoiseEdge(deviations, result.Rows))
	}
	return []*Result{result.WithElbows(options.Elbows)}, nil
}

// sampleMatrix has one row for each sample: its preprocessed features, or the flattened adjacency
// matrix of a graph.
type sampleMatrix struct {
	x dataset.Matrix
	// pipeline is already applied to x. It is nil for graphs.
	pipeline      *preprocess.Pipeline
	preprocessing preprocess.Summary
}

func buildSampleMatrix(ctx context.Context, data *dataset.Dataset, options Options) (samples sampleMatrix, err error) {
	if data.Kind == dataset.Graphs {
		samples.x, err = dataset.BuildAdjacencyMatrix(ctx, data.Graphs, options.Adjacency)
		return samples, err
	}
	if samples.pipeline, samples.preprocessing, err = preprocess.Fit(ctx, data, options.Config); err != nil {
		return samples, err
	}
	samples.x, err = samples.pipeline.Apply(ctx, data.X)
	return samples, err
}

// centerSamples returns the sample matrix of data, and that matrix centered unless options.NoCenter is set.
func centerSamples(ctx context.Context, data *dataset.Dataset, options Options) (*centeredMatrix, sampleMatrix, error) {
	samples, err := buildSampleMatrix(ctx, data, options)
	if err != nil {
		return nil, samples, err
	}
	var origin []float64
	if options.NoCenter {
		// Standardization subtracts the column means. The image of the zero vector as origin adds them back.
		origin = samples.x.FillValues()
	}
	matrix, err := newCenteredMatrix(ctx, samples.x, origin)
	return matrix, samples, err
}

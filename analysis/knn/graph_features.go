package knn

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// maxLowRankCells bounds the sum of the squared node counts. Each cell takes about 32 bytes.
const maxLowRankCells = 1 << 26

// graphFeaturizer computes features for graphs: those of the training part, followed by those
// of an official test part.
type graphFeaturizer struct {
	*evaluationPlan
	graphs []*dataset.Graph
}

func (p *evaluationPlan) newGraphSource(ctx context.Context) (featureSource, error) {
	f := graphFeaturizer{evaluationPlan: p, graphs: p.set.Graphs}
	if p.split.TestSet != p.set {
		f.graphs = slices.Concat(p.set.Graphs, p.split.TestSet.Graphs)
	}
	p.setup.Features = cmp.Or(p.options.Features, Adjacency)
	switch p.setup.Features {
	case Adjacency:
		return f.newAdjacencySource(ctx)
	case LowRank:
		return f.newLowRankSource(ctx)
	case Spectrum:
		return f.newSpectrumSource(ctx)
	case Edges, MaxDegree, Density:
		return f.newStatisticSource(ctx)
	default:
		return featureSource{}, diagnostic.ForOption(diagnostic.Features, "has no value %q", p.options.Features)
	}
}

// splitFeatures divides x, which has a row for each of f.graphs, into the training and test parts.
func (f graphFeaturizer) splitFeatures(x dataset.Matrix) featureData {
	selectRange := func(start, end int) *dataset.Dataset {
		return &dataset.Dataset{Kind: dataset.Table, HasCommonUnit: true, X: x.Select(dataset.IndexRange(start, end))}
	}
	train := selectRange(0, f.set.Len())
	if train.Len() == x.Rows() {
		return featureData{train: train, test: train}
	}
	return featureData{train: train, test: selectRange(train.Len(), x.Rows())}
}

// mapGraphs applies transform to each graph index, in parallel.
func (f graphFeaturizer) mapGraphs[T any](ctx context.Context, transform func(ctx context.Context, i int) (T, error)) ([]T, error) {
	results := make([]T, len(f.graphs))
	return results, work.ParallelForWithProgress(ctx, len(results), func(ctx context.Context, _, i int) (err error) {
		results[i], err = transform(ctx, i)
		return err
	})
}

// newStatisticSource represents each graph by one statistic.
func (f graphFeaturizer) newStatisticSource(ctx context.Context) (featureSource, error) {
	values, err := f.mapGraphs(ctx, func(_ context.Context, i int) (float64, error) {
		graph := f.graphs[i]
		stats := graph.ComputeStats()
		switch f.setup.Features {
		case Edges:
			return float64(stats.EdgeCount), nil
		case MaxDegree:
			return float64(stats.MaxDegree), nil
		default:
			return dataset.Density(graph.NodeCount(), stats.EdgeCount, graph.Directed), nil
		}
	})
	return featureSource{featureCount: 1, unreduced: f.splitFeatures(dataset.NewMatrix(len(values), 1, values))}, err
}

// checkNodeAlignment returns an error if the graphs are from several atlases. Their nodes then
// denote different things, so edges cannot be compared.
func (f graphFeaturizer) checkNodeAlignment() error {
	nodeCounts := dataset.ListNodeCounts(f.graphs)
	atlases := dataset.ClusterByNodeCount(nodeCounts)
	if len(atlases) > 1 && !f.set.IsSinglePopulation {
		atlasSizes := make([]int, len(atlases))
		for i, atlas := range atlases {
			atlasSizes[i] = slices.Max(dataset.Gather(nodeCounts, atlas))
		}
		return &FeatureError{diagnostic.New("the graphs come from %d atlases, of %v nodes", len(atlases), atlasSizes).
			WithFix(diagnostic.Nodes, "N", "").WithFix(diagnostic.Features, string(Spectrum), "")}
	}
	if slices.Min(nodeCounts) < slices.Max(nodeCounts) {
		f.setup.Diagnostics.Add(diagnostic.New("the graphs differ in size, and their nodes are aligned by id").
			WithFix(diagnostic.Features, string(Spectrum), "needs no alignment"))
	}
	return nil
}

func (f graphFeaturizer) newAdjacencySource(ctx context.Context) (featureSource, error) {
	if err := f.checkNodeAlignment(); err != nil {
		return featureSource{}, err
	}
	features, err := f.vectorizeGraphs(ctx, f.graphs, f.options.Adjacency)
	if err != nil {
		return featureSource{}, err
	}
	return featureSource{featureCount: features.train.X.Cols(), unreduced: features}, nil
}

func (f graphFeaturizer) vectorizeGraphs(ctx context.Context, graphs []*dataset.Graph, options dataset.AdjacencyOptions) (featureData, error) {
	x, err := dataset.BuildAdjacencyMatrix(ctx, graphs, options)
	if err != nil {
		return featureData{}, cmp.Or[error](ctx.Err(), &FeatureError{err})
	}
	return f.splitFeatures(x), nil
}

// computeSpectra returns the singular values of every graph, whatever its node count.
func (f graphFeaturizer) computeSpectra(ctx context.Context) (*spectrum.Result, error) {
	set := &dataset.Dataset{Kind: dataset.Graphs, Graphs: f.graphs, IsSinglePopulation: true}
	results, err := spectrum.Analyze(ctx, set, spectrum.Options{Adjacency: f.options.Adjacency})
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func (f graphFeaturizer) findTrainingElbows(spectra *spectrum.Result) []int {
	training := spectrum.Population{Graphs: dataset.Gather(spectra.Population.Graphs, f.split.Train), IsSinglePopulation: true}
	return spectrum.Summarize("", training, spectrum.Options{Elbows: elbowCount}).Elbows
}

func (f graphFeaturizer) newSpectrumSource(ctx context.Context) (featureSource, error) {
	spectra, err := f.computeSpectra(ctx)
	if err != nil {
		return featureSource{}, err
	}
	return featureSource{
		featureCount: max(1, len(spectra.Values)),
		findElbows:   func(context.Context) ([]int, error) { return f.findTrainingElbows(spectra), nil },
		computeFeatures: func(_ context.Context, dims int) (featureData, error) {
			values := make([]float64, len(f.graphs)*dims)
			for i, graph := range spectra.Population.Graphs {
				copy(values[i*dims:][:dims], graph.Values)
			}
			return f.splitFeatures(dataset.NewMatrix(len(f.graphs), dims, values)), nil
		},
	}, nil
}

func (f graphFeaturizer) newLowRankSource(ctx context.Context) (featureSource, error) {
	if err := f.checkNodeAlignment(); err != nil {
		return featureSource{}, err
	}
	cellCount := 0
	maxRank := 1
	for _, graph := range f.graphs {
		cellCount += graph.NodeCount() * graph.NodeCount()
		maxRank = max(maxRank, graph.NodeCount())
	}
	if cellCount > maxLowRankCells {
		return featureSource{}, &FeatureError{diagnostic.New("low-rank approximations are dense, and their %d cells exceed the limit of %d", cellCount, maxLowRankCells).
			WithFix(diagnostic.Features, string(Spectrum), "").WithFix(diagnostic.MaxRows, "N", "")}
	}
	factors, err := f.mapGraphs(work.WithProgressRange(ctx, "decomposing", 0, 1), func(ctx context.Context, i int) (*spectrum.GraphFactors, error) {
		return spectrum.DecomposeGraph(ctx, f.graphs[i].Transform(f.options.Adjacency))
	})
	if err != nil {
		return featureSource{}, cmp.Or[error](ctx.Err(), &FeatureError{err})
	}
	return featureSource{
		featureCount: maxRank,
		findElbows: func(ctx context.Context) ([]int, error) {
			spectra, err := f.computeSpectra(ctx)
			if err != nil {
				return nil, err
			}
			return f.findTrainingElbows(spectra), nil
		},
		computeFeatures: func(ctx context.Context, rank int) (featureData, error) {
			graphs, err := f.mapGraphs(work.WithoutProgress(ctx), func(_ context.Context, i int) (*dataset.Graph, error) {
				isDirected := f.graphs[i].Directed || f.options.Adjacency.Triangle == dataset.TriangleUpper
				return dataset.NewGraphFromDense(f.graphs[i].IDs, isDirected, factors[i].LowRank(rank)), nil
			})
			if err != nil {
				return featureData{}, err
			}
			return f.vectorizeGraphs(ctx, graphs, dataset.AdjacencyOptions{})
		},
	}, nil
}

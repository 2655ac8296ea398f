package knn

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/analysis/split"
)

// Model labels new rows with the settings of a Curve. It is safe for concurrent use.
type Model struct {
	plan evaluationPlan
	// setup is that of the search, whose metric and dimension count the Model uses.
	setup Setup
	vote  Vote
	k     int
	// fitted is nil for graphs, whose features depend on the nodes of the new graphs.
	fitted *fittedIndex
}

// NewRowEstimate is the Estimate for a new row, with the distance to its nearest training row.
type NewRowEstimate struct {
	Estimate
	NearestDistance float64
}

// fittedIndex is an index of the training rows, with the steps that map a row into its space.
type fittedIndex struct {
	// imputation has the column means of the training rows, for a blank that pipeline does not expect.
	imputation *dataset.Scaling
	pipeline   *preprocess.Pipeline
	// pca is nil if componentCount is 0.
	pca            *spectrum.PCA
	componentCount int
	index          *neighbors.Index
	// labels has the label of each indexed row.
	labels *dataset.Labels
}

// FitModel refits the settings of c, with k neighbors, on all labeled rows outside an official
// test part. If Options.TrainRows is set, it uses the training rows of the split.
func (c *Curve) FitModel(ctx context.Context, k int) (_ *Model, err error) {
	m := &Model{plan: *c.Result.plan, setup: c.Result.Setup, vote: c.Vote, k: k}
	set, trainRows := m.plan.set, m.plan.split.Train
	if m.plan.options.TrainRows == 0 {
		trainRows = slices.DeleteFunc(dataset.IndexRange(0, set.Len()), func(row int32) bool { return set.Labels.ClassIndices[row] == dataset.Unlabeled })
	}
	m.plan.split = &split.Split{Train: trainRows, TestSet: set}
	if set.Kind != dataset.Graphs {
		m.fitted, err = m.fitIndex(ctx, featureData{train: set, test: set}, true)
	}
	return m, err
}

// TrainRowCount returns the number of rows that can vote.
func (m *Model) TrainRowCount() int { return len(m.plan.split.Train) }

func (m *Model) fitIndex(ctx context.Context, features featureData, usesPCA bool) (*fittedIndex, error) {
	rows := m.plan.split.Train
	train := features.train.X.Select(rows)
	order, err := ComputeTieOrder(ctx, train, dataset.Gather(m.plan.trainTarget.classIndices, rows), m.plan.options.Seed)
	if err != nil {
		return nil, err
	}
	means, _, err := dataset.ComputeMoments(ctx, train)
	if err != nil {
		return nil, err
	}
	fold := foldData{trainRows: dataset.Gather(rows, order), hasComponents: usesPCA && m.setup.Dims < m.setup.FeatureCount}
	f := &fittedIndex{imputation: &dataset.Scaling{Mean: means}, labels: m.plan.set.Labels.Select(fold.trainRows)}
	if f.pipeline, _, err = m.plan.fitPipeline(ctx, features, fold.trainRows); err != nil {
		return nil, err
	}
	if fold.train, err = preprocessPoints(ctx, features.train, fold.trainRows, f.pipeline); err != nil {
		return nil, err
	}
	if fold.hasComponents {
		f.componentCount = m.setup.Dims
		if f.pca, err = spectrum.FitPCA(ctx, fold.train.X, f.componentCount); err != nil {
			return nil, err
		}
		if fold.train, err = f.project(ctx, fold.train); err != nil {
			return nil, err
		}
	}
	f.index, err = neighbors.NewIndex(ctx, fold.train, neighbors.Options{Metric: fold.resolveMetric(m.setup.Metric), Window: m.setup.Window})
	return f, err
}

// project returns the principal components of points, or points itself without PCA.
func (f *fittedIndex) project(ctx context.Context, points neighbors.Points) (neighbors.Points, error) {
	if f.pca == nil {
		return points, nil
	}
	scores, err := f.pca.Project(ctx, points.X, f.componentCount)
	return neighbors.Points{X: scores}, err
}

// search finds the k nearest training rows of each row of queries.
func (f *fittedIndex) search(ctx context.Context, queries *dataset.Dataset, k int) (_ *neighbors.Lists, err error) {
	if queries.X.HasMissing() {
		queries = new(*queries)
		keepValues := func([]int32, []float64) error { return nil }
		if queries.X, err = dataset.MapRows(ctx, queries.X.Scaled(f.imputation), keepValues, nil); err != nil {
			return nil, err
		}
	}
	points, err := preprocessPoints(ctx, queries, dataset.IndexRange(0, queries.Len()), f.pipeline)
	if err != nil {
		return nil, err
	}
	if points, err = f.project(ctx, points); err != nil {
		return nil, err
	}
	return f.index.Search(ctx, points, k)
}

// fitForGraphs computes the features of the training graphs and of newGraphs together, and
// returns the index of the former and the features of the latter.
func (m *Model) fitForGraphs(ctx context.Context, newGraphs *dataset.Dataset) (*fittedIndex, *dataset.Dataset, error) {
	plan := m.plan
	plan.split = &split.Split{Train: m.plan.split.Train, TestSet: new(*newGraphs)}
	source, err := plan.newGraphSource(ctx)
	features := source.unreduced
	if err == nil && !source.usesPCA() {
		features, err = source.computeFeatures(ctx, m.setup.Dims)
	}
	if err != nil {
		return nil, nil, err
	}
	fitted, err := m.fitIndex(ctx, features, source.usesPCA())
	return fitted, features.test, err
}

// Predict returns an estimate for each sample of data, which must have the columns and the shape
// of the training set.
func (m *Model) Predict(ctx context.Context, data *dataset.Dataset) (_ []NewRowEstimate, err error) {
	fitted := m.fitted
	if fitted == nil {
		if fitted, data, err = m.fitForGraphs(ctx, data); err != nil {
			return nil, err
		}
	}
	lists, err := fitted.search(ctx, data, m.k)
	if err != nil {
		return nil, err
	}
	predictor := NewPredictor(fitted.labels, m.setup.Task, m.vote, m.k)
	estimates := make([]NewRowEstimate, lists.Len())
	for i := range estimates {
		rows, distances := lists.Neighbors(i)
		estimates[i] = NewRowEstimate{Estimate: predictor.Predict(rows, distances), NearestDistance: distances[0]}
	}
	return estimates, nil
}

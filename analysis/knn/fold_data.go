package knn

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// pcaFitProgress is the fraction of the time of a PCA that fitting takes. Projecting takes the rest.
const pcaFitProgress = 0.6

// foldData holds training points and test points, ready for the distance computation.
type foldData struct {
	// trainRows has the data set row of each training point.
	trainRows   []int32
	train, test neighbors.Points
	// hasComponents reports that the points are principal component scores.
	hasComponents bool
}

// resolveMetric returns the metric that measures requested on the points of f.
func (f *foldData) resolveMetric(requested neighbors.Metric) neighbors.Metric {
	if requested == neighbors.Hamming && f.hasComponents {
		return neighbors.Euclidean // on bits its square is the Hamming distance, and PCA approximates it
	}
	return requested
}

// noPoint marks a row that is not a training point.
const noPoint = -1

// mapRowsToPoints returns the inverse of trainRows, for a data set of rowCount rows.
func (f *foldData) mapRowsToPoints(rowCount int) []int32 {
	pointByRow := slices.Repeat([]int32{noPoint}, rowCount)
	for point, row := range f.trainRows {
		pointByRow[row] = int32(point)
	}
	return pointByRow
}

// preprocessedFold is a fold whose preprocessing and PCA are fitted on its training rows only.
type preprocessedFold struct {
	pipeline  *preprocess.Pipeline
	summary   preprocess.Summary
	unreduced foldData
	// trainScores and testScores have the leading principal components, if any were requested.
	trainScores, testScores dataset.Matrix
	// pca gave the scores. It is nil without scores, and for those of projectByRowGram.
	pca *spectrum.PCA
}

func (p *evaluationPlan) fitPipeline(ctx context.Context, features featureData, trainRows []int32) (*preprocess.Pipeline, preprocess.Summary, error) {
	if len(trainRows) == len(p.split.Train) && len(trainRows) > maxSortedRows {
		trainRows = p.split.Train // the same rows in storage order, which avoids cache misses
	}
	train := features.train.Select(trainRows)
	train.Test = features.test // its missing cells also need imputation
	return preprocess.Fit(ctx, train, p.options.Config)
}

// preprocessFold fits on trainRows, and transforms trainRows and testRows. A componentCount of 0 skips PCA.
func (p *evaluationPlan) preprocessFold(ctx context.Context, features featureData, trainRows, testRows []int32, componentCount int) (*preprocessedFold, error) {
	pipeline, summary, err := p.fitPipeline(ctx, features, trainRows)
	if err != nil {
		return nil, err
	}
	fold := &preprocessedFold{pipeline: pipeline, summary: summary, unreduced: foldData{trainRows: trainRows}}
	if fold.unreduced.train, err = preprocessPoints(ctx, features.train, trainRows, pipeline); err != nil {
		return nil, err
	}
	if fold.unreduced.test, err = preprocessPoints(ctx, features.test, testRows, pipeline); err != nil {
		return nil, err
	}
	if componentCount == 0 {
		return fold, nil
	}
	train, test := fold.unreduced.train.X, fold.unreduced.test.X
	if p.isCrossValidated() && isWide(train) && train.Cols() > len(trainRows)+len(testRows) {
		return fold, fold.projectByRowGram(ctx, features, testRows, componentCount)
	}
	pca, err := features.fitPCA(work.WithProgressRange(ctx, "fitting PCA", 0, pcaFitProgress), train, componentCount)
	if err != nil {
		return nil, err
	}
	fold.pca = pca
	ctx = work.WithProgressRange(ctx, "projecting", pcaFitProgress, 1)
	if fold.trainScores, err = pca.Project(ctx, train, componentCount); err != nil {
		return nil, err
	}
	if len(testRows) > 0 {
		fold.testScores, err = pca.Project(work.WithoutProgress(ctx), test, componentCount)
	}
	return fold, err
}

func (f featureData) fitPCA(ctx context.Context, train dataset.Matrix, componentCount int) (*spectrum.PCA, error) {
	if f.trainPCA != nil {
		return f.trainPCA.WithDims(ctx, componentCount)
	}
	return spectrum.FitPCA(ctx, train, componentCount)
}

// isWide reports whether a PCA is cheaper through the products of rows than through its components.
func isWide(x dataset.Matrix) bool {
	const maxRowCount = 1000
	return !x.IsSparse() && x.Rows() <= maxRowCount && x.Cols() > 2*x.Rows()
}

// projectByRowGram sets the scores of f, a fold of a cross-validation.
func (f *preprocessedFold) projectByRowGram(ctx context.Context, features featureData, testRows []int32, componentCount int) error {
	trainCount := len(f.unreduced.trainRows)
	gram, rows := features.rowGram, slices.Concat(f.unreduced.trainRows, testRows)
	if gram == nil || f.pipeline != nil {
		x, err := f.pipeline.Apply(ctx, features.train.X.Select(rows))
		if err != nil {
			return err
		}
		if gram, err = spectrum.ComputeRowGram(work.WithoutProgress(ctx), x); err != nil {
			return err
		}
		rows = dataset.IndexRange(0, len(rows))
	}
	scores, err := gram.Project(work.WithoutProgress(ctx), rows, trainCount, componentCount)
	f.trainScores, f.testScores = scores.Select(dataset.IndexRange(0, trainCount)), scores.Select(dataset.IndexRange(trainCount, len(rows)))
	return err
}

// selectComponents returns the first componentCount principal components, or for 0 all features.
func (f *preprocessedFold) selectComponents(componentCount int) foldData {
	if componentCount == 0 {
		return f.unreduced
	}
	return foldData{
		trainRows: f.unreduced.trainRows, hasComponents: true,
		train: neighbors.Points{X: f.trainScores.TruncateColumns(componentCount)},
		test:  neighbors.Points{X: f.testScores.TruncateColumns(componentCount)},
	}
}

// preprocessPoints applies pipeline to the given rows of set.
func preprocessPoints(ctx context.Context, set *dataset.Dataset, rows []int32, pipeline *preprocess.Pipeline) (points neighbors.Points, err error) {
	points = neighbors.Points{X: set.X, Channels: set.Shape.Channels, Ragged: set.Ragged}.Select(rows)
	points.X, err = pipeline.Apply(ctx, points.X)
	return points, err
}

// hasEqualNeighbor reports whether the scored row query equals one of its nearest neighbors in
// every feature. A distance of 0 does not imply that under cosine, DTW or PCA.
func (f featureData) hasEqualNeighbor(comparator *rowComparator, query int32, rows []int32, distances []float64) bool {
	for rank, row := range rows {
		if distances[rank] != distances[0] {
			break
		}
		if comparator.compareRows(f.test.X, int(query), f.train.X, int(row)) == 0 {
			return true
		}
	}
	return false
}

// segmentLength is the number of columns that a rowComparator reads at a time.
const segmentLength = 32

// rowComparator holds the buffers for comparing rows.
type rowComparator struct {
	bufferA, bufferB [segmentLength]float64
}

// compareRows compares row i of a with row j of b lexicographically. Two missing cells are equal.
// It reads a segment at a time, because most rows differ in their first columns.
func (c *rowComparator) compareRows(a dataset.Matrix, i int, b dataset.Matrix, j int) int {
	for start := 0; start < a.Cols(); start += segmentLength {
		length := min(segmentLength, a.Cols()-start)
		if order := slices.Compare(a.RowSegment(i, start, c.bufferA[:length]), b.RowSegment(j, start, c.bufferB[:length])); order != 0 {
			return order
		}
	}
	return 0
}

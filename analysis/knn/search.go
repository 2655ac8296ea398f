package knn

import (
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/work"
)

// searchRequest specifies which neighbor lists an Evaluator computes.
type searchRequest struct {
	*Evaluator
	// shouldScore requests the lists of the scored rows, and shouldTune those of at most
	// maxQueries training rows.
	shouldScore, shouldTune bool
	maxQueries              int
	// fixedK, unless it is 0, replaces the best k.
	fixedK     int
	onSnapshot func(i int, result *SearchResult)
}

// searcher searches one featureData at each dimension count that is derived from it.
type searcher struct {
	searchRequest
	// totalResultCount is the number of dimension counts in the whole request.
	totalResultCount int
	features         featureData
	builders         []*resultBuilder
	// trainRows is split.Train in the order that breaks distance ties.
	trainRows []int32
	// tuningRows are the training rows that are queries, in random order.
	tuningRows []int32
	// blockCount is the number of times that k is selected under cross-validation.
	// Fold f is in block f % blockCount.
	blockCount int
	// isReranked reports, for each scored row of a search with a fit per fold, that searchByReranking found its neighbors.
	isReranked []bool
}

// resultBuilder is a SearchResult under construction.
type resultBuilder struct {
	SearchResult
	// index is the index of the result in the request's dimension counts.
	index int
	// componentCount is the number of principal components, or 0 without PCA.
	componentCount int
	// completedCount is the number of scored rows whose neighbors are stored.
	completedCount int
}

// searchEach returns a result for each of dimCounts.
func (r searchRequest) searchEach(ctx context.Context, dimCounts []int) ([]*SearchResult, error) {
	builders := make([]*resultBuilder, len(dimCounts))
	results := make([]*SearchResult, len(dimCounts))
	for i, dims := range dimCounts {
		builders[i] = r.newResultBuilder(i, dims)
		results[i] = &builders[i].SearchResult
	}
	searchFeatures := func(ctx context.Context, features featureData, builders []*resultBuilder) error {
		s := &searcher{searchRequest: r, totalResultCount: len(dimCounts), features: features, builders: builders}
		return s.buildResults(ctx)
	}
	if r.source.usesPCA() {
		return results, searchFeatures(ctx, r.source.unreduced, builders)
	}
	for i, builder := range builders {
		ctx := work.WithSubtask(ctx, i, len(builders))
		features, err := r.source.computeFeatures(work.WithoutProgress(ctx), builder.Dims)
		if err != nil {
			return nil, err
		}
		if err := searchFeatures(ctx, features, builders[i:i+1]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

func (r searchRequest) newResultBuilder(index, dims int) *resultBuilder {
	builder := &resultBuilder{Setup: r.setup, plan: r.evaluationPlan, index: index}
	builder.Dims = r.ClampDims(dims)
	if r.source.usesPCA() && builder.Dims < builder.FeatureCount {
		builder.componentCount = builder.Dims
	}
	return builder
}

func (s *searcher) buildResults(ctx context.Context) error {
	classes := dataset.Gather(s.trainTarget.classIndices, s.split.Train)
	order, err := ComputeTieOrder(ctx, s.features.train.X.Select(s.split.Train), classes, s.options.Seed)
	if err != nil {
		return err
	}
	s.trainRows = dataset.Gather(s.split.Train, order)
	componentCount := 0
	for _, builder := range s.builders {
		componentCount = max(componentCount, builder.componentCount)
	}
	if s.isCrossValidated() {
		isFitted, err := s.isPreprocessingFitted(ctx)
		if err != nil {
			return err
		}
		if isFitted || componentCount > 0 {
			return s.searchWithFitPerFold(ctx, componentCount, isFitted)
		}
	}
	return s.searchWithSingleFit(ctx, componentCount)
}

// buildIndex indexes the training points of fold, and sets their Groups from exclusionIDs: two
// rows with the same ID are never neighbors. isBruteForce suits a small number of queries.
func (s *searcher) buildIndex(ctx context.Context, fold *foldData, exclusionIDs []int32, isBruteForce bool) (*neighbors.Index, error) {
	fold.train.Groups = dataset.Gather(exclusionIDs, fold.trainRows)
	metric := fold.resolveMetric(s.setup.Metric)
	return neighbors.NewIndex(ctx, fold.train, neighbors.Options{Metric: metric, Window: s.setup.Window, BruteForce: isBruteForce})
}

// markCompleted records that the first completedCount scored rows have their neighbors.
func (s *searcher) markCompleted(builder *resultBuilder, completedCount int) {
	comparator := new(rowComparator)
	for i := builder.completedCount; i < completedCount; i++ {
		rows, distances := builder.scored.getNeighbors(i)
		if s.features.hasEqualNeighbor(comparator, builder.scored.queries[i], rows, distances) {
			builder.DuplicateCount++
		}
	}
	builder.completedCount = completedCount
	s.publishSnapshot(builder)
}

func (s *searcher) publishSnapshot(builder *resultBuilder) {
	if s.onSnapshot != nil {
		snapshot := builder.SearchResult
		snapshot.scored = builder.scored.getPrefix(builder.completedCount)
		s.onSnapshot(builder.index, &snapshot)
	}
}

// recordPreprocessing describes summary and the imputation in the Setup of each result.
func (s *searcher) recordPreprocessing(summary preprocess.Summary) {
	for _, builder := range s.builders {
		builder.FeatureSteps = summary.FeatureSteps
		builder.Standardized = summary.IsStandardized
		builder.ScaleReason = summary.Reason
		builder.Imputed = s.features.train.X.HasMissing() || s.features.test.X.HasMissing()
	}
}

// sampleTuningRows returns a random sample of at most maxCount training rows. If every training
// row is scored, the sample is a prefix of the scoring order.
func (s *searcher) sampleTuningRows(ctx context.Context, maxCount int) ([]int32, error) {
	rows := s.split.Test
	if !s.isCrossValidated() || len(rows) < len(s.split.Train) {
		rows = slices.Clone(s.split.Train)
		if err := work.Shuffle(ctx, work.NewRandom(s.options.Seed, "tuning rows"), rows); err != nil {
			return nil, err
		}
	}
	return slices.Clone(rows[:min(maxCount, len(rows))]), nil
}

// searchLeaveOneOut finds neighborCount neighbors, outside its own group, for each tuning row in fold.
func (s *searcher) searchLeaveOneOut(ctx context.Context, index *neighbors.Index, fold foldData, neighborCount int) (neighborTable, error) {
	pointByRow := fold.mapRowsToPoints(s.set.Len())
	var points []int32
	for _, row := range s.tuningRows {
		if point := pointByRow[row]; point != noPoint {
			points = append(points, point)
		}
	}
	if points == nil {
		return neighborTable{}, nil
	}
	lists, err := index.Search(ctx, fold.train.Select(points), neighborCount)
	if err != nil {
		return neighborTable{}, err
	}
	table := newNeighborTable(dataset.Gather(fold.trainRows, points), neighborCount)
	table.storeLists(0, lists, fold.trainRows)
	return table, nil
}

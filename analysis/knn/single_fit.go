package knn

import (
	"context"
	"iter"

	"elbow/analysis/dataset"
	"elbow/analysis/neighbors"
	"elbow/analysis/split"
	"elbow/analysis/work"
)

// Batches of scored rows start at firstBatchSize, for an early estimate, and grow until their
// overhead is negligible: to largeBatchSize, or to 1/maxSnapshotCount of the rows.
const (
	firstBatchSize    = 96
	batchGrowthFactor = 4
	largeBatchSize    = 4096
	maxSnapshotCount  = 16
)

// On minUnindexedBytes of training data, a brute-force search of unindexedBatchSize queries
// takes less time than building the index.
const (
	unindexedBatchSize = 12
	minUnindexedBytes  = 1 << 24
)

// searchWithSingleFit handles a held-out test part, and folds that need no preprocessing.
func (s *searcher) searchWithSingleFit(ctx context.Context, componentCount int) (err error) {
	if s.tuningRows, err = s.sampleTuningRows(ctx, s.maxQueries); err != nil {
		return err
	}
	s.blockCount = s.split.FoldCount
	if len(s.tuningRows)*s.setup.MaxK*s.setup.MaxK > maxFoldExclusionCost {
		s.blockCount = min(s.blockCount, mergedBlockCount)
	}
	const pcaProgress = 0.2
	fitProgress := 0.0
	if componentCount > 0 {
		fitProgress = pcaProgress
	}
	preprocessed, err := s.preprocessFold(work.WithProgressRange(ctx, "preparing", 0, fitProgress), s.features, s.trainRows, s.split.Test, componentCount)
	if err != nil {
		return err
	}
	ctx = work.WithProgressRange(ctx, "", fitProgress, 1)
	s.recordPreprocessing(preprocessed.summary)
	// The fixed cost of a search, in dimensions.
	const overheadDims = 40
	nested, err := s.newNestedFold(work.WithoutProgress(ctx), preprocessed)
	if err != nil {
		return err
	}
	separate := s.builders[:len(s.builders)-len(nested.builders)]
	var totalCost, completedCost int
	for _, builder := range separate {
		totalCost += builder.Dims + overheadDims
	}
	if nested.index != nil {
		totalCost += s.source.featureCount + overheadDims*len(nested.builders)
	}
	for i, builder := range separate {
		fold := preprocessed.selectComponents(builder.componentCount)
		if i > 0 {
			fold.setHints(s.builders[i-1])
		}
		cost := builder.Dims + overheadDims
		if err := s.buildResult(work.WithItemRange(ctx, "", completedCost, completedCost+cost, totalCost), builder, fold); err != nil {
			return err
		}
		completedCost += cost
	}
	if nested.index == nil {
		return nil
	}
	return s.buildNestedResults(work.WithItemRange(ctx, "", completedCost, totalCost, totalCost), nested)
}

// setHints uses the neighbors of previous, a result in fewer dimensions, as search hints.
func (f *foldData) setHints(previous *resultBuilder) {
	pointByRow := f.mapRowsToPoints(previous.plan.set.Len())
	f.test.Hints = make([][]int32, len(previous.scored.queries))
	for i := range f.test.Hints {
		rows, _ := previous.scored.getNeighbors(i)
		f.test.Hints[i] = dataset.Gather(pointByRow, rows)
	}
	f.train.Hints = make([][]int32, len(f.trainRows))
	for i, query := range previous.tuning.allRows.queries {
		rows, _ := previous.tuning.allRows.getNeighbors(i)
		f.train.Hints[pointByRow[query]] = dataset.Gather(pointByRow, rows)
	}
}

// buildResult computes the requested lists of one dimension count.
func (s *searcher) buildResult(ctx context.Context, builder *resultBuilder, fold foldData) (err error) {
	tuningNeighborCount := s.setup.MaxK + min(s.computeMaxBlockSize(s.blockCount), extraNeighborFactor*s.setup.MaxK)
	scoredCount := len(s.split.Test)
	canShareLists := s.split.Kind == split.LeaveOneOut && scoredCount == len(s.split.Train) && s.blockCount == s.split.FoldCount
	var table neighborTable
	switch {
	case !s.shouldTune:
		_, err = s.searchScoredRows(ctx, builder, &fold, s.neighborCount)
		return err
	case !s.shouldScore:
		table, err = s.searchTuningRows(ctx, nil, fold, tuningNeighborCount)
	case canShareLists:
		// The lists of the scored rows, made longer, also select k.
		_, err = s.searchScoredRows(ctx, builder, &fold, max(s.neighborCount, tuningNeighborCount))
		table = builder.scored.getPrefix(len(s.tuningRows))
	default:
		queryCount := scoredCount + len(s.tuningRows)
		var index *neighbors.Index
		index, err = s.searchScoredRows(work.WithItemRange(ctx, "", 0, scoredCount, queryCount), builder, &fold, s.neighborCount)
		if err != nil {
			return err
		}
		table, err = s.searchTuningRows(work.WithItemRange(ctx, "", scoredCount, queryCount, queryCount), index, fold, tuningNeighborCount)
	}
	if err != nil {
		return err
	}
	builder.tuning = &tuningLists{allRows: table, blockCount: s.blockCount, fixedK: s.fixedK}
	s.publishSnapshot(builder)
	return nil
}

// searchTuningRows reuses index, that of the scored rows, unless it is nil or excludes by fold
// instead of by group.
func (s *searcher) searchTuningRows(ctx context.Context, index *neighbors.Index, fold foldData, neighborCount int) (table neighborTable, err error) {
	ctx = work.WithProgressRange(ctx, "suggesting k", 0, 1)
	if index == nil || s.isCrossValidated() {
		if index, err = s.buildIndex(work.WithoutProgress(ctx), &fold, s.split.GroupIDs, false); err != nil {
			return neighborTable{}, err
		}
	}
	return s.searchLeaveOneOut(ctx, index, fold, neighborCount)
}

// searchScoredRows finds the neighbors of all scored rows, and returns the index that it built.
func (s *searcher) searchScoredRows(ctx context.Context, builder *resultBuilder, fold *foldData, neighborCount int) (*neighbors.Index, error) {
	ctx = work.WithProgressRange(ctx, "searching", 0, 1)
	builder.scored = newNeighborTable(s.split.Test, neighborCount)
	exclusionIDs := s.split.GroupIDs
	if s.isCrossValidated() {
		exclusionIDs = s.split.FoldIndices
		fold.test.Groups = dataset.Gather(exclusionIDs, s.split.Test)
	}
	if err := s.scoreFirstBatchUnindexed(ctx, builder, fold, exclusionIDs); err != nil {
		return nil, err
	}
	index, err := s.buildIndex(work.WithoutProgress(ctx), fold, exclusionIDs, false)
	if err != nil {
		return nil, err
	}
	for start, end := range s.splitIntoBatches(builder.completedCount) {
		if err := s.searchBatch(ctx, builder, index, fold, start, end); err != nil {
			return nil, err
		}
	}
	return index, nil
}

// splitIntoBatches yields the range of each batch of the scored rows, beginning at start.
func (s *searcher) splitIntoBatches(start int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		scoredCount := len(s.split.Test)
		batchSize := firstBatchSize
		if s.onSnapshot == nil {
			batchSize = scoredCount
		}
		for start < scoredCount && yield(start, min(start+batchSize, scoredCount)) {
			start += batchSize
			batchSize = min(batchSize*batchGrowthFactor, max(largeBatchSize, scoredCount/maxSnapshotCount))
		}
	}
}

// scoreFirstBatchUnindexed searches a small batch by brute force, if that gives an earlier snapshot.
func (s *searcher) scoreFirstBatchUnindexed(ctx context.Context, builder *resultBuilder, fold *foldData, exclusionIDs []int32) error {
	_, isBytes := fold.train.X.StoredRows[uint8]()
	if s.onSnapshot == nil || !isBytes || len(fold.trainRows)*fold.train.X.Cols() < minUnindexedBytes {
		return nil
	}
	index, err := s.buildIndex(ctx, fold, exclusionIDs, true)
	if err != nil {
		return err
	}
	return s.searchBatch(ctx, builder, index, fold, 0, min(unindexedBatchSize, len(s.split.Test)))
}

// searchBatch finds the neighbors of the scored rows [start, end).
func (s *searcher) searchBatch(ctx context.Context, builder *resultBuilder, index *neighbors.Index, fold *foldData, start, end int) error {
	queries := fold.test.Select(dataset.IndexRange(start, end))
	lists, err := index.Search(work.WithItemRange(ctx, "", start, end, len(s.split.Test)), queries, builder.scored.stride)
	if err != nil {
		return err
	}
	builder.scored.storeLists(start, lists, fold.trainRows)
	s.markCompleted(builder, end)
	return nil
}

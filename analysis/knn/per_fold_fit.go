package knn

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/spectrum"
	"elbow/analysis/work"
)

// With a fit per fold, nested selection of k repeats a leave-one-out search in every fold. Above
// these limits the folds are merged into mergedBlockCount blocks, and each block's k is selected
// on the rows outside it. That leaks nothing either, and selects on slightly fewer rows.
const (
	mergedBlockCount     = 10
	maxNestedQueries     = 50_000
	maxNestedComparisons = 2e9 // pairs of values
)

// maxConcurrentFitValues is the largest matrix whose folds are fitted concurrently. One larger
// fit already uses every thread, and concurrent ones would multiply the memory.
const maxConcurrentFitValues = 1 << 22

// maxBruteForceQueries is the largest query count for which a fold is searched without an index.
const maxBruteForceQueries = 4

// noBlock, as foldTask.block, holds out no rows.
const noBlock = -1

// foldTask is one fit, on the training rows outside a block.
type foldTask struct {
	block, blockCount int
	// start and end delimit the task's queries in the scored rows, which are sorted by fold.
	start, end int
	// shouldTune requests the leave-one-out search among the fit's training rows.
	shouldTune bool
}

// computeRefitBlockCount returns the number of times that k is selected with a fit per fold.
func (s *searcher) computeRefitBlockCount() int {
	rowCount := len(s.split.Train)
	queryCount := s.totalResultCount * s.split.FoldCount * min(rowCount, maxRepeatedTuningQueries)
	comparisonCount := float64(queryCount) * float64(rowCount) * float64(s.source.featureCount)
	if queryCount <= maxNestedQueries && comparisonCount <= maxNestedComparisons {
		return s.split.FoldCount
	}
	return min(s.split.FoldCount, mergedBlockCount)
}

// isPreprocessingFitted reports whether the preprocessing depends on the training rows, so that the
// folds cannot share one search. Automatic scaling may apply to some folds and not to all rows together.
func (s *searcher) isPreprocessingFitted(ctx context.Context) (bool, error) {
	pipeline, summary, err := s.fitPipeline(ctx, s.features, s.split.Train)
	if err != nil {
		return false, err
	}
	blockCount := s.computeRefitBlockCount()
	for block := 0; block < blockCount && !pipeline.DependsOnTrainingRows(); block++ {
		if pipeline, summary, err = s.fitPipeline(ctx, s.features, s.excludeBlock(block, blockCount)); err != nil {
			return false, err
		}
	}
	s.recordPreprocessing(summary)
	return pipeline.DependsOnTrainingRows(), nil
}

// excludeBlock returns the trainRows that are not in block.
func (s *searcher) excludeBlock(block, blockCount int) []int32 {
	return slices.DeleteFunc(slices.Clone(s.trainRows), func(row int32) bool { return s.getBlock(row, blockCount) == block })
}

// searchWithFitPerFold handles cross-validation with fitted preprocessing or PCA. isFitted is the
// result of isPreprocessingFitted.
func (s *searcher) searchWithFitPerFold(ctx context.Context, componentCount int, isFitted bool) (err error) {
	if s.tuningRows, err = s.sampleTuningRows(ctx, maxRepeatedTuningQueries); err != nil {
		return err
	}
	s.blockCount = s.computeRefitBlockCount()
	if !isFitted {
		const sharedProgress = 0.1
		if err := s.shareUnfittedWork(work.WithProgressRange(ctx, "", 0, sharedProgress)); err != nil {
			return err
		}
		ctx = work.WithProgressRange(ctx, "", sharedProgress, 1)
	}
	var scoredRows []int32
	if s.shouldScore {
		scoredRows = slices.Clone(s.split.Test)
		slices.SortStableFunc(scoredRows, func(a, b int32) int { return cmp.Compare(s.split.FoldIndices[a], s.split.FoldIndices[b]) })
	}
	tunings := make([]tuningLists, len(s.builders))
	for i, builder := range s.builders {
		builder.scored = newNeighborTable(scoredRows, s.neighborCount)
		tunings[i] = tuningLists{blockCount: s.blockCount, fixedK: s.fixedK, refitted: make([]neighborTable, s.blockCount)}
	}
	s.isReranked = make([]bool, len(scoredRows))
	if componentCount == 0 {
		if s.isReranked, err = s.searchByReranking(work.WithoutProgress(ctx), &s.builders[0].scored); err != nil {
			return err
		}
	}
	if err := s.runFoldTasks(ctx, scoredRows, componentCount, tunings); err != nil {
		return err
	}
	if s.shouldTune {
		for i, builder := range s.builders {
			builder.tuning = &tunings[i]
			s.publishSnapshot(builder)
		}
	}
	return nil
}

// shareUnfittedWork does once what is equal in all folds if only PCA is fitted: the products of wide
// rows, and the search without PCA. It removes the builder of that search from s.
func (s *searcher) shareUnfittedWork(ctx context.Context) (err error) {
	if x := s.features.train.X; isWide(x) && !s.builders[0].IsTransformed() && !x.HasMissing() {
		if s.features.rowGram, err = spectrum.ComputeRowGram(work.WithoutProgress(ctx), x); err != nil {
			return err
		}
	}
	lastIndex := len(s.builders) - 1
	unreduced := s.builders[lastIndex]
	if unreduced.componentCount > 0 {
		return nil
	}
	s.builders = s.builders[:lastIndex]
	preprocessed, err := s.preprocessFold(ctx, s.features, s.trainRows, s.split.Test, 0)
	if err != nil {
		return err
	}
	return s.buildResult(ctx, unreduced, preprocessed.unreduced)
}

// listFoldTasks returns the fits. scoredRows is sorted by fold.
func (s *searcher) listFoldTasks(scoredRows []int32) []foldTask {
	var tasks []foldTask
	foldCount := s.split.FoldCount
	end := 0
	for fold := range foldCount {
		start := end
		for end < len(scoredRows) && int(s.split.FoldIndices[scoredRows[end]]) == fold {
			end++
		}
		shouldTune := s.shouldTune && s.blockCount == foldCount
		if shouldTune || end > start {
			tasks = append(tasks, foldTask{block: fold, blockCount: foldCount, start: start, end: end, shouldTune: shouldTune})
		}
	}
	if !s.shouldTune {
		return tasks
	}
	if s.blockCount < foldCount {
		for block := range s.blockCount {
			tasks = append(tasks, foldTask{block: block, blockCount: s.blockCount, start: end, end: end, shouldTune: true})
		}
	}
	return append(tasks, foldTask{block: noBlock, blockCount: 1, start: end, end: end, shouldTune: true})
}

// runFoldTasks runs the fits in batches, and publishes a snapshot after each batch.
func (s *searcher) runFoldTasks(ctx context.Context, scoredRows []int32, componentCount int, tunings []tuningLists) error {
	tasks := s.listFoldTasks(scoredRows)
	batchSize := 1
	if len(s.split.Train)*s.features.train.X.Cols() <= maxConcurrentFitValues {
		batchSize = max(work.ThreadCount(ctx), len(tasks)/maxSnapshotCount)
	}
	for start := 0; start < len(tasks); start += batchSize {
		batch := tasks[start:min(len(tasks), start+batchSize)]
		batchCtx := work.WithItemRange(ctx, "searching each fold", start, start+len(batch), len(tasks))
		err := work.ParallelForWithProgress(batchCtx, len(batch), func(ctx context.Context, _, i int) error {
			return s.runFoldTask(ctx, batch[i], scoredRows, componentCount, tunings)
		})
		if err != nil {
			return err
		}
		completedCount := batch[len(batch)-1].end
		for _, builder := range s.builders {
			if completedCount > builder.completedCount {
				s.markCompleted(builder, completedCount)
			}
		}
	}
	return nil
}

func (s *searcher) runFoldTask(ctx context.Context, task foldTask, scoredRows []int32, componentCount int, tunings []tuningLists) error {
	if !task.shouldTune && !slices.Contains(s.isReranked[task.start:task.end], false) {
		return nil
	}
	trainRows := s.excludeBlock(task.block, task.blockCount)
	preprocessed, err := s.preprocessFold(ctx, s.features, trainRows, scoredRows[task.start:task.end], componentCount)
	if err != nil {
		return err
	}
	isBruteForce := !task.shouldTune && task.end-task.start <= maxBruteForceQueries
	// An index reads each row many times, so a small matrix is scaled once, into a copy.
	shouldCopy := !isBruteForce && preprocessed.pipeline != nil && len(trainRows)*s.source.featureCount <= maxConcurrentFitValues
	for i, builder := range s.builders {
		fold := preprocessed.selectComponents(builder.componentCount)
		if shouldCopy && builder.componentCount == 0 && !fold.train.X.IsSparse() {
			fold.train.X = dataset.NewMatrix(fold.train.X.Rows(), fold.train.X.Cols(), dataset.CopyValues(fold.train.X))
		}
		index, err := s.buildIndex(ctx, &fold, s.split.GroupIDs, isBruteForce)
		if err != nil {
			return err
		}
		if task.end > task.start {
			lists, err := index.Search(ctx, fold.test, s.neighborCount)
			if err != nil {
				return err
			}
			builder.scored.storeLists(task.start, lists, fold.trainRows)
		}
		if !task.shouldTune {
			continue
		}
		table := &tunings[i].allRows
		if task.block != noBlock {
			table = &tunings[i].refitted[task.block]
		}
		if *table, err = s.searchLeaveOneOut(ctx, index, fold, s.setup.MaxK); err != nil {
			return err
		}
	}
	return nil
}

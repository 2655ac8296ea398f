package knn

import (
	"cmp"
	"context"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/neighbors"
	"elbow/analysis/preprocess"
	"elbow/analysis/split"
)

// maxNeighborEntries bounds the number of entries in a neighborTable.
const maxNeighborEntries = 200_000_000

// evaluationPlan holds the validated options, the split and the targets.
type evaluationPlan struct {
	set     *dataset.Dataset
	options Options
	split   *split.Split
	setup   Setup
	// trainTarget and testTarget are indexed by the rows of set and of split.TestSet.
	trainTarget, testTarget target
	// neighborCount is the number of neighbors retained for each scored row.
	neighborCount int
}

func newEvaluationPlan(ctx context.Context, set *dataset.Dataset, options Options) (*evaluationPlan, error) {
	if set.Labels == nil {
		return nil, newMissingLabelError(set)
	}
	if err := options.ValidateForKind(set.Kind); err != nil {
		return nil, err
	}
	task, err := SelectTask(set.Labels, options.Task)
	if err != nil {
		return nil, err
	}
	rowSplit, err := split.New(ctx, cmp.Or(options.SplitSource, set), split.Options{
		Seed: options.Seed, TestSize: options.TestSize, CV: options.CV, IsContinuous: task == Regress,
		TrainRows: options.TrainRows, TestRows: options.TestRows, NoShuffle: options.NoShuffle,
		AllowCopies: options.AllowCopies, IsTestRequired: options.IsTestRequired,
	})
	if err != nil {
		return nil, err
	}
	rowSplit.TestSet = set
	if rowSplit.Kind == split.Official {
		rowSplit.TestSet = set.Test
	}
	p := &evaluationPlan{
		set: set, options: options, split: rowSplit,
		trainTarget: newTarget(set.Labels, task), testTarget: newTarget(rowSplit.TestSet.Labels, task),
		setup: Setup{
			Task: task, Label: set.Labels.Name, Split: rowSplit.Kind, FoldCount: rowSplit.FoldCount,
			TrainRows: len(rowSplit.Train), TestRows: len(rowSplit.Test),
			Group: rowSplit.GroupName, Diagnostics: rowSplit.Diagnostics,
		},
	}
	if rowSplit.UnlabeledCount > 0 {
		p.setup.Diagnostics.Addf("rows without a label are excluded: %d", rowSplit.UnlabeledCount)
	}
	p.warnTargetLeakage()
	return p, cmp.Or(p.checkClasses(), p.selectMetric(), p.selectNeighborCount())
}

func (p *evaluationPlan) isCrossValidated() bool { return p.split.FoldIndices != nil }

// SelectDefaultMetric returns the metric that the file of set declares, and otherwise Euclidean.
func SelectDefaultMetric(set *dataset.Dataset) neighbors.Metric {
	return cmp.Or(neighbors.Metric(set.DeclaredMetric), neighbors.Euclidean)
}

func (p *evaluationPlan) selectMetric() error {
	isRagged := p.set.Ragged != nil || p.split.TestSet.Ragged != nil
	impliesDTW := isRagged || p.options.Window > 0 && p.set.Kind == dataset.Series
	metric := p.options.Metric
	if metric == "" && p.options.Dims == 0 && impliesDTW {
		metric = neighbors.DTW
	}
	p.setup.Metric = cmp.Or(metric, SelectDefaultMetric(p.set))
	switch {
	case metric != neighbors.DTW && p.options.Window > 0:
		return diagnostic.ForOption(diagnostic.Window, "applies only to the dtw metric on unreduced series, not to %s", p.setup.Metric)
	case metric != neighbors.DTW:
		if isRagged {
			p.setup.Diagnostics.Addf("series of unequal length are resampled to the longest")
		}
	case p.set.Kind != dataset.Series:
		return diagnostic.ForOption(diagnostic.Metric, "dtw applies only to series").
			WithFix(diagnostic.Kind, "series", "reads each row as one")
	case p.options.Dims > 0:
		return diagnostic.ForOption(diagnostic.Metric, "dtw compares whole series, not their principal components").
			WithFix(diagnostic.Dims, "", "needs another metric")
	case p.options.TopFeatures > 0:
		return diagnostic.ForOption(diagnostic.TopFeatures, "removes steps, but dtw compares whole series").WithFix(diagnostic.Metric, "euclidean", "")
	case isRagged && p.options.Transform.IsExplicit():
		return diagnostic.ForOption(diagnostic.Transform, "does not apply to dtw on series of unequal length").WithFix(diagnostic.Metric, "euclidean", "")
	case isRagged && p.options.Scale == preprocess.ScaleStandard:
		return diagnostic.New("series of unequal length have no columns to standardize").
			WithFix(diagnostic.Scale, "none", "").WithFix(diagnostic.Metric, "euclidean", "")
	default:
		p.setup.Window = p.options.Window
	}
	return nil
}

func (p *evaluationPlan) selectNeighborCount() error {
	largestK := len(p.split.Train) - p.computeMaxBlockSize(p.split.FoldCount)
	if p.options.K > largestK {
		return diagnostic.ForOption(diagnostic.K, "must be at most %d, the number of training rows, not %d", largestK, p.options.K)
	}
	maxK := cmp.Or(p.options.MaxK, DefaultMaxK)
	requestedCount := max(maxK, p.options.K)
	p.setup.LargestK = largestK
	p.setup.MaxK = min(maxK, largestK)
	p.neighborCount = min(requestedCount, largestK)
	if requestedCount > largestK {
		p.setup.Diagnostics.Addf("k stops at %d, the number of training rows", largestK)
	}
	queryCount := max(len(p.split.Test), min(len(p.split.Train), maxTuningQueries))
	if queryCount*p.neighborCount > maxNeighborEntries {
		option := diagnostic.MaxK
		if p.options.K >= maxK {
			option = diagnostic.K
		}
		return diagnostic.ForOption(option, "is too large: %d neighbors for each of %d rows need too much memory", p.neighborCount, queryCount)
	}
	return nil
}

// getBlock returns the block of a training row when the folds are merged into blockCount blocks.
func (p *evaluationPlan) getBlock(row int32, blockCount int) int {
	return int(p.split.FoldIndices[row]) % blockCount
}

// computeMaxBlockSize returns the row count of the largest of blockCount blocks, or 0 if there are none.
func (p *evaluationPlan) computeMaxBlockSize(blockCount int) int {
	if blockCount == 0 {
		return 0
	}
	sizes := make([]int, blockCount)
	for _, row := range p.split.Train {
		sizes[p.getBlock(row, blockCount)]++
	}
	return slices.Max(sizes)
}

// checkClasses reports an inferred task, and classes that make the score uninformative.
func (p *evaluationPlan) checkClasses() error {
	diagnostics := &p.setup.Diagnostics
	if p.setup.Task == Regress {
		if p.options.Task == "" {
			diagnostics.Add(diagnostic.New("%s looks continuous, so it is regressed", p.setup.Label).
				WithFix(diagnostic.Task, string(Classify), "treats its values as classes"))
		}
		return nil
	}
	classCount, unseenRowCount := p.countClasses()
	train, test := p.set.Labels, p.split.TestSet.Labels
	if p.split.Kind == split.Official && unseenRowCount == len(p.split.Test) && train.Values == nil {
		return diagnostic.New("the test part has none of the training classes: %s is %q there and %q in training; use the same class names",
			p.setup.Label, test.Text(int(p.split.Test[0])), train.Text(int(p.split.Train[0])))
	}
	if classCount == 1 {
		diagnostics.Addf("there is only one class, so every prediction is correct")
	}
	if unseenRowCount > 0 {
		diagnostics.Addf("%d of the scored rows cannot be correct, because their class is absent from their training rows", unseenRowCount)
	}
	if p.options.Task == "" && len(train.Values) > dataset.MaxClassCodes {
		diagnostics.Add(diagnostic.New("the %d values of %s are treated as classes", p.trainTarget.classCount, p.setup.Label).
			WithFix(diagnostic.Task, string(Regress), "treats them as a quantity"))
	}
	return nil
}

// countClasses returns the number of classes on either side of the split, and the number of
// scored rows whose class is absent from their training rows.
func (p *evaluationPlan) countClasses() (classCount, unseenRowCount int) {
	// onlyFold is, for each class, the one fold that has all its training rows, or a constant.
	const (
		absent        = -1
		alwaysPresent = -2
	)
	onlyFold := slices.Repeat([]int32{absent}, p.trainTarget.classCount)
	for _, row := range p.split.Train {
		fold := &onlyFold[p.trainTarget.classIndices[row]]
		if p.isCrossValidated() && (*fold == absent || *fold == p.split.FoldIndices[row]) {
			*fold = p.split.FoldIndices[row]
		} else {
			*fold = alwaysPresent
		}
	}
	for class, scoredCount := range p.testTarget.countClasses(p.split.Test) {
		if scoredCount > 0 || onlyFold[class] != absent {
			classCount++
		}
		if onlyFold[class] != alwaysPresent {
			unseenRowCount += scoredCount
		}
	}
	return classCount, unseenRowCount
}

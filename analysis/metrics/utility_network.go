package metrics

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/models/convlstm"
	"elbow/analysis/work"
)

const (
	maxBlocks = 3
	// maxConcurrentFits limits memory: each fit uses up to a few hundred megabytes.
	maxConcurrentFits = 4
)

// networkFit is the configuration and the result of one Conv-LSTM fit.
type networkFit struct {
	training     *alignedDataset
	name         string
	blocks, seed int
	losses       []float64
	score        float64
}

// networkFits holds the fits on one training set, indexed by seed and then by blocks - 1.
type networkFits [][]*networkFit

// networkEvaluator trains Conv-LSTMs and scores them on the same test rows.
type networkEvaluator struct {
	*comparison
	modelOptions convlstm.Options
	test         *alignedDataset
	// maxDepth is the largest block count that is needed and that the series length allows.
	maxDepth int
}

func (c *comparison) measureNetworkUtility(ctx context.Context) error {
	evaluator, reason := c.newNetworkEvaluator()
	if evaluator == nil {
		c.skipMetrics(reason, utilityKeys()...)
		return nil
	}
	c.reportSampling("Conv-LSTM", maxNetworkRows)
	c.addDiagnosticf("utility is the accuracy of Conv-LSTMs on %d holdout rows after %d epochs, over %d seeds",
		evaluator.test.rowCount(), c.opt.Epochs, c.opt.Repeats)
	progressShare := 1 / float64(len(c.candidates)+1)
	training := c.training.selectLabeled().sample(maxNetworkRows)
	realFits := evaluator.planFits(training, "real", evaluator.maxDepth)
	if err := evaluator.train(work.WithProgressRange(ctx, "", 0, progressShare), realFits); err != nil {
		return err
	}
	c.setBaseline(averageOverSeeds(len(realFits), func(seed int) cellsByKey { return newUtilityBaseline(realFits.scores(seed)) }))

	return c.measureCandidates(work.WithProgressRange(ctx, "", progressShare, 1), func(ctx context.Context, _ int, candidate *alignedDataset) (cellsByKey, error) {
		if computeClassShares(candidate) == nil {
			return newSkippedCells(newNoLabelsReason(candidate), utilityKeys()...), nil
		}
		return evaluator.evaluateCandidate(ctx, realFits, training, candidate.selectLabeled().sample(maxNetworkRows))
	})
}

// newNetworkEvaluator returns nil and a reason if the Conv-LSTM does not apply to the data. A step is a
// line of an image, or a column of a table.
func (c *comparison) newNetworkEvaluator() (evaluator *networkEvaluator, reason diagnostic.Diagnostic) {
	if reason, isUsable := c.checkUtilityInputs(); !isUsable {
		return nil, reason
	}
	if c.hasContinuousLabel {
		return nil, suggestKNN("the Conv-LSTM is a classifier, and the label is continuous")
	}
	cols := c.training.x.Cols()
	steps := max(c.layout.steps, c.layout.set.Shape.Height)
	if steps == 1 {
		steps = cols
	}
	evaluator = &networkEvaluator{comparison: c, test: c.holdout.selectLabeled().sample(maxNetworkRows), maxDepth: 1}
	evaluator.modelOptions = convlstm.Options{
		Steps:    steps,
		Features: cols / steps,
		Classes:  len(c.training.labels.Classes),
		Blocks:   1,
		Epochs:   c.opt.Epochs,
	}
	if err := evaluator.modelOptions.Validate(); err != nil {
		return nil, suggestKNN(err.Error())
	}
	deeper := evaluator.modelOptions
	for deeper.Blocks = 2; deeper.Blocks <= maxBlocks && c.opt.includes(Consistency) && deeper.Validate() == nil; deeper.Blocks++ {
		evaluator.maxDepth = deeper.Blocks
	}
	return evaluator, reason
}

func suggestKNN(message string) diagnostic.Diagnostic {
	return diagnostic.New("%s", message).WithFix(diagnostic.Models, string(KNN), "")
}

// planFits returns a fit for each seed and block count. Fits with more than depth blocks have no
// training rows and score NaN.
func (e *networkEvaluator) planFits(rows *alignedDataset, name string, depth int) networkFits {
	fits := make(networkFits, e.opt.Repeats)
	for seed := range fits {
		for blocks := 1; blocks <= e.maxDepth; blocks++ {
			fit := &networkFit{name: name, blocks: blocks, seed: seed, score: math.NaN()}
			if blocks <= depth {
				fit.training = rows
			}
			fits[seed] = append(fits[seed], fit)
		}
	}
	return fits
}

func (e *networkEvaluator) evaluateCandidate(ctx context.Context, realFits networkFits, training, candidate *alignedDataset) (cellsByKey, error) {
	syntheticFits, combinedFits := e.planFits(candidate, "synthetic", 0), e.planFits(nil, "both", 0)
	if e.opt.includes(TrainOnSynthetic, Consistency) {
		syntheticFits = e.planFits(candidate, "synthetic", e.maxDepth)
	}
	if e.opt.includes(DownstreamGain) {
		combinedFits = e.planFits(concatRows(training, candidate), "both", 1)
	}
	if err := e.train(ctx, slices.Concat(syntheticFits, combinedFits)); err != nil {
		return nil, err
	}
	results := averageOverSeeds(len(realFits), func(seed int) cellsByKey {
		return newUtilityCells(realFits.scores(seed), syntheticFits.scores(seed), combinedFits.scores(seed)[0])
	})
	losses := e.plotLosses("Loss with 1 block, first seed", []*networkFit{realFits[0][0], syntheticFits[0][0], combinedFits[0][0]})
	names := []string{"1 block", "2 blocks", "3 blocks"}[:e.maxDepth]
	return e.withScorePlots(results, names, realFits.meanScores(), syntheticFits.meanScores(), combinedFits.meanScores()[0], *losses), nil
}

// concatMatrices copies the rows of a and b into one dense matrix.
func concatMatrices(a, b dataset.Matrix) dataset.Matrix {
	return dataset.NewMatrix(a.Rows()+b.Rows(), a.Cols(), dataset.CopyValues(a, b))
}

// concatRows copies the rows and labels of a and b into one data set.
func concatRows(a, b *alignedDataset) *alignedDataset {
	return &alignedDataset{
		x:      concatMatrices(a.x, b.x),
		labels: &dataset.Labels{ClassIndices: slices.Concat(a.labels.ClassIndices, b.labels.ClassIndices)},
	}
}

// train runs the fits in plan, and publishes the loss curves of the latest after each epoch.
func (e *networkEvaluator) train(ctx context.Context, plan networkFits) error {
	fits := slices.DeleteFunc(slices.Concat(plan...), func(fit *networkFit) bool { return fit.training == nil })
	var mutex sync.Mutex
	var started []*networkFit
	epochs := 0
	record := func(fit *networkFit, loss float64) {
		mutex.Lock()
		defer mutex.Unlock()
		fit.losses = append(fit.losses, loss)
		if len(fit.losses) == 1 {
			started = append(started, fit)
		}
		epochs++
		work.ReportProgress(ctx, float64(epochs)/float64(len(fits)*e.opt.Epochs))
		e.table.Training = e.plotLosses("Training loss", started[max(0, len(started)-maxConcurrentFits):])
		e.publish()
	}
	defer func() { e.table.Training = nil }()
	concurrency := min(work.ThreadCount(ctx), maxConcurrentFits, len(fits))
	return work.ParallelFor(work.WithThreads(ctx, concurrency), len(fits), func(inner context.Context, _, i int) error {
		return e.fit(work.WithThreads(inner, work.ThreadCount(ctx)/concurrency), fits[i], func(loss float64) { record(fits[i], loss) })
	})
}

// fit trains and scores one network. The score stays NaN if training diverges. Fits with the same
// seed and block count have the same initial weights.
func (e *networkEvaluator) fit(ctx context.Context, fit *networkFit, onEpoch func(loss float64)) error {
	opt := e.modelOptions
	opt.Blocks, opt.OnEpoch = fit.blocks, onEpoch
	opt.Seed = work.NewRandom(e.opt.Seed, fmt.Sprint("network ", fit.seed)).Uint64()
	model, err := convlstm.Fit(ctx, fit.training.x, fit.training.labels.ClassIndices, opt)
	if errors.Is(err, convlstm.ErrDiverged) {
		return nil
	}
	if err != nil {
		return err
	}
	predicted, err := model.Predict(ctx, e.test.x)
	fit.score = e.scorePredictions(toFloats(predicted), e.test)
	return err
}

func (e *networkEvaluator) plotLosses(title string, fits []*networkFit) *Plot {
	var lines []Line
	for _, fit := range fits {
		if fit.training != nil {
			losses := slices.Repeat([]float64{math.NaN()}, e.opt.Epochs)
			copy(losses, fit.losses)
			lines = append(lines, Line{fmt.Sprintf("%s, %d-block, seed %d", fit.name, fit.blocks, fit.seed+1), losses})
		}
	}
	return new(newLinePlot(title, "epoch", "cross-entropy", 1, lines...))
}

func averageOverSeeds(seedCount int, measure func(seed int) cellsByKey) cellsByKey {
	samples := make([]cellsByKey, seedCount)
	for seed := range samples {
		samples[seed] = measure(seed)
	}
	return averageCells(samples)
}

func (f networkFits) scores(seed int) (s modelScores) {
	for _, fit := range f[seed] {
		s = append(s, fit.score)
	}
	return s
}

func (f networkFits) meanScores() (means modelScores) {
	for depth := range f[0] {
		var bySeed []float64
		for seed := range f {
			bySeed = append(bySeed, f[seed][depth].score)
		}
		means = append(means, computeMean(bySeed))
	}
	return means
}

// Package metrics measures the fidelity, utility and privacy of synthetic data.
//
// Compare aligns the data sets (align.go) and then runs the stages in order of cost. A stage
// computes the metrics that share intermediate results. Verdicts are published before the utility
// models are trained.
package metrics

import (
	"context"
	"errors"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// The sampling limits, in rows per data set. A stage that samples adds a diagnostic.
const (
	// maxPairwiseRows limits the distance matrices, of which at most four are in memory.
	maxPairwiseRows = 2000
	// maxSVMRows limits the SVM's kernel matrix and the rows that it scores.
	maxSVMRows = 5000
	// maxNetworkRows limits the training and test rows of a Conv-LSTM.
	maxNetworkRows = 2000
)

func newNoHoldoutReason() diagnostic.Diagnostic {
	return diagnostic.New("needs real rows that the generator was not trained on").WithFix(diagnostic.Holdout, "", "")
}

// comparison holds the state of one call of Compare.
type comparison struct {
	opt    Options
	layout layout
	// training is the real set that the generators were fitted on. holdout may be nil.
	training, holdout *alignedDataset
	// baselineHoldout is holdout, or nil if that has drifted from training.
	baselineHoldout *alignedDataset
	candidates      []*alignedDataset
	// hasContinuousLabel reports whether the label is a regression target.
	hasContinuousLabel bool

	searches      searchCache
	columnData    *columnData
	copyBaseline  *copyBaseline
	verdictInputs []verdictInputs
	table         *Table
	onUpdate      func(*Table)
}

// cellsByKey holds the results of one stage for one data set.
type cellsByKey map[Key]Cell

// measureFunc computes the cells of the candidate with index i.
type measureFunc func(ctx context.Context, i int, candidate *alignedDataset) (cellsByKey, error)

// stage computes the metrics with the given keys.
type stage struct {
	name string
	keys []Key
	// cost is the approximate relative run time, for progress reports.
	cost float64
	run  func(context.Context) error
}

// Compare scores each of candidates against training, the real set. holdout has real rows that no
// generator was fitted on, and defaults to training.Test. All data sets must have the columns of
// training, in the same order.
//
// onUpdate, unless nil, receives a snapshot of the table after each change. Calls do not overlap.
// A metric that cannot be computed is a Skipped cell, not an error.
func Compare(
	ctx context.Context, training, holdout *dataset.Dataset, candidates []*dataset.Dataset, opt Options, onUpdate func(*Table),
) (*Table, error) {
	c, err := newComparison(ctx, training, holdout, candidates, opt)
	if err != nil {
		return nil, err
	}
	c.onUpdate = onUpdate
	c.publish()

	stages := c.listStages()
	var totalCost, completedCost float64
	for _, s := range stages {
		totalCost += s.cost
	}
	for _, s := range stages {
		if err := s.run(work.WithProgressRange(ctx, s.name, completedCost/totalCost, (completedCost+s.cost)/totalCost)); err != nil {
			return nil, err
		}
		completedCost += s.cost
		c.publish()
	}
	return c.table.snapshot(), ctx.Err()
}

func newComparison(ctx context.Context, training, holdout *dataset.Dataset, candidates []*dataset.Dataset, opt Options) (*comparison, error) {
	opt, err := opt.withDefaults()
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, errors.New("there is no synthetic set to compare with")
	}
	c := &comparison{opt: opt, table: newTable(opt, candidates), verdictInputs: make([]verdictInputs, len(candidates))}
	c.table.Real, c.table.RealDataset = training.Name, training
	switch {
	case holdout != nil:
		c.table.Holdout = holdout.Name
	case training.Test != nil && training.Test.Len() > 0:
		holdout = training.Test
		c.table.Holdout = "the test part of " + training.Name
	}
	sets := append([]*dataset.Dataset{training}, candidates...)
	if holdout != nil {
		sets = append(sets, holdout)
		c.addDiagnosticf("the holdout is %s, with %d rows", c.table.Holdout, holdout.Len())
	}
	aligned, err := c.alignDatasets(ctx, sets)
	if err != nil {
		return nil, err
	}
	c.training, c.candidates = aligned[0], aligned[1:1+len(candidates)]
	if holdout != nil {
		c.holdout = aligned[len(aligned)-1]
		c.baselineHoldout = c.holdout
	}
	c.hasContinuousLabel = training.Labels.IsContinuous()
	c.searches.maxQueries = computeQueryLimit(c.maxRowCount(), c.training.x.Cols())
	return c, nil
}

func (c *comparison) listStages() []stage {
	utility := stage{"KNN models", utilityKeys(), 1, c.measureKNNUtility}
	attack := stage{"one-class SVM", []Key{SVMPrecision, SVMOutlierShare}, 8, c.measureSVMAttack}
	models := []stage{utility, attack}
	if c.usesForecast() {
		models[0] = stage{"forecasts", utilityKeys(), 1, c.measureForecastUtility}
	} else if c.opt.Models == ConvLSTM {
		models = []stage{attack, {"training Conv-LSTMs", utilityKeys(), 1000, c.measureNetworkUtility}}
	}
	stages := slices.Concat([]stage{
		{"holdout drift", nil, 0.5, c.checkDrift},
		{"labels", []Key{LabelEntropy}, 0.1, c.measureLabelEntropy},
		{"statistics", []Key{Distance}, 1, c.measureDistance},
		{"distributions", []Key{KS, Wasserstein}, 2, c.measureMarginals},
		{"autocorrelations", []Key{ACFGap}, 0.5, c.measureAutocorrelation},
		{"spectra", []Key{SpectralEntropy}, 0.5, c.measureSpectralEntropy},
		{"neighbourhoods", []Key{MMD2, Detection, Precision, Recall, Density, Coverage}, 5, c.measureGeometry},
		{"columns and pairs", []Key{Detection}, 4, c.diagnoseCandidates},
		{"principal components", []Key{Detection}, 0.5, c.computeOverlays},
		{"copy detection", []Key{CopyShare}, 6, c.measureCopyShare},
		{"closest records", []Key{DCRShare}, 2, c.measureDCRShare},
		{"membership attack", []Key{AttackAUC}, 4, c.measureAttackAUC},
		{"verdicts", nil, 0.1, c.computeVerdicts},
	}, models)
	return slices.DeleteFunc(stages, func(s stage) bool { return s.keys != nil && !c.opt.includes(s.keys...) })
}

// maxRowCount returns the row count of the largest data set.
func (c *comparison) maxRowCount() int {
	rows := c.training.rowCount()
	for _, candidate := range c.candidates {
		rows = max(rows, candidate.rowCount())
	}
	if c.holdout != nil {
		rows = max(rows, c.holdout.rowCount())
	}
	return rows
}

// measureCandidates calls measure for each candidate in order and publishes its cells.
func (c *comparison) measureCandidates(ctx context.Context, measure measureFunc) error {
	for i, candidate := range c.candidates {
		results, err := measure(work.WithSubtask(ctx, i, len(c.candidates)), i, candidate)
		if err != nil {
			return err
		}
		c.setCells(i, results)
		c.publish()
	}
	return ctx.Err()
}

func (c *comparison) setCells(candidate int, results cellsByKey) {
	for key, cell := range results {
		if row := c.table.Row(key); row != nil {
			row.Cells[candidate] = cell
		}
	}
}

func (c *comparison) setBaseline(results cellsByKey) {
	for key, cell := range results {
		if row := c.table.Row(key); row != nil {
			cell.Evidence = Evidence{}
			row.Baseline = cell
		}
	}
}

// skipMetrics marks the baseline and all cells of the keys as Skipped.
func (c *comparison) skipMetrics(reason diagnostic.Diagnostic, keys ...Key) {
	c.setBaseline(newSkippedCells(reason, keys...))
	for i := range c.candidates {
		c.setCells(i, newSkippedCells(reason, keys...))
	}
}

func newSkippedCells(reason diagnostic.Diagnostic, keys ...Key) cellsByKey {
	results := cellsByKey{}
	for _, key := range keys {
		results[key] = newSkippedCell(reason)
	}
	return results
}

func (c *comparison) addDiagnosticf(format string, args ...any) {
	c.table.Diagnostics.Addf(format, args...)
}

// reportSampling adds a diagnostic about subject if any data set has more than limit rows.
func (c *comparison) reportSampling(subject string, limit int) {
	if c.maxRowCount() > limit {
		c.addDiagnosticf("%s: at most %d rows of each set, sampled with seed %d", subject, limit, c.opt.Seed)
	}
}

func (c *comparison) publish() {
	if c.onUpdate != nil {
		c.onUpdate(c.table.snapshot())
	}
}

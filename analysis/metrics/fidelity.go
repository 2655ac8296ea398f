package metrics

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"elbow/analysis/diagnostic"
	"elbow/analysis/work"
)

// baselineSampleCount returns the number of real samples that a baseline averages. Samples with
// many rows have less variance and cost more.
func baselineSampleCount(rows int) int {
	if rows >= 1000 {
		return 3
	}
	return 8
}

// fidelityMeasure computes fidelity metrics in two steps, so that the real set is summarized once.
type fidelityMeasure[Profile any] struct {
	// maxRows is the sampling limit per data set.
	maxRows int
	// summarize computes the Profile of one data set, and compare scores other against training.
	summarize func(ctx context.Context, s *alignedDataset) (Profile, error)
	compare   func(ctx context.Context, training, other Profile) (cellsByKey, error)
}

// run fills the rows of the measure. Each candidate has a baseline for its own row count, and the
// table shows that of the first candidate.
func (f fidelityMeasure[Profile]) run(ctx context.Context, c *comparison) error {
	training, err := f.summarize(work.WithSubtask(ctx, 0, 100), c.training.sample(f.maxRows))
	if err != nil {
		return err
	}
	baselines := map[int]cellsByKey{}
	return c.measureCandidates(ctx, func(ctx context.Context, i int, candidate *alignedDataset) (cellsByKey, error) {
		size := min(candidate.rowCount(), f.maxRows)
		if baselines[size] == nil {
			if baselines[size], err = f.computeBaseline(work.WithSubtask(ctx, 0, 2), c, training, size); err != nil {
				return nil, err
			}
		}
		if i == 0 {
			c.setBaseline(baselines[size])
		} else if len(baselines) > 1 {
			c.addDiagnosticf("the candidates differ in size: the baseline shown is for %s, and each verdict uses its own",
				c.table.Candidates[0].Name)
		}
		c.verdictInputs[i].addBaseline(baselines[size])
		return f.score(work.WithSubtask(ctx, 1, 2), training, candidate.sample(f.maxRows))
	})
}

func (f fidelityMeasure[Profile]) score(ctx context.Context, training Profile, other *alignedDataset) (cellsByKey, error) {
	profile, err := f.summarize(work.WithSubtask(ctx, 0, 2), other)
	if err != nil {
		return nil, err
	}
	return f.compare(work.WithSubtask(ctx, 1, 2), training, profile)
}

// computeBaseline scores holdout samples of size rows against training. Without a large enough
// holdout that has not drifted, it scores one half of the real set against the other.
func (f fidelityMeasure[Profile]) computeBaseline(ctx context.Context, c *comparison, training Profile, size int) (cellsByKey, error) {
	sampleCount := baselineSampleCount(max(c.training.rowCount(), size))
	score := func(ctx context.Context, sampleIndex int) (cellsByKey, error) {
		return f.score(ctx, training, c.baselineHoldout.drawSample(size, sampleIndex))
	}
	switch {
	case c.baselineHoldout == nil || c.baselineHoldout.rowCount() < min(size, c.training.rowCount()/2, minVerdictRows):
		c.addDiagnosticf("the fidelity baseline is one half of %s against the other", c.table.Real)
		score = func(ctx context.Context, sampleIndex int) (cellsByKey, error) {
			return f.scoreHalves(ctx, c.training, size, sampleIndex)
		}
	case c.baselineHoldout.rowCount() <= size:
		sampleCount = 1
		if c.baselineHoldout.rowCount() < size {
			c.addDiagnosticf("the holdout has fewer rows than a candidate, so the fidelity baseline may be lenient")
		}
	}
	samples := make([]cellsByKey, sampleCount)
	for sampleIndex := range samples {
		var err error
		if samples[sampleIndex], err = score(work.WithSubtask(ctx, sampleIndex, sampleCount), sampleIndex); err != nil {
			return nil, err
		}
	}
	return averageCells(samples), nil
}

func (f fidelityMeasure[Profile]) scoreHalves(ctx context.Context, training *alignedDataset, size, sampleIndex int) (cellsByKey, error) {
	first, second := training.splitHalves(sampleIndex)
	if second.rowCount() == 0 {
		second = first
	}
	profile, err := f.summarize(work.WithSubtask(ctx, 0, 3), first.drawSample(f.maxRows, sampleIndex))
	if err != nil {
		return nil, err
	}
	results, err := f.score(work.WithSubtask(ctx, 1, 3), profile, second.drawSample(size, sampleIndex))
	if first == second {
		for key := range results {
			results[key] = newSkippedCell(diagnostic.New("one real row cannot be split in two"))
		}
	}
	return results, err
}

// averageCells returns the mean and standard deviation of each metric over the samples in which it
// is Measured. The result has no evidence.
func averageCells(samples []cellsByKey) cellsByKey {
	mean := cellsByKey{}
	for key, first := range samples[0] {
		var values []float64
		for _, sample := range samples {
			values = append(values, sample[key].Value)
		}
		values = slices.DeleteFunc(values, math.IsNaN)
		if len(values) == 0 {
			mean[key] = newSkippedCell(first.Reason)
			continue
		}
		cell := newMeasuredCell(computeMean(values))
		if len(values) > 1 {
			cell.Spread = stat.StdDev(values, nil)
		}
		mean[key] = cell
	}
	return mean
}

// maxSortedRows returns the row limit of the measures that sort or transform every value. It is
// lower for long series, because the sort of one feature cannot be canceled.
func (l layout) maxSortedRows() int {
	const maxValues, maxValuesPerFeature, minRows = 1 << 21, 1 << 19, 100
	return max(minRows, min(maxValues/(l.steps*l.features), maxValuesPerFeature/l.steps))
}

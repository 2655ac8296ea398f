package metrics

import (
	"context"
	"fmt"
	"math"

	"elbow/analysis/metrics/internal/hypothesis"
	"elbow/analysis/metrics/internal/subsequence"
	"elbow/analysis/neighbors"
)

// A noisy copy is much nearer to its source than to any other real row, so the ratio of the two
// distances is low. The tests in this file compare those ratios with the ratios of real rows,
// and need no holdout.

// ratioSample has the distance ratio and the nearest real row of each query of one set.
type ratioSample struct {
	ratios   []float64
	realRows []int32
	// weight is the number of independent observations per query.
	weight float64
}

func newRatioSample(queries *alignedDataset) ratioSample {
	return ratioSample{weight: float64(queries.countIndependentRows()) / float64(queries.rowCount())}
}

func (s *ratioSample) add(ratio float64, realRow int32) {
	s.ratios = append(s.ratios, ratio)
	s.realRows = append(s.realRows, realRow)
}

// countBelow returns the number of ratios below threshold, and of distinct real rows among them.
func (s *ratioSample) countBelow(threshold float64) (count, realRowCount int) {
	realRows := map[int32]bool{}
	for i, ratio := range s.ratios {
		if ratio < threshold {
			count++
			realRows[s.realRows[i]] = true
		}
	}
	return count, len(realRows)
}

// ratioExcess is a significant excess of ratios below threshold.
type ratioExcess struct {
	threshold           float64
	candidate, baseline copyCounts
}

// findRatioExcess returns the threshold below which candidate has the most significant excess
// over every one of baselines, or nil. A real row counts once, however many queries match it.
func findRatioExcess(candidate ratioSample, baselines []ratioSample) (best *ratioExcess) {
	const minOddsRatio, minShare = 4, 0.005
	thresholds := []float64{0.1, 0.3, 0.5, 0.65, 0.8, 0.9}
	bestPValue := significanceLevel / float64(len(thresholds))
	for _, threshold := range thresholds {
		count, realRowCount := candidate.countBelow(threshold)
		excess := &ratioExcess{threshold: threshold, candidate: copyCounts{rowCount: len(candidate.ratios), copyCount: count}}
		share := float64(realRowCount) / float64(len(candidate.ratios))
		pValue := 0.0
		for _, baseline := range baselines {
			baselineCount, _ := baseline.countBelow(threshold)
			counts := copyCounts{rowCount: len(baseline.ratios), copyCount: baselineCount}
			if share < minShare || share*(1-counts.share()) <= minOddsRatio*counts.share()*(1-share) {
				pValue = 1
				break
			}
			weight := baseline.weight * weighBaselineRows(baselineCount)
			tail := hypothesis.ComputeBetaBinomialTail(
				int(candidate.weight*float64(realRowCount)), int(math.Round(candidate.weight*float64(len(candidate.ratios)))),
				weight*float64(baselineCount)+1, weight*float64(counts.rowCount-baselineCount)+1)
			if tail >= pValue {
				pValue, excess.baseline = tail, counts
			}
		}
		if pValue < bestPValue {
			best, bestPValue = excess, pValue
		}
	}
	return best
}

func (e *ratioExcess) describe(predicate string) string {
	return fmt.Sprintf("%d of %d rows %s (real data: %d of %d)",
		e.candidate.copyCount, e.candidate.rowCount, predicate, e.baseline.copyCount, e.baseline.rowCount)
}

func collectRatios(queries *alignedDataset, matches []nearestMatch) ratioSample {
	sample := newRatioSample(queries)
	for _, match := range matches {
		sample.add(match.differentRowRatio, match.row)
	}
	return sample
}

// newJitterCheck returns the test for real rows with added noise.
func (c *comparison) newJitterCheck() copyCheck {
	var baselines []ratioSample
	return func(ctx context.Context, s *copySearch) (reason string, err error) {
		if baselines == nil {
			baselines = []ratioSample{collectRatios(c.sampleQueries(c.training), c.copyBaseline.trainingMatches)}
		}
		candidate := collectRatios(s.queries, s.matches)
		excess := findRatioExcess(candidate, baselines)
		if excess != nil && c.training.structure != nil && len(baselines) == 1 {
			unrelated, err := c.collectUnrelatedRatios(ctx)
			if err != nil {
				return "", err
			}
			baselines = append(baselines, unrelated)
			excess = findRatioExcess(candidate, baselines)
		}
		if excess == nil {
			return "", nil
		}
		for i, match := range s.matches {
			if match.differentRowRatio < excess.threshold {
				s.add(c.newCopy(s.queries, i, match, true))
			}
		}
		return excess.describe("are a real row plus noise, much nearer to it than to any other"), nil
	}
}

// collectUnrelatedRatios returns the ratios of real rows among the rows of other clusters, which
// is how a new group or a new recording meets the real set.
func (c *comparison) collectUnrelatedRatios(ctx context.Context) (ratioSample, error) {
	distinct, queries := c.copyBaseline.distinct, c.training.sample(maxPairwiseRows)
	index, err := neighbors.NewIndex(ctx, neighbors.Points{X: distinct.x, Groups: distinct.structure.Clusters}, neighbors.Options{})
	if err != nil {
		return ratioSample{}, err
	}
	lists, err := index.Search(ctx, neighbors.Points{X: queries.x, Groups: queries.structure.Clusters}, matchNeighborCount)
	if err != nil {
		return ratioSample{}, err
	}
	sample := newRatioSample(queries)
	for i := range queries.rowCount() {
		_, distances := lists.Neighbors(i)
		sample.add(computeDifferentRowRatio(distances), int32(i))
	}
	return sample, nil
}

// shiftSearch matches parts of series with the real series at any offset.
type shiftSearch struct {
	index    *subsequence.Index
	baseline ratioSample
	// maxRows is the sampling limit of the queries.
	maxRows int
}

func (c *comparison) newShiftSearch(ctx context.Context) (*shiftSearch, error) {
	const maxMultiplyAdds, minRows = 2e9, 200
	index, err := subsequence.NewIndex(ctx, c.training.x, c.layout.steps, c.training.structure)
	if err != nil {
		return nil, err
	}
	search := &shiftSearch{index: index, maxRows: min(max(maxMultiplyAdds/index.CountValues(), minRows), maxPairwiseRows)}
	c.reportSampling("series shifted in time", search.maxRows)
	queries := c.training.sample(search.maxRows)
	matches, err := index.Search(ctx, queries.x, queries.rows)
	search.baseline = collectShiftRatios(queries, matches)
	return search, err
}

func collectShiftRatios(queries *alignedDataset, matches []subsequence.Match) ratioSample {
	sample := newRatioSample(queries)
	for _, match := range matches {
		sample.add(match.Ratio, int32(match.RealRow))
	}
	return sample
}

// newShiftCheck returns the test for windows of the real series that start at other steps.
func (c *comparison) newShiftCheck() copyCheck {
	var search *shiftSearch
	return func(ctx context.Context, s *copySearch) (reason string, err error) {
		if c.layout.steps < subsequence.MinSteps {
			return "", nil
		}
		if search == nil {
			if search, err = c.newShiftSearch(ctx); err != nil {
				return "", err
			}
		}
		queries := s.all.sample(search.maxRows)
		matches, err := search.index.Search(ctx, queries.x, nil)
		if err != nil {
			return "", err
		}
		unshiftedCount := 0
		excess := findRatioExcess(collectShiftRatios(queries, matches), []ratioSample{search.baseline})
		if excess == nil {
			return "", nil
		}
		for i, match := range matches {
			if match.Ratio >= excess.threshold {
				continue
			}
			entry := Copy{Kind: ShiftedCopy, Index: int(queries.rows[i]), RealIndex: match.RealRow, Distance: match.Distance, Shift: match.Shift, IsLeak: true}
			if match.Shift == 0 {
				entry.Kind = JitteredCopy
				unshiftedCount++
			}
			s.add(entry)
		}
		if 2*unshiftedCount > excess.candidate.copyCount {
			return excess.describe("repeat part of a real series, with or without noise"), nil
		}
		return excess.describe("repeat part of a real series, shifted in time"), nil
	}
}

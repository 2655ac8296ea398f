package metrics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"elbow/analysis/metrics/columns"
	"elbow/analysis/metrics/internal/verbatim"
	"elbow/analysis/work"
)

// copySearch is the state of the copy tests of one candidate.
type copySearch struct {
	copyList
	// result is the candidate's entry in the table.
	result *Candidate
	// queries is a sample of all, and matches has the nearest real row of each query.
	all, queries *alignedDataset
	matches      []nearestMatch
}

// copyCheck is one copy test. It adds the suspect rows to s, and returns the reason for a Leak
// or "".
type copyCheck func(ctx context.Context, s *copySearch) (string, error)

// measureCopyShare computes CopyShare and runs the copy tests and the label test, which share
// one nearest-neighbor search.
func (c *comparison) measureCopyShare(ctx context.Context) error {
	if err := c.computeCopyBaseline(work.WithSubtask(ctx, 0, 2)); err != nil {
		return err
	}
	baselineMatches := c.copyBaseline.trainingMatches
	if c.baselineHoldout != nil {
		baselineMatches = c.copyBaseline.holdoutMatches
	}
	baseline := newMeasuredCell(countCopies(baselineMatches, anyCopy).share())
	if c.baselineHoldout == nil && c.training.rowCount() == 1 {
		baseline = newSkippedCell(newTooFewRowsReason(2))
	}
	c.setBaseline(cellsByKey{CopyShare: baseline})
	checks := []copyCheck{c.newCopyRateCheck(), c.checkImprobableCopies, c.checkVerbatimValues, c.newJitterCheck(), c.newShiftCheck()}

	return c.measureCandidates(work.WithSubtask(ctx, 1, 2), func(ctx context.Context, i int, candidate *alignedDataset) (cellsByKey, error) {
		s := &copySearch{
			training:  c.training.source,
			candidate: candidate.source,
			result:    &c.table.Candidates[i],
			all:       candidate,
			queries:   c.sampleQueries(candidate),
		}
		var err error
		if s.matches, err = c.findNearestMatches(ctx, s.queries, nil); err != nil {
			return nil, err
		}
		inputs := &c.verdictInputs[i]
		for _, check := range checks {
			reason, err := check(work.WithoutProgress(ctx), s)
			if err != nil {
				return nil, err
			}
			inputs.copyReason = cmp.Or(inputs.copyReason, reason)
		}
		s.result.Copies = s.listWorstFirst()
		inputs.copyBaselineShare = baseline.Value
		inputs.labelReason = c.checkLabels(candidate, s.matches)

		lines := newComparisonLines(computeDistanceRatios(baselineMatches), computeDistanceRatios(s.matches))
		plot := newHistogram("Nearest real row over second nearest: copies are near 0", "ratio of distances", lines...)
		cell := newMeasuredCell(countCopies(s.matches, anyCopy).share()).withPlots(plot)
		closest := slices.MinFunc(s.matches, func(a, b nearestMatch) int { return cmp.Compare(a.distance, b.distance) })
		cell.Evidence.Pair = newPair(c.copyBaseline.distinct, int(closest.row), s.queries, slices.Index(s.matches, closest), closest.distance)
		return cellsByKey{CopyShare: cell}, nil
	})
}

// newCopy returns the entry for row query of queries, whose nearest real row is match.
func (c *comparison) newCopy(queries *alignedDataset, query int, match nearestMatch, isLeak bool) Copy {
	kind := JitteredCopy
	if match.distance == 0 {
		kind = ExactCopy
	} else if match.isCopy {
		kind = NearCopy
	}
	return Copy{
		Kind:      kind,
		Index:     int(queries.rows[query]),
		RealIndex: int(c.copyBaseline.distinct.rows[match.row]),
		Distance:  match.distance,
		IsLeak:    isLeak,
	}
}

// checkVerbatimValues tests the identifier and text columns, and adds them to the candidate's
// Columns.
func (c *comparison) checkVerbatimValues(ctx context.Context, s *copySearch) (reason string, err error) {
	results, err := verbatim.Compare(ctx, s.training, s.candidate)
	if err != nil {
		return "", err
	}
	allColumns := slices.Clone(s.result.Columns)
	for _, result := range results {
		column := columns.Result{
			Name: result.Name, Kind: columns.Text, Distance: result.Share, Baseline: result.ChanceShare, PValue: result.PValue,
			RealMissingRate: result.RealMissingRate, MissingRate: result.MissingRate,
		}
		if result.IsLeak {
			message := fmt.Sprintf("%d rows have a real row's value verbatim (%s, by chance: %s)",
				len(result.Matches), columns.FormatShare(result.Share), columns.FormatShare(result.ChanceShare))
			// A leak precedes every other problem.
			column.Problems = []columns.Problem{{Kind: columns.Verbatim, Message: message, EffectSize: math.Pi}}
			if reason == "" {
				reason = result.Name + ": " + message
			} else {
				reason += "; so does " + result.Name
			}
			for _, match := range result.Matches {
				s.add(Copy{Kind: VerbatimValue, Index: match.Index, RealIndex: match.RealIndex, Column: result.Name, IsLeak: true})
			}
		}
		isListed := slices.ContainsFunc(allColumns, func(other columns.Result) bool { return other.Name == column.Name })
		if !isListed || result.IsLeak {
			allColumns = append(slices.DeleteFunc(allColumns, func(other columns.Result) bool { return other.Name == column.Name }), column)
		}
	}
	if s.result.Columns != nil {
		columns.SortWorstFirst(allColumns)
		s.result.Columns = allColumns
	}
	return reason, nil
}

func computeDistanceRatios(matches []nearestMatch) []float64 {
	values := make([]float64, len(matches))
	for i, match := range matches {
		if match.distance > 0 {
			values[i] = match.distance / max(match.secondDistance, match.distance)
		}
	}
	return values
}

func newPair(training *alignedDataset, realRow int, synthetic *alignedDataset, syntheticRow int, distance float64) *Pair {
	return &Pair{training.source, synthetic.source, int(training.rows[realRow]), int(synthetic.rows[syntheticRow]), distance}
}

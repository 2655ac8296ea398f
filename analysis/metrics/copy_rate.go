package metrics

import (
	"context"
	"fmt"
	"slices"

	"elbow/analysis/metrics/internal/hypothesis"
)

// copyCounts counts the copies among rowCount rows.
type copyCounts struct {
	rowCount, copyCount int
	// uniqueCopyCount counts the copies of real rows that occur once.
	uniqueCopyCount int
}

// distanceRatio is the distance to the nearest real row divided by that to the second nearest.
type distanceRatio float64

const (
	anyCopy distanceRatio = 1
	// nearExactCopy is a ratio that real rows do not reach even in dense regions.
	nearExactCopy distanceRatio = copyRatio / 30
)

func (m nearestMatch) isCopyWithin(maxRatio distanceRatio) bool {
	return m.isCopy && (maxRatio == anyCopy || m.distance <= float64(maxRatio)*m.secondDistance)
}

func countCopies(matches []nearestMatch, maxRatio distanceRatio) copyCounts {
	counts := copyCounts{rowCount: len(matches)}
	for _, match := range matches {
		if match.isCopyWithin(maxRatio) {
			counts.copyCount++
			if match.isUnique {
				counts.uniqueCopyCount++
			}
		}
	}
	return counts
}

func (t copyCounts) share() float64 { return float64(t.copyCount) / float64(t.rowCount) }

// newCopyRateCheck returns the test for more near and exact copies than real rows have.
func (c *comparison) newCopyRateCheck() copyCheck {
	prior := c.estimateCopyPrior(3 * copyRatio)
	nearExactPrior := c.estimateCopyPrior(10 * float64(nearExactCopy))
	return func(_ context.Context, s *copySearch) (reason string, err error) {
		testWithin := func(maxRatio distanceRatio, prior float64) copyTest {
			var holdout copyCounts
			if c.baselineHoldout != nil {
				holdout = countCopies(c.copyBaseline.holdoutMatches, maxRatio)
			}
			return testCopyRate(countCopies(s.matches, maxRatio), countCopies(c.copyBaseline.trainingMatches, maxRatio), holdout, prior)
		}
		maxRatio := anyCopy
		test := testWithin(maxRatio, prior)
		if !test.isSignificant() {
			maxRatio = nearExactCopy
			test = testWithin(maxRatio, nearExactPrior)
		}
		switch {
		case test.hasExcessCopies:
			reason = fmt.Sprintf("%d of %d rows are copies of real rows (real data: %d of %d)",
				test.candidate.copyCount, test.candidate.rowCount, test.baseline.copyCount, test.baseline.rowCount)
		case test.hasExcessUniqueCopies:
			reason = fmt.Sprintf("%d of %d rows copy a real row that occurs only once (real data: %d of %d)",
				test.candidate.uniqueCopyCount, test.candidate.rowCount, test.baseline.uniqueCopyCount, test.baseline.rowCount)
		case c.copyBaseline.isReproducedBy(s.matches):
			reason = fmt.Sprintf("its %d rows are the real rows, each exactly as often as in the real set", len(s.matches))
		}
		onlyUniqueLeak := test.hasExcessUniqueCopies && !test.hasExcessCopies
		for i, match := range s.matches {
			if match.isCopy {
				isLeak := reason != "" && match.isCopyWithin(maxRatio) && (match.isUnique || !onlyUniqueLeak)
				s.add(c.newCopy(s.queries, i, match, isLeak))
			}
		}
		return reason, nil
	}
}

// isReproducedBy reports whether matches copy each real row exactly as often as it occurs. In
// discrete data a single copy is expected by chance, but equal multiplicities are not.
func (s *copyBaseline) isReproducedBy(matches []nearestMatch) bool {
	const minDistinctRows = 8
	matchCounts := make([]int, len(s.multiplicity))
	for _, match := range matches {
		if !match.isCopy {
			return false
		}
		matchCounts[match.row]++
	}
	return len(matchCounts) >= minDistinctRows && slices.Equal(matchCounts, s.multiplicity)
}

// estimateCopyPrior returns the pseudo-count of copies for the Beta prior of the copy rate. It is
// 1, which approximates Fisher's exact test, if many real rows have a distance ratio below
// closeRatio or differ from their match in few columns. It is near 0 if none does, so that a few
// copies are significant.
func (c *comparison) estimateCopyPrior(closeRatio float64) float64 {
	const minPrior, maxDifferingColumns, nearMatchesPerCopy = 0.01, 2, 10
	members := c.sampleQueries(c.training)
	row, nearest := make([]float64, members.x.Cols()), make([]float64, members.x.Cols())
	nearMatchCount := 0
	for i, match := range c.copyBaseline.trainingMatches {
		members.x.Row(i, row)
		differingColumns := 0
		for j, v := range c.copyBaseline.distinct.x.Row(int(match.row), nearest) {
			if v != row[j] {
				differingColumns++
			}
		}
		if differingColumns <= maxDifferingColumns || match.distance < closeRatio*match.secondDistance {
			nearMatchCount++
		}
		if nearMatchCount == nearMatchesPerCopy {
			break
		}
	}
	return max(minPrior, float64(nearMatchCount)/nearMatchesPerCopy)
}

// copyTest is the result of testing a candidate's copy rate against that of real rows.
type copyTest struct {
	candidate, baseline copyCounts
	// hasExcessCopies and hasExcessUniqueCopies report a significant excess in copyCount and in
	// uniqueCopyCount.
	hasExcessCopies, hasExcessUniqueCopies bool
}

func (t copyTest) isSignificant() bool { return t.hasExcessCopies || t.hasExcessUniqueCopies }

// weighBaselineRows returns how much of an independent observation a training row is when
// matchCount of them match another. They match in pairs, unless none does.
func weighBaselineRows(matchCount int) float64 {
	if matchCount == 0 {
		return 1
	}
	return 0.5
}

// testCopyRate tests candidate against two baselines, because each can be biased. Duplicated
// training rows inflate the rate in training. A shifted distribution lowers the rate in holdout,
// which therefore needs a larger odds ratio.
func testCopyRate(candidate, training, holdout copyCounts, prior float64) copyTest {
	const minTrainingOddsRatio, minHoldoutOddsRatio = 1.2, 3
	testAgainst := func(baseline copyCounts, isTraining bool, minOddsRatio float64) copyTest {
		isExcess := func(baselineCopies, candidateCopies int) bool {
			rowWeight := 1.0
			if isTraining {
				rowWeight = weighBaselineRows(baselineCopies)
			}
			successes := rowWeight * float64(baselineCopies)
			failures := rowWeight * float64(baseline.rowCount-baselineCopies)
			if float64(candidateCopies)*failures <= minOddsRatio*successes*float64(candidate.rowCount-candidateCopies) {
				return false
			}
			return hypothesis.ComputeBetaBinomialTail(candidateCopies, candidate.rowCount, successes+prior, failures+1) < significanceLevel
		}
		return copyTest{
			candidate:             candidate,
			baseline:              baseline,
			hasExcessCopies:       isExcess(baseline.copyCount, candidate.copyCount),
			hasExcessUniqueCopies: isExcess(baseline.uniqueCopyCount, candidate.uniqueCopyCount),
		}
	}
	result := testAgainst(training, true, minTrainingOddsRatio)
	if !result.isSignificant() && holdout.rowCount > 0 {
		return testAgainst(holdout, false, minHoldoutOddsRatio)
	}
	return result
}

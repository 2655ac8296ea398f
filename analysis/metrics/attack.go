package metrics

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"elbow/analysis/dataset"
	"elbow/analysis/diagnostic"
	"elbow/analysis/internal/pairwise"
	"elbow/analysis/metrics/internal/hypothesis"
	"elbow/analysis/models/svm"
	"elbow/analysis/work"
)

// chanceAccuracy is the accuracy, and the AUC, of a random binary classifier.
const chanceAccuracy = 0.5

// attackBaseline is the null distribution of AttackAUC.
type attackBaseline struct {
	// nullAUC is the expected AUC of a generator that leaks nothing.
	nullAUC, standardError float64
}

// measureAttackAUC scores a membership inference attack that ranks real rows by their distance to
// the nearest row of the candidate.
func (c *comparison) measureAttackAUC(ctx context.Context) error {
	if c.holdout == nil {
		c.skipMetrics(newNoHoldoutReason(), AttackAUC)
		return nil
	}
	c.setBaseline(cellsByKey{AttackAUC: newMeasuredCell(chanceAccuracy)})
	if err := c.computeCopyBaseline(work.WithoutProgress(ctx)); err != nil {
		return err
	}
	members, nonMembers := c.sampleQueries(c.training), c.sampleQueries(c.holdout)
	memberCount, nonMemberCount := float64(members.countIndependentRows()), float64(nonMembers.countIndependentRows())
	// A holdout from a shifted distribution is farther than the training rows from every faithful
	// candidate. The real-to-real distances estimate that bias.
	trainingDistances := collectDistinctDistances(c.copyBaseline.trainingMatches)
	holdoutDistances := collectDistinctDistances(c.copyBaseline.holdoutMatches)
	baseline := attackBaseline{
		nullAUC:       max(chanceAccuracy, hypothesis.ComputeAUC(trainingDistances, holdoutDistances)),
		standardError: math.Sqrt((memberCount + nonMemberCount + 1) / (12 * memberCount * nonMemberCount)),
	}

	return c.measureCandidates(ctx, func(ctx context.Context, i int, candidate *alignedDataset) (cellsByKey, error) {
		memberScores, err := c.findNearestDistances(work.WithSubtask(ctx, 0, 2), members, candidate)
		if err != nil {
			return nil, err
		}
		nonMemberScores, err := c.findNearestDistances(work.WithSubtask(ctx, 1, 2), nonMembers, candidate)
		if err != nil {
			return nil, err
		}
		c.verdictInputs[i].attack = baseline
		plot := newHistogram("Distance to the nearest synthetic row", "distance", newMembershipLines(memberScores, nonMemberScores)...)
		cell := newMeasuredCell(hypothesis.ComputeAUC(memberScores, nonMemberScores)).withPlots(plot)
		if cell.Value < chanceAccuracy-max(2*minAUCAdvantage, 2*criticalZ*baseline.standardError) {
			c.addDiagnosticf("%s is nearer to the holdout than to the real set: if its generator saw the holdout, utility and the attacks are invalid",
				c.table.Candidates[i].Name)
		}
		member := floats.MinIdx(memberScores)
		rows, _ := c.searches.results[searchKey{members, candidate}].lists.Neighbors(member)
		cell.Evidence.Pair = newPair(members, member, candidate, int(rows[0]), memberScores[member])
		return cellsByKey{AttackAUC: cell}, nil
	})
}

func newMembershipLines(memberScores, nonMemberScores []float64) []Line {
	return []Line{{"training rows", memberScores}, {"holdout rows", nonMemberScores}}
}

// collectDistinctDistances returns the distance from each query to the nearest real row that is
// not equal to it.
func collectDistinctDistances(matches []nearestMatch) []float64 {
	distances := make([]float64, len(matches))
	for i, match := range matches {
		distances[i] = match.distance
		if match.distance == 0 {
			distances[i] = match.secondDistance
		}
	}
	return distances
}

// measureDCRShare computes the share of synthetic rows that are closer to a training row than to a
// holdout row.
func (c *comparison) measureDCRShare(ctx context.Context) error {
	if c.holdout == nil {
		c.skipMetrics(newNoHoldoutReason(), DCRShare)
		return nil
	}
	c.setBaseline(cellsByKey{DCRShare: newMeasuredCell(chanceAccuracy)})
	members := c.training.sample(c.holdout.rowCount())
	nonMembers, err := selectRepresentativeRows(ctx, c.holdout, members.rowCount())
	if err != nil {
		return err
	}
	if c.training.rowCount() != c.holdout.rowCount() {
		c.addDiagnosticf("closest-record share: %d rows each of the real set and the holdout", members.rowCount())
	}
	memberScores := make([][]float64, len(c.candidates))
	for i, candidate := range c.candidates {
		subtask := work.WithSubtask(ctx, i, 2*len(c.candidates))
		memberScores[i], err = c.findNearestDistances(subtask, c.sampleQueries(candidate), members)
		if err != nil {
			return err
		}
	}
	return c.measureCandidates(work.WithSubtask(ctx, 1, 2), func(ctx context.Context, i int, candidate *alignedDataset) (cellsByKey, error) {
		nonMemberScores, err := c.findNearestDistances(ctx, c.sampleQueries(candidate), nonMembers)
		if err != nil {
			return nil, err
		}
		closerCount := 0.0
		for row, distance := range memberScores[i] {
			if math.Abs(distance-nonMemberScores[row]) <= pairwise.Tolerance*distance {
				closerCount += 0.5
			} else if distance < nonMemberScores[row] {
				closerCount++
			}
		}
		lines := newMembershipLines(memberScores[i], nonMemberScores)
		plot := newHistogram("Distance from a synthetic row to its closest record", "distance", lines...)
		return cellsByKey{DCRShare: newMeasuredCell(closerCount / float64(len(nonMemberScores))).withPlots(plot)}, nil
	})
}

// selectRepresentativeRows returns the first rowCount rows of s, which other tools can reproduce.
// If their mean in any column shows that s is sorted, it returns a seeded sample.
func selectRepresentativeRows(ctx context.Context, s *alignedDataset, rowCount int) (*alignedDataset, error) {
	const maxZScore = 3.5
	first := s.selectRows(dataset.IndexRange(0, rowCount))
	if first == s {
		return s, nil
	}
	mean, deviation, err := dataset.ComputeMoments(ctx, s.x)
	if err != nil {
		return nil, err
	}
	firstMean, _, err := dataset.ComputeMoments(ctx, first.x)
	if err != nil {
		return nil, err
	}
	standardError := math.Sqrt(1/float64(rowCount) - 1/float64(s.rowCount()))
	for j := range mean {
		if math.Abs(firstMean[j]-mean[j]) > maxZScore*standardError*deviation[j] {
			return s.sample(rowCount), nil
		}
	}
	return first, nil
}

// measureSVMAttack runs the one-class SVM membership inference of TSGM's tutorial.
func (c *comparison) measureSVMAttack(ctx context.Context) error {
	c.reportSampling("one-class SVM", maxSVMRows)
	members := c.training.sample(maxSVMRows)
	baseline := cellsByKey{SVMOutlierShare: newMeasuredCell(svm.Nu), SVMPrecision: newSkippedCell(newNoHoldoutReason())}
	var nonMembers *alignedDataset
	if c.holdout != nil && c.opt.includes(SVMPrecision) {
		nonMembers = c.holdout.sample(maxSVMRows)
		baseline[SVMPrecision] = newMeasuredCell(float64(members.rowCount()) / float64(members.rowCount()+nonMembers.rowCount()))
	}
	c.setBaseline(baseline)
	if nonMembers == nil && !c.opt.includes(SVMOutlierShare) {
		c.skipMetrics(newNoHoldoutReason(), SVMPrecision)
		return nil
	}
	return c.measureCandidates(ctx, func(ctx context.Context, _ int, candidate *alignedDataset) (cellsByKey, error) {
		model, err := svm.Fit(work.WithSubtask(ctx, 0, 3), candidate.sample(maxSVMRows).x)
		if err != nil {
			return nil, err
		}
		var memberScores, nonMemberScores []float64
		memberScores, err = model.DecisionFunction(work.WithSubtask(ctx, 1, 3), members.x)
		if err == nil && nonMembers != nil {
			nonMemberScores, err = model.DecisionFunction(work.WithSubtask(ctx, 2, 3), nonMembers.x)
		}
		if err != nil {
			return nil, err
		}
		return scoreDecisions(memberScores, nonMemberScores), nil
	})
}

// scoreDecisions converts SVM decision values to cells. nonMemberScores is nil without a holdout.
func scoreDecisions(memberScores, nonMemberScores []float64) cellsByKey {
	isInlier := func(decision float64) bool { return decision > 0 }
	truePositives, falsePositives := floats.Count(isInlier, memberScores), floats.Count(isInlier, nonMemberScores)
	lines := newMembershipLines(memberScores, nonMemberScores)
	precision := newMeasuredCell(float64(truePositives) / float64(truePositives+falsePositives))
	switch {
	case nonMemberScores == nil:
		lines = lines[:1]
		precision = newSkippedCell(newNoHoldoutReason())
	case truePositives+falsePositives == 0:
		precision = newSkippedCell(diagnostic.New("the SVM accepts no real row"))
	}
	plot := newHistogram("The SVM's decision: it accepts rows above 0", "decision value", lines...)
	outlierShare := float64(len(memberScores)-truePositives) / float64(len(memberScores))
	return cellsByKey{SVMOutlierShare: newMeasuredCell(outlierShare).withPlots(plot), SVMPrecision: precision.withPlots(plot)}
}

package knn

import (
	"slices"

	"elbow/analysis/internal/kernel"
)

// permutationScorer scores curves under a batch of labelings: laneCount of them where a laneScorer
// applies, and otherwise one. It is not safe for concurrent use.
type permutationScorer struct {
	PermutationOptions
	curves  []*Curve
	vectors kernel.Vectors
	// trainTarget and testTarget have their own copy of the labels, and share it under cross-validation.
	trainTarget, testTarget target
	// trainLanes and testLanes are nil unless a laneScorer applies.
	trainLanes, testLanes []kernel.ByteLanes
	// selectors has an element for each curve, unless K is set.
	selectors []*kSelector
}

func newPermutationScorer(vectors kernel.Vectors, curves []*Curve, options PermutationOptions) *permutationScorer {
	plan := curves[0].Result.plan
	s := &permutationScorer{PermutationOptions: options, curves: curves, vectors: vectors, trainTarget: plan.trainTarget, testTarget: plan.testTarget}
	needsSingleLane := slices.ContainsFunc(curves, func(curve *Curve) bool {
		return !canScoreInLanes(plan.trainTarget, curve.Vote, max(options.K, curve.Result.MaxK))
	})
	allocateLabels := func(t *target) []kernel.ByteLanes {
		t.classIndices = slices.Clone(t.classIndices)
		if needsSingleLane {
			return nil
		}
		return make([]kernel.ByteLanes, len(t.classIndices))
	}
	s.trainLanes = allocateLabels(&s.trainTarget)
	if plan.isCrossValidated() {
		s.testTarget, s.testLanes = s.trainTarget, s.trainLanes
	} else {
		s.testLanes = allocateLabels(&s.testTarget)
	}
	if options.K > 0 {
		return s
	}
	for _, curve := range curves {
		lists := *curve.Result.tuning
		lists.allRows = lists.allRows.getPrefix(min(len(lists.allRows.queries), maxRepeatedTuningQueries))
		s.selectors = append(s.selectors, newKSelector(curve.Result.plan, &lists, curve.Vote))
	}
	return s
}

// getBatchSize returns the number of labelings that computeStatistics scores.
func (s *permutationScorer) getBatchSize() int {
	if s.trainLanes == nil {
		return 1
	}
	return laneCount
}

// storeLane makes the current labels of the targets those of lane.
func (s *permutationScorer) storeLane(lane int) {
	if s.trainLanes == nil {
		return
	}
	plan := s.curves[0].Result.plan
	for _, row := range plan.split.Train {
		s.trainLanes[row][lane] = uint8(s.trainTarget.classIndices[row])
	}
	if !plan.isCrossValidated() {
		for _, row := range plan.split.Test {
			s.testLanes[row][lane] = uint8(s.testTarget.classIndices[row])
		}
	}
}

// computeStatistics selects a curve and k in each lane, and returns their scores on the scored rows.
func (s *permutationScorer) computeStatistics() []float64 {
	curveIndices, kValues := s.selectCurves()
	statistics := make([]float64, len(kValues))
	for index, curve := range s.curves {
		maxK := 0
		for lane, k := range kValues {
			if curveIndices[lane] == index {
				maxK = max(maxK, k)
			}
		}
		if maxK == 0 {
			continue
		}
		if s.testLanes == nil {
			return []float64{tableScorer{voter: newVoter(s.trainTarget, curve.Vote, maxK), queryTarget: s.testTarget}.scoreLargestK(&curve.Result.scored)}
		}
		for lane, scores := range s.newLaneScorer(curve.Vote, maxK, s.testLanes).scoreTable(&curve.Result.scored) {
			if curveIndices[lane] == index {
				statistics[lane] = scores.estimates[kValues[lane]-1].value
			}
		}
	}
	return statistics
}

// selectCurves returns the index of the selected curve, and its k, in each lane.
func (s *permutationScorer) selectCurves() (curveIndices, kValues []int) {
	curveIndices, kValues = make([]int, s.getBatchSize()), slices.Repeat([]int{s.K}, s.getBatchSize())
	if s.K > 0 {
		return curveIndices, kValues
	}
	selectionsByLane := make([][]kSelection, s.getBatchSize())
	for _, selector := range s.selectors {
		for lane, scores := range s.scoreTuningLists(selector) {
			selectionsByLane[lane] = append(selectionsByLane[lane], selector.selectK(scores))
		}
	}
	for lane, selections := range selectionsByLane {
		curveIndices[lane] = s.Rule.selectIndex(selections)
		kValues[lane] = selections[curveIndices[lane]].k
	}
	return curveIndices, kValues
}

func (s *permutationScorer) scoreTuningLists(selector *kSelector) []tableScores {
	vote, maxK, table := selector.voter.Vote, selector.setup.MaxK, &selector.lists.allRows
	if s.trainLanes == nil {
		return []tableScores{tableScorer{voter: newVoter(s.trainTarget, vote, maxK), queryTarget: s.trainTarget}.scoreTable(table)}
	}
	return s.newLaneScorer(vote, maxK, s.trainLanes).scoreTable(table)
}

func (s *permutationScorer) newLaneScorer(vote Vote, maxK int, queryLabels []kernel.ByteLanes) laneScorer {
	return laneScorer{vectors: s.vectors, vote: vote, classCount: s.trainTarget.classCount, maxK: maxK, trainLabels: s.trainLanes, queryLabels: queryLabels}
}

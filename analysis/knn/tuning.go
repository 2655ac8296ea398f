package knn

import (
	"cmp"
	"math"
)

const (
	// maxTuningQueries bounds the training rows that are queries for selecting k.
	maxTuningQueries = 10_000
	// maxRepeatedTuningQueries replaces it where that search repeats for each fold or dimension count.
	maxRepeatedTuningQueries = 2_500
	// extraNeighborFactor × MaxK bounds the extra neighbors that are retained to replace those
	// of an excluded fold. A list that is still too short votes with the neighbors that it has.
	extraNeighborFactor = 3
	// maxFoldExclusionCost bounds the votes needed to exclude each neighbor's fold from each
	// list in turn. Above it the folds are merged into mergedBlockCount blocks.
	maxFoldExclusionCost = 30_000_000
)

// tuningLists holds the neighbors of training rows among the other training rows.
type tuningLists struct {
	// allRows is from a search of all training rows.
	allRows neighborTable
	// blockCount is the number of times that k is selected under cross-validation, and otherwise 0.
	blockCount int
	// fixedK, unless it is 0, replaces the best k.
	fixedK int
	// refitted has, for each block, a search of the rows outside it. It is nil if nothing was
	// fitted: excluding a block's rows from the longer lists of allRows is then equivalent.
	refitted []neighborTable
}

// kSelection is the best k on some training rows, with its mean score and the standard error of that.
type kSelection struct {
	k                        int
	meanScore, standardError float64
}

// kSelector selects k from the training-side lists, under one voting rule.
type kSelector struct {
	*evaluationPlan
	tableScorer
	lists *tuningLists
	// groupsPerQuery converts a query count to a count of independent observations.
	groupsPerQuery float64
}

func newKSelector(plan *evaluationPlan, lists *tuningLists, vote Vote) *kSelector {
	queries := lists.allRows.queries
	_, groupSizes := indexGroups(plan.split.GroupIDs, queries)
	return &kSelector{
		evaluationPlan: plan,
		voter:          newVoter(plan.trainTarget, vote, plan.setup.MaxK),
		queryTarget:    plan.trainTarget,
		lists:          lists,
		groupsPerQuery: float64(len(groupSizes)) / float64(len(queries)),
	}
}

// selectK returns the smallest k with the best score, or the fixed k.
func (s *kSelector) selectK(scores tableScores) kSelection {
	if scores.queryCount == 0 {
		return kSelection{k: max(1, s.lists.fixedK)}
	}
	bestIndex := 0
	for i, estimate := range scores.estimates {
		if estimate.value > scores.estimates[bestIndex].value {
			bestIndex = i
		}
	}
	k := cmp.Or(s.lists.fixedK, bestIndex+1)
	estimate := scores.estimates[k-1]
	return kSelection{k: k, meanScore: estimate.value, standardError: math.Sqrt(estimate.variance / s.groupsPerQuery)}
}

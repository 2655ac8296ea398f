package knn

import "slices"

// voteList is the neighbors that vote for one query of the class truth.
type voteList struct {
	truth     int32
	rows      []int32
	distances []float64
	weights   Weights
}

// listVotes returns the non-empty lists of t. truths has the class of each query's row.
func (t *neighborTable) listVotes(truths []int32, weights Weights) []voteList {
	lists := make([]voteList, 0, len(t.queries))
	for i, query := range t.queries {
		if rows, distances := t.getNeighbors(i); len(rows) > 0 {
			lists = append(lists, voteList{truth: truths[query], rows: rows, distances: distances, weights: weights})
		}
	}
	return lists
}

// classVote is the summed weight of one class among the neighbors of one query.
type classVote struct {
	query  int32
	weight float64
}

// shareTable holds the vote share of each class for each query, as neighbors are added rank by
// rank. It is sparse: a class that is not among a query's neighbors has no entry.
type shareTable struct {
	lists []voteList
	// classIndices has the class of each training row, and queryCounts the queries of each class.
	classIndices []int32
	queryCounts  []int
	votesByClass [][]classVote
	// voteIndices has, at [query, rank], the index of that neighbor's entry in votesByClass.
	voteIndices  []int32
	totalWeights []float64
	// addedCount neighbors of each query are added, of at most maxK.
	addedCount, maxK int
	// positives and negatives are buffers for the shares of one class.
	positives, negatives []float64
}

func newShareTable(train target, lists []voteList, maxK int) *shareTable {
	t := &shareTable{
		lists: lists, classIndices: train.classIndices, maxK: maxK,
		queryCounts: make([]int, train.classCount), votesByClass: make([][]classVote, train.classCount),
		voteIndices: make([]int32, len(lists)*maxK), totalWeights: make([]float64, len(lists)),
	}
	for query, list := range lists {
		t.queryCounts[list.truth]++
		for rank, row := range list.rows[:min(maxK, len(list.rows))] {
			votes := &t.votesByClass[t.classIndices[row]]
			if len(*votes) == 0 || (*votes)[len(*votes)-1].query != int32(query) {
				*votes = append(*votes, classVote{query: int32(query)})
			}
			t.voteIndices[query*maxK+rank] = int32(len(*votes) - 1)
		}
	}
	return t
}

// estimateAUC returns the ScoreAUC of k neighbors. k must not decrease between calls.
func (t *shareTable) estimateAUC(k int) scoreEstimate {
	t.addNeighbors(k)
	return averageClassAUCs(t.queryCounts, len(t.lists), t.countDoubledWins)
}

// averageClassAUCs returns the mean AUC of the classes, or NaN if the queries have one class.
// countDoubledWins counts the pairs of a query of class and another query: twice if the first has
// the larger share for class, and once if they tie.
func averageClassAUCs(queryCounts []int, queryCount int, countDoubledWins func(class int) int) scoreEstimate {
	classes := make([]classEstimate, 0, len(queryCounts))
	for class, positiveCount := range queryCounts {
		if negativeCount := queryCount - positiveCount; positiveCount > 0 && negativeCount > 0 {
			auc := float64(countDoubledWins(class)) / (2 * float64(positiveCount) * float64(negativeCount))
			classes = append(classes, classEstimate{value: auc, trialCount: computeAUCTrialCount(auc, positiveCount, negativeCount)})
		}
	}
	// The shares sum to 1, so one class is redundant: two classes have the same AUC.
	for i := range classes {
		classes[i].trialCount *= 1 - 1/float64(len(classes))
	}
	return averageClasses(classes)
}

func (t *shareTable) addNeighbors(k int) {
	for query := range t.lists {
		list := &t.lists[query]
		for rank := t.addedCount; rank < min(k, len(list.rows)); rank++ {
			weight := list.weights.computeWeight(list.distances, rank)
			t.votesByClass[t.classIndices[list.rows[rank]]][t.voteIndices[query*t.maxK+rank]].weight += weight
			t.totalWeights[query] += weight
		}
	}
	t.addedCount = k
}

func (t *shareTable) countDoubledWins(class int) int {
	positiveCount, negativeCount := t.queryCounts[class], len(t.lists)-t.queryCounts[class]
	positives, negatives := t.positives[:0], t.negatives[:0]
	for _, vote := range t.votesByClass[class] {
		switch share := vote.weight / t.totalWeights[vote.query]; {
		case share == 0:
		case t.lists[vote.query].truth == int32(class):
			positives = append(positives, share)
		default:
			negatives = append(negatives, share)
		}
	}
	t.positives, t.negatives = positives, negatives
	slices.Sort(positives)
	slices.Sort(negatives)
	zeroNegativeCount := negativeCount - len(negatives)
	doubledWins := (positiveCount - len(positives)) * zeroNegativeCount
	lowerCount, lowerOrEqualCount := 0, 0
	for _, share := range positives {
		for lowerCount < len(negatives) && negatives[lowerCount] < share {
			lowerCount++
		}
		for lowerOrEqualCount < len(negatives) && negatives[lowerOrEqualCount] <= share {
			lowerOrEqualCount++
		}
		doubledWins += 2*zeroNegativeCount + lowerCount + lowerOrEqualCount
	}
	return doubledWins
}

// computeAUCTrialCount returns the binomial sample size that has the variance of auc (Hanley and
// McNeil, 1982), with the smaller class as the positive one.
func computeAUCTrialCount(auc float64, positiveCount, negativeCount int) float64 {
	smaller, larger := float64(min(positiveCount, negativeCount)), float64(max(positiveCount, negativeCount))
	return smaller * larger / (1 + (smaller-1)*(1-auc)/(2-auc) + (larger-1)*auc/(1+auc))
}

package knn

import "slices"

// maxCountedCells bounds the class count × maxK² counters of a voteHistogram.
const maxCountedCells = 1 << 20

// voteHistogram computes ScoreAUC without sorting, where every vote share is a count divided by k.
type voteHistogram struct {
	maxK, queryCount int
	// queryCounts has the number of queries of each class.
	queryCounts []int
	// increments has, at [class, rank, n], the queries whose neighbor of that rank is their n+1-th of
	// class: first those of other classes, then those of class.
	increments [][2]int32
}

// canCountVotes reports whether a voteHistogram applies to lists.
func canCountVotes(lists []voteList, classCount, maxK int) bool {
	return classCount*maxK*maxK <= maxCountedCells &&
		!slices.ContainsFunc(lists, func(list voteList) bool { return list.weights == Distance || len(list.rows) < maxK })
}

func newVoteHistogram(train target, lists []voteList, maxK int) *voteHistogram {
	h := &voteHistogram{
		maxK: maxK, queryCount: len(lists), queryCounts: make([]int, train.classCount),
		increments: make([][2]int32, train.classCount*maxK*maxK),
	}
	voteCounts := make([]int, train.classCount)
	for i := range lists {
		truth, rows := lists[i].truth, lists[i].rows[:maxK]
		h.queryCounts[truth]++
		for rank, row := range rows {
			class := train.classIndices[row]
			h.increments[(int(class)*maxK+rank)*maxK+voteCounts[class]][countIf(class == truth)]++
			voteCounts[class]++
		}
		for _, row := range rows {
			voteCounts[train.classIndices[row]] = 0
		}
	}
	return h
}

// estimateEachK returns the ScoreAUC of k = 1 to maxK.
func (h *voteHistogram) estimateEachK() []scoreEstimate {
	// histograms has, at [class, n], the negative and the positive queries with n votes for class.
	stride := h.maxK + 1
	histograms := make([][2]int, len(h.queryCounts)*stride)
	for class, positiveCount := range h.queryCounts {
		histograms[class*stride] = [2]int{h.queryCount - positiveCount, positiveCount}
	}
	estimates := make([]scoreEstimate, h.maxK)
	for rank := range estimates {
		estimates[rank] = averageClassAUCs(h.queryCounts, h.queryCount, func(class int) (doubledWins int) {
			histogram := histograms[class*stride:][:rank+2]
			for voteCount, increments := range h.increments[(class*h.maxK+rank)*h.maxK:][:rank+1] {
				for side, count := range increments {
					histogram[voteCount][side] -= int(count)
					histogram[voteCount+1][side] += int(count)
				}
			}
			lowerCount := 0
			for _, counts := range histogram {
				negativeCount, positiveCount := counts[0], counts[1]
				doubledWins += positiveCount * (2*lowerCount + negativeCount)
				lowerCount += negativeCount
			}
			return doubledWins
		})
	}
	return estimates
}

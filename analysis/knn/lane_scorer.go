package knn

import (
	"math"

	"elbow/analysis/internal/kernel"
)

const (
	laneCount = kernel.ByteLaneCount
	// noLaneClass equals no class in a lane.
	noLaneClass = math.MaxUint8
)

// canScoreInLanes reports whether a laneScorer supports vote with up to maxK neighbors.
func canScoreInLanes(t target, vote Vote, maxK int) bool {
	return !t.isRegression() && t.classCount <= noLaneClass && maxK <= kernel.MaxVoteCount && vote.Weights != Distance && vote.Scoring != ScoreAUC
}

// laneScorer is a tableScorer for laneCount labelings at once.
type laneScorer struct {
	vectors          kernel.Vectors
	vote             Vote
	classCount, maxK int
	// trainLabels and queryLabels have the class of each row in each lane.
	trainLabels, queryLabels []kernel.ByteLanes
}

// laneCounts is a list of counters for each lane. The kernel increments bytes, which flush adds to totals.
type laneCounts struct {
	bytes  []kernel.ByteLanes
	totals [][laneCount]int32
}

func newLaneCounts(length int) laneCounts {
	return laneCounts{bytes: make([]kernel.ByteLanes, length), totals: make([][laneCount]int32, length)}
}

func (c laneCounts) flush() {
	for i := range c.bytes {
		for lane, count := range &c.bytes[i] {
			c.totals[i][lane] += int32(count)
		}
	}
	clear(c.bytes)
}

// copyLane copies the totals of lane to counts.
func (c laneCounts) copyLane(counts []int32, lane int) {
	for i := range c.totals {
		counts[i] = c.totals[i][lane]
	}
}

// scoreTable returns the scores of table in each lane.
func (s laneScorer) scoreTable(table *neighborTable) []tableScores {
	if s.vote.Scoring.IsClassAverage() {
		return s.averageOverClasses(table)
	}
	correct := newLaneCounts(s.maxK)
	queryCount := s.visitWinners(table, correct.flush, func(winners []kernel.ByteLanes, truth *kernel.ByteLanes) {
		s.vectors.CountMatches(correct.bytes, winners, truth)
	})
	scores := make([]tableScores, laneCount)
	sums := newScoreSums(s.maxK)
	sums.queryCount = queryCount
	for lane := range scores {
		for i := range correct.totals {
			sums.sums[i] = float64(correct.totals[i][lane])
		}
		copy(sums.squares, sums.sums)
		scores[lane] = sums.estimateMeans()
	}
	return scores
}

func (s laneScorer) averageOverClasses(table *neighborTable) []tableScores {
	correct, predicted := newLaneCounts(s.classCount*s.maxK), newLaneCounts(s.classCount*s.maxK)
	counters := make([]*classCounter, laneCount)
	for lane := range counters {
		counters[lane] = newClassCounter(s.classCount, s.maxK)
	}
	// classLanes has each class in every lane. truthLanes has it only where it is the query's class.
	classLanes, truthLanes := make([]kernel.ByteLanes, s.classCount), make([]kernel.ByteLanes, s.classCount)
	var emptyLanes kernel.ByteLanes
	for lane := range emptyLanes {
		emptyLanes[lane] = noLaneClass
		for class := range classLanes {
			classLanes[class][lane], truthLanes[class][lane] = uint8(class), noLaneClass
		}
	}
	flush := func() {
		correct.flush()
		predicted.flush()
	}
	s.visitWinners(table, flush, func(winners []kernel.ByteLanes, truth *kernel.ByteLanes) {
		for lane, class := range truth {
			counters[lane].rowCounts[class]++
			truthLanes[class][lane] = class
		}
		for class := range truthLanes {
			s.vectors.CountMatches(correct.bytes[class*s.maxK:][:s.maxK], winners, &truthLanes[class])
			truthLanes[class] = emptyLanes
			if s.vote.Scoring == ScoreF1 {
				s.vectors.CountMatches(predicted.bytes[class*s.maxK:][:s.maxK], winners, &classLanes[class])
			}
		}
	})
	scores := make([]tableScores, laneCount)
	for lane, counter := range counters {
		correct.copyLane(counter.correctCounts, lane)
		predicted.copyLane(counter.predictedCounts, lane)
		scores[lane] = counter.estimateEachModel(s.vote.Scoring)
	}
	return scores
}

// visitWinners calls visit with the winners for k = 1 to maxK of each query that has neighbors, and
// returns their number. It calls flush before a byte counter can overflow, and at the end.
func (s laneScorer) visitWinners(table *neighborTable, flush func(), visit func(winners []kernel.ByteLanes, truth *kernel.ByteLanes)) (queryCount int) {
	counter := &kernel.VoteCounter{Vectors: s.vectors, IsLowestPreferred: s.vote.Ties == Lowest}
	winners := make([]kernel.ByteLanes, s.maxK)
	for i, query := range table.queries {
		rows, _ := table.getNeighbors(i)
		if rows = rows[:min(len(rows), s.maxK)]; len(rows) == 0 {
			continue
		}
		counter.CountVotes(winners, s.trainLabels, rows)
		for rank := len(rows); rank < s.maxK; rank++ {
			winners[rank] = winners[rank-1]
		}
		visit(winners, &s.queryLabels[query])
		if queryCount++; queryCount%math.MaxUint8 == 0 {
			flush()
		}
	}
	flush()
	return queryCount
}

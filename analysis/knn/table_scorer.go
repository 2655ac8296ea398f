package knn

// tableScores has the score of queryCount queries, at index k-1 for each k. For regression the
// score is the negated mean squared error.
type tableScores struct {
	queryCount int
	estimates  []scoreEstimate
}

// tableScorer scores the lists of a neighborTable for each k of its voter. It is not safe for concurrent use.
type tableScorer struct {
	voter *voter
	// queryTarget has the labels of the queries.
	queryTarget target
}

// scoreTable scores the queries of table that have neighbors.
func (s tableScorer) scoreTable(table *neighborTable) tableScores {
	switch scoring := s.voter.Scoring; {
	case scoring == ScoreAUC:
		return s.estimateAUCs(table, false)
	case scoring.IsClassAverage():
		return s.averageOverClasses(table)
	default:
		return s.sumScores(table).estimateMeans()
	}
}

// scoreLargestK returns the last score of scoreTable.
func (s tableScorer) scoreLargestK(table *neighborTable) float64 {
	lastIndex := len(s.voter.predictions) - 1
	if s.voter.Scoring == ScoreAUC {
		return s.estimateAUCs(table, true).estimates[lastIndex].value
	}
	return s.scoreTable(table).estimates[lastIndex].value
}

// estimateAUCs is scoreTable for ScoreAUC. With isLargestKOnly it may skip the other k.
func (s tableScorer) estimateAUCs(table *neighborTable, isLargestKOnly bool) tableScores {
	train, maxK := s.voter.target, len(s.voter.predictions)
	lists := table.listVotes(s.queryTarget.classIndices, s.voter.Weights)
	if canCountVotes(lists, train.classCount, maxK) {
		return tableScores{queryCount: len(lists), estimates: newVoteHistogram(train, lists, maxK).estimateEachK()}
	}
	shares := newShareTable(train, lists, maxK)
	scores := tableScores{queryCount: len(lists), estimates: make([]scoreEstimate, maxK)}
	for k := 1; k <= maxK; k++ {
		if k == maxK || !isLargestKOnly {
			scores.estimates[k-1] = shares.estimateAUC(k)
		}
	}
	return scores
}

func (s tableScorer) averageOverClasses(table *neighborTable) tableScores {
	counter := newClassCounter(s.queryTarget.classCount, len(s.voter.predictions))
	for i, query := range table.queries {
		if rows, distances := table.getNeighbors(i); len(rows) > 0 {
			counter.addRow(s.queryTarget.classIndices[query], s.voter.predictEachK(rows, distances))
		}
	}
	return counter.estimateEachModel(s.voter.Scoring)
}

// scoreQuery returns the score of query for each k, valid until the next call, or nil if rows is empty.
func (s tableScorer) scoreQuery(query int32, rows []int32, distances []float64) []float64 {
	if len(rows) == 0 {
		return nil
	}
	scores := s.voter.predictEachK(rows, distances)
	s.queryTarget.scorePredictions(scores, query)
	return scores
}

func (s tableScorer) sumScores(table *neighborTable) *scoreSums {
	sums := newScoreSums(len(s.voter.predictions))
	for i, query := range table.queries {
		rows, distances := table.getNeighbors(i)
		sums.addQuery(1, s.scoreQuery(query, rows, distances))
	}
	return sums
}

// scoreSums has the sum and the sum of squares of the queries' scores, at index k-1 for each k.
type scoreSums struct {
	queryCount    int
	sums, squares []float64
}

func newScoreSums(maxK int) *scoreSums {
	buffer := make([]float64, 2*maxK)
	return &scoreSums{sums: buffer[:maxK], squares: buffer[maxK:]}
}

func (s *scoreSums) clone() *scoreSums {
	clone := newScoreSums(len(s.sums))
	clone.queryCount = s.queryCount
	copy(clone.sums, s.sums)
	copy(clone.squares, s.squares)
	return clone
}

// addQuery adds the scores of a query if sign is 1, and removes them if it is -1. It ignores nil scores.
func (s *scoreSums) addQuery(sign int, scores []float64) {
	if scores == nil {
		return
	}
	s.queryCount += sign
	for i, score := range scores {
		s.sums[i] += float64(sign) * score
		s.squares[i] += float64(sign) * score * score
	}
}

// estimateMeans returns the mean score of each k.
func (s *scoreSums) estimateMeans() tableScores {
	scores := tableScores{queryCount: s.queryCount, estimates: make([]scoreEstimate, len(s.sums))}
	queryCount := float64(s.queryCount)
	for i, sum := range s.sums {
		mean := sum / queryCount
		scores.estimates[i] = scoreEstimate{value: mean, variance: max(0, s.squares[i]/queryCount-mean*mean) / queryCount}
	}
	return scores
}

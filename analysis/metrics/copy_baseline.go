package metrics

import (
	"context"

	"elbow/analysis/dataset"
	"elbow/analysis/work"
)

// copyBaseline holds the real-to-real nearest neighbors, the null distribution of the copy tests.
type copyBaseline struct {
	// distinct has the first occurrence of each real row, and multiplicity its number of
	// occurrences.
	distinct     *alignedDataset
	multiplicity []int
	// inverseIndices has the index in distinct of each training row.
	inverseIndices []int32
	// trainingMatches has the leave-one-out matches of the training rows. holdoutMatches has the
	// matches of the holdout rows, and is nil without a holdout.
	trainingMatches, holdoutMatches []nearestMatch
}

// computeCopyBaseline sets c.copyBaseline unless it is already set.
func (c *comparison) computeCopyBaseline(ctx context.Context) error {
	if c.copyBaseline != nil {
		return nil
	}
	firstRows, inverseIndices, err := dataset.FindDistinctRows(ctx, c.training.x)
	if err != nil {
		return err
	}
	c.copyBaseline = &copyBaseline{distinct: c.training.selectRows(firstRows), multiplicity: make([]int, len(firstRows))}
	c.copyBaseline.inverseIndices = inverseIndices
	for _, index := range inverseIndices {
		c.copyBaseline.multiplicity[index]++
	}
	members := c.sampleQueries(c.training)
	selfIndices := dataset.Gather(inverseIndices, members.rows)
	c.copyBaseline.trainingMatches, err = c.findNearestMatches(work.WithSubtask(ctx, 0, 2), members, selfIndices)
	if err != nil || c.holdout == nil {
		return err
	}
	c.copyBaseline.holdoutMatches, err = c.findNearestMatches(work.WithSubtask(ctx, 1, 2), c.sampleQueries(c.holdout), nil)
	return err
}

// copyRatio is the maximum distance from a copy to its real row, as a fraction of the distance
// from that row to its nearest distinct neighbor.
const copyRatio = 0.1

// matchNeighborCount covers the query itself and its two nearest other rows.
const matchNeighborCount = 3

// nearestMatch is the result of searching the distinct real rows for one query.
type nearestMatch struct {
	// row and secondRow are the two nearest rows of copyBaseline.distinct. If it has only one,
	// secondRow is row and secondDistance is 0.
	row, secondRow           int32
	distance, secondDistance float64
	// nearestDifferentRow is the nearest row that is not equal to the query, if one exists.
	nearestDifferentRow int32
	// differentRowRatio is the result of computeDifferentRowRatio.
	differentRowRatio float64
	isCopy            bool
	// isUnique reports whether row occurs once in the real set.
	isUnique bool
}

// findNearestMatches searches the distinct real rows for each query. If the queries are training
// rows, selfIndices has their indices in copyBaseline.distinct, and one occurrence of each is
// excluded from its own search.
func (c *comparison) findNearestMatches(ctx context.Context, queries *alignedDataset, selfIndices []int32) ([]nearestMatch, error) {
	lists, err := c.searchNeighbors(ctx, queries, c.copyBaseline.distinct, matchNeighborCount)
	if err != nil {
		return nil, err
	}
	matches := make([]nearestMatch, queries.rowCount())
	excludedRows := make([]int32, queries.rowCount())
	var ambiguous []int
	for i := range matches {
		rows, distances := lists.Neighbors(i)
		selfCount := 0
		excludedRows[i] = -1
		switch {
		case selfIndices != nil && c.copyBaseline.multiplicity[selfIndices[i]] > 1:
			selfCount = 1
		case selfIndices != nil && len(rows) > 1:
			excludedRows[i] = selfIndices[i]
			rows, distances = rows[1:], distances[1:]
		}
		match := nearestMatch{row: rows[0], secondRow: rows[0], nearestDifferentRow: rows[0], distance: distances[0]}
		match.differentRowRatio = computeDifferentRowRatio(distances)
		match.isUnique = c.copyBaseline.multiplicity[match.row]-selfCount == 1
		if len(rows) > 1 {
			match.secondRow, match.secondDistance = rows[1], distances[1]
			if match.distance == 0 {
				match.nearestDifferentRow = rows[1]
			}
		}
		// By the triangle inequality, the distance from the match to its own neighbor is within
		// match.distance of match.secondDistance. That bound decides most queries.
		match.isCopy = match.distance == 0 || match.distance < copyRatio*(match.secondDistance-match.distance)
		if !match.isCopy && match.secondDistance > 0 && match.distance <= copyRatio*(match.secondDistance+match.distance) {
			ambiguous = append(ambiguous, i)
		}
		matches[i] = match
	}
	return matches, c.resolveAmbiguousCopies(work.WithoutProgress(ctx), matches, excludedRows, ambiguous)
}

// computeDifferentRowRatio returns the ratio of the two smallest positive entries of distances,
// which is ascending and has at most one 0. It returns 1 if there are not two.
func computeDifferentRowRatio(distances []float64) float64 {
	if len(distances) > 0 && distances[0] == 0 {
		distances = distances[1:]
	}
	if len(distances) < 2 || distances[1] == 0 {
		return 1
	}
	return distances[0] / distances[1]
}

// resolveAmbiguousCopies sets isCopy for the matches indexed by ambiguous, from the exact distance
// between each matched row and its nearest neighbor other than excludedRows[i].
func (c *comparison) resolveAmbiguousCopies(ctx context.Context, matches []nearestMatch, excludedRows []int32, ambiguous []int) error {
	if len(ambiguous) == 0 {
		return nil
	}
	matchedRows := make([]int32, len(ambiguous))
	for query, i := range ambiguous {
		matchedRows[query] = matches[i].row
	}
	lists, err := c.searchNeighbors(ctx, &alignedDataset{x: c.copyBaseline.distinct.x.Select(matchedRows)}, c.copyBaseline.distinct, matchNeighborCount)
	if err != nil {
		return err
	}
	for query, i := range ambiguous {
		rows, distances := lists.Neighbors(query)
		neighborDistance := distances[1]
		if rows[1] == excludedRows[i] {
			neighborDistance = distances[2]
		}
		matches[i].isCopy = matches[i].distance < copyRatio*neighborDistance
	}
	return nil
}

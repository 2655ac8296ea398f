package layout

import (
	"context"
	"slices"

	"elbow/analysis/neighbors"
	"elbow/analysis/work"
)

const (
	recallNeighborCount = 15
	// maxRecallQueries limits the queries of a Space with more than maxExactRows rows. The standard
	// error of the recall is then about 0.002.
	maxRecallQueries = 4000
)

// Recall is the share of each row's nearest rows, by the full features, that are also its nearest in a layout.
type Recall struct {
	Share float64
	// NeighborCount is 15, or half of the other rows if that is less.
	NeighborCount int
	// QueryCount is the number of rows that Share is the mean of. They are a seeded sample if the layout has more.
	QueryCount int
}

func (s *Space) countRecallNeighbors() int { return limitNeighborCount(recallNeighborCount, s.Len()) }

// measureRecall compares the neighbors in points with the exact ones. exactGraph is nil or has every row as a query.
func (s *Space) measureRecall(ctx context.Context, points []Point, exactGraph *neighborGraph) (Recall, error) {
	k, queryCount := s.countRecallNeighbors(), s.Len()
	if queryCount > maxExactRows {
		queryCount = maxRecallQueries
	}
	queryRows := s.sampleRows(s.Len(), queryCount, "map recall")
	expected := exactGraph
	if expected == nil || expected.k < k || queryCount < s.Len() {
		var err error
		if expected, err = s.searchExactly(ctx, queryRows, k); err != nil {
			return Recall{}, err
		}
	}
	ctx = work.WithoutProgress(ctx)
	plane := neighbors.Points{X: ToMatrix(points)}
	index, err := neighbors.NewIndex(ctx, plane, neighbors.Options{})
	if err != nil {
		return Recall{}, err
	}
	actual, err := searchOtherRows(ctx, index, plane, queryRows, k)
	if err != nil {
		return Recall{}, err
	}
	matchCount, err := s.countMatches(ctx, queryRows, expected, actual)
	return Recall{Share: float64(matchCount) / float64(k*queryCount), NeighborCount: k, QueryCount: queryCount}, err
}

// countMatches counts the rows of actual that are among the first actual.k of expected. A row that
// ties with the last of those counts too, unless its distance is costly: under DTW, or if it is sparse.
func (s *Space) countMatches(ctx context.Context, queryRows []int32, expected, actual *neighborGraph) (int, error) {
	x, k := s.points.X, actual.k
	isTied := func(int32, int32, float64) bool { return false }
	if s.Metric != neighbors.DTW && !x.IsSparse() {
		queryBuffer, rowBuffer := make([]float64, x.Cols()), make([]float64, x.Cols())
		isTied = func(queryRow, row int32, distance float64) bool {
			return neighbors.Distance(x.Row(int(queryRow), queryBuffer), x.Row(int(row), rowBuffer), 1, neighbors.Options{Metric: s.Metric}) <= distance
		}
	}
	matchCount := 0
	for query := 0; query < len(queryRows) && ctx.Err() == nil; query++ {
		expectedRows, distances := expected.getNeighbors(query)
		actualRows, _ := actual.getNeighbors(query)
		for _, row := range actualRows {
			if slices.Contains(expectedRows[:k], row) || isTied(queryRows[query], row, distances[k-1]) {
				matchCount++
			}
		}
	}
	return matchCount, ctx.Err()
}

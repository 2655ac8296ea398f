package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/analysis/rank"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// rankColumn is a column of RankTable, after the candidate's name.
type rankColumn struct {
	title, description string
	// getValue returns the sort key, or NaN if the result is pending or does not apply.
	getValue func(*rank.Candidate) float64
	// formatCell is called only if value is not NaN.
	formatCell func(candidate *rank.Candidate, value float64) chart.Span
	// isAscending marks a column whose best value is its smallest.
	isAscending, isText bool
}

// listRankColumns returns the columns that apply to ranking. The first gives the default order.
func listRankColumns(ranking *app.Ranking) []rankColumn {
	columns := []rankColumn{
		{title: "dims", isAscending: true, formatCell: formatCountCell, getValue: func(c *rank.Candidate) float64 { return float64(c.Dims) }},
		{
			title: "eff.rank", description: "effective rank: how many dimensions the rows really spread over",
			getValue:   func(c *rank.Candidate) float64 { return c.EffectiveRank },
			formatCell: func(_ *rank.Candidate, value float64) chart.Span { return chart.Plain(format.Fixed(value, 1)) },
		},
		{
			title: "overlap", description: "share of the " + strconv.Itoa(rank.OverlapNeighborCount) + " nearest neighbours in common with " + ranking.Candidates[0].Name,
			getValue:   func(c *rank.Candidate) float64 { return c.NeighborOverlap },
			formatCell: func(_ *rank.Candidate, value float64) chart.Span { return chart.Plain(format.Percent(value, 0)) },
		},
		{title: "health", isText: true, isAscending: true, getValue: getCollapseValue, formatCell: func(c *rank.Candidate, _ float64) chart.Span {
			if c.Health.IsCollapsed() {
				return chart.Span{Text: "collapsed", Style: theme.Error}
			}
			return chart.Muted("ok")
		}},
	}
	if ranking.Labels == nil {
		columns[0], columns[1] = columns[1], columns[0]
		return columns
	}
	scoreColumns, suggestedDimsColumn := listScoreColumns(ranking)
	return slices.Concat(scoreColumns, columns[:1], []rankColumn{suggestedDimsColumn}, columns[1:])
}

func listScoreColumns(ranking *app.Ranking) (scoreColumns []rankColumn, suggestedDimsColumn rankColumn) {
	first := ranking.Candidates[0].Score
	isRegression := first != nil && first.Setup.Task == knn.Regress || first == nil && ranking.Labels.IsContinuous()
	scoreTitle := formatScoreTitle(knn.Classify, ranking.Vote.Scoring)
	if isRegression {
		scoreTitle = formatScoreTitle(knn.Regress, "")
	}
	fromScore := func(getValue func(*rank.Candidate) float64) func(*rank.Candidate) float64 {
		return func(c *rank.Candidate) float64 {
			if c.Score == nil {
				return math.NaN()
			}
			return getValue(c)
		}
	}
	scoreColumns = []rankColumn{
		{
			title: scoreTitle, getValue: fromScore(func(c *rank.Candidate) float64 { return c.Score.Value() }),
			formatCell: func(c *rank.Candidate, _ float64) chart.Span { return chart.Strong(formatRankScore(c.Score)) },
		},
		{
			title: "vs best", description: "worse: a real gap, by a paired test; tie: chance could explain it",
			getValue: fromScore(func(c *rank.Candidate) float64 {
				switch {
				case c.Difference != nil:
					return c.Difference.Value
				case ranking.BestIndex != rank.NoCandidate:
					return 0
				}
				return math.NaN()
			}),
			formatCell: formatDifferenceCell,
		},
	}
	return scoreColumns, rankColumn{
		title: "enough", description: "the fewest dimensions that score as well as any number", isAscending: true, formatCell: formatCountCell,
		getValue: fromScore(func(c *rank.Candidate) float64 {
			if !c.Score.IsAboveChance() { // any dimension count would be enough
				return math.NaN()
			}
			return nanIfZero(getSuggestedDims(c))
		}),
	}
}

// getSuggestedDims returns the dimension count that the sweep of candidate suggests, or 0.
func getSuggestedDims(candidate *rank.Candidate) int {
	if candidate.Sweep == nil || candidate.Sweep.Suggested == nil {
		return 0
	}
	return candidate.Sweep.Suggested.Dims
}

func getCollapseValue(candidate *rank.Candidate) float64 {
	switch {
	case !candidate.CanCollapse:
		return math.NaN()
	case candidate.Health.IsCollapsed():
		return 1
	}
	return 0
}

func formatCountCell(_ *rank.Candidate, value float64) chart.Span {
	return chart.Plain(format.Count(int(value)))
}

func formatDifferenceCell(candidate *rank.Candidate, value float64) chart.Span {
	if candidate.Difference == nil {
		return chart.Accent("best")
	}
	text := format.Fixed(100*value, 1)
	if candidate.Score.Setup.Task == knn.Regress {
		text = format.Fixed(value, 3)
	}
	if candidate.Difference.IsSignificant() {
		return chart.Warn(text + " worse")
	}
	return chart.Plain(text + "   tie")
}

// RankOrder is the sort order of a ranking. The zero value puts the best candidate first.
type RankOrder struct {
	// Column counts from the first after the name, and is below CountRankColumns.
	Column     int
	IsReversed bool
}

// CountRankColumns returns the number of columns that ranking can be sorted by.
func CountRankColumns(ranking *app.Ranking) int { return len(listRankColumns(ranking)) }

// SortCandidates returns the indices of the candidates in order. Those without a value are last.
func SortCandidates(ranking *app.Ranking, order RankOrder) []int {
	column := listRankColumns(ranking)[order.Column]
	getKey := func(index int) float64 {
		value := column.getValue(&ranking.Candidates[index])
		if column.isAscending != order.IsReversed {
			return -value
		}
		return value
	}
	indices := make([]int, len(ranking.Candidates))
	for i := range indices {
		indices[i] = i
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(getKey(b), getKey(a)) })
	return indices
}

// newNameShortener returns a function that removes what all names have in common, if some name is long.
func newNameShortener(ranking *app.Ranking) func(name string) string {
	const maxFullWidth = 16
	if !slices.ContainsFunc(ranking.Candidates, func(c rank.Candidate) bool { return chart.TextWidth(c.Name) > maxFullWidth }) {
		return func(name string) string { return name }
	}
	return format.NewAffixTrimmer(len(ranking.Candidates), func(i int) string { return ranking.Candidates[i].Name })
}

// RankTable has a row for each of the candidates at indices.
func RankTable(ranking *app.Ranking, indices []int) chart.Table {
	columns := listRankColumns(ranking)
	table := chart.Table{Columns: []chart.Column{{Title: "name", AlignLeft: true, Shrinkable: true}}, RowCount: len(indices), FrozenColumns: 1}
	for _, column := range columns {
		table.Columns = append(table.Columns, chart.Column{Title: column.title, AlignLeft: column.isText})
	}
	shortenName := newNameShortener(ranking)
	table.Row = func(row int) []chart.Span {
		candidate := &ranking.Candidates[indices[row]]
		cells := []chart.Span{{Text: shortenName(candidate.Name), Style: theme.Series(indices[row])}}
		for _, column := range columns {
			cell := chart.Muted(format.SelectText(ranking.IsDone, format.Undefined, "…"))
			if value := column.getValue(candidate); !math.IsNaN(value) {
				cell = column.formatCell(candidate, value)
			}
			cells = append(cells, cell)
		}
		return cells
	}
	return table
}

// SortedRankTable is RankTable with the column of order marked.
func SortedRankTable(ranking *app.Ranking, order RankOrder) chart.Table {
	table := RankTable(ranking, SortCandidates(ranking, order))
	table.Columns[1+order.Column].MarkSorted(listRankColumns(ranking)[order.Column].isAscending != order.IsReversed)
	return table
}

package report

import (
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/analysis/sweep"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
	"elbow/tui/theme"
)

// FeatureSetRow is the sweep of one set of graph features.
type FeatureSetRow struct {
	sweep.Grid
	Title string
	// UsesAllDims selects the full number of dimensions instead of the suggested one.
	UsesAllDims bool
}

// ListFeatureSetRows returns a row for each feature set of result, and one for the whole adjacency matrix.
func ListFeatureSetRows(result *sweep.Result) []FeatureSetRow {
	titles := map[knn.Features]string{
		knn.Edges: "edge count", knn.MaxDegree: "max degree", knn.Density: "density",
		knn.Spectrum: "top singular values", knn.LowRank: "low-rank adjacency", knn.Adjacency: "PCA of the adjacency",
	}
	var rows []FeatureSetRow
	for _, grid := range result.FeatureSetResults {
		rows = append(rows, FeatureSetRow{Grid: grid, Title: titles[grid.Features]})
		if grid.Features == knn.Adjacency {
			rows = append(rows, FeatureSetRow{Grid: grid, Title: "whole adjacency", UsesAllDims: true})
		}
	}
	return rows
}

// GetSelection returns the selected number of dimensions and k, with their score.
// r.Suggested must not be nil.
func (r FeatureSetRow) GetSelection() (dimCount, k int, score knn.Score) {
	if r.UsesAllDims {
		return r.FeatureCount, r.Suggested.FullK, r.Suggested.Full
	}
	return r.Suggested.Dims, r.Suggested.K, r.Suggested.Score
}

// FormatSkipError returns why the feature set of grid was skipped, or "" if it was not.
func FormatSkipError(grid sweep.Grid) string {
	if grid.SkipError == nil {
		return ""
	}
	return option.FormatError(grid.SkipError)
}

// FeatureSetHeadline introduces FeatureSetTable, or states that none of its rows beats chance.
func FeatureSetHeadline(result *sweep.Result) chart.VStack {
	title := chart.Strong("How much of a graph does it take to predict " + result.Label + "?")
	mayBeatChance := func(row FeatureSetRow) bool {
		if row.Suggested == nil {
			return row.SkipError == nil
		}
		_, _, score := row.GetSelection()
		return score.IsAboveChance()
	}
	best, test := result.Suggested, result.PermutationTest
	if best != nil && !test.IsAboveChance(best.Score) && !slices.ContainsFunc(ListFeatureSetRows(result), mayBeatChance) {
		title = chart.Warn("No features predict " + result.Label + " clearly better than chance (" + formatScore(best.Score.Chance, result.Task) + ").")
	}
	line := PermutationLine(test)
	if line != nil {
		line = append(line, chart.Text{chart.Muted("features: " + string(result.Features))})
	}
	return chart.VStack{chart.Text{title}, line}
}

// FeatureSetTable compares the scores of rows, which must not be empty.
func FeatureSetTable(rows []FeatureSetRow) chart.Table {
	const barWidth = 16
	return chart.Table{
		Columns: []chart.Column{
			{Title: "features", AlignLeft: true}, {Title: "dims"}, {Title: "k"}, {Title: formatScoreTitle(rows[0].Task, rows[0].Scoring)}, {AlignLeft: true}, {AlignLeft: true},
		},
		RowCount: len(rows),
		Row: func(i int) []chart.Span {
			row := rows[i]
			if row.Suggested == nil {
				return []chart.Span{chart.Plain(row.Title), {}, {}, chart.Muted(format.SelectText(row.SkipError == nil, "…", "skipped")), {}, {}}
			}
			dimCount, k, score := row.GetSelection()
			return []chart.Span{
				chart.Plain(row.Title), chart.Plain(format.Count(dimCount)), chart.Plain(strconv.Itoa(k)),
				chart.Strong(formatScore(score.Value(), row.Task)),
				chart.Muted(format.SelectText(row.Task == knn.Regress, "MAE "+format.Number(score.MAE, 3), formatInterval(score))),
				{Text: chart.FormatBar(score.Value(), barWidth), Style: theme.Series(0)},
			}
		},
	}
}

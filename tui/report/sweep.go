package report

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/knn"
	"elbow/analysis/sweep"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
)

// NewSweep returns the output of elbow sweep.
func NewSweep(result *app.Sweep) Report {
	heatMap := SweepHeatMap(result.Grid)
	text := chart.VStack{
		SweepHeadline(result.Grid), KNNSettingsLine(result.Setup, result.Vote), DiagnosticList(result.Diagnostics), chart.Text{},
		DimensionPlot(result.Grid, len(result.DimCounts)), chart.Text{}, heatMap, chart.Text{chart.Muted("★ enough   ◆ elbow of the training rows")},
	}
	if result.FeatureSetResults != nil {
		text = append(text, chart.Text{}, FeatureSetTable(ListFeatureSetRows(result.Result)))
	}
	return Report{Text: text, Content: SweepContent(result, heatMap)}
}

// SweepHeadline states the suggested number of dimensions and its score, or that it does not beat chance.
func SweepHeadline(grid sweep.Grid) chart.VStack {
	headline := chart.VStack{describeSuggestion(grid)}
	if best := grid.Suggested; best != nil && best.Score.MissedClass.MissCount > 0 {
		headline = append(headline, chart.Text{chart.Warn("It " + formatMissedClass(best.Score.MissedClass) + ".")})
	}
	return append(headline, PermutationLine(grid.PermutationTest))
}

func describeSuggestion(grid sweep.Grid) chart.Text {
	best := grid.Suggested
	if best == nil {
		return chart.Text{chart.Muted("Trying " + format.CountWithNoun(len(grid.DimCounts), "size") + "…")}
	}
	score := FormatNamedScore(best.Score, grid.Task) + " at k = " + strconv.Itoa(best.K)
	dimensions := format.CountWithNoun(best.Dims, "dimension")
	ending := chart.Plain(".")
	if best.Dims < grid.FeatureCount {
		ending.Text = ", against " + formatScore(best.Full.Value(), grid.Task) + " with all " + format.Count(grid.FeatureCount) + "."
	}
	verdict := chart.Accent(dimensions + format.SelectText(best.Dims == 1, " is", " are") + " enough")
	switch {
	case !grid.PermutationTest.IsAboveChance(best.Score):
		verdict = chart.Warn(formatChanceVerdict(best.Score, grid.Task))
		ending.Text = " in " + dimensions + ending.Text
	case best.Dims == grid.FeatureCount:
		verdict.Text = "It takes all " + dimensions
	}
	text := chart.Text{verdict, chart.Plain(": "), chart.Strong(score), ending}
	if best.Dims < grid.FeatureCount {
		text = append(text, describeSweepRecall(best.Recall))
	}
	if best.Nested {
		text = append(text, chart.Muted(" Chosen inside each fold."))
	}
	return text
}

// SweepHeatMap has a row for each number of dimensions and a column for each k.
func SweepHeatMap(grid sweep.Grid) chart.HeatMap {
	const minScoreRange = 1e-9
	heatMap := chart.HeatMap{RowName: "dims", ColumnName: ScoreAxis(grid.Task, grid.Scoring).Name + " by k", CellWidth: scoreCellWidth}
	minScore, maxScore := math.Inf(1), math.Inf(-1)
	for i, dimCount := range grid.DimCounts {
		marks := format.SelectText(slices.Contains(grid.Elbows, dimCount), "◆", " ")
		if grid.Suggested != nil && grid.Suggested.Dims == dimCount {
			marks = "★" + marks
		}
		heatMap.Rows = append(heatMap.Rows, marks+" "+format.Count(dimCount))
		if grid.Curves[i] != nil {
			for _, point := range grid.Curves[i].Points {
				minScore, maxScore = min(minScore, point.Value()), max(maxScore, point.Value())
			}
		}
	}
	for i := range grid.MaxK {
		heatMap.Columns = append(heatMap.Columns, strconv.Itoa(i+1))
	}
	heatMap.Cell = func(row, column int) (string, float64) {
		curve := grid.Curves[row]
		if curve == nil || column >= len(curve.Points) {
			return "·", math.NaN()
		}
		score := curve.Points[column].Value()
		// The cube root gives most shades to the scores near the maximum.
		return formatScoreCell(score, grid.Task), 1 - math.Cbrt((maxScore-score)/max(maxScore-minScore, minScoreRange))
	}
	return heatMap
}

const scoreCellWidth = len("97.2")

// formatScoreCell formats score in at most scoreCellWidth characters.
func formatScoreCell(score float64, task knn.Task) string {
	const minR2, minRoundedTo100 = -9, 0.9995
	text := format.SelectText(score >= minRoundedTo100, "100", format.Fixed(100*score, 1))
	if task == knn.Regress {
		text = strings.Replace(format.Fixed(max(score, minR2), 2), "-0.", "-.", 1)
	}
	return text[:min(len(text), scoreCellWidth)]
}

// SweepContent exports every cell of every grid, figure and the JSON document of elbow sweep.
func SweepContent(result *app.Sweep, figure chart.Widget) *export.Content {
	return &export.Content{
		Title: "Score by k and dimension", Figure: figure,
		Document: func(w io.Writer) error { return export.WriteJSON(w, newSweepJSON(result)) },
		Table:    func() export.Table { return exportSweep(result.Result) },
	}
}

func exportSweep(result *sweep.Result) export.Table {
	grids := result.FeatureSetResults
	if grids == nil {
		grids = []sweep.Grid{result.Grid}
	}
	var rows [][]any
	for _, grid := range grids {
		for i, curve := range grid.Curves {
			for _, point := range curve.Points {
				rows = append(rows, append([]any{string(cmp.Or(grid.Features, "pca")), grid.DimCounts[i]}, exportCurvePoint(point, grid.Task)...))
			}
		}
	}
	return export.NewTable(append([]string{"features", "dims"}, listCurvePointColumns(result.Task, result.Scoring)...), rows)
}

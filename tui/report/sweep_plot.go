package report

import (
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/analysis/sweep"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// GetTunedScore returns the score at grid.DimCounts[index] with k selected on training rows.
// Under cross-validation it is known only when the grid is complete, because a curve's
// suggested k depends on the scored rows.
func GetTunedScore(grid sweep.Grid, index int) (score knn.Score, isKnown bool) {
	if grid.TunedScores != nil {
		return grid.TunedScores[index], true
	}
	curve := grid.Curves[index]
	if curve == nil || curve.SuggestedK == 0 || grid.FoldCount > 0 {
		return knn.Score{}, false
	}
	return curve.Points[min(curve.SuggestedK, len(curve.Points))-1].Score, true
}

// TunedScoreCurve has the known GetTunedScore values against the number of dimensions.
func TunedScoreCurve(grid sweep.Grid, seriesIndex int) chart.Curve {
	curve := chart.Curve{SeriesIndex: seriesIndex}
	for i, dimCount := range grid.DimCounts {
		if score, isKnown := GetTunedScore(grid, i); isKnown {
			curve.X = append(curve.X, float64(dimCount))
			curve.Y = append(curve.Y, score.Value())
		}
	}
	return curve
}

// DimensionPlot draws TunedScoreCurve with markers at the suggestion and the elbows. It omits the
// first sizes if their scores would flatten the rest, but shows grid.DimCounts[cursorIndex].
func DimensionPlot(grid sweep.Grid, cursorIndex int) chart.Plot {
	const height = 11
	curve := TunedScoreCurve(grid, 0)
	plot := chart.Plot{
		X: chart.Axis{Name: "dimensions", Log: true, IntegerTicks: true, From: 1, To: float64(grid.FeatureCount)},
		Y: ScoreAxis(grid.Task, grid.Scoring), PreferredHeight: height,
	}
	if start := min(findZoomStart(grid), cursorIndex); start > 0 {
		plot.X.From = curve.X[start]
		plot.Y.Name += " (under " + format.CountWithNoun(grid.DimCounts[start], "dimension") + ": " + formatScore(slices.Max(curve.Y[:start]), grid.Task) + " or less)"
		curve.X, curve.Y = curve.X[start:], curve.Y[start:]
	}
	plot.Curves = []chart.Curve{curve}
	if best := grid.Suggested; best != nil {
		addChanceLevel(&plot, best.Score.Chance, grid.Task, grid.PermutationTest != nil)
	}
	for i, x := range curve.X {
		dimCount := int(x)
		switch {
		case grid.Suggested != nil && grid.Suggested.Dims == dimCount:
			plot.Markers = append(plot.Markers, chart.Marker{X: x, Y: curve.Y[i], Label: "★" + strconv.Itoa(dimCount), SeriesIndex: 1})
		case slices.Contains(grid.Elbows, dimCount):
			plot.Markers = append(plot.Markers, chart.Marker{X: x, Y: curve.Y[i], Label: strconv.Itoa(dimCount)})
		}
	}
	return plot
}

// findZoomStart returns the index in grid.DimCounts of the first size whose score is near the
// suggested one, in units of its interval, and at most that of the size before the suggested one.
// It is 0 while there is no suggestion.
func findZoomStart(grid sweep.Grid) int {
	const maxIntervalWidths = 4
	best := grid.Suggested
	if best == nil || grid.PermutationTest != nil {
		return 0
	}
	minScore := best.Score.Value() - maxIntervalWidths*(best.Score.ValueInterval[1]-best.Score.ValueInterval[0])
	start := slices.IndexFunc(grid.TunedScores, func(score knn.Score) bool { return score.Value() >= minScore })
	return max(0, min(start, slices.Index(grid.DimCounts, best.Dims)-1))
}

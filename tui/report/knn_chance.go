package report

import (
	"math"
	"slices"

	"elbow/analysis/knn"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// ScoreWarnings states what score would otherwise hide: that it does not beat chance, or that a
// small class is mostly missed. test may be nil.
func ScoreWarnings(score knn.Score, task knn.Task, test *knn.PermutationTest) chart.Flow {
	var warnings chart.Flow
	if !test.IsAboveChance(score) {
		warnings = append(warnings, chart.Text{chart.Warn(formatChanceVerdict(score, task))})
	}
	if missed := score.MissedClass; missed.MissCount > 0 {
		warnings = append(warnings, chart.Text{chart.Warn(formatMissedClass(missed))})
	}
	return warnings
}

// formatChanceVerdict describes a score that is not above chance.
func formatChanceVerdict(score knn.Score, task knn.Task) string {
	if math.IsNaN(score.Value()) {
		return "No score, as the scored rows have one label"
	}
	verdict := format.SelectText(score.Value() > score.Chance, "Not clearly better than chance", "No better than chance")
	return verdict + " (" + formatScore(score.Chance, task) + ")"
}

func formatMissedClass(missed knn.MissedClass) string {
	const maxNameWidth = 24
	return "misses " + format.Percent(float64(missed.MissCount)/float64(missed.RowCount), 0) + " of class " +
		chart.TruncateMiddle(missed.Name, maxNameWidth) + " (" + format.Count(missed.MissCount) + " of " + format.Count(missed.RowCount) + ")"
}

// PermutationLine states the result of test. It is empty if test is nil.
func PermutationLine(test *knn.PermutationTest) chart.Flow {
	if test == nil {
		return nil
	}
	return chart.Flow{{
		chart.Strong(FormatPValue(test.PValue())),
		chart.Plain(": " + format.Count(test.AsGoodCount) + " of " + format.CountWithNoun(test.Count, "label permutation") +
			format.SelectText(test.IsByGroup, " by group", "") + " scored as high"),
	}}
}

// FormatPValue formats pValue as "p = 0.009", or as a bound if it is very small.
func FormatPValue(pValue float64) string {
	const smallestShown = 0.001
	if pValue < smallestShown {
		return "p < " + format.Number(smallestShown, 1)
	}
	return "p = " + format.Number(pValue, 2)
}

// addChanceLevel draws chance across plot. A level so far below the first curve that it would
// flatten it appears only in the legend, unless isRequired.
func addChanceLevel(plot *chart.Plot, chance float64, task knn.Task, isRequired bool) {
	const maxGapRatio, seriesIndex = 2, 5
	curve := plot.Curves[0]
	values := slices.DeleteFunc(slices.Concat(curve.Y, curve.Low, curve.High), math.IsNaN)
	if len(values) == 0 {
		return
	}
	level := chart.Curve{Name: "chance " + formatScore(chance, task), SeriesIndex: seriesIndex, IsThreshold: true}
	if low, high := slices.Min(values), slices.Max(values); isRequired || low-chance <= maxGapRatio*(high-low) {
		level.X, level.Y = []float64{curve.XAt(0), curve.XAt(len(curve.Y) - 1)}, []float64{chance, chance}
	} else {
		level.Name += " (below the axis)"
	}
	plot.Curves = append(plot.Curves, level)
}

// chanceJSON has the keys that compare the headline's score with chance.
type chanceJSON struct {
	ScoreInterval [2]float64 `json:"score_interval"`
	Chance        float64    `json:"chance"`
	AboveChance   bool       `json:"above_chance"`
	PValue        *float64   `json:"p_value"`
	Permutations  int        `json:"permutations"`
}

func newChanceJSON(score knn.Score, test *knn.PermutationTest) chanceJSON {
	document := chanceJSON{ScoreInterval: score.ValueInterval, Chance: score.Chance, AboveChance: test.IsAboveChance(score)}
	if test != nil {
		document.PValue, document.Permutations = new(test.PValue()), test.Count
	}
	return document
}

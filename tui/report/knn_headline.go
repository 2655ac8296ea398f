package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/knn"
	"elbow/analysis/split"
	"elbow/tui/chart"
	"elbow/tui/format"
)

// ScoreLine shows the score with its interval, and the count of an accuracy, or R² and MAE for a regression.
func ScoreLine(score knn.Score, task knn.Task) chart.Flow {
	if task == knn.Regress {
		return chart.Flow{
			{chart.Accent(FormatNamedScore(score, task))},
			{chart.Strong("MAE " + format.Number(score.MAE, 4))},
			{chart.Plain(format.CountWithNoun(score.Rows, "row"))},
		}
	}
	line := chart.Flow{{chart.Accent(FormatNamedScore(score, task)), chart.Plain(" (" + formatInterval(score) + ")")}}
	if score.Scoring.IsClassAverage() {
		return line
	}
	return append(line, chart.Text{chart.Strong(format.Count(score.Correct) + " / " + format.Count(score.Rows))})
}

// FormatNamedScore formats score.Value, after its name unless it is an accuracy.
func FormatNamedScore(score knn.Score, task knn.Task) string {
	text := formatScore(score.Value(), task)
	if task == knn.Regress || score.Scoring.IsClassAverage() {
		return ScoreAxis(task, score.Scoring).Name + " " + text
	}
	return text
}

func formatInterval(score knn.Score) string {
	return format.Fixed(100*score.ValueInterval[0], 1) + " to " + format.Fixed(100*score.ValueInterval[1], 1)
}

// formatScore formats a score of a classification, or an R² if task is knn.Regress.
func formatScore(value float64, task knn.Task) string {
	if task == knn.Regress {
		return format.Fixed(value, 4)
	}
	return format.Percent(value, 2)
}

// ScoreAxis is the axis of the score that task is tuned for.
func ScoreAxis(task knn.Task, scoring knn.Scoring) chart.Axis {
	if task == knn.Regress {
		return chart.Axis{Name: "R²"}
	}
	names := map[knn.Scoring]string{knn.ScoreBalanced: "balanced accuracy", knn.ScoreF1: "macro F1", knn.ScoreAUC: "AUC"}
	return chart.Axis{Name: cmp.Or(names[scoring], "accuracy"), Percent: true}
}

// formatScoreTitle is the name of ScoreAxis, shortened for a table column.
func formatScoreTitle(task knn.Task, scoring knn.Scoring) string {
	return strings.TrimSuffix(ScoreAxis(task, scoring).Name, " accuracy")
}

// KNNHeadline shows k and its score, and then ScoreWarnings. isNested means that each fold selected
// its own k. test may be nil.
func KNNHeadline(curve *knn.Curve, k int, score knn.Score, isNested bool, test *knn.PermutationTest) chart.Flow {
	search := curve.Result
	line := append(chart.Flow{{chart.Accent("k = " + strconv.Itoa(k))}}, ScoreLine(score, search.Task)...)
	if search.ScoredRowCount() < search.TestRows {
		return append(line, chart.Text{chart.Warn("so far, of " + format.Count(search.TestRows))})
	}
	line = slices.Insert(line, 2, ScoreWarnings(score, search.Task, test)...)
	switch {
	case isNested:
		return append(line, chart.Text{chart.Plain("k chosen inside each fold")})
	case curve.SuggestedK > 0:
		return append(line, chart.Text{chart.Plain("suggested k = " + strconv.Itoa(curve.SuggestedK))})
	}
	return line
}

// OutcomeHeadline is the KNNHeadline of outcome, and then the result of test, which may be nil.
func OutcomeHeadline(curve *knn.Curve, outcome *knn.Outcome, test *knn.PermutationTest) chart.Flow {
	return append(KNNHeadline(curve, outcome.K, outcome.Score, outcome.Nested, test), PermutationLine(test)...)
}

// BaselineLine shows the scores that the headline lacks, that of a constant prediction, and the scored rows that equal a
// training row.
func BaselineLine(curve *knn.Curve, score knn.Score) chart.Flow {
	formatItem := func(name string, value float64) chart.Text {
		return chart.Text{chart.Muted(name + " "), chart.Plain(format.Percent(value, 2))}
	}
	accuracy, balanced := formatItem("accuracy", score.Accuracy), formatItem("balanced", score.BalancedAccuracy)
	majority := formatItem("majority class", curve.Baseline.Chance)
	line := chart.Flow{accuracy, balanced, majority}
	switch {
	case curve.Result.Task == knn.Regress:
		line = chart.Flow{{chart.Muted("always the mean: MAE "), chart.Plain(format.Number(curve.Baseline.MAE, 4))}}
	case score.Scoring == knn.ScoreAccuracy:
		line = chart.Flow{balanced, majority}
	case score.Scoring == knn.ScoreBalanced:
		line = chart.Flow{accuracy, majority}
	}
	if count := curve.Result.DuplicateCount; count > 0 {
		line = append(line, chart.Text{chart.Warn(format.CountWithNoun(count, "scored row") + " also in training")})
	}
	return line
}

// KNNSettingsLine shows the settings that produced a result.
func KNNSettingsLine(setup knn.Setup, vote knn.Vote) chart.Widget {
	return chart.SettingsLine(ListKNNSettings(setup, vote)...)
}

// ListKNNSettings returns the label, the metric, the voting rule and then the other settings, which may be empty.
func ListKNNSettings(setup knn.Setup, vote knn.Vote) []string {
	metric := string(setup.Metric)
	if setup.Window > 0 {
		metric += " within " + strconv.Itoa(setup.Window)
	}
	voting := string(cmp.Or(vote.Weights, knn.Uniform)) + " votes"
	if vote.Ties == knn.Lowest {
		voting += ", ties to the lowest"
	}
	return []string{
		formatLabelName(setup.Label), metric, voting, string(setup.Features), formatDims(setup), formatSplit(setup),
		formatFeatureSteps(setup.FeatureSteps), formatScaling(setup.Standardized, setup.ScaleReason), formatImputation(setup),
	}
}

func formatDims(setup knn.Setup) string {
	switch {
	case setup.FeatureCount == 1:
		return ""
	case setup.Dims < setup.FeatureCount:
		return format.Count(setup.Dims) + " of " + format.Count(setup.FeatureCount) + " dims"
	}
	return "all " + format.Count(setup.FeatureCount) + " dims"
}

func formatSplit(setup knn.Setup) string {
	var text string
	switch {
	case setup.Split == split.LeaveOneOut:
		text = string(setup.Split)
	case setup.FoldCount > 0:
		text = format.CountWithNoun(setup.FoldCount, "fold")
	default:
		text = string(setup.Split) + " split, training on " + format.Count(setup.TrainRows)
	}
	if setup.Group != "" {
		text += " by " + setup.Group
	}
	return text
}

func formatImputation(setup knn.Setup) string {
	return format.SelectText(setup.Imputed, "missing cells filled", "")
}

// formatLabelName returns the name of a label column, which is its position if the file has no header.
func formatLabelName(name string) string {
	if _, err := strconv.Atoi(name); err == nil {
		return "label column " + name
	}
	return name
}

package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/knn"
	"elbow/analysis/rank"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/option"
)

// NewRank returns the output of elbow rank.
func NewRank(ranking *app.Ranking) Report {
	order := SortCandidates(ranking, RankOrder{})
	text := chart.VStack{RankHeadline(ranking), chart.Text{}, RankTable(ranking, order), chart.Text{}, RankLegend(ranking), RankNotes(ranking)}
	return Report{Text: text, Content: RankContent(ranking, order, RankPlot(ranking, order))}
}

// RankHeadline states which candidate is best and which have collapsed, and then the settings.
func RankHeadline(ranking *app.Ranking) chart.VStack {
	const maxListedCollapses = 2
	headline := chart.VStack{describeBest(ranking)}
	if ranking.BestIndex != rank.NoCandidate {
		best := ranking.Candidates[ranking.BestIndex].Score
		headline = append(headline, ScoreWarnings(best.Score, best.Setup.Task, nil))
	}
	var collapsed []rank.Candidate
	for _, candidate := range ranking.Candidates {
		if candidate.Health.IsCollapsed() {
			collapsed = append(collapsed, candidate)
		}
	}
	if len(collapsed) > maxListedCollapses {
		headline = append(headline, chart.Text{chart.Warn(joinCandidateNames(collapsed) + " have collapsed")})
	} else {
		for _, candidate := range collapsed {
			headline = append(headline, append(chart.Text{chart.Strong(candidate.Name + " has ")}, collapseText(candidate.Health)...))
		}
	}
	return append(headline, buildRankSettingsLine(ranking))
}

// joinCandidateNames lists the names of candidates, or counts them if the list would be long.
func joinCandidateNames(candidates []rank.Candidate) string {
	const maxWidth = 48
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		names[i] = candidate.Name
	}
	if text := strings.Join(names, ", "); len(names) == 1 || chart.TextWidth(text) <= maxWidth {
		return text
	}
	return format.CountWithNoun(len(names), "candidate")
}

func describeBest(ranking *app.Ranking) chart.Text {
	switch {
	case ranking.Labels == nil:
		return chart.Text{chart.Accent(format.CountWithNoun(len(ranking.Candidates), "candidate") + " without labels"), chart.Plain(", by effective rank, which noise raises too. --labels adds the accuracy.")}
	case ranking.BestIndex == rank.NoCandidate:
		return chart.Text{chart.Muted("Scoring " + format.CountWithNoun(len(ranking.Candidates), "candidate") + "…")}
	}
	best := ranking.Candidates[ranking.BestIndex]
	score := FormatNamedScore(best.Score.Score, best.Score.Setup.Task)
	var equal, tied []rank.Candidate
	for _, candidate := range ranking.Candidates {
		switch difference := candidate.Difference; {
		case difference == nil || difference.IsSignificant():
		case difference.Value == 0:
			equal = append(equal, candidate)
		default:
			tied = append(tied, candidate)
		}
	}
	switch {
	case len(ranking.Candidates) == 1:
		return chart.Text{chart.Accent(best.Name + " scores " + score), chart.Plain(". It is the only candidate: give more paths to compare.")}
	case equal == nil && tied == nil:
		return chart.Text{chart.Accent(best.Name + " is best: " + score), chart.Plain(", and its lead over every other candidate is real.")}
	}
	return chart.Text{chart.Accent(best.Name + " scores highest: " + score), chart.Plain(
		format.SelectText(equal != nil, ", the same as "+joinCandidateNames(equal), "") +
			format.SelectText(tied != nil, ", but chance could explain its lead over "+joinCandidateNames(tied), "") + ".")}
}

func formatRankScore(score *rank.Score) string { return formatScore(score.Value(), score.Setup.Task) }

// buildRankSettingsLine shows the settings that all candidates share.
func buildRankSettingsLine(ranking *app.Ranking) chart.Widget {
	rows := format.CountWithNoun(ranking.RowCount, "row")
	score := ranking.Candidates[0].Score
	if score == nil {
		return chart.SettingsLine(rows)
	}
	return chart.SettingsLine(rows, formatLabelName(score.Setup.Label), formatSplit(score.Setup), format.Count(score.Setup.TestRows)+" scored")
}

// RankLegend explains the columns of RankTable whose titles do not suffice.
func RankLegend(ranking *app.Ranking) chart.KeyValueList {
	var legend chart.KeyValueList
	for _, column := range listRankColumns(ranking) {
		if column.description != "" {
			legend = append(legend, chart.KeyValue{Name: column.title, Value: chart.Text{chart.Muted(column.description)}})
		}
	}
	return legend
}

// RankNotes shows the diagnostics of ranking.
func RankNotes(ranking *app.Ranking) chart.VStack {
	return chart.MutedParagraphs(mergeRepeatedNotes(listRankNotes(ranking)))
}

// listRankNotes prefixes each diagnostic that not all scored candidates have with the name of its candidate.
func listRankNotes(ranking *app.Ranking) []string {
	notes := slices.Concat(ranking.OmittedArrays, option.FormatDiagnostics(ranking.Diagnostics))
	scored := slices.DeleteFunc(slices.Clone(ranking.Candidates), func(c rank.Candidate) bool { return c.Score == nil })
	for _, candidate := range scored {
		for _, entry := range candidate.Score.Setup.Diagnostics {
			note := option.FormatDiagnostic(entry)
			if slices.ContainsFunc(scored, func(other rank.Candidate) bool { return !other.Score.Setup.Diagnostics.Contains(entry) }) {
				note = candidate.Name + ": " + note
			}
			if !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// CandidateDetails shows the results of the candidate at index that RankTable has no room for.
func CandidateDetails(ranking *app.Ranking, index int) chart.KeyValueList {
	candidate := &ranking.Candidates[index]
	var details chart.KeyValueList
	if score := candidate.Score; score != nil {
		if score.Setup.Task == knn.Regress {
			details.Add("error", "MAE "+format.Number(score.MAE, 4))
		} else {
			details.Add("correct", format.Count(score.Correct)+" of "+format.Count(score.Rows)+"; 95% interval "+
				format.SelectText(score.Scoring.IsClassAverage(), "of "+ScoreAxis(knn.Classify, score.Scoring).Name+" ", "")+formatInterval(score.Score))
		}
		if difference := candidate.Difference; difference != nil {
			details.Add("vs best", "better on "+format.CountWithNoun(difference.FixCount, "row")+", worse on "+format.Count(difference.BreakCount)+"; "+FormatPValue(difference.PValue))
		}
		details.Add("search", format.Join("k = "+strconv.Itoa(score.K), string(score.Setup.Metric), formatFeatureSteps(score.Setup.FeatureSteps), formatScaling(score.Setup.Standardized, score.Setup.ScaleReason)))
	}
	return append(details, HealthProperty(ranking.Inputs[index].Dataset, candidate.Health)...)
}

// RankPlot draws the score of the first candidates in order by their number of dimensions, or
// without labels their singular values relative to the largest.
func RankPlot(ranking *app.Ranking, order []int) chart.Plot {
	const height, maxCurves = 10, 5
	plot := chart.Plot{X: chart.Axis{Name: "dimensions", Log: true, IntegerTicks: true}, PreferredHeight: height}
	plot.Y = chart.Axis{Name: "relative singular value", Percent: true, IncludeZero: true}
	shortenName := newNameShortener(ranking)
	for _, index := range order[:min(len(order), maxCurves)] {
		candidate := &ranking.Candidates[index]
		curve := chart.Curve{SeriesIndex: index}
		switch {
		case candidate.Sweep != nil:
			curve = TunedScoreCurve(candidate.Sweep.Grid, index)
			plot.Y = ScoreAxis(candidate.Sweep.Task, candidate.Sweep.Scoring)
			if enough := candidate.Sweep.Suggested; enough != nil && candidate.Score.IsAboveChance() {
				position := slices.Index(curve.X, float64(enough.Dims))
				plot.Markers = append(plot.Markers, chart.Marker{X: curve.X[position], Y: curve.Y[position], Label: strconv.Itoa(enough.Dims), SeriesIndex: index})
			}
		case ranking.Labels == nil && len(candidate.SingularValues) > 0:
			for _, value := range candidate.SingularValues {
				curve.Y = append(curve.Y, value/math.Max(candidate.SingularValues[0], math.SmallestNonzeroFloat64))
			}
		default:
			continue
		}
		curve.Name = shortenName(candidate.Name)
		plot.Curves = append(plot.Curves, curve)
	}
	return plot
}

package knn

import (
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/analysis/paired"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/report"
)

// Series 0 and 1 are the current curve and that of its training rows.
const (
	firstPinSeries = 2
	maxPinCount    = 3
)

// pinnedCurve is a curve that stays on the plot for comparison.
type pinnedCurve struct {
	*app.Pin
	// command reproduces the curve, at any k.
	command     string
	seriesIndex int
	// comparison is with the outcome on the screen, or nil while that is computed.
	comparison *app.PinComparison
}

// pinList holds the pinned curves, oldest first. It outlives the data set that they are from.
type pinList []pinnedCurve

// findPin returns the index of the pin of command, or -1.
func (l pinList) findPin(command string) int {
	return slices.IndexFunc(l, func(pinned pinnedCurve) bool { return pinned.command == command })
}

// addPin appends pin in the first free style, and removes the oldest pin if there is none.
func (l *pinList) addPin(pin *app.Pin, command string) {
	if len(*l) == maxPinCount {
		*l = slices.Delete(*l, 0, 1)
	}
	seriesIndex := firstPinSeries
	for slices.ContainsFunc(*l, func(pinned pinnedCurve) bool { return pinned.seriesIndex == seriesIndex }) {
		seriesIndex++
	}
	*l = append(*l, pinnedCurve{Pin: pin, command: command, seriesIndex: seriesIndex})
}

// listCurves returns the pins of the task of current, in its scoring.
func (l pinList) listCurves(current *app.Curve) []chart.Curve {
	var curves []chart.Curve
	for _, pinned := range l {
		if pinned.Setup.Task == current.Result.Task {
			scores := report.MapPoints(pinned.Points, func(point knn.CurvePoint) float64 {
				point.Scoring = current.Points[0].Scoring
				return point.Value()
			})
			curves = append(curves, chart.Curve{Name: "pinned: " + pinned.formatSettings(current), Y: scores, SeriesIndex: pinned.seriesIndex, HasExternalLegend: true})
		}
	}
	return curves
}

// buildLegend shows the score and the settings of each pin, and how current compares with it.
func (l pinList) buildLegend(current *app.Curve) chart.VStack {
	var legend chart.VStack
	for _, pinned := range l {
		key := chart.Curve{SeriesIndex: pinned.seriesIndex}.LegendKey()
		score := report.FormatNamedScore(pinned.Outcome.Score, pinned.Setup.Task)
		if pinned.Outcome.Scoring == knn.ScoreAccuracy && current.Points[0].Scoring != knn.ScoreAccuracy {
			score = "accuracy " + score
		}
		title := chart.Text{
			key, chart.Plain(" pinned "), chart.Strong(score),
			chart.Plain(" at k = " + strconv.Itoa(pinned.Outcome.K)), chart.Muted("  " + pinned.formatSettings(current)),
		}
		verdict := pinned.describeComparison(current)
		legend = append(legend, chart.Adaptive(func(width int) chart.Widget {
			indented := append(chart.Text{chart.Plain("   ")}, verdict...)
			if line := slices.Concat(title, indented); line.Width() <= width {
				return line
			}
			return chart.VStack{chart.TruncatedText(title), chart.TruncatedText(indented)}
		}))
	}
	return legend
}

// formatSettings lists the metric and the voting rule of p, and whatever else differs from current.
func (p pinnedCurve) formatSettings(current *app.Curve) string {
	const metricIndex, votingIndex = 1, 2
	var shown []string
	if p.Path != current.Input.Path {
		shown = append(shown, p.DatasetName)
	}
	currentSettings := report.ListKNNSettings(current.Result.Setup, current.Vote)
	for i, setting := range report.ListKNNSettings(p.Setup, p.Vote) {
		if i == metricIndex || i == votingIndex || setting != currentSettings[i] {
			shown = append(shown, setting)
		}
	}
	return format.Join(shown...)
}

// describeComparison states the paired test of current against p, or why there is none.
func (p pinnedCurve) describeComparison(current *app.Curve) chart.Text {
	switch comparison := p.comparison; {
	case comparison == nil:
		return chart.Text{chart.Muted("comparing…")}
	case comparison.IsPinned:
		return chart.Text{chart.Muted("change a setting to compare")}
	case comparison.Comparison != nil:
		return describePairedTest(*comparison.Comparison, p.Setup.Task)
	case comparison.Signature.Task != p.Signature.Task:
		return chart.Text{chart.Muted("not drawn or tested: its task is to " + string(p.Setup.Task))}
	case p.Path != current.Input.Path:
		return chart.Text{chart.Muted("no paired test: its data set has other rows or labels")}
	case comparison.Signature.RowHash != p.Signature.RowHash:
		return chart.Text{chart.Muted("no paired test: its split scores other rows")}
	default:
		return chart.Text{chart.Muted("no paired test: its rows have other labels")}
	}
}

func describePairedTest(comparison knn.Comparison, task knn.Task) chart.Text {
	fixCount, breakCount := format.Count(comparison.FixCount), format.Count(comparison.BreakCount)
	counts := "fixes " + fixCount + ", breaks " + breakCount
	if task == knn.Regress {
		counts = "closer on " + fixCount + " rows, farther on " + breakCount
	}
	verdict := chart.Muted(" (could be noise)")
	if comparison.PValue < paired.SignificanceLevel {
		verdict = chart.Accent(" (a real difference)")
	}
	return chart.Text{chart.Plain("current: "), chart.Strong(counts + ", " + report.FormatPValue(comparison.PValue)), verdict}
}

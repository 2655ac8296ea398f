package report

import (
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
)

const trainingCurveName = "leave-one-out on training rows"

// MapPoints returns getValue of each of points.
func MapPoints(points []knn.CurvePoint, getValue func(knn.CurvePoint) float64) []float64 {
	values := make([]float64, len(points))
	for i, point := range points {
		values[i] = getValue(point)
	}
	return values
}

// CurvePlot draws the score against k within its interval, with the cursor at k. pinned replaces
// the curve of the training rows, unless it is empty.
func CurvePlot(curve *app.Curve, k int, pinned []chart.Curve) chart.Plot {
	search := curve.Result
	test := chart.Curve{
		Name: format.SelectText(search.FoldCount > 0, "cross-validated", "test"), Y: MapPoints(curve.Points, knn.CurvePoint.Value),
		BandName: "95% interval",
		Low:      MapPoints(curve.Points, func(point knn.CurvePoint) float64 { return point.ValueInterval[0] }),
		High:     MapPoints(curve.Points, func(point knn.CurvePoint) float64 { return point.ValueInterval[1] }),
	}
	plot := chart.Plot{
		X: chart.Axis{Name: "k", IntegerTicks: true}, Y: ScoreAxis(search.Task, curve.Vote.Scoring), Curves: append([]chart.Curve{test}, pinned...),
		Cursor: &chart.Marker{X: float64(k), Y: test.Y[min(k, len(test.Y))-1]},
	}
	if curve.SuggestedK > 0 && len(pinned) == 0 {
		// Under cross-validation the training rows are the scored rows, so their curve is omitted.
		training := test.Y
		if search.FoldCount == 0 {
			training = MapPoints(curve.Points, func(point knn.CurvePoint) float64 { return point.TrainingScore })
			plot.Curves = append(plot.Curves, chart.Curve{Name: trainingCurveName, Y: training, SeriesIndex: 1})
		}
		plot.Markers = []chart.Marker{{X: float64(curve.SuggestedK), Y: training[curve.SuggestedK-1], Label: "suggested", SeriesIndex: 1}}
	}
	addChanceLevel(&plot, curve.Points[0].Chance, search.Task, curve.PermutationTest != nil && len(pinned) == 0)
	if ranges := listConsecutiveRanges(curve.EquivalentK); len(ranges) > 0 && search.ScoredRowCount() == search.TestRows {
		plot.XHighlight = chart.Highlight{Name: "as good as the best: k = " + formatRanges(ranges), Ranges: ranges}
	}
	return plot
}

// minDetailedPlotHeight is the height below which the curve of the training rows obscures the other.
const minDetailedPlotHeight = 20

// fittedCurvePlot draws compact instead of Plot on a short canvas.
type fittedCurvePlot struct {
	chart.Plot
	compact chart.Plot
}

// FitCurvePlot returns plot, the CurvePlot of curve, as a widget that omits the curve of the
// training rows on a short canvas, and marks the suggested k on the scored curve instead.
func FitCurvePlot(plot chart.Plot, curve *app.Curve) chart.Widget {
	compact := plot
	compact.Curves = slices.DeleteFunc(slices.Clone(plot.Curves), func(line chart.Curve) bool { return line.Name == trainingCurveName })
	compact.Markers = slices.Clone(plot.Markers)
	for i := range compact.Markers {
		compact.Markers[i].Y = curve.Points[curve.SuggestedK-1].Value()
	}
	return fittedCurvePlot{Plot: plot, compact: compact}
}

func (p fittedCurvePlot) Draw(canvas chart.Canvas) {
	if canvas.Height() < minDetailedPlotHeight {
		p.Plot = p.compact
	}
	p.Plot.Draw(canvas)
}

// listConsecutiveRanges returns the first and the last of each run of consecutive values.
func listConsecutiveRanges(values []int) [][2]float64 {
	var ranges [][2]float64
	for i, value := range values {
		if i == 0 || value != values[i-1]+1 {
			ranges = append(ranges, [2]float64{float64(value), 0})
		}
		ranges[len(ranges)-1][1] = float64(value)
	}
	return ranges
}

// formatRanges formats the first few of ranges, as in "1, 3–9".
func formatRanges(ranges [][2]float64) string {
	const maxRangeCount = 4
	var texts []string
	for i, bounds := range ranges {
		if i == maxRangeCount {
			texts = append(texts, "…")
			break
		}
		first, last := format.Fixed(bounds[0], 0), format.Fixed(bounds[1], 0)
		texts = append(texts, format.SelectText(first == last, first, first+"–"+last))
	}
	return strings.Join(texts, ", ")
}

// CurveTable has a row for each k.
func CurveTable(curve *knn.Curve) chart.Table {
	task := curve.Result.Task
	columns := []chart.Column{{Title: "k"}, {Title: formatScoreTitle(task, curve.Vote.Scoring)}, {Title: format.SelectText(task == knn.Regress, "MAE", "correct")}}
	if curve.SuggestedK > 0 {
		columns = append(columns, chart.Column{Title: "training"})
	}
	return chart.Table{Columns: columns, RowCount: len(curve.Points), Row: func(i int) []chart.Span {
		point := curve.Points[i]
		training := chart.Muted(formatScore(point.TrainingScore, task))
		if point.K == curve.SuggestedK {
			training = chart.Warn("◆ " + training.Text)
		}
		return []chart.Span{
			chart.Plain(strconv.Itoa(point.K)),
			chart.Plain(formatScore(point.Value(), task)),
			chart.Plain(format.SelectText(task == knn.Regress, format.Number(point.MAE, 4), format.Count(point.Correct))),
			training,
		}[:len(columns)]
	}}
}

// CurveContent exports the score for each k and plot. It has no JSON document.
func CurveContent(curve *knn.Curve, plot chart.Plot) *export.Content {
	train, _ := curve.Result.Datasets()
	task := curve.Result.Task
	return &export.Content{Title: "KNN on " + train.Name, Figure: plot, Table: func() export.Table {
		return export.Table{Columns: listCurvePointColumns(task, curve.Vote.Scoring), RowCount: len(curve.Points), Row: func(i int) []any {
			return exportCurvePoint(curve.Points[i], task)
		}}
	}}
}

// listCurvePointColumns names the cells of exportCurvePoint.
func listCurvePointColumns(task knn.Task, scoring knn.Scoring) []string {
	if task == knn.Regress {
		return []string{"k", "rows", "r2", "mae", "training"}
	}
	columns := []string{"k", "rows", "correct", "accuracy", "interval_low", "interval_high", "balanced_accuracy", "training"}
	if scoring.IsClassAverage() {
		columns = append(columns, "score", "score_low", "score_high")
	}
	return columns
}

func exportCurvePoint(point knn.CurvePoint, task knn.Task) []any {
	if task == knn.Regress {
		return []any{point.K, point.Rows, point.R2, point.MAE, point.TrainingScore}
	}
	cells := []any{point.K, point.Rows, point.Correct, point.Accuracy, point.Interval[0], point.Interval[1], point.BalancedAccuracy, point.TrainingScore}
	if point.Scoring.IsClassAverage() {
		cells = append(cells, point.Value(), point.ValueInterval[0], point.ValueInterval[1])
	}
	return cells
}

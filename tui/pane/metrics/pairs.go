package metrics

import (
	"image"
	"slices"

	"elbow/analysis/metrics/pairs"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
)

// pairsView ranks the pairs of columns of one candidate by the change in their association.
type pairsView struct {
	*state
	cursor int
	// isPlotOpen replaces the list with the joint distributions of the selected pair.
	isPlotOpen bool
}

func (*pairsView) Name() string { return "pairs" }

func (*pairsView) Description() string {
	return "How the association of each pair of columns changed, worst first: rank correlation, or Cramér's V for categories. " +
		"The change also counts dependence of any other form, so it can exceed the difference. Problems have the strongest shades in the map. In series, the diagonal pairs each step with the previous one."
}

func (v *pairsView) Sync(*app.Executor) {
	if result := v.getCandidate().Pairs; result != nil {
		v.cursor = pane.ClampIndex(v.cursor, len(result.Ranked))
	}
}

func (v *pairsView) Page() pane.Page {
	const mainMargin = 8
	result := v.getCandidate().Pairs
	if result == nil {
		return v.buildAbsentPage("There are too few rows or columns to compare pairs.")
	}
	pair, heatMap := result.Ranked[v.cursor], report.PairHeatMap(result)
	page := pane.Page{
		Content: &export.Content{
			Title: "Change in each association of " + v.getCandidate().Name, Figure: heatMap,
			Table: func() export.Table { return exportPairs(result.Ranked) },
		},
		Bindings: append([]pane.Binding{pane.BindVertical("pair", pane.CursorMover(&v.cursor, len(result.Ranked)))}, v.bindCandidateCursor()...),
	}
	page.Bindings = append(page.Bindings, bindDetails("enter", "draw", &v.isPlotOpen))
	problemCount := 0
	for problemCount < len(result.Ranked) && result.Ranked[problemCount].IsProblem {
		problemCount++
	}
	headline := v.buildHeadline(formatProblemCount(problemCount, result.PairCount, "pair"))
	if result.IsScreened {
		headline = append(headline, chart.Text{chart.Muted("screened: " + format.Count(len(result.Ranked)) + " tested")})
	}
	details := chart.VStack{chart.Heading(report.FormatPairNames(pair)), describePair(pair), newJointPlot(pair)}
	if v.isPlotOpen {
		page.Main = chart.VStack{headline, details}
		return page
	}
	for row, cells := range result.Matrix {
		if column := slices.Index(cells, pair); column >= 0 {
			heatMap.Cursor = new(image.Pt(column, row))
		}
	}
	heatMap.ColumnName = "change in association"
	list := v.buildList(result.Ranked)
	page.Main = chart.VStack{headline, chart.Text{}, list}
	page.Side, page.MainWidth = chart.VStack{heatMap, chart.Text{}, chart.Optional{Widget: details}}, measureNearCursor(list)+mainMargin
	page.NarrowMain = chart.VStack{headline, list, heatMap}
	return page
}

func (v *pairsView) buildList(ranked []*pairs.Pair) chart.Table {
	const maxNameWidth = 40
	return chart.Table{
		Columns: []chart.Column{
			{Title: "pair", AlignLeft: true, Shrinkable: true}, {Title: "real"}, {Title: "synthetic"}, {Title: "change"}, {Title: "problem", AlignLeft: true},
		},
		RowCount: len(ranked), Cursor: &v.cursor,
		Row: func(i int) []chart.Span {
			pair := ranked[i]
			return []chart.Span{
				chart.Plain(chart.TruncateMiddle(report.FormatPairNames(pair), maxNameWidth)),
				chart.Muted(report.FormatMetric(pair.Real)), chart.Plain(report.FormatMetric(pair.Synthetic)),
				chart.Plain(report.FormatMetric(pair.Distance)), chart.Warn(report.DescribePairProblem(pair)),
			}
		},
	}
}

func describePair(pair *pairs.Pair) chart.Text {
	text := string(pair.Measure) + " " + report.FormatMetric(pair.Synthetic) + " (real data: " + report.FormatMetric(pair.Real) + ")  "
	return chart.Text{chart.Plain(text), chart.Warn(report.DescribePairProblem(pair))}
}

func exportPairs(ranked []*pairs.Pair) export.Table {
	return export.Table{
		Columns:  []string{"first", "second", "measure", "real", "synthetic", "distance", "p_value", "problem"},
		RowCount: len(ranked),
		Row: func(i int) []any {
			pair := ranked[i]
			return []any{pair.Names[0], pair.Names[1], string(pair.Measure), pair.Real, pair.Synthetic, pair.Distance, pair.PValue, report.DescribePairProblem(pair)}
		},
	}
}

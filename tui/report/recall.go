package report

import (
	"slices"
	"strconv"

	"elbow/analysis/recall"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// NewRecall returns the output of elbow recall.
func NewRecall(r *app.Recall) Report {
	suggested, _ := r.SuggestCell(false)
	plot := RecallPlotter{Recall: r, Method: suggested.Method, TopPrecision: suggested.Precision}.Plot()
	text := chart.VStack{RecallHeadline(r), RecallAdvice(r), RecallWarnings(r), RecallSettingsLine(r), DiagnosticList(r.Diagnostics), chart.Text{}, plot}
	for _, isReranked := range []bool{false, true} {
		text = append(text, chart.Text{}, RecallHeading(r, isReranked), RecallTable(r, isReranked))
	}
	return Report{
		Text: append(text, RecallLegend(r)), Content: RecallContent(r, plot),
		Attachment: RecallProjectionAttachment(r, r.SuggestComponentCount(r.Target)),
	}
}

// RecallColumn identifies a column of RecallTable.
type RecallColumn struct {
	Method    recall.Method
	Precision recall.Precision
}

// ListRecallColumns returns the columns of RecallTable that follow the dimension count.
func ListRecallColumns() (columns []RecallColumn) {
	for _, method := range recall.ListMethods() {
		for _, precision := range recall.ListPrecisions() {
			columns = append(columns, RecallColumn{method, precision})
		}
	}
	return columns
}

func formatMethod(method recall.Method) string {
	return format.SelectText(method == recall.PCA, "PCA", "truncated")
}

// RecallHeading is the title of RecallTable.
func RecallHeading(r *app.Recall, isReranked bool) chart.Heading {
	return chart.Heading("% of the " + nameNeighbors(r.K) + " kept" + format.SelectText(isReranked, ", after reranking "+format.Count(r.Rerank*r.K), ""))
}

// RecallLegend explains the marks of RecallTable.
func RecallLegend(r *app.Recall) chart.Text {
	return chart.Text{chart.Muted("★ fewest bytes that keep " + FormatTarget(r.Target) + "   ◆ elbow")}
}

// RecallTable has a row for each of r.DimCounts, and the columns of ListRecallColumns.
func RecallTable(r *app.Recall, isReranked bool) chart.Table {
	columns := ListRecallColumns()
	table := chart.Table{Columns: []chart.Column{{Title: "dims"}}, RowCount: len(r.DimCounts), FrozenColumns: 1}
	for _, column := range columns {
		title := format.SelectText(column.Precision == recall.Float32, formatMethod(column.Method)+": ", "") + string(column.Precision)
		table.Columns = append(table.Columns, chart.Column{Title: title})
	}
	var suggested recall.Cell
	if r.IsComplete {
		suggested, _ = r.SuggestCell(isReranked)
	}
	table.Row = func(i int) []chart.Span {
		dimCount := r.DimCounts[i]
		spans := []chart.Span{chart.Plain(format.SelectText(slices.Contains(r.Elbows, dimCount), "◆ ", "") + format.Count(dimCount))}
		for _, column := range columns {
			cell, isKnown := r.FindCell(column.Method, dimCount, column.Precision)
			text := format.Fixed(100*cell.GetRecall(isReranked), 1)
			switch {
			case !isKnown:
				spans = append(spans, chart.Muted(format.SelectText(r.IsComplete, format.Undefined, "·")))
			case cell.GetRecall(isReranked) < r.Target:
				spans = append(spans, chart.Plain(text))
			case cell == suggested:
				spans = append(spans, chart.Accent("★"+text))
			default:
				spans = append(spans, chart.Span{Text: text, Style: theme.Success})
			}
		}
		return spans
	}
	return table
}

// RecallPlotter draws a curve for each precision of one method.
type RecallPlotter struct {
	Recall     *app.Recall
	Method     recall.Method
	IsReranked bool
	// TopPrecision has the curve that is drawn over the others.
	TopPrecision recall.Precision
	// ShowsDims puts the dimension count on the x axis, in place of the bytes of a row.
	ShowsDims bool
}

// Locate returns the point of cell.
func (p RecallPlotter) Locate(cell recall.Cell) chart.Marker {
	x := cell.Bytes
	if p.ShowsDims {
		x = cell.Dims
	}
	return chart.Marker{X: float64(x), Y: cell.GetRecall(p.IsReranked), SeriesIndex: slices.Index(recall.ListPrecisions(), cell.Precision)}
}

// Plot draws the known cells, the target, the elbows and the suggested cell.
func (p RecallPlotter) Plot() chart.Plot {
	const height = 14
	r := p.Recall
	first, last := r.DimCounts[0], r.DimCounts[len(r.DimCounts)-1]
	plot := chart.Plot{
		X: chart.Axis{Name: "bytes a row", Log: true, IntegerTicks: true, From: float64(recall.Binary.CountBytes(first)), To: float64(recall.Float32.CountBytes(last))},
		Y: chart.Axis{Name: "recall@" + strconv.Itoa(r.K) + ", " + formatMethod(p.Method) + format.SelectText(p.IsReranked, ", reranked", ""), Percent: true, IncludeZero: true}, PreferredHeight: height,
	}
	if p.ShowsDims {
		plot.X.Name, plot.X.From, plot.X.To = "dimensions", float64(first), float64(last)
	}
	for i, precision := range recall.ListPrecisions() {
		position := len(plot.Curves)
		if precision == p.TopPrecision {
			position = 0
		}
		plot.Curves = slices.Insert(plot.Curves, position, p.buildCurve(precision, i))
	}
	plot.Curves = append(plot.Curves, chart.Curve{Name: "target", X: []float64{plot.X.From, plot.X.To}, Y: []float64{r.Target, r.Target}, IsThreshold: true})
	if r.IsComplete {
		if cell, isReached := r.SuggestCell(p.IsReranked); isReached && cell.Method == p.Method {
			marker := p.Locate(cell)
			marker.Label = "★" + format.CountWithNoun(cell.Dims, "dim")
			plot.Markers = append(plot.Markers, marker)
		}
	}
	for _, elbow := range r.Elbows {
		if cell, isKnown := r.FindCell(p.Method, elbow, recall.Float32); isKnown {
			marker := p.Locate(cell)
			marker.Label = "elbow " + strconv.Itoa(elbow)
			plot.Markers = append(plot.Markers, marker)
		}
	}
	return plot
}

func (p RecallPlotter) buildCurve(precision recall.Precision, seriesIndex int) chart.Curve {
	curve := chart.Curve{Name: string(precision), SeriesIndex: seriesIndex, X: []float64{}}
	for _, cell := range p.Recall.Cells {
		if cell.Method != p.Method || cell.Precision != precision {
			continue
		}
		point := p.Locate(cell)
		if last := len(curve.X) - 1; last >= 0 && curve.X[last] == point.X { // bits that fill the same bytes
			curve.Y[last] = max(curve.Y[last], point.Y)
		} else {
			curve.X, curve.Y = append(curve.X, point.X), append(curve.Y, point.Y)
		}
	}
	return curve
}

// RecallReadout shows the size and both recalls of cell.
func RecallReadout(cell recall.Cell) chart.Flow {
	return chart.Flow{
		{chart.Strong("● " + formatMethod(cell.Method) + " " + format.Count(cell.Dims) + " " + string(cell.Precision))},
		{chart.Muted("recall "), chart.Plain(format.Percent(cell.Recall, 1))},
		{chart.Muted("reranked "), chart.Plain(format.Percent(cell.RerankedRecall, 1))},
		{chart.Plain(format.CountWithNoun(cell.Bytes, "byte")), chart.Muted(" a row")},
	}
}

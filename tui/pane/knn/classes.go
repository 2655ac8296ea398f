package knn

import (
	"cmp"
	"image"
	"slices"
	"strconv"
	"strings"

	"elbow/analysis/dataset"
	"elbow/analysis/knn"
	"elbow/tui/app"
	"elbow/tui/chart"
	"elbow/tui/export"
	"elbow/tui/format"
	"elbow/tui/pane"
	"elbow/tui/report"
)

const (
	classesViewName = "classes"
	// maxMatrixClasses is the class count above which the confusion matrix is mostly empty cells.
	maxMatrixClasses = 20
	// minSideWidth is the width from which the commonest mistakes are listed beside the classes.
	minSideWidth = 40
	// sideGap is the space before that list.
	sideGap = 4
)

// classesView has the scores of each class beside its row of the confusion matrix. With many
// classes it lists them worst first, each with the classes that it is mistaken for.
type classesView struct {
	*state
	// errorCells and worstClasses are derived from derivedOutcome.
	derivedOutcome *knn.Outcome
	errorCells     []errorCell
	// worstClasses has the classes in ascending order of F1. It is nil if the matrix is shown.
	worstClasses []int32
}

func (*classesView) Name() string { return classesViewName }

func (*classesView) Description() string {
	return "Each line is a true class, with how often each class was predicted for it. Precision is the share of a class's predictions that are right, " +
		"recall is the share of its rows that were found, and F1 is their harmonic mean."
}

func (v *classesView) Sync(executor *app.Executor) {
	v.syncSearch(executor)
	outcome := v.outcome.Value
	if outcome == nil || outcome == v.derivedOutcome {
		return
	}
	isCursorOnWorst := v.worstClasses == nil || int(v.worstClasses[0]) == v.confusionCell.Y
	v.derivedOutcome, v.errorCells, v.worstClasses = outcome, listErrorCells(outcome.Confusion), nil
	if len(outcome.Classes) > maxMatrixClasses {
		v.worstClasses = sortClassesByF1(outcome.Classes)
		if isCursorOnWorst {
			v.selectRank(0)
		}
	}
}

// sortClassesByF1 puts the classes without scored rows last. An undefined F1 is the lowest.
func sortClassesByF1(classes []knn.ClassScore) []int32 {
	order := dataset.IndexRange(0, len(classes))
	slices.SortStableFunc(order, func(i, j int32) int {
		a, b := classes[i], classes[j]
		return cmp.Or(cmp.Compare(min(b.Support, 1), min(a.Support, 1)), cmp.Compare(a.F1, b.F1), cmp.Compare(b.Support, a.Support))
	})
	return order
}

func (v *classesView) selectRank(rank int) {
	class := int(v.worstClasses[pane.ClampIndex(rank, len(v.worstClasses))])
	v.confusionCell = image.Pt(class, class)
}

func (v *classesView) Page() pane.Page { return v.buildOutcomePage(v.buildPage) }

func (v *classesView) buildPage(curve *knn.Curve, outcome *knn.Outcome) pane.Page {
	buildBody := v.buildMatrix
	if v.worstClasses != nil {
		buildBody = v.buildWorstList
	}
	body, bindings := buildBody(curve.Result, outcome)
	bindings = append(bindings, pane.BindKey("enter", "its mistakes", v.showMistakesInCell))
	if cells := v.errorCells; len(cells) > 0 {
		bindings = append(bindings, pane.BindKey("n", "next worst", func() {
			index := slices.IndexFunc(cells, func(cell errorCell) bool { return cell.Point == v.confusionCell })
			v.confusionCell = cells[(index+1)%len(cells)].Point
		}))
	}
	return pane.Page{
		Main: chart.VStack{
			report.OutcomeHeadline(curve, outcome, v.curve.Value.PermutationTest), chart.Optional{Widget: report.BaselineLine(curve, outcome.Score)},
			describeCell(outcome, v.confusionCell), chart.Text{}, body,
		},
		Bindings: bindings,
		Content: &export.Content{
			Title: "Classes at k = " + strconv.Itoa(outcome.K), Figure: buildConfusionHeatMap(outcome),
			Table: func() export.Table { return exportClasses(outcome) },
		},
	}
}

func (v *classesView) buildMatrix(search *knn.SearchResult, outcome *knn.Outcome) (chart.Widget, []pane.Binding) {
	classCount := len(outcome.Classes)
	layout := chart.Adaptive(func(width int) chart.Widget {
		matrix := newScoredMatrix(outcome, &v.confusionCell, width)
		switch usedWidth := matrix.measureWidth(); {
		case len(v.errorCells) == 0:
			return matrix
		case width-usedWidth >= max(minSideWidth, v.buildErrorCellTable(outcome).Width())+sideGap:
			const minTopHeight = 8
			top := chart.HSplit{Left: matrix, Right: v.buildCommonestMistakes(outcome), LeftWidth: usedWidth + sideGap/2}
			height := max(matrix.Extent(usedWidth).PreferredHeight, minTopHeight)
			return chart.VStack{chart.FixedHeight{Widget: top, Height: height}, chart.Filler(v.buildExample(search, outcome))}
		default:
			return chart.VStack{matrix, chart.Filler(chart.VStack{chart.FixedHeight{Widget: chart.Text{}, Height: 1}, v.buildCommonestMistakes(outcome)})}
		}
	})
	return layout, []pane.Binding{
		pane.BindVertical("true", pane.CursorMover(&v.confusionCell.Y, classCount)),
		pane.BindHorizontal("predicted", pane.CursorMover(&v.confusionCell.X, classCount)),
	}
}

func (v *classesView) buildWorstList(_ *knn.SearchResult, outcome *knn.Outcome) (chart.Widget, []pane.Binding) {
	const minConfusionsWidth, maxReservedWidth = 44, 30
	rank := slices.Index(v.worstClasses, int32(v.confusionCell.Y))
	layout := chart.Adaptive(func(width int) chart.Widget {
		scores := report.ClassScoreTable(outcome)
		scores.Columns[0].Title, scores.Cursor = "class, worst first", &rank
		scores = dropScoresToFit(scores, width-min(measureNames(outcome)+2*sideGap, maxReservedWidth))
		confusionsWidth := width - scores.Width() - sideGap/2
		sideWidth := max(minSideWidth, v.buildErrorCellTable(outcome).Width())
		hasSide := len(v.errorCells) > 0 && confusionsWidth >= minConfusionsWidth+sideGap+sideWidth
		if hasSide {
			confusionsWidth -= sideWidth + sideGap
		}
		list := scores
		list.OnSelect, list.FrozenColumns = v.selectRank, 1
		list.Columns = append(slices.Clone(scores.Columns), chart.Column{Title: "mistaken for", IsProse: true, Shrinkable: true})
		list.Row = func(i int) []chart.Span {
			class := int(v.worstClasses[i])
			return append(scores.Row(class), chart.Plain(formatConfusions(outcome, class, confusionsWidth)))
		}
		if !hasSide {
			return list
		}
		side := chart.VSplit{Top: buildThumbnail(outcome, sideWidth), Bottom: chart.VStack{chart.Text{}, v.buildCommonestMistakes(outcome)}}
		return chart.HSplit{Left: list, Right: side, RightWidth: sideWidth}
	})
	return layout, []pane.Binding{pane.BindVertical("class", func(delta int) { v.selectRank(rank + delta) })}
}

// buildExample shows a mistake in the selected cell, or else one of the commonest. There must be one.
func (v *classesView) buildExample(search *knn.SearchResult, outcome *knn.Outcome) chart.VStack {
	cell := v.confusionCell
	if cell.X == cell.Y || getCellCount(outcome.Confusion, cell) == 0 {
		cell = v.errorCells[max(0, slices.IndexFunc(v.errorCells, func(other errorCell) bool { return other.Y == cell.Y }))].Point
	}
	mistake := outcome.Predictions[slices.IndexFunc(outcome.Predictions, func(prediction knn.Prediction) bool {
		return image.Pt(int(prediction.Predicted), int(prediction.Truth)) == cell
	})]
	return chart.VStack{
		chart.FixedHeight{Widget: chart.Text{}, Height: 1}, chart.Heading("An example"), describeMistake(search, mistake), chart.Text{}, buildMistakeNeighborhood(search, mistake),
	}
}

// formatConfusions lists the wrong predictions for class, commonest first: the first one, and as
// many more as fit in width.
func formatConfusions(outcome *knn.Outcome, class, width int) string {
	const ellipsis = ", …"
	var text strings.Builder
	for _, cell := range sortByCount(listRowErrors(outcome.Confusion, class)) {
		entry := outcome.Classes[cell.X].Name + " (" + format.Count(cell.count) + ")"
		if text.Len() > 0 {
			entry = ", " + entry
			if chart.TextWidth(text.String()+entry+ellipsis) > width {
				return text.String() + ellipsis
			}
		}
		text.WriteString(entry)
	}
	return text.String()
}

func (v *classesView) buildCommonestMistakes(outcome *knn.Outcome) chart.VStack {
	return chart.VStack{chart.Heading("Commonest mistakes"), v.buildErrorCellTable(outcome)}
}

func (v *classesView) buildErrorCellTable(outcome *knn.Outcome) chart.Table {
	const maxListed = 50
	return chart.Table{
		Columns:  []chart.Column{{Title: "true", AlignLeft: true, Shrinkable: true}, {Title: "predicted", AlignLeft: true, Shrinkable: true}, {Title: "rows"}},
		RowCount: min(len(v.errorCells), maxListed),
		Row: func(i int) []chart.Span {
			cell := v.errorCells[i]
			cells := []chart.Span{chart.Plain(outcome.Classes[cell.Y].Name), chart.Plain(outcome.Classes[cell.X].Name), chart.Plain(format.Count(cell.count))}
			for j := 0; j < len(cells) && cell.Point == v.confusionCell; j++ {
				cells[j] = chart.Accent(cells[j].Text)
			}
			return cells
		},
	}
}

func describeCell(outcome *knn.Outcome, cell image.Point) chart.Text {
	class, count := outcome.Classes[cell.Y], getCellCount(outcome.Confusion, cell)
	text := chart.Text{
		chart.Strong(format.Count(count)), chart.Plain(" of the " + format.CountWithNoun(class.Support, "row") + " labelled "), chart.Strong(class.Name),
		chart.Plain(format.SelectText(count == 1, " was", " were") + " predicted "),
	}
	if cell.X == cell.Y {
		return append(text, chart.Plain("correctly"))
	}
	return append(text, chart.Plain("as "), chart.Strong(outcome.Classes[cell.X].Name))
}

// exportClasses has the scores of each class, then its row of the confusion matrix.
func exportClasses(outcome *knn.Outcome) export.Table {
	columns := []string{"class", "rows", "precision", "recall", "f1"}
	for _, class := range outcome.Classes {
		columns = append(columns, "predicted "+class.Name)
	}
	return export.Table{Columns: columns, RowCount: len(outcome.Classes), Row: func(trueClass int) []any {
		class := outcome.Classes[trueClass]
		cells := []any{class.Name, class.Support, class.Precision, class.Recall, class.F1}
		for _, count := range outcome.Confusion.Row(trueClass) {
			cells = append(cells, count)
		}
		return cells
	}}
}

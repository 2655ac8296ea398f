package knn

import (
	"cmp"
	"image"
	"math"
	"slices"
	"strconv"

	"elbow/analysis/knn"
	"elbow/tui/chart"
	"elbow/tui/report"
)

func getCellCount(confusion knn.ConfusionMatrix, cell image.Point) int {
	row := confusion[cell.Y]
	index, found := slices.BinarySearchFunc(row, cell.X, func(entry knn.ConfusionEntry, predicted int) int { return cmp.Compare(entry.Predicted, predicted) })
	if !found {
		return 0
	}
	return row[index].Count
}

// errorCell is a nonzero cell off the diagonal.
type errorCell struct {
	image.Point
	count int
}

// listErrorCells returns the cells in descending order of count.
func listErrorCells(confusion knn.ConfusionMatrix) []errorCell {
	var cells []errorCell
	for trueClass := range confusion {
		cells = append(cells, listRowErrors(confusion, trueClass)...)
	}
	return sortByCount(cells)
}

func listRowErrors(confusion knn.ConfusionMatrix, trueClass int) []errorCell {
	var cells []errorCell
	for _, entry := range confusion[trueClass] {
		if entry.Predicted != trueClass {
			cells = append(cells, errorCell{image.Pt(entry.Predicted, trueClass), entry.Count})
		}
	}
	return cells
}

func sortByCount(cells []errorCell) []errorCell {
	slices.SortStableFunc(cells, func(a, b errorCell) int { return cmp.Compare(b.count, a.count) })
	return cells
}

func buildConfusionHeatMap(outcome *knn.Outcome) chart.HeatMap {
	names := report.ListClassNames(outcome)
	maxSupport := 0
	for _, class := range outcome.Classes {
		maxSupport = max(maxSupport, class.Support)
	}
	return chart.HeatMap{
		RowName: "true", ColumnName: "predicted", Rows: names, Columns: names, CellWidth: len(strconv.Itoa(maxSupport)),
		Cell: func(row, column int) (string, float64) {
			count := getCellCount(outcome.Confusion, image.Pt(column, row))
			if count == 0 {
				return "·", math.NaN()
			}
			// The square root makes small shares visible.
			return strconv.Itoa(count), math.Sqrt(float64(count) / float64(outcome.Classes[row].Support))
		},
	}
}

// buildThumbnail draws the whole matrix as an image of at most maxSide pixels on each side.
func buildThumbnail(outcome *knn.Outcome, maxSide int) chart.Image {
	classCount := len(outcome.Classes)
	side := min(maxSide, classCount)
	pixels := make([]float32, side*side)
	for trueClass, row := range outcome.Confusion {
		for _, entry := range row {
			x, y := entry.Predicted*side/classCount, trueClass*side/classCount
			pixels[y*side+x] += float32(entry.Count*side) / float32(outcome.Classes[trueClass].Support*classCount)
		}
	}
	for i, share := range pixels {
		pixels[i] = float32(math.Sqrt(float64(share)))
	}
	return chart.Image{Caption: chart.Text{chart.Muted("true class down, predicted across")}, Width: side, Height: side, Pixels: pixels}
}

// measureNames returns the width of the longest class name.
func measureNames(outcome *knn.Outcome) int {
	width := 0
	for _, class := range outcome.Classes {
		width = max(width, chart.TextWidth(class.Name))
	}
	return width
}

// scoredMatrix is a widget with the table of class scores, whose lines continue as the rows of the
// confusion matrix.
type scoredMatrix struct {
	scores  chart.Table
	heatMap chart.HeatMap
}

// newScoredMatrix fits width by giving the columns of the matrix letters instead of names, and
// then by dropping scores. It shortens the class names last.
func newScoredMatrix(outcome *knn.Outcome, cursor *image.Point, width int) scoredMatrix {
	// maxWholeTitleWidth is the width up to which a heat map never truncates a column title, and
	// maxTitleWidth the width above which it always does.
	const maxWholeTitleWidth, maxTitleWidth = 4, 18
	m := scoredMatrix{scores: report.ClassScoreTable(outcome), heatMap: buildConfusionHeatMap(outcome)}
	m.scores.Columns[0].Title, m.scores.Cursor = "true class", &cursor.Y
	m.heatMap.RowName, m.heatMap.Rows, m.heatMap.Cursor = "", make([]string, len(outcome.Classes)), cursor
	m.heatMap.ColumnName = "  predicted as" // the indent leaves room for the scroll hint
	nameWidth := measureNames(outcome)
	if nameWidth > maxTitleWidth || nameWidth > maxWholeTitleWidth && m.measureWidth() > width {
		m.assignLetters()
	}
	m.scores = dropScoresToFit(m.scores, width-1-m.heatMap.Width()+len(outcome.Classes))
	return m
}

// assignLetters titles the columns of the matrix with letters, which it also puts before the class names.
func (m *scoredMatrix) assignLetters() {
	letters := make([]string, m.scores.RowCount)
	for i := range letters {
		letters[i] = string(rune('A' + i))
	}
	getCells := m.scores.Row
	m.heatMap.Columns = letters
	m.scores.Columns = slices.Insert(m.scores.Columns, 0, chart.Column{})
	m.scores.Row = func(i int) []chart.Span { return slices.Insert(getCells(i), 0, chart.Muted(letters[i])) }
}

// dropScoresToFit removes columns from a table of class scores until it fits in width. It keeps the recall.
func dropScoresToFit(scores chart.Table, width int) chart.Table {
	for _, title := range []string{"rows", "F1", "precision"} {
		index := slices.IndexFunc(scores.Columns, func(column chart.Column) bool { return column.Title == title })
		if index < 0 || scores.Width() <= width {
			continue
		}
		getCells := scores.Row
		scores.Columns = slices.Delete(slices.Clone(scores.Columns), index, index+1)
		scores.Row = func(i int) []chart.Span { return slices.Delete(getCells(i), index, index+1) }
	}
	return scores
}

func (m scoredMatrix) measureWidth() int { return m.scores.Width() + 1 + m.heatMap.Width() }

func (m scoredMatrix) Extent(width int) chart.Extent { return m.heatMap.Extent(width) }

func (m scoredMatrix) Draw(c chart.Canvas) {
	compactMatrixWidth := m.heatMap.Width() - len(m.heatMap.Columns)
	scoresWidth := min(m.scores.Width(), max(c.Width()/2, c.Width()-compactMatrixWidth-1))
	m.scores.Draw(c.Sub(0, 1, scoresWidth, c.Height()))
	matrixHeight := c.Height()
	if matrixHeight < m.Extent(c.Width()).PreferredHeight {
		matrixHeight-- // the table's last line has its page range
	}
	m.heatMap.Draw(c.Sub(scoresWidth+1, 0, c.Width(), matrixHeight))
}

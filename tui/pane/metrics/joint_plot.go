package metrics

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"elbow/analysis/metrics/pairs"
	"elbow/tui/chart"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// jointPlot draws the real and the synthetic joint distribution of a pair side by side, on one
// scale. The first column of the pair ascends upward, and the second to the right.
type jointPlot struct {
	Names [2]string
	Grid  pairs.Grid
}

// newJointPlot merges the bins of pair, so that the plot fits a small terminal.
func newJointPlot(pair *pairs.Pair) jointPlot {
	rowGroups, rowLabels := mergeBins(pair.Grid.RowLabels)
	columnGroups, columnLabels := mergeBins(pair.Grid.ColumnLabels)
	mergeShares := func(shares [][]float64) [][]float64 {
		merged := make([][]float64, len(rowLabels))
		for row := range merged {
			merged[row] = make([]float64, len(columnLabels))
		}
		for row, cells := range shares {
			for column, share := range cells {
				merged[rowGroups[row]][columnGroups[column]] += share
			}
		}
		return merged
	}
	return jointPlot{Names: pair.Names, Grid: pairs.Grid{
		RowLabels: rowLabels, ColumnLabels: columnLabels, Real: mergeShares(pair.Grid.Real), Synthetic: mergeShares(pair.Grid.Synthetic),
	}}
}

// mergeBins returns the merged bin of each of labels, and the labels of the merged bins. If there
// are too many, quantile bins are merged in twos, and the rarest categories into one.
func mergeBins(labels []string) (groups []int, merged []string) {
	const maxBins, upperBoundPrefix, lowerBoundPrefix = 9, "≤ ", "> "
	isOrdered := strings.HasPrefix(labels[0], upperBoundPrefix)
	for bin, label := range labels {
		isMissingBin := bin == len(labels)-1 && label == "missing"
		switch {
		case len(labels) <= maxBins || isMissingBin || isOrdered && bin%2 == 0 || !isOrdered && bin < maxBins-1:
			merged = append(merged, label)
		case !isOrdered:
			merged[len(merged)-1] = "others"
		case strings.HasPrefix(label, lowerBoundPrefix) && len(merged) > 1:
			merged[len(merged)-1] = lowerBoundPrefix + strings.TrimPrefix(merged[len(merged)-2], upperBoundPrefix)
		default:
			merged[len(merged)-1] = label
		}
		groups = append(groups, len(merged)-1)
	}
	return groups, merged
}

const (
	// jointPlotMargins counts the lines of the titles, the bin labels and the axis name.
	jointPlotMargins = 3
	minBarCellWidth  = 12
)

// Extent implements chart.Widget.
func (p jointPlot) Extent(int) chart.Extent {
	height := len(p.Grid.RowLabels) + jointPlotMargins
	return chart.Extent{MinHeight: height, PreferredHeight: height, Expands: true}
}

// Draw implements chart.Widget.
func (p jointPlot) Draw(c chart.Canvas) {
	const maxLabelWidth, gap, maxCellWidth, maxCellHeight = 14, 2, 24, 3
	rowCount, columnCount := len(p.Grid.RowLabels), len(p.Grid.ColumnLabels)
	labelWidth := chart.TextWidth(p.Names[0])
	for _, label := range p.Grid.RowLabels {
		labelWidth = max(labelWidth, chart.TextWidth(label))
	}
	labelWidth = min(labelWidth, maxLabelWidth)
	layout := jointLayout{
		cellWidth:  max(1, min((c.Width()-labelWidth-2*gap)/(2*columnCount), maxCellWidth)),
		cellHeight: max(1, min((c.Height()-jointPlotMargins)/rowCount, maxCellHeight)),
		maxShare:   slices.Max(slices.Concat(slices.Concat(p.Grid.Real, p.Grid.Synthetic)...)),
	}
	if layout.cellWidth >= minBarCellWidth {
		layout.cellHeight = 1
	}
	c.Put(0, 0, chart.TruncateMiddle(p.Names[0], labelWidth), theme.Muted)
	for row, label := range p.Grid.RowLabels {
		c.Put(0, 1+(rowCount-1-row)*layout.cellHeight+layout.cellHeight/2, chart.TruncateMiddle(label, labelWidth), theme.Plain)
	}
	width, height := columnCount*layout.cellWidth, rowCount*layout.cellHeight
	titles := []string{report.RealSeries: "real", report.SyntheticSeries: "synthetic"}
	for series, shares := range [][][]float64{report.RealSeries: p.Grid.Real, report.SyntheticSeries: p.Grid.Synthetic} {
		panel := c.Sub(labelWidth+gap+series*(width+gap), 0, width+gap-1, c.Height())
		panel.Put(0, 0, titles[series], theme.Series(series))
		layout.drawCells(panel.Sub(0, 1, width, height), shares, theme.Series(series))
		layout.drawColumnLabels(panel.Row(height+1), p.Grid.ColumnLabels)
		panel.Put(0, height+2, chart.TruncateMiddle(p.Names[1], width), theme.Muted)
	}
}

type jointLayout struct {
	cellWidth, cellHeight int
	maxShare              float64
}

// drawCells draws each share as a percentage and a bar if the cells are wide enough, and otherwise
// as a shade. A share of 0 has no shade.
func (l jointLayout) drawCells(c chart.Canvas, shares [][]float64, style theme.Style) {
	shades := []string{" ", "·", "░", "▒", "▓", "█"}
	for row, cells := range shares {
		for column, share := range cells {
			cell := c.Sub(column*l.cellWidth, (len(shares)-1-row)*l.cellHeight, l.cellWidth, l.cellHeight)
			if l.cellWidth < minBarCellWidth {
				cell.Fill(shades[int(math.Ceil(share/l.maxShare*float64(len(shades)-1)))], style)
				continue
			}
			percentage := formatShare(share)
			x := cell.Put(0, 0, fmt.Sprintf("%5s ", percentage.Text), percentage.Style)
			cell.Put(x, 0, chart.FormatBar(share/l.maxShare, l.cellWidth-x-1), style)
		}
	}
}

// drawColumnLabels skips a label that would overlap the previous one or the edge of c.
func (l jointLayout) drawColumnLabels(c chart.Canvas, labels []string) {
	const minLabelWidth = 12
	nextFree := 0
	for column, label := range labels {
		label = chart.TruncateMiddle(label, max(minLabelWidth, l.cellWidth-1))
		if x := column * l.cellWidth; x >= nextFree && x+chart.TextWidth(label) <= c.Width() {
			nextFree = c.Put(x, 0, label, theme.Plain) + 1
		}
	}
}

package htmlreport

import (
	"cmp"
	"context"
	"html/template"
	"maps"
	"math"
	"slices"

	"elbow/analysis/dataset"
	"elbow/analysis/layout"
	"elbow/tui/chart"
	"elbow/tui/colorscale"
	"elbow/tui/export"
	"elbow/tui/report"
	"elbow/tui/theme"
)

// mapFigure is the UMAP layout of real and synthetic rows.
type mapFigure struct {
	Plot     template.HTML
	RowCount int
	Recall   layout.Recall
	// MinTileRows is the smallest number of real rows in a tile, or 0 if the real rows are points.
	MinTileRows int
}

// addMap sets s.Map. Unless privacy is nil, the real rows appear only as tiles of privacy.minRows rows or more.
func (s *section) addMap(ctx context.Context, privacy *redactor) error {
	if s.Overlay == nil {
		return nil
	}
	joint, err := s.Overlay.ComputeJointMap(ctx)
	if joint == nil {
		return err
	}
	rowCount := len(joint.Synthetic)
	figure := &mapFigure{RowCount: rowCount, Recall: joint.Recall}
	members := make([][]int32, max(report.RealSeries, report.SyntheticSeries)+1)
	members[report.SyntheticSeries] = dataset.IndexRange(0, rowCount)
	pointMap := chart.PointMap{Points: joint.Synthetic, Coloring: &colorscale.Scale{Classes: make([]string, len(members)), Members: members}}
	var tiles []export.MapTile
	if privacy == nil {
		pointMap.Points = slices.Concat(joint.Synthetic, joint.Real)
		members[report.RealSeries] = dataset.IndexRange(rowCount, 2*rowCount)
	} else {
		figure.MinTileRows = privacy.minRows
		if tiles = aggregatePoints(joint.Real, privacy.minRows); tiles == nil {
			return nil
		}
	}
	figure.Plot = template.HTML(export.RenderInlineMap(pointMap, tiles)) // the element has no text
	s.Map = figure
	return nil
}

// aggregatePoints counts points in the finest square grid whose cells of minCount points or more
// hold most of them, and returns those cells. It returns nil if no grid is fine enough to show a shape.
func aggregatePoints(points []chart.Point, minCount int) []export.MapTile {
	const (
		// The sizes are in the units of UMAP, in which a cluster is a few units wide.
		minSize, maxSize, sizeFactor = 0.5, 8, 1.15
		minCoverage, minTileCount    = 0.9, 3
	)
	for size := minSize; size <= maxSize; size *= sizeFactor {
		counts := map[chart.Point]int{}
		for _, point := range points {
			counts[chart.Point{math.Floor(point[0] / size), math.Floor(point[1] / size)}]++
		}
		coveredCount, maxCount := 0, 0
		for cell, count := range counts {
			if count < minCount {
				delete(counts, cell)
				continue
			}
			coveredCount, maxCount = coveredCount+count, max(maxCount, count)
		}
		if len(counts) < minTileCount || float64(coveredCount) < minCoverage*float64(len(points)) {
			continue
		}
		var tiles []export.MapTile
		for _, cell := range slices.SortedFunc(maps.Keys(counts), func(a, b chart.Point) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) }) {
			tiles = append(tiles, export.MapTile{
				Min: chart.Point{cell[0] * size, cell[1] * size}, Max: chart.Point{(cell[0] + 1) * size, (cell[1] + 1) * size},
				Hue: theme.SeriesHue(report.RealSeries), Intensity: float64(counts[cell]) / float64(maxCount),
			})
		}
		return tiles
	}
	return nil
}

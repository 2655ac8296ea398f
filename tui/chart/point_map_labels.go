package chart

import (
	"cmp"
	"image"
	"maps"
	"math"
	"slices"

	"elbow/tui/theme"
)

const maxMapLabelWidth = 20

// MapLabel is the name of a class, at its cluster.
type MapLabel struct {
	Text string
	Hue  theme.Hue
	// Area is one row of cells, with a margin of one on each side of Text.
	Area image.Rectangle
}

// cluster describes the cells in which one class has the most points.
type cluster struct {
	class     int32
	cellCount int
	// center is a cell of the region in which the class has the most points, centerCount of them.
	center      image.Point
	centerCount float64
}

// ListLabels names the classes that predominate somewhere, largest first. No label covers
// another, or one of reservedCells.
func (r *Raster) ListLabels(reservedCells []image.Point) []MapLabel {
	// maxCoverage is the share of the grid that labels may cover.
	const maxCoverage = 0.12
	coloring := r.source.Coloring
	if coloring == nil || coloring.IsRamp() {
		return nil
	}
	var labels []MapLabel
	var occupied []image.Rectangle
	for _, cell := range reservedCells {
		occupied = append(occupied, image.Rectangle{cell, cell.Add(image.Pt(1, 1))})
	}
	remainingCells := int(maxCoverage * float64(len(r.cells)))
	for _, found := range r.findClusters() {
		text := TruncateMiddle(coloring.Classes[found.class], min(maxMapLabelWidth, r.columns/4))
		width := TextWidth(text) + 2
		if width > remainingCells {
			continue
		}
		if area := r.findLabelArea(found, width, occupied); !area.Empty() {
			labels = append(labels, MapLabel{Text: text, Hue: theme.SeriesHue(int(found.class)), Area: area})
			occupied = append(occupied, image.Rect(area.Min.X-1, area.Min.Y, area.Max.X+1, area.Max.Y))
			remainingCells -= width
		}
	}
	return labels
}

// findClusters returns the densest region of each class in which it predominates, by descending point count.
func (r *Raster) findClusters() []cluster {
	clusters := map[int32]cluster{}
	for i := range r.cells {
		cell := &r.cells[i]
		if cell.groupCount == 0 {
			continue
		}
		found := clusters[cell.group]
		found.class = cell.group
		found.cellCount++
		center := image.Pt(i%r.columns, i/r.columns)
		if count := r.countClassAround(center, cell.group); count > found.centerCount {
			found.center, found.centerCount = center, count
		}
		clusters[cell.group] = found
	}
	members := r.source.Coloring.Members
	sorted := slices.SortedFunc(maps.Values(clusters), func(a, b cluster) int {
		return cmp.Or(len(members[b.class])-len(members[a.class]), int(a.class-b.class))
	})
	sorted = slices.DeleteFunc(sorted, func(found cluster) bool { return found.centerCount == 0 })
	for i := range sorted {
		sorted[i].center = r.findMiddle(sorted[i])
	}
	return sorted
}

// findMiddle returns the cell nearest to the centroid of the connected cells of found.class around its center.
func (r *Raster) findMiddle(found cluster) image.Point {
	region, isVisited := []image.Point{found.center}, map[image.Point]bool{found.center: true}
	var sum image.Point
	for i := 0; i < len(region); i++ {
		sum = sum.Add(region[i])
		for _, step := range [...]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}} {
			next := region[i].Add(step)
			if !next.In(image.Rect(0, 0, r.columns, r.rows)) || isVisited[next] {
				continue
			}
			if cell := &r.cells[next.Y*r.columns+next.X]; cell.groupCount > 0 && cell.group == found.class {
				region, isVisited[next] = append(region, next), true
			}
		}
	}
	measureOffset := func(cell image.Point) int {
		offset := cell.Sub(sum.Div(len(region)))
		return offset.X*offset.X + cellAspectRatio*cellAspectRatio*offset.Y*offset.Y
	}
	return slices.MinFunc(region, func(a, b image.Point) int { return measureOffset(a) - measureOffset(b) })
}

// countClassAround returns the points of class around center, weighted by their proximity. It
// returns 0 unless they predominate there, and not a negligible share of the class.
func (r *Raster) countClassAround(center image.Point, class int32) float64 {
	const rowRadius, columnRadius, minLocalShare, minClassShare = 2, 2 * cellAspectRatio, 0.4, 0.005
	var classCount, totalCount float64
	region := image.Rect(-columnRadius, -rowRadius, columnRadius+1, rowRadius+1).Add(center).Intersect(image.Rect(0, 0, r.columns, r.rows))
	for y := region.Min.Y; y < region.Max.Y; y++ {
		for x := region.Min.X; x < region.Max.X; x++ {
			cell, offset := &r.cells[y*r.columns+x], image.Pt(x, y).Sub(center)
			weight := 1 / float64(2+offset.X*offset.X/(cellAspectRatio*cellAspectRatio)+offset.Y*offset.Y)
			totalCount += float64(weight * float64(cell.coloredCount))
			if cell.group == class {
				classCount += float64(weight * float64(cell.groupCount))
			}
		}
	}
	minCount := max(1, minClassShare*float64(len(r.source.Coloring.Members[class]))/r.source.Window.GetScale())
	if r.source.FocusedClass == nil && (classCount < minLocalShare*totalCount || classCount < minCount) {
		return 0
	}
	return classCount
}

// findLabelArea returns the free area of width cells that is nearest to the center of found, or an
// empty one. Where a label would hide much of its cluster, it avoids the points.
func (r *Raster) findLabelArea(found cluster, width int, occupied []image.Rectangle) (best image.Rectangle) {
	const maxRowOffset, minCellsPerHiddenCell, hiddenCellCost = 3, 12, 8
	avoidsPoints := found.cellCount < minCellsPerHiddenCell*width
	minCost := math.Inf(1)
	for rowOffset := -maxRowOffset; rowOffset <= maxRowOffset; rowOffset++ {
		for columnOffset := -width; columnOffset <= width; columnOffset++ {
			area := image.Rect(0, 0, width, 1).Add(found.center).Add(image.Pt(columnOffset-width/2, rowOffset))
			if !area.In(image.Rect(0, 0, r.columns, r.rows)) || slices.ContainsFunc(occupied, area.Overlaps) {
				continue
			}
			cost := math.Hypot(float64(columnOffset), float64(rowOffset*cellAspectRatio))
			for _, cell := range r.cells[area.Min.Y*r.columns+area.Min.X:][:width] {
				if cell.groupCount > 0 && (avoidsPoints || cell.group != found.class) {
					cost += hiddenCellCost / float64(width)
				}
			}
			if cost < minCost {
				best, minCost = area, cost
			}
		}
	}
	return best
}

package chart

import (
	"image"
	"math"
	"slices"

	"elbow/tui/colorscale"
	"elbow/tui/format"
	"elbow/tui/theme"
)

// The dots of a Braille glyph.
const (
	dotColumns, dotRows = 2, 4
	dotCount            = dotColumns * dotRows
)

// Raster holds the visible points of a PointMap, counted in a grid of cells.
type Raster struct {
	source        PointMap
	columns, rows int
	// A point is at origin + scale × point, in cells.
	origin, scale Point
	cells         []rasterCell
	// fullCount is the point count from which a cell has all its dots.
	fullCount int32
}

type rasterCell struct {
	dotCounts  [dotCount]int32
	pointCount int32
	// group is the class with the most points, groupCount of them. It is undefined if groupCount is 0.
	group, groupCount int32
	// levelSum is the sum of the levels of the coloredCount points that have one.
	levelSum, coloredCount int32
	// currentCount counts the points of currentGroup, while that is added.
	currentGroup, currentCount int32
}

// Rasterize fits the window of m to a grid of cells, and counts the points in each.
func (m PointMap) Rasterize(columns, rows int) *Raster {
	r := &Raster{source: m, columns: columns, rows: rows, cells: make([]rasterCell, columns*rows)}
	r.fitWindow()
	for _, point := range m.Points {
		if cell, dot := r.locateDot(point); cell != nil {
			cell.pointCount++
			cell.dotCounts[dot]++
		}
	}
	if m.Coloring != nil {
		for group, members := range m.Coloring.Members {
			if m.FocusedClass == nil || *m.FocusedClass == group {
				r.addGroup(int32(group), members)
			}
		}
	}
	r.fullCount = r.computeFullCount()
	return r
}

func (r *Raster) fitWindow() {
	// maxStretch limits the distortion of a map whose axes have one unit.
	const maxStretch, fillRatio = 1.5, 0.96
	box, window := computeBoundingBox(r.source.Points), r.source.Window
	size := Point{float64(r.columns), float64(r.rows)}
	xScale, yScale := size[0]/box.size[0], size[1]*cellAspectRatio/box.size[1]
	if r.source.AxisNames == [2]string{} {
		xScale, yScale = min(xScale, maxStretch*yScale), min(yScale, maxStretch*xScale)
	}
	zoom := fillRatio * window.GetScale()
	r.scale = Point{xScale * zoom, -yScale * zoom / cellAspectRatio}
	for axis := range size {
		r.origin[axis] = size[axis]/2 - r.scale[axis]*(box.center[axis]+window.Center[axis]*box.size[axis])
	}
}

// Locate returns the position of point in cells, from the top left corner.
func (r *Raster) Locate(point Point) (x, y float64) {
	return r.origin[0] + float64(r.scale[0]*point[0]), r.origin[1] + float64(r.scale[1]*point[1])
}

// Contains reports whether a result of Locate is inside the grid.
func (r *Raster) Contains(x, y float64) bool {
	return x >= 0 && y >= 0 && x < float64(r.columns) && y < float64(r.rows)
}

func (r *Raster) locateCell(point Point) (cell image.Point, isVisible bool) {
	x, y := r.Locate(point)
	return image.Pt(int(x), int(y)), r.Contains(x, y)
}

// locateDot returns the cell of point, or nil, and the row-major index of its dot.
func (r *Raster) locateDot(point Point) (cell *rasterCell, dot uint) {
	x, y := r.Locate(point)
	if !r.Contains(x, y) {
		return nil, 0
	}
	return &r.cells[int(y)*r.columns+int(x)], uint(int(y*dotRows))%dotRows*dotColumns + uint(int(x*dotColumns))%dotColumns
}

func (r *Raster) addGroup(group int32, members []int32) {
	for _, index := range members {
		cell, _ := r.locateDot(r.source.Points[index])
		if cell == nil {
			continue
		}
		if cell.currentGroup != group {
			cell.currentGroup, cell.currentCount = group, 0
		}
		cell.currentCount++
		cell.coloredCount++
		cell.levelSum += group
		// Ties alternate with the point index, so that no class wins them all.
		if cell.currentCount > cell.groupCount || cell.currentCount == cell.groupCount && index%2 == 0 {
			cell.group, cell.groupCount = group, cell.currentCount
		}
	}
}

// computeFullCount returns a high percentile of the point counts of the occupied cells, and at least dotCount.
func (r *Raster) computeFullCount() int32 {
	const percentile = 0.95
	var counts []int32
	for i := range r.cells {
		if count := r.cells[i].pointCount; count > 0 {
			counts = append(counts, count)
		}
	}
	if counts == nil {
		return dotCount
	}
	slices.Sort(counts)
	return max(dotCount, counts[int(percentile*float64(len(counts)))])
}

// getDensity returns the density of cell from 0 to 1, on a square root scale.
func (r *Raster) getDensity(cell *rasterCell) float64 {
	return math.Sqrt(min(1, float64(cell.pointCount)/float64(r.fullCount)))
}

// GetDensityHue returns the color of a visible point if the map has no Coloring.
func (r *Raster) GetDensityHue(point Point) theme.Hue {
	cell, _ := r.locateDot(point)
	return theme.RampHue(colorscale.ToRampLevel(r.getDensity(cell)))
}

func (r *Raster) draw(c Canvas) {
	visibleCount := 0
	for i := range r.cells {
		visibleCount += int(r.cells[i].pointCount)
	}
	// Single dots are hard to see, so few points get larger ones.
	const minCellsPerLargeDot = 4
	hasLargeDots := visibleCount*minCellsPerLargeDot <= len(r.cells)
	for i := range r.cells {
		if cell := &r.cells[i]; cell.pointCount > 0 {
			c.setCell(c.cellIndex(i%r.columns, i/r.columns), r.renderCell(c.theme, cell, hasLargeDots))
		}
	}
}

func (r *Raster) renderCell(t *theme.Theme, source *rasterCell, hasLargeDots bool) cell {
	const asciiRamp = "..:+*#"
	coloring, density := r.source.Coloring, r.getDensity(source)
	rendered := cell{width: 1, style: theme.Muted}
	shade := r.selectShade(density, hasLargeDots)
	switch {
	case coloring == nil:
		rendered.style = theme.RampHue(colorscale.ToRampLevel(density)).Style(shade)
	case source.coloredCount == 0:
		if r.source.FocusedClass != nil && !t.HasColors() {
			return cell{glyph: "·", width: 1}
		}
	case coloring.IsRamp():
		meanLevel := int((source.levelSum + source.coloredCount/2) / source.coloredCount)
		if !t.HasColors() {
			return cell{glyph: formatRampDigit(meanLevel), width: 1}
		}
		rendered.style = theme.RampHue(meanLevel).Style(shade)
	default:
		rendered.style = theme.SeriesHue(int(source.group)).Style(shade)
	}
	switch {
	case hasLargeDots:
		rendered.glyph = format.SelectText(t.ASCII, "*", "●")
	case t.ASCII:
		index := min(int(density*float64(len(asciiRamp))), len(asciiRamp)-1)
		rendered.glyph = asciiRamp[index : index+1]
	default:
		rendered.glyph = source.encodeDots(int(math.Ceil(density * dotCount)))
	}
	return rendered
}

func (r *Raster) selectShade(density float64, hasLargeDots bool) theme.Shade {
	const minNormalDensity, minDenseDensity, minDensestDensity = 0.25, 0.55, 0.85
	const minShadedCount = 3 * dotCount // below this, the dots alone show the density
	switch {
	case r.source.IsAnimated || hasLargeDots || r.fullCount < minShadedCount:
		return theme.Normal
	case density >= minDensestDensity:
		return theme.Densest
	case density >= minDenseDensity:
		return theme.Dense
	case density >= minNormalDensity:
		return theme.Normal
	}
	return theme.Sparse
}

// encodeDots returns the Braille glyph of the maxDots dots that have the most points.
func (c *rasterCell) encodeDots(maxDots int) string {
	const blankBraille = 0x2800
	bits := [dotCount]rune{0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80}
	counts := c.dotCounts
	var pattern rune
	for range maxDots {
		dot := slices.Index(counts[:], slices.Max(counts[:]))
		if counts[dot] == 0 {
			break
		}
		counts[dot] = 0
		pattern |= bits[dot]
	}
	return string(blankBraille + pattern)
}
